// A gate that `fork` closes, and a count of the threads that have passed it.

#include "ForkGuard.h"

#include "Threads.h"

#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include <pthread.h>
#include <utility>

namespace mlir::tx {

static std::mutex gate;
static std::atomic<unsigned> guardedThreads = 0;
static thread_local unsigned depth = 0;

static void closeGate() {
  gate.lock();
  // Polls, since the child would inherit the state of a notification.
  while (guardedThreads != 0)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

static void openGate() { gate.unlock(); }

// On load, since a fork that has begun would not call a later handler.
[[maybe_unused]] static const int kRegistered =
    pthread_atfork(closeGate, openGate, openGate);

ForkGuard::ForkGuard() {
  if (depth++ != 0)
    return;
  std::scoped_lock lock(gate);
  ++guardedThreads;
}

ForkGuard::~ForkGuard() {
  if (--depth == 0)
    --guardedThreads;
}

std::thread tryToStartGuardedThread(std::function<void()> work) {
  ForkGuard guard;
  // Counted here, since the gate may be closed by the time the thread starts.
  ++guardedThreads;
  std::shared_ptr<void> count(nullptr, [](void *) { --guardedThreads; });
  return tryToStartThread([count, work = std::move(work)]() mutable {
    ++depth;
    std::exchange(work, nullptr)();
  });
}

ExclusiveGuard::ExclusiveGuard() { closeGate(); }

ExclusiveGuard::~ExclusiveGuard() { openGate(); }

} // namespace mlir::tx

// The handlers that run around a fork.

#include "Fork.h"

#include <pthread.h>

namespace mlir::tx::runtime {

static std::mutex poolMutex;
static uint64_t forkDepth = 0;

static void beforeFork() { poolMutex.lock(); }
static void afterForkInParent() { poolMutex.unlock(); }
static void afterForkInChild() {
  ++forkDepth;
  poolMutex.unlock();
}

// On load, since a fork that has begun would not call a later handler.
[[maybe_unused]] static const int kRegistered =
    pthread_atfork(beforeFork, afterForkInParent, afterForkInChild);

std::unique_lock<std::mutex> lockPools() { return std::unique_lock(poolMutex); }

uint64_t getForkDepth() { return forkDepth; }

} // namespace mlir::tx::runtime

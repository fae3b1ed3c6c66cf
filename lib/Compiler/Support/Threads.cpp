#include "Threads.h"

#include <latch>
#include <new>
#include <system_error>
#include <vector>

namespace mlir::tx {

std::thread tryToStartThread(std::function<void()> work) {
  try {
    return std::thread(std::move(work));
  } catch (const std::system_error &) {
    return {};
  } catch (const std::bad_alloc &) {
    return {};
  }
}

unsigned countAvailableThreads(unsigned wanted) {
  std::latch counted(1);
  // To unwind past a running thread would end the process.
  std::vector<std::thread> threads;
  threads.reserve(wanted);
  while (threads.size() < wanted) {
    std::thread thread = tryToStartThread([&] { counted.wait(); });
    if (!thread.joinable())
      break;
    threads.push_back(std::move(thread));
  }
  counted.count_down();
  for (std::thread &thread : threads)
    thread.join();
  return threads.size();
}

} // namespace mlir::tx

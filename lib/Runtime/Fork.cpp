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

std::unique_lock<std::mutex> lockPools() {
  // Unlike a static's guard, `pthread_once` survives a fork that interrupts it.
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, [] {
    pthread_atfork(beforeFork, afterForkInParent, afterForkInChild);
  });
  return std::unique_lock(poolMutex);
}

uint64_t getForkDepth() { return forkDepth; }

} // namespace mlir::tx::runtime

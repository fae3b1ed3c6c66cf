// What keeps the compiler usable in the child of a fork.

#ifndef TENSOR_OPT_LIB_COMPILER_SUPPORT_FORKGUARD_H
#define TENSOR_OPT_LIB_COMPILER_SUPPORT_FORKGUARD_H

#include <functional>
#include <thread>

namespace mlir::tx {

/// `fork` waits until no guard lives, so a child never inherits a lock that is
/// taken, or a static that is half initialized, under one: LLVM has many.
/// Guards nest, and do not exclude each other. Code under a guard must not use
/// the runtime's pools, whose lock `fork` may hold already.
class ForkGuard {
public:
  ForkGuard();
  ForkGuard(const ForkGuard &) = delete;
  ForkGuard &operator=(const ForkGuard &) = delete;
  ~ForkGuard();
};

/// The thread has a guard from its start until `work` is destroyed, so one that
/// has a guard can wait for it. It is not joinable if it was refused.
std::thread tryToStartGuardedThread(std::function<void()> work);

/// Waits as `fork` does, and keeps out all guards and forks while it lives. Its
/// thread must have no other guard.
class ExclusiveGuard {
public:
  ExclusiveGuard();
  ExclusiveGuard(const ExclusiveGuard &) = delete;
  ExclusiveGuard &operator=(const ExclusiveGuard &) = delete;
  ~ExclusiveGuard();
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_COMPILER_SUPPORT_FORKGUARD_H

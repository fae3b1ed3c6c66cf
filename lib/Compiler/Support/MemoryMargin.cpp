// Asks the system for memory that is never used.

#include "Compiler/Support/MemoryMargin.h"

#include "mlir/Pass/PassInstrumentation.h"
#include "mlir/Pass/PassManager.h"
#include "tensor-opt/Support/Limits.h"

namespace mlir::tx {

/// Several times what a pass has been seen to take. Only the lowering of `tx`
/// takes more, and checks before each op.
static constexpr size_t kPassBytesPerOp = 1024;
/// A stack, and the 128 MB from which glibc cuts a thread's heap. Without that
/// heap, each of the thread's blocks takes a page.
static constexpr size_t kThreadMegabytes = 144;

llvm::Error checkMemoryForOps(Operation *root, size_t bytesPerOp) {
  // Few processes have a cap, and the others need not count.
  if (hasHeadroom(16 * kMaxOps * bytesPerOp))
    return llvm::Error::success();
  size_t count = 0;
  root->walk([&](Operation *) { ++count; });
  return checkMemoryMargin(count * bytesPerOp);
}

namespace {
struct MarginKeeper : PassInstrumentation {
  void runBeforePass(Pass *pass, Operation *op) override {
    if (llvm::Error error = checkMemoryForOps(op, kPassBytesPerOp)) {
      emitError(UnknownLoc::get(op->getContext()), toString(std::move(error)));
      signalPassFailure(pass);
    }
  }
};
} // namespace

void stopWhenMemoryIsShort(PassManager &manager) {
  manager.addInstrumentation(std::make_unique<MarginKeeper>());
}

bool hasMemoryForThreads(unsigned count) {
  return hasHeadroom((kMarginMegabytes + count * kThreadMegabytes) << 20);
}

} // namespace mlir::tx

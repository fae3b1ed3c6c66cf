// Asks the system for memory that is never used.

#include "Compiler/Support/MemoryMargin.h"

#include "Support/Headroom.h"

#include "mlir/Pass/PassInstrumentation.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::tx {

static constexpr size_t kMarginMegabytes = 32;
/// A stack, and the 128 MB from which glibc cuts a thread's heap. Without that
/// heap, each of the thread's blocks takes a page.
static constexpr size_t kThreadMegabytes = 144;

llvm::Error checkMemoryMargin(size_t more) {
  size_t megabytes = kMarginMegabytes + (more >> 20);
  if (hasHeadroom(megabytes << 20))
    return llvm::Error::success();
  return llvm::createStringError(
      "out of memory: the compiler needs %zu MB to spare", megabytes);
}

namespace {
struct MarginKeeper : PassInstrumentation {
  void runBeforePass(Pass *pass, Operation *op) override {
    if (llvm::Error error = checkMemoryMargin()) {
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

// Runs a device's pipeline on a copy of the module.

#include "ObjectCode.h"

#include "BackEnd.h"
#include "Codegen/Common/Kernel.h"
#include "Compiler/Support/Interruptible.h"
#include "Compiler/Support/MemoryMargin.h"
#include "Compiler/Support/Progress.h"
#include "Dialect/Tx/IR/Blobs.h"

#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "tensor-opt/Codegen/Gpu/Passes.h"
#include "tensor-opt/Codegen/Passes.h"

using namespace mlir;
using namespace mlir::tx;

constexpr int64_t kMaxVerifiedOps = 200;

/// A copy of the module in which `entry` alone is public.
static FailureOr<OwningOpRef<ModuleOp>> isolate(func::FuncOp entry) {
  OwningOpRef<ModuleOp> module = entry->getParentOfType<ModuleOp>().clone();
  for (auto symbol : module->getOps<SymbolOpInterface>())
    symbol.setPrivate();
  SymbolTable symbols(*module);
  auto copy = symbols.lookup<func::FuncOp>(entry.getName());
  if (entry.isExternal() || symbols.lookup(kEntrySymbol) ||
      failed(symbols.rename(copy, kEntrySymbol)))
    return entry.emitOpError("cannot be an entry point");
  copy.setPublic();
  return module;
}

/// Names an op that the pipeline could not lower, as the user wrote it.
static LogicalResult checkLowered(ModuleOp module, Device device) {
  Operation *culprit = nullptr;
  module.getBodyRegion().walk<WalkOrder::PreOrder>([&](Operation *op) {
    // A cast is only the trace of the op at fault.
    if (op->getName().getDialectNamespace() != "llvm" &&
        (!culprit || isa<UnrealizedConversionCastOp>(culprit)))
      culprit = op;
  });
  if (culprit)
    return culprit->emitOpError("cannot be compiled for the ")
           << (device == Device::Cpu ? "CPU" : "GPU");
  return success();
}

namespace {
struct PassCounter : PassInstrumentation {
  explicit PassCounter(Progress &progress) : progress(progress) {}

  void runAfterPass(Pass *, Operation *op) override {
    if (!op->getParentOp())
      progress.finishStep();
  }

  Progress &progress;
};

/// A pass that makes blobs has replaced others, whose constants may stay until
/// the next CSE. After the rest there is no need to look.
struct BlobCollector : PassInstrumentation {
  void runAfterPass(Pass *pass, Operation *op) override {
    if (op->getParentOp())
      return;
    size_t count = countBlobs(op->getContext());
    bool isClean = pass->getArgument() == "cse";
    if (count != lastCount || (isClean && count != cleanCount))
      releaseUnusedBlobs(op);
    lastCount = count;
    if (isClean)
      cleanCount = count;
  }

  size_t lastCount = 0;
  size_t cleanCount = 0;
};
} // namespace

FailureOr<OwningOpRef<ModuleOp>> tx::lowerEntry(func::FuncOp entry,
                                                Device device,
                                                const CpuTarget &cpu,
                                                const CodeOptions &options) {
  assert(device != Device::Interpreter && "the interpreter needs no code");
  FailureOr<OwningOpRef<ModuleOp>> module = isolate(entry);
  if (failed(module))
    return failure();
  PassManager manager(entry.getContext());
  // Verifying after each pass would take a fifth of the time.
  bool verifiesOnce = countOps(**module) > kMaxVerifiedOps;
  manager.enableVerifier(!verifiesOnce);
  manager.addPass(createSymbolDCEPass());
  if (device == Device::Cpu)
    buildCpuPipeline(manager, cpu, options.isProfiled);
  else
    buildGpuPipeline(
        manager, device == Device::Cuda ? GpuTarget::Cuda : GpuTarget::Vulkan,
        cpu);
  stopWhenInterrupted(manager);
  stopWhenMemoryIsShort(manager);
  if (options.progress) {
    options.progress->begin("optimizing", manager.size());
    manager.addInstrumentation(
        std::make_unique<PassCounter>(*options.progress));
  }
  if (options.mayFreeBlobs)
    manager.addInstrumentation(std::make_unique<BlobCollector>());
  if (failed(manager.run(**module)) ||
      (verifiesOnce && failed(verify(**module))) ||
      failed(checkLowered(**module, device)))
    return failure();
  return module;
}

FailureOr<ObjectCode> ObjectCode::compile(func::FuncOp entry, Device device,
                                          const CpuTarget &cpu,
                                          const CodeOptions &options) {
  FailureOr<Signature> signature = Signature::get(entry);
  if (failed(signature))
    return failure();
  FailureOr<OwningOpRef<ModuleOp>> module =
      lowerEntry(entry, device, cpu, options);
  if (failed(module))
    return failure();
  llvm::Expected<Weights> weights = Weights::extract(**module);
  if (!weights)
    return entry.emitError(toString(weights.takeError()));
  if (options.mayFreeBlobs)
    releaseUnusedBlobs(**module);
  auto objects = emitObjects(**module, options.progress);
  if (!objects)
    return entry.emitError(toString(objects.takeError()));
  return ObjectCode{device, cpu, std::move(*signature), std::move(*objects),
                    std::move(*weights)};
}

// `--tx-gpu-to-ptx`: runs LLVM's optimizer and NVPTX back end on the kernels.

#include "ToNvvm.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Target/LLVM/ModuleToObject.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"
#include "tensor-opt/Codegen/Gpu/Passes.h"
#include "llvm/Support/TargetSelect.h"

#include <mutex>

namespace mlir::tx {
#define GEN_PASS_DEF_GPUTOPTXPASS
#include "tensor-opt/Codegen/Gpu/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;

namespace {
/// Upstream's NVVM serializer would also look for a toolkit.
class PtxWriter : public LLVM::ModuleToObject {
public:
  PtxWriter(gpu::GPUModuleOp module, NVVM::NVVMTargetAttr target)
      : ModuleToObject(*module, target.getTriple(), target.getChip(),
                       target.getFeatures(), target.getO()) {
    // Naming this one back end keeps the others out of a static link.
    static std::once_flag initialized;
    std::call_once(initialized, [] {
      LLVMInitializeNVPTXTargetInfo();
      LLVMInitializeNVPTXTarget();
      LLVMInitializeNVPTXTargetMC();
      LLVMInitializeNVPTXAsmPrinter();
    });
  }

private:
  FailureOr<SmallVector<char, 0>> moduleToObject(llvm::Module &code) override {
    FailureOr<llvm::TargetMachine *> machine = getOrCreateTargetMachine();
    if (failed(machine))
      return failure();
    FailureOr<SmallString<0>> text = translateModuleToISA(
        code, **machine, [&] { return getOperation().emitError(); });
    if (failed(text))
      return failure();
    return SmallVector<char, 0>(std::move(*text));
  }
};
} // namespace

/// The back end ends the process on a name that PTX cannot spell.
static LogicalResult checkPtxNames(gpu::GPUModuleOp module) {
  for (auto kernel : module.getOps<gpu::GPUFuncOp>()) {
    StringRef name = kernel.getName();
    if (name.empty() || llvm::isDigit(name.front()) ||
        !llvm::all_of(name,
                      [](char c) { return llvm::isAlnum(c) || c == '_'; }))
      return kernel.emitOpError("cannot be named '") << name << "' in PTX";
  }
  return success();
}

/// PTX 7.0 is CUDA 11's, but passes only 4 KB of parameters. 8.1 is 12.1's.
static FailureOr<StringRef> choosePtxVersion(gpu::GPUModuleOp module) {
  constexpr unsigned kMaxWordsIn70 = 512, kMaxWordsIn81 = 4095;
  StringRef version = "+ptx70";
  for (auto kernel : module.getOps<gpu::GPUFuncOp>()) {
    unsigned words = kernel.getNumArguments();
    if (words > kMaxWordsIn81)
      return kernel.emitOpError("has ")
             << words << " parameters, but CUDA's limit is " << kMaxWordsIn81;
    if (words > kMaxWordsIn70)
      version = "+ptx81";
  }
  return version;
}

static LogicalResult replaceByPtx(gpu::GPUModuleOp module) {
  FailureOr<StringRef> version = choosePtxVersion(module);
  if (failed(version) || failed(checkPtxNames(module)) ||
      failed(lowerToNvvm(module)))
    return failure();
  // The driver compiles this again for the GPU at hand.
  auto target =
      NVVM::NVVMTargetAttr::get(module.getContext(), /*optLevel=*/2,
                                "nvptx64-nvidia-cuda", "sm_75", *version);
  std::optional<SmallVector<char, 0>> text = PtxWriter(module, target).run();
  if (!text)
    return failure();
  OpBuilder b(module);
  Attribute object = gpu::ObjectAttr::get(
      target, gpu::CompilationTarget::Assembly,
      b.getStringAttr(StringRef(text->data(), text->size())));
  gpu::BinaryOp::create(b, module.getLoc(), module.getName(),
                        /*offloadingHandler=*/nullptr, b.getArrayAttr(object));
  module.erase();
  return success();
}

namespace {
struct GpuToPtxPass : tx::impl::GpuToPtxPassBase<GpuToPtxPass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    GpuToPtxPassBase::getDependentDialects(registry);
    registerGPUDialectTranslation(registry);
    registerLLVMDialectTranslation(registry);
    registerNVVMDialectTranslation(registry);
  }

  void runOnOperation() override {
    for (auto module :
         llvm::make_early_inc_range(getOperation().getOps<gpu::GPUModuleOp>()))
      if (failed(replaceByPtx(module)))
        return signalPassFailure();
  }
};
} // namespace

// Gives kernels the runtime's ABI, and converts their bodies.

#include "ToNvvm.h"

#include "Codegen/Gpu/Conventions.h"

#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace mlir;
using namespace mlir::tx;

/// Whether PTX computes the op exactly, with no library.
static bool hasInstructions(Operation *op) {
  if (!isa<math::MathDialect>(op->getDialect()))
    return !isa<arith::RemFOp>(op);
  return isa<math::AbsFOp, math::AbsIOp, math::CeilOp, math::CopySignOp,
             math::CountLeadingZerosOp, math::CountTrailingZerosOp,
             math::CtPopOp, math::FloorOp, math::FmaOp, math::IsFiniteOp,
             math::IsNaNOp, math::RoundEvenOp, math::SqrtOp, math::TruncOp>(op);
}

/// With any other flag the back end would approximate divisions and roots.
static void keepOnlyContraction(arith::ArithFastMathInterface op) {
  if (arith::FastMathFlagsAttr flags = op.getFastMathFlagsAttr())
    op->setAttr(op.getFastMathAttrName(),
                arith::FastMathFlagsAttr::get(
                    op->getContext(),
                    flags.getValue() & arith::FastMathFlags::contract));
}

/// The value of `type` that `word` stands for.
static Value decodeWord(ImplicitLocOpBuilder &b, Value word, Type type,
                        const LLVMTypeConverter &converter) {
  if (isa<MemRefType>(type)) {
    // A flat buffer's accesses use nothing else of its descriptor.
    auto descriptor =
        MemRefDescriptor::poison(b, b.getLoc(), converter.convertType(type));
    descriptor.setAlignedPtr(b, b.getLoc(), word);
    return UnrealizedConversionCastOp::create(b, type, Value(descriptor))
        .getResult(0);
  }
  if (type.isIndex())
    return arith::IndexCastOp::create(b, type, word);
  Type bits = b.getIntegerType(type.getIntOrFloatBitWidth());
  if (bits != word.getType())
    word = arith::TruncIOp::create(b, bits, word);
  return bits == type ? word : arith::BitcastOp::create(b, type, word);
}

/// Buffers are whole allocations, so they do not overlap. One that is also only
/// read is loaded through the read-only cache.
static DictionaryAttr describeBuffer(Builder &b, bool isWritten) {
  NamedAttrList attributes;
  attributes.set(LLVM::LLVMDialect::getNoAliasAttrName(), b.getUnitAttr());
  attributes.set(LLVM::LLVMDialect::getAlignAttrName(),
                 b.getI64IntegerAttr(kVectorBytes));
  if (!isWritten)
    attributes.set(LLVM::LLVMDialect::getReadonlyAttrName(), b.getUnitAttr());
  return attributes.getDictionary(b.getContext());
}

/// Left to itself, `ptxas` spills a few values to fit more blocks on a
/// multiprocessor. A loop with several totals gains more from registers.
static void allowManyRegisters(gpu::GPUFuncOp kernel) {
  constexpr unsigned kManyTotals = 4;
  constexpr int32_t kResidentBlocks = 2;
  kernel.walk([&](scf::ForOp loop) {
    if (loop.getNumResults() >= kManyTotals)
      kernel->setAttr(NVVM::NVVMDialect::getMinctasmAttrName(),
                      Builder(kernel).getI32IntegerAttr(kResidentBlocks));
  });
}

static void passWords(gpu::GPUFuncOp kernel,
                      const LLVMTypeConverter &converter) {
  auto b = ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(), &kernel.front());
  Type address = LLVM::LLVMPointerType::get(b.getContext());
  SmallVector<Type> words;
  for (auto [k, type] : llvm::enumerate(kernel.getArgumentTypes())) {
    BlockArgument parameter = kernel.getArgument(k);
    words.push_back(isa<MemRefType>(type) ? address : b.getI64Type());
    SmallVector<OpOperand *> uses(
        llvm::make_pointer_range(parameter.getUses()));
    parameter.setType(words.back());
    Value decoded = decodeWord(b, parameter, type, converter);
    for (OpOperand *use : uses)
      use->set(decoded);
    if (isa<MemRefType>(type))
      kernel.setArgAttrs(
          k, describeBuffer(b, k < kImpliedParameters ||
                                   kernel.getArgAttr(k, kWritesAttr)));
  }
  kernel.setFunctionType(b.getFunctionType(words, {}));
}

static LogicalResult convertBodiesToNvvm(gpu::GPUModuleOp module,
                                         const LLVMTypeConverter &converter) {
  MLIRContext *context = module.getContext();
  RewritePatternSet expansions(context);
  populateSCFToControlFlowConversionPatterns(expansions);
  arith::populateCeilFloorDivExpandOpsPatterns(expansions);
  ConversionTarget expanded(*context);
  expanded.addIllegalDialect<scf::SCFDialect>();
  expanded.addIllegalOp<arith::CeilDivSIOp, arith::CeilDivUIOp,
                        arith::FloorDivSIOp>();
  expanded.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
  if (failed(applyPartialConversion(module, expanded, std::move(expansions))))
    return failure();

  RewritePatternSet patterns(context);
  arith::populateArithToLLVMConversionPatterns(converter, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
  ub::populateUBToLLVMConversionPatterns(converter, patterns);
  populateMathToLLVMConversionPatterns(converter, patterns);
  populateFinalizeMemRefToLLVMConversionPatterns(converter, patterns);
  populateVectorToLLVMConversionPatterns(
      converter, patterns, /*reassociateFPReductions=*/false,
      /*force32BitVectorIndices=*/false, /*useVectorAlignment=*/true);
  // Those above then win over the calls of libdevice.
  populateGpuToNVVMConversionPatterns(converter, patterns, /*benefit=*/0);
  ConversionTarget target(*context);
  target.addLegalDialect<LLVM::LLVMDialect, NVVM::NVVMDialect>();
  target.addLegalOp<gpu::GPUModuleOp, UnrealizedConversionCastOp>();
  if (failed(applyFullConversion(module, target, std::move(patterns))))
    return failure();

  SmallVector<UnrealizedConversionCastOp> casts;
  module.walk([&](UnrealizedConversionCastOp cast) { casts.push_back(cast); });
  reconcileUnrealizedCasts(casts);
  return success();
}

LogicalResult tx::lowerToNvvm(gpu::GPUModuleOp module) {
  WalkResult search = module.walk([](Operation *op) -> WalkResult {
    if (!hasInstructions(op))
      return op->emitOpError("has no exact instruction in PTX: run "
                             "--tx-gpu-expand-math first");
    if (auto arithmetic = dyn_cast<arith::ArithFastMathInterface>(op))
      keepOnlyContraction(arithmetic);
    return WalkResult::advance();
  });
  if (search.wasInterrupted())
    return failure();

  LLVMTypeConverter converter(module.getContext());
  configureGpuToNVVMTypeConverter(converter);
  for (auto kernel : module.getOps<gpu::GPUFuncOp>()) {
    allowManyRegisters(kernel);
    passWords(kernel, converter);
  }
  if (failed(convertBodiesToNvvm(module, converter)))
    return failure();

  for (auto shared : module.getOps<LLVM::GlobalOp>())
    shared.setAlignment(kVectorBytes);
  // An atomic orders nothing else, so it needs no fences.
  module.walk([](LLVM::AtomicRMWOp update) {
    update.setOrdering(LLVM::AtomicOrdering::monotonic);
    update.setSyncscope("device");
  });
  return success();
}

// Replaces the kernels by one SPIR-V module for Vulkan 1.2.

#include "Lowering.h"

#include "mlir/Conversion/ArithToSPIRV/ArithToSPIRV.h"
#include "mlir/Conversion/GPUToSPIRV/GPUToSPIRV.h"
#include "mlir/Conversion/MathToSPIRV/MathToSPIRV.h"
#include "mlir/Conversion/SCFToSPIRV/SCFToSPIRV.h"
#include "mlir/Conversion/UBToSPIRV/UBToSPIRV.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SCF/Transforms/Passes.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/SPIRV/Transforms/SPIRVConversion.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/SPIRV/Serialization.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "tensor-opt/Codegen/Gpu/Passes.h"
#include "tensor-opt/Codegen/Gpu/Patterns.h"

namespace mlir::tx {
#define GEN_PASS_DEF_GPUTOSPIRVPASS
#include "tensor-opt/Codegen/Gpu/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;

/// Halves are only moved, so they travel as their bits.
static bool travelsAsBits(Type type) {
  return isa<Float16Type, BFloat16Type>(type);
}

namespace {
/// A driver may fuse and reorder whatever is not `NoContraction`.
template <typename OpTy, typename SpirvOpTy>
struct ConvertUnfused : OpConversionPattern<OpTy> {
  using OpConversionPattern<OpTy>::OpConversionPattern;

  LogicalResult
  matchAndRewrite(OpTy op, typename OpTy::Adaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    if (bitEnumContainsAll(op.getFastmath(), arith::FastMathFlags::contract))
      return failure();
    auto result = SpirvOpTy::create(rewriter, op.getLoc(), adaptor.getLhs(),
                                    adaptor.getRhs());
    result->setAttr("no_contraction", rewriter.getUnitAttr());
    rewriter.replaceOp(op, result);
    return success();
  }
};

struct ConvertHalfConstant : OpConversionPattern<arith::ConstantOp> {
  using Base::Base;

  LogicalResult
  matchAndRewrite(arith::ConstantOp op, OpAdaptor,
                  ConversionPatternRewriter &rewriter) const override {
    if (!travelsAsBits(op.getType()))
      return failure();
    APInt bits = cast<FloatAttr>(op.getValue()).getValue().bitcastToAPInt();
    Type type = rewriter.getI16Type();
    rewriter.replaceOpWithNewOp<spirv::ConstantOp>(
        op, type, rewriter.getIntegerAttr(type, bits));
    return success();
  }
};
} // namespace

static bool isComputable(Type type) {
  if (auto integer = dyn_cast<IntegerType>(type))
    return llvm::is_contained({1U, 8U, 16U, 32U, 64U}, integer.getWidth());
  return isa<IndexType, Float32Type, Float64Type>(type);
}

/// Refuses what upstream's patterns would convert to something else than it
/// means.
static LogicalResult checkArithmetic(Operation *op) {
  if (!isa<arith::ArithDialect, math::MathDialect>(op->getDialect()) ||
      isa<arith::ConstantOp, arith::BitcastOp>(op))
    return success();
  // For a `select`, the first operand is the condition.
  Type operand = op->getOperand(0).getType();
  Type result = isa<arith::SelectOp>(op) ? operand : op->getResult(0).getType();
  for (Type type : {operand, result})
    if (!isComputable(type))
      return op->emitOpError("computes on ")
             << type << ", which Vulkan kernels cannot";
  bool isExact =
      isa<arith::ArithDialect>(op->getDialect())
          ? !isa<arith::RemFOp>(op)
          : isa<math::AbsIOp, math::CeilOp, math::FloorOp, math::RoundEvenOp,
                math::SqrtOp, math::FmaOp, math::CountLeadingZerosOp>(op);
  if (!isExact)
    return op->emitOpError(
        "has no exact form in Vulkan; --tx-gpu-expand-math must come first");
  return success();
}

static LogicalResult prepareBodies(spirv::ModuleOp module) {
  RewritePatternSet patterns(module.getContext());
  populateRoundToNearestPatterns(patterns);
  populateSpirvArithPatterns(patterns);
  populateSpirvMemoryPatterns(patterns);
  populateSpirvVectorPatterns(patterns);
  if (failed(applyPatternsGreedily(module, std::move(patterns))))
    return module.emitError("the kernels' rewrites for Vulkan do not end");
  WalkResult result = module.walk(
      [](Operation *op) -> WalkResult { return checkArithmetic(op); });
  return failure(result.wasInterrupted());
}

static spirv::TargetEnvAttr getTargetEnv(spirv::VerCapExtAttr requirements) {
  return spirv::TargetEnvAttr::get(
      requirements, spirv::getDefaultResourceLimits(requirements.getContext()),
      spirv::ClientAPI::Vulkan);
}

static LogicalResult convertBodies(spirv::ModuleOp module) {
  MLIRContext *context = module.getContext();
  // With every width allowed, upstream emulates none.
  using spirv::Capability;
  auto everything = spirv::VerCapExtAttr::get(
      spirv::Version::V_1_5,
      {Capability::Shader, Capability::Int8, Capability::Int16,
       Capability::Int64, Capability::Float64},
      {}, context);
  SPIRVConversionOptions options;
  options.use64bitIndex = true;
  options.emulateLT32BitScalarTypes = false;
  SPIRVTypeConverter converter(getTargetEnv(everything), options);
  converter.addConversion(getSpirvBufferType);
  converter.addConversion(getPackedType);
  converter.addConversion([](FloatType type) -> Type {
    return travelsAsBits(type) ? Type(getStoredType(type)) : type;
  });

  RewritePatternSet patterns(context);
  ScfToSPIRVContext scfContext;
  arith::populateArithToSPIRVPatterns(converter, patterns);
  populateGPUToSPIRVPatterns(converter, patterns);
  populateMathToSPIRVPatterns(converter, patterns);
  populateSCFToSPIRVPatterns(converter, scfContext, patterns);
  ub::populateUBToSPIRVConversionPatterns(converter, patterns);
  patterns
      .add<ConvertHalfConstant, ConvertUnfused<arith::AddFOp, spirv::FAddOp>,
           ConvertUnfused<arith::SubFOp, spirv::FSubOp>,
           ConvertUnfused<arith::MulFOp, spirv::FMulOp>,
           ConvertUnfused<arith::DivFOp, spirv::FDivOp>>(converter, context,
                                                         /*benefit=*/2);
  ConversionTarget target(*context);
  // Upstream has patterns for OpenCL's functions too, which validators let
  // pass.
  target.addDynamicallyLegalDialect<spirv::SPIRVDialect>([](Operation *op) {
    return !op->getName().stripDialect().starts_with("CL.");
  });
  target.addLegalOp<UnrealizedConversionCastOp>();
  if (failed(applyFullConversion(module, target, std::move(patterns))))
    return failure();

  SmallVector<UnrealizedConversionCastOp> casts;
  module.walk([&](UnrealizedConversionCastOp op) { casts.push_back(op); });
  reconcileUnrealizedCasts(casts);
  return success();
}

static LogicalResult replaceBySpirv(gpu::GPUModuleOp kernels) {
  ImplicitLocOpBuilder b(kernels.getLoc(), kernels.getContext());
  OwningOpRef<spirv::ModuleOp> module = spirv::ModuleOp::create(
      b, spirv::AddressingModel::PhysicalStorageBuffer64,
      spirv::MemoryModel::GLSL450);
  SmallVector<std::pair<spirv::FuncOp, int32_t>> entries;
  for (auto kernel : kernels.getOps<gpu::GPUFuncOp>()) {
    hideZeros(kernel);
    spirv::FuncOp function = moveToSpirvFunction(kernel, *module);
    if (!function)
      return failure();
    entries.emplace_back(function, kernel.getKnownBlockSize()->front());
  }
  if (failed(prepareBodies(*module)) || failed(convertBodies(*module)))
    return failure();
  for (auto [function, threads] : entries)
    declareEntryPoint(function, threads);
  spirv::VerCapExtAttr requirements = deduceRequirements(*module);
  module->setVceTripleAttr(requirements);

  SmallVector<uint32_t, 0> words;
  if (failed(spirv::serialize(*module, words)))
    return failure();
  StringRef bytes(reinterpret_cast<const char *>(words.data()),
                  words.size() * sizeof(uint32_t));
  Attribute object = gpu::ObjectAttr::get(getTargetEnv(requirements),
                                          gpu::CompilationTarget::Binary,
                                          b.getStringAttr(bytes));
  b.setInsertionPoint(kernels);
  gpu::BinaryOp::create(b, kernels.getName(), /*offloadingHandler=*/nullptr,
                        ArrayRef(object));
  kernels.erase();
  return success();
}

namespace {
struct GpuToSpirvPass : tx::impl::GpuToSpirvPassBase<GpuToSpirvPass> {
  void runOnOperation() override {
    // Upstream leaves the results of an `scf.for` that never runs undefined.
    OpPassManager loops(gpu::GPUModuleOp::getOperationName());
    loops.addPass(createForToWhileLoopPass());
    for (auto kernels : llvm::make_early_inc_range(
             getOperation().getOps<gpu::GPUModuleOp>())) {
      kernels.walk(detectCutLoops);
      if (failed(runPipeline(loops, kernels)) ||
          failed(replaceBySpirv(kernels)))
        return signalPassFailure();
    }
  }
};
} // namespace

// `--tx-gpu-expand-math`.

#include "DeviceMath.h"
#include "Halves.h"

#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#include "tensor-opt/Codegen/Gpu/Passes.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/ADT/bit.h"

#include <cmath>

namespace mlir::tx {
#define GEN_PASS_DEF_GPUEXPANDMATHPASS
#include "tensor-opt/Codegen/Gpu/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;

static bool isScalarFunction(Operation *op) {
  return isa_and_nonnull<arith::ArithDialect, math::MathDialect>(
             op->getDialect()) &&
         op->getNumOperands() > 0 &&
         llvm::none_of(op->getResultTypes(), llvm::IsaPred<ShapedType>);
}

/// Makes `op` work on `f32` instead of halves, between conversions.
static void widenHalves(Operation *op) {
  if (isa<arith::BitcastOp, arith::ExtFOp, arith::SelectOp, arith::TruncFOp>(
          op))
    return;
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  Type single = builder.getF32Type();
  for (OpOperand &operand : op->getOpOperands())
    if (isHalf(operand.get().getType()))
      operand.set(Scalar(builder, operand.get()).to(single));
  builder.setInsertionPointAfter(op);
  for (OpResult result : op->getResults()) {
    Type type = result.getType();
    if (!isHalf(type))
      continue;
    result.setType(single);
    auto rounded = arith::TruncFOp::create(builder, type, result);
    result.replaceAllUsesExcept(rounded, rounded);
  }
}

/// `x` in `type`, where one of them is a half.
static Scalar convertHalf(Scalar x, Type type, GpuTarget target) {
  // PTX has instructions for `bf16` only from sm_80 on.
  auto isNative = [&](Type half) {
    return target == GpuTarget::Cuda && half.isF16();
  };
  if (isHalf(x.getType())) {
    Type single = x.getBuilder().getF32Type();
    return (isNative(x.getType()) ? x.to(single) : extendHalf(x)).to(type);
  }
  if (!x.getType().isF32())
    x = truncateToOdd(x);
  return isNative(type) ? x.to(type) : truncateToHalf(x, type);
}

/// Null if there is no expansion of `op`, whose first operand is a float.
static Scalar expandFunction(Operation *op, ArrayRef<Scalar> operands,
                             const DeviceMath &m) {
  Scalar x = operands.front();
  Scalar y = operands.back();
  return llvm::TypeSwitch<Operation *, Scalar>(op)
      .Case([&](math::ExpOp) { return m.exp(x); })
      .Case([&](math::Exp2Op) { return m.exp2(x); })
      .Case([&](math::ExpM1Op) { return m.expm1(x); })
      .Case([&](math::LogOp) { return m.log(x); })
      .Case([&](math::Log1pOp) { return m.log1p(x); })
      .Case([&](math::Log2Op) { return m.log2(x); })
      .Case([&](math::Log10Op) { return m.log10(x); })
      .Case([&](math::PowFOp) { return m.pow(x, y); })
      .Case([&](math::FPowIOp) { return m.pow(x, y.to(x.getType())); })
      .Case([&](math::RsqrtOp) { return 1.0 / squareRoot(x); })
      .Case([&](math::ErfOp) { return m.erf(x); })
      .Case([&](math::SinOp) { return m.sin(x); })
      .Case([&](math::CosOp) { return m.cos(x); })
      .Case([&](math::TanOp) { return m.tan(x); })
      .Case([&](math::AsinOp) { return m.asin(x); })
      .Case([&](math::AcosOp) { return m.acos(x); })
      .Case([&](math::AtanOp) { return m.atan(x); })
      .Case([&](math::Atan2Op) { return m.atan2(x, y); })
      .Case([&](math::SinhOp) { return m.sinh(x); })
      .Case([&](math::CoshOp) { return m.cosh(x); })
      .Case([&](math::TanhOp) { return m.tanh(x); })
      .Case([&](math::AsinhOp) { return m.asinh(x); })
      .Case([&](math::AcoshOp) { return m.acosh(x); })
      .Case([&](math::AtanhOp) { return m.atanh(x); })
      .Case([&](math::RoundOp) { return m.round(x); })
      .Case([&](math::IsNaNOp) { return isNaN(x); })
      .Case([&](math::IsInfOp) { return absolute(x) == kInfinity; })
      .Case([&](math::IsFiniteOp) { return absolute(x) < kInfinity; })
      .Case([&](arith::RemFOp) { return m.remainder(x, y); })
      .Case<arith::MaximumFOp, arith::MinimumFOp>([&](Operation *) {
        return extreme(x, y, isa<arith::MaximumFOp>(op), /*keepsNaN=*/true);
      })
      .Case<arith::MaxNumFOp, arith::MinNumFOp>([&](Operation *) {
        return extreme(x, y, isa<arith::MaxNumFOp>(op), /*keepsNaN=*/false);
      })
      .Default(Scalar());
}

/// byte / c -> byte * high + byte * low, where the parts add up to 1 / c, if
/// that gives the same `f32` for each of the 256 bytes.
static LogicalResult expandByteDivision(Operation *op) {
  auto byte = op->getOperand(0).getDefiningOp<arith::UIToFPOp>();
  FloatAttr constant;
  if (!isa<arith::DivFOp>(op) || !byte || !byte.getType().isF32() ||
      !byte.getIn().getType().isInteger(8) ||
      !matchPattern(op->getOperand(1), m_Constant(&constant)))
    return failure();
  float divisor = constant.getValue().convertToFloat();
  // With 16 bits, its product with a byte is exact.
  auto high =
      llvm::bit_cast<float>(llvm::bit_cast<uint32_t>(1 / divisor) & ~0xFFU);
  auto low = static_cast<float>(1.0 / divisor - high);
  auto agrees = [&](int value) {
    auto x = static_cast<float>(value);
    return x * high + x * low == x / divisor;
  };
  if (divisor < 0 || !std::isnormal(low) ||
      !llvm::all_of(llvm::seq(256), agrees))
    return failure();
  ImplicitLocOpBuilder b(op->getLoc(), op);
  auto scale = [&](float part) -> Value {
    return arith::MulFOp::create(
        b, byte, arith::ConstantOp::create(b, b.getF32FloatAttr(part)));
  };
  Value first = scale(high);
  op->replaceAllUsesWith(arith::AddFOp::create(b, first, scale(low)));
  op->erase();
  return success();
}

/// lavapipe's own `RoundEven` of `f64` takes ties towards zero.
static Scalar roundByFloor(Scalar x) {
  Scalar magnitude = absolute(x);
  Scalar below = floor(magnitude);
  Scalar fraction = magnitude - below;
  Scalar above = below + 1.0;
  Scalar even = floor(above * 0.5) * 2.0;
  Scalar nearest = choose(fraction > 0.5, above, below);
  return x.create<math::CopySignOp>(choose(fraction == 0.5, even, nearest), x);
}

static void expand(Operation *op, GpuTarget target) {
  auto type = dyn_cast<FloatType>(op->getOperand(0).getType());
  if (!type || succeeded(expandByteDivision(op)))
    return;
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  auto operands = llvm::map_to_vector(
      op->getOperands(), [&](Value value) { return Scalar(builder, value); });
  Type resultType = op->getResult(0).getType();
  Scalar result;
  if (isa<arith::ExtFOp, arith::TruncFOp>(op) &&
      (isHalf(type) || isHalf(resultType)))
    result = convertHalf(operands[0], resultType, target);
  else if (isa<math::RoundEvenOp>(op) && type.isF64() &&
           target == GpuTarget::Vulkan)
    result = roundByFloor(operands[0]);
  // Vulkan need not fuse a multiply-add, and a sure one is costly there.
  else if (type.isF32() || type.isF64())
    result = expandFunction(op, operands,
                            DeviceMath(type, target == GpuTarget::Cuda));
  if (result) {
    op->getResult(0).replaceAllUsesWith(result);
    op->erase();
  }
}

static bool needsLibrary(Operation *op) {
  return isa<math::MathDialect>(op->getDialect()) &&
         !isa<math::AbsFOp, math::AbsIOp, math::CeilOp, math::CopySignOp,
              math::CountLeadingZerosOp, math::CountTrailingZerosOp,
              math::CtPopOp, math::FloorOp, math::FmaOp, math::RoundEvenOp,
              math::SqrtOp, math::TruncOp>(op);
}

namespace {
struct GpuExpandMathPass : tx::impl::GpuExpandMathPassBase<GpuExpandMathPass> {
  using Base::Base;

  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    arith::populateCeilFloorDivExpandOpsPatterns(patterns);
    walkAndApplyPatterns(getOperation(), std::move(patterns));

    for (Operation *op : collectArithmetic())
      widenHalves(op);
    for (Operation *op : collectArithmetic())
      expand(op, target);
    for (Operation *op : collectArithmetic()) {
      if (!needsLibrary(op))
        continue;
      op->emitOpError("on ")
          << op->getOperand(0).getType() << " is not supported on a GPU";
      return signalPassFailure();
    }
  }

  SmallVector<Operation *> collectArithmetic() {
    SmallVector<Operation *> ops;
    getOperation()->walk([&](Operation *op) {
      if (isScalarFunction(op))
        ops.push_back(op);
    });
    return ops;
  }
};
} // namespace

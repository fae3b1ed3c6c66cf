// The common functions of `f32` as plain arithmetic, on scalars and vectors.

#include "Codegen/Common/FloatMath.h"
#include "Codegen/Cpu/VectorTarget.h"
#include "DoubleMath.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tensor-opt/Codegen/Passes.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::tx {
#define GEN_PASS_DEF_CPUEXPANDMATHPASS
#include "tensor-opt/Codegen/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;

/// Null if `op` is left to the C library or to an instruction.
static Value expandFunction(Operation *op, bool hasFma) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  FloatMath single(builder.getF32Type(), hasFma);
  Scalar x(builder, op->getOperand(0));
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case([&](math::ExpOp) { return single.exp(x); })
      .Case([&](math::LogOp) { return single.log(x); })
      .Case([&](math::TanhOp) { return single.tanh(x); })
      .Case([&](math::ErfOp) { return single.erf(x); })
      .Default([&](Operation *) { return expandInDouble(op, hasFma); });
}

namespace {
struct CpuExpandMathPass : tx::impl::CpuExpandMathPassBase<CpuExpandMathPass> {
  using Base::Base;

  LogicalResult initialize(MLIRContext *context) override {
    FailureOr<VectorTarget> found =
        VectorTarget::get({triple, cpu, features}, UnknownLoc::get(context));
    hasFma = succeeded(found) && found->hasFma;
    return found;
  }

  void runOnOperation() override {
    getOperation().walk([&](Operation *op) {
      if (!isa_and_nonnull<math::MathDialect>(op->getDialect()))
        return;
      Type type = op->getResult(0).getType();
      if (isa<TensorType>(type) || !getElementTypeOrSelf(type).isF32())
        return;
      if (Value result = expandFunction(op, hasFma)) {
        op->getResult(0).replaceAllUsesWith(result);
        op->erase();
      }
    });
  }

  bool hasFma = false;
};
} // namespace

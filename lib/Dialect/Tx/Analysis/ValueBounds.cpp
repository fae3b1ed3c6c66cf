// `ValueBoundsOpInterface` for every op that has a shape rule.

#include "tensor-opt/Dialect/Tx/Analysis/ValueBounds.h"

#include "mlir/Interfaces/ValueBoundsOpInterface.h"
#include "tensor-opt/Dialect/Tx/Analysis/SizeExpr.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"

using namespace mlir;
using namespace mlir::tx;

static void populateBounds(ShapeRuleOpInterface op, int64_t axis,
                           ValueBoundsConstraintSet &constraints) {
  if (isKnownInvalid(op))
    return;
  Value result = op->getResult(0);
  if (op->hasTrait<SameSizeElementwise>()) {
    for (Value operand : op->getOperands())
      constraints.bound(result)[axis] == constraints.getExpr(operand, axis);
    return;
  }
  if (auto slice = dyn_cast<SliceOp>(*op))
    constraints.bound(result)[axis] <=
        constraints.getExpr(slice.getInput(), axis);

  auto getExpr = [&](Value value, std::optional<int64_t> dim) {
    return constraints.getExpr(value, dim);
  };
  if (std::optional<SizeExpr> size = SizeExpr::getFromOperands(op, axis))
    if (AffineExpr expr = size->toAffineExpr(op->getContext(), getExpr))
      constraints.bound(result)[axis] == expr;
}

namespace {
template <typename OpTy>
struct BoundsModel
    : ValueBoundsOpInterface::ExternalModel<BoundsModel<OpTy>, OpTy> {
  void
  populateBoundsForShapedValueDim(Operation *op, Value value, int64_t axis,
                                  ValueBoundsConstraintSet &constraints) const {
    populateBounds(cast<ShapeRuleOpInterface>(op), axis, constraints);
  }
};
} // namespace

template <typename... Ops>
static void attachModels(MLIRContext *context, TxDialect * /*dialect*/) {
  auto attach = [&]<typename OpTy>() {
    if constexpr (OpTy::template hasTrait<ShapeRuleOpInterface::Trait>())
      OpTy::template attachInterface<BoundsModel<OpTy>>(*context);
  };
  (attach.template operator()<Ops>(), ...);
}

void tx::registerValueBoundsOpInterfaceExternalModels(
    DialectRegistry &registry) {
  registry.addExtension(&attachModels<
#define GET_OP_LIST
#include "tensor-opt/Dialect/Tx/IR/Ops.cpp.inc"
                        >);
}

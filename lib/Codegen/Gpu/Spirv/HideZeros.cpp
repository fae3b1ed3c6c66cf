// Drivers take `0 * x` for 0 and `0 + x` for `x`, as if there were no
// infinities, NaN or -0, even when they are asked to keep those. They also find
// zeros that we do not, by unrolling a loop over padding. So no float that may
// be zero comes from constants alone.

#include "Lowering.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::tx;

Word tx::makeOpaque(Word word) {
  ImplicitLocOpBuilder &b = word.getBuilder();
  // The grid has one row, so its number changes no bit.
  Word row(b, gpu::BlockIdOp::create(b, gpu::Dimension::y));
  return word | row.resize(word.getWidth());
}

/// Whether the user may pass `use` on as it is. Arithmetic does not: its other
/// operand is unknown, or it would have been folded.
static bool isPassedOn(OpOperand &use) {
  Operation *user = use.getOwner();
  return isa<arith::SelectOp>(user) ||
         !isa<arith::ArithDialect, math::MathDialect>(user->getDialect());
}

/// The uses of a float that could lead a driver to a known zero.
static SmallVector<OpOperand *> findRevealingUses(Operation *op) {
  Value value = op->getResult(0);
  bool isConstant = matchPattern(value, m_Constant());
  auto lane = dyn_cast<vector::ExtractOp>(op);
  bool isMadeOfBits =
      isa<arith::SIToFPOp, arith::UIToFPOp, arith::BitcastOp>(op) ||
      (lane && !lane.getSource().getDefiningOp<vector::LoadOp>());
  SmallVector<OpOperand *> uses;
  for (OpOperand &use : value.getUses())
    if (isMadeOfBits || matchPattern(value, m_AnyZeroFloat()) ||
        (isConstant && isPassedOn(use)))
      uses.push_back(&use);
  return uses;
}

void tx::hideZeros(gpu::GPUFuncOp kernel) {
  SmallVector<Operation *> floats;
  kernel.walk([&](Operation *op) {
    if (op->getNumResults() == 1 &&
        isa<Float32Type, Float64Type>(op->getResult(0).getType()))
      floats.push_back(op);
  });
  for (Operation *op : floats) {
    SmallVector<OpOperand *> uses = findRevealingUses(op);
    if (uses.empty())
      continue;
    ImplicitLocOpBuilder b(op->getLoc(), op->getContext());
    b.setInsertionPointAfter(op);
    Value value = op->getResult(0);
    Value hidden = makeOpaque({b, value}).as(value.getType());
    for (OpOperand *use : uses)
      use->set(hidden);
  }
}

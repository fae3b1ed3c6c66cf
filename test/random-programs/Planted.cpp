// Faults that are put in on purpose, to test that they are found and shrunk.

#include "Planted.h"

#include "tensor-opt/Dialect/Tx/IR/Tx.h"

#include <cstdlib>

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::test;

static void roundToHalf(Operation *op) {
  OpBuilder builder(op->getContext());
  builder.setInsertionPointAfter(op);
  Value result = op->getResult(0);
  auto type = cast<TensorType>(result.getType());
  auto half = CastOp::create(builder, op->getLoc(),
                             type.clone(builder.getF16Type()), result);
  result.replaceAllUsesExcept(CastOp::create(builder, op->getLoc(), type, half),
                              half);
}

/// False if `fault` leaves `op` alone.
static bool plantAt(Operation *op, Planted fault) {
  if (fault == Planted::Swap && isa<SubOp>(op) &&
      op->getOperand(0).getDefiningOp<TransposeOp>()) {
    op->setOperands({op->getOperand(1), op->getOperand(0)});
    return true;
  }
  if (fault == Planted::Rounding && isa<MatmulOp>(op) &&
      getElementTypeOrSelf(op->getResult(0)).isF32()) {
    roundToHalf(op);
    return true;
  }
  if (fault == Planted::Crash && isa<TileOp>(op))
    std::abort();
  return false;
}

std::optional<Program> test::plant(const Program &program, Planted fault) {
  Program changed = program.clone();
  bool errs = false;
  changed.module->walk([&](Operation *op) { errs |= plantAt(op, fault); });
  if (!errs)
    return std::nullopt;
  return changed;
}

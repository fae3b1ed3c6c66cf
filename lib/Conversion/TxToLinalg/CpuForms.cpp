// Rewrites some ops into forms that write more bytes or have more steps, and so
// are no simplification, but which make faster loops on a CPU.

#include "ChannelsLast.h"
#include "Lowering.h"

#include "tensor-opt/Dialect/Tx/IR/Constants.h"
#include "tensor-opt/Dialect/Tx/IR/Folds.h"

using namespace mlir;
using namespace mlir::tx;

/// Fewer elements than this do not fill a vector.
constexpr int64_t kMinContiguous = 8;

// grid_sample(x, g) -> reshape(grid_sample(x, g as one row)), which fills more
// lanes than short rows do (static sizes)
static void joinGridRows(GridSampleOp op) {
  RankedTensorType grid = op.getGrid().getType();
  RankedTensorType type = op.getType();
  if (grid.getRank() != 4 || !grid.hasStaticShape() || !type.hasStaticShape() ||
      op.getAxes() != ArrayRef<int64_t>{2, 3} || grid.getDimSize(1) == 1 ||
      grid.getDimSize(2) % kMinContiguous == 0 ||
      grid.getDimSize(2) > 4 * kMinContiguous)
    return;
  OpBuilder builder(op);
  auto reshape = [&](Value input, ArrayRef<int64_t> sizes) {
    return ReshapeOp::create(builder, op.getLoc(), input,
                             getAsIndexOpFoldResult(op.getContext(), sizes));
  };
  int64_t batch = grid.getDimSize(0);
  int64_t points = grid.getDimSize(1) * grid.getDimSize(2);
  op.getGridMutable().assign(reshape(op.getGrid(), {batch, 1, points, 2}));
  op.getResult().setType(type.clone({batch, type.getDimSize(1), 1, points}));
  builder.setInsertionPointAfter(op);
  ReshapeOp result = reshape(op, type.getShape());
  op.getResult().replaceAllUsesExcept(result, result);
}

void tx::chooseCpuForms(Operation *root) {
  keepChannelsLast(root);
  root->walk([](GridSampleOp op) { joinGridRows(op); });
}

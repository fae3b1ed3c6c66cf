// A sampler whose image was transposed from channels last runs in that layout,
// where a tap is one vector load, or one coalesced load of a GPU's threads. So
// do the ops that combine its samples.

#include "Conversion/TxToLinalg/Lowering.h"
#include "Dialect/Tx/IR/Folds.h"
#include "Repack.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"
#include "tensor-opt/Dialect/Tx/Analysis/SizeExpr.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tx;

static RankedTensorType getType(Value tensor) {
  return cast<RankedTensorType>(tensor.getType());
}

/// The permutation that takes axis 1 to the end.
static SmallVector<int64_t> getMove(int64_t rank) {
  SmallVector<int64_t> permutation = llvm::to_vector(llvm::seq(rank));
  std::rotate(&permutation[1], &permutation[1] + 1, permutation.end());
  return permutation;
}

/// Where those of `axes` go, none of which is 1.
static SmallVector<int64_t> moveAxes(ArrayRef<int64_t> axes) {
  return llvm::map_to_vector(axes,
                             [](int64_t axis) { return axis ? axis - 1 : 0; });
}

/// Whether `image` is transposed from a tensor whose last axis is its channels.
static bool comesFromChannelsLast(Value image) {
  int64_t channels = getType(image).getDimSize(1);
  if (auto reshape = image.getDefiningOp<ReshapeOp>())
    image = reshape.getInput();
  auto transpose = image.getDefiningOp<TransposeOp>();
  if (channels < kMinPackedChannels || !transpose ||
      transpose.getPermutation().empty())
    return false;
  RankedTensorType source = transpose.getInput().getType();
  return transpose.getPermutation().back() != source.getRank() - 1 &&
         source.getShape().back() == channels;
}

/// Whether `op` is known to leave the first two axes as they are.
static bool keepsChannels(ReshapeOp op) {
  RankedTensorType from = op.getInput().getType();
  if (op.getType().getRank() < 3 ||
      op.getType().getDimSize(1) != from.getDimSize(1))
    return false;
  SizeExpr batch = SizeExpr::getShape(op.getInput()).front();
  return batch == SizeExpr::getShape(op).front();
}

namespace {
class ChannelMover {
public:
  /// Gives `op` a twin with its channels last, if that is where they are.
  void visit(Operation *op);
  /// Replaces the ops that have twins.
  void finish();

private:
  bool extendsRegion(Operation *op) const;
  Value getMoved(OpBuilder &builder, Value tensor);

  /// The twin of each result, in program order.
  llvm::MapVector<Value, Value> twins;
};
} // namespace

static bool startsRegion(Operation *op) {
  return llvm::TypeSwitch<Operation *, bool>(op)
      .Case<GridSampleOp, RoiAlignOp, CropAndResizeOp>([](auto sampler) {
        return samplesPlanes(sampler.getAxes()) &&
               comesFromChannelsLast(sampler.getInput());
      })
      .Default(false);
}

/// Whether `op` needs no transpose but of what it broadcasts.
bool ChannelMover::extendsRegion(Operation *op) const {
  auto isMoved = [&](Value tensor) { return twins.contains(tensor); };
  if (op->getNumResults() != 1 || llvm::none_of(op->getOperands(), isMoved))
    return false;
  if (auto reshape = dyn_cast<ReshapeOp>(op))
    return keepsChannels(reshape);
  if (auto reduce = dyn_cast<ReduceOp>(op))
    return llvm::all_of(reduce.getAxes(),
                        [](int64_t axis) { return axis > 1; });
  if (auto concat = dyn_cast<ConcatOp>(op))
    return concat.getAxis() != 1 && llvm::all_of(op->getOperands(), isMoved);
  return op->hasTrait<SameSizeElementwise>() &&
         llvm::all_of(op->getOperands(), [&](Value tensor) {
           SplatElementsAttr splat;
           return isMoved(tensor) || tensor.getDefiningOp<BroadcastOp>() ||
                  matchPattern(tensor, m_Constant(&splat));
         });
}

Value ChannelMover::getMoved(OpBuilder &builder, Value tensor) {
  if (Value twin = twins.lookup(tensor))
    return twin;
  return builder.createOrFold<TransposeOp>(tensor.getLoc(), tensor,
                                           getMove(getType(tensor).getRank()));
}

void ChannelMover::visit(Operation *op) {
  if (!startsRegion(op) && !extendsRegion(op))
    return;
  auto rule = dyn_cast<ShapeRuleOpInterface>(op);
  if (rule && tx::detail::failsAtRunTime(rule))
    return;
  OpBuilder builder(op);
  SmallVector<Value> operands = op->getOperands();
  bool movesAll = op->hasTrait<SameSizeElementwise>() || isa<ConcatOp>(op);
  for (Value &operand :
       MutableArrayRef(operands).take_front(movesAll ? operands.size() : 1))
    operand = getMoved(builder, operand);

  Operation *twin = builder.clone(*op);
  twin->setOperands(operands);
  RankedTensorType type = getType(op->getResult(0));
  SmallVector<int64_t> move = getMove(type.getRank());
  twin->getResult(0).setType(
      type.clone(applyPermutation(type.getShape(), move)));
  llvm::TypeSwitch<Operation *>(twin)
      .Case<GridSampleOp, RoiAlignOp, CropAndResizeOp, ReduceOp>(
          [](auto twin) { twin.setAxes(moveAxes(twin.getAxes())); })
      .Case([](ConcatOp twin) { twin.setAxis(moveAxes(twin.getAxis())[0]); })
      .Case([&](ReshapeOp twin) {
        auto [statics, dynamics] =
            decomposeMixedValues(applyPermutation(twin.getMixedSizes(), move));
        twin.setStaticSizes(statics);
        twin.getSizesMutable().assign(dynamics);
      });
  twins[op->getResult(0)] = twin->getResult(0);
}

void ChannelMover::finish() {
  for (auto [old, twin] : llvm::reverse(twins)) {
    Operation *op = old.getDefiningOp();
    OpBuilder builder(op);
    if (!old.use_empty())
      old.replaceAllUsesWith(TransposeOp::create(
          builder, op->getLoc(), old.getType(), twin,
          invertPermutationVector(getMove(getType(old).getRank()))));
    op->erase();
  }
}

// f(sample(x), ...) -> to NCHW(f(sample(to NHWC(x)), ...)) (x is transposed
// from channels last, and f does not mix channels)
void tx::moveChannelsLast(Operation *root) {
  ChannelMover mover;
  root->walk([&](Operation *op) { mover.visit(op); });
  mover.finish();
}

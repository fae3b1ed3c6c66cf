#include "Layouts.h"

#include "SliceWindow.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::detail;

template <typename OpTy>
static OpTy getIfValid(Operation *op) {
  auto view = dyn_cast_if_present<OpTy>(op);
  return view && !isKnownInvalid(view) ? view : OpTy();
}

std::optional<Transposition> Transposition::match(Operation *op) {
  if (auto view = getIfValid<TransposeOp>(op))
    return Transposition{{}, llvm::to_vector(view.getPermutation())};
  return std::nullopt;
}

Transposition Transposition::invert() const {
  return {{}, invertPermutationVector(permutation)};
}

Transposition Transposition::then(const Transposition &next) const {
  return {{}, applyPermutation(permutation, next.permutation)};
}

bool Transposition::isIdentity() const {
  return isIdentityPermutation(permutation);
}

std::optional<int64_t> Transposition::mapAxis(int64_t axis) const {
  return llvm::find(permutation, axis) - permutation.begin();
}

SmallVector<SizeExpr> Transposition::apply(ArrayRef<SizeExpr> shape) const {
  return applyPermutation(shape, permutation);
}

RankedTensorType Transposition::apply(RankedTensorType type) const {
  return type.clone(applyPermutation(type.getShape(), permutation));
}

Value Transposition::create(OpBuilder &builder, Location loc,
                            Value tensor) const {
  return builder.createOrFold<TransposeOp>(
      loc, apply(cast<RankedTensorType>(tensor.getType())), tensor,
      permutation);
}

bool Transposition::mayCross(Operation *op) {
  // Static slices compose with the views around them.
  if (auto slice = dyn_cast<SliceOp>(op))
    return slice->getNumOperands() > 1 ||
           !slice.getInput().getType().hasStaticShape();
  if (auto gather = dyn_cast<GatherOp>(op))
    return gather.getType().getRank() == gather.getInput().getType().getRank();
  return LayoutBase::mayCross(op) ||
         isa<ConcatOp, PadOp, ResizeOp, CropAndResizeOp, GridSampleOp,
             RoiAlignOp>(op);
}

bool Transposition::crosses(Operation *op) const {
  // Batch axes stay in front.
  int64_t batchAxes =
      isa<CropAndResizeOp, GridSampleOp, RoiAlignOp>(op) ? 1 : 0;
  if (auto gather = dyn_cast<GatherOp>(op))
    batchAxes = gather.getBatchDims();
  return mayCross(op) &&
         llvm::equal(ArrayRef(permutation).take_front(batchAxes),
                     llvm::seq(batchAxes));
}

/// Reorders a list of integers and values.
static SmallVector<int64_t> permuteList(ArrayRef<OpFoldResult> list,
                                        ArrayRef<int64_t> permutation,
                                        MutableOperandRange values) {
  auto [statics, dynamics] =
      decomposeMixedValues(applyPermutation(list, permutation));
  values.assign(dynamics);
  return statics;
}

void Transposition::relabel(Operation *op) const {
  auto map = [&](int64_t axis) { return *mapAxis(axis); };
  llvm::TypeSwitch<Operation *>(op)
      .Case<ConcatOp, GatherOp, GatherElementsOp, ScatterElementsOp,
            ArgReduceOp, ScanOp>(
          [&](auto op) { op.setAxis(map(op.getAxis())); })
      // The list keeps its order, which is that of the blends.
      .Case<ResizeOp, CropAndResizeOp, GridSampleOp, RoiAlignOp, PoolOp,
            ReduceOp>(
          [&](auto op) { op.setAxes(llvm::map_to_vector(op.getAxes(), map)); })
      // These two take the layout of their result.
      .Case([&](ReshapeOp op) {
        op.setStaticSizes(
            permuteList(op.getMixedSizes(), permutation, op.getSizesMutable()));
      })
      .Case([&](BroadcastOp op) {
        op.setStaticSizes(
            permuteList(op.getMixedSizes(), permutation, op.getSizesMutable()));
        SmallVector<int64_t> axes = llvm::map_to_vector(op.getAxes(), map);
        llvm::sort(axes);
        op.setAxes(axes);
      })
      .Case([&](TileOp op) {
        op.setStaticMultiples(permuteList(op.getMixedMultiples(), permutation,
                                          op.getMultiplesMutable()));
      })
      .Case([&](InsertSliceOp op) {
        op.setStaticStarts(permuteList(op.getMixedStarts(), permutation,
                                       op.getStartsMutable()));
        op.setStaticStrides(permuteList(op.getMixedStrides(), permutation,
                                        op.getStridesMutable()));
      })
      .Case([&](SliceOp op) {
        op.setStaticStarts(permuteList(op.getMixedStarts(), permutation,
                                       op.getStartsMutable()));
        op.setStaticSizes(
            permuteList(op.getMixedSizes(), permutation, op.getSizesMutable()));
        op.setStaticStrides(permuteList(op.getMixedStrides(), permutation,
                                        op.getStridesMutable()));
      })
      .Case([&](PadOp op) {
        op.setStaticLow(
            permuteList(op.getMixedLow(), permutation, op.getLowMutable()));
        op.setStaticHigh(
            permuteList(op.getMixedHigh(), permutation, op.getHighMutable()));
      });
}

std::optional<Reshaping> Reshaping::match(Operation *op) {
  auto view = getIfValid<ReshapeOp>(op);
  if (!view)
    return std::nullopt;
  Reshaping layout{
      {}, SizeExpr::getShape(view.getInput()), SizeExpr::getShape(view)};
  return layout.isPossible() ? std::optional(layout) : std::nullopt;
}

std::optional<int64_t> Reshaping::mapAxis(int64_t axis) const {
  SizeExpr outer = multiplyAll(ArrayRef(from).take_front(axis));
  for (auto [k, size] : llvm::enumerate(to))
    if (size == from[axis] && multiplyAll(ArrayRef(to).take_front(k)) == outer)
      return k;
  return std::nullopt;
}

RankedTensorType Reshaping::apply(RankedTensorType type) const {
  return type.clone(llvm::map_to_vector(to, [](const SizeExpr &size) {
    return size.getConstant().value_or(ShapedType::kDynamic);
  }));
}

Value Reshaping::create(OpBuilder &builder, Location loc, Value tensor) const {
  return builder.createOrFold<ReshapeOp>(loc, tensor,
                                         materializeAll(builder, loc, to));
}

bool Reshaping::isPortable() const {
  auto isConstant = [](const SizeExpr &size) {
    return size.getConstant().has_value();
  };
  return llvm::all_of(from, isConstant) && llvm::all_of(to, isConstant);
}

bool Reshaping::isPossible() const {
  return (multiplyAll(from) - multiplyAll(to)).getConstant().value_or(0) == 0 &&
         llvm::none_of(to, [](const SizeExpr &size) {
           return size.getConstant().value_or(0) < 0;
         });
}

std::optional<Flipping> Flipping::match(Operation *op) {
  auto view = getIfValid<SliceOp>(op);
  if (!view)
    return std::nullopt;
  Flipping layout;
  for (auto [range, n] :
       llvm::zip_equal(getWindow(view), SizeExpr::getShape(view.getInput()))) {
    bool isFlipped = !range.isWhole(n);
    if (isFlipped && !range.isFlip(n))
      return std::nullopt;
    layout.isFlipped.push_back(isFlipped);
  }
  return layout;
}

Flipping Flipping::then(const Flipping &next) const {
  Flipping both = *this;
  for (auto [first, second] : llvm::zip_equal(both.isFlipped, next.isFlipped))
    first = first != second;
  return both;
}

Value Flipping::create(OpBuilder &builder, Location loc, Value tensor) const {
  Window window = getWholeWindow(tensor);
  for (auto [range, flips] : llvm::zip_equal(window, isFlipped))
    if (flips)
      range = range.mirror(range.size);
  return createSlice(builder, loc, tensor, window);
}

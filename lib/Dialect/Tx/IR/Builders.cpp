// Builders that take mixed lists and infer the result type.

#include "Detail.h"

using namespace mlir;
using namespace mlir::tx;
using tx::detail::buildInferred;

namespace {
/// A list of integers and values, as an op stores it.
struct MixedList {
  explicit MixedList(ArrayRef<OpFoldResult> entries) {
    for (OpFoldResult entry : entries) {
      if (auto value = dyn_cast<Value>(entry)) {
        values.push_back(value);
        statics.push_back(ShapedType::kDynamic);
      } else {
        statics.push_back(tx::detail::toStaticEntry(
            cast<IntegerAttr>(cast<Attribute>(entry)).getInt()));
      }
    }
  }

  SmallVector<Value> values;
  SmallVector<int64_t> statics;
};
} // namespace

/// Null for the default, which then stays out of the printed form.
static FloatAttr makeExtrapolationAttr(OpBuilder &builder, float value) {
  return APFloat(value).isPosZero() ? FloatAttr()
                                    : builder.getF32FloatAttr(value);
}

void IotaOp::build(OpBuilder &builder, OperationState &state, Type elementType,
                   ArrayRef<OpFoldResult> sizes, int64_t axis) {
  MixedList list(sizes);
  SmallVector<int64_t> shape = llvm::map_to_vector(
      list.statics, [](int64_t n) { return n < 0 ? ShapedType::kDynamic : n; });
  build(builder, state, RankedTensorType::get(shape, elementType), list.values,
        list.statics, axis);
}

void ReshapeOp::build(OpBuilder &builder, OperationState &state, Value input,
                      ArrayRef<OpFoldResult> sizes) {
  MixedList list(sizes);
  buildInferred<ReshapeOp>(builder, state, input, list.values, list.statics);
}

void BroadcastOp::build(OpBuilder &builder, OperationState &state, Value input,
                        ArrayRef<OpFoldResult> sizes, ArrayRef<int64_t> axes) {
  MixedList list(sizes);
  buildInferred<BroadcastOp>(builder, state, input, list.values, list.statics,
                             axes);
}

void StridedSliceOp::build(OpBuilder &builder, OperationState &state,
                           Value input, ArrayRef<OpFoldResult> begin,
                           ArrayRef<OpFoldResult> end,
                           ArrayRef<OpFoldResult> strides, SliceMasks masks) {
  MixedList from(begin), to(end), by(strides);
  buildInferred<StridedSliceOp>(builder, state, input, from.values, to.values,
                                by.values, from.statics, to.statics, by.statics,
                                masks.begin, masks.end, masks.ellipsis,
                                masks.newAxis, masks.shrinkAxis);
}

void SliceOp::build(OpBuilder &builder, OperationState &state, Value input,
                    ArrayRef<OpFoldResult> starts, ArrayRef<OpFoldResult> sizes,
                    ArrayRef<OpFoldResult> strides) {
  MixedList from(starts), count(sizes), by(strides);
  buildInferred<SliceOp>(builder, state, input, from.values, count.values,
                         by.values, from.statics, count.statics, by.statics);
}

void SliceOp::build(OpBuilder &builder, OperationState &state, Value input,
                    ArrayRef<SliceRange> ranges) {
  auto collect = [&](Size SliceRange::*field) {
    return llvm::map_to_vector(ranges, [&](const SliceRange &range) {
      return toOpFoldResult(builder.getContext(), range.*field);
    });
  };
  build(builder, state, input, collect(&SliceRange::start),
        collect(&SliceRange::size), collect(&SliceRange::stride));
}

void InsertSliceOp::build(OpBuilder &builder, OperationState &state,
                          Value input, Value update,
                          ArrayRef<OpFoldResult> starts,
                          ArrayRef<OpFoldResult> strides) {
  MixedList from(starts), by(strides);
  buildInferred<InsertSliceOp>(builder, state, input, update, from.values,
                               by.values, from.statics, by.statics);
}

void PadOp::build(OpBuilder &builder, OperationState &state, Value input,
                  ArrayRef<OpFoldResult> low, ArrayRef<OpFoldResult> high,
                  PadMode mode, Value value) {
  MixedList before(low), after(high);
  buildInferred<PadOp>(builder, state, input, value, before.values,
                       after.values, before.statics, after.statics, mode);
}

void TileOp::build(OpBuilder &builder, OperationState &state, Value input,
                   ArrayRef<OpFoldResult> multiples) {
  MixedList list(multiples);
  buildInferred<TileOp>(builder, state, input, list.values, list.statics);
}

void ResizeOp::build(OpBuilder &builder, OperationState &state, Value input,
                     ArrayRef<int64_t> axes, ArrayRef<OpFoldResult> sizes,
                     const ResizeModes &modes, ValueRange scales,
                     ValueRange roi, ValueRange translations) {
  MixedList list(sizes);
  buildInferred<ResizeOp>(
      builder, state, input, list.values, scales, roi, translations, axes,
      list.statics, modes.kernel, modes.coord, modes.arith, modes.rounding,
      modes.upperTap, APFloat(modes.cubicA), modes.phaseSteps,
      modes.excludeOutside, modes.antialias,
      makeExtrapolationAttr(builder, modes.extrapolation));
}

void CropAndResizeOp::build(OpBuilder &builder, OperationState &state,
                            Value input, Value boxes, Value boxIndices,
                            ArrayRef<int64_t> axes,
                            ArrayRef<OpFoldResult> sizes, Kernel kernel,
                            float extrapolation) {
  MixedList list(sizes);
  buildInferred<CropAndResizeOp>(builder, state, input, boxes, boxIndices,
                                 list.values, axes, list.statics, kernel,
                                 makeExtrapolationAttr(builder, extrapolation));
}

void AffineGridOp::build(OpBuilder &builder, OperationState &state, Value theta,
                         ArrayRef<OpFoldResult> sizes, bool alignCorners,
                         int64_t unitBase) {
  MixedList list(sizes);
  buildInferred<AffineGridOp>(builder, state, theta, list.values, list.statics,
                              alignCorners, unitBase);
}

void RoiAlignOp::build(OpBuilder &builder, OperationState &state, Value input,
                       Value boxes, Value boxIndices, ArrayRef<int64_t> axes,
                       ArrayRef<OpFoldResult> sizes, const RoiModes &modes) {
  MixedList list(sizes);
  buildInferred<RoiAlignOp>(builder, state, input, boxes, boxIndices,
                            list.values, axes, list.statics,
                            APFloat(modes.spatialScale), modes.samplingRatio,
                            modes.aligned, modes.maxWeightedTap);
}

void TopKOp::build(OpBuilder &builder, OperationState &state, Value input,
                   Order order, int64_t axis, OpFoldResult k) {
  MixedList list(k);
  buildInferred<TopKOp>(builder, state, input, list.values, list.statics, order,
                        axis);
}

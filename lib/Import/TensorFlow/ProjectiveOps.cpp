// Projective warps, as elementwise ops and gathers that round like TensorFlow.

#include "Import/Common/Functions.h"
#include "Node.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::tf;

namespace {
enum class FillMode : uint8_t { Constant, Nearest, Reflect, Wrap };

/// Reads a batch of images at whole coordinates, and `fill` outside them.
class PixelReader {
public:
  PixelReader(GraphBuilder &b, Value images, Value fill);
  Value read(Value y, Value x);

private:
  GraphBuilder &b;
  Shape shape;
  /// Each image as a list of pixels, with `fill` as one more.
  Value pixels;
};
} // namespace

PixelReader::PixelReader(GraphBuilder &b, Value images, Value fill)
    : b(b), shape(b.getShape(images)) {
  Value list = reshape(b, images, {shape[0], shape[1] * shape[2], shape[3]});
  pixels = padAxis(b, list, 1, 0, 1, fill);
}

Value PixelReader::read(Value y, Value x) {
  Type i64 = b.getOpBuilder().getI64Type();
  Value position = b.getScalar(i64, 0);
  Value isInside = b.getScalar(b.getOpBuilder().getI1Type(), 1);
  for (auto [c, n] : {std::pair(y, shape[1]), std::pair(x, shape[2])}) {
    Value size = getSizeTensor(b, n, {});
    Value index = castTo(b, c, i64);
    // The first test is on floats, so that NaN is outside.
    isInside = binary<AndOp>(b, isInside, compare(b, Predicate::Ge, c, 0));
    isInside =
        binary<AndOp>(b, isInside, compare(b, Predicate::Lt, index, size));
    position = binary<AddOp>(b, binary<MulOp>(b, position, size), index);
  }
  position =
      where(b, isInside, position, getSizeTensor(b, shape[1] * shape[2], {}));
  if (b.hasFailed())
    return {};
  Shape grid = b.getShape(position);
  grid.front() = shape.front();
  return b.create<GatherOp>(pixels, broadcastTo(b, position, grid),
                            /*axis=*/int64_t(1), /*batch_dims=*/int64_t(1));
}

/// Mirrors `c` about the outer edges of the `n` pixels.
static Value reflect(GraphBuilder &b, Value c, Value n) {
  Value period = binary<AddOp>(b, n, n);
  Value turns = b.create<TruncOp>(binary<DivOp>(b, c, period));
  Value rest = binary<SubOp>(b, c, binary<MulOp>(b, turns, period));
  Value negated = b.create<NegOp>(rest);
  Value ahead = binary<AddOp>(b, rest, period);
  Value mirrored = binary<SubOp>(b, negated, 1);
  Value below =
      where(b, compare(b, Predicate::Gt, negated, n), ahead, mirrored);
  mirrored = binary<SubOp>(b, binary<SubOp>(b, period, rest), 1);
  Value above = where(b, compare(b, Predicate::Ge, rest, n), mirrored, rest);
  return where(b, compare(b, Predicate::Lt, c, 0), below, above);
}

/// TensorFlow counts the turns in lengths of `n - 1`, but takes back `n` each.
static Value wrap(GraphBuilder &b, Value c, Value n, Value last) {
  Value turns = b.create<TruncOp>(binary<DivOp>(b, c, last));
  Value backwards = binary<SubOp>(b, turns, 1);
  Value none = scalarLike(b, c, 0);
  turns = where(b, compare(b, Predicate::Gt, c, last), turns, none);
  turns = where(b, compare(b, Predicate::Lt, c, 0), backwards, turns);
  return binary<SubOp>(b, c, binary<MulOp>(b, turns, n));
}

static Value bringInside(GraphBuilder &b, Value c, Size size, FillMode mode) {
  if (mode == FillMode::Constant)
    return c;
  Type f32 = b.getOpBuilder().getF32Type();
  Value n = castSize(b, size, f32);
  Value last = castSize(b, size - 1, f32);
  if (mode == FillMode::Reflect)
    c = reflect(b, c, n);
  if (mode == FillMode::Wrap)
    c = wrap(b, c, n, last);
  return clamp(b, c, scalarLike(b, c, 0), last);
}

/// Halves round away from zero.
static Value roundAway(GraphBuilder &b, Value c) {
  Value whole = b.create<TruncOp>(c);
  Value twice = binary<MulOp>(b, binary<SubOp>(b, c, whole), 2);
  return binary<AddOp>(b, whole, b.create<TruncOp>(twice));
}

/// Blends what `read` gives on either side of `c`.
static Value blend(GraphBuilder &b, Value c, function_ref<Value(Value)> read) {
  Value low = b.create<FloorOp>(c);
  Value high = binary<AddOp>(b, low, 1);
  auto weigh = [&](Value tap, Value weight) {
    Value pixel = castTo(b, read(tap), b.getOpBuilder().getF32Type());
    return binary<MulOp>(b, unsqueeze(b, weight, -1), pixel);
  };
  Value first = weigh(low, binary<SubOp>(b, high, c));
  return binary<AddOp>(b, first, weigh(high, binary<SubOp>(b, c, low)));
}

template <bool hasFill>
static Values convertProjective(GraphBuilder &b, Node &node) {
  bool isLinear = node.getChoice<bool>("interpolation",
                                       {{"NEAREST", false}, {"BILINEAR", true}},
                                       /*isRequired=*/true);
  auto mode =
      node.getChoice<FillMode>("fill_mode", {{"CONSTANT", FillMode::Constant},
                                             {"NEAREST", FillMode::Nearest},
                                             {"REFLECT", FillMode::Reflect},
                                             {"WRAP", FillMode::Wrap}});
  if (!node.takeInputs(hasFill ? 4 : 3))
    return {};
  Value images = node.getInput(0, 4);
  Value transforms = unsqueeze(b, node.getInput(1, 2), {1, 2});
  Values t = unstack(b, transforms, 3, 8);
  Shape sizes = node.getSizes(2, 2);
  Value fill = hasFill ? node.getInput(3, 0) : scalarLike(b, images, 0);
  if (b.hasFailed())
    return {};
  b.require(sizes[0] > 0 && sizes[1] > 0, "cannot warp to {} x {} pixels",
            sizes);

  Type f32 = b.getOpBuilder().getF32Type();
  Value row = iota(b, f32, {sizes[0], 1}, 0);
  Value column = iota(b, f32, sizes[1], 0);
  auto apply = [&](Value perColumn, Value perRow, Value offset) {
    Value across = binary<MulOp>(b, perColumn, column);
    Value sum = binary<AddOp>(b, across, binary<MulOp>(b, perRow, row));
    return binary<AddOp>(b, sum, offset);
  };
  Shape shape = b.getShape(images);
  Value depth = apply(t[6], t[7], b.getScalar(f32, 1));
  Value x = binary<DivOp>(b, apply(t[0], t[1], t[2]), depth);
  Value y = binary<DivOp>(b, apply(t[3], t[4], t[5]), depth);
  x = bringInside(b, x, shape[2], mode);
  y = bringInside(b, y, shape[1], mode);

  Type type = getElementTypeOrSelf(images);
  fill = castTo(b, fill, type);
  PixelReader reader(b, images, fill);
  Value result;
  if (isLinear) {
    result = blend(b, y, [&](Value atY) {
      return blend(b, x, [&](Value atX) { return reader.read(atY, atX); });
    });
  } else {
    y = roundAway(b, y);
    result = reader.read(y, roundAway(b, x));
  }
  result = castTo(b, result, type);
  Value isAtInfinity = unsqueeze(b, compare(b, Predicate::Eq, depth, 0), -1);
  return {where(b, isAtInfinity, fill, result)};
}

void tf::addProjectiveConverters(Converters &converters) {
  converters["ImageProjectiveTransformV2"] = {convertProjective<false>};
  converters["ImageProjectiveTransformV3"] = {convertProjective<true>};
}

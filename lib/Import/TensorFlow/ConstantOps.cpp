// The ops that make a tensor without reading another's elements.

#include "Import/Common/Reductions.h"
#include "Node.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::tf;

static Values convertConst(GraphBuilder &b, Node &node) {
  const TensorProto *proto = node.getTensor("value");
  if (!node.takeInputs(0))
    return {};
  llvm::Expected<Tensor> tensor = readTensor(*proto);
  if (!tensor)
    return {b.fail(llvm::toString(tensor.takeError()))};
  Shape shape(proto->shape->begin(), proto->shape->end());
  Value listed = b.getConstant(*tensor);
  if (tensor->getRank() == 0 || tensor->getShape() == ArrayRef(*proto->shape))
    return {broadcastTo(b, listed, shape)};
  int64_t count = tensor->getNumElements();
  Value rest = broadcastTo(b, sliceAxis(b, listed, 0, count - 1, 1),
                           {multiplyAll(shape) - count});
  return {reshape(b, concat(b, {listed, rest}, 0), shape)};
}

/// A placeholder of a supported type is an input, and does not come here.
static Values convertPlaceholder(GraphBuilder &b, Node &node) {
  if (node.hasType("dtype", kResource))
    node.refuse(kUnfrozenVariable);
  else
    node.getType("dtype");
  return {};
}

/// TensorFlow refuses a size that does not fit `type`. So the cast need not
/// wrap, and whatever reads an entry back gets the size itself.
static Value getShapeTensor(GraphBuilder &b, Value input, Type type) {
  if (getRank(input) == 0 || !type.isSignlessInteger(32))
    return castTo(b, getSizeTensor(b, b.getShape(input), getRank(input)), type);
  Values entries = llvm::map_to_vector(b.getShape(input), [&](Size size) {
    if (size.getConstant())
      return castSize(b, size, type);
    Value entry = arith::IndexCastOp::create(b.getOpBuilder(), b.getLoc(), type,
                                             size.getValue());
    return getScalarTensor(b, entry);
  });
  return stack(b, entries, 0);
}

static Values convertShapes(GraphBuilder &b, Node &node) {
  Type type = node.getType("out_type", ElementType::I32);
  if (!node.takeAtLeast(1))
    return {};
  return llvm::map_to_vector(node.getInputs(), [&](Value input) {
    return getShapeTensor(b, input, type);
  });
}

static Values convertSize(GraphBuilder &b, Node &node) {
  Type type = node.getType("out_type", ElementType::I32);
  if (!node.takeInputs(1))
    return {};
  return {castSize(b, multiplyAll(b.getShape(node.getInput(0))), type)};
}

static Values convertRank(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(1))
    return {};
  return {
      castSize(b, getRank(node.getInput(0)), b.getOpBuilder().getI32Type())};
}

static Values convertBroadcastArgs(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(2))
    return {};
  Shape lhs = node.getSizes(0);
  Shape rhs = node.getSizes(1);
  for (auto [x, y] : llvm::zip(llvm::reverse(lhs), llvm::reverse(rhs)))
    b.require(x == y || x == 1 || y == 1, "sizes {} and {} do not broadcast",
              {x, y});
  Shape shape = broadcastShapes(b, lhs, rhs);
  return {castTo(b, getSizeTensor(b, shape, std::ssize(shape)),
                 getElementTypeOrSelf(node.getInput(0)))};
}

static Values convertFill(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(2))
    return {};
  Shape shape = node.getSizes(0);
  return {broadcastTo(b, reshape(b, node.getInput(1), {}), shape)};
}

template <int value>
static Values convertFullLike(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(1))
    return {};
  return {fullLike(b, node.getInput(0), value)};
}

/// `start + i * step` for each `i` of `positions`.
static Value walk(GraphBuilder &b, Value positions, Value start, Value step) {
  Value steps = castTo(b, positions, getElementTypeOrSelf(start));
  return binary<AddOp>(b, binary<MulOp>(b, steps, step), start);
}

static Values convertRange(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(3))
    return {};
  Value start = node.getInput(0, 0);
  Value limit = node.getInput(1, 0);
  Value step = node.getInput(2, 0);
  Value rises = compare(b, Predicate::Le, start, limit);
  Value falls = compare(b, Predicate::Ge, start, limit);
  assertAll(b, where(b, compare(b, Predicate::Gt, step, 0), rises, falls),
            "the step of a range leads away from its limit");
  if (b.hasFailed() || !holdsFloats(start))
    return {range(b, start, limit, step)};

  // Unlike the other frameworks, TensorFlow counts in the elements' precision.
  assertAll(b, compare(b, Predicate::Ne, step, 0), "the step of a range is 0");
  Value steps = binary<DivOp>(b, binary<SubOp>(b, limit, start), step);
  Size count = getSize(b, b.create<CeilOp>(steps));
  return {
      walk(b, iota(b, b.getOpBuilder().getI64Type(), count, 0), start, step)};
}

static Values convertLinSpace(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(3))
    return {};
  Value start = node.getInput(0, 0);
  Value stop = node.getInput(1, 0);
  Size count = node.getSize(2);
  b.require(count > 0, "needs at least one point, but has {}", {count});
  if (b.hasFailed())
    return {};
  Size steps = max(count - 1, 1);
  Value distance = binary<SubOp>(b, stop, start);
  Value step = binary<DivOp>(b, distance,
                             castSize(b, steps, getElementTypeOrSelf(start)));
  Value positions = iota(b, b.getOpBuilder().getI64Type(), count, 0);
  Value points = walk(b, positions, start, step);
  // Both ends are exact.
  points = where(b, compare(b, Predicate::Eq, positions, 0), start, points);
  Value isLast =
      compare(b, Predicate::Eq, positions, getSizeTensor(b, steps, {}));
  return {where(b, isLast, stop, points)};
}

void tf::addConstantConverters(Converters &converters) {
  converters["BroadcastArgs"] = {convertBroadcastArgs};
  converters["Const"] = {convertConst};
  converters["Fill"] = {convertFill};
  converters["LinSpace"] = {convertLinSpace};
  converters["OnesLike"] = {convertFullLike<1>};
  converters["Placeholder"] = {convertPlaceholder};
  converters["Range"] = {convertRange};
  converters["Rank"] = {convertRank};
  converters["Shape"] = {convertShapes};
  converters["ShapeN"] = {convertShapes};
  converters["Size"] = {convertSize};
  converters["VariableShape"] = {convertShapes};
  converters["ZerosLike"] = {convertFullLike<0>};
}

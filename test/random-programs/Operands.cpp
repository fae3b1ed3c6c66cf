// Finds further operands for an op, and adapts values to what it takes.

#include "Operands.h"

#include "Data.h"
#include "Elements.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "tensor-opt/Dialect/Tx/IR/Constants.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::test;

static Value addSplat(Draft &d, ElementType type, ArrayRef<int64_t> dims,
                      function_ref<Shape()> getShape, double value) {
  auto fill = [&](ArrayRef<int64_t> shape) {
    return d.addConstant(tabulate(type, shape, [&](int64_t) { return value; }));
  };
  if (d.chance(30))
    return fill(dims);
  Value scalar = fill({});
  return d.add<BroadcastOp>(scalar, d.toList(getShape()), Dims());
}

static Value addBroadcastData(Draft &d, ElementType type,
                              ArrayRef<int64_t> dims, ArrayRef<Size> shape) {
  Dims axes, kept;
  for (auto [axis, size] : llvm::enumerate(dims)) {
    int64_t fate = d.below(6);
    // Most often a value for each channel.
    if (fate < (axis + 1 == dims.size() ? 5 : 2)) {
      axes.push_back(axis);
      kept.push_back(fate == 0 ? 1 : size);
    }
  }
  Value source = d.addData(drawData(d, type, kept));
  return d.add<BroadcastOp>(source, d.toList(shape), axes);
}

static Value addAnyOperand(Draft &d, ElementType type, ArrayRef<int64_t> dims,
                           function_ref<Shape()> getShape) {
  auto sameSized = llvm::filter_to_vector(
      d.nodes, [&](Value node) { return d.getDims(node) == dims; });
  int64_t kind = d.below(100);
  if (d.chance(sameSized.size() > 1 ? 50 : 10) && !sameSized.empty())
    return toType(d, d.among(sameSized), type);
  if (kind < 12)
    return addSplat(d, type, dims, getShape,
                    d.among({0.0, -0.0, 1.0, 1.0, -1.0, 2.0, 0.5, 3.0, 255.0}));
  if (kind < 35)
    return addBroadcastData(d, type, dims, getShape());
  if (kind < 42 && !dims.empty() && type != ElementType::I1) {
    SmallVector<OpFoldResult> sizes = d.toList(getShape());
    return d.add<IotaOp>(getMlirType(d.builder.getContext(), type), sizes,
                         d.below(std::ssize(dims)));
  }
  if (kind < 52) {
    Dims order = d.permutation(std::ssize(dims));
    Dims source = applyPermutation(dims, invertPermutationVector(order));
    return d.add<TransposeOp>(d.addData(drawData(d, type, source)), order);
  }
  return d.addData(drawData(d, type, dims));
}

Value test::addOperand(Draft &d, ElementType type, ArrayRef<int64_t> dims) {
  return addAnyOperand(d, type, dims, [&] { return d.addSizes(dims); });
}

Value test::addOperandLike(Draft &d, ElementType type, Value x) {
  return addAnyOperand(d, type, d.getDims(x), [&] { return d.getShape(x); });
}

Value test::addSplatLike(Draft &d, Value x, double value) {
  return addSplat(
      d, d.getType(x), d.getDims(x), [&] { return d.getShape(x); }, value);
}

Value test::addIndices(Draft &d, ArrayRef<int64_t> dims, int64_t n,
                       bool wraps) {
  if (!d.fits(dims) || (n == 0 && !llvm::is_contained(dims, 0)))
    return {};
  if (n == 0 || d.chance(80))
    return d.addData(drawIndices(d, dims, n, wraps));
  Value any =
      addOperand(d, d.among({ElementType::I32, ElementType::I64}), dims);
  if (d.flag())
    return d.add<ModOp>(any, addSplatLike(d, any, n));
  Value raised = d.add<MaxOp>(any, addSplatLike(d, any, wraps ? -n : 0));
  return d.add<MinOp>(raised, addSplatLike(d, any, n - 1));
}

Value test::toType(Draft &d, Value x, ElementType type) {
  if (d.getType(x) == type)
    return x;
  return d.add<CastOp>(
      cast<TensorType>(x.getType()).clone(getMlirType(x.getContext(), type)),
      x);
}

Value test::toNumber(Draft &d, Value x) {
  ElementType type = d.getType(x);
  while (type == ElementType::I1)
    type = d.drawType();
  return toType(d, x, type);
}

Value test::toInteger(Draft &d, Value x) {
  ElementType type = d.getType(x);
  while (type == ElementType::I1 || isFloatType(type))
    type = d.drawType();
  return toType(d, x, type);
}

Value test::toFloat(Draft &d, Value x) {
  ElementType type = d.drawFloatType();
  return isFloatType(d.getType(x)) ? x : toType(d, x, type);
}

Value test::toRank(Draft &d, Value x, int64_t rank) {
  Dims dims = d.getDims(x);
  if (std::ssize(dims) == rank)
    return x;
  if (rank == 0)
    return d.add<ReduceOp>(x, Combiner::Max,
                           llvm::to_vector(llvm::seq(std::ssize(dims))));
  Shape shape = d.getShape(x);
  while (std::ssize(dims) > rank) {
    int64_t axis = d.below(std::ssize(dims) - 1);
    dims[axis] *= dims[axis + 1];
    shape[axis] = shape[axis] * shape[axis + 1];
    dims.erase(dims.begin() + axis + 1);
    shape.erase(shape.begin() + axis + 1);
  }
  while (std::ssize(dims) < rank) {
    // Splits the longest axis if it can, and else adds one of size 1.
    int64_t axis = llvm::max_element(dims) - dims.begin();
    int64_t factor = d.between(2, 8);
    while (factor > 1 && (dims.empty() || dims[axis] % factor != 0))
      --factor;
    int64_t place = d.between(0, std::ssize(dims));
    if (factor > 1) {
      dims[axis] /= factor;
      shape[axis] = shape[axis] / factor;
      place = axis + place % 2;
    }
    dims.insert(dims.begin() + place, factor);
    shape.insert(shape.begin() + place, factor);
  }
  return d.add<ReshapeOp>(x, d.toList(shape));
}

Value test::toTypeOf(Draft &d, Value x, Value like) {
  Dims wanted = d.getDims(like);
  x = toRank(d, toType(d, x, d.getType(like)), std::ssize(wanted));
  if (d.getDims(x) != wanted) {
    SmallVector<SliceRange> ranges;
    Shape low(wanted.size(), 0), high;
    for (int64_t axis : llvm::seq(std::ssize(wanted))) {
      Size size = d.sizes.getDim(like, axis);
      ranges.push_back({0, min(d.sizes.getDim(x, axis), size)});
      high.push_back(size - ranges.back().size);
    }
    x = d.add<SliceOp>(x, ranges);
    if (d.getDims(x) != wanted)
      x = d.add<PadOp>(x, d.toList(low), d.toList(high), PadMode::Constant,
                       d.addData(drawData(d, d.getType(x), {})));
  }
  return toTensorType(d, x, like.getType());
}

Value test::toTensorType(Draft &d, Value x, Type type) {
  return x.getType() == type ? x : d.add<tensor::CastOp>(type, x);
}

Dims test::drawAxes(Draft &d, int64_t rank, int64_t count) {
  Dims axes = d.permutation(rank);
  axes.truncate(count);
  if (d.chance(70))
    llvm::sort(axes);
  return axes;
}

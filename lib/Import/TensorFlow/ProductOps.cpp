// Sums of products, and the ops that take the last two axes as a matrix.

#include "Import/Common/Einsum.h"
#include "Import/Common/Reductions.h"
#include "Import/Common/Selections.h"
#include "Node.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::tf;

static Value orientMatrix(GraphBuilder &b, Value matrix, bool isTransposed) {
  if (b.hasFailed())
    return {};
  if (getRank(matrix) < 2)
    return b.fail("needs a matrix, but has rank " + Twine(getRank(matrix)));
  SmallVector<int64_t> axes = getAllAxes(matrix);
  if (isTransposed)
    std::swap(axes.back(), axes[axes.size() - 2]);
  return transpose(b, matrix, axes);
}

static Values convertMatMul(GraphBuilder &b, Node &node) {
  bool turnsLhs = node.getFlag("transpose_a");
  bool turnsRhs = node.getFlag("transpose_b");
  node.ignore({"grad_a", "grad_b"});
  if (!node.takeInputs(2))
    return {};
  Value lhs = orientMatrix(b, node.getInput(0, 2), turnsLhs);
  return {matmul(b, lhs, orientMatrix(b, node.getInput(1, 2), turnsRhs))};
}

/// In `type`, unless that is null.
static Values multiplyBatches(GraphBuilder &b, Node &node, Type type) {
  bool turnsLhs = node.getFlag("adj_x");
  bool turnsRhs = node.getFlag("adj_y");
  node.ignore({"grad_x", "grad_y"});
  if (!node.takeInputs(2))
    return {};
  auto prepare = [&](size_t index, bool turns) {
    Value matrix = orientMatrix(b, node.getInput(index), turns);
    return type ? castTo(b, matrix, type) : matrix;
  };
  Value lhs = prepare(0, turnsLhs);
  return {matmul(b, lhs, prepare(1, turnsRhs))};
}

static Values convertBatchMatMul(GraphBuilder &b, Node &node) {
  return multiplyBatches(b, node, Type());
}

/// The operands may be narrower than the result.
static Values convertBatchMatMulV3(GraphBuilder &b, Node &node) {
  return multiplyBatches(b, node, node.getType("Tout"));
}

static Values convertEinsum(GraphBuilder &b, Node &node) {
  StringRef equation = node.getString("equation");
  if (!node.takeAtLeast(1))
    return {};
  return {einsum(b, equation, node.getInputs())};
}

static Values convertBandPart(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(3))
    return {};
  Value input = orientMatrix(b, node.getInput(0), /*isTransposed=*/false);
  Size below = node.getSize(1);
  Size above = node.getSize(2);
  if (b.hasFailed())
    return {};
  Shape shape = b.getShape(input);
  Size columns = shape.pop_back_val();
  Size rows = shape.back();
  b.require(below <= rows && above <= columns,
            "a band of {} and {} diagonals exceeds a {} x {} matrix",
            {below, above, rows, columns});
  // A negative count keeps the whole triangle.
  Size lowest = Size(0) - select(below < 0, rows, below);
  Value upper = triangle(b, input, /*keepUpper=*/true, lowest);
  return {triangle(b, upper, /*keepUpper=*/false,
                   select(above < 0, columns, above))};
}

static Values convertDiagonal(GraphBuilder &b, Node &node) {
  // Only several diagonals need aligning.
  node.ignore({"align"});
  if (!node.takeInputs(5))
    return {};
  Value diagonal = node.getInput(0);
  Shape offsets = node.getSizes(1);
  Size rows = node.getSize(2);
  Size columns = node.getSize(3);
  Value padding = node.getInput(4, 0);
  int64_t axis = wrapAxis(b, -1, getRank(diagonal));
  if (b.hasFailed())
    return {};
  if (offsets.size() != 1) {
    node.refuse("a range of diagonals");
    return {};
  }
  Size offset = offsets.front();
  Size length = b.getShape(diagonal).back();
  Size leastRows = length - min(offset, 0);
  Size leastColumns = length + max(offset, 0);
  Condition isSquare = rows == -1 && columns == -1;
  Size side = max(leastRows, leastColumns);
  rows = select(isSquare, side, select(rows == -1, leastRows, rows));
  columns =
      select(isSquare, side, select(columns == -1, leastColumns, columns));
  b.require(min(rows - leastRows, columns - leastColumns) == 0,
            "diagonal {} of a {} x {} matrix does not have {} elements",
            {offset, rows, columns, length});

  Size low = max(offset, 0);
  Size high = columns - leastColumns;
  Value byColumn = padAxis(b, diagonal, axis, low, high, padding);
  Value distance = numberDiagonals(b, {rows, columns});
  Value isOn =
      compare(b, Predicate::Eq, distance, getSizeTensor(b, offset, {}));
  return {where(b, isOn, unsqueeze(b, byColumn, axis), padding)};
}

void tf::addProductConverters(Converters &converters) {
  converters["BatchMatMul"] = {convertBatchMatMul};
  converters["BatchMatMulV2"] = {convertBatchMatMul};
  converters["BatchMatMulV3"] = {convertBatchMatMulV3};
  converters["Einsum"] = {convertEinsum};
  converters["MatMul"] = {convertMatMul};
  converters["MatrixBandPart"] = {convertBandPart};
  converters["MatrixDiagV3"] = {convertDiagonal};
}

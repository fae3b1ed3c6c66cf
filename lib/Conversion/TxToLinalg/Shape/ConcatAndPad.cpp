// Lowerings of the ops whose result is made of pieces.

#include "Conversion/TxToLinalg/Loops.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::tx;

/// What one of the two functions builds. The other's ops do not run.
static Value branchOn(Lowering &l, Condition condition,
                      function_ref<Value()> onTrue,
                      function_ref<Value()> onFalse) {
  if (std::optional<bool> known = condition.getConstant())
    return *known ? onTrue() : onFalse();
  auto yield = [&](function_ref<Value()> build) {
    return [&l, build](OpBuilder &, Location) {
      scf::YieldOp::create(l.builder, build());
    };
  };
  return scf::IfOp::create(l.builder, condition.getValue(), yield(onTrue),
                           yield(onFalse))
      .getResult(0);
}

/// A checked size, in a form that shows its bounds. Fusion then finds the
/// borders that are sums of such sizes to be in order.
static Size showBounds(Size size) { return min(max(size, 0), kMaxSize); }

/// The element at `indices` of `pieces`, which begin at `starts` on `axis`.
static Value searchPieces(Lowering &l, ArrayRef<Value> pieces,
                          ArrayRef<Size> starts, int64_t axis,
                          Indices indices) {
  if (pieces.size() == 1)
    return l.read(pieces.front(),
                  replaceAt(indices, axis, indices[axis] - starts.front()));
  size_t half = pieces.size() / 2;
  return branchOn(
      l, indices[axis] < starts[half],
      [&] {
        return searchPieces(l, pieces.take_front(half), starts, axis, indices);
      },
      [&] {
        return searchPieces(l, pieces.drop_front(half), starts.drop_front(half),
                            axis, indices);
      });
}

/// One kernel, which its readers can absorb.
static Value concatByBranches(Lowering &l, ValueRange inputs, int64_t axis) {
  if (isKnownEmpty(l.shape))
    return l.createEmpty(l.shape, l.elementType);
  SmallVector<Value> pieces;
  Shape starts{0};
  for (Value input : inputs) {
    Size length = l.sizes.getDim(input, axis);
    if (length.is(0))
      continue;
    pieces.push_back(input);
    starts.push_back(starts.back() + showBounds(length));
  }
  return l.generate(replaceAt(l.shape, axis, starts.back()), l.elementType,
                    [&](Indices indices) {
                      return searchPieces(l, pieces, starts, axis, indices);
                    });
}

static Value lowerConcat(Lowering &l, ConcatOp op, ConcatOp::Adaptor adaptor) {
  int64_t axis = op.getAxis();
  if (l.options.strategy != Strategy::Portable)
    return concatByBranches(l, adaptor.getInputs(), axis);
  Value result = l.createEmpty(l.shape, l.elementType);
  Shape offsets(l.shape.size(), 0);
  Shape extents = l.shape;
  for (Value input : adaptor.getInputs()) {
    extents[axis] = l.sizes.getDim(input, axis);
    result = l.insert(input, result, offsets, extents);
    offsets[axis] = offsets[axis] + extents[axis];
  }
  return result;
}

/// The index that `mode` reads for position `j` of an axis of size `n`.
static Size mapPadIndex(PadMode mode, Size j, Size n) {
  // Floor remainder, for a period that is positive.
  auto wrap = [&](Size period) {
    return select(j < 0, period - 1 - (-1 - min(j, -1)) % period,
                  max(j, 0) % period);
  };
  auto mirror = [&](Size period, Size last) {
    Size u = wrap(period);
    return min(u, last - u);
  };
  switch (mode) {
  case PadMode::Reflect:
    return mirror(max(2 * n - 2, 1), 2 * n - 2);
  case PadMode::Symmetric:
    return mirror(max(2 * n, 1), 2 * n - 1);
  case PadMode::Wrap:
    return wrap(max(n, 1));
  case PadMode::Constant:
  case PadMode::Edge:
    break;
  }
  return clampIndex(j, n);
}

/// One kernel, which its readers can absorb. Where the border repeats elements,
/// a table has their indices, and only the last padded axis tells its interior
/// apart.
static Value padByBranches(Lowering &l, PadOp::Adaptor op, Shape low,
                           Shape inner, Shape high) {
  if (isKnownEmpty(l.shape))
    return l.createEmpty(l.shape, l.elementType);
  bool repeats = op.getMode() != PadMode::Constant;
  Shape extents = l.shape;
  Shape ends = inner;
  SmallVector<int64_t> padded;
  SmallVector<Value> tables;
  for (int64_t axis : llvm::seq(std::ssize(extents))) {
    if (low[axis].is(0) && high[axis].is(0))
      continue;
    padded.push_back(axis);
    low[axis] = showBounds(low[axis]);
    ends[axis] = low[axis] + showBounds(inner[axis]);
    extents[axis] = ends[axis] + showBounds(high[axis]);
    if (!repeats)
      continue;
    Type i64 = l.builder.getI64Type();
    Size length = select(isEmpty(l.shape), 0, extents[axis]);
    tables.push_back(l.generate(length, i64, [&](Indices i) {
      Size source = mapPadIndex(op.getMode(), i[0] - low[axis], inner[axis]);
      return l.getScalar(source).to(i64);
    }));
  }

  return l.generate(extents, l.elementType, [&](Indices indices) {
    Shape source(indices);
    auto lookUp = [&](size_t k) {
      source[padded[k]] = l.getSize(l.read(tables[k], indices[padded[k]]));
    };
    auto readBorder = [&]() -> Value {
      if (!repeats)
        return l.read(op.getValue(), {});
      lookUp(padded.size() - 1);
      return l.read(op.getInput(), source);
    };
    std::function<Value(size_t)> readFrom = [&](size_t k) -> Value {
      if (k == padded.size())
        return l.read(op.getInput(), source);
      if (repeats && k + 1 < padded.size()) {
        lookUp(k);
        return readFrom(k + 1);
      }
      int64_t axis = padded[k];
      Size i = indices[axis];
      auto readInside = [&] {
        source[axis] = i - low[axis];
        return readFrom(k + 1);
      };
      return branchOn(l, i < low[axis], readBorder, [&] {
        return branchOn(l, i < ends[axis], readInside, readBorder);
      });
    };
    return readFrom(0);
  });
}

/// Writes the input and two slabs for each axis, so that no element is written
/// twice and the interior is a plain copy.
static Value lowerPad(Lowering &l, PadOp op, PadOp::Adaptor adaptor) {
  Value input = adaptor.getInput();
  Shape inner = l.sizes.getShape(input);
  Shape low = l.sizes.get(op.getStaticLow(), adaptor.getLow());
  Shape high = l.sizes.get(op.getStaticHigh(), adaptor.getHigh());
  if (l.options.strategy != Strategy::Portable)
    return padByBranches(l, adaptor, low, inner, high);

  Value result = l.createEmpty(l.shape, l.elementType);
  Shape offsets(l.shape.size(), 0);
  Shape extents = l.shape;
  auto readBorder = [&](size_t firstOuterAxis, Indices indices) -> Value {
    if (op.getMode() == PadMode::Constant)
      return l.read(adaptor.getValue(), {});
    Shape source(indices);
    for (size_t axis : llvm::seq(firstOuterAxis, source.size()))
      if (!low[axis].is(0) || !high[axis].is(0))
        source[axis] = mapPadIndex(op.getMode(),
                                   indices[axis] + (offsets[axis] - low[axis]),
                                   inner[axis]);
    return l.read(input, source);
  };
  for (size_t axis : llvm::seq(l.shape.size())) {
    for (auto [offset, amount] : {std::pair(Size(0), low[axis]),
                                  {low[axis] + inner[axis], high[axis]}}) {
      offsets[axis] = offset;
      extents[axis] = amount;
      if (isKnownEmpty(extents))
        continue;
      Value slab = l.generate(extents, l.elementType, [&](Indices indices) {
        return readBorder(axis, indices);
      });
      result = l.insert(slab, result, offsets, extents);
    }
    offsets[axis] = low[axis];
    extents[axis] = inner[axis];
  }
  return l.insert(input, result, offsets, extents);
}

void tx::addConcatAndPadLowerings(LoweringPatterns &patterns) {
  patterns.add(lowerConcat);
  patterns.add(lowerPad);
}

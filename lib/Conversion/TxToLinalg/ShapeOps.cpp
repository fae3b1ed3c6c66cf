// Lowerings of the ops that create tensors or move elements.

#include "Loops.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "tensor-opt/Dialect/Tx/IR/Blobs.h"
#include "tensor-opt/Dialect/Tx/IR/Constants.h"

using namespace mlir;
using namespace mlir::tx;

static Value getOnly(ArrayRef<Scalar> elements) { return elements.front(); }

static Value lowerConstant(Lowering &l, ConstantOp op, ConstantOp::Adaptor) {
  ShapedType type = op.getType().clone(l.elementType);
  ElementsAttr value = op.getValue();
  // Upstream cannot translate a resource of booleans.
  if (l.options.strategy == Strategy::Portable && l.elementType.isInteger(1) &&
      isa<DenseResourceElementsAttr>(value))
    if (std::optional<Tensor> bits = viewConstant(op))
      value = toElementsAttr(op.getContext(), *bits);
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(value))
    return arith::ConstantOp::create(
        l.builder,
        DenseResourceElementsAttr::get(type, resource.getRawHandle()));

  DenseElementsAttr dense =
      cast<DenseElementsAttr>(value).bitcast(l.elementType);
  Shape shape = l.sizes.get(type.getShape(), {});
  if (dense.empty())
    return l.createEmpty(shape, l.elementType);
  if (!dense.isSplat())
    return arith::ConstantOp::create(l.builder, dense);
  // A fill fuses into its readers, where a splat would be stored whole.
  return l.createFill(shape, arith::ConstantOp::create(
                                 l.builder, dense.getSplatValue<TypedAttr>()));
}

static Value lowerIota(Lowering &l, IotaOp op, IotaOp::Adaptor) {
  Type i64 = l.builder.getI64Type();
  return l.generate(l.shape, l.elementType, [&](Indices indices) {
    return convert(l.getScalar(indices[op.getAxis()]).to(i64), i64,
                   op.getType().getElementType());
  });
}

static Value lowerReshape(Lowering &l, ReshapeOp, ReshapeOp::Adaptor adaptor) {
  return l.reshape(adaptor.getInput(), l.shape);
}

static Value lowerTranspose(Lowering &l, TransposeOp op,
                            TransposeOp::Adaptor adaptor) {
  AffineMap map = l.shape.empty()
                      ? l.builder.getMultiDimIdentityMap(0)
                      : inversePermutation(AffineMap::getPermutationMap(
                            op.getPermutation(), op.getContext()));
  return l.map(adaptor.getInput(), map, getOnly);
}

static Value lowerBroadcast(Lowering &l, BroadcastOp op,
                            BroadcastOp::Adaptor adaptor) {
  Value input = adaptor.getInput();
  Shape steps;
  // The second test folds once the two sizes are found to be the same.
  for (auto [n, axis] : llvm::zip_equal(l.sizes.getShape(input), op.getAxes()))
    steps.push_back(
        select(n.getConstant() ? n != 1 : n == l.shape[axis], 1, 0));
  return l.generate(l.shape, l.elementType, [&](Indices indices) {
    Shape source;
    for (auto [step, axis] : llvm::zip_equal(steps, op.getAxes()))
      source.push_back(indices[axis] * step);
    return l.read(input, source);
  });
}

/// The start of a slice that is not empty, which a clamp to the end of its axis
/// cannot have changed. Without that clamp, related slices show their distance.
static Size getUnclampedStart(Lowering &l, Size start, Size n) {
  auto clamp = start.getValue()
                   ? start.getValue().getDefiningOp<arith::MinSIOp>()
                   : nullptr;
  if (!clamp || !isSameSize(l.sizes.get(clamp.getLhs()), n))
    return start;
  return l.sizes.get(clamp.getRhs());
}

// Not an `extract_slice` or an indexing map: upstream mishandles reversal.
static Value createSlice(Lowering &l, Value input, ArrayRef<SliceRange> ranges,
                         ArrayRef<Size> extents) {
  Shape starts;
  for (auto [range, n] : llvm::zip_equal(ranges, l.sizes.getShape(input)))
    starts.push_back(getUnclampedStart(l, range.start, n));
  return l.generate(extents, l.elementType, [&](Indices indices) {
    Shape source;
    for (auto [start, range, index] : llvm::zip_equal(starts, ranges, indices))
      source.push_back(start + index * range.stride);
    return l.read(input, source);
  });
}

static Value lowerSlice(Lowering &l, SliceOp, SliceOp::Adaptor adaptor) {
  return createSlice(l, adaptor.getInput(),
                     SliceOp::getRanges(l.sizes, adaptor), l.shape);
}

static Value lowerStridedSlice(Lowering &l, StridedSliceOp op,
                               StridedSliceOp::Adaptor adaptor) {
  // The op is checked already.
  SizeBuilder unchecked(l.builder, op.getLoc());
  NormalizedSlice slice = *StridedSliceOp::normalize(unchecked, adaptor);
  Shape extents = llvm::map_to_vector<4>(
      slice.ranges, [](const SliceRange &range) { return range.size; });
  return l.reshape(createSlice(l, adaptor.getInput(), slice.ranges, extents),
                   slice.shape);
}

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

/// A broadcast along a new axis before each repeated one, so that no index
/// needs a remainder.
static Value lowerTile(Lowering &l, TileOp op, TileOp::Adaptor adaptor) {
  if (isKnownEmpty(l.shape))
    return l.createEmpty(l.shape, l.elementType);
  Shape extents;
  SmallVector<ReassociationIndices> groups;
  for (auto [n, multiple] : llvm::zip_equal(
           l.sizes.getShape(adaptor.getInput()),
           l.sizes.get(op.getStaticMultiples(), adaptor.getMultiples()))) {
    int64_t first = std::ssize(extents);
    if (!multiple.is(1))
      extents.push_back(multiple);
    extents.push_back(n);
    groups.push_back(llvm::to_vector<2>(llvm::seq(first, std::ssize(extents))));
  }
  Value repeated = l.generate(extents, l.elementType, [&](Indices indices) {
    Shape source;
    for (const ReassociationIndices &group : groups)
      source.push_back(indices[group.back()]);
    return l.read(adaptor.getInput(), source);
  });
  if (groups.size() == extents.size())
    return repeated;
  return tensor::CollapseShapeOp::create(l.builder, repeated, groups);
}

static Value lowerAssert(Lowering &l, AssertOp op, AssertOp::Adaptor adaptor) {
  l.check(adaptor.getCondition(), op.getMessage(), adaptor.getValues());
  return {};
}

void tx::addShapeLowerings(LoweringPatterns &patterns) {
  patterns.add(lowerAssert);
  patterns.add(lowerBroadcast);
  patterns.add(lowerConcat);
  patterns.add(lowerConstant);
  patterns.add(lowerIota);
  patterns.add(lowerPad);
  patterns.add(lowerReshape);
  patterns.add(lowerSlice);
  patterns.add(lowerStridedSlice);
  patterns.add(lowerTile);
  patterns.add(lowerTranspose);
}

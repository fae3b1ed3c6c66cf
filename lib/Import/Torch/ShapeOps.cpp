// The ops that keep, reshape, reorder or repeat all elements.

#include "Import/Common/Reductions.h"
#include "Node.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::torch;

/// Also the casts and `item`, since the importer gives a result its type.
static Results convertIdentity(GraphBuilder &b, Node &node) {
  node.ignore({"other"});
  return {node.getTensor("self")};
}

/// PyTorch's decompositions use it to choose a layout.
static Results convertCopyStrided(GraphBuilder &b, Node &node) {
  node.ignore({"stride"});
  return {node.getTensor("a")};
}

static Results convertCopy(GraphBuilder &b, Node &node) {
  Shape shape = b.getShape(node.getTensor("self"));
  Value source = castTo(b, node.getTensor("src"), node.getResultType());
  return {broadcastTo(b, source, shape)};
}

static Results convertDropout(GraphBuilder &b, Node &node) {
  bool isTraining = node.getFlag("train") || !node.has("train");
  if (node.getLiteral("p") != 0 && isTraining)
    node.refuse("train=True, which is random (call eval() before exporting)");
  Value input = node.getTensor("self");
  if (node.getNumResults() == 2)
    return {input, fullLike(b, input, 1)};
  return {input};
}

/// The sizes that an op is given, or those of the tensor `other`.
static Shape getTarget(GraphBuilder &b, Node &node) {
  if (node.has("other"))
    return b.getShape(node.getTensor("other"));
  return node.getSizes(node.has("shape") ? "shape" : "size");
}

static Results convertReshape(GraphBuilder &b, Node &node) {
  return {reshapeInferring(b, node.getTensor("self"), getTarget(b, node))};
}

static Results convertView(GraphBuilder &b, Node &node) {
  if (node.has("size"))
    return convertReshape(b, node);
  Value input = node.getTensor("self");
  Type from = getElementTypeOrSelf(input);
  Type to = node.getResultType();
  if (from == to)
    return {input};
  if (from.getIntOrFloatBitWidth() != to.getIntOrFloatBitWidth()) {
    node.refuse("a type of another width");
    return {};
  }
  auto type = cast<RankedTensorType>(input.getType());
  return {b.create<BitcastOp>(type.clone(to), input)};
}

/// The shape of `input`, with `sizes` in place of the axes `first` to `last`.
static Shape replaceAxes(GraphBuilder &b, Value input, int64_t first,
                         int64_t last, ArrayRef<Size> sizes) {
  Shape shape = b.getShape(input);
  auto *gap = shape.erase(shape.begin() + first, shape.begin() + last + 1);
  shape.insert(gap, sizes.begin(), sizes.end());
  return shape;
}

static Results convertFlatten(GraphBuilder &b, Node &node) {
  Value input = node.getRanked("self");
  int64_t first = node.getAxis("start_dim", input);
  int64_t last = node.getAxis("end_dim", input);
  if (first > last)
    b.fail("start_dim comes after end_dim");
  if (b.hasFailed())
    return {};
  Shape shape = b.getShape(input);
  Size merged = multiplyAll(ArrayRef(shape).slice(first, last - first + 1));
  return {reshape(b, input, replaceAxes(b, input, first, last, merged))};
}

static Results convertUnflatten(GraphBuilder &b, Node &node) {
  Value input = node.getTensor("self");
  int64_t axis = node.getAxis("dim", input);
  // The axis alone decides a size of -1, even if another axis is empty.
  Value line = broadcastTo(b, scalarLike(b, input, 0), getDim(b, input, axis));
  Value parts = reshapeInferring(b, line, node.getSizes("sizes"));
  if (b.hasFailed())
    return {};
  return {
      reshape(b, input, replaceAxes(b, input, axis, axis, b.getShape(parts)))};
}

/// The rank is as traced, so the axes that had size 1 then must have it now.
static Results convertSqueeze(GraphBuilder &b, Node &node) {
  Value input = node.getTensor("self");
  SmallVector<int64_t> units = node.getInts("unit_axes");
  SmallVector<int64_t> named =
      node.has("dim") ? node.getInts("dim") : getAllAxes(input);
  if (getRank(input) == 0)
    return {input};
  SmallVector<int64_t> removed;
  for (int64_t axis : wrapAxes(b, named, getRank(input))) {
    if (llvm::is_contained(units, axis))
      removed.push_back(axis);
    else
      b.require(getDim(b, input, axis) != 1,
                "axis " + Twine(axis) +
                    " has size 1, but the program was exported to keep it");
  }
  return {squeeze(b, input, removed)};
}

static Results convertUnsqueeze(GraphBuilder &b, Node &node) {
  Value input = node.getTensor("self");
  return {unsqueeze(b, input, node.getInt("dim"))};
}

static Results convertPermute(GraphBuilder &b, Node &node) {
  Value input = node.getTensor("self");
  return {
      transpose(b, input, wrapAxes(b, node.getInts("dims"), getRank(input)))};
}

static Results convertTranspose(GraphBuilder &b, Node &node) {
  Value input = node.getRanked("self");
  int64_t first = node.getAxis("dim0", input);
  int64_t second = node.getAxis("dim1", input);
  if (b.hasFailed())
    return {};
  SmallVector<int64_t> permutation = getAllAxes(input);
  std::swap(permutation[first], permutation[second]);
  return {transpose(b, input, permutation)};
}

static Results convertReverseAxes(GraphBuilder &b, Node &node) {
  Value input = node.getTensor("self");
  SmallVector<int64_t> axes = getAllAxes(input);
  return {transpose(b, input, llvm::to_vector(llvm::reverse(axes)))};
}

static Results convertMovedim(GraphBuilder &b, Node &node) {
  Value input = node.getRanked("self");
  int64_t rank = getRank(input);
  SmallVector<int64_t> sources = wrapAxes(b, node.getInts("source"), rank);
  SmallVector<int64_t> targets = wrapAxes(b, node.getInts("destination"), rank);
  if (sources.size() != targets.size())
    b.fail("source and destination differ in length");
  if (b.hasFailed())
    return {};
  SmallVector<int64_t> permutation(rank, -1);
  for (auto [source, target] : llvm::zip_equal(sources, targets))
    permutation[target] = source;
  for (int64_t axis : llvm::seq(rank))
    if (!llvm::is_contained(sources, axis))
      *llvm::find(permutation, -1) = axis;
  return {transpose(b, input, permutation)};
}

static Results convertExpand(GraphBuilder &b, Node &node) {
  Value input = node.getTensor("self");
  Shape target = getTarget(b, node);
  Shape shape = b.getShape(input);
  for (auto [size, own] :
       llvm::zip(llvm::reverse(target), llvm::reverse(shape)))
    if (!b.getSizeTable().isNonNegative(size))
      size = select(size == -1, own, size);
  return {broadcastTo(b, input, target)};
}

static Results convertBroadcastTensors(GraphBuilder &b, Node &node) {
  Results tensors(node.getTensors("tensors"));
  broadcastTogether(b, tensors);
  return tensors;
}

static Results convertMeshgrid(GraphBuilder &b, Node &node) {
  bool swapsFirstTwo =
      node.getChoice<bool>("indexing", {{"ij", false}, {"xy", true}});
  Results grids(node.getTensors("tensors"));
  for (auto [axis, grid] : llvm::enumerate(grids)) {
    Shape line(grids.size(), 1);
    bool isSwapped = swapsFirstTwo && axis < 2 && grids.size() > 1;
    line[isSwapped ? 1 - axis : axis] = getDim(b, flatten(b, grid), 0);
    grid = reshape(b, grid, line);
  }
  broadcastTogether(b, grids);
  return grids;
}

/// The shorter of the shape and the repeats gets leading ones.
static Results convertRepeat(GraphBuilder &b, Node &node) {
  Value input = node.getTensor("self");
  Shape repeats = node.getSizes(node.has("dims") ? "dims" : "repeats");
  Shape shape = b.getShape(input);
  size_t rank = std::max(shape.size(), repeats.size());
  shape.insert(shape.begin(), rank - shape.size(), 1);
  repeats.insert(repeats.begin(), rank - repeats.size(), 1);
  return {tile(b, reshape(b, input, shape), repeats)};
}

static Results convertFlip(GraphBuilder &b, Node &node) {
  Value input = node.getRanked("self");
  return {flip(b, input, node.getInts("dims"))};
}

static Results convertRoll(GraphBuilder &b, Node &node) {
  Value input = node.getRanked("self");
  Shape shape = b.getShape(input);
  Shape shifts = node.getSizes("shifts");
  SmallVector<int64_t> axes = node.getInts("dims");
  if (axes.empty() && shifts.size() == 1)
    return {reshape(b, roll(b, flatten(b, input), 0, shifts.front()), shape)};
  if (axes.size() != shifts.size())
    return {b.fail("shifts and dims differ in length")};
  for (auto [axis, shift] : llvm::zip_equal(axes, shifts))
    input = roll(b, input, axis, shift);
  return {input};
}

static Results convertPixelShuffle(GraphBuilder &b, Node &node) {
  Value input = node.getTensor("self");
  BlockLayout layout{.channelMajor = true};
  if (node.has("upscale_factor"))
    return {depthToSpace(b, input, node.getSize("upscale_factor"), layout)};
  return {spaceToDepth(b, input, node.getSize("downscale_factor"), layout)};
}

/// Reads the operand's memory, or writes `src` to it. It is known if PyTorch
/// traced it as dense. What lies outside belongs to other tensors: an error.
static Results convertAsStrided(GraphBuilder &b, Node &node) {
  if (!node.has("memory_order") ||
      (node.has("storage_offset") && !node.has("own_offset"))) {
    node.refuse("an operand that is not dense in memory");
    return {};
  }
  SmallVector<int64_t> order = node.getInts("memory_order");
  Value ordered = transpose(b, node.getTensor("self"), order);
  Value memory = flatten(b, ordered);
  Shape shape = node.getSizes("size");
  Shape strides = node.getSizes("stride");
  Size own = node.getSize("own_offset", 0);
  Size offset = node.getSize("storage_offset", own) - own;
  if (shape.size() != strides.size())
    return {b.fail("size and stride differ in length")};

  Value indices = broadcastTo(b, getSizeTensor(b, offset, {}), shape);
  for (int64_t axis : llvm::seq(std::ssize(shape))) {
    Value steps = iota(b, b.getOpBuilder().getI64Type(), shape, axis);
    Value stride = getSizeTensor(b, strides[axis], {});
    indices = binary<AddOp>(b, indices, binary<MulOp>(b, steps, stride));
  }
  if (!node.has("src"))
    return {b.create<GatherOp>(memory, indices, /*axis=*/int64_t(0))};

  indices = flatten(b, indices);
  Value updates = flatten(b, node.getElements("src"));
  memory = b.create<ScatterElementsOp>(memory, indices, updates,
                                       Combiner::Replace, /*axis=*/int64_t(0));
  if (b.hasFailed())
    return {};
  return {transpose(b, reshape(b, memory, b.getShape(ordered)),
                    invertPermutationVector(order))};
}

void torch::addShapeConverters(Converters &converters) {
  converters.add({"aten._local_scalar_dense", "aten._to_copy", "aten.alias",
                  "aten.clone", "aten.contiguous", "aten.detach",
                  "aten.is_nonzero", "aten.item", "aten.lift_fresh",
                  "aten.lift_fresh_copy", "aten.to", "aten.type_as",
                  "operator.pos", "torch.sym_float"},
                 convertIdentity);
  converters.add({"aten.alpha_dropout", "aten.dropout",
                  "aten.feature_alpha_dropout", "aten.feature_dropout",
                  "aten.native_dropout"},
                 convertDropout);
  converters.add(
      {"aten._unsafe_view", "aten.reshape", "aten.reshape_as", "aten.view_as"},
      convertReshape);
  converters.add({"aten.broadcast_to", "aten.expand", "aten.expand_as"},
                 convertExpand);
  converters.add({"aten.numpy_T", "aten.t"}, convertReverseAxes);
  converters.add({"aten.pixel_shuffle", "aten.pixel_unshuffle"},
                 convertPixelShuffle);
  converters.add({"aten.repeat", "aten.tile"}, convertRepeat);
  converters.add({"aten.as_strided", "aten.as_strided_scatter"},
                 convertAsStrided);
  converters["aten.broadcast_tensors"] = convertBroadcastTensors;
  converters["aten.copy"] = convertCopy;
  converters["aten.flatten"] = convertFlatten;
  converters["aten.flip"] = convertFlip;
  converters["aten.meshgrid"] = convertMeshgrid;
  converters["aten.movedim"] = convertMovedim;
  converters["aten.permute"] = convertPermute;
  converters["aten.roll"] = convertRoll;
  converters["aten.squeeze"] = convertSqueeze;
  converters["aten.transpose"] = convertTranspose;
  converters["aten.unflatten"] = convertUnflatten;
  converters["aten.unsqueeze"] = convertUnsqueeze;
  converters["aten.view"] = convertView;
  converters["prims.copy_strided"] = convertCopyStrided;
}

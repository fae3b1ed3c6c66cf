// The ops that give a tensor's elements another shape or order.

#include "Node.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::tf;

static Values convertEnsureShape(GraphBuilder &b, Node &node) {
  PartialShape declared = node.getShape("shape");
  if (!node.takeInputs(1))
    return {};
  if (!declared)
    return {node.getInput(0)};
  Value input = node.getInput(0, std::ssize(*declared));
  if (!input)
    return {};
  Shape shape = b.getShape(input);
  for (auto [axis, size, wanted] : llvm::enumerate(shape, *declared)) {
    if (ShapedType::isDynamic(wanted))
      continue;
    b.require(size == wanted,
              "axis " + Twine(axis) + " has size {}, but must have size {}",
              {size, wanted});
    size = wanted;
  }
  return {reshape(b, input, shape)};
}

/// If the target has a 0, TensorFlow infers its -1 from the sizes that are not
/// 0, on both sides.
static Shape inferBesideZeros(GraphBuilder &b, Shape input, Shape target) {
  SizeTable &table = b.getSizeTable();
  auto isInferred = [&](Size size) {
    return table.isNonNegative(size) ? Condition(false) : size == -1;
  };
  Condition hasZero = false;
  Size numInferred = 0;
  Size divisor = 1;
  for (Size size : target) {
    hasZero = hasZero || size == 0;
    numInferred = numInferred + select(isInferred(size), 1, 0);
    // Cancelling a size on both sides may leave a static one.
    auto *same =
        llvm::find_if(input, [&](Size n) { return table.isSame(n, size); });
    if (same != input.end())
      input.erase(same);
    else
      divisor = divisor * max(size, 1);
  }
  b.require(numInferred <= 1, "{} sizes are -1, but only one can be inferred",
            {numInferred});
  Size count = 1;
  for (Size size : input)
    count = count * select(hasZero && size == 0, 1, size);
  Size inferred = count / max(divisor, 1);
  for (Size &size : target)
    size = select(isInferred(size), inferred, size);
  return target;
}

static Values convertReshape(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(2))
    return {};
  Value input = node.getInput(0);
  Shape shape = node.getSizes(1);
  if (llvm::all_of(shape,
                   [&](Size size) { return b.getSizeTable().isNonZero(size); }))
    return {reshapeInferring(b, input, shape)};
  return {reshape(b, input, inferBesideZeros(b, b.getShape(input), shape))};
}

static Values convertSqueeze(GraphBuilder &b, Node &node) {
  ArrayRef<int64_t> listed = node.getInts("squeeze_dims", /*isRequired=*/false);
  if (!node.takeInputs(1))
    return {};
  Value input = node.getInput(0);
  if (listed.empty())
    return {squeezeAll(b, input)};
  // An axis may be listed twice.
  SetVector<int64_t> axes;
  for (int64_t axis : listed)
    axes.insert(wrapAxis(b, axis, getRank(input)));
  return {squeeze(b, input, axes.getArrayRef())};
}

static Values convertExpandDims(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(2))
    return {};
  return {unsqueeze(b, node.getInput(0), node.getAxis(1))};
}

static Values convertTranspose(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(2))
    return {};
  Value input = node.getInput(0);
  return {transpose(b, input, wrapAxes(b, node.getAxes(1), getRank(input)))};
}

static Values convertBroadcastTo(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(2))
    return {};
  return {broadcastTo(b, node.getInput(0), node.getSizes(1))};
}

static Values convertTile(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(2))
    return {};
  Value input = node.getInput(0);
  return {tile(b, input, node.getSizes(1, getRank(input)))};
}

static Values convertReverse(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(2))
    return {};
  return {flip(b, node.getInput(0), node.getAxes(1))};
}

static Values convertRoll(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(3))
    return {};
  Value result = node.getInput(0);
  SmallVector<int64_t> axes = node.getAxes(2);
  for (auto [axis, shift] : llvm::zip(axes, node.getSizes(1, axes.size())))
    result = roll(b, result, axis, shift);
  return {result};
}

template <Value (*move)(GraphBuilder &, Value, Size, BlockLayout)>
static Values convertDepthMove(GraphBuilder &b, Node &node) {
  Size block = node.getInt("block_size");
  BlockLayout layout{.channelsLast = node.hasChannelsLast()};
  if (!node.takeInputs(1))
    return {};
  b.require(block >= 2, "block size {} is less than 2", {block});
  return {move(b, node.getInput(0, 4), block, layout)};
}

namespace {
/// The operands of `SpaceToBatchND` and `BatchToSpaceND`.
struct Blocks {
  Shape sizes;
  /// The pads or crops of every axis of the input.
  Shape low;
  Shape high;
};
} // namespace

static Blocks readBlocks(GraphBuilder &b, Node &node) {
  Shape sizes = node.getSizes(1);
  auto [low, high] = node.getMargins(2, sizes.size());
  int64_t rank = getRank(node.getInput(0));
  if (rank <= std::ssize(sizes))
    b.fail("rank " + Twine(rank) + " is too low for " + Twine(sizes.size()) +
           " block sizes");
  for (Size size : sizes)
    b.require(size >= 1 && size <= kMaxSampledSize,
              "block size {} is not in [1, 2^30]", {size});
  for (Shape *amounts : {&low, &high}) {
    amounts->insert(amounts->begin(), 0);
    amounts->resize(rank, 0);
  }
  return {sizes, low, high};
}

/// Takes `[batch, n1, block1, ..., nk, blockk, rest...]` to
/// `[block1, ..., blockk, batch, n1, ..., nk, rest...]`.
static SmallVector<int64_t> getBlocksFirst(int64_t numBlocks, int64_t rank) {
  SmallVector<int64_t> permutation;
  for (int64_t k : llvm::seq(numBlocks))
    permutation.push_back(2 + 2 * k);
  permutation.push_back(0);
  for (int64_t k : llvm::seq(numBlocks))
    permutation.push_back(1 + 2 * k);
  llvm::append_range(permutation, llvm::seq(1 + 2 * numBlocks, rank));
  return permutation;
}

static Values convertSpaceToBatch(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(3))
    return {};
  Value input = node.getInput(0);
  Blocks blocks = readBlocks(b, node);
  Value padded = cropAndPad(b, input, blocks.low, blocks.high,
                            PadMode::Constant, scalarLike(b, input, 0));
  if (!padded)
    return {};
  Shape shape = b.getShape(padded);
  Shape divided{shape.front()};
  for (auto [size, block] : llvm::zip(llvm::drop_begin(shape), blocks.sizes)) {
    b.require(size % block == 0, "size {} is no multiple of {}", {size, block});
    size = size / block;
    divided.append({size, block});
  }
  int64_t numBlocks = std::ssize(blocks.sizes);
  llvm::append_range(divided, llvm::drop_begin(shape, 1 + numBlocks));
  shape.front() = shape.front() * multiplyAll(blocks.sizes);
  Value moved = transpose(b, reshape(b, padded, divided),
                          getBlocksFirst(numBlocks, std::ssize(divided)));
  return {reshape(b, moved, shape)};
}

static Values convertBatchToSpace(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(3))
    return {};
  Value input = node.getInput(0);
  Blocks blocks = readBlocks(b, node);
  if (b.hasFailed())
    return {};
  Shape shape = b.getShape(input);
  Size count = max(saturatingProduct(blocks.sizes), 1);
  b.require(shape.front() % count == 0, "batch size {} is no multiple of {}",
            {shape.front(), count});
  shape.front() = shape.front() / count;
  Shape divided = blocks.sizes;
  llvm::append_range(divided, shape);
  for (auto [size, block] : llvm::zip(llvm::drop_begin(shape), blocks.sizes))
    size = size * block;
  SmallVector<int64_t> permutation = invertPermutationVector(
      getBlocksFirst(std::ssize(blocks.sizes), std::ssize(divided)));
  Value result =
      reshape(b, transpose(b, reshape(b, input, divided), permutation), shape);
  for (auto [axis, size, low, high] :
       llvm::enumerate(shape, blocks.low, blocks.high))
    result = sliceAxis(b, result, int64_t(axis), low, size - low - high);
  return {result};
}

void tf::addShapeConverters(Converters &converters) {
  converters["BatchToSpaceND"] = {convertBatchToSpace};
  converters["BroadcastTo"] = {convertBroadcastTo};
  converters["DepthToSpace"] = {convertDepthMove<depthToSpace>};
  converters["EnsureShape"] = {convertEnsureShape};
  converters["ExpandDims"] = {convertExpandDims};
  converters["Reshape"] = {convertReshape};
  converters["ReverseV2"] = {convertReverse};
  converters["Roll"] = {convertRoll};
  converters["SpaceToBatchND"] = {convertSpaceToBatch};
  converters["SpaceToDepth"] = {convertDepthMove<spaceToDepth>};
  converters["Squeeze"] = {convertSqueeze};
  converters["Tile"] = {convertTile};
  converters["Transpose"] = {convertTranspose};
}

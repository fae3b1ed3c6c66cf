// GridSample, AffineGrid and RoiAlign.

#include "Node.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::onnx;

static Results convertGridSample(GraphBuilder &b, Node &node) {
  // Opset 20 renamed two modes, and exporters mix the names up.
  auto kernel = node.getChoice<Kernel>("mode", {{"linear", Kernel::Linear},
                                                {"bilinear", Kernel::Linear},
                                                {"nearest", Kernel::Nearest},
                                                {"cubic", Kernel::Cubic},
                                                {"bicubic", Kernel::Cubic}});
  auto padding = node.getChoice<GridPadding>(
      "padding_mode", {{"zeros", GridPadding::Zeros},
                       {"border", GridPadding::Border},
                       {"reflection", GridPadding::Reflection}});
  bool alignCorners = node.getFlag("align_corners");
  Value input = node.getInput(0);
  int64_t rank = input ? getRank(input) : 0;
  if (rank > 5)
    node.refuse("an input of rank " + Twine(rank));
  if (!node.takeInputs(2) || !requireRankFrom(b, input, 3))
    return {};
  Value grid = node.getInput(1);

  // A line is an image of one row, which is read at y = 0.
  bool isLine = rank == 3 && requireRank(b, grid, 3);
  if (isLine) {
    input = unsqueeze(b, input, {2});
    grid =
        padAxis(b, unsqueeze(b, grid, {1}), -1, 0, 1, scalarLike(b, grid, 0));
  }
  SmallVector<int64_t> axes =
      llvm::to_vector(llvm::seq<int64_t>(2, isLine ? 4 : rank));
  Value result = sampleWith(b, input, kernel, [&](Value x) {
    return b.create<GridSampleOp>(
        x, grid, ArrayRef(axes), kernel, padding, alignCorners,
        /*round_before_fold=*/kernel == Kernel::Nearest);
  });
  return {isLine ? squeeze(b, result, {2}) : result};
}

static Results convertAffineGrid(GraphBuilder &b, Node &node) {
  bool alignCorners = node.getFlag("align_corners");
  if (!node.takeInputs(2) || !requireRank(b, node.getInput(0), 3))
    return {};
  Value theta = node.getInput(0);
  Shape sizes = node.getSizes(1);
  if (sizes.size() != 4 && sizes.size() != 5)
    return {b.fail("needs 4 or 5 sizes, but has " + Twine(sizes.size()))};
  Size batch = b.getShape(theta).front();
  b.require(sizes.front() == batch,
            "the batch size is given as {}, but there are {} matrices",
            {sizes.front(), batch});
  return {b.create<AffineGridOp>(
      theta, b.getMixed(ArrayRef(sizes).drop_front(2)), alignCorners,
      /*unitBase=*/int64_t(alignCorners))};
}

static Results convertRoiAlign(GraphBuilder &b, Node &node) {
  RoiModes modes;
  modes.spatialScale = node.getFloat("spatial_scale", 1);
  modes.samplingRatio = std::max<int64_t>(node.getInt("sampling_ratio", 0), 0);
  modes.maxWeightedTap =
      node.getChoice<bool>("mode", {{"avg", false}, {"max", true}});
  modes.aligned = node.getOpset() >= 16 &&
                  node.getChoice<bool>(
                      "coordinate_transformation_mode",
                      {{"half_pixel", true}, {"output_half_pixel", false}});
  Shape sizes{node.getInt("output_height", 1), node.getInt("output_width", 1)};
  if (!node.takeInputs(3))
    return {};
  for (Size size : sizes)
    b.require(size >= 1, "output size {} is not positive", {size});
  if (b.hasFailed())
    return {};
  return {b.create<RoiAlignOp>(node.getInput(0), node.getInput(1),
                               node.getInput(2), ArrayRef<int64_t>{2, 3},
                               b.getMixed(sizes), modes)};
}

void onnx::addSamplingConverters(Converters &converters) {
  converters["AffineGrid"] = {20, convertAffineGrid, {Floats, Integers}};
  converters["GridSample"] = {16, convertGridSample, {Anything, Floats}};
  converters["RoiAlign"] = {10, convertRoiAlign, {Floats, Floats, Integers}};
}

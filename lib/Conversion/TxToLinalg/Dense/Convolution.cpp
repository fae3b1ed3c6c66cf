// The lowering of `tx.conv`: the choice of a form, and the two plain forms.

#include "Convolution.h"

#include "Conversion/TxToLinalg/Loops.h"
#include "Conversion/TxToLinalg/Reduction/Reduce.h"
#include "CpuProducts.h"
#include "GpuProducts.h"
#include "Weights.h"

using namespace mlir;
using namespace mlir::tx;

Window Convolution::getWindow() const {
  Window window{input, {}};
  for (auto [k, count, slide] : llvm::enumerate(taps, slides))
    window.axes.push_back({static_cast<int64_t>(k) + 1, count, slide});
  return window;
}

static Scalar createZero(Lowering &l, Type type) {
  return l.getScalar(
      arith::ConstantOp::create(l.builder, l.builder.getZeroAttr(type)));
}

static Window getPaddedWindow(Lowering &l, const Convolution &c) {
  Window window = c.getWindow();
  window.storePadding(l, createZero(l, l.elementType));
  return window;
}

Window tx::getSkippableWindow(Lowering &l, const Convolution &c) {
  return isFiniteConstant(c.weights) ? c.getWindow() : getPaddedWindow(l, c);
}

Scalar tx::addProduct(Scalar total, Scalar lhs, Scalar rhs) {
  lhs = lhs.to(total.getType());
  return fusableSum(total, fusableProduct(lhs, rhs.to(total.getType())));
}

/// `tensor` with its last axis as `groups x size`, if there are several groups.
static Value splitGroups(Lowering &l, Value tensor, int64_t groups, Size size) {
  if (groups == 1)
    return tensor;
  Shape shape = l.sizes.getShape(tensor);
  return l.reshape(tensor, join(ArrayRef(shape).drop_back(), {groups, size}));
}

/// The form of upstream's named convolutions. The loops are batch, pixels,
/// group if there are several, output, taps and channel.
static Value convolveInGeneric(Lowering &l, const Convolution &c) {
  Window window = getPaddedWindow(l, c);
  Reduction loops;
  loops.extents.assign(c.shape.begin(), c.shape.end() - 1);
  if (c.groups > 1)
    loops.extents.push_back(c.groups);
  loops.extents.push_back(c.getWidth());
  size_t firstTap = loops.extents.size();
  loops.extents = join(join(loops.extents, c.taps), c.depth);
  size_t count = loops.extents.size();
  loops.reduced = llvm::to_vector(llvm::seq<int64_t>(firstTap, count));

  ArrayRef<AffineExpr> all =
      l.builder.getMultiDimIdentityMap(count).getResults();
  SmallVector<AffineExpr> inInput = window.getIndexing(firstTap);
  if (c.groups == 1)
    inInput.pop_back();
  inInput.push_back(all.back());
  SmallVector<AffineExpr> inWeights(all.drop_front(firstTap));
  llvm::append_range(inWeights,
                     all.take_front(firstTap).drop_front(c.shape.size() - 1));
  MLIRContext *context = l.builder.getContext();
  loops.maps = {AffineMap::get(count, 0, inInput, context),
                AffineMap::get(count, 0, inWeights, context)};
  loops.inputs = {splitGroups(l, window.input, c.groups, c.depth),
                  splitGroups(l, c.weights, c.groups, c.getWidth())};

  Type type = getComputeType(l.elementType);
  auto multiply = [&](ArrayRef<Scalar> x, auto) {
    Scalar element = x[0].to(type);
    return Totals{element * x[1].to(type)};
  };
  auto add = [](ArrayRef<Scalar> lhs, ArrayRef<Scalar> rhs) {
    return Totals{lhs[0] + rhs[0]};
  };
  Value sums = reduceInGeneric(l, loops, {{createZero(l, type)}, multiply, add},
                               l.elementType);
  return c.groups == 1 ? sums : l.reshape(sums, c.shape);
}

/// One kernel, with loops over the taps and channels in its body.
static Value convolveInKernel(Lowering &l, const Convolution &c) {
  Window window = getSkippableWindow(l, c);
  Size width = max(c.getWidth(), 1);
  return l.generate(c.shape, l.elementType, [&](Indices position) {
    Size output = position.back();
    Size first = c.groups == 1 ? 0 : output / width * c.depth;
    Scalar total = createZero(l, getComputeType(l.elementType));
    window.forEachTap(l, position, total, [&](const Tap &tap) {
      forRange(l, {0, c.depth}, {&total}, [&](Size channel) {
        Scalar element =
            l.read(window.input,
                   join(ArrayRef(tap.source).drop_back(), first + channel));
        total = addProduct(
            total, element,
            l.read(c.weights, join(tap.position, {channel, output})));
      });
    });
    return finishProducts(l, total);
  });
}

static Value chooseForm(Lowering &l, const Convolution &c) {
  Strategy strategy = l.options.strategy;
  if (strategy == Strategy::Portable)
    return convolveInGeneric(l, c);
  if (strategy == Strategy::Cpu && hasNarrowGroups(c))
    return convolveAcrossGroups(l, c);
  if (Value tiled = convolveInTiles(l, c))
    return tiled;
  if (strategy == Strategy::Gpu && (c.groups == 1 || !c.depth.is(1)))
    return convolveForGpu(l, c);
  return convolveInKernel(l, c);
}

Value tx::convolve(Lowering &l, const Convolution &c) {
  if (isKnownEmpty(c.shape))
    return l.createEmpty(c.shape, l.elementType);
  if (c.depth.is(0))
    return l.createFill(c.shape, createZero(l, l.elementType));
  if (llvm::any_of(c.slides,
                   [](const Slide &slide) { return slide.inputDilation > 1; }))
    return convolveByPhases(l, c);
  if (!isKnownEmpty(l.sizes.getShape(c.input)))
    return chooseForm(l, c);

  // Every tap is in the padding.
  Convolution padded = c;
  padded.input = getPaddedWindow(l, c).input;
  for (Slide &slide : padded.slides)
    slide.low = slide.high = 0;
  if (isKnownEmpty(l.sizes.getShape(padded.input)))
    return l.createEmpty(c.shape, l.elementType);
  return chooseForm(l, padded);
}

static Value lowerConv(Lowering &l, ConvOp op, ConvOp::Adaptor adaptor) {
  Value input = adaptor.getInput();
  Shape weights = l.sizes.getShape(adaptor.getWeights());
  int64_t groups = op.getGroups();
  Size depth = weights[weights.size() - 2];
  if (!depth.getConstant())
    depth = l.sizes.getDim(input, std::ssize(weights) - 1) / groups;
  return convolve(l, {input, adaptor.getWeights(), op.getSlides(), groups,
                      l.shape, Shape(ArrayRef(weights).drop_back(2)), depth});
}

void tx::addConvLowering(LoweringPatterns &patterns) {
  patterns.add(lowerConv);
}

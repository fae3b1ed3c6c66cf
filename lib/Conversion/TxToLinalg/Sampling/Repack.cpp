#include "Repack.h"

#include "Conversion/TxToLinalg/Annotations.h"
#include "Conversion/TxToLinalg/Loops.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::tx;

/// A block of fewer channels would not pay for the scalar work on its taps.
constexpr int64_t kMinBlock = 32;
/// A packed block of up to so many elements stays in the cache.
constexpr int64_t kCachedElements = 1 << 18;

static Size countPixels(ArrayRef<Size> shape) {
  return multiplyAll(replaceAt(shape, 1, 1));
}

/// How many channels are packed at a time. The blocks are about equal, since
/// the last overlaps the one before.
static Size getBlockWidth(Size channels, Size pixels) {
  int64_t most = kMinBlock;
  if (std::optional<int64_t> known = pixels.getConstant(); known > 0)
    most = std::max(most, kCachedElements / *known);
  std::optional<int64_t> count = channels.getConstant();
  if (!count)
    return min(channels, kMinBlock);
  int64_t blocks = llvm::divideCeilSigned(*count, most);
  auto width = static_cast<int64_t>(llvm::alignTo(
      llvm::divideCeilSigned(*count, blocks), kMinPackedChannels));
  return std::min(*count, width);
}

Value tx::keepStored(Value tensor) {
  Operation *kernel = tensor.getDefiningOp();
  kernel->setAttr(kStoredAttr, UnitAttr::get(kernel->getContext()));
  return tensor;
}

/// `position` with `channel` last, in place of its second entry.
static Shape putLast(Indices position, Size channel) {
  return join(join(position[0], position.drop_front(2)), channel);
}

/// The reverse.
static Shape putSecond(Indices position, Size channel) {
  return join({position[0], channel}, position.drop_front().drop_back());
}

/// Packs, samples and unpacks `width` channels from `first`.
static Value sampleBlock(Lowering &l, Value image, Size first, Size width,
                         SampleFn sample) {
  Value packed = keepStored(
      l.generate(putLast(l.sizes.getShape(image), width),
                 getElementTypeOrSelf(image), [&](Indices at) {
                   return l.read(image, putSecond(at, first + at.back()));
                 }));
  Value samples = keepStored(
      l.generate(putLast(l.shape, width), l.elementType, [&](Indices at) {
        return sample(putSecond(at, first + at.back()), [&](Indices source) {
          return l.read(packed, putLast(source, at.back()));
        });
      }));
  return l.generate(
      replaceAt(l.shape, 1, width), l.elementType,
      [&](Indices at) { return l.read(samples, putLast(at, at[1])); });
}

static Value sampleInBlocks(Lowering &l, Value image, SampleFn sample) {
  Size channels = l.shape[1];
  Size width = getBlockWidth(channels, countPixels(l.sizes.getShape(image)));
  if (isSameSize(width, channels))
    return sampleBlock(l, image, 0, width, sample);

  Value result = l.createEmpty(l.shape, l.elementType);
  auto addBlock = [&](Indices block) {
    Size first = min(block[0] * width, channels - width);
    result = l.insert(sampleBlock(l, image, first, width, sample), result,
                      replaceAt(Shape(l.shape.size()), 1, first),
                      replaceAt(l.shape, 1, width));
  };
  // A thread that packs its own blocks finds them in its own cache.
  Size blocks = divideCeil(channels, width);
  if ((channels % width).is(0))
    forEachIndependent(l, blocks, {&result}, addBlock);
  else
    forEachPosition(l, blocks, {&result}, addBlock);
  return result;
}

bool tx::samplesPlanes(ArrayRef<int64_t> axes) {
  return llvm::equal(axes, llvm::seq<int64_t>(2, 2 + std::ssize(axes)));
}

/// Whether repacking pays. It does not for an empty result.
static Condition shouldRepack(Lowering &l, Value image, ArrayRef<int64_t> axes,
                              int64_t breakEven) {
  if (l.options.strategy != Strategy::Cpu || breakEven == 0 ||
      !samplesPlanes(axes) || isKnownEmpty(l.shape))
    return false;
  Condition isDeep = l.shape[1] >= kMinPackedChannels;
  if (isDeep.is(false))
    return false;
  Size enough = countPixels(l.sizes.getShape(image)) / breakEven;
  return isDeep && enough < countPixels(l.shape);
}

Value tx::generateSamples(Lowering &l, Value image, ArrayRef<int64_t> axes,
                          int64_t breakEven, SampleFn sample) {
  auto generate = [&](bool repacks) {
    if (repacks)
      return sampleInBlocks(l, image, sample);
    return l.generate(l.shape, l.elementType, [&](Indices position) {
      return sample(position, [&](Indices at) { return l.read(image, at); });
    });
  };
  Condition repacks = shouldRepack(l, image, axes, breakEven);
  if (std::optional<bool> known = repacks.getConstant())
    return generate(*known);

  auto type = RankedTensorType::get(getStaticShape(l.shape), l.elementType);
  auto branch = [&](bool taken) {
    return [&, taken](OpBuilder &, Location) {
      scf::YieldOp::create(l.builder, l.castTo(generate(taken), type));
    };
  };
  return scf::IfOp::create(l.builder, l.sizes.materialize(repacks),
                           branch(true), branch(false))
      .getResult(0);
}

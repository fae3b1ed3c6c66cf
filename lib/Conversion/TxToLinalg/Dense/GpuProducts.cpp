// Each result is one loop over products, whose factors a GPU's block can share.
// A convolution's loop counts through taps and channels, and reads its patches
// in place. If the results would leave most threads idle, the terms are dealt
// into parts, and a second kernel adds up the parts' totals.

#include "GpuProducts.h"

#include "Conversion/TxToLinalg/Annotations.h"
#include "Conversion/TxToLinalg/Loops.h"

using namespace mlir;
using namespace mlir::tx;

/// So many totals give each multiprocessor of a large GPU a tile.
constexpr int64_t kBusyTotals = 1 << 19;
/// The fewest terms that pay for a part, and the most that drivers put up with.
constexpr int64_t kMinPartTerms = 128;
constexpr int64_t kMaxPartTerms = 8192;
/// One thread adds up the parts, so more only serve that second limit.
constexpr int64_t kMaxParts = 256;
/// A part then holds whole slabs, and starts with a whole vector.
constexpr int64_t kPartAlignment = 16;

/// One factor of the term `step` of the result at a position.
using FactorFn = function_ref<Scalar(Indices position, Size step)>;

static Scalar createZeroTotal(Lowering &l) {
  return l.getScalar(arith::ConstantOp::create(
      l.builder, l.builder.getZeroAttr(getComputeType(l.elementType))));
}

Scalar tx::finishProducts(Lowering &l, Scalar total) {
  if (l.options.strategy == Strategy::Gpu && total.isFloat())
    total = total + 0.0;
  return total.to(l.elementType);
}

static Size countParts(ArrayRef<Size> shape, Size length) {
  Size parts = max(divideCeil(length, kMaxPartTerms), 1);
  Size results = saturatingProduct(shape);
  // Unknown results are taken to be many, which saves the second kernel.
  if (length.getConstant() && !results.getConstant())
    return parts;
  Size idle = min(kBusyTotals / max(results, 1), kMaxParts);
  return max(parts, min(idle, length / kMinPartTerms));
}

/// The sum of the terms below `count`.
static Scalar addTerms(Lowering &l, Size count,
                       function_ref<Scalar(Size)> getLhs,
                       function_ref<Scalar(Size)> getRhs) {
  Scalar total = createZeroTotal(l);
  forRange(l, {0, count}, {&total}, [&](Size step) {
    Scalar lhs = getLhs(step).to(total.getType());
    Scalar rhs = getRhs(step).to(total.getType());
    total = total.isFloat() ? addProduct(total, lhs, rhs) : total + lhs * rhs;
  });
  // A single term has no loop.
  if (!count.is(1))
    Value(total).getDefiningOp()->setAttr(kFactorsAttr,
                                          l.builder.getUnitAttr());
  return total;
}

static Value sumProducts(Lowering &l, ArrayRef<Size> shape, Size length,
                         FactorFn getLhs, FactorFn getRhs) {
  Size parts = countParts(shape, length);
  if (parts.is(1))
    return l.generate(shape, l.elementType, [&](Indices position) {
      return finishProducts(l, addTerms(l, length,
                                        std::bind_front(getLhs, position),
                                        std::bind_front(getRhs, position)));
    });

  Size partLength =
      max(divideCeil(length, parts * kPartAlignment), 1) * kPartAlignment;
  parts = divideCeil(length, partLength);
  bool isWhole = (length % partLength).is(0);
  Value totals = l.generate(
      join(parts, shape), getComputeType(l.elementType), [&](Indices at) {
        Size first = at.front() * partLength;
        auto inPart = [&](FactorFn getFactor, Size step) {
          return getFactor(at.drop_front(), first + step);
        };
        Size count = isWhole ? partLength : min(partLength, length - first);
        return addTerms(l, count, std::bind_front(inPart, getLhs),
                        std::bind_front(inPart, getRhs));
      });
  return l.generate(shape, l.elementType, [&](Indices position) {
    Scalar total = createZeroTotal(l);
    forRange(l, {0, parts}, {&total}, [&](Size part) {
      total = total + l.read(totals, join(part, position));
    });
    return total.to(l.elementType);
  });
}

Value tx::multiplyForGpu(Lowering &l, Value lhs, Value rhs, Size length) {
  auto readLhs = [&](Indices position, Size step) {
    return l.read(lhs, join(position.drop_back(), step));
  };
  auto readRhs = [&](Indices position, Size step) {
    return l.read(rhs, join(position.drop_back(2), {step, position.back()}));
  };
  return sumProducts(l, l.shape, length, readLhs, readRhs);
}

Value tx::convolveForGpu(Lowering &l, const Convolution &c) {
  // With a loop of its own for the group, no output's index picks a channel.
  bool hasGroups = c.groups > 1;
  Size width = c.getWidth();
  Shape shape = c.shape;
  if (hasGroups)
    shape = join(ArrayRef(c.shape).drop_back(), {c.groups, width});
  auto getGroup = [&](Indices position) {
    return hasGroups ? position.end()[-2] : 0;
  };
  Shape terms = join(c.taps, c.depth);
  Shape pixels = l.sizes.getShape(c.input);

  auto readInput = [&](Indices position, Size step) {
    Shape term = unflatten(step, terms);
    Shape source{position.front()};
    Condition isInside = true;
    for (auto [k, slide] : llvm::enumerate(c.slides)) {
      Size pixel =
          position[k + 1] * slide.stride + term[k] * slide.dilation - slide.low;
      if (slide.low > 0)
        isInside = isInside && pixel >= 0;
      if (slide.high > 0)
        isInside = isInside && pixel < pixels[k + 1];
      source.push_back(pixel);
    }
    source.push_back(getGroup(position) * c.depth + term.back());
    Scalar element = createZeroTotal(l);
    ifThen(l, isInside, {&element},
           [&] { element = l.read(c.input, source).to(element.getType()); });
    return element;
  };
  // The taps and channels of the weights count as the steps do.
  Size length = multiplyAll(terms);
  Value weights = l.reshape(c.weights, {length, c.shape.back()});
  auto readWeight = [&](Indices position, Size step) {
    return l.read(weights,
                  {step, getGroup(position) * width + position.back()});
  };
  Value sums = sumProducts(l, shape, length, readInput, readWeight);
  return hasGroups ? l.reshape(sums, c.shape) : sums;
}

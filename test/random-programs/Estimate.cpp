// Carries bounds on rounding errors through one op.

#include "Estimate.h"

#include "Elements.h"
#include "Tolerances.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

#include <cfloat>
#include <cmath>

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::test;

using MaybeEstimate = std::optional<Estimate>;

static constexpr double kOpen = HUGE_VAL;

int64_t Estimate::countOpen() const {
  return radius ? llvm::count(radius->getElements<double>(), kOpen) : 0;
}

std::optional<std::string> Estimate::findMismatch(const Tensor &actual) const {
  if (actual.describeType() != value.describeType())
    return "is " + actual.describeType() + ", not " + value.describeType();
  Doubles got(actual), wanted(value);
  ArrayRef<double> radii =
      radius ? radius->getElements<double>() : ArrayRef<double>();
  for (int64_t k : llvm::seq(value.getNumElements())) {
    double allowed = radius ? radii[k] : 0;
    if (getBits(actual, k) == getBits(value, k) || allowed == kOpen ||
        (std::isnan(got[k]) && std::isnan(wanted[k])) ||
        (allowed > 0 && std::abs(got[k] - wanted[k]) <= allowed))
      continue;
    return llvm::formatv(
        "has {} at element {}, not {} within {}", llvm::format("%.17g", got[k]),
        k, llvm::format("%.17g", wanted[k]), llvm::format("%.3g", allowed));
  }
  return std::nullopt;
}

static bool isExact(const Estimate &estimate) { return !estimate.radius; }

template <typename Compute>
static Tensor mapIndices(const Tensor &like, Compute compute) {
  return tabulate(ElementType::F64, like.getShape(),
                  [&](int64_t k) -> double { return compute(k); });
}

static Tensor getRadius(const Estimate &estimate) {
  return estimate.radius
             ? *estimate.radius
             : mapIndices(estimate.value, [](int64_t) { return 0; });
}

/// The absolute values, with `other` for those that are not finite.
static Tensor getMagnitudes(const Tensor &tensor, double other) {
  Doubles x(tensor);
  return mapIndices(tensor, [&](int64_t k) {
    return std::isfinite(x[k]) ? std::abs(x[k]) : other;
  });
}

static double getGreatest(const Tensor &magnitudes) {
  double greatest = 0;
  for (double x : Doubles(magnitudes))
    greatest = std::max(greatest, x);
  return greatest;
}

static double getLargestFinite(ElementType type) {
  switch (type) {
  case ElementType::F16:
    return 65504;
  case ElementType::BF16:
    return 0x1.FEp127;
  case ElementType::F32:
    return FLT_MAX;
  default:
    return DBL_MAX;
  }
}

/// Below this, the type in which an op computes loses precision.
static double getSmallestNormal(ElementType type) {
  return type == ElementType::F64 ? DBL_MIN : FLT_MIN;
}

/// An element is open if `compute` gives NaN, or if it could overflow.
template <typename Compute>
static Estimate withRadius(const Tensor &result, Compute compute) {
  Doubles y(result);
  double largest = getLargestFinite(result.getElementType());
  bool isAnyInexact = false;
  Tensor radius = mapIndices(result, [&](int64_t k) {
    double r = compute(k);
    isAnyInexact |= r != 0;
    bool overflows = std::isfinite(y[k]) && std::abs(y[k]) + r > largest;
    return std::isnan(r) || overflows ? kOpen : r;
  });
  return isAnyInexact ? Estimate{result, radius} : Estimate{result};
}

static Tensor applyTo(Operation *op, ArrayRef<Tensor> operands) {
  return llvm::cantFail(cast<EvaluateOpInterface>(op).evaluate(operands));
}

/// The radii move as the elements do. `indices` is the operand that says where.
static MaybeEstimate estimateMove(Operation *op, ArrayRef<Estimate> operands,
                                  const Tensor &result,
                                  std::optional<size_t> indices = {}) {
  SmallVector<Tensor> radii;
  for (auto [k, operand] : llvm::enumerate(operands)) {
    bool isData = isa<TensorType>(op->getOperand(k).getType()) && k != indices;
    if (!isData && !isExact(operand))
      return std::nullopt;
    radii.push_back(isData ? getRadius(operand) : operand.value);
  }
  Doubles moved(applyTo(op, radii));
  return withRadius(result, [&](int64_t k) { return moved[k]; });
}

/// Both ends of each element's range, and its point nearest to 0. Rounding is
/// monotonic, so they still enclose every value of the type in the range.
static SmallVector<Tensor, 3> getProbes(const Estimate &operand) {
  ElementType type = operand.value.getElementType();
  if (isExact(operand) || !isFloatType(type))
    return {operand.value};
  Doubles x(operand.value), r(*operand.radius);
  return llvm::map_to_vector<3>(ArrayRef{-kOpen, 0.0, kOpen}, [&](double aim) {
    return tabulate(type, operand.value.getShape(), [&](int64_t k) {
      bool isPoint = r[k] == 0 || r[k] == kOpen || !std::isfinite(x[k]);
      return isPoint ? x[k] : std::clamp(aim, x[k] - r[k], x[k] + r[k]);
    });
  });
}

/// How far the operands' errors move the result of an op that is monotonic in
/// each operand on either side of 0.
static Tensor getSpread(Operation *op, ArrayRef<Estimate> operands,
                        const Tensor &result) {
  Tensor spread = getRadius({result});
  if (llvm::all_of(operands, isExact))
    return spread;
  MutableArrayRef<double> radii = spread.getElements<double>();
  bool isFloat = isFloatType(result.getElementType());
  Doubles y(result);
  auto include = [&](const Tensor &other) {
    Doubles z(other);
    for (auto [k, r] : llvm::enumerate(radii)) {
      if (getBits(other, k) == getBits(result, k) ||
          (std::isnan(y[k]) && std::isnan(z[k])))
        continue;
      double distance = std::abs(z[k] - y[k]);
      r = isFloat && std::isfinite(distance)
              ? std::max({r, distance, DBL_TRUE_MIN})
              : kOpen;
    }
  };
  for (const Tensor &lhs : getProbes(operands.front())) {
    if (operands.size() == 1)
      include(applyTo(op, lhs));
    else
      for (const Tensor &rhs : getProbes(operands.back()))
        include(applyTo(op, {lhs, rhs}));
  }
  return spread;
}

static const OpClass *getFunctionClass(Operation *op, ElementType type) {
  if (isa<PowOp>(op) && isFloatType(type))
    return &kPowClass;
  if (isa<ExpOp, Expm1Op, LogOp, Log1pOp, Log2Op, ErfOp, SinOp, CosOp, TanOp,
          AsinOp, AcosOp, AtanOp, SinhOp, CoshOp, TanhOp, AsinhOp, AcoshOp,
          AtanhOp>(op))
    return &kFunctionClass;
  return nullptr;
}

static MaybeEstimate estimateElementwise(Operation *op,
                                         ArrayRef<Estimate> operands,
                                         const Tensor &result) {
  ElementType type = result.getElementType();
  const OpClass *opClass = getFunctionClass(op, type);
  if (!opClass && llvm::all_of(operands, isExact))
    return Estimate{result};
  if (isa<DivOp, FloorDivOp, RemOp, ModOp>(op) && !isFloatType(type) &&
      !isExact(operands[1]))
    return std::nullopt;

  auto comparison = dyn_cast<CompareOp>(op);
  bool isEquality = comparison && (comparison.getPredicate() == Predicate::Eq ||
                                   comparison.getPredicate() == Predicate::Ne);
  bool jumps = isa<TanOp, RemOp, ModOp>(op);
  bool waves = isa<SinOp, CosOp>(op);
  // `--tx-fold-weights` moves these into the sum before them.
  bool mayJoinSum = isa<AddOp, SubOp, MulOp, DivOp>(op) && isFloatType(type) &&
                    getByteWidth(type) >= sizeof(float);
  Doubles a(operands.front().value), ra(getRadius(operands.front()));
  Doubles b(operands.back().value), rb(getRadius(operands.back()));
  Doubles y(result), spread(getSpread(op, operands, result));
  return withRadius(result, [&](int64_t k) {
    double error = ra[k] + rb[k];
    if (error == kOpen || (jumps && error > 0) ||
        (isa<PowOp>(op) && rb[k] > 0) ||
        (isEquality && error > 0 && std::abs(a[k] - b[k]) <= error))
      return kOpen;
    double r = waves ? ra[k] : spread[k];
    if (!std::isfinite(y[k]))
      return r;
    if (opClass) {
      Tolerance own = opClass->get(type);
      return r + own.relative * (std::abs(y[k]) + r) + own.absolute;
    }
    if (mayJoinSum && error > 0)
      r += kSumClass.get(type).relative * std::abs(y[k]) + DBL_TRUE_MIN;
    return r;
  });
}

/// Devices may differ in the bits of a NaN.
static Estimate estimateBitcast(const Estimate &input, const Tensor &result) {
  Doubles x(input.value), r(getRadius(input));
  return withRadius(result, [&](int64_t k) {
    return r[k] > 0 || std::isnan(x[k]) ? kOpen : 0;
  });
}

static Estimate estimateSelect(Operation *op, ArrayRef<Estimate> operands,
                               const Tensor &result) {
  Doubles doubt(getRadius(operands[0]));
  Doubles chosen(applyTo(
      op, {operands[0].value, getRadius(operands[1]), getRadius(operands[2])}));
  return withRadius(result, [&](int64_t k) { return doubt[k] + chosen[k]; });
}

/// The table is for terms of one sign, so here it applies to the sum of their
/// magnitudes. `op` is linear in each operand.
static MaybeEstimate estimateSum(Operation *op, ArrayRef<Estimate> operands,
                                 const Tensor &result) {
  SmallVector<Tensor> magnitudes, upper;
  for (const Estimate &operand : operands) {
    magnitudes.push_back(getMagnitudes(operand.value, 0));
    Doubles x(getMagnitudes(operand.value, kOpen)), r(getRadius(operand));
    upper.push_back(
        mapIndices(operand.value, [&](int64_t k) { return x[k] + r[k]; }));
  }
  Doubles total(applyTo(op, magnitudes));
  SmallVector<Doubles, 2> inherited;
  for (auto [k, operand] : llvm::enumerate(operands)) {
    if (isExact(operand))
      continue;
    SmallVector<Tensor> factors = upper;
    factors[k] = *operand.radius;
    inherited.emplace_back(applyTo(op, factors));
  }
  ElementType type = result.getElementType();
  Tolerance own = kSumClass.get(type);
  return withRadius(result, [&](int64_t k) {
    double r = own.relative * total[k] + own.absolute + getSmallestNormal(type);
    for (const Doubles &error : inherited)
      r += error[k];
    return total[k] + r < getLargestFinite(type) ? r : kOpen;
  });
}

/// An element is open if its factors overflow or underflow in some order.
static Estimate estimateProduct(Operation *op, const Estimate &input,
                                const Tensor &result) {
  Doubles x(getMagnitudes(input.value, 1)), r(getRadius(input)), y(result);
  auto multiply = [&](auto factor) {
    return Doubles(applyTo(op, mapIndices(input.value, factor)));
  };
  Doubles most =
      multiply([&](int64_t k) { return std::max(x[k] + r[k], 1.0); });
  Doubles least = multiply([&](int64_t k) {
    return x[k] == 0 && r[k] == 0 ? 1 : std::clamp(x[k] - r[k], 0.0, 1.0);
  });
  Doubles growth =
      multiply([&](int64_t k) { return r[k] == 0 ? 1 : 1 + r[k] / x[k]; });
  ElementType type = result.getElementType();
  Tolerance own = kSumClass.get(type);
  return withRadius(result, [&](int64_t k) {
    if (!(most[k] < getLargestFinite(type) / 2) ||
        least[k] < 2 * getSmallestNormal(type))
      return kOpen;
    if (!std::isfinite(y[k]))
      return 0.0;
    return std::abs(y[k]) * (growth[k] * (1 + own.relative) - 1) + own.absolute;
  });
}

template <typename OpTy>
static MaybeEstimate estimateCombination(OpTy op, const Estimate &input,
                                         const Tensor &result) {
  if (isFloatType(result.getElementType())) {
    if (op.getCombiner() == Combiner::Sum)
      return estimateSum(op, input, result);
    if (op.getCombiner() == Combiner::Prod)
      return estimateProduct(op, input, result);
  }
  if (isExact(input))
    return Estimate{result};
  OwningOpRef<OpTy> greatest = op.clone();
  greatest->setCombiner(Combiner::Max);
  Doubles r(applyTo(*greatest, *input.radius));
  return withRadius(result, [&](int64_t k) { return std::max(r[k], 0.0); });
}

/// The table is for pixels in `[0, 1]`, so here it grows with the greatest.
static MaybeEstimate estimateSampler(ArrayRef<Estimate> operands, Kernel kernel,
                                     const Tensor &result) {
  const Estimate &image = operands.front();
  if (!llvm::all_of(operands.drop_front(), isExact))
    return std::nullopt;
  double inherited = getGreatest(getRadius(image));
  if (kernel == Kernel::Nearest && inherited == 0)
    return Estimate{result};
  if (kernel == Kernel::Nearest) {
    // `tx.crop_and_resize` rounds its pixels to `f32`.
    bool rounds = result.getElementType() != image.value.getElementType();
    return rounds ? MaybeEstimate()
                  : withRadius(result, [&](int64_t) { return inherited; });
  }

  // The magnitudes of a pixel's weights add up to less than this.
  double gain = kernel == Kernel::Linear ? 1 : 8;
  double scale = getGreatest(getMagnitudes(image.value, 0));
  ElementType type = result.getElementType();
  if (!(2 * gain * (scale + inherited) < getLargestFinite(type)))
    return std::nullopt;
  // The order of the blends decides whether an infinity becomes NaN.
  bool hasInfinity = llvm::any_of(Doubles(image.value),
                                  [](double x) { return std::isinf(x); });
  Tolerance own = kBlendClass.get(type);
  double underflow = type == ElementType::F16 ? kSumClass.get(type).absolute
                                              : getSmallestNormal(type);
  Doubles y(result);
  return withRadius(result, [&](int64_t k) {
    if (!std::isfinite(y[k]))
      return hasInfinity ? kOpen : 0;
    return own.relative * std::abs(y[k]) + own.absolute * scale +
           gain * inherited + underflow;
  });
}

MaybeEstimate test::estimateResult(Operation *op, ArrayRef<Estimate> operands,
                                   const Tensor &result) {
  bool areExact = llvm::all_of(operands, isExact);
  auto keepExact = [&](Operation *) {
    return areExact ? Estimate{result} : MaybeEstimate();
  };
  auto move = [&](std::optional<size_t> indices) {
    return areExact ? Estimate{result}
                    : estimateMove(op, operands, result, indices);
  };
  return TypeSwitch<Operation *, MaybeEstimate>(op)
      .Case([&](tensor::DimOp) { return Estimate{result}; })
      .Case([&](tensor::CastOp) { return operands[0]; })
      .Case<ReshapeOp, TransposeOp, BroadcastOp, StridedSliceOp, SliceOp,
            InsertSliceOp, ConcatOp, PadOp, TileOp>(
          [&](auto) { return move(std::nullopt); })
      .Case<GatherOp, GatherNdOp, GatherElementsOp>(
          [&](auto) { return move(1); })
      .Case<ScatterNdOp, ScatterElementsOp>([&](auto scatter) {
        return scatter.getCombiner() == Combiner::Replace ? move(1)
                                                          : keepExact(op);
      })
      .Case([&](BitcastOp) { return estimateBitcast(operands[0], result); })
      .Case([&](SelectOp) { return estimateSelect(op, operands, result); })
      .Case<ReduceOp, ScanOp, PoolOp>([&](auto combination) {
        return estimateCombination(combination, operands[0], result);
      })
      .Case<MatmulOp, ConvOp>([&](auto) {
        return isFloatType(result.getElementType())
                   ? estimateSum(op, operands, result)
                   : keepExact(op);
      })
      .Case<ResizeOp, CropAndResizeOp, GridSampleOp>([&](auto sampler) {
        return estimateSampler(operands, sampler.getKernel(), result);
      })
      .Case([&](RoiAlignOp) {
        return estimateSampler(operands, Kernel::Linear, result);
      })
      .Default([&](Operation *) {
        return op->hasTrait<SameSizeElementwise>()
                   ? estimateElementwise(op, operands, result)
                   : keepExact(op);
      });
}

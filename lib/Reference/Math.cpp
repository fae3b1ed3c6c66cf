// What the elementwise ops compute.

#include "Math.h"

#include "Combine.h"
#include "Elements.h"
#include "Error.h"
#include "NativeType.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/ErrorHandling.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>
#include <utility>

using llvm::Expected;

namespace mlir::tx::ref {

/// `result[k] = compute(lhs[k], rhs[k])`.
template <typename From, typename Compute>
static Expected<Tensor> mapPairs(ElementType type, const Tensor &lhs,
                                 const Tensor &rhs, Compute compute) {
  using To = std::invoke_result_t<Compute, From, From>;
  Expected<Tensor> result = Tensor::allocate(type, lhs.getShape());
  if (result)
    std::ranges::transform(lhs.getElements<From>(), rhs.getElements<From>(),
                           result->getElements<To>().begin(), compute);
  return result;
}

/// `result[k] = compute(input[k])`.
template <typename From, typename Compute>
static Expected<Tensor> map(ElementType type, const Tensor &input,
                            Compute compute) {
  return mapPairs<From>(type, input, input,
                        [&](From x, From) { return compute(x); });
}

static llvm::Error checkEqualSizes(ArrayRef<Tensor> operands) {
  for (const Tensor &operand : operands)
    for (auto [axis, size, expected] :
         llvm::enumerate(operand.getShape(), operands.front().getShape()))
      if (size != expected)
        return makeError("operands have sizes {} and {} on axis {}", expected,
                         size, axis);
  return llvm::Error::success();
}

/// Half floats as `f32`, and anything else as it is.
static Expected<Tensor> widenHalf(const Tensor &input) {
  if (!isHalf(input.getElementType()))
    return input;
  return map<uint16_t>(ElementType::F32, input, [&](uint16_t bits) {
    return fromHalf(bits, input.getElementType());
  });
}

static Expected<Tensor> roundToHalf(const Tensor &input, ElementType type) {
  return map<float>(type, input, [&](float x) { return toHalf(x, type); });
}

template <typename To, typename From>
static To convert(From x) {
  if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(x))
      return 0;
    if (x <= static_cast<From>(Limits::min()))
      return Limits::min();
    if (x >= static_cast<From>(Limits::max()))
      return Limits::max();
  }
  return static_cast<To>(x);
}

Expected<Tensor> cast(const Tensor &input, ElementType type) {
  if (input.getElementType() == type)
    return input;
  if (isHalf(type)) {
    Expected<Tensor> single = cast(input, ElementType::F32);
    return single ? roundToHalf(*single, type) : single.takeError();
  }
  if (isHalf(input.getElementType())) {
    Expected<Tensor> single = widenHalf(input);
    return single ? cast(*single, type) : single.takeError();
  }
  return withNativeType(input.getElementType(), [&]<typename From>(From) {
    if (type == ElementType::I1)
      return map<From>(type, input, [](From x) -> uint8_t { return x != 0; });
    return withNativeType(type, [&]<typename To>(To) {
      return map<From>(type, input, convert<To, From>);
    });
  });
}

Expected<Tensor> bitcast(const Tensor &input, ElementType type) {
  return copyElements(type, input.getShape(),
                      [&](Position at) { return locate(input, at); });
}

/// A unary function ignores `b`.
template <typename T>
static T applyToFloats(Arithmetic function, T a, T b) {
  switch (function) {
  case Arithmetic::Neg:
    return -a;
  case Arithmetic::Abs:
    return std::abs(a);
  case Arithmetic::Sign:
    return std::isnan(a) || a == 0 ? a : std::copysign(T(1), a);
  case Arithmetic::Sqrt:
    return std::sqrt(a);
  case Arithmetic::Floor:
    return std::floor(a);
  case Arithmetic::Ceil:
    return std::ceil(a);
  case Arithmetic::Round:
    return std::nearbyint(a);
  case Arithmetic::Trunc:
    return std::trunc(a);
  case Arithmetic::Exp:
    return std::exp(a);
  case Arithmetic::Expm1:
    return std::expm1(a);
  case Arithmetic::Log:
    return std::log(a);
  case Arithmetic::Log1p:
    return std::log1p(a);
  case Arithmetic::Log2:
    return std::log2(a);
  case Arithmetic::Erf:
    return std::erf(a);
  case Arithmetic::Sin:
    return std::sin(a);
  case Arithmetic::Cos:
    return std::cos(a);
  case Arithmetic::Tan:
    return std::tan(a);
  case Arithmetic::Asin:
    return std::asin(a);
  case Arithmetic::Acos:
    return std::acos(a);
  case Arithmetic::Atan:
    return std::atan(a);
  case Arithmetic::Sinh:
    return std::sinh(a);
  case Arithmetic::Cosh:
    return std::cosh(a);
  case Arithmetic::Tanh:
    return std::tanh(a);
  case Arithmetic::Asinh:
    return std::asinh(a);
  case Arithmetic::Acosh:
    return std::acosh(a);
  case Arithmetic::Atanh:
    return std::atanh(a);
  case Arithmetic::Add:
    return a + b;
  case Arithmetic::Sub:
    return a - b;
  case Arithmetic::Mul:
    return a * b;
  case Arithmetic::Div:
    return a / b;
  case Arithmetic::FloorDiv:
    return std::floor(a / b);
  case Arithmetic::Rem:
    return std::fmod(a, b);
  case Arithmetic::Mod: {
    T r = std::fmod(a, b);
    return r != 0 && (r < 0) != (b < 0) ? r + b : r;
  }
  case Arithmetic::Pow:
    return std::pow(a, b);
  case Arithmetic::Min:
    return combine(Combiner::Min, a, b);
  case Arithmetic::Max:
    return combine(Combiner::Max, a, b);
  default:
    llvm_unreachable("not a function of floats");
  }
}

static bool isDivision(Arithmetic function) {
  return llvm::is_contained(
      {Arithmetic::Div, Arithmetic::FloorDiv, Arithmetic::Rem, Arithmetic::Mod},
      function);
}

/// The result modulo 2^64. `b` is not zero.
template <typename T>
static uint64_t divide(Arithmetic function, T a, T b) {
  // Dividing the smallest integer by -1 would trap.
  bool negates = std::cmp_equal(b, -1);
  uint64_t quotient = negates ? -static_cast<uint64_t>(a) : a / b;
  T remainder = negates ? 0 : a % b;
  bool roundedUp =
      remainder != 0 && std::cmp_less(remainder, 0) != std::cmp_less(b, 0);
  if (function == Arithmetic::Div)
    return quotient;
  if (function == Arithmetic::FloorDiv)
    return roundedUp ? quotient - 1 : quotient;
  return function == Arithmetic::Mod && roundedUp ? remainder + b : remainder;
}

/// The result modulo 2^64.
template <typename T>
static uint64_t exponentiate(T base, T exponent) {
  // Only 1 and -1 have a whole reciprocal, which is the number itself.
  if (std::cmp_less(exponent, 0) && base != 1 && !std::cmp_equal(base, -1))
    return 0;
  uint64_t power = 1;
  auto square = static_cast<uint64_t>(base);
  for (auto bits = static_cast<uint64_t>(exponent); bits != 0; bits >>= 1) {
    if ((bits & 1) != 0)
      power *= square;
    square *= square;
  }
  return power;
}

/// The result modulo 2^64, for operands that are extended to 64 bits. A unary
/// function ignores `b`.
template <typename T>
static uint64_t applyToIntegers(Arithmetic function, T a, T b) {
  if (isDivision(function))
    return divide(function, a, b);
  auto x = static_cast<uint64_t>(a);
  auto y = static_cast<uint64_t>(b);
  switch (function) {
  case Arithmetic::Neg:
    return -x;
  case Arithmetic::Abs:
    return std::cmp_less(a, 0) ? -x : x;
  case Arithmetic::Sign:
    return std::cmp_less(a, 0) ? -1 : a != 0;
  case Arithmetic::Not:
    return ~x;
  case Arithmetic::Add:
    return x + y;
  case Arithmetic::Sub:
    return x - y;
  case Arithmetic::Mul:
    return x * y;
  case Arithmetic::Pow:
    return exponentiate(a, b);
  case Arithmetic::Min:
    return a < b ? x : y;
  case Arithmetic::Max:
    return a > b ? x : y;
  case Arithmetic::And:
    return x & y;
  case Arithmetic::Or:
    return x | y;
  case Arithmetic::Xor:
    return x ^ y;
  case Arithmetic::Shl:
    return y < 64 ? x << y : 0;
  case Arithmetic::Shr:
    if (y < 64)
      return a >> y;
    return std::cmp_less(a, 0) ? -1 : 0;
  default:
    llvm_unreachable("not a function of integers");
  }
}

/// Computes in `f32` and rounds to the operands' type.
static Expected<Tensor> applyToHalves(Arithmetic function,
                                      ArrayRef<Tensor> operands) {
  // The quotient is rounded to a half float before its floor is taken.
  if (function == Arithmetic::FloorDiv) {
    Expected<Tensor> quotient = ref::apply(Arithmetic::Div, operands);
    return quotient ? ref::apply(Arithmetic::Floor, *quotient)
                    : quotient.takeError();
  }
  SmallVector<Tensor, 2> singles;
  for (const Tensor &operand : operands) {
    Expected<Tensor> single = widenHalf(operand);
    if (!single)
      return single;
    singles.push_back(*single);
  }
  Expected<Tensor> result = ref::apply(function, singles);
  return result ? roundToHalf(*result, operands.front().getElementType())
                : result.takeError();
}

Expected<Tensor> apply(Arithmetic function, ArrayRef<Tensor> operands) {
  if (llvm::Error error = checkEqualSizes(operands))
    return error;
  const Tensor &lhs = operands.front();
  const Tensor &rhs = operands.back();
  ElementType type = lhs.getElementType();
  if (isHalf(type))
    return applyToHalves(function, operands);
  return withNativeType(type, [&]<typename T>(T) -> Expected<Tensor> {
    if constexpr (std::is_floating_point_v<T>) {
      return mapPairs<T>(type, lhs, rhs, [&](T a, T b) {
        return applyToFloats(function, a, b);
      });
    } else {
      if (isDivision(function))
        for (auto [offset, divisor] : llvm::enumerate(rhs.getElements<T>()))
          if (divisor == 0)
            return makeError("division by zero at element {}", offset);
      using Wide = std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>;
      return mapPairs<T>(type, lhs, rhs, [&](T a, T b) {
        uint64_t bits = applyToIntegers<Wide>(function, a, b);
        return static_cast<T>(type == ElementType::I1 ? bits & 1 : bits);
      });
    }
  });
}

template <typename T>
static bool holds(Predicate predicate, T a, T b) {
  switch (predicate) {
  case Predicate::Eq:
    return a == b;
  case Predicate::Ne:
    return a != b;
  case Predicate::Lt:
    return a < b;
  case Predicate::Le:
    return a <= b;
  case Predicate::Gt:
    return a > b;
  case Predicate::Ge:
    return a >= b;
  }
  llvm_unreachable("unknown predicate");
}

Expected<Tensor> compare(Predicate predicate, const Tensor &lhs,
                         const Tensor &rhs) {
  if (llvm::Error error = checkEqualSizes({lhs, rhs}))
    return error;
  Expected<Tensor> left = widenHalf(lhs);
  if (!left)
    return left;
  Expected<Tensor> right = widenHalf(rhs);
  if (!right)
    return right;
  return withNativeType(left->getElementType(), [&]<typename T>(T) {
    return mapPairs<T>(ElementType::I1, *left, *right, [&](T a, T b) {
      return static_cast<uint8_t>(holds(predicate, a, b));
    });
  });
}

Expected<Tensor> select(const Tensor &condition, const Tensor &onTrue,
                        const Tensor &onFalse) {
  if (llvm::Error error = checkEqualSizes({condition, onTrue, onFalse}))
    return error;
  return copyElements(
      onTrue.getElementType(), onTrue.getShape(), [&](Position at) {
        return locate(elementAt<uint8_t>(condition, at) ? onTrue : onFalse, at);
      });
}

} // namespace mlir::tx::ref

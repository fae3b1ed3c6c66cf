// Sizes as polynomials, so that equal ones are recognized however they are
// computed.

#ifndef TENSOR_OPT_DIALECT_TX_ANALYSIS_SIZEEXPR_H
#define TENSOR_OPT_DIALECT_TX_ANALYSIS_SIZEEXPR_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/OpDefinition.h"

#include <limits>
#include <optional>

namespace mlir::tx {

class ShapeRuleOpInterface;

/// Whether a scalar of this type can be read as a size: `index` or `i64`.
bool isSizeType(Type type);

/// Inclusive bounds on a signed value.
struct SizeBounds {
  int64_t min = std::numeric_limits<int64_t>::min();
  int64_t max = std::numeric_limits<int64_t>::max();
};

/// A polynomial over tensor dimensions and opaque `index` values. It may assume
/// that earlier ops succeeded, but never that a size is not 0. Arithmetic wraps
/// at 64 bits. Reading IR takes bounded time, and so may miss an equality.
class SizeExpr {
public:
  SizeExpr(int64_t constant = 0) : constant(constant) {}

  static SizeExpr get(OpFoldResult size);
  static SizeExpr getDim(Value tensor, int64_t axis);
  static SmallVector<SizeExpr, 4> getShape(Value tensor);
  /// A size of the op's result, without looking through its operands.
  static std::optional<SizeExpr> getFromOperands(ShapeRuleOpInterface op,
                                                 int64_t axis);

  std::optional<int64_t> getConstant() const;
  /// Whether the value is known to be at least 0.
  bool isNonNegative() const;
  /// The same, but for the polynomial over the integers, which does not wrap.
  bool hasNoNegativeTerm() const;
  /// Bounds on the polynomial over the integers, unless it may wrap.
  std::optional<SizeBounds> getExactBounds() const;
  /// Bounds on the wrapped value.
  SizeBounds getBounds() const {
    return getExactBounds().value_or(SizeBounds());
  }
  /// The `q` with `q * divisor == *this` as polynomials, if there is one.
  std::optional<SizeExpr> divideExactly(const SizeExpr &divisor) const;
  /// An attribute for a constant, else ops at the builder's insertion point.
  OpFoldResult materialize(OpBuilder &builder, Location loc) const;
  /// Null unless the polynomial is linear. `getExpr` takes a tensor and an
  /// axis, or a scalar.
  AffineExpr toAffineExpr(
      MLIRContext *context,
      function_ref<AffineExpr(Value, std::optional<int64_t>)> getExpr) const;
  size_t hash() const;

  friend SizeExpr operator+(const SizeExpr &lhs, const SizeExpr &rhs);
  friend SizeExpr operator-(const SizeExpr &lhs, const SizeExpr &rhs);
  friend SizeExpr operator*(const SizeExpr &lhs, const SizeExpr &rhs);
  /// Whether the two are known to be equal.
  friend bool operator==(const SizeExpr &lhs, const SizeExpr &rhs);

private:
  friend class SizeReader;

  /// Dimension `axis` of a tensor, or a scalar.
  struct Symbol {
    Value value;
    int64_t axis = 0;
    SizeBounds bounds;

    bool operator==(const Symbol &other) const {
      return value == other.value && axis == other.axis;
    }
  };
  using Monomial = SmallVector<Symbol, 2>;
  struct Term {
    int64_t coefficient;
    Monomial symbols;
  };

  /// Adds `lhs * rhs * symbols`, and returns whether a coefficient wrapped.
  bool addTerm(int64_t lhs, int64_t rhs, ArrayRef<Symbol> symbols);
  /// Adds `*this * coefficient * symbols` to `sum`, with the same result.
  bool addMultipleTo(SizeExpr &sum, int64_t coefficient,
                     ArrayRef<Symbol> symbols = {}) const;
  Term getLeadingTerm(ArrayRef<Symbol> order) const;
  static std::optional<SizeBounds> getProductBounds(Monomial symbols);

  int64_t constant;
  /// In order of appearance, which unlike that of pointers is reproducible.
  SmallVector<Term, 0> terms;
};

/// Whether `lhs <= rhs` is known, as signed values.
bool isKnownAtMost(const SizeExpr &lhs, const SizeExpr &rhs);
/// Whether `lhs < rhs` is known, as signed values.
bool isKnownBelow(const SizeExpr &lhs, const SizeExpr &rhs);

} // namespace mlir::tx

#endif // TENSOR_OPT_DIALECT_TX_ANALYSIS_SIZEEXPR_H

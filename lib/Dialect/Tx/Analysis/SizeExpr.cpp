// The algebra of size polynomials.

#include "tensor-opt/Dialect/Tx/Analysis/SizeExpr.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/AffineExpr.h"
#include "tensor-opt/Dialect/Tx/IR/Size.h"
#include "tensor-opt/Reference/Tensor.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>

using namespace mlir;
using namespace mlir::tx;

/// Removes each of `part` from `whole` once, or fails if one is missing.
template <typename List>
static bool removeAll(List &whole, const List &part) {
  for (const auto &element : part) {
    auto *found = llvm::find(whole, element);
    if (found == whole.end())
      return false;
    whole.erase(found);
  }
  return true;
}

bool SizeExpr::addTerm(int64_t lhs, int64_t rhs, ArrayRef<Symbol> symbols) {
  int64_t coefficient = 0;
  bool wrapped = llvm::MulOverflow(lhs, rhs, coefficient) != 0;
  auto addTo = [&](int64_t &sum) {
    wrapped |= llvm::AddOverflow(sum, coefficient, sum) != 0;
  };
  if (symbols.empty() || coefficient == 0) {
    addTo(constant);
    return wrapped;
  }
  Term *like = llvm::find_if(terms, [&](const Term &term) {
    return std::ranges::is_permutation(term.symbols, symbols);
  });
  if (like == terms.end()) {
    terms.push_back({coefficient, Monomial(symbols)});
    return wrapped;
  }
  addTo(like->coefficient);
  if (like->coefficient == 0)
    terms.erase(like);
  return wrapped;
}

bool SizeExpr::addMultipleTo(SizeExpr &sum, int64_t coefficient,
                             ArrayRef<Symbol> symbols) const {
  bool wrapped = sum.addTerm(constant, coefficient, symbols);
  for (const Term &term : terms) {
    Monomial product = term.symbols;
    llvm::append_range(product, symbols);
    wrapped |= sum.addTerm(term.coefficient, coefficient, product);
  }
  return wrapped;
}

namespace mlir::tx {
SizeExpr operator+(const SizeExpr &lhs, const SizeExpr &rhs) {
  SizeExpr sum = lhs;
  rhs.addMultipleTo(sum, 1);
  return sum;
}

SizeExpr operator-(const SizeExpr &lhs, const SizeExpr &rhs) {
  SizeExpr difference = lhs;
  rhs.addMultipleTo(difference, -1);
  return difference;
}

SizeExpr operator*(const SizeExpr &lhs, const SizeExpr &rhs) {
  if (lhs.terms.empty() && rhs.terms.empty())
    return static_cast<int64_t>(static_cast<uint64_t>(lhs.constant) *
                                static_cast<uint64_t>(rhs.constant));
  SizeExpr product;
  lhs.addMultipleTo(product, rhs.constant);
  for (const SizeExpr::Term &term : rhs.terms)
    lhs.addMultipleTo(product, term.coefficient, term.symbols);
  return product;
}

bool operator==(const SizeExpr &lhs, const SizeExpr &rhs) {
  if (lhs.constant != rhs.constant || lhs.terms.empty() || rhs.terms.empty())
    return lhs.constant == rhs.constant && lhs.terms.size() == rhs.terms.size();
  return std::ranges::is_permutation(
      lhs.terms, rhs.terms, [](const auto &a, const auto &b) {
        return a.coefficient == b.coefficient &&
               std::ranges::is_permutation(a.symbols, b.symbols);
      });
}
} // namespace mlir::tx

std::optional<int64_t> SizeExpr::getConstant() const {
  return terms.empty() ? std::optional(constant) : std::nullopt;
}

/// The greatest term in the lexicographic order of the exponents of `order`.
SizeExpr::Term SizeExpr::getLeadingTerm(ArrayRef<Symbol> order) const {
  if (terms.empty())
    return {constant, {}};
  return *llvm::max_element(terms, [&](const Term &lhs, const Term &rhs) {
    for (const Symbol &symbol : order)
      if (auto excess = llvm::count(lhs.symbols, symbol) -
                        llvm::count(rhs.symbols, symbol))
        return excess < 0;
    return false;
  });
}

std::optional<SizeExpr> SizeExpr::divideExactly(const SizeExpr &divisor) const {
  if (divisor == 0)
    return std::nullopt;
  if (terms.empty() && divisor.terms.empty() && divisor.constant > 0)
    return constant % divisor.constant == 0
               ? std::optional<SizeExpr>(constant / divisor.constant)
               : std::nullopt;
  SmallVector<Symbol, 4> order;
  for (const Term &term : llvm::concat<const Term>(terms, divisor.terms))
    llvm::append_range(order, term.symbols);

  // No coefficient wraps, so the quotient also holds over the integers.
  Term leading = divisor.getLeadingTerm(order);
  SizeExpr quotient;
  for (SizeExpr rest = *this; rest != 0;) {
    Term step = rest.getLeadingTerm(order);
    if (step.coefficient == std::numeric_limits<int64_t>::min() ||
        step.coefficient % leading.coefficient != 0 ||
        !removeAll(step.symbols, leading.symbols))
      return std::nullopt;
    int64_t coefficient = step.coefficient / leading.coefficient;
    quotient.addTerm(coefficient, 1, step.symbols);
    if (divisor.addMultipleTo(rest, -coefficient, step.symbols))
      return std::nullopt;
  }
  return quotient;
}

static std::optional<SizeBounds> multiply(std::optional<SizeBounds> lhs,
                                          SizeBounds rhs) {
  if (!lhs)
    return std::nullopt;
  SmallVector<int64_t, 4> corners;
  for (int64_t a : {lhs->min, lhs->max})
    for (int64_t b : {rhs.min, rhs.max})
      if (llvm::MulOverflow(a, b, corners.emplace_back()))
        return std::nullopt;
  return SizeBounds{*llvm::min_element(corners), *llvm::max_element(corners)};
}

std::optional<SizeBounds> SizeExpr::getProductBounds(Monomial symbols) {
  std::optional<SizeBounds> product = SizeBounds{1, 1};
  while (!symbols.empty()) {
    Symbol first = symbols.front();
    Monomial dims;
    int64_t most = kMaxSize;
    if (auto type = dyn_cast<RankedTensorType>(first.value.getType())) {
      for (auto [axis, size] : llvm::enumerate(type.getShape())) {
        if (ShapedType::isDynamic(size))
          dims.push_back({first.value, static_cast<int64_t>(axis), {}});
        else
          most = size == 0 ? 0 : most / size;
      }
    }
    // The number of elements bounds a product only if no other size can be 0.
    if (Monomial rest = symbols;
        !dims.empty() && most > 0 && removeAll(rest, dims)) {
      product = multiply(product, {0, most});
      symbols = rest;
    } else {
      product = multiply(product, first.bounds);
      symbols.erase(symbols.begin());
    }
  }
  return product;
}

std::optional<SizeBounds> SizeExpr::getExactBounds() const {
  SizeBounds sum = {constant, constant};
  for (const Term &term : terms) {
    std::optional<SizeBounds> bounds = multiply(
        getProductBounds(term.symbols), {term.coefficient, term.coefficient});
    if (!bounds || llvm::AddOverflow(sum.min, bounds->min, sum.min) ||
        llvm::AddOverflow(sum.max, bounds->max, sum.max))
      return std::nullopt;
  }
  return sum;
}

bool SizeExpr::isNonNegative() const { return getBounds().min >= 0; }

bool SizeExpr::hasNoNegativeTerm() const {
  return constant >= 0 && llvm::all_of(terms, [](const Term &term) {
           return term.coefficient > 0 &&
                  llvm::all_of(term.symbols, [](const Symbol &symbol) {
                    return symbol.bounds.min >= 0;
                  });
         });
}

/// Whether `rhs` is known to exceed `lhs` by at least `gap`, which is 0 or 1.
static bool exceedsBy(const SizeExpr &rhs, const SizeExpr &lhs, int64_t gap) {
  SizeBounds left = lhs.getBounds();
  SizeBounds right = rhs.getBounds();
  if (left.max < right.min || (gap == 0 && left.max == right.min))
    return true;
  // A wrapped difference that is not negative is exact, unless the true one is
  // below -2^63.
  int64_t least = 0;
  return !llvm::SubOverflow(right.min, left.max, least) &&
         (rhs - lhs).getBounds().min >= gap;
}

bool tx::isKnownAtMost(const SizeExpr &lhs, const SizeExpr &rhs) {
  return lhs == rhs || exceedsBy(rhs, lhs, 0);
}

bool tx::isKnownBelow(const SizeExpr &lhs, const SizeExpr &rhs) {
  return exceedsBy(rhs, lhs, 1);
}

OpFoldResult SizeExpr::materialize(OpBuilder &builder, Location loc) const {
  SizeBuilder b(builder, loc);
  auto getSymbol = [&](const Symbol &symbol) {
    Type type = symbol.value.getType();
    if (isa<TensorType>(type))
      return b.getDim(symbol.value, symbol.axis);
    return b.get(type.isIndex()
                     ? symbol.value
                     : builder.createOrFold<arith::IndexCastOp>(
                           loc, builder.getIndexType(), symbol.value));
  };
  auto getProduct = [&](const Term &term, Size coefficient) {
    Size product = 1;
    for (const Symbol &symbol : term.symbols)
      product = product * getSymbol(symbol);
    return product * coefficient;
  };

  Size sum = 0;
  for (const Term &term : terms)
    if (term.coefficient > 0)
      sum = sum + getProduct(term, term.coefficient);
  sum = sum + constant;
  for (const Term &term : terms)
    if (term.coefficient < 0)
      sum = sum - getProduct(term, -Size(term.coefficient));
  return toOpFoldResult(builder.getContext(), sum);
}

AffineExpr SizeExpr::toAffineExpr(
    MLIRContext *context,
    function_ref<AffineExpr(Value, std::optional<int64_t>)> getExpr) const {
  AffineExpr sum = getAffineConstantExpr(constant, context);
  for (const Term &term : terms) {
    if (term.symbols.size() != 1)
      return {};
    const Symbol &symbol = term.symbols.front();
    bool isDim = isa<TensorType>(symbol.value.getType());
    sum = sum + term.coefficient *
                    getExpr(symbol.value,
                            isDim ? std::optional(symbol.axis) : std::nullopt);
  }
  return sum;
}

// Sums, since the order of terms and symbols means nothing.
size_t SizeExpr::hash() const {
  size_t sum = llvm::hash_value(constant);
  for (const Term &term : terms) {
    size_t symbols = 0;
    for (const Symbol &symbol : term.symbols)
      symbols += llvm::hash_combine(symbol.value, symbol.axis);
    sum += llvm::hash_combine(term.coefficient, symbols);
  }
  return sum;
}

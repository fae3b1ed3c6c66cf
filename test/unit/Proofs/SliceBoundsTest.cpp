// Proofs about the arithmetic that SliceBounds.h emits, for all sizes and all
// 64-bit bounds and strides.

#include "Prover.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "tensor-opt/Dialect/Tx/IR/SliceBounds.h"
#include "tensor-opt/Reference/Tensor.h"
#include "gtest/gtest.h"

#include <limits>
#include <optional>
#include <string>
#include <vector>

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::test;

static constexpr int64_t kLowest = std::numeric_limits<int64_t>::min();
static constexpr int64_t kHighest = std::numeric_limits<int64_t>::max();

namespace {

/// How a number reaches the code under proof, which treats constants apart.
struct Operand {
  enum Kind : uint8_t { Constant, RunTime, Open };

  Operand(int64_t constant) : kind(Constant), constant(constant) {}
  Operand(int constant) : Operand(int64_t(constant)) {}
  explicit Operand(Kind kind) : kind(kind) {}

  std::optional<Size> create(Prover &prover, const char *name) const {
    if (kind == Open)
      return std::nullopt;
    return kind == RunTime ? prover.addOperand(name) : Size(constant);
  }

  std::string str() const {
    if (kind == Constant)
      return std::to_string(constant);
    return kind == Open ? "open" : "?";
  }

  Kind kind;
  int64_t constant = 0;
};

using Operands = std::vector<Operand>;

struct RangeTerms {
  RangeTerms(z3::expr start, z3::expr size, z3::expr stride)
      : start(std::move(start)), size(std::move(size)),
        stride(std::move(stride)) {}
  RangeTerms(Prover &prover, const SliceRange &range)
      : start(prover.getTerm(range.start)), size(prover.getTerm(range.size)),
        stride(prover.getTerm(range.stride)) {}

  z3::expr at(const z3::expr &k) const { return start + k * stride; }

  /// The definition of `tx.slice`, given the lemma below.
  z3::expr isValid(const z3::expr &n) const {
    z3::expr last = at(size - 1);
    return size >= 0 && stride != 0 &&
           z3::implies(size > 0,
                       0 <= start && start < n && 0 <= last && last < n);
  }

  /// That index `k` lies between the first and the last. The solver would not
  /// think of this by itself.
  z3::expr getLemma(const z3::expr &k) const {
    z3::expr last = at(size - 1);
    return z3::implies(0 <= k && k < size,
                       z3::ite(stride > 0, start <= at(k) && at(k) <= last,
                               last <= at(k) && at(k) <= start));
  }

  z3::expr start, size, stride;
};

/// Whether a negative bound counts from the end, as it does in NumPy.
enum class Definition : uint8_t { Right, WithoutWrapping };

class SliceBounds : public testing::Test {
protected:
  SliceBounds() { context.loadDialect<arith::ArithDialect>(); }

  Size addLength(Prover &prover, Operand operand) {
    Size n = *operand.create(prover, "n");
    prover.assume(prover.getTerm(n) >= 0 &&
                  prover.getTerm(n) <= z3.int_val(kMaxSize));
    return n;
  }

  std::string proveNormalization(Operand length, Operand from, Operand to,
                                 Operand step,
                                 Definition definition = Definition::Right);
  void proveComposition(Operand innerStride, Operand outerStride,
                        Operand outerSize);

  MLIRContext context{MLIRContext::Threading::DISABLED};
  z3::context z3;
};

} // namespace

static const Operand kRunTime(Operand::RunTime);
static const Operand kOpen(Operand::Open);

std::string SliceBounds::proveNormalization(Operand length, Operand from,
                                            Operand to, Operand step,
                                            Definition definition) {
  Prover prover(context, z3);
  Size size = addLength(prover, length);
  std::optional<Size> begin = from.create(prover, "begin");
  std::optional<Size> end = to.create(prover, "end");
  Size stride = *step.create(prover, "stride");
  RangeTerms range(prover, normalizeRange(size, begin, end, stride));
  // This holds for a zero stride too, which is passed on to be refused.
  if (std::string verdict = prover.proveNoOverflow(); verdict != "proved")
    return "no overflow: " + verdict;

  // The definition walks from the first index that is on the axis and not
  // before `begin`, and stops at `end` or when it leaves the axis.
  z3::expr n = prover.getTerm(size);
  z3::expr s = prover.getTerm(stride);
  auto resolve = [&](Size bound) {
    z3::expr term = prover.getTerm(bound);
    return definition == Definition::Right ? z3::ite(term < 0, term + n, term)
                                           : term;
  };
  z3::expr first = z3::ite(s > 0, z3.int_val(0), n - 1);
  if (begin)
    first = z3::ite(s > 0, z3::max(first, resolve(*begin)),
                    z3::min(first, resolve(*begin)));
  z3::expr k = z3.int_const("k");
  z3::expr index = first + k * s;
  z3::expr isSelected = 0 <= index && index < n;
  if (end)
    isSelected =
        isSelected && z3::ite(s > 0, index<resolve(*end), index> resolve(*end));

  prover.assume(k >= 0);
  prover.useDivisionLemmas(k, s);
  const std::pair<const char *, z3::expr> claims[] = {
      {"first index",
       range.size >= 0 && (s == 0) == (range.stride == 0) &&
           z3::implies(s != 0 && range.size > 0, range.start == first) &&
           z3::implies(range.size > 1, range.stride == s)},
      {"forward size", z3::implies(s > 0, (k < range.size) == isSelected)},
      {"backward size", z3::implies(s < 0, (k < range.size) == isSelected)},
      {"indices in bounds",
       z3::implies(s != 0 && k < range.size,
                   range.at(k) == index && 0 <= index && index < n)}};
  for (const auto &[name, claim] : claims)
    if (std::string verdict = prover.prove(claim); verdict != "proved")
      return name + (": " + verdict);
  return "proved";
}

/// Tries to refute `claim` among real numbers, for which products are
/// decidable. Of integers it uses only that the `pairs` are equal or at least 1
/// apart.
static z3::check_result
findRealCounterexample(const z3::expr &claim,
                       ArrayRef<std::pair<z3::expr, z3::expr>> pairs) {
  z3::solver solver(claim.ctx(), "QF_NRA");
  solver.set("timeout", kTimeoutMilliseconds);
  for (const auto &[x, y] : pairs)
    solver.add(x == y || x >= y + 1 || y >= x + 1);
  solver.add(!claim);
  return solver.check();
}

TEST_F(SliceBounds, DivisionLemmaHolds) {
  z3::expr a = z3.real_const("a"), b = z3.real_const("b");
  z3::expr q = z3.real_const("q"), count = z3.real_const("count");
  z3::expr zero = z3.real_val(0);
  z3::expr isDivision = a >= 0 && b > 0;
  z3::expr claim = z3::implies(
      z3::implies(isDivision, q * b <= a && a < q * b + b),
      z3::implies(isDivision, 0 <= q && q <= a) &&
          Division{a, b, q}.getLemma(count, z3.real_const("stride")));
  EXPECT_EQ(findRealCounterexample(
                claim, {{count, q}, {count, zero}, {q, zero}, {b, zero}}),
            z3::unsat);
}

TEST_F(SliceBounds, RangeLemmaHolds) {
  RangeTerms range(z3.real_const("start"), z3.real_const("size"),
                   z3.real_const("stride"));
  z3::expr k = z3.real_const("k");
  EXPECT_EQ(findRealCounterexample(range.getLemma(k), {{k, range.size}}),
            z3::unsat);
}

TEST_F(SliceBounds, NormalizesRunTimeOperands) {
  for (Operand n : {kRunTime, Operand(0), Operand(1), Operand(kMaxSize)})
    for (Operand begin : {kRunTime, kOpen})
      for (Operand end : {kRunTime, kOpen})
        EXPECT_EQ(proveNormalization(n, begin, end, kRunTime), "proved")
            << begin.str() << ":" << end.str() << " of " << n.str();
}

TEST_F(SliceBounds, NormalizesConstantStrides) {
  for (Operand stride : Operands{1, -1, 2, -3, kLowest, kHighest})
    for (Operand begin : {kRunTime, kOpen})
      for (Operand end : {kRunTime, kOpen})
        EXPECT_EQ(proveNormalization(kRunTime, begin, end, stride), "proved")
            << begin.str() << ":" << end.str() << ":" << stride.str();
}

// The bounds lie on both sides of each threshold at which one counts as open.
TEST_F(SliceBounds, NormalizesConstantBounds) {
  for (Operand bound : Operands{kLowest, -kMaxSize - 1, -kMaxSize, -2, -1, 0, 1,
                                kMaxSize - 1, kMaxSize, kHighest})
    for (Operand other : {kRunTime, kOpen})
      for (Operand stride : Operands{1, -1, 2, -2})
        for (auto [begin, end] :
             {std::pair(bound, other), std::pair(other, bound)})
          EXPECT_EQ(proveNormalization(kRunTime, begin, end, stride), "proved")
              << begin.str() << ":" << end.str() << ":" << stride.str();
}

void SliceBounds::proveComposition(Operand innerStride, Operand outerStride,
                                   Operand outerSize) {
  SCOPED_TRACE(testing::Message()
               << "strides " << innerStride.str() << " and "
               << outerStride.str() << ", size " << outerSize.str());
  Prover prover(context, z3);
  z3::expr n = prover.getTerm(addLength(prover, kRunTime));
  SliceRange first = {prover.addOperand("innerStart"),
                      prover.addOperand("innerSize"),
                      *innerStride.create(prover, "innerStride")};
  SliceRange second = {prover.addOperand("outerStart"),
                       *outerSize.create(prover, "outerSize"),
                       *outerStride.create(prover, "outerStride")};
  RangeTerms inner(prover, first), outer(prover, second);
  RangeTerms composed(prover, composeRanges(first, second));
  prover.assume(inner.isValid(n) && outer.isValid(inner.size));
  ASSERT_TRUE(prover.isSatisfiable());

  z3::expr last = outer.size - 1;
  z3::expr one = z3.int_val(1);
  prover.assume(outer.getLemma(one));
  for (const z3::expr &k : {outer.start, outer.at(one), outer.at(last)})
    prover.assume(inner.getLemma(k));
  auto selectsSame = [&](const z3::expr &k) {
    return z3::implies(0 <= k && k <= last,
                       composed.at(k) == inner.at(outer.at(k)));
  };
  EXPECT_EQ(prover.prove(selectsSame(z3.int_const("k"))), "proved");
  // Nothing was assumed of `k`, so the claim holds for any term.
  prover.assume(selectsSame(one) && selectsSame(last));
  EXPECT_EQ(prover.prove(composed.size == outer.size), "proved");
  EXPECT_EQ(prover.prove(composed.isValid(n)), "proved");
  EXPECT_EQ(prover.proveNoOverflow(), "proved");
}

TEST_F(SliceBounds, ComposesRunTimeOperands) {
  for (Operand size : Operands{kRunTime, 0, 1})
    proveComposition(kRunTime, kRunTime, size);
}

// The products of these strides fit, overflow, or are exactly -2^63.
TEST_F(SliceBounds, ComposesConstantStrides) {
  const Operand strides[] = {kRunTime, 1, -2, int64_t(1) << 62, kLowest};
  for (Operand inner : strides)
    for (Operand outer : strides)
      proveComposition(inner, outer, kRunTime);
}

TEST_F(SliceBounds, ChecksAcceptExactlyTheValidRanges) {
  for (Operand stride : Operands{kRunTime, 1, -1, 3, kLowest}) {
    for (Operand size : Operands{kRunTime, 0, 1, 2}) {
      SCOPED_TRACE(testing::Message() << size.str() << " by " << stride.str());
      Prover prover(context, z3);
      Size n = addLength(prover, kRunTime);
      SliceRange range = {prover.addOperand("start"),
                          *size.create(prover, "size"),
                          *stride.create(prover, "stride")};
      requireInBounds(prover.getSizeBuilder(), range, n, /*axis=*/0);
      EXPECT_EQ(prover.proveNoOverflow(), "proved");
      RangeTerms terms(prover, range);
      prover.useDivisionLemmas(terms.size - 1, terms.stride);
      z3::expr isValid = terms.isValid(prover.getTerm(n));
      z3::expr isAccepted = prover.getRequirements();
      EXPECT_EQ(prover.prove(z3::implies(isAccepted, isValid)), "proved");
      EXPECT_EQ(prover.prove(z3::implies(isValid, isAccepted)), "proved");
    }
  }
}

TEST_F(SliceBounds, RefutesAWrongDefinition) {
  std::string verdict = proveNormalization(kRunTime, kRunTime, kRunTime, 1,
                                           Definition::WithoutWrapping);
  EXPECT_TRUE(StringRef(verdict).contains("refuted")) << verdict;
}

TEST_F(SliceBounds, RefutesAnOverflow) {
  Prover prover(context, z3);
  // Negation overflows for one value alone.
  (void)-prover.addOperand("stride");
  std::string verdict = prover.proveNoOverflow();
  EXPECT_TRUE(StringRef(verdict).contains("9223372036854775808")) << verdict;
}

// Proves claims about the `arith` ops that a `SizeBuilder` emits.

#ifndef TENSOR_OPT_TEST_UNIT_PROOFS_PROVER_H
#define TENSOR_OPT_TEST_UNIT_PROOFS_PROVER_H

#include "mlir/IR/Builders.h"
#include "tensor-opt/Dialect/Tx/IR/Size.h"

#include <string>
#include <vector>
#include <z3++.h>

namespace mlir::tx::test {

inline constexpr unsigned kTimeoutMilliseconds = 60'000;

/// An unsigned division, as terms.
struct Division {
  /// What follows for `count * stride` from this being a division. It is linear
  /// in that product, which spares the solver from reasoning about products.
  z3::expr getLemma(const z3::expr &count, const z3::expr &stride) const;

  z3::expr dividend, divisor, quotient;
};

/// Values are unbounded integers, since 64-bit vectors stall the solver. That
/// is exact as long as no op overflows, which `proveNoOverflow` shows.
class Prover {
public:
  Prover(MLIRContext &context, z3::context &z3);

  /// A run-time value, which may be any 64-bit integer.
  Size addOperand(const char *name);
  SizeBuilder &getSizeBuilder() { return sizes; }

  z3::expr getTerm(Size size);
  /// Whether all requirements that were left to run time hold.
  z3::expr getRequirements();

  void assume(const z3::expr &fact) { facts.push_back(fact); }

  /// Assumes the lemma of each division so far. The solver knows nothing else
  /// of a quotient but that it is at most the dividend.
  void useDivisionLemmas(const z3::expr &count, const z3::expr &stride);

  /// "proved", "refuted by <values>" or "unknown: <reason>". A proved claim
  /// serves the later ones as a lemma.
  std::string prove(const z3::expr &claim);

  /// Proves that no op overflows or divides by zero, given the requirements
  /// that were checked before it.
  std::string proveNoOverflow();

  /// Whether some values meet the assumptions. Otherwise all claims hold.
  bool isSatisfiable();

private:
  z3::expr getTerm(Value value);
  z3::expr translate(Operation *op);
  z3::expr isInt64(const z3::expr &term);
  z3::solver makeSolver();

  z3::context &z3;
  Block block;
  OpBuilder builder;
  SizeBuilder sizes;
  DenseMap<Value, z3::expr> terms;
  std::vector<Division> divisions;
  z3::expr_vector facts{z3};
  z3::expr_vector requirements{z3};
  z3::expr_vector obligations{z3};
};

} // namespace mlir::tx::test

#endif // TENSOR_OPT_TEST_UNIT_PROOFS_PROVER_H

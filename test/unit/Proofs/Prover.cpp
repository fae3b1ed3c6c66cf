// Proves claims about the `arith` ops that a `SizeBuilder` emits.

#include "Prover.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Support/DebugStringHelper.h"

#include <limits>

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::test;

z3::expr Division::getLemma(const z3::expr &count,
                            const z3::expr &stride) const {
  z3::expr product = count * stride;
  z3::expr fits = count <= quotient;
  z3::expr isDivision = dividend >= 0 && divisor > 0;
  return z3::implies(isDivision, (dividend < divisor) == (quotient == 0)) &&
         z3::implies(isDivision && divisor == stride,
                     fits == (product <= dividend)) &&
         z3::implies(isDivision && divisor == -stride,
                     fits == (-product <= dividend)) &&
         z3::implies(count == 0, product == 0) &&
         z3::implies(count > 0 && stride > 0, product >= stride) &&
         z3::implies(count > 0 && stride < 0, product <= stride);
}

Prover::Prover(MLIRContext &context, z3::context &z3)
    : z3(z3), builder(&context),
      sizes(builder, builder.getUnknownLoc(),
            [this](Value condition, StringRef, ValueRange) {
              requirements.push_back(getTerm(condition));
            }) {
  builder.setInsertionPointToEnd(&block);
}

z3::expr Prover::isInt64(const z3::expr &term) {
  return term >= z3.int_val(std::numeric_limits<int64_t>::min()) &&
         term <= z3.int_val(std::numeric_limits<int64_t>::max());
}

Size Prover::addOperand(const char *name) {
  Value value =
      block.addArgument(builder.getIndexType(), builder.getUnknownLoc());
  z3::expr term = z3.int_const(name);
  assume(isInt64(term));
  terms.try_emplace(value, term);
  return sizes.get(value);
}

z3::expr Prover::translate(Operation *op) {
  if (auto constant = dyn_cast<arith::ConstantOp>(op)) {
    auto value = cast<IntegerAttr>(constant.getValue());
    return value.getType().isIndex() ? z3.int_val(value.getInt())
                                     : z3.bool_val(value.getInt() != 0);
  }
  auto oblige = [&](const z3::expr &condition) {
    obligations.push_back(z3::implies(getRequirements(), condition));
  };
  auto fitting = [&](const z3::expr &result) {
    oblige(isInt64(result));
    return result;
  };
  z3::expr a = getTerm(op->getOperand(0));
  z3::expr b = getTerm(op->getOperand(1));
  if (isa<arith::AddIOp>(op))
    return fitting(a + b);
  if (isa<arith::SubIOp>(op))
    return fitting(a - b);
  if (isa<arith::MulIOp>(op))
    return fitting(a * b);
  if (isa<arith::MinSIOp>(op))
    return z3::ite(a < b, a, b);
  if (isa<arith::MaxSIOp>(op))
    return z3::ite(a < b, b, a);
  if (isa<arith::AndIOp>(op))
    return a && b;
  if (isa<arith::OrIOp>(op))
    return a || b;
  if (isa<arith::SelectOp>(op))
    return z3::ite(a, b, getTerm(op->getOperand(2)));
  if (isa<arith::DivUIOp>(op)) {
    // The quotient of a negative number, read as unsigned, is left arbitrary.
    z3::expr q = z3.int_const(("q" + std::to_string(terms.size())).c_str());
    oblige(b > 0);
    assume(isInt64(q));
    assume(z3::implies(a >= 0 && b > 0, q >= 0 && q <= a));
    divisions.push_back({a, b, q});
    return q;
  }
  if (auto compare = dyn_cast<arith::CmpIOp>(op)) {
    switch (compare.getPredicate()) {
    case arith::CmpIPredicate::eq:
      return a == b;
    case arith::CmpIPredicate::ne:
      return a != b;
    case arith::CmpIPredicate::slt:
      return a < b;
    case arith::CmpIPredicate::sle:
      return a <= b;
    case arith::CmpIPredicate::sgt:
      return a > b;
    case arith::CmpIPredicate::sge:
      return a >= b;
    default:
      break;
    }
  }
  llvm::report_fatal_error("no integer term for " + Twine(debugString(*op)));
}

z3::expr Prover::getTerm(Value value) {
  if (auto known = terms.find(value); known != terms.end())
    return known->second;
  z3::expr term = translate(value.getDefiningOp());
  terms.try_emplace(value, term);
  return term;
}

z3::expr Prover::getTerm(Size size) {
  if (std::optional<int64_t> constant = size.getConstant())
    return z3.int_val(*constant);
  return getTerm(size.getValue());
}

z3::expr Prover::getRequirements() { return z3::mk_and(requirements); }

void Prover::useDivisionLemmas(const z3::expr &count, const z3::expr &stride) {
  for (const Division &division : divisions)
    assume(division.getLemma(count, stride));
}

z3::solver Prover::makeSolver() {
  z3::solver solver(z3, z3::solver::simple());
  solver.set("timeout", kTimeoutMilliseconds);
  solver.add(facts);
  return solver;
}

std::string Prover::prove(const z3::expr &claim) {
  z3::solver solver = makeSolver();
  solver.add(!claim);
  z3::check_result result = solver.check();
  if (result == z3::sat)
    return std::string("refuted by ") +
           Z3_model_to_string(z3, solver.get_model());
  if (result == z3::unknown)
    return "unknown: " + solver.reason_unknown();
  assume(claim);
  return "proved";
}

std::string Prover::proveNoOverflow() {
  // Ops that no claim mentions must not divide by zero either.
  for (Operation &op : block)
    getTerm(op.getResult(0));
  return prove(z3::mk_and(obligations));
}

bool Prover::isSatisfiable() { return makeSolver().check() == z3::sat; }

// Checks the rewrites that happen in a context against the interpreter.

#ifndef TENSOR_OPT_CHECK_REWRITECHECKER_H
#define TENSOR_OPT_CHECK_REWRITECHECKER_H

#include "mlir/IR/MLIRContext.h"
#include "mlir/Support/LLVM.h"

#include <cstdint>
#include <map>
#include <string>

namespace mlir::tx {

/// What became of the applications of one rule.
struct RuleTally {
  int64_t passed = 0;
  int64_t failed = 0;
  /// By reason.
  std::map<std::string, int64_t> unchecked;
};

/// Runs what each pattern, fold or pass changed inside a function, before and
/// after, on the same inputs. Ops of other dialects take part if they implement
/// `EvaluateOpInterface`.
class RewriteChecker {
public:
  /// The first fault of each rule goes to `faults` at once, as IR that parses.
  explicit RewriteChecker(raw_ostream &faults, uint64_t seed = 0)
      : faults(faults), seed(seed) {}

  /// Becomes the action handler of `context`, and turns its threads off. The
  /// checker must outlive the passes that run there.
  void attach(MLIRContext &context);

  const std::map<std::string, RuleTally> &getTallies() const { return tallies; }
  bool hasFaults() const;

  /// The totals, and a line for each rule.
  void printSummary(raw_ostream &os) const;

private:
  class Handler;

  raw_ostream &faults;
  uint64_t seed;
  std::map<std::string, RuleTally> tallies;
};

/// The name under which a pattern with this debug name is reported.
std::string getRuleName(StringRef debugName);

} // namespace mlir::tx

#endif // TENSOR_OPT_CHECK_REWRITECHECKER_H

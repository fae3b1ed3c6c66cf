// Value numbering of sizes, by their polynomials and by checked equalities.

#ifndef TENSOR_OPT_LIB_DIALECT_TX_ANALYSIS_SIZENUMBERING_H
#define TENSOR_OPT_LIB_DIALECT_TX_ANALYSIS_SIZENUMBERING_H

#include "mlir/IR/PatternMatch.h"
#include "tensor-opt/Dialect/Tx/Analysis/SizeExpr.h"
#include "llvm/ADT/DenseMap.h"

#include <unordered_map>

namespace mlir::tx {

/// The sizes that the ops of a block have seen so far.
class SizeNumbering {
public:
  /// Of two sizes that are checked to be equal, the one of higher `rank` stands
  /// for both, unless that is 0.
  explicit SizeNumbering(int (*rank)(Value)) : rank(rank) {}

  /// Notes a value that is available from here on.
  void define(Value size);
  /// Notes that `condition` holds from here on.
  void assume(Value condition);
  /// Makes `leader`, which is new, stand for `value` from here on.
  void equate(Value value, Value leader) { successors[value] = leader; }
  /// Replaces each operand of `op` by the value that stands for it. Returns
  /// whether one changed.
  bool useLeaders(RewriterBase &rewriter, Operation *op);

private:
  struct Hash {
    size_t operator()(const SizeExpr &size) const { return size.hash(); }
  };

  Value getLeader(Value size);

  int (*rank)(Value);
  std::unordered_map<SizeExpr, Value, Hash> firsts;
  DenseMap<Value, Value> successors;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_DIALECT_TX_ANALYSIS_SIZENUMBERING_H

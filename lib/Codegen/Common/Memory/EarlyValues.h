// What a function can compute and check before it reads any element.

#ifndef TENSOR_OPT_LIB_CODEGEN_COMMON_MEMORY_EARLYVALUES_H
#define TENSOR_OPT_LIB_CODEGEN_COMMON_MEMORY_EARLYVALUES_H

#include "mlir/IR/Block.h"
#include "mlir/IR/Operation.h"
#include "llvm/ADT/DenseSet.h"

namespace mlir::tx {

/// The ops of a function's block that need only its arguments, their shapes
/// and facts about the machine.
class EarlyValues {
public:
  explicit EarlyValues(Block &body);

  bool isEarly(Value value) const;

  /// Moves the early ops between `first` and `last` before `first`. They keep
  /// their order, so a size still comes after the checks that guard it.
  void hoist(Operation *first, Operation *last) const;

private:
  bool needsOnlyEarlyValues(Operation *op) const;

  Block &body;
  DenseSet<Operation *> ops;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_COMMON_MEMORY_EARLYVALUES_H

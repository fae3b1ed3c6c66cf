// What an op on small integer tensors does to single entries. Importers and
// rewrites both turn such ops into arithmetic on sizes.

#ifndef TENSOR_OPT_LIB_DIALECT_TX_ANALYSIS_ENTRIES_H
#define TENSOR_OPT_LIB_DIALECT_TX_ANALYSIS_ENTRIES_H

#include "tensor-opt/Dialect/Tx/IR/Size.h"
#include "tensor-opt/Reference/Modes.h"
#include "tensor-opt/Reference/Tensor.h"

namespace mlir::tx {

/// Whether `value` is a scalar, or a static tensor that could list two amounts
/// for each axis of another.
bool isSmall(Value value);

/// Whether the elements of `tensor` are `i32` or `i64`.
bool holdsSizes(Value tensor);

/// The operands whose entries `op` only moves. Empty for any other op, or if a
/// remaining operand is not constant.
OperandRange getMovedOperands(Operation *op);

/// Runs `op` on the reference: on `leading`, then on its remaining operands,
/// which are constants.
llvm::Expected<Tensor> evaluateWith(Operation *op,
                                    SmallVector<Tensor> leading = {});

/// The result's entries, given those of all moved operands in one list.
llvm::Expected<SmallVector<OpFoldResult>>
moveEntries(Operation *op, ArrayRef<OpFoldResult> entries);

Condition compareSizes(Predicate predicate, Size lhs, Size rhs);

/// An entry of an arithmetic op, from those of its first and last operand.
/// Gives nothing for an op that has no form on sizes, and for a division unless
/// it `isNatural`: `x >= 0` and `y > 0`.
std::optional<Size> computeSize(Operation *op, Size x, Size y, bool isNatural);

/// `size`, wrapped to the integer type `type`.
OpFoldResult sizeToEntry(OpBuilder &builder, Location loc, Size size,
                         Type type);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_DIALECT_TX_ANALYSIS_ENTRIES_H

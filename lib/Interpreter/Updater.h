// Runs `tx.insert_slice` in place, so that filling a list takes linear time.

#ifndef TENSOR_OPT_LIB_INTERPRETER_UPDATER_H
#define TENSOR_OPT_LIB_INTERPRETER_UPDATER_H

#include "tensor-opt/Dialect/Tx/IR/Tx.h"
#include "llvm/ADT/DenseMap.h"

#include <memory>

namespace mlir::tx {

/// Writes only to its own earlier results, since an input or a constant may
/// have an owner that no count shows.
class Updater {
public:
  /// Works in place if `operands` holds the last reference to the input.
  llvm::Expected<SmallVector<Tensor>> run(InsertSliceOp op,
                                          ArrayRef<Tensor> operands);

private:
  /// Who shares the elements at each address that this has filled.
  DenseMap<const std::byte *, std::weak_ptr<Tensor>> sharers;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_INTERPRETER_UPDATER_H

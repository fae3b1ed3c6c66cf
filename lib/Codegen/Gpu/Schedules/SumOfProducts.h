// A kernel's sum of products, read as a matrix product. Its rows are the loops
// on which only one factor depends, and its columns are those of the other.

#ifndef TENSOR_OPT_LIB_CODEGEN_GPU_SCHEDULES_SUMOFPRODUCTS_H
#define TENSOR_OPT_LIB_CODEGEN_GPU_SCHEDULES_SUMOFPRODUCTS_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::tx {

/// `total = add(total, multiply(rows, columns))`, or with operands swapped.
struct SumOfProducts {
  struct Factor {
    Value value;
    /// What it is computed from, inside the loop and before it.
    SmallVector<Operation *> ops;
    /// The kernel's loops on which it alone depends, in ascending order.
    SmallVector<size_t> loops;
  };

  scf::ForOp loop;
  Operation *add;
  Operation *multiply;
  Factor rows;
  /// Has the innermost loop, so that a thread's neighbours are stored together.
  Factor columns;
  /// The number of steps, which depends on neither rows nor columns.
  Factor end;
};

/// Absent if there are no rows or no columns, or if folding has left `loop`
/// with another form than the conversion gave it.
std::optional<SumOfProducts> matchSumOfProducts(linalg::GenericOp kernel,
                                                scf::ForOp loop);

/// Whether the factor goes on in memory along its rows or columns, and not
/// along the steps.
bool liesAlongSide(linalg::GenericOp kernel,
                   const SumOfProducts::Factor &factor);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_GPU_SCHEDULES_SUMOFPRODUCTS_H

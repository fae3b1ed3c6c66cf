// The kernel that runs on a product's sums while they are in the cache.

#ifndef TENSOR_OPT_LIB_CODEGEN_CPU_PRODUCTS_EPILOGUE_H
#define TENSOR_OPT_LIB_CODEGEN_CPU_PRODUCTS_EPILOGUE_H

#include "IndexEmitter.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::tx {

/// A rectangle of a product's result, whose rows are all axes but the last.
struct SumBlock {
  /// Has two axes, and the rectangle at its start.
  Value sums;
  Size firstRow;
  Size endRow;
  Size firstColumn;
  Size columns;
};

class Epilogue {
public:
  /// The kernel that alone reads the result of `product`, each element in its
  /// own iteration, if the product can wait for it. A remark tells why not.
  static std::optional<Epilogue> find(linalg::GenericOp product);

  /// A new kernel that copies the result to its place.
  static Epilogue createCopy(linalg::GenericOp product);

  linalg::GenericOp getKernel() const { return kernel; }

  /// Emits the iterations that read `block`. `shape` is that of the kernel.
  void emit(IndexEmitter &e, ArrayRef<Size> shape, const SumBlock &block);

  /// Erases the kernel and the product's result, once the product is gone.
  void erase();

private:
  void emitRow(IndexEmitter &e, Shape position, Size row,
               const SumBlock &block);

  linalg::GenericOp kernel;
  /// The allocation of the result, and then its views.
  SmallVector<Value> buffers;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_CPU_PRODUCTS_EPILOGUE_H

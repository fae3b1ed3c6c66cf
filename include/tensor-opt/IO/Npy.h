// NumPy's `.npy` format.

#ifndef TENSOR_OPT_IO_NPY_H
#define TENSOR_OPT_IO_NPY_H

#include "tensor-opt/Reference/Tensor.h"
#include "llvm/Support/raw_ostream.h"

namespace mlir::tx {

/// Reads formats 1 to 3, in either axis order and byte order. NumPy has no
/// `bf16`, and saves that of `ml_dtypes` as two raw bytes, `V2`.
llvm::Expected<Tensor> decodeNpy(llvm::StringRef bytes);

llvm::Error encodeNpy(const Tensor &tensor, llvm::raw_ostream &os);

} // namespace mlir::tx

#endif // TENSOR_OPT_IO_NPY_H

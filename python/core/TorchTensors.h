// The quick way to a PyTorch tensor's elements: DLPack's C exchange API.

#ifndef TENSOR_OPT_PYTHON_CORE_TORCHTENSORS_H
#define TENSOR_OPT_PYTHON_CORE_TORCHTENSORS_H

#include "Dlpack.h"

namespace mlir::tx::python {

/// Null unless `value` is a plain tensor or parameter whose values lie densely
/// in the CPU's or CUDA's memory. Python copies or refuses the others.
OwnedDlpack exportDenseTensor(nb::handle value);

/// PyTorch's caching allocator, or null if this PyTorch does not offer it. The
/// two then share one pool, and a CUDA graph owns what it allocates.
const TxDeviceAllocator *getTorchAllocator();

// These two are for a caller that has exported a tensor.

/// The calling thread's current stream on a GPU.
void *getTorchStream(int32_t ordinal);

nb::object importIntoTorch(OwnedDlpack managed);

} // namespace mlir::tx::python

#endif // TENSOR_OPT_PYTHON_CORE_TORCHTENSORS_H

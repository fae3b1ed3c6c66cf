// The quick way to a PyTorch tensor's elements: DLPack's C exchange API.

#ifndef TENSOR_OPT_PYTHON_CORE_TORCHTENSORS_H
#define TENSOR_OPT_PYTHON_CORE_TORCHTENSORS_H

#include "Support.h"

#include <nanobind/ndarray.h>

#include <array>
#include <cstdint>
#include <memory>
#include <span>

namespace mlir::tx::python {

/// DLPack's `DLManagedTensorVersioned`.
struct ManagedTensor {
  struct Releaser {
    void operator()(ManagedTensor *managed) const {
      if (managed->deleter)
        managed->deleter(managed);
    }
  };

  std::array<uint32_t, 2> version;
  void *context;
  void (*deleter)(ManagedTensor *);
  uint64_t flags;
  nb::dlpack::dltensor tensor;
};

using TorchExport = std::unique_ptr<ManagedTensor, ManagedTensor::Releaser>;

/// Null strides are row-major.
bool isDense(std::span<const int64_t> sizes, const int64_t *strides);

/// Null unless `value` is a plain tensor or parameter whose values lie densely
/// in the CPU's or CUDA's memory. Python copies or refuses the others.
TorchExport exportDenseTensor(nb::handle value);

/// PyTorch's caching allocator, or null if this PyTorch does not offer it. The
/// two then share one pool, and a CUDA graph owns what it allocates.
const TxDeviceAllocator *getTorchAllocator();

// These two are for a caller that has exported a tensor.

/// The calling thread's current stream on a GPU.
void *getTorchStream(int32_t ordinal);

/// A tensor that keeps `owner`, and with it the dense elements of `tensor`.
nb::object importIntoTorch(nb::dlpack::dltensor tensor, Owned<TxResults> owner);

} // namespace mlir::tx::python

#endif // TENSOR_OPT_PYTHON_CORE_TORCHTENSORS_H

// The quick way to a PyTorch tensor's elements: DLPack's C exchange API.

#ifndef TENSOR_OPT_PYTHON_CORE_TORCHTENSORS_H
#define TENSOR_OPT_PYTHON_CORE_TORCHTENSORS_H

#include "Support.h"

#include <nanobind/ndarray.h>

#include <array>
#include <cstdint>
#include <memory>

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

/// Null unless `value` is a plain tensor or parameter whose values lie densely
/// in the CPU's memory. `_arrays.normalize` copies or refuses the others.
TorchExport exportDenseTensor(nb::handle value);

} // namespace mlir::tx::python

#endif // TENSOR_OPT_PYTHON_CORE_TORCHTENSORS_H

// Between Python's arrays and the C API's tensors, without copies.

#ifndef TENSOR_OPT_PYTHON_CORE_ARRAYS_H
#define TENSOR_OPT_PYTHON_CORE_ARRAYS_H

#include "Support.h"
#include "TorchTensors.h"

#include <cstdint>
#include <optional>

namespace mlir::tx::python {

/// NumPy's name for the type, or "bfloat16".
const char *getName(TxElementType type);

enum class Access : uint8_t { Read, Write };

/// Keeps the elements of one array in place.
class ArrayLease {
public:
  ArrayLease() = default;
  ArrayLease(const ArrayLease &) = delete;
  ArrayLease &operator=(const ArrayLease &) = delete;
  ~ArrayLease() { PyBuffer_Release(&buffer); }

  /// Takes what `_arrays.normalize` returns: a dense `numpy.ndarray` in this
  /// machine's byte order, whose type is `V2` for bfloat16. For reading it also
  /// takes an ordinary dense PyTorch tensor.
  std::optional<TxTensor> acquire(nb::handle array,
                                  Access access = Access::Read);

private:
  Py_buffer buffer = {};
  TorchExport exported;
};

/// A NumPy view of a DLPack capsule's tensor; `V2` for bfloat16.
nb::object viewDlpack(nb::handle capsule, bool isWritable);

/// A NumPy array, or a DLPack capsule, that owns the memory of one result.
nb::object toNumpy(const TxResults *results, size_t index);
nb::object toDlpack(const TxResults *results, size_t index);

} // namespace mlir::tx::python

#endif // TENSOR_OPT_PYTHON_CORE_ARRAYS_H

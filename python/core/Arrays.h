// Between Python's arrays and the C API's tensors, without copies.

#ifndef TENSOR_OPT_PYTHON_CORE_ARRAYS_H
#define TENSOR_OPT_PYTHON_CORE_ARRAYS_H

#include "Dlpack.h"
#include "Support.h"

#include <cstdint>
#include <optional>

namespace mlir::tx::python {

/// NumPy's name for the type, or "bfloat16".
const char *getName(TxElementType type);

enum class Access : uint8_t { Read, ReadOnAnyDevice, Write };

/// The dense tensor in CUDA memory that a DLPack capsule held.
class CudaView {
public:
  CudaView(nb::handle capsule, bool isWritable);

  TxTensor get() const { return tensor; }

private:
  nb::ndarray<nb::ro> array;
  TxTensor tensor = {};
};

/// Keeps the elements of one array in place.
class ArrayLease {
public:
  ArrayLease() = default;
  ArrayLease(const ArrayLease &) = delete;
  ArrayLease &operator=(const ArrayLease &) = delete;
  ~ArrayLease() { PyBuffer_Release(&buffer); }

  /// Takes what `_arrays.normalize` returns: a dense `numpy.ndarray` in this
  /// machine's byte order, whose type is `V2` for bfloat16. Also takes a
  /// `CudaView`, and for reading an ordinary dense PyTorch tensor.
  std::optional<TxTensor> acquire(nb::handle array,
                                  Access access = Access::Read);

  /// The GPU of a PyTorch tensor that is on one.
  std::optional<int32_t> getTorchOrdinal() const;

private:
  Py_buffer buffer = {};
  OwnedDlpack exported;
};

/// A NumPy view of a DLPack capsule's tensor; `V2` for bfloat16.
nb::object viewDlpack(nb::handle capsule, bool isWritable);

/// Each owns the memory of one result. `ordinal` is its GPU, if it is on one.
nb::object toNumpy(const TxResults *results, size_t index);
OwnedDlpack toDlpack(const TxResults *results, size_t index, int32_t ordinal);

} // namespace mlir::tx::python

#endif // TENSOR_OPT_PYTHON_CORE_ARRAYS_H

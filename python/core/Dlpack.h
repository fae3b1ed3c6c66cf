// What nanobind lacks of DLPack: its versions and flags, and tensors whose
// deleter needs no GIL.

#ifndef TENSOR_OPT_PYTHON_CORE_DLPACK_H
#define TENSOR_OPT_PYTHON_CORE_DLPACK_H

#include "Support.h"

#include <nanobind/ndarray.h>

#include <array>
#include <cstdint>
#include <memory>
#include <span>

namespace mlir::tx::python {

/// DLPack's `DLManagedTensorVersioned`.
struct ManagedTensor {
  static constexpr uint32_t kMajorVersion = 1;
  /// The bits of `flags`.
  static constexpr uint64_t kReadOnly = 1, kCopied = 2;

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

using OwnedDlpack = std::unique_ptr<ManagedTensor, ManagedTensor::Releaser>;

/// Null strides are row-major.
bool isDense(std::span<const int64_t> sizes, const int64_t *strides);

/// Raises an error for a version that we cannot read, and if `isWritable`, for
/// a tensor through which a write would not reach the producer's array.
void checkCapsule(nb::handle capsule, bool isWritable);

/// The one result in `owner`. `ordinal` is its GPU, if it is on one.
OwnedDlpack manageResult(Owned<TxResults> owner, nb::dlpack::dtype dtype,
                         int32_t ordinal);

/// Unless `isVersioned` it has the form from before DLPack 1.0, without flags.
nb::object makeCapsule(OwnedDlpack managed, bool isVersioned);

} // namespace mlir::tx::python

#endif // TENSOR_OPT_PYTHON_CORE_DLPACK_H

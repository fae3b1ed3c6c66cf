// Checks the capsules that come in, and makes those that go out.

#include "Dlpack.h"

#include <algorithm>
#include <string>
#include <vector>

namespace mlir::tx::python {

namespace {
struct ManagedResult : ManagedTensor {
  Owned<TxResults> owner;
  std::vector<int64_t> strides;
};

/// DLPack's `DLManagedTensor`.
struct UnversionedTensor {
  nb::dlpack::dltensor tensor;
  ManagedTensor *context;
  void (*deleter)(UnversionedTensor *);
};
} // namespace

static constexpr char kVersionedName[] = "dltensor_versioned";
static constexpr char kUnversionedName[] = "dltensor";

bool isDense(std::span<const int64_t> sizes, const int64_t *strides) {
  uint64_t stride = 1;
  for (size_t axis = sizes.size(); strides && axis-- > 0;) {
    if (sizes[axis] != 1 && static_cast<uint64_t>(strides[axis]) != stride)
      return false;
    stride *= sizes[axis];
  }
  return true;
}

void checkCapsule(nb::handle capsule, bool isWritable) {
  if (!PyCapsule_IsValid(capsule.ptr(), kVersionedName))
    return;
  const auto *managed = static_cast<const ManagedTensor *>(
      PyCapsule_GetPointer(capsule.ptr(), kVersionedName));
  if (managed->version[0] != ManagedTensor::kMajorVersion)
    raiseError("its capsule has DLPack's version " +
               std::to_string(managed->version[0]) + ", but only 1 is known");
  if (isWritable && (managed->flags & ManagedTensor::kReadOnly))
    raiseError("it is read-only");
  if (isWritable && (managed->flags & ManagedTensor::kCopied))
    raiseError("its library exports a copy of it, so the result would be lost");
}

OwnedDlpack manageResult(Owned<TxResults> owner, nb::dlpack::dtype dtype,
                         int32_t ordinal) {
  TxTensor result = txResultsGet(owner.get(), 0);
  std::span sizes(result.sizes, result.rank);
  std::vector<int64_t> strides(sizes.size());
  // The other sizes of an empty tensor may be so large that this wraps.
  uint64_t stride = 1;
  for (size_t axis = sizes.size(); axis-- > 0;) {
    strides[axis] = static_cast<int64_t>(stride);
    stride *= std::max<int64_t>(sizes[axis], 1);
  }
  nb::dlpack::dltensor tensor = {std::ranges::count(sizes, 0) == 0 ? result.data
                                                                   : nullptr,
                                 {nb::device::cpu::value, 0},
                                 static_cast<int32_t>(sizes.size()),
                                 dtype,
                                 const_cast<int64_t *>(sizes.data()),
                                 strides.data(),
                                 /*byte_offset=*/0};
  if (result.isOnDevice)
    tensor.device = {nb::device::cuda::value, ordinal};
  auto destroy = [](ManagedTensor *managed) {
    delete static_cast<ManagedResult *>(managed);
  };
  return OwnedDlpack(new ManagedResult{
      {{ManagedTensor::kMajorVersion, 0}, nullptr, destroy, 0, tensor},
      std::move(owner),
      std::move(strides)});
}

/// A consumer renames the capsule when it takes the tensor over.
template <const char *Name, typename Managed>
static nb::object wrapInCapsule(Managed *managed) {
  PyObject *capsule = PyCapsule_New(managed, Name, [](PyObject *self) {
    if (!PyCapsule_IsValid(self, Name))
      return;
    auto *unused = static_cast<Managed *>(PyCapsule_GetPointer(self, Name));
    unused->deleter(unused);
  });
  if (capsule)
    return nb::steal(capsule);
  managed->deleter(managed);
  throw nb::python_error();
}

nb::object makeCapsule(OwnedDlpack managed, bool isVersioned) {
  if (isVersioned)
    return wrapInCapsule<kVersionedName>(managed.release());
  auto destroy = [](UnversionedTensor *self) {
    ManagedTensor::Releaser()(self->context);
    delete self;
  };
  return wrapInCapsule<kUnversionedName>(
      new UnversionedTensor{managed->tensor, managed.release(), destroy});
}

} // namespace mlir::tx::python

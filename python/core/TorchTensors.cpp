// Reads PyTorch's tensors without linking or importing PyTorch.

#include "TorchTensors.h"

#include <optional>

namespace mlir::tx::python {

namespace {
/// DLPack's `DLPackExchangeAPI`.
struct ExchangeApi {
  std::array<uint32_t, 2> version;
  const ExchangeApi *olderApi;
  int (*allocate)(nb::dlpack::dltensor *prototype, ManagedTensor **managed,
                  void *context,
                  void (*setError)(void *, const char *, const char *));
  int (*exportTensor)(void *object, ManagedTensor **managed);
  int (*importTensor)(ManagedTensor *managed, void **object);
  void *viewTensor;
  int (*getStream)(int32_t deviceType, int32_t ordinal, void **stream);
};

/// Its references are never dropped.
struct Torch {
  nb::handle tensorType;
  nb::handle parameterType;
  nb::handle isNegated;
  nb::handle getStorageOffset;
  /// Null if this PyTorch has none that we know.
  const ExchangeApi *api = nullptr;
};
} // namespace

static const ExchangeApi *findExchangeApi(nb::handle type) {
  constexpr const char *kCapsuleName = "dlpack_exchange_api";
  nb::object capsule =
      nb::getattr(type, "__dlpack_c_exchange_api__", nb::none());
  if (!PyCapsule_IsValid(capsule.ptr(), kCapsuleName))
    return nullptr;
  const auto *api = static_cast<const ExchangeApi *>(
      PyCapsule_GetPointer(capsule.ptr(), kCapsuleName));
  while (api && api->version[0] != ManagedTensor::kMajorVersion)
    api = api->olderApi;
  return api;
}

/// Empty until the program has imported PyTorch. Needs the GIL.
static const std::optional<Torch> &findTorch() {
  static constinit std::optional<Torch> torch;
  if (torch)
    return torch;
  PyObject *module =
      PyDict_GetItemString(PyImport_GetModuleDict(), "torch.nn.parameter");
  if (!module || !nb::hasattr(module, "Parameter"))
    return torch;
  nb::handle parameter = nb::getattr(module, "Parameter").release();
  nb::handle tensor = nb::getattr(parameter, "__base__").release();
  torch = Torch{tensor, parameter, nb::getattr(tensor, "is_neg").release(),
                nb::getattr(tensor, "storage_offset").release(),
                findExchangeApi(tensor)};
  return torch;
}

OwnedDlpack exportDenseTensor(nb::handle value) {
  const std::optional<Torch> &torch = findTorch();
  if (!torch || !torch->api ||
      !(value.type().is(torch->tensorType) ||
        value.type().is(torch->parameterType)))
    return nullptr;
  ManagedTensor *managed = nullptr;
  if (torch->api->exportTensor(value.ptr(), &managed) != 0) {
    PyErr_Clear();
    return nullptr;
  }
  OwnedDlpack exported(managed);
  const nb::dlpack::dltensor &tensor = exported->tensor;
  int32_t device = tensor.device.device_type;
  if ((device != nb::device::cpu::value && device != nb::device::cuda::value) ||
      !isDense({tensor.shape, static_cast<size_t>(tensor.ndim)},
               tensor.strides) ||
      torch->isNegated(value).is(Py_True))
    return nullptr;
  // A tensor without memory still exports an address: its offset from null.
  auto offset = nb::cast<uintptr_t>(torch->getStorageOffset(value));
  if (reinterpret_cast<uintptr_t>(tensor.data) <=
      offset * (tensor.dtype.bits / 8))
    return nullptr;
  return exported;
}

/// Runs without the GIL, once `findTorch` has succeeded.
static void *allocateInTorch(int32_t ordinal, uint64_t bytes, void **owner) {
  auto size = static_cast<int64_t>(bytes);
  nb::dlpack::dltensor prototype;
  prototype.device = {nb::device::cuda::value, ordinal};
  prototype.ndim = 1;
  prototype.dtype = nb::dtype<uint8_t>();
  prototype.shape = &size;
  ManagedTensor *managed = nullptr;
  // The runtime says what it could not get.
  auto ignoreError = [](void *, const char *, const char *) {};
  if (findTorch()->api->allocate(&prototype, &managed, nullptr, ignoreError))
    return nullptr;
  // Under a mode of fake tensors, it has no memory.
  OwnedDlpack kept(managed);
  if (!kept->tensor.data)
    return nullptr;
  *owner = kept.release();
  return static_cast<char *>(managed->tensor.data) +
         managed->tensor.byte_offset;
}

const TxDeviceAllocator *getTorchAllocator() {
  static constexpr TxDeviceAllocator kAllocator = {
      allocateInTorch, [](void *owner) {
        ManagedTensor::Releaser()(static_cast<ManagedTensor *>(owner));
      }};
  const std::optional<Torch> &torch = findTorch();
  return torch && torch->api ? &kAllocator : nullptr;
}

void *getTorchStream(int32_t ordinal) {
  void *stream = nullptr;
  if (findTorch()->api->getStream(nb::device::cuda::value, ordinal, &stream))
    throw nb::python_error();
  return stream;
}

nb::object importIntoTorch(OwnedDlpack managed) {
  void *object = nullptr;
  if (findTorch()->api->importTensor(managed.release(), &object))
    throw nb::python_error();
  return nb::steal(static_cast<PyObject *>(object));
}

} // namespace mlir::tx::python

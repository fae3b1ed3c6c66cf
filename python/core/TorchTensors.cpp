// Reads PyTorch's tensors without linking or importing PyTorch.

#include "TorchTensors.h"

#include <optional>

namespace mlir::tx::python {

namespace {
/// The start of DLPack's `DLPackExchangeAPI`.
struct ExchangeApi {
  static constexpr uint32_t kMajorVersion = 1;

  std::array<uint32_t, 2> version;
  const void *olderApi;
  void *allocate;
  int (*exportTensor)(void *object, ManagedTensor **managed);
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
  return api->version[0] == ExchangeApi::kMajorVersion ? api : nullptr;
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

static bool isDense(const nb::dlpack::dltensor &tensor) {
  uint64_t stride = 1;
  for (int32_t axis = tensor.ndim; tensor.strides && axis-- > 0;) {
    if (tensor.shape[axis] != 1 &&
        static_cast<uint64_t>(tensor.strides[axis]) != stride)
      return false;
    stride *= tensor.shape[axis];
  }
  return true;
}

TorchExport exportDenseTensor(nb::handle value) {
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
  TorchExport exported(managed);
  const nb::dlpack::dltensor &tensor = exported->tensor;
  if (tensor.device.device_type != nb::device::cpu::value || !isDense(tensor) ||
      torch->isNegated(value).is(Py_True))
    return nullptr;
  // A tensor without memory still exports an address: its offset from null.
  auto offset = nb::cast<uintptr_t>(torch->getStorageOffset(value));
  if (reinterpret_cast<uintptr_t>(tensor.data) <=
      offset * (tensor.dtype.bits / 8))
    return nullptr;
  return exported;
}

} // namespace mlir::tx::python

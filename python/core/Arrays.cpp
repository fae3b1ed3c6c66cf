// Reads arrays through the buffer protocol, the quickest way, and writes them
// through nanobind.

#include "Arrays.h"

#include "TorchTensors.h"

#include <nanobind/ndarray.h>

#include <algorithm>
#include <array>
#include <span>
#include <string>

namespace mlir::tx::python {

namespace {
using Code = nb::dlpack::dtype_code;

struct TypeInfo {
  nb::dlpack::dtype getDlpackType() const {
    return {static_cast<uint8_t>(code), bits, 1};
  }

  const char *name;
  Code code;
  uint8_t bits;
  /// The buffer protocol's formats, whose sizes depend on the platform.
  std::string_view formats;
};
} // namespace

/// In the order of `TxElementType`.
static constexpr std::array<TypeInfo, 13> kTypes = {{
    {"bool", Code::Bool, 8, "?"},
    {"int8", Code::Int, 8, "b"},
    {"int16", Code::Int, 16, "h"},
    {"int32", Code::Int, 32, "il"},
    {"int64", Code::Int, 64, "lq"},
    {"uint8", Code::UInt, 8, "B"},
    {"uint16", Code::UInt, 16, "H"},
    {"uint32", Code::UInt, 32, "IL"},
    {"uint64", Code::UInt, 64, "LQ"},
    {"float16", Code::Float, 16, "e"},
    {"bfloat16", Code::Bfloat, 16, "x"},
    {"float32", Code::Float, 32, "f"},
    {"float64", Code::Float, 64, "d"},
}};

const char *getName(TxElementType type) { return kTypes[type].name; }

template <typename Predicate>
static std::optional<TxElementType> findType(Predicate matches) {
  for (size_t index = 0; index < kTypes.size(); ++index)
    if (matches(kTypes[index]))
      return static_cast<TxElementType>(index);
  return std::nullopt;
}

static std::optional<TxElementType> getElementType(const Py_buffer &buffer) {
  // NumPy writes "=f" for an unaligned array, and "2x" for `V2`.
  std::string_view format = buffer.format;
  if (format.starts_with('=') || format == "2x")
    format.remove_prefix(1);
  return findType([&](const TypeInfo &type) {
    return type.bits == 8 * buffer.itemsize && format.size() == 1 &&
           type.formats.find(format[0]) != std::string_view::npos;
  });
}

static std::optional<TxElementType> getElementType(nb::dlpack::dtype dtype) {
  return findType(
      [&](const TypeInfo &info) { return info.getDlpackType() == dtype; });
}

static std::optional<TxTensor> describe(const nb::dlpack::dltensor &tensor) {
  std::optional<TxElementType> type = getElementType(tensor.dtype);
  if (!type)
    return std::nullopt;
  return TxTensor{*type, static_cast<size_t>(tensor.ndim), tensor.shape,
                  static_cast<char *>(tensor.data) + tensor.byte_offset,
                  tensor.device.device_type == nb::device::cuda::value};
}

std::optional<TxTensor> ArrayLease::acquire(nb::handle array, Access access) {
  if (std::string_view(Py_TYPE(array.ptr())->tp_name) != "numpy.ndarray") {
    if (access != Access::Write)
      exported = exportDenseTensor(array);
    if (exported && (access == Access::ReadOnAnyDevice || !getTorchOrdinal()))
      return describe(exported->tensor);
    // Python has ordered a view's stream, which the quick way would not.
    if (access != Access::ReadOnAnyDevice && nb::isinstance<CudaView>(array))
      return nb::inst_ptr<CudaView>(array)->get();
    return std::nullopt;
  }
  int flags = PyBUF_C_CONTIGUOUS | PyBUF_FORMAT |
              (access == Access::Write ? PyBUF_WRITABLE : 0);
  if (PyObject_GetBuffer(array.ptr(), &buffer, flags) != 0) {
    PyErr_Clear();
    return std::nullopt;
  }
  std::optional<TxElementType> type = getElementType(buffer);
  if (!type)
    return std::nullopt;
  return TxTensor{*type, static_cast<size_t>(buffer.ndim), buffer.shape,
                  buffer.buf, /*isOnDevice=*/false};
}

std::optional<int32_t> ArrayLease::getTorchOrdinal() const {
  if (!exported ||
      exported->tensor.device.device_type != nb::device::cuda::value)
    return std::nullopt;
  return exported->tensor.device.device_id;
}

/// NumPy lacks bfloat16, so it gets the bits.
static nb::dlpack::dtype getNumpyType(TxElementType type) {
  return kTypes[type == TxBFloat16 ? TxUInt16 : type].getDlpackType();
}

/// Sizes are not negative, so they need no conversion.
static const size_t *asUnsigned(const int64_t *sizes) {
  return reinterpret_cast<const size_t *>(sizes);
}

/// NumPy would wrap an array of too high a rank as an object, without an error.
static void checkFitsNumpy(std::span<const int64_t> sizes, TxElementType type) {
  if (sizes.size() > PyBUF_MAX_NDIM)
    raiseError("NumPy has no arrays of rank " + std::to_string(sizes.size()));
  int64_t bytes = kTypes[type].bits / 8;
  for (int64_t size : sizes)
    if (size != 0 && __builtin_mul_overflow(bytes, size, &bytes))
      raiseError("NumPy has no arrays with such large sizes, even empty ones");
}

template <typename... ReadOnly>
static nb::ndarray<ReadOnly...> importCapsule(nb::handle capsule) {
  checkCapsule(capsule, /*isWritable=*/sizeof...(ReadOnly) == 0);
  nb::ndarray<ReadOnly...> tensor;
  if (!nb::try_cast(capsule, tensor, /*convert=*/false))
    raiseError("its DLPack capsule is invalid, or used already");
  nb::dlpack::dtype dtype = tensor.dtype();
  if (!getElementType(dtype))
    raiseError("its element type (DLPack code " + std::to_string(dtype.code) +
               ", " + std::to_string(dtype.bits) + " bits" +
               (dtype.lanes == 1
                    ? ""
                    : ", " + std::to_string(dtype.lanes) + " lanes") +
               ") is not supported");
  if (std::ranges::any_of(std::span(tensor.shape_ptr(), tensor.ndim()),
                          [](int64_t size) { return size < 0; }))
    raiseError("its DLPack capsule has a negative size");
  // NumPy would take a null pointer as a request for fresh memory.
  if (!tensor.data() && tensor.size() != 0)
    raiseError("it has elements, but no memory");
  return tensor;
}

CudaView::CudaView(nb::handle capsule, bool isWritable)
    : array(isWritable ? nb::ndarray<nb::ro>(importCapsule<>(capsule))
                       : importCapsule<nb::ro>(capsule)) {
  if (array.device_type() != nb::device::cuda::value &&
      array.device_type() != nb::device::cuda_managed::value)
    raiseError("it is not in CUDA memory");
  if (array.size() != 0 &&
      !isDense({array.shape_ptr(), array.ndim()}, array.stride_ptr()))
    raiseError("on a GPU it must be contiguous");
  tensor = {*getElementType(array.dtype()), array.ndim(), array.shape_ptr(),
            const_cast<void *>(array.data()), /*isOnDevice=*/true};
}

template <typename... ReadOnly>
static nb::object viewCapsule(nb::handle capsule) {
  using Imported = nb::ndarray<ReadOnly...>;
  auto tensor = std::make_unique<Imported>(importCapsule<ReadOnly...>(capsule));
  if (tensor->device_type() != nb::device::cpu::value &&
      tensor->device_type() != nb::device::cuda_host::value &&
      tensor->device_type() != nb::device::rocm_host::value)
    raiseError("it is not in the CPU's memory");
  std::optional<TxElementType> type = getElementType(tensor->dtype());
  checkFitsNumpy({tensor->shape_ptr(), tensor->ndim()}, *type);

  const Imported &view = *tensor;
  nb::capsule owner(tensor.release(), [](void *imported) noexcept {
    delete static_cast<Imported *>(imported);
  });
  nb::object array = nb::ndarray<nb::numpy, ReadOnly...>(
                         view.data(), view.ndim(), asUnsigned(view.shape_ptr()),
                         owner, view.stride_ptr(), getNumpyType(*type))
                         .cast();
  return type == TxBFloat16 ? array.attr("view")("V2") : array;
}

nb::object viewDlpack(nb::handle capsule, bool isWritable) {
  return isWritable ? viewCapsule<>(capsule) : viewCapsule<nb::ro>(capsule);
}

nb::object toNumpy(const TxResults *results, size_t index) {
  TxTensor tensor = txResultsGet(results, index);
  TxElementType type = tensor.elementType;
  checkFitsNumpy({tensor.sizes, tensor.rank}, type);
  nb::capsule owner(own(txResultsSelect(results, index)).release(),
                    [](void *kept) noexcept {
                      txResultsDestroy(static_cast<TxResults *>(kept));
                    });
  nb::object array =
      nb::ndarray<nb::numpy>(tensor.data, tensor.rank, asUnsigned(tensor.sizes),
                             owner, nullptr, getNumpyType(type))
          .cast();
  if (type != TxBFloat16)
    return array;
  return nb::module_::import_("tensor_opt._arrays").attr("as_bfloat16")(array);
}

OwnedDlpack toDlpack(const TxResults *results, size_t index, int32_t ordinal) {
  TxElementType type = txResultsGet(results, index).elementType;
  return manageResult(own(txResultsSelect(results, index)),
                      kTypes[type].getDlpackType(), ordinal);
}

} // namespace mlir::tx::python

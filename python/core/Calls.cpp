// The calls of a model, and the results that stay on a GPU.

#include "Calls.h"

#include "Arrays.h"
#include "TorchTensors.h"

#include <nanobind/stl/optional.h>

#include <bit>
#include <span>
#include <vector>

namespace mlir::tx::python {

using Model = Object<TxModel>;

namespace {
/// The inputs or the outputs of a call.
class Arguments {
public:
  Arguments(const nb::tuple &arrays, Access access) : leases(arrays.size()) {
    tensors.reserve(leases.size());
    for (nb::handle array : arrays) {
      std::optional<TxTensor> tensor =
          leases[tensors.size()].acquire(array, access);
      if (!tensor)
        return;
      tensors.push_back(*tensor);
    }
  }

  /// If not, Python normalizes them and calls again. So the usual call spends
  /// no time there.
  bool areUsable() const { return tensors.size() == leases.size(); }
  const TxTensor *data() const { return tensors.data(); }
  size_t size() const { return tensors.size(); }
  std::span<const ArrayLease> getLeases() const { return leases; }

private:
  std::vector<ArrayLease> leases;
  std::vector<TxTensor> tensors;
};

/// One result on a GPU.
struct CudaResult {
  Owned<TxResults> result;
  int32_t ordinal;
};
} // namespace

static bool runInto(const Model &model, const TxPlacement &placement,
                    const nb::tuple &inputArrays,
                    const nb::tuple &outputArrays) {
  Arguments inputs(inputArrays, Access::Read);
  Arguments outputs(outputArrays, Access::Write);
  if (!inputs.areUsable() || !outputs.areUsable())
    return false;
  call(txModelRunIntoOn, model.get(), &placement, inputs.data(), inputs.size(),
       outputs.data(), outputs.size());
  return true;
}

template <typename Convert>
static nb::object runWith(const Model &model, const TxPlacement &placement,
                          const Arguments &inputs, Convert convert) {
  Owned<TxResults> results = create<TxResults>(
      txModelRunOn, model.get(), &placement, inputs.data(), inputs.size());
  nb::list converted;
  for (size_t index = 0; index < txResultsGetCount(results.get()); ++index)
    converted.append(convert(results.get(), index, placement.ordinal));
  return converted;
}

template <auto convert>
static nb::object run(const Model &model, const TxPlacement &placement,
                      const nb::tuple &arrays) {
  Arguments inputs(arrays, Access::Read);
  return inputs.areUsable() ? runWith(model, placement, inputs, convert)
                            : nb::none();
}

static nb::object toArray(const TxResults *results, size_t index,
                          int32_t ordinal) {
  if (!txResultsGet(results, index).isOnDevice)
    return toNumpy(results, index);
  return nb::cast(CudaResult{own(txResultsSelect(results, index)), ordinal});
}

/// In the form that every consumer takes.
static nb::object toCapsule(const TxResults *results, size_t index,
                            int32_t ordinal) {
  return makeCapsule(toDlpack(results, index, ordinal), /*isVersioned=*/false);
}

static nb::object toTorch(const TxResults *results, size_t index,
                          int32_t ordinal) {
  return importIntoTorch(toDlpack(results, index, ordinal));
}

/// The whole of a call on PyTorch's CUDA tensors, if there are some and all are
/// on one GPU. That must be `wanted`, if the model has chosen one.
static nb::object runTorch(const Model &model, std::optional<int32_t> wanted,
                           const nb::tuple &arrays) {
  Arguments inputs(arrays, Access::ReadOnAnyDevice);
  if (!inputs.areUsable())
    return nb::none();
  std::optional<int32_t> found;
  for (const ArrayLease &lease : inputs.getLeases()) {
    std::optional<int32_t> ordinal = lease.getTorchOrdinal();
    if (!ordinal)
      continue;
    if (wanted && wanted != ordinal)
      return nb::none();
    wanted = found = ordinal;
  }
  if (!found)
    return nb::none();
  TxPlacement placement = {*found, getTorchStream(*found),
                           /*keepsResultsOnDevice=*/true, getTorchAllocator()};
  return runWith(model, placement, inputs, toTorch);
}

static void bindCudaResult(nb::module_ &m) {
  nb::class_<CudaResult>(m, "CudaResult")
      .def("describe",
           [](const CudaResult &self) {
             TxTensor tensor = txResultsGet(self.result.get(), 0);
             nb::list sizes;
             for (int64_t size : std::span(tensor.sizes, tensor.rank))
               sizes.append(size);
             return nb::make_tuple(getName(tensor.elementType),
                                   nb::tuple(sizes), self.ordinal);
           })
      .def("share",
           [](const CudaResult &self, uintptr_t stream) {
             call(txResultsShare, self.result.get(), 0,
                  std::bit_cast<void *>(stream));
           })
      .def("to_dlpack",
           [](const CudaResult &self, bool isVersioned) {
             return makeCapsule(toDlpack(self.result.get(), 0, self.ordinal),
                                isVersioned);
           })
      .def("copy_to_host", [](const CudaResult &self, bool isVersioned) {
        Owned<TxResults> copy =
            create<TxResults>(txResultsCopyToHost, self.result.get(), 0);
        OwnedDlpack managed = toDlpack(copy.get(), 0, self.ordinal);
        managed->flags = ManagedTensor::kCopied;
        return makeCapsule(std::move(managed), isVersioned);
      });
}

void bindCalls(nb::module_ &m, nb::class_<Model> &model) {
  nb::class_<TxPlacement>(m, "Placement")
      .def("__init__", [](TxPlacement *self, int32_t ordinal, uintptr_t stream,
                          bool keepsResultsOnDevice, bool usesTorchMemory) {
        new (self) TxPlacement{ordinal, std::bit_cast<void *>(stream),
                               keepsResultsOnDevice,
                               usesTorchMemory ? getTorchAllocator() : nullptr};
      });
  nb::class_<CudaView> view(m, "CudaView");
  view.def(nb::init<nb::handle, bool>());
  bindCudaResult(m);
  model.def("run", run<toArray>)
      .def("run_dlpack", run<toCapsule>)
      .def("run_into", runInto)
      .def("run_torch", runTorch, nb::arg().none(), nb::arg());
}

} // namespace mlir::tx::python

// `tensor_opt._core`: the C API as Python objects. `_core.pyi` has the types.

#include "Arrays.h"
#include "Calls.h"
#include "Support.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include <span>
#include <string>
#include <vector>

using namespace mlir::tx::python;

using Source = Object<TxSource>;
using Options = Object<TxOptions>;
using Module = Object<TxModule>;
using Model = Object<TxModel>;

static TxTensor view(nb::handle array, ArrayLease &lease) {
  std::optional<TxTensor> tensor = lease.acquire(array);
  if (!tensor)
    throw nb::type_error("expected a normalized array");
  return *tensor;
}

/// All that `write` gives to its `TxByteSink`.
template <typename T, typename Write>
static std::string collect(Write write, const Object<T> &object) {
  std::string all;
  TxByteSink append = [](const void *bytes, size_t size, void *string) {
    static_cast<std::string *>(string)->append(static_cast<const char *>(bytes),
                                               size);
  };
  call(write, object.get(), append, &all);
  return all;
}

template <typename T, auto write>
static nb::bytes serialize(const Object<T> &object) {
  std::string archive = collect(write, object);
  // nanobind's constructor would raise a `MemoryError`.
  PyObject *bytes =
      PyBytes_FromStringAndSize(archive.data(), std::ssize(archive));
  if (!bytes)
    throw std::bad_alloc();
  return nb::steal<nb::bytes>(bytes);
}

static void bindSource(nb::module_ &m) {
  nb::enum_<TxFormat>(m, "Format")
      .value("MLIR", TxFormatMlir)
      .value("ONNX", TxFormatOnnx)
      .value("GRAPHDEF", TxFormatGraphDef)
      .value("TORCH", TxFormatTorch);
  nb::class_<Source>(m, "Source")
      .def_static("read",
                  [](const nb::bytes &path) {
                    return Source{create<TxSource>(txSourceRead, path.c_str())};
                  })
      .def_static(
          "create",
          [](TxFormat format, const nb::bytes &data, const nb::bytes &name) {
            return Source{create<TxSource>(txSourceCreate, format, data.data(),
                                           data.size(), name.c_str())};
          })
      .def("add_constant", [](Source &self, nb::handle array) {
        ArrayLease lease;
        call(txSourceAddConstant, self.get(), view(array, lease));
      });
  m.def("torch_ops", [] {
    std::vector<std::string> names;
    txForEachTorchOp(
        [](const char *name, void *list) {
          static_cast<std::vector<std::string> *>(list)->emplace_back(name);
        },
        &names);
    nb::list list;
    for (const std::string &name : names)
      list.append(decode(name));
    return list;
  });
}

static void bindOptions(nb::module_ &m) {
  nb::class_<Options>(m, "Options")
      .def("__init__",
           [](Options *self) {
             new (self) Options{own(txOptionsCreate())};
             check(txOptionsSetProgress(self->get(), true));
           })
      .def("set_device",
           [](Options &self, const nb::bytes &device) {
             check(txOptionsSetDevice(self.get(), device.c_str()));
           })
      .def("set_threads",
           [](Options &self, unsigned threads) {
             check(txOptionsSetThreads(self.get(), threads));
           })
      .def("set_cache",
           [](Options &self, const nb::bytes &folder, uint64_t maxBytes) {
             check(txOptionsSetCache(self.get(), folder.c_str(), maxBytes));
           })
      .def("set_target",
           [](Options &self, const nb::bytes &triple, const nb::bytes &cpu) {
             check(txOptionsSetTarget(self.get(), triple.c_str(), cpu.c_str()));
           })
      .def("set_entry",
           [](Options &self, const nb::bytes &function) {
             check(txOptionsSetEntry(self.get(), function.c_str()));
           })
      .def("add_output",
           [](Options &self, const nb::bytes &name) {
             check(txOptionsAddOutput(self.get(), name.c_str()));
           })
      .def("pin_shape",
           [](Options &self, const nb::bytes &input,
              const std::vector<std::optional<int64_t>> &shape) {
             std::vector<int64_t> sizes;
             sizes.reserve(shape.size());
             for (std::optional<int64_t> size : shape)
               sizes.push_back(size.value_or(TX_DYNAMIC));
             check(txOptionsPinShape(self.get(), input.c_str(), sizes.size(),
                                     sizes.data()));
           })
      .def("bind", [](Options &self, const nb::bytes &input, nb::handle array) {
        ArrayLease lease;
        call(txOptionsBind, self.get(), input.c_str(), view(array, lease));
      });
}

static void bindModule(nb::module_ &m) {
  nb::class_<Module>(m, "Module")
      .def_static("load",
                  [](const Source &source, const Options &options) {
                    return Module{create<TxModule>(txModuleImport, source.get(),
                                                   options.get())};
                  })
      .def_static("deserialize",
                  [](const nb::bytes &archive) {
                    return Module{create<TxModule>(
                        txModuleDeserialize, archive.data(), archive.size())};
                  })
      .def("serialize", serialize<TxModule, txModuleSerialize>)
      .def("run_passes",
           [](const Module &self, const nb::bytes &pipeline) {
             return Module{create<TxModule>(txModuleRunPasses, self.get(),
                                            pipeline.c_str())};
           })
      .def("print",
           [](const Module &self) {
             return decode(collect(txModulePrint, self));
           })
      .def("as_source", [](const Module &self) {
        return Source{own(txModuleCreateSource(self.get()))};
      });
}

static nb::tuple describe(TxValueInfo info) {
  nb::list sizes;
  for (int64_t size : std::span(info.sizes, info.rank))
    sizes.append(size == TX_DYNAMIC ? nb::none() : nb::cast(size));
  // A name that is not UTF-8 must come back as it was, in `shapes` or
  // `outputs`.
  auto name = nb::bytes(info.name).attr("decode")("utf-8", "surrogateescape");
  return nb::make_tuple(name, getName(info.elementType),
                        info.hasRank ? nb::object(nb::tuple(sizes))
                                     : nb::none());
}

template <auto getCount, auto getInfo>
static nb::list describeAll(const Model &model) {
  nb::list infos;
  for (size_t index = 0; index < getCount(model.get()); ++index)
    infos.append(describe(getInfo(model.get(), index)));
  return infos;
}

static void bindModel(nb::module_ &m) {
  nb::class_<Model> model(m, "Model");
  bindCalls(m, model);
  model
      .def_static("compile",
                  [](const Source &source, const Options &options) {
                    return Model{create<TxModel>(txModelCompile, source.get(),
                                                 options.get())};
                  })
      .def_static("load",
                  [](const nb::bytes &path, const Options &options) {
                    return Model{create<TxModel>(txModelLoad, path.c_str(),
                                                 options.get())};
                  })
      .def_static("deserialize",
                  [](const nb::bytes &archive, const Options &options) {
                    return Model{create<TxModel>(txModelDeserialize,
                                                 archive.data(), archive.size(),
                                                 options.get())};
                  })
      .def("serialize", serialize<TxModel, txModelSerialize>)
      .def(
          "save",
          [](const Model &self, const nb::bytes &path, const Options &options) {
            call(txModelSave, self.get(), path.c_str(), options.get());
          })
      .def("device",
           [](const Model &self) { return txModelGetDevice(self.get()); })
      .def("specializes",
           [](const Model &self) { return txModelSpecializes(self.get()); })
      .def("compile_count",
           [](const Model &self) { return txModelGetCompileCount(self.get()); })
      .def("inputs", describeAll<txModelGetInputCount, txModelGetInput>)
      .def("results", describeAll<txModelGetResultCount, txModelGetResult>);
}

NB_MODULE(_core, m) {
  // A daemon thread may hold a model until the process ends.
  nb::set_leak_warnings(false);
  m.attr("__version__") = txGetVersion();
  translateOutOfMemory();
  bindSource(m);
  bindOptions(m);
  bindModule(m);
  bindModel(m);
  m.def("view_dlpack", viewDlpack);
}

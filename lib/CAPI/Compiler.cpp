// The C API, over lib/Compiler.

#include "tensor-opt-c/Compiler.h"

#include "Compiler/Support/HostCopy.h"
#include "Compiler/Support/ResidentMemory.h"
#include "Errors.h"
#include "Handles.h"
#include "Support/Interrupt.h"

#include "tensor-opt/Compiler/Memory.h"
#include "tensor-opt/Compiler/Model.h"
#include "tensor-opt/Compiler/Module.h"
#include "tensor-opt/Compiler/Views.h"
#include "tensor-opt/Import/Torch.h"

using namespace mlir;
using namespace mlir::tx;

struct TxModule {
  Module module;
};
struct TxModel {
  std::unique_ptr<Model> model;
};
struct TxResults {
  SmallVector<Tensor> tensors;
  TxPlacement placement;
  Model::ResultSharer share;
};

// The enums are converted by their values.
static_assert(TxFormatOnnx == static_cast<int>(SourceFormat::Onnx) &&
              TxFormatTorch == static_cast<int>(SourceFormat::Torch));
static_assert(TX_DYNAMIC == ShapedType::kDynamic);

/// Hands out the value of the `Expected` that `make` returns.
template <typename Handle, typename Make>
static TxError *handOut(Handle **handle, Make make) {
  return attempt([&] {
    auto value = make();
    if (value)
      *handle = new Handle{std::move(*value)};
    return value.takeError();
  });
}

using Borrower = decltype(&borrowTensor);

static llvm::Expected<Tensor> borrow(TxTensor tensor,
                                     Borrower borrower = borrowTensor) {
  if (static_cast<unsigned>(tensor.elementType) > TxFloat64)
    return llvm::createStringError("%d is no element type", tensor.elementType);
  ArrayRef<int64_t> shape(tensor.sizes, tensor.rank);
  if (!tensor.data && !llvm::is_contained(shape, 0))
    return llvm::createStringError("a tensor has elements, but no data");
  if (tensor.isOnDevice)
    borrower = borrowDeviceTensor;
  return borrower(static_cast<ElementType>(tensor.elementType), shape,
                  tensor.data);
}

namespace {
/// The inputs or the outputs of a call, as a `Model` takes them.
class Borrowed {
public:
  /// `kind` says in an error what the tensors are.
  llvm::Error assign(StringRef kind, ArrayRef<TxTensor> given,
                     Borrower borrower) {
    // The views point into the tensors.
    tensors.reserve(given.size());
    for (auto [k, view] : llvm::enumerate(given)) {
      llvm::Expected<Tensor> tensor = borrow(view, borrower);
      if (!tensor)
        return llvm::createStringError(kind + " " + Twine(k) + ": " +
                                       toString(tensor.takeError()));
      views.push_back(
          toView(tensors.emplace_back(std::move(*tensor)), view.isOnDevice));
    }
    return llvm::Error::success();
  }

  ArrayRef<TxTensor> getViews() const { return views; }

private:
  SmallVector<Tensor, 8> tensors;
  SmallVector<TxTensor, 8> views;
};
} // namespace

static llvm::Expected<Tensor> copy(TxTensor tensor) {
  if (tensor.isOnDevice)
    return llvm::createStringError("a constant must be on the host");
  llvm::Expected<Tensor> borrowed = borrow(tensor);
  if (!borrowed)
    return borrowed;
  return copyTensor(*borrowed);
}

static ModelOptions getOrDefault(const TxOptions *options) {
  return options ? options->options : ModelOptions();
}

static TxPlacement getOrDefault(const TxPlacement *placement) {
  return placement ? *placement : TxPlacement();
}

template <typename T>
static TxError *serializeTo(const T &object, TxByteSink sink, void *userData) {
  return attemptChange([&] {
    object.serialize(
        [&](StringRef bytes) { sink(bytes.data(), bytes.size(), userData); });
  });
}

const char *txGetVersion() { return TX_VERSION; }

void txSetInterruptCheck(bool (*check)(void *userData), void *userData) {
  isInterrupted = {check, userData};
}

//===----------------------------------------------------------------------===//
// Sources and options
//===----------------------------------------------------------------------===//

TxError *txSourceRead(const char *path, TxSource **source) {
  return handOut(source, [&] { return Source::read(path); });
}

TxError *txSourceCreate(TxFormat format, const void *bytes, size_t size,
                        const char *name, TxSource **source) {
  return handOut(source, [&]() -> llvm::Expected<Source> {
    if (static_cast<unsigned>(format) > TxFormatTorch)
      return llvm::createStringError("%d is no format", format);
    return Source::copy(static_cast<SourceFormat>(format),
                        {static_cast<const char *>(bytes), size}, name);
  });
}

TxError *txSourceAddConstant(TxSource *source, TxTensor constant) {
  return attempt([&] {
    llvm::Expected<Tensor> tensor = copy(constant);
    if (tensor)
      source->source.constants.push_back(*tensor);
    return tensor.takeError();
  });
}

void txSourceDestroy(TxSource *source) {
  bool wasLarge = source && isLarge(source->source);
  delete source;
  if (wasLarge)
    trimHeap();
}

void txForEachTorchOp(void (*callback)(const char *name, void *userData),
                      void *userData) {
  for (StringRef name : getTorchOps())
    callback(name.str().c_str(), userData);
}

TxOptions *txOptionsCreate() {
  return createOrNull([] { return TxOptions(); });
}

TxError *txOptionsSetDevice(TxOptions *options, const char *device) {
  return attempt(
      [&] { return parseDevice(device).moveInto(options->options.device); });
}

TxError *txOptionsSetThreads(TxOptions *options, unsigned threads) {
  options->options.threads = threads;
  return nullptr;
}

TxError *txOptionsSetProgress(TxOptions *options, bool isShown) {
  options->options.showsProgress = isShown;
  return nullptr;
}

TxError *txOptionsSetEntry(TxOptions *options, const char *function) {
  return attemptChange([&] { options->options.entry = function; });
}

TxError *txOptionsAddOutput(TxOptions *options, const char *name) {
  return attemptChange([&] { options->options.outputs.emplace_back(name); });
}

TxError *txOptionsPinShape(TxOptions *options, const char *input, size_t rank,
                           const int64_t *sizes) {
  return attempt([&]() -> llvm::Error {
    ArrayRef<int64_t> shape(sizes, rank);
    for (int64_t size : shape)
      if (!ShapedType::isDynamic(size) && size < 0)
        return llvm::createStringError("the shape of input '" + Twine(input) +
                                       "' has the size " + Twine(size));
    options->options.shapes[input].assign(shape);
    return llvm::Error::success();
  });
}

TxError *txOptionsBind(TxOptions *options, const char *input, TxTensor value) {
  return attempt([&] {
    llvm::Expected<Tensor> tensor = copy(value);
    if (tensor)
      options->options.bindings.insert_or_assign(input, *tensor);
    return tensor.takeError();
  });
}

TxError *txOptionsSetCache(TxOptions *options, const char *folder,
                           uint64_t maxBytes) {
  return attemptChange([&] { options->options.cache = {folder, maxBytes}; });
}

TxError *txOptionsSetTarget(TxOptions *options, const char *triple,
                            const char *cpu) {
  return attemptChange([&] {
    options->target.triple = triple ? triple : "";
    options->target.cpu = cpu ? cpu : "";
  });
}

void txOptionsDestroy(TxOptions *options) { delete options; }

//===----------------------------------------------------------------------===//
// Modules
//===----------------------------------------------------------------------===//

TxError *txModuleImport(const TxSource *source, const TxOptions *options,
                        TxModule **module) {
  return handOut(module, [&] {
    return Module::load(source->source, getOrDefault(options));
  });
}

TxError *txModuleRunPasses(const TxModule *module, const char *pipeline,
                           TxModule **result) {
  return handOut(result, [&] { return module->module.runPasses(pipeline); });
}

TxError *txModulePrint(const TxModule *module, TxByteSink sink,
                       void *userData) {
  return attempt([&] {
    llvm::Expected<std::string> text = module->module.print();
    if (text)
      sink(text->data(), text->size(), userData);
    return text.takeError();
  });
}

TxSource *txModuleCreateSource(const TxModule *module) {
  return createOrNull([&] { return TxSource{module->module.getSource()}; });
}

TxError *txModuleSerialize(const TxModule *module, TxByteSink sink,
                           void *userData) {
  return serializeTo(module->module, sink, userData);
}

TxError *txModuleDeserialize(const void *bytes, size_t size,
                             TxModule **module) {
  return handOut(module, [&] {
    return Module::deserialize({static_cast<const char *>(bytes), size});
  });
}

void txModuleDestroy(TxModule *module) { delete module; }

//===----------------------------------------------------------------------===//
// Models
//===----------------------------------------------------------------------===//

TxError *txModelCompile(const TxSource *source, const TxOptions *options,
                        TxModel **model) {
  return handOut(model, [&] {
    return Model::compile(source->source, getOrDefault(options));
  });
}

TxError *txModelLoad(const char *path, const TxOptions *options,
                     TxModel **model) {
  return handOut(
      model, [&] { return Model::load(path, getOrDefault(options).threads); });
}

TxError *txModelSave(const TxModel *model, const char *path,
                     const TxOptions *options) {
  return attempt([&] {
    return model->model->save(path, options ? options->target : CpuTarget());
  });
}

TxError *txModelSerialize(const TxModel *model, TxByteSink sink,
                          void *userData) {
  return serializeTo(*model->model, sink, userData);
}

TxError *txModelDeserialize(const void *bytes, size_t size,
                            const TxOptions *options, TxModel **model) {
  return handOut(model, [&] {
    return Model::deserialize({static_cast<const char *>(bytes), size},
                              getOrDefault(options));
  });
}

const char *txModelGetDevice(const TxModel *model) {
  return getName(model->model->getDevice());
}

bool txModelSpecializes(const TxModel *model) {
  return !model->model->getResults();
}

uint64_t txModelGetCompileCount(const TxModel *model) {
  return model->model->getCompileCount();
}

size_t txModelGetInputCount(const TxModel *model) {
  return model->model->getInputs().size();
}

TxValueInfo txModelGetInput(const TxModel *model, size_t index) {
  return toView(model->model->getInputs()[index]);
}

size_t txModelGetResultCount(const TxModel *model) {
  return txModelSpecializes(model) ? 0 : model->model->getResults()->size();
}

TxValueInfo txModelGetResult(const TxModel *model, size_t index) {
  return toView((*model->model->getResults())[index]);
}

void txModelDestroy(TxModel *model) { delete model; }

TxError *txModelRun(TxModel *model, const TxTensor *inputs, size_t inputCount,
                    TxResults **results) {
  return txModelRunOn(model, nullptr, inputs, inputCount, results);
}

TxError *txModelRunInto(TxModel *model, const TxTensor *inputs,
                        size_t inputCount, const TxTensor *outputs,
                        size_t outputCount) {
  return txModelRunIntoOn(model, nullptr, inputs, inputCount, outputs,
                          outputCount);
}

TxError *txModelRunOn(TxModel *model, const TxPlacement *placement,
                      const TxTensor *inputs, size_t inputCount,
                      TxResults **results) {
  return attempt([&]() -> llvm::Error {
    Borrowed values;
    if (llvm::Error error =
            values.assign("input", {inputs, inputCount}, borrowTensor))
      return error;
    llvm::Expected<SmallVector<Tensor>> tensors =
        model->model->run(values.getViews(), getOrDefault(placement));
    if (tensors)
      *results = new TxResults{std::move(*tensors), getOrDefault(placement),
                               model->model->getResultSharer()};
    return tensors.takeError();
  });
}

TxError *txModelRunIntoOn(TxModel *model, const TxPlacement *placement,
                          const TxTensor *inputs, size_t inputCount,
                          const TxTensor *outputs, size_t outputCount) {
  return attempt([&]() -> llvm::Error {
    Borrowed values, targets;
    if (llvm::Error error =
            values.assign("input", {inputs, inputCount}, borrowTensor))
      return error;
    if (llvm::Error error =
            targets.assign("output", {outputs, outputCount}, borrowOutput))
      return error;
    return model->model->runInto(values.getViews(), targets.getViews(),
                                 getOrDefault(placement));
  });
}

size_t txResultsGetCount(const TxResults *results) {
  return results->tensors.size();
}

TxTensor txResultsGet(const TxResults *results, size_t index) {
  return toView(results->tensors[index],
                results->placement.keepsResultsOnDevice);
}

TxResults *txResultsSelect(const TxResults *results, size_t index) {
  return createOrNull([&] {
    return TxResults{
        {results->tensors[index]}, results->placement, results->share};
  });
}

TxError *txResultsShare(const TxResults *results, size_t index,
                        void *consumerStream) {
  return attempt([&]() -> llvm::Error {
    if (!results->placement.keepsResultsOnDevice)
      return llvm::Error::success();
    return results->share(results->placement, results->tensors[index].getData(),
                          consumerStream);
  });
}

TxError *txResultsCopyToHost(const TxResults *results, size_t index,
                             TxResults **copy) {
  return attempt([&]() -> llvm::Error {
    TxTensor result = txResultsGet(results, index);
    llvm::Expected<Tensor> tensor = result.isOnDevice
                                        ? copyToHost(result, results->placement)
                                        : results->tensors[index];
    if (!tensor)
      return tensor.takeError();
    *copy = new TxResults{{std::move(*tensor)}, {}, {}};
    return llvm::Error::success();
  });
}

void txResultsDestroy(TxResults *results) { delete results; }

// The C API, over lib/Compiler.

#include "tensor-opt-c/Compiler.h"

#include "Compiler/Support/HostCopy.h"
#include "Compiler/Support/ResidentMemory.h"
#include "Handles.h"
#include "Support/Interrupt.h"

#include "tensor-opt/Compiler/Memory.h"
#include "tensor-opt/Compiler/Model.h"
#include "tensor-opt/Compiler/Module.h"
#include "tensor-opt/Compiler/Views.h"
#include "tensor-opt/Import/Torch.h"

using namespace mlir;
using namespace mlir::tx;

struct TxError {
  std::string message;
};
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

static TxError *report(llvm::Error error) {
  return error ? new TxError{toString(std::move(error))} : nullptr;
}

template <typename T, typename Handle>
static TxError *handOut(llvm::Expected<T> value, Handle **handle) {
  if (!value)
    return report(value.takeError());
  *handle = new Handle{std::move(*value)};
  return nullptr;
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
static void serializeTo(const T &object, TxByteSink sink, void *userData) {
  object.serialize(
      [&](StringRef bytes) { sink(bytes.data(), bytes.size(), userData); });
}

const char *txGetVersion() { return TX_VERSION; }

const char *txErrorGetMessage(const TxError *error) {
  return error->message.c_str();
}

void txErrorDestroy(TxError *error) { delete error; }

void txSetInterruptCheck(bool (*check)(void *userData), void *userData) {
  isInterrupted = {check, userData};
}

//===----------------------------------------------------------------------===//
// Sources and options
//===----------------------------------------------------------------------===//

TxError *txSourceRead(const char *path, TxSource **source) {
  return handOut(Source::read(path), source);
}

TxError *txSourceCreate(TxFormat format, const void *bytes, size_t size,
                        const char *name, TxSource **source) {
  if (static_cast<unsigned>(format) > TxFormatTorch)
    return report(llvm::createStringError("%d is no format", format));
  *source = new TxSource{Source::copy(static_cast<SourceFormat>(format),
                                      {static_cast<const char *>(bytes), size},
                                      name)};
  return nullptr;
}

TxError *txSourceAddConstant(TxSource *source, TxTensor constant) {
  llvm::Expected<Tensor> tensor = copy(constant);
  if (tensor)
    source->source.constants.push_back(*tensor);
  return report(tensor.takeError());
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

TxOptions *txOptionsCreate() { return new TxOptions; }

TxError *txOptionsSetDevice(TxOptions *options, const char *device) {
  return report(parseDevice(device).moveInto(options->options.device));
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
  options->options.entry = function;
  return nullptr;
}

TxError *txOptionsAddOutput(TxOptions *options, const char *name) {
  options->options.outputs.emplace_back(name);
  return nullptr;
}

TxError *txOptionsPinShape(TxOptions *options, const char *input, size_t rank,
                           const int64_t *sizes) {
  ArrayRef<int64_t> shape(sizes, rank);
  for (int64_t size : shape)
    if (!ShapedType::isDynamic(size) && size < 0)
      return report(llvm::createStringError("the shape of input '" +
                                            Twine(input) + "' has the size " +
                                            Twine(size)));
  options->options.shapes[input].assign(shape);
  return nullptr;
}

TxError *txOptionsBind(TxOptions *options, const char *input, TxTensor value) {
  llvm::Expected<Tensor> tensor = copy(value);
  if (tensor)
    options->options.bindings.insert_or_assign(input, *tensor);
  return report(tensor.takeError());
}

TxError *txOptionsSetCache(TxOptions *options, const char *folder,
                           uint64_t maxBytes) {
  options->options.cache = {folder, maxBytes};
  return nullptr;
}

TxError *txOptionsSetTarget(TxOptions *options, const char *triple,
                            const char *cpu) {
  options->target.triple = triple ? triple : "";
  options->target.cpu = cpu ? cpu : "";
  return nullptr;
}

void txOptionsDestroy(TxOptions *options) { delete options; }

//===----------------------------------------------------------------------===//
// Modules
//===----------------------------------------------------------------------===//

TxError *txModuleImport(const TxSource *source, const TxOptions *options,
                        TxModule **module) {
  return handOut(Module::load(source->source, getOrDefault(options)), module);
}

TxError *txModuleRunPasses(const TxModule *module, const char *pipeline,
                           TxModule **result) {
  return handOut(module->module.runPasses(pipeline), result);
}

TxError *txModulePrint(const TxModule *module, TxByteSink sink,
                       void *userData) {
  llvm::Expected<std::string> text = module->module.print();
  if (text)
    sink(text->data(), text->size(), userData);
  return report(text.takeError());
}

TxSource *txModuleCreateSource(const TxModule *module) {
  return new TxSource{module->module.getSource()};
}

TxError *txModuleSerialize(const TxModule *module, TxByteSink sink,
                           void *userData) {
  serializeTo(module->module, sink, userData);
  return nullptr;
}

TxError *txModuleDeserialize(const void *bytes, size_t size,
                             TxModule **module) {
  return handOut(Module::deserialize({static_cast<const char *>(bytes), size}),
                 module);
}

void txModuleDestroy(TxModule *module) { delete module; }

//===----------------------------------------------------------------------===//
// Models
//===----------------------------------------------------------------------===//

TxError *txModelCompile(const TxSource *source, const TxOptions *options,
                        TxModel **model) {
  return handOut(Model::compile(source->source, getOrDefault(options)), model);
}

TxError *txModelLoad(const char *path, const TxOptions *options,
                     TxModel **model) {
  return handOut(Model::load(path, getOrDefault(options).threads), model);
}

TxError *txModelSave(const TxModel *model, const char *path,
                     const TxOptions *options) {
  return report(
      model->model->save(path, options ? options->target : CpuTarget()));
}

TxError *txModelSerialize(const TxModel *model, TxByteSink sink,
                          void *userData) {
  serializeTo(*model->model, sink, userData);
  return nullptr;
}

TxError *txModelDeserialize(const void *bytes, size_t size,
                            const TxOptions *options, TxModel **model) {
  return handOut(Model::deserialize({static_cast<const char *>(bytes), size},
                                    getOrDefault(options)),
                 model);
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
  Borrowed values;
  if (llvm::Error error =
          values.assign("input", {inputs, inputCount}, borrowTensor))
    return report(std::move(error));
  llvm::Expected<SmallVector<Tensor>> tensors =
      model->model->run(values.getViews(), getOrDefault(placement));
  if (tensors)
    *results = new TxResults{std::move(*tensors), getOrDefault(placement),
                             model->model->getResultSharer()};
  return report(tensors.takeError());
}

TxError *txModelRunIntoOn(TxModel *model, const TxPlacement *placement,
                          const TxTensor *inputs, size_t inputCount,
                          const TxTensor *outputs, size_t outputCount) {
  Borrowed values, targets;
  if (llvm::Error error =
          values.assign("input", {inputs, inputCount}, borrowTensor))
    return report(std::move(error));
  if (llvm::Error error =
          targets.assign("output", {outputs, outputCount}, borrowOutput))
    return report(std::move(error));
  return report(model->model->runInto(values.getViews(), targets.getViews(),
                                      getOrDefault(placement)));
}

size_t txResultsGetCount(const TxResults *results) {
  return results->tensors.size();
}

TxTensor txResultsGet(const TxResults *results, size_t index) {
  return toView(results->tensors[index],
                results->placement.keepsResultsOnDevice);
}

TxResults *txResultsSelect(const TxResults *results, size_t index) {
  return new TxResults{
      {results->tensors[index]}, results->placement, results->share};
}

TxError *txResultsShare(const TxResults *results, size_t index,
                        void *consumerStream) {
  if (!results->placement.keepsResultsOnDevice)
    return nullptr;
  return report(results->share(
      results->placement, results->tensors[index].getData(), consumerStream));
}

TxError *txResultsCopyToHost(const TxResults *results, size_t index,
                             TxResults **copy) {
  TxTensor result = txResultsGet(results, index);
  llvm::Expected<Tensor> tensor = result.isOnDevice
                                      ? copyToHost(result, results->placement)
                                      : results->tensors[index];
  if (!tensor)
    return report(tensor.takeError());
  *copy = new TxResults{{std::move(*tensor)}, {}, {}};
  return nullptr;
}

void txResultsDestroy(TxResults *results) { delete results; }

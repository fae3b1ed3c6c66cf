// Chooses, compiles and caches the variants of a model.

#include "tensor-opt/Compiler/Model.h"

#include "ForkGuard.h"
#include "Link.h"
#include "Variant.h"

#include "tensor-opt/Compiler/Executable.h"
#include "tensor-opt/Compiler/Memory.h"
#include "tensor-opt/Compiler/Views.h"
#include "tensor-opt/Runtime/Arguments.h"
#include "tensor-opt/Runtime/GpuExecutor.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/SmallBitVector.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <atomic>
#include <list>
#include <mutex>

namespace mlir::tx {

using VariantPtr = std::shared_ptr<const Variant>;

namespace {
class CompiledModel : public Model {
public:
  /// The least recently used variant beyond these is dropped.
  static constexpr size_t kMaxVariants = 32;

  CompiledModel(std::shared_ptr<runtime::Runtime> runtime, Device device,
                const VariantPtr &only)
      : Model(device, std::move(runtime)), inputs(only->getSignature().inputs),
        compileCount(1), only(only) {}
  CompiledModel(std::shared_ptr<runtime::Runtime> runtime, Source source,
                ModelOptions options, InputDemands demands)
      : Model(options.device, std::move(runtime)), inputs(demands.inputs),
        source(std::move(source)), options(std::move(options)),
        demands(std::move(demands)), readInputs(inputs.size()) {}

  ArrayRef<ValueInfo> getInputs() const override { return inputs; }
  std::optional<ArrayRef<ValueInfo>> getResults() const override;
  uint64_t getCompileCount() const override { return compileCount; }
  llvm::Expected<size_t> prepare(ArrayRef<TxTensor> values,
                                 const TxPlacement &placement) override;
  llvm::Expected<SmallVector<Tensor>>
  run(ArrayRef<TxTensor> values, const TxPlacement &placement) override;
  llvm::Error runInto(ArrayRef<TxTensor> values, ArrayRef<TxTensor> outputs,
                      const TxPlacement &placement) override;
  ResultSharer getResultSharer() const override;

private:
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
  getLibrary() const override;
  llvm::Expected<VariantPtr> select(ArrayRef<TxTensor> values,
                                    const TxPlacement &placement);
  llvm::SmallBitVector getReadInputs();
  llvm::Expected<VariantPtr> findOrAddVariant(ArrayRef<TxTensor> values);
  VariantPtr findVariant(ArrayRef<TxTensor> values);
  llvm::Expected<VariantPtr> compileVariant(ArrayRef<TxTensor> values);

  std::vector<ValueInfo> inputs;
  SmallVector<TxValueInfo> inputViews = toViews(inputs);
  std::atomic<uint64_t> compileCount = 0;
  /// Serves every call, unless the import had `demands`. Nothing below is then
  /// kept, since weights are large.
  VariantPtr only;

  Source source = {};
  ModelOptions options;
  InputDemands demands;
  /// Held while compiling, so that calls do not compile one variant twice.
  std::mutex compileMutex;
  std::mutex variantsMutex;
  /// The most recently used is first.
  std::list<VariantPtr> variants;
  /// Those that were on a device when a variant needed their values.
  llvm::SmallBitVector readInputs;
};
} // namespace

/// Adds `more` to `demands`, and says whether any of it is new.
static bool addDemands(InputDemands &demands, const InputDemands &more) {
  bool hasGrown = llvm::set_union(demands.ranks, more.ranks);
  hasGrown |= llvm::set_union(demands.shapes, more.shapes);
  hasGrown |= llvm::set_union(demands.values, more.values);
  return hasGrown;
}

/// Pins or binds an input in `options` as far as `demands` ask.
static llvm::Expected<Assumption> meetDemands(const InputDemands &demands,
                                              const std::string &name,
                                              const Tensor &value,
                                              ImportOptions &options) {
  Assumption assumption;
  if (demands.values.contains(name)) {
    if (llvm::Error error = copyTensor(value).moveInto(assumption.value))
      return error;
    options.bindings.emplace(name, *assumption.value);
  } else if (demands.shapes.contains(name)) {
    options.shapes[name] = assumption.shape.emplace(value.getShape());
  } else if (demands.ranks.contains(name)) {
    options.shapes[name] =
        assumption.shape.emplace(value.getRank(), ShapedType::kDynamic);
  }
  return assumption;
}

/// Lets later imports find the model's external data from any working folder.
static void makePathAbsolute(Source &source) {
  SmallString<128> path(source.getName());
  if (source.format == SourceFormat::Onnx &&
      llvm::sys::path::is_relative(path) && llvm::sys::fs::exists(path) &&
      !llvm::sys::fs::make_absolute(path))
    source = Source::copy(source.format, source.buffer->getBuffer(), path);
}

llvm::Expected<std::unique_ptr<Model>> Model::compile(Source source,
                                                      ModelOptions options) {
  auto shared = getSharedRuntime(options.threads);
  if (!shared)
    return shared.takeError();
  InputDemands demands;
  options.demands = &demands;
  llvm::Expected<VariantPtr> variant = Variant::compile(source, options);
  options.demands = nullptr;
  if (variant)
    return std::make_unique<CompiledModel>(*shared, options.device, *variant);

  if (InputDemands none; !addDemands(none, demands))
    return variant.takeError();
  llvm::consumeError(variant.takeError());
  makePathAbsolute(source);
  return std::make_unique<CompiledModel>(
      *shared, std::move(source), std::move(options), std::move(demands));
}

std::optional<ArrayRef<ValueInfo>> CompiledModel::getResults() const {
  if (!only)
    return std::nullopt;
  return ArrayRef(only->getSignature().results);
}

VariantPtr CompiledModel::findVariant(ArrayRef<TxTensor> values) {
  std::scoped_lock lock(variantsMutex);
  auto found = llvm::find_if(variants, [&](const VariantPtr &variant) {
    return variant->accepts(values);
  });
  if (found == variants.end())
    return nullptr;
  variants.splice(variants.begin(), variants, found);
  return *found;
}

/// An import stops at its first demand, and what it demands next may depend on
/// the answer. Null if that is on a device: it is then among `readInputs`.
llvm::Expected<VariantPtr>
CompiledModel::compileVariant(ArrayRef<TxTensor> values) {
  for (InputDemands known = demands;;) {
    InputDemands further;
    ModelOptions specialized = options;
    specialized.demands = &further;
    std::vector<Assumption> assumptions;
    for (auto [k, input, value] : llvm::enumerate(inputs, values)) {
      if (value.isOnDevice && known.values.contains(input.name)) {
        std::scoped_lock lock(variantsMutex);
        readInputs.set(k);
        return nullptr;
      }
      if (llvm::Error error =
              meetDemands(known, input.name, fromView(value), specialized)
                  .moveInto(assumptions.emplace_back()))
        return error;
    }

    llvm::Expected<VariantPtr> variant =
        Variant::compile(source, specialized, assumptions);
    if (variant || !addDemands(known, further))
      return variant;
    llvm::consumeError(variant.takeError());
  }
}

llvm::Expected<VariantPtr>
CompiledModel::findOrAddVariant(ArrayRef<TxTensor> values) {
  // Outlives the guard.
  VariantPtr evicted;
  ForkGuard guard;
  if (VariantPtr variant = findVariant(values))
    return variant;
  std::scoped_lock compiling(compileMutex);
  if (VariantPtr variant = findVariant(values))
    return variant;
  llvm::Expected<VariantPtr> variant = compileVariant(values);
  if (!variant || !*variant)
    return variant;
  ++compileCount;
  std::scoped_lock lock(variantsMutex);
  variants.push_front(*variant);
  if (variants.size() > kMaxVariants) {
    evicted = std::move(variants.back());
    variants.pop_back();
  }
  return variant;
}

llvm::SmallBitVector CompiledModel::getReadInputs() {
  ForkGuard guard;
  std::scoped_lock lock(variantsMutex);
  return readInputs;
}

/// Points `value` to a copy on the host, which is returned.
static llvm::Expected<Tensor> download(TxTensor &value,
                                       const TxPlacement &placement) {
  llvm::Expected<Tensor> copy = Tensor::allocate(
      static_cast<ElementType>(value.elementType), {value.sizes, value.rank});
  if (!copy)
    return copy;
  if (size_t bytes = copy->getNumBytes())
    if (llvm::Error error = toError(runtime::readCudaMemory(
            placement, copy->getData(), value.data, bytes)))
      return error;
  value.data = copy->getData();
  value.isOnDevice = false;
  return copy;
}

llvm::Expected<VariantPtr> CompiledModel::select(ArrayRef<TxTensor> values,
                                                 const TxPlacement &placement) {
  if (llvm::Error error = toError(runtime::checkInputs(inputViews, values)))
    return error;
  if (only)
    return only;
  if (llvm::Error error = toError(
          runtime::checkPlacement(getName(getDevice()), placement, values, {})))
    return error;

  // Downloading waits for the GPU, so it is done on demand, and under no lock.
  SmallVector<TxTensor, 8> visible(values);
  SmallVector<std::optional<Tensor>, 0> copies;
  for (;;) {
    llvm::SmallBitVector wanted = getReadInputs();
    for (unsigned k : wanted.set_bits())
      if (visible[k].isOnDevice)
        if (llvm::Error error =
                download(visible[k], placement).moveInto(copies.emplace_back()))
          return error;
    llvm::Expected<VariantPtr> variant = findOrAddVariant(visible);
    if (!variant || *variant)
      return variant;
  }
}

llvm::Expected<size_t> CompiledModel::prepare(ArrayRef<TxTensor> values,
                                              const TxPlacement &placement) {
  llvm::Expected<VariantPtr> variant = select(values, placement);
  if (!variant)
    return variant.takeError();
  return (*variant)->getSignature().results.size();
}

llvm::Expected<SmallVector<Tensor>>
CompiledModel::run(ArrayRef<TxTensor> values, const TxPlacement &placement) {
  llvm::Expected<VariantPtr> variant = select(values, placement);
  if (!variant)
    return variant.takeError();
  return (*variant)->run(getRuntime(), values, {}, placement);
}

llvm::Error CompiledModel::runInto(ArrayRef<TxTensor> values,
                                   ArrayRef<TxTensor> outputs,
                                   const TxPlacement &placement) {
  llvm::Expected<VariantPtr> variant = select(values, placement);
  if (!variant)
    return variant.takeError();
  if (llvm::Error error = toError(runtime::checkOutputs(
          toViews((*variant)->getSignature().results), outputs)))
    return error;
  if (llvm::Error error =
          toError(runtime::checkOverlap(inputViews, values, outputs)))
    return error;
  return (*variant)->run(getRuntime(), values, outputs, placement).takeError();
}

Model::ResultSharer CompiledModel::getResultSharer() const {
  return [](const TxPlacement &placement, const void *data, void *consumer) {
    return toError(runtime::shareCudaResult(placement, data, consumer));
  };
}

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
CompiledModel::getLibrary() const {
  if (getDevice() == Device::Interpreter)
    return llvm::createStringError(
        "the interpreter has no code to save: compile for cpu, cuda or vulkan");
  if (only)
    return linkModel(only->getExecutable()->getCode(), LinkedForm::Library);
  SmallVector<std::string> remedies;
  for (const ValueInfo &input : inputs) {
    if (demands.values.contains(input.name))
      remedies.push_back("bind input '" + input.name + "'");
    else if (demands.shapes.contains(input.name) ||
             demands.ranks.contains(input.name))
      remedies.push_back("pin the shape of input '" + input.name + "'");
  }
  return llvm::createStringError(
      "a model that specializes has no one program to save: " +
      llvm::join(remedies, " and "));
}

} // namespace mlir::tx

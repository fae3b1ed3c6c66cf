// Chooses, compiles and caches the variants of a model.

#include "CompiledModel.h"

#include "Compiler/Code/Executable.h"
#include "Compiler/Library/Link.h"
#include "Compiler/Support/ForkGuard.h"
#include "Compiler/Support/HostCopy.h"
#include "Compiler/Support/Interruptible.h"
#include "Compiler/Support/ResidentMemory.h"
#include "Runtime/Arguments.h"
#include "Runtime/GpuExecutor.h"
#include "Support/CopyToBuffer.h"
#include "Support/Interrupt.h"

#include "tensor-opt/Compiler/AheadOfTime.h"
#include "tensor-opt/Compiler/Memory.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/StringExtras.h"

namespace mlir::tx {

using VariantPtr = std::shared_ptr<const Variant>;

/// Adds `more` to `demands`, and says whether any of it is new.
static bool addDemands(InputDemands &demands, const InputDemands &more) {
  bool hasGrown = llvm::set_union(demands.ranks, more.ranks);
  hasGrown |= llvm::set_union(demands.shapes, more.shapes);
  hasGrown |= llvm::set_union(demands.values, more.values);
  return hasGrown;
}

/// Assumes as much of an input as `demands` ask.
static llvm::Expected<Assumption> meetDemands(const InputDemands &demands,
                                              const std::string &name,
                                              const Tensor &value) {
  Assumption assumption;
  if (demands.values.contains(name)) {
    if (llvm::Error error = copyTensor(value).moveInto(assumption.value))
      return error;
  } else if (demands.shapes.contains(name)) {
    assumption.shape.emplace(value.getShape());
  } else if (demands.ranks.contains(name)) {
    assumption.shape.emplace(value.getRank(), ShapedType::kDynamic);
  }
  return assumption;
}

CompiledModel::CompiledModel(std::shared_ptr<runtime::Runtime> runtime,
                             Source source, ModelOptions options)
    : Model(options.device, std::move(runtime)), source(std::move(source)),
      options(std::move(options)) {
  if (!isLarge(this->source))
    return;
  auto write = [copy = this->source]() mutable {
    std::shared_ptr<SourceFile> file = SourceFile::adopt(copy);
    return std::pair(std::move(copy), file);
  };
  // With both policies, the work is deferred if a thread is refused. By then
  // libstdc++ has consumed an argument that was moved in.
  std::launch policy = std::launch::deferred;
  if (getThreadCount() > 1)
    policy |= std::launch::async;
  writing = std::async(policy, write);
}

void CompiledModel::takeSourceFile() {
  if (writing.valid())
    std::tie(source, sourceFile) = writing.get();
  shedMemory();
}

void CompiledModel::shedMemory() const {
  if (sourceFile)
    sourceFile->evict();
  // Beside a pool, one thread has written the file, and one may have compiled.
  unsigned threads = getThreadCount();
  unsigned others =
      (threads == 1 ? 0 : threads + 1) + bool(isInterrupted.callback);
  if (isLarge(source))
    shedCompilerMemory(compileCount == 0 ? 0 : others);
}

llvm::Expected<std::unique_ptr<CompiledModel>>
CompiledModel::createEmpty(Source source, ModelOptions options) {
  auto shared = getSharedRuntime(options.threads);
  if (!shared)
    return shared.takeError();
  return std::unique_ptr<CompiledModel>(
      new CompiledModel(*shared, std::move(source), std::move(options)));
}

void CompiledModel::setOnlyVariant(VariantPtr variant) {
  only = std::move(variant);
  inputs = only->getSignature().inputs;
  inputViews = toViews(inputs);
  takeSourceFile();
}

void CompiledModel::setDemands(InputDemands found) {
  demands = std::move(found);
  inputs = demands.inputs;
  inputViews = toViews(inputs);
  readInputs.resize(inputs.size());
  takeSourceFile();
}

llvm::Expected<std::unique_ptr<Model>>
CompiledModel::create(Source source, ModelOptions options) {
  std::unique_ptr<CompiledModel> model;
  if (llvm::Error error =
          createEmpty(std::move(source), std::move(options)).moveInto(model))
    return error;
  InputDemands demands;
  llvm::Expected<VariantPtr> variant = model->makeVariant({}, demands);
  if (variant) {
    model->setOnlyVariant(*variant);
    return model;
  }
  if (InputDemands none; !addDemands(none, demands))
    return variant.takeError();
  llvm::consumeError(variant.takeError());
  model->setDemands(std::move(demands));
  return model;
}

llvm::Expected<std::unique_ptr<Model>> Model::compile(Source source,
                                                      ModelOptions options) {
  if (llvm::Error error = checkInterrupt())
    return error;
  // The key, all variants and the serialized model then agree on the weights.
  if (source.format == SourceFormat::Onnx && source.externalFiles.empty()) {
    ForkGuard guard;
    source.externalFiles = readExternalFiles(*source.buffer);
  }
  return CompiledModel::create(std::move(source), std::move(options));
}

ModelOptions CompiledModel::assume(ArrayRef<Assumption> assumptions) const {
  ModelOptions assumed = options;
  for (auto [assumption, input] : llvm::zip_first(assumptions, inputs)) {
    if (assumption.value)
      assumed.bindings.emplace(input.name, *assumption.value);
    if (assumption.shape)
      assumed.shapes[input.name] = *assumption.shape;
  }
  return assumed;
}

llvm::Expected<VariantPtr>
CompiledModel::makeVariant(ArrayRef<Assumption> assumptions,
                           InputDemands &further) {
  ForkGuard guard;
  ModelOptions assumed = assume(assumptions);
  if (!cache)
    cache.emplace(source, options);
  if (std::optional<ObjectCode> code = cache->find(assumed))
    return Variant::load(std::move(*code), assumptions);

  auto found = std::make_shared<InputDemands>();
  assumed.demands = found.get();
  llvm::Expected<VariantPtr> variant = runInterruptibly(
      [source = source, assumed, assumptions = assumptions.vec(), found] {
        return Variant::compile(source, assumed, assumptions);
      });
  if (!variant) {
    // Abandoned work may still write there.
    if (!isInterrupted())
      further = std::move(*found);
    return variant;
  }
  ++compileCount;
  if (const Executable *executable = (*variant)->getExecutable())
    cache->insert(assumed, executable->getCode());
  return variant;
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
CompiledModel::specialize(ArrayRef<TxTensor> values) {
  for (InputDemands known = demands;;) {
    InputDemands further;
    std::vector<Assumption> assumptions;
    for (auto [k, input, value] : llvm::enumerate(inputs, values)) {
      if (value.isOnDevice && known.values.contains(input.name)) {
        std::scoped_lock lock(variantsMutex);
        readInputs.set(k);
        return nullptr;
      }
      if (llvm::Error error = meetDemands(known, input.name, fromView(value))
                                  .moveInto(assumptions.emplace_back()))
        return error;
    }

    llvm::Expected<VariantPtr> variant = makeVariant(assumptions, further);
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
  auto compiling = lockInterruptibly(compileMutex);
  if (!compiling)
    return compiling.takeError();
  if (VariantPtr variant = findVariant(values))
    return variant;
  llvm::Expected<VariantPtr> variant = specialize(values);
  shedMemory();
  if (!variant || !*variant)
    return variant;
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
  llvm::Expected<Tensor> copy = copyToHost(value, placement);
  if (copy)
    value = {value.elementType, value.rank, value.sizes, copy->getData(),
             /*isOnDevice=*/false};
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
CompiledModel::compileLibrary(const CpuTarget &cpu) const {
  llvm::Expected<CompiledFiles> files = compileAheadOfTime(
      source, {options, Artifact::Library, cpu, /*name=*/""});
  shedMemory();
  if (!files)
    return files.takeError();
  return copyToBuffer(files->artifact);
}

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
CompiledModel::getLibrary(const CpuTarget &cpu) const {
  if (getDevice() == Device::Interpreter)
    return llvm::createStringError(
        "the interpreter has no code to save: compile for cpu, cuda or vulkan");
  if (only && cpu != CpuTarget())
    return compileLibrary(cpu);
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

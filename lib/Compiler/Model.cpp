// Chooses, compiles and caches the variants of a model.

#include "tensor-opt/Compiler/Model.h"

#include "ForkGuard.h"
#include "Outputs.h"
#include "Variant.h"

#include "tensor-opt/Compiler/Memory.h"
#include "tensor-opt/Runtime/Runtime.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

#include <map>

namespace mlir::tx {

llvm::Expected<Device> parseDevice(StringRef name) {
  if (name == "cpu")
    return Device::Cpu;
  if (name == "interpreter")
    return Device::Interpreter;
  bool isKnown = name == "cuda" || name == "vulkan";
  return llvm::createStringError(
      llvm::formatv("device '{0}' is {1}: expected cpu or interpreter", name,
                    isKnown ? "not supported yet" : "unknown"));
}

/// Models share their threads and idle memory: a program may have hundreds.
static std::shared_ptr<runtime::Runtime> getSharedRuntime(unsigned threads) {
  ForkGuard guard;
  static std::mutex mutex;
  static std::map<unsigned, std::weak_ptr<runtime::Runtime>> runtimes;
  std::scoped_lock lock(mutex);
  std::shared_ptr<runtime::Runtime> shared = runtimes[threads].lock();
  if (!shared)
    runtimes[threads] = shared = std::make_shared<runtime::Runtime>(threads);
  return shared;
}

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

Model::Model(Source source, ModelOptions options)
    : source(std::move(source)), options(std::move(options)),
      runtime(getSharedRuntime(this->options.threads)) {}

Model::~Model() = default;

llvm::Expected<std::unique_ptr<Model>> Model::compile(Source source,
                                                      ModelOptions options) {
  if (options.threads > ModelOptions::kMaxThreads)
    return llvm::createStringError(
        "threads is %u, but at most %u are supported", options.threads,
        ModelOptions::kMaxThreads);
  InputDemands demands;
  options.demands = &demands;
  llvm::Expected<VariantPtr> variant = Variant::compile(source, options);
  options.demands = nullptr;

  std::unique_ptr<Model> model(
      new Model(std::move(source), std::move(options)));
  if (variant) {
    model->only = *variant;
    model->inputs = model->only->getInputs();
    model->compileCount = 1;
    // Nothing will be imported again, and weights are large.
    model->source = {};
    model->options.bindings.clear();
    return model;
  }
  if (!addDemands(model->demands, demands))
    return variant.takeError();
  llvm::consumeError(variant.takeError());
  model->inputs = std::move(demands.inputs);
  makePathAbsolute(model->source);
  return model;
}

std::optional<ArrayRef<ValueInfo>> Model::getResults() const {
  if (!only)
    return std::nullopt;
  return only->getResults();
}

unsigned Model::getThreadCount() const {
  return options.device == Device::Cpu ? runtime->getThreadCount() : 1;
}

Model::VariantPtr Model::findVariant(ArrayRef<Tensor> values) {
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
/// the answer.
llvm::Expected<Model::VariantPtr> Model::addVariant(ArrayRef<Tensor> values) {
  for (InputDemands known = demands;;) {
    InputDemands further;
    ModelOptions specialized = options;
    specialized.demands = &further;
    std::vector<Assumption> assumptions;
    for (auto [input, value] : llvm::zip_equal(inputs, values))
      if (llvm::Error error = meetDemands(known, input.name, value, specialized)
                                  .moveInto(assumptions.emplace_back()))
        return error;

    llvm::Expected<VariantPtr> variant =
        Variant::compile(source, specialized, assumptions);
    if (variant) {
      ++compileCount;
      std::scoped_lock lock(variantsMutex);
      variants.push_front(*variant);
      if (variants.size() > kMaxVariants)
        variants.pop_back();
      return variant;
    }
    if (!addDemands(known, further))
      return variant;
    llvm::consumeError(variant.takeError());
  }
}

llvm::Expected<Model::VariantPtr> Model::select(ArrayRef<Tensor> values) {
  if (values.size() != inputs.size()) {
    auto names = llvm::map_range(
        inputs, [](const ValueInfo &input) -> StringRef { return input.name; });
    return llvm::createStringError(llvm::formatv(
        "expected {0} input{1}, for [{2}], but got {3}", inputs.size(),
        inputs.size() == 1 ? "" : "s", llvm::join(names, ", "), values.size()));
  }
  for (auto [input, value] : llvm::zip_equal(inputs, values))
    if (llvm::Error error = checkInput(input, value))
      return error;
  if (only)
    return only;

  ForkGuard guard;
  if (VariantPtr variant = findVariant(values))
    return variant;
  std::scoped_lock lock(compileMutex);
  if (VariantPtr variant = findVariant(values))
    return variant;
  return addVariant(values);
}

llvm::Expected<size_t> Model::prepare(ArrayRef<Tensor> values) {
  llvm::Expected<VariantPtr> variant = select(values);
  if (!variant)
    return variant.takeError();
  return (*variant)->getResults().size();
}

llvm::Expected<SmallVector<Tensor>> Model::run(ArrayRef<Tensor> values) {
  llvm::Expected<VariantPtr> variant = select(values);
  if (!variant)
    return variant.takeError();
  return (*variant)->run(*runtime, values);
}

llvm::Error Model::runInto(ArrayRef<Tensor> values, ArrayRef<Tensor> outputs) {
  llvm::Expected<VariantPtr> variant = select(values);
  if (!variant)
    return variant.takeError();
  if (llvm::Error error = checkOutputs((*variant)->getResults(), outputs))
    return error;
  if (llvm::Error error = checkOverlap(inputs, values, outputs))
    return error;
  return (*variant)->run(*runtime, values, outputs).takeError();
}

} // namespace mlir::tx

// The ABI of `Library.h`, over the one model that this file is linked with.

#include "tensor-opt-c/Library.h"

#include "CpuFeatures.h"
#include "Runtime/Arguments.h"
#include "Runtime/CompiledFunction.h"
#include "Runtime/GpuExecutor.h"
#include "Runtime/StoredModel.h"

#include <algorithm>
#include <new>

using namespace mlir::tx::runtime;

extern "C" const StoredModel txStoredModel;

static std::span<const TxValueInfo> getInputs() {
  return {txStoredModel.inputs, txStoredModel.inputCount};
}

static std::span<const TxValueInfo> getResults() {
  return {txStoredModel.results, txStoredModel.resultCount};
}

struct TxInstance {
  explicit TxInstance(const TxHost &host) : runtime(host) {}

  /// Results share it. Once all are gone the library may be unloaded, and no
  /// later call would free what they have left on a GPU.
  std::shared_ptr<void> lease = txStoredModel.device == std::string_view("cuda")
                                    ? leaseCudaDevices()
                                    : nullptr;
  Runtime runtime;
  CompiledFunction function{txStoredModel.device, txStoredModel.entry,
                            getInputs(), getResults()};
};

namespace {
/// Owns what its view points to.
struct OwnedTensor : TxTensor {
  std::shared_ptr<void> lease;
  std::vector<int64_t> shape;
  std::shared_ptr<void> memory;
};

struct VersionNote {
  uint32_t ownerBytes = sizeof(TX_NOTE_OWNER);
  uint32_t contentBytes = sizeof(uint32_t);
  uint32_t type = kVersionNoteType;
  char owner[sizeof(TX_NOTE_OWNER)] = TX_NOTE_OWNER;
  uint32_t version = TX_LIBRARY_VERSION;
};
} // namespace

[[gnu::used, gnu::section(".note.tensor-opt"),
  gnu::aligned(4)]] static constexpr VersionNote kNote;

/// The one message that is not allocated. It is never written.
static char outOfMemory[] = "out of memory";

/// Keeps exceptions from reaching a caller in C.
template <auto function, typename... Arguments>
static char *orOutOfMemory(Arguments... arguments) {
  try {
    return function(arguments...);
  } catch (const std::bad_alloc &) {
    return outOfMemory;
  }
}

static char *report(const std::optional<std::string> &error) {
  if (!error)
    return nullptr;
  auto *message = new char[error->size() + 1];
  std::copy_n(error->c_str(), error->size() + 1, message);
  return message;
}

static std::optional<std::string> checkHost(const TxHost &host) {
  if (!host.allocate != !host.release)
    return "the host must have both allocate and release, or neither";
  if (host.parallelFor && host.threads == 0)
    return "the host has a parallelFor, but no count of threads";
  if (!host.parallelFor && host.threads > Runtime::kMaxThreads)
    return "threads is " + std::to_string(host.threads) + ", but at most " +
           std::to_string(Runtime::kMaxThreads) + " are supported";
  std::string missing = findMissingFeatures(txStoredModel.features);
  if (!missing.empty())
    return std::string("the model was compiled for the CPU '") +
           txStoredModel.cpu + "', but this one lacks " + missing;
  return std::nullopt;
}

static char *openInstance(const TxHost *given, TxInstance **instance) {
  if (!instance)
    return report("there is no room for the instance");
  *instance = nullptr;
  TxHost host = given ? *given : TxHost();
  char *error = report(checkHost(host));
  if (!error)
    *instance = new TxInstance(host);
  return error;
}

static std::optional<std::string>
checkCall(const TxInstance *instance, const TxTensor *inputs, size_t inputCount,
          const TxTensor *outputs, size_t outputCount) {
  if (!instance)
    return "the instance is null";
  if (!inputs && inputCount != 0)
    return "the inputs are null";
  if (!outputs && outputCount != 0)
    return "the outputs are null";
  return checkMemory({inputs, inputCount}, {outputs, outputCount});
}

static char *run(TxInstance *instance, const TxPlacement *given,
                 const TxTensor *inputs, size_t inputCount,
                 const TxTensor **results, size_t resultCount) {
  if (!results)
    resultCount = 0;
  std::fill_n(results, resultCount, nullptr);
  if (resultCount != getResults().size())
    return report("there is room for " + std::to_string(resultCount) +
                  " results, but the model has " +
                  std::to_string(getResults().size()));
  if (char *error = report(checkCall(instance, inputs, inputCount, nullptr, 0)))
    return error;
  TxPlacement placement = given ? *given : TxPlacement();
  CompiledFunction::Outcome outcome = instance->function.call(
      instance->runtime, placement, {inputs, inputCount}, {});
  if (outcome.error)
    return report(outcome.error);

  std::vector<std::unique_ptr<OwnedTensor>> owned(resultCount);
  const int64_t *sizes = outcome.sizes.data();
  for (size_t k = 0; k < resultCount; ++k) {
    const TxValueInfo &info = getResults()[k];
    owned[k] = std::make_unique<OwnedTensor>(
        OwnedTensor{{info.elementType, info.rank, nullptr,
                     outcome.outputs[k].get(), placement.keepsResultsOnDevice},
                    instance->lease,
                    {sizes, sizes + info.rank},
                    outcome.outputs[k]});
    owned[k]->sizes = owned[k]->shape.data();
    sizes += info.rank;
  }
  for (size_t k = 0; k < resultCount; ++k)
    results[k] = owned[k].release();
  return nullptr;
}

static char *runInto(TxInstance *instance, const TxPlacement *placement,
                     const TxTensor *inputs, size_t inputCount,
                     const TxTensor *outputs, size_t outputCount) {
  if (char *error =
          report(checkCall(instance, inputs, inputCount, outputs, outputCount)))
    return error;
  std::span sources(inputs, inputCount), targets(outputs, outputCount);
  std::optional<std::string> error = checkInputs(getInputs(), sources);
  if (!error)
    error = checkOutputs(getResults(), targets);
  if (!error)
    error = checkOverlap(getInputs(), sources, targets);
  if (error)
    return report(error);
  return report(instance->function
                    .call(instance->runtime,
                          placement ? *placement : TxPlacement(), sources,
                          targets)
                    .error);
}

static char *shareResult(const TxPlacement *placement, const void *data,
                         void *consumer) {
  return report(
      shareCudaResult(placement ? *placement : TxPlacement(), data, consumer));
}

const TxLibrary *txGetLibrary() {
  static const TxLibrary library = {
      .version = TX_LIBRARY_VERSION,
      .device = txStoredModel.device,
      .inputCount = txStoredModel.inputCount,
      .inputs = txStoredModel.inputs,
      .resultCount = txStoredModel.resultCount,
      .results = txStoredModel.results,
      .open = orOutOfMemory<openInstance>,
      .close = [](TxInstance *instance) { delete instance; },
      .run = orOutOfMemory<run>,
      .runInto = orOutOfMemory<runInto>,
      .shareResult = orOutOfMemory<shareResult>,
      .releaseResult =
          [](const TxTensor *result) {
            delete static_cast<const OwnedTensor *>(result);
          },
      .releaseError =
          [](char *message) {
            if (message != outOfMemory)
              delete[] message;
          }};
  return &library;
}

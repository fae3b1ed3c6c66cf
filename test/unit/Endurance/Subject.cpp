// Calls the model through `Compiler.h` and through `Library.h`.

#include "Subject.h"

#include "Support/Elements.h"
#include "tensor-opt-c/Library.h"
#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"

#include <cstdio>
#include <dlfcn.h>
#include <map>

namespace mlir::tx::test {

constexpr unsigned kThreadsOfModel = 2;
constexpr size_t kResultCount = 5;

const std::string_view kSubjectText = R"(
  !list = tensor<?xi32>
  !places = tensor<?xi64>
  func.func @main(%table: !list, %indices: !places)
      -> (!list, !places, !places, tensor<?x1xi64>, !list) {
    %picked = tx.gather %table[%indices] axis 0 : !list, !places -> !list
    %order = tx.sort largest %table axis 0 : !list -> !places
    %groups = tx.unique %table axis 0 : !list -> !places
    %flags = tx.cast %table : !list -> tensor<?xi1>
    %found = tx.nonzero %flags : tensor<?xi1> -> tensor<?x1xi64>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %grown = scf.for %i = %c0 to %c2 step %c1 iter_args(%x = %table) -> !list {
      %next = tx.concat %x, %table axis 0 : !list, !list -> !list
      scf.yield %next : !list
    }
    return %picked, %order, %groups, %found, %grown
        : !list, !places, !places, tensor<?x1xi64>, !list
  })";

Inputs::Inputs(int64_t tableSize, int64_t indexCount, bool isBad)
    : sizes{tableSize, indexCount}, table(tableSize), indices(indexCount) {
  for (auto [k, entry] : llvm::enumerate(table))
    entry = static_cast<int32_t>(k * k % 11);
  for (auto [k, index] : llvm::enumerate(indices))
    index = static_cast<int64_t>(k) * 7 % tableSize;
  if (isBad)
    indices.back() = tableSize;
}

std::array<TxTensor, 2> Inputs::getViews() {
  return {{{TxInt32, 1, &sizes.front(), table.data(), false},
           {TxInt64, 1, &sizes.back(), indices.data(), false}}};
}

void Outcome::setError(const char *message) {
  std::snprintf(error.data(), error.size(), "%s", message);
}

void Outcome::addResult(const TxTensor &result) {
  llvm::ArrayRef sizes(result.sizes, result.rank);
  llvm::ArrayRef bytes(static_cast<const char *>(result.data),
                       llvm::product_of(sizes) *
                           kElementInfos[result.elementType].bytes);
  checksum = llvm::hash_combine(checksum, sizes, bytes);
}

std::ostream &operator<<(std::ostream &os, const Outcome &outcome) {
  return os << "'" << outcome.getError() << "', " << outcome.checksum;
}

std::string takeMessage(TxError *error) {
  std::string message = error ? txErrorGetMessage(error) : "";
  txErrorDestroy(error);
  return message;
}

static void require(TxError *error) {
  if (error)
    llvm::reportFatalInternalError(txErrorGetMessage(error));
}

using Options = std::unique_ptr<TxOptions, decltype(&txOptionsDestroy)>;

static Options makeOptions(const char *device = "cpu") {
  Options options(txOptionsCreate(), txOptionsDestroy);
  require(txOptionsSetThreads(options.get(), kThreadsOfModel));
  require(txOptionsSetDevice(options.get(), device));
  return options;
}

TxModel *compileText(std::string_view text, const char *device,
                     std::string &message) {
  TxSource *source = nullptr;
  require(txSourceCreate(TxFormatMlir, text.data(), text.size(), "m.mlir",
                         &source));
  TxModel *model = nullptr;
  message =
      takeMessage(txModelCompile(source, makeOptions(device).get(), &model));
  txSourceDestroy(source);
  return model;
}

/// The model as bytes, from which it is restored without compiling.
static const std::string &getArchive(const std::string &device) {
  static std::map<std::string, std::string> archives;
  std::string &archive = archives[device];
  if (!archive.empty())
    return archive;
  std::string message;
  TxModel *model = compileText(kSubjectText, device.c_str(), message);
  if (!model)
    llvm::reportFatalInternalError(message.c_str());
  auto append = [](const void *bytes, size_t size, void *string) {
    static_cast<std::string *>(string)->append(static_cast<const char *>(bytes),
                                               size);
  };
  require(txModelSerialize(model, append, &archive));
  txModelDestroy(model);
  return archive;
}

static TxModel *restoreModel(const std::string &device) {
  const std::string &archive = getArchive(device);
  TxModel *model = nullptr;
  require(txModelDeserialize(archive.data(), archive.size(),
                             makeOptions().get(), &model));
  return model;
}

static const char *getLibraryPath() {
  static llvm::SmallString<128> path;
  static llvm::FileRemover remover;
  if (path.empty()) {
    llvm::cantFail(llvm::errorCodeToError(
        llvm::sys::fs::createTemporaryFile("subject", "so", path)));
    remover.setFile(path);
    TxModel *model = restoreModel("cpu");
    require(txModelSave(model, path.c_str(), nullptr));
    txModelDestroy(model);
  }
  return path.c_str();
}

namespace {
class ModelSubject : public Subject {
public:
  explicit ModelSubject(TxModel *model) : model(model) {}
  ~ModelSubject() override { txModelDestroy(model); }

  Outcome call(Inputs &inputs) override {
    Outcome outcome;
    std::array views = inputs.getViews();
    TxResults *results = nullptr;
    if (TxError *error =
            txModelRun(model, views.data(), views.size(), &results)) {
      outcome.setError(txErrorGetMessage(error));
      txErrorDestroy(error);
      return outcome;
    }
    for (size_t k = 0; k < txResultsGetCount(results); ++k)
      outcome.addResult(txResultsGet(results, k));
    txResultsDestroy(results);
    return outcome;
  }

private:
  TxModel *model;
};

class LibrarySubject : public Subject {
public:
  LibrarySubject() : handle(dlopen(getLibraryPath(), RTLD_NOW)) {
    if (!handle)
      llvm::reportFatalInternalError(dlerror());
    library = reinterpret_cast<decltype(&txGetLibrary)>(
        dlsym(handle, "txGetLibrary"))();
  }

  ~LibrarySubject() override {
    library->close(instance);
    dlclose(handle);
  }

  /// The first call opens the instance, so that it too can run out of memory.
  Outcome call(Inputs &inputs) override {
    TxHost host = {};
    host.threads = kThreadsOfModel;
    char *error = instance ? nullptr : library->open(&host, &instance);
    std::array views = inputs.getViews();
    std::array<const TxTensor *, kResultCount> results = {};
    if (!error)
      error = library->run(instance, nullptr, views.data(), views.size(),
                           results.data(), results.size());
    Outcome outcome;
    if (error)
      outcome.setError(error);
    library->releaseError(error);
    for (const TxTensor *result : results) {
      if (result)
        outcome.addResult(*result);
      library->releaseResult(result);
    }
    return outcome;
  }

private:
  void *handle;
  const TxLibrary *library;
  TxInstance *instance = nullptr;
};
} // namespace

std::unique_ptr<Subject> Subject::open(const std::string &way) {
  if (way == "library")
    return std::make_unique<LibrarySubject>();
  if (way != "loaded")
    return std::make_unique<ModelSubject>(restoreModel(way));
  TxModel *model = nullptr;
  require(txModelLoad(getLibraryPath(), makeOptions().get(), &model));
  return std::make_unique<ModelSubject>(model);
}

} // namespace mlir::tx::test

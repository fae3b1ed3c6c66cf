// A model that is called through its library's ABI, and nothing else. So the
// code and the runtime in there may be those of an earlier release.

#include "tensor-opt/Compiler/Model.h"

#include "Compiler/Library/LibraryFile.h"
#include "Compiler/Support/ResidentMemory.h"
#include "Runtime/MemoryPool.h"
#include "Runtime/Runtime.h"
#include "Runtime/ThreadPool.h"

#include "tensor-opt/Compiler/Views.h"
#include "llvm/ADT/ScopeExit.h"

namespace mlir::tx {

namespace {
/// What the library's results need until the last of them is released.
struct Residence {
  std::shared_ptr<runtime::Runtime> runtime;
  std::unique_ptr<LibraryFile> file;
};

class LibraryModel : public Model {
public:
  LibraryModel(Device device, const std::shared_ptr<const Residence> &residence,
               TxInstance *instance);
  ~LibraryModel() override { library.close(instance); }

  ArrayRef<ValueInfo> getInputs() const override { return signature.inputs; }
  std::optional<ArrayRef<ValueInfo>> getResults() const override {
    return ArrayRef(signature.results);
  }
  uint64_t getCompileCount() const override { return 0; }
  llvm::Expected<size_t> prepare(ArrayRef<TxTensor>,
                                 const TxPlacement &) override {
    return library.resultCount;
  }
  llvm::Expected<SmallVector<Tensor>>
  run(ArrayRef<TxTensor> inputs, const TxPlacement &placement) override;
  llvm::Error runInto(ArrayRef<TxTensor> inputs, ArrayRef<TxTensor> outputs,
                      const TxPlacement &placement) override;
  ResultSharer getResultSharer() const override;

private:
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
  getLibrary(const CpuTarget &cpu) const override {
    if (cpu != CpuTarget())
      return llvm::createStringError("a loaded library has no program, so it "
                                     "cannot be saved for another CPU");
    return llvm::MemoryBuffer::getMemBuffer(residence->file->getBytes(), "",
                                            /*RequiresNullTerminator=*/false);
  }

  std::shared_ptr<const Residence> residence;
  const TxLibrary &library;
  TxInstance *instance;
  Signature signature;
};
} // namespace

static llvm::Error takeError(const TxLibrary &library, char *message) {
  if (!message)
    return llvm::Error::success();
  llvm::scope_exit release([&] { library.releaseError(message); });
  return llvm::createStringError(Twine(message));
}

/// Lets a library use the threads and idle memory of the other models.
static TxHost lend(runtime::Runtime &lender) {
  static constexpr auto from = [](void *userData) {
    return static_cast<runtime::Runtime *>(userData);
  };
  return {
      &lender,
      [](void *self, uint64_t *bytes) {
        auto block = from(self)->getMemory()->allocate(*bytes);
        *bytes = block.capacity;
        return block.data;
      },
      [](void *self, void *data, uint64_t bytes) {
        from(self)->getMemory()->release({data, bytes});
      },
      [](void *self, TxTask task, void *closure, int64_t count, int64_t cost) {
        from(self)->getThreads().parallelFor(task, closure, count, cost);
      },
      lender.getThreadCount()};
}

static std::vector<ValueInfo> copyInfos(ArrayRef<TxValueInfo> views) {
  std::vector<ValueInfo> infos;
  for (const TxValueInfo &view : views)
    infos.push_back({view.name, static_cast<ElementType>(view.elementType),
                     SmallVector<int64_t>(ArrayRef(view.sizes, view.rank))});
  return infos;
}

LibraryModel::LibraryModel(Device device,
                           const std::shared_ptr<const Residence> &residence,
                           TxInstance *instance)
    : Model(device, residence->runtime), residence(residence),
      library(residence->file->getLibrary()), instance(instance),
      signature{copyInfos({library.inputs, library.inputCount}),
                copyInfos({library.results, library.resultCount})} {}

llvm::Expected<std::unique_ptr<Model>> Model::load(StringRef path,
                                                   unsigned threads) {
  return loadAs(path, path, threads);
}

llvm::Expected<std::unique_ptr<Model>>
Model::loadAs(StringRef name, StringRef path, unsigned threads) {
  auto inFile = [&](llvm::Error error) {
    return llvm::createStringError(name + ": " + toString(std::move(error)));
  };
  auto residence = std::make_shared<Residence>();
  if (llvm::Error error =
          getSharedRuntime(threads).moveInto(residence->runtime))
    return error;
  if (llvm::Error error = LibraryFile::open(path).moveInto(residence->file))
    return inFile(std::move(error));
  const TxLibrary &library = residence->file->getLibrary();
  llvm::Expected<Device> device = parseDevice(library.device);
  if (!device)
    return inFile(device.takeError());
  TxHost host = lend(*residence->runtime);
  TxInstance *instance = nullptr;
  if (llvm::Error error = takeError(library, library.open(&host, &instance)))
    return inFile(std::move(error));
  if (residence->file->getBytes().size() >= kLargeModelBytes)
    shedCompilerMemory(/*threads=*/0);
  return std::make_unique<LibraryModel>(*device, residence, instance);
}

llvm::Expected<SmallVector<Tensor>>
LibraryModel::run(ArrayRef<TxTensor> inputs, const TxPlacement &placement) {
  SmallVector<const TxTensor *> views(library.resultCount);
  if (llvm::Error error = takeError(
          library, library.run(instance, &placement, inputs.data(),
                               inputs.size(), views.data(), views.size())))
    return error;
  auto release = [residence = residence](const TxTensor *view) {
    residence->file->getLibrary().releaseResult(view);
  };
  // If memory runs out, these have no owner yet.
  llvm::scope_exit releaseRest([&] { llvm::for_each(views, release); });
  SmallVector<Tensor> results;
  for (const TxTensor *&view : views) {
    std::shared_ptr<const TxTensor> owner(std::exchange(view, nullptr),
                                          release);
    results.push_back(fromView(*owner, owner));
  }
  return results;
}

llvm::Error LibraryModel::runInto(ArrayRef<TxTensor> inputs,
                                  ArrayRef<TxTensor> outputs,
                                  const TxPlacement &placement) {
  return takeError(library, library.runInto(instance, &placement, inputs.data(),
                                            inputs.size(), outputs.data(),
                                            outputs.size()));
}

Model::ResultSharer LibraryModel::getResultSharer() const {
  return [origin = &library](const TxPlacement &placement, const void *data,
                             void *consumer) {
    return takeError(*origin, origin->shareResult(&placement, data, consumer));
  };
}

} // namespace mlir::tx

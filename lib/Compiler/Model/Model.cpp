// What compiled and loaded models have in common.

#include "tensor-opt/Compiler/Model.h"

#include "Compiler/Support/ForkGuard.h"
#include "Runtime/Runtime.h"
#include "Support/Interrupt.h"

#include "tensor-opt/IO/OutputFiles.h"

#include <map>
#include <mutex>

namespace mlir::tx {

Model::Model(Device device, std::shared_ptr<runtime::Runtime> runtime)
    : device(device), runtime(std::move(runtime)) {}

Model::~Model() = default;

llvm::Expected<std::shared_ptr<runtime::Runtime>>
Model::getSharedRuntime(unsigned threads) {
  if (threads > runtime::Runtime::kMaxThreads)
    return llvm::createStringError(
        "threads is %u, but at most %u are supported", threads,
        runtime::Runtime::kMaxThreads);
  ForkGuard guard;
  static std::mutex mutex;
  static std::map<unsigned, std::weak_ptr<runtime::Runtime>> runtimes;
  std::scoped_lock lock(mutex);
  std::shared_ptr<runtime::Runtime> shared = runtimes[threads].lock();
  if (!shared)
    runtimes[threads] = shared = std::make_shared<runtime::Runtime>(threads);
  return shared;
}

unsigned Model::getThreadCount() const {
  return device == Device::Interpreter ? 1 : runtime->getThreadCount();
}

llvm::Error Model::save(StringRef path, const CpuTarget &cpu) const {
  if (llvm::Error error = checkInterrupt())
    return error;
  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> library = getLibrary(cpu);
  if (!library)
    return library.takeError();
  return writeFiles(
      path.str(),
      [&](size_t, raw_ostream &os) {
        os << (*library)->getBuffer();
        return llvm::Error::success();
      },
      SignalHandling::None);
}

} // namespace mlir::tx

// Loaded PTX, and the running of its kernels.

#ifndef TENSOR_OPT_TEST_CUDA_DOUBLE_MODULE_H
#define TENSOR_OPT_TEST_CUDA_DOUBLE_MODULE_H

#include "Memory.h"
#include "Ptx.h"

#include "llvm/ADT/IntrusiveRefCntPtr.h"

#include <memory>
#include <string>
#include <vector>

namespace llvm::orc {
class ResourceTracker;
} // namespace llvm::orc

namespace mlir::tx::cuda_double {

struct Launch {
  const ptx::Kernel *kernel;
  uint32_t blocks, threads;
  std::vector<uint64_t> parameters;
  int device;
};

class Module {
public:
  /// Translates every kernel. Each is compiled when it first runs.
  static llvm::Expected<std::unique_ptr<Module>> load(llvm::StringRef text);
  ~Module();

  const ptx::Program &getProgram() const { return program; }
  llvm::Error run(const Launch &launch, Memory &memory) const;

private:
  explicit Module(llvm::StringRef text);
  std::string getSymbol(const ptx::Kernel &kernel) const;

  std::string text;
  ptx::Program program;
  llvm::IntrusiveRefCntPtr<llvm::orc::ResourceTracker> code;
};

} // namespace mlir::tx::cuda_double

#endif // TENSOR_OPT_TEST_CUDA_DOUBLE_MODULE_H

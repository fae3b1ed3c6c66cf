// The times of a model's kernels.

#ifndef TENSOR_OPT_COMPILER_PROFILE_H
#define TENSOR_OPT_COMPILER_PROFILE_H

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

#include <chrono>
#include <string>
#include <vector>

namespace mlir::tx {

/// Gathers them over calls of one model on the same inputs.
class Profile {
public:
  using Duration = std::chrono::steady_clock::duration;

  struct Kernel {
    /// Its result and its source nodes, whose names may hold any character.
    /// Empty for the time between kernels.
    std::string label;
    /// The least that it took in any one call of the model.
    Duration time;
    /// How often it ran in that call.
    uint64_t runs;
  };

  /// Times the profiled code that `call` runs on this thread.
  llvm::Error record(llvm::function_ref<llvm::Error()> call);

  /// The slowest first.
  std::vector<Kernel> getKernels() const;

  /// What profiled code calls as `kProfileFunction`.
  static void mark(const char *label);

private:
  /// By the address of the label.
  llvm::MapVector<const char *, Kernel> kernels;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_COMPILER_PROFILE_H

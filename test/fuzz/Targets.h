// What can be fuzzed: one target for each format that we read.

#ifndef TENSOR_OPT_TEST_FUZZ_TARGETS_H
#define TENSOR_OPT_TEST_FUZZ_TARGETS_H

#include "Mutators.h"

#include "llvm/Support/Error.h"

namespace mlir::tx::fuzz {

struct Target {
  StringLiteral name;
  /// Returns why `input` was refused. Ends the process on a fault of ours.
  llvm::Error (*run)(StringRef input);
  /// Null if only bytes can be mutated.
  std::string (*mutate)(StringRef input, StringRef donor, Random &) = nullptr;
  /// Brings lengths and checksums up to date after a mutation. May be null.
  void (*repair)(std::string &input) = nullptr;
};

/// The one that `--target=NAME` asks for. Exits if there is none.
const Target &findTarget(ArrayRef<char *> arguments);

} // namespace mlir::tx::fuzz

#endif // TENSOR_OPT_TEST_FUZZ_TARGETS_H

// What libFuzzer calls. It ignores flags that begin with two dashes, as
// `--target` does.

#include "Targets.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"

using namespace mlir;
using namespace mlir::tx::fuzz;

static const Target *target;

// NOLINTBEGIN(readability-identifier-naming)
extern "C" size_t LLVMFuzzerMutate(char *data, size_t size, size_t maxSize);

/// Returns the size of the result, or 0 if it does not fit.
static size_t mutate(StringRef input, StringRef donor,
                     MutableArrayRef<char> output, unsigned seed) {
  Random random(seed);
  std::string result = input.str();
  if (target->mutate && !random.oneIn(8)) {
    result = target->mutate(input, donor, random);
  } else {
    result.resize(output.size());
    result.resize(LLVMFuzzerMutate(
        result.data(), std::min(input.size(), output.size()), output.size()));
  }
  if (target->repair)
    target->repair(result);
  if (result.size() > output.size())
    return 0;
  llvm::copy(result, output.begin());
  return result.size();
}

extern "C" int LLVMFuzzerInitialize(const int *argc, char ***argv) {
  target = &findTarget(ArrayRef(*argv, *argc));
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  llvm::consumeError(target->run({data, size}));
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(char *data, size_t size,
                                          size_t maxSize, unsigned seed) {
  return mutate({data, size}, {data, size}, {data, maxSize}, seed);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const char *data, size_t size,
                                            const char *donor, size_t donorSize,
                                            char *output, size_t maxSize,
                                            unsigned seed) {
  return mutate({data, size}, {donor, donorSize}, {output, maxSize}, seed);
}
// NOLINTEND(readability-identifier-naming)

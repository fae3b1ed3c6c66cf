// What the compiler and the runtime in a library know of each other.

#ifndef TENSOR_OPT_LIB_RUNTIME_STOREDMODEL_H
#define TENSOR_OPT_LIB_RUNTIME_STOREDMODEL_H

#include "tensor-opt-c/Runtime.h"
#include "tensor-opt-c/Tensor.h"

#include <cstddef>
#include <cstdint>

namespace mlir::tx::runtime {

/// The compiler writes this as the constant `txStoredModel`. It is linked with
/// the runtime of the same build, so its layout is free to change.
struct StoredModel {
  const char *device;
  const char *cpu;
  /// LLVM's names for all features of `cpu`, each between two commas.
  const char *features;
  TxEntry entry;
  size_t inputCount;
  const TxValueInfo *inputs;
  size_t resultCount;
  const TxValueInfo *results;
};

/// The ELF note by which a library is recognized before any of its code runs.
/// Its content is the 32 bits of `TX_LIBRARY_VERSION`.
#define TX_NOTE_OWNER "tensor-opt"
inline constexpr uint32_t kVersionNoteType = 1;

} // namespace mlir::tx::runtime

#endif // TENSOR_OPT_LIB_RUNTIME_STOREDMODEL_H

// Places buffers of known sizes and lifetimes in one range of bytes.

#ifndef TENSOR_OPT_LIB_CODEGEN_COMMON_MEMORY_PACKING_H
#define TENSOR_OPT_LIB_CODEGEN_COMMON_MEMORY_PACKING_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#include <cstddef>
#include <cstdint>

namespace mlir::tx {

struct Lifetime {
  /// Larger sizes are taken for this one, so that sums do not overflow.
  static constexpr int64_t kMaxBytes = int64_t(1) << 42;

  /// The buffer is live at the steps `[begin, end)`.
  size_t begin;
  size_t end;
  int64_t bytes;
  /// If not, it only counts towards the peak.
  bool isCandidate;
};

struct PackedBuffer {
  /// Its position among the lifetimes.
  size_t index;
  /// It starts where the highest of these ends, or at 0. They are positions in
  /// the packing, before its own.
  SmallVector<size_t, 2> below;
};

struct Packing {
  /// Those that are live together do not overlap, whatever their real sizes.
  SmallVector<PackedBuffer> buffers;
  /// The range ends where the highest of these does.
  SmallVector<size_t, 2> top;
};

/// Packs the candidates. The range lives from the first of them to the last,
/// beside all other buffers, so it leaves out those with which the peak would
/// exceed that of separate allocations.
Packing packBuffers(ArrayRef<Lifetime> lifetimes);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_COMMON_MEMORY_PACKING_H

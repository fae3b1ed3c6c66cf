// The limits on what is read, whichever way it comes in. Each is far above
// what real models need, and keeps a small file from taking the stack, the
// memory or the day.

#ifndef TENSOR_OPT_SUPPORT_LIMITS_H
#define TENSOR_OPT_SUPPORT_LIMITS_H

#include <cstdint>

namespace mlir::tx {

/// The axes of a model's tensors. Rewrites and lowerings may use more.
inline constexpr int64_t kMaxRank = 32;

/// No size, and no number of elements, exceeds this. Sums of a few sizes and
/// byte counts therefore fit in 64 bits.
inline constexpr int64_t kMaxSize = int64_t(1) << 59;

/// No axis that is sampled exceeds this, so that pixel indices fit in 32 bits.
inline constexpr int64_t kMaxSampledSize = int64_t(1) << 30;

/// The branches, loops and calls around a node or an op.
inline constexpr int64_t kMaxNesting = 64;

/// The same as the interpreter runs, where a function may call itself.
inline constexpr int64_t kMaxInterpretedNesting = 400;

/// The levels of anything that a parser recurses on, such as brackets. A model
/// within the limits above stays within this one at every stage.
inline constexpr int64_t kMaxSyntaxDepth = 512;

/// The nodes of a framework's graph, with its functions inlined.
inline constexpr int64_t kMaxNodes = 250'000;

/// The ops that those become, or those of MLIR with its functions inlined.
inline constexpr int64_t kMaxOps = 2'000'000;

/// The pixels of a PNG or a JPEG that is read.
inline constexpr int64_t kMaxPixels = int64_t(1) << 28;

} // namespace mlir::tx

#endif // TENSOR_OPT_SUPPORT_LIMITS_H

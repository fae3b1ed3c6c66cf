// How the values and accesses in a loop body move from one iteration to the
// next. Fusion prices reads with it, and the vectorizer picks their form.

#ifndef TENSOR_OPT_LIB_CODEGEN_COMMON_ACCESS_H
#define TENSOR_OPT_LIB_CODEGEN_COMMON_ACCESS_H

#include "Conversion/Pixels.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Block.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/ValueRange.h"
#include "llvm/ADT/DenseMap.h"

#include <optional>

namespace mlir::tx {

/// How much an index grows in one iteration. Absent if that is not a constant.
using Step = std::optional<int64_t>;

/// Whether whole vectors and a shuffle beat single elements at this stride.
inline bool isShuffled(Step stride) {
  return stride && *stride != 0 && *stride >= -kMaxPixelChannels &&
         *stride <= kMaxPixelChannels;
}

/// The direction in which `loop` alone moves, by 1.
SmallVector<Step> getDirection(size_t loopCount, size_t loop);

class AccessAnalysis {
public:
  /// `body` is that of a kernel or of a loop op, whose loop `k` moves by
  /// `direction[k]`.
  AccessAnalysis(Block &body, ArrayRef<Step> direction);

  /// 0 for a value of any type that stays the same.
  Step getStep(Value value) const { return steps.lookup_or(value, 0); }
  bool isUniform(Value value) const { return getStep(value) == 0; }

  /// Whether each of `indices` moves by a fixed step.
  bool isStrided(ValueRange indices) const;

  /// The step of an access to `type`, in elements. Tensors count as row-major.
  Step getStride(ShapedType type, ValueRange indices) const;

private:
  void visit(Block &block, ArrayRef<Step> direction);
  Step computeStep(Operation &op) const;

  DenseMap<Value, Step> steps;
};

/// An index as `constant + sum(coefficient * term)`.
struct LinearForm {
  static LinearForm get(Value index);

  int64_t constant = 0;
  SmallVector<std::pair<Value, int64_t>> terms;
};

/// How many elements past `from` the load `to` reads, if that is a constant.
std::optional<int64_t> getDistance(memref::LoadOp from, memref::LoadOp to);

struct Interval {
  int64_t min = 0;
  int64_t max = 0;
};

/// Bounds on `to - from`, if one is the other plus a little, with both
/// clamped alike.
std::optional<Interval> boundDifference(Value from, Value to);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_COMMON_ACCESS_H

// The buffers inside a row group, which shrink to a few rows for each thread.

#ifndef TENSOR_OPT_LIB_CODEGEN_CPU_TASKS_ROWBUFFERS_H
#define TENSOR_OPT_LIB_CODEGEN_CPU_TASKS_ROWBUFFERS_H

#include "mlir/IR/Builders.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::tx {

class RowBuffers {
public:
  /// A row is what the first `sharedLoops` indices pick. In a ring, the last of
  /// them picks its slot too.
  RowBuffers(size_t sharedLoops, bool isRing)
      : sharedLoops(sharedLoops), isRing(isRing) {}

  /// Allocates `slots` rows for each of `workers` threads in place of `buffer`,
  /// an allocation, and of its reshaped views.
  void add(ImplicitLocOpBuilder &b, Value buffer, int64_t slots, Value workers);

  bool contains(Value buffer) const { return rows.contains(buffer); }

  /// Creates the views of one thread's rows, which `redirect` then uses.
  void bind(ImplicitLocOpBuilder &b, Value worker);

  /// Turns an access to a whole buffer into one to that slot of its rows.
  void redirect(OpOperand &buffer, MutableOperandRange indices,
                Value slot) const;

  /// Erases the whole buffers, which must have no accesses left.
  void eraseOriginals();

private:
  struct Rows {
    Value bytes;
    /// From one thread's part of `bytes` to the next.
    Value pitch;
    SmallVector<Value> sizes;
    Value view;
  };
  void addViews(ImplicitLocOpBuilder &b, Value buffer, Rows shared);

  size_t sharedLoops;
  bool isRing;
  llvm::MapVector<Value, Rows> rows;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_CPU_TASKS_ROWBUFFERS_H

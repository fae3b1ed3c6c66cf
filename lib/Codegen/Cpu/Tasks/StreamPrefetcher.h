// Prefetches what a kernel's regular accesses will touch a little later. The
// hardware loses such a stream at each row that it skips, reverses or crosses.
// Rows that a table picks are left to `--tx-cpu-prefetch-rows`.

#ifndef TENSOR_OPT_LIB_CODEGEN_CPU_TASKS_STREAMPREFETCHER_H
#define TENSOR_OPT_LIB_CODEGEN_CPU_TASKS_STREAMPREFETCHER_H

#include "Codegen/Common/Access.h"
#include "RowBuffers.h"
#include "Schedule.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::tx {

class StreamPrefetcher {
public:
  /// `sizes` are those of the kernel's loops. Computes distances where `b` is.
  StreamPrefetcher(ImplicitLocOpBuilder &b, linalg::GenericOp kernel,
                   const Schedule &schedule, ArrayRef<Value> sizes,
                   const RowBuffers &rows);

  /// Emits the prefetches of a lane loop that starts at `begin`, and whose body
  /// holds `iterations`.
  void emit(ImplicitLocOpBuilder &b, ArrayRef<SmallVector<Value>> iterations,
            Value begin) const;

private:
  struct Stream {
    Value buffer;
    /// Null for an output.
    memref::LoadOp load;
    /// Along each loop.
    SmallVector<Step> strides;
  };

  void lookAheadInTiles(ImplicitLocOpBuilder &b);
  void lookAheadInRows(ImplicitLocOpBuilder &b, ArrayRef<Value> sizes);
  void addStream(Stream stream);
  bool isDenseInTiles(const Stream &stream) const;
  void emit(ImplicitLocOpBuilder &b, const Stream &stream,
            SmallVector<Value> position, Value begin) const;

  linalg::GenericOp kernel;
  Schedule schedule;
  ArrayRef<int64_t> shape;
  size_t lane;
  /// Whether there are several groups of transposed rows.
  bool hasTiles;
  /// How far ahead to look along each loop. Null for 0.
  SmallVector<Value> distances;
  SmallVector<Stream, 0> streams;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_CPU_TASKS_STREAMPREFETCHER_H

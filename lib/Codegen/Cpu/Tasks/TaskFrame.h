// The frame of a task: its function, its call, and its threads' own memory.

#ifndef TENSOR_OPT_LIB_CODEGEN_CPU_TASKS_TASKFRAME_H
#define TENSOR_OPT_LIB_CODEGEN_CPU_TASKS_TASKFRAME_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/SymbolTable.h"

namespace mlir::tx {

/// Calls a new task for `count` items of `cost` each. `buildBody` fills it from
/// where `b` then points, and may use values from outside.
void createTask(ImplicitLocOpBuilder &b, SymbolTable &symbols, StringRef name,
                Value count, Value cost,
                function_ref<void(func::FuncOp)> buildBody);

struct ThreadBytes {
  Value bytes;
  /// From one thread's part of `bytes` to the next.
  Value pitch;
};

/// Room for a buffer of all these `sizes` for each of `threads`, no two of them
/// in one cache line.
ThreadBytes allocateForThreads(ImplicitLocOpBuilder &b, MemRefType type,
                               ValueRange sizes, Value threads);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_CPU_TASKS_TASKFRAME_H

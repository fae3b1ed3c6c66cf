// The allocations of an entry point, and how its results reach the caller.

#ifndef TENSOR_OPT_LIB_CODEGEN_CPU_ENTRY_ENTRYRESULTS_H
#define TENSOR_OPT_LIB_CODEGEN_CPU_ENTRY_ENTRYRESULTS_H

#include "RuntimeCalls.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

#include <functional>
#include <utility>

namespace mlir::tx {

class EntryResults {
public:
  using ElementsFn = std::function<Value(Value data, bool writes)>;

  /// Sees `function` as it was written. The other members need it to have the
  /// signature `TxEntry`.
  EntryResults(ImplicitLocOpBuilder &b, RuntimeCalls &runtime,
               func::FuncOp function, ElementsFn getElements);

  /// A buffer in place of `alloc`: the caller's, if it is a result for which
  /// the caller has one.
  Value allocate(memref::AllocOp alloc);

  /// Emits a successful return in place of `op`.
  void handOver(func::ReturnOp op);

private:
  /// A `TxBuffer` as the caller passed it. If `data` is null, only the
  /// addresses mean anything.
  struct Output {
    Value dataAddress;
    Value data;
    Value sizesAddress;
    SmallVector<Value> sizes;
    Value bytes;
  };

  Output readOutput(size_t k, MemRefType type);
  void fillOutput(size_t k, const Output &output, Value data, ValueRange sizes);
  void handOver(size_t k, Value buffer);

  ImplicitLocOpBuilder &b;
  RuntimeCalls &runtime;
  func::FuncOp function;
  ElementsFn getElements;
  /// For each allocation that an output can stand in for, its position and the
  /// type that it is returned as.
  DenseMap<Operation *, std::pair<size_t, MemRefType>> results;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_CPU_ENTRY_ENTRYRESULTS_H

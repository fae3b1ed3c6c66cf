// Gives a public function and its tasks the signatures that the runtime calls.

#ifndef TENSOR_OPT_LIB_CODEGEN_CPU_ENTRY_ENTRYBINDER_H
#define TENSOR_OPT_LIB_CODEGEN_CPU_ENTRY_ENTRYBINDER_H

#include "EntryResults.h"
#include "RuntimeCalls.h"

namespace mlir::tx {

/// Binds to a `TxContext`. A subclass binds to a context that extends it.
class EntryBinder {
public:
  EntryBinder(func::FuncOp function, const LLVMTypeConverter &converter,
              SymbolTable &symbols);
  virtual ~EntryBinder() = default;

  LogicalResult run();

protected:
  /// Whether `op` becomes a use of the context.
  virtual bool needsContext(Operation *op) const;
  /// Emits that use, before `op`, which is then erased.
  virtual LogicalResult bind(Operation *op);
  /// The address at which the host finds the elements of a `TxBuffer::data`.
  virtual Value getElements(Value data, bool writes) { return data; }

  const LLVMTypeConverter &converter;
  ImplicitLocOpBuilder b;
  Type pointer;
  RuntimeCalls runtime;

private:
  Value readInput(BlockArgument input);
  void launch(func::CallOp call);
  LogicalResult bindCall(func::CallOp call);

  func::FuncOp function;
  SymbolTable &symbols;
  EntryResults results;
  /// By type. A launch returns before the next one starts.
  DenseMap<Type, Value> closures;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_CPU_ENTRY_ENTRYBINDER_H

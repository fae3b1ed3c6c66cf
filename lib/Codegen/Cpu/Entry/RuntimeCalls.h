// Calls through the `TxContext` of `tensor-opt-c/Runtime.h`, from a function
// whose first argument it is.

#ifndef TENSOR_OPT_LIB_CODEGEN_CPU_ENTRY_RUNTIMECALLS_H
#define TENSOR_OPT_LIB_CODEGEN_CPU_ENTRY_RUNTIMECALLS_H

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Builders.h"

namespace mlir::tx {

/// Takes and gives `index` and memref values; casts bridge to LLVM's types.
class RuntimeCalls {
public:
  RuntimeCalls(ImplicitLocOpBuilder &b, const LLVMTypeConverter &converter,
               SymbolTable &symbols, func::FuncOp function)
      : b(b), converter(converter), symbols(symbols), function(function) {}

  /// Gives a pointer. Fails in the name of `source` if there is no memory.
  Value allocate(Value bytes, StringRef source);
  void release(Value data);
  void parallelFor(Value task, Value closure, Value count, Value cost);
  Value getWorkerCount();
  /// Calls the function at this offset in the context. `result` may be null.
  Value call(size_t fieldOffset, Type result, ValueRange arguments);
  /// Splits the block, and goes on in the part that runs if `holds`. The other
  /// returns a failure, after what `explain` emits.
  void returnUnless(Value holds, function_ref<void()> explain = {});
  /// The same, with a call of `TxContext::fail`.
  void failUnless(Value holds, StringRef source, StringRef message,
                  ValueRange values);
  /// An `scf.if` for code that may split its block. Each side gives one value,
  /// or both give null.
  Value branch(Value condition, function_ref<Value()> buildThen,
               function_ref<Value()> buildElse);

  Value toLlvm(Value value);
  Value fromLlvm(Value value, Type type);
  Value makeBuffer(MemRefType type, Value data, ValueRange sizes);
  Value getData(Value buffer);
  /// The address of word `k` after `pointer`. Pointers and sizes are one word.
  Value getWord(Value pointer, size_t k);
  Value loadPointer(Value pointer, size_t k);
  Value loadIndex(Value pointer, size_t k);
  Value isNotNull(Value pointer);
  /// Stack space that lasts as long as the function runs.
  Value createSlot(Type type);
  /// Such a slot that holds `words`.
  Value storeWords(ValueRange words);

private:
  Value getString(StringRef text);

  ImplicitLocOpBuilder &b;
  const LLVMTypeConverter &converter;
  SymbolTable &symbols;
  func::FuncOp function;
  llvm::StringMap<FlatSymbolRefAttr> strings;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_CPU_ENTRY_RUNTIMECALLS_H

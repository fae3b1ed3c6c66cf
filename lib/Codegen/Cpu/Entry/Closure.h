// The words in which a launch hands values to its task.

#ifndef TENSOR_OPT_LIB_CODEGEN_CPU_ENTRY_CLOSURE_H
#define TENSOR_OPT_LIB_CODEGEN_CPU_ENTRY_CLOSURE_H

#include "RuntimeCalls.h"

namespace mlir::tx {

/// Appends what stands for `value`, in LLVM's types. For a buffer that is its
/// address, and whatever its type leaves open.
void appendFields(ImplicitLocOpBuilder &b, RuntimeCalls &runtime, Value value,
                  SmallVectorImpl<Value> &fields);

/// The inverse. `getNext` gives each field in turn.
Value joinFields(ImplicitLocOpBuilder &b, RuntimeCalls &runtime,
                 const LLVMTypeConverter &converter, Type type,
                 function_ref<Value()> getNext);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_CPU_ENTRY_CLOSURE_H

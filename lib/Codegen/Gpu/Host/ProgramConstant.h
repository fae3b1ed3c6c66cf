// The `TxGpuProgram` of a module, as constants of the LLVM dialect.

#ifndef TENSOR_OPT_LIB_CODEGEN_GPU_HOST_PROGRAMCONSTANT_H
#define TENSOR_OPT_LIB_CODEGEN_GPU_HOST_PROGRAMCONSTANT_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/DenseMap.h"

namespace mlir::tx {

struct ProgramConstant {
  /// Null if the module launches nothing.
  LLVM::GlobalOp global;
  /// The position of each kernel in the program, by its name.
  DenseMap<StringAttr, int64_t> kernels;
};

/// Builds the program from the module's launches, its checks and its
/// `gpu.binary`, and removes the last two.
FailureOr<ProgramConstant> createProgramConstant(ModuleOp module,
                                                 SymbolTable &symbols);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_GPU_HOST_PROGRAMCONSTANT_H

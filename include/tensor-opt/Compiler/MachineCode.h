// From the LLVM dialect to an object file or to assembly.

#ifndef TENSOR_OPT_COMPILER_MACHINECODE_H
#define TENSOR_OPT_COMPILER_MACHINECODE_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/CodeGen.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

#include <memory>

namespace mlir::tx {

/// Optimizes and compiles the output of `--tx-cpu-pipeline`, for the target
/// that is recorded in it. The code is position-independent, and calls only the
/// C library and the compiler's runtime.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
emitMachineCode(ModuleOp module,
                llvm::CodeGenFileType form = llvm::CodeGenFileType::ObjectFile);

} // namespace mlir::tx

#endif // TENSOR_OPT_COMPILER_MACHINECODE_H

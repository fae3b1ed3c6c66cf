// From the LLVM dialect to an object file or to assembly.

#ifndef TENSOR_OPT_COMPILER_MACHINECODE_H
#define TENSOR_OPT_COMPILER_MACHINECODE_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/CodeGen.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

#include <memory>
#include <string>

namespace mlir::tx {

/// Optimizes and compiles the output of `--tx-cpu-pipeline`, for the target
/// that is recorded in it. The code is position-independent, and calls only the
/// C library and the compiler's runtime.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
emitMachineCode(ModuleOp module,
                llvm::CodeGenFileType form = llvm::CodeGenFileType::ObjectFile);

/// The LLVM IR that the back end would get, as text.
llvm::Expected<std::string> emitLlvmIr(ModuleOp module);

} // namespace mlir::tx

#endif // TENSOR_OPT_COMPILER_MACHINECODE_H

// The parts of `MachineCode.h` that only the compiler uses.

#ifndef TENSOR_OPT_LIB_COMPILER_CODE_BACKEND_H
#define TENSOR_OPT_LIB_COMPILER_CODE_BACKEND_H

#include "tensor-opt/Compiler/MachineCode.h"

#include <memory>
#include <vector>

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace mlir::tx {

class Progress;

/// The machine code of `module` as objects that link with each other, made on
/// the threads of the context. Takes `module` apart.
llvm::Expected<std::vector<std::unique_ptr<llvm::MemoryBuffer>>>
emitObjects(ModuleOp module, Progress *progress = nullptr);

/// Runs the back end alone.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
emitMachineCode(llvm::Module &module, llvm::TargetMachine &machine,
                llvm::CodeGenFileType form);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_COMPILER_CODE_BACKEND_H

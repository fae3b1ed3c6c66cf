// From a function to the machine code of its entry point. Reasons for a failure
// go to the context's diagnostic handler.

#ifndef TENSOR_OPT_LIB_COMPILER_CODE_OBJECTCODE_H
#define TENSOR_OPT_LIB_COMPILER_CODE_OBJECTCODE_H

#include "CodeOptions.h"
#include "Weights.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "tensor-opt/Codegen/Cpu/Target.h"
#include "tensor-opt/Compiler/Device.h"
#include "tensor-opt/Compiler/Signature.h"
#include "llvm/Support/MemoryBuffer.h"

#include <memory>
#include <vector>

namespace mlir::tx {

/// The user's own name might be that of a C library function.
inline constexpr StringLiteral kEntrySymbol = "__tx_entry";

/// A new module of the LLVM dialect, in which `entry` has become the `TxEntry`
/// `kEntrySymbol`. A GPU's host code runs on `cpu`.
FailureOr<OwningOpRef<ModuleOp>> lowerEntry(func::FuncOp entry, Device device,
                                            const CpuTarget &cpu,
                                            const CodeOptions &options = {});

/// That module as object files, which do not need the MLIR context.
struct ObjectCode {
  static FailureOr<ObjectCode> compile(func::FuncOp entry, Device device,
                                       const CpuTarget &cpu = {},
                                       const CodeOptions &options = {});

  Device device;
  CpuTarget cpu;
  Signature signature;
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> objects;
  Weights weights;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_COMPILER_CODE_OBJECTCODE_H

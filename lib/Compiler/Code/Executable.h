// A function compiled into this process.

#ifndef TENSOR_OPT_LIB_COMPILER_CODE_EXECUTABLE_H
#define TENSOR_OPT_LIB_COMPILER_CODE_EXECUTABLE_H

#include "CodeOptions.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "tensor-opt-c/Runtime.h"
#include "tensor-opt-c/Tensor.h"
#include "tensor-opt/Compiler/Device.h"
#include "tensor-opt/Reference/Tensor.h"

#include <memory>

namespace mlir::tx {

namespace runtime {
class Runtime;
} // namespace runtime
struct ObjectCode;

class Executable {
public:
  /// Compiles `entry` and what it calls, leaving its module as it is. Reasons
  /// for a failure go to the context's diagnostic handler. Needs no driver.
  static FailureOr<std::unique_ptr<Executable>>
  compile(func::FuncOp entry, Device device = Device::Cpu,
          const CodeOptions &options = {});
  /// Links code that this build has compiled for this CPU.
  static llvm::Expected<std::unique_ptr<Executable>> load(ObjectCode code);
  ~Executable();

  /// Checks `inputs` against the function's type, and runs it on the threads
  /// and memory of `runtime`. The executable does not need the MLIR context.
  /// If there are `outputs`, they are checked too, and the results are computed
  /// in them. They must overlap neither an input nor each other.
  llvm::Expected<SmallVector<Tensor>>
  run(runtime::Runtime &runtime, ArrayRef<TxTensor> inputs,
      ArrayRef<TxTensor> outputs = {}, const TxPlacement &placement = {}) const;

  /// For a caller with a `TxContext` of its own. Valid as long as this is.
  TxEntry getEntry() const;

  const ObjectCode &getCode() const;

private:
  struct Impl;
  explicit Executable(std::unique_ptr<Impl> impl);
  std::unique_ptr<Impl> impl;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_COMPILER_CODE_EXECUTABLE_H

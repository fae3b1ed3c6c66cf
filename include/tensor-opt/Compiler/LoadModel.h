// From a model file of any kind to the function that the tools run.

#ifndef TENSOR_OPT_COMPILER_LOADMODEL_H
#define TENSOR_OPT_COMPILER_LOADMODEL_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "tensor-opt/Import/Options.h"

namespace mlir::tx {

struct LoadOptions : ImportOptions {
  /// If empty, `@main`, or else the only public function.
  std::string entry;
};

struct LoadedModel {
  OwningOpRef<ModuleOp> module;
  /// Has a body, and takes and returns only ranked tensors and scalars of our
  /// element types.
  func::FuncOp entry;
};

/// Loads a `.mlir`, `.mlirbc` or `.onnx` file, without simplifying it. Reasons
/// for a failure go to the context's diagnostic handler.
FailureOr<LoadedModel> loadModel(StringRef path, MLIRContext *context,
                                 const LoadOptions &options = {});

/// Requires `value` to have the argument's type.
llvm::Error checkInput(func::FuncOp function, unsigned index,
                       const Tensor &value);

} // namespace mlir::tx

#endif // TENSOR_OPT_COMPILER_LOADMODEL_H

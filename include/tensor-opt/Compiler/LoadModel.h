// From a source of any kind to IR. Reasons for a failure go to the context's
// diagnostic handler.

#ifndef TENSOR_OPT_COMPILER_LOADMODEL_H
#define TENSOR_OPT_COMPILER_LOADMODEL_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "tensor-opt/Compiler/Signature.h"
#include "tensor-opt/Compiler/Source.h"
#include "tensor-opt/Import/Options.h"

namespace mlir::tx {

struct LoadOptions : ImportOptions {
  /// If empty, `@main`, or else the only public function.
  std::string entry;
};

/// Parses or imports `source`, without simplifying it. Null after a failure.
OwningOpRef<ModuleOp> loadModule(const Source &source, MLIRContext *context,
                                 const LoadOptions &options = {});

struct LoadedModel {
  OwningOpRef<ModuleOp> module;
  /// Has a body.
  func::FuncOp entry;
  Signature signature;
};

/// The same for a module that is to be run.
FailureOr<LoadedModel> loadModel(const Source &source, MLIRContext *context,
                                 const LoadOptions &options = {});

/// Requires `value` to have the input's type.
llvm::Error checkInput(const ValueInfo &input, const Tensor &value);

} // namespace mlir::tx

#endif // TENSOR_OPT_COMPILER_LOADMODEL_H

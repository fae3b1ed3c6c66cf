// Registers a pipeline that runs on a whole module.

#ifndef TENSOR_OPT_LIB_CODEGEN_COMMON_REGISTERPIPELINE_H
#define TENSOR_OPT_LIB_CODEGEN_COMMON_REGISTERPIPELINE_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"

namespace mlir::tx {

/// `PassPipelineRegistration` would abort if it were nested in another op.
template <typename Options>
void registerModulePipeline(StringLiteral name, StringRef description,
                            void (*build)(OpPassManager &, const Options &)) {
  registerPassPipeline(
      name, description,
      [=](OpPassManager &manager, StringRef text,
          function_ref<LogicalResult(const Twine &)> refuse) {
        std::optional<StringRef> anchor = manager.getOpName();
        if (anchor && *anchor != ModuleOp::getOperationName())
          return refuse(name + " runs on builtin.module, not on " + *anchor);
        Options options;
        if (failed(options.parseFromString(text)))
          return failure();
        build(manager, options);
        return success();
      },
      [](function_ref<void(const mlir::detail::PassOptions &)> show) {
        show(Options());
      });
}

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_COMMON_REGISTERPIPELINE_H

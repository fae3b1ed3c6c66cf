// Brings the tx dialect, its passes and its importers to MLIR's own C API.

#ifndef TENSOR_OPT_C_DIALECT_H
#define TENSOR_OPT_C_DIALECT_H

#include "mlir-c/IR.h"
#include "tensor-opt-c/Compiler.h"

#ifdef __cplusplus
extern "C" {
#endif

/// `mlirGetDialectHandle__tx__()`, which is enough to parse, build and fold.
MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(Tx, tx);

/// Adds tx, and the upstream dialects and interfaces that its passes need.
MLIR_CAPI_EXPORTED void mlirTxRegisterDialects(MlirDialectRegistry registry);

/// Lets `mlirParsePassPipeline` name our passes and pipelines. Further calls do
/// nothing.
MLIR_CAPI_EXPORTED void mlirTxRegisterPasses(void);

/// Imports or parses `source` as a new module in `context`, for the caller to
/// destroy. Of `options`, which may be null, the entry, outputs, shapes and
/// bindings count. An importer loads the dialects that it needs. After a
/// failure the module is null, and the context's handlers have got the error.
MLIR_CAPI_EXPORTED MlirModule mlirTxImport(MlirContext context,
                                           const TxSource *source,
                                           const TxOptions *options);

#ifdef __cplusplus
}
#endif

#endif // TENSOR_OPT_C_DIALECT_H

// Imports into the caller's context. A file of its own, so that a program which
// does not call it links no importer.

#include "tensor-opt-c/Dialect.h"

#include "Errors.h"
#include "Handles.h"

#include "mlir/CAPI/IR.h"
#include "tensor-opt/Compiler/LoadModel.h"

MlirModule mlirTxImport(MlirContext context, const TxSource *source,
                        const TxOptions *options) {
  mlir::ModuleOp module;
  TxError *error = mlir::tx::attemptChange([&] {
    const TxOptions defaults;
    const TxOptions &chosen = options ? *options : defaults;
    module =
        mlir::tx::loadModule(source->source, unwrap(context), chosen.options)
            .release();
  });
  if (error)
    mlir::emitError(mlir::UnknownLoc::get(unwrap(context)),
                    txErrorGetMessage(error));
  txErrorDestroy(error);
  return wrap(module);
}

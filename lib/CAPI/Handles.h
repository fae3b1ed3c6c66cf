// What stands behind the handles that both C APIs take.

#ifndef TENSOR_OPT_LIB_CAPI_HANDLES_H
#define TENSOR_OPT_LIB_CAPI_HANDLES_H

#include "tensor-opt/Compiler/Model.h"
#include "tensor-opt/Compiler/Source.h"

struct TxSource {
  mlir::tx::Source source;
};
struct TxOptions {
  mlir::tx::ModelOptions options;
  mlir::tx::CpuTarget target;
};

#endif // TENSOR_OPT_LIB_CAPI_HANDLES_H

// Saves reading a size twice.

#ifndef TENSOR_OPT_LIB_DIALECT_TX_ANALYSIS_SIZEMEMO_H
#define TENSOR_OPT_LIB_DIALECT_TX_ANALYSIS_SIZEMEMO_H

#include "tensor-opt/Dialect/Tx/Analysis/SizeExpr.h"
#include "llvm/ADT/DenseMap.h"

namespace mlir::tx {

/// While one lives, `SizeExpr::get` and `getDim` remember their answers on its
/// thread. So the IR must not change.
class SizeMemo {
public:
  SizeMemo();
  SizeMemo(const SizeMemo &) = delete;
  SizeMemo &operator=(const SizeMemo &) = delete;
  ~SizeMemo();

  /// What `read` gives, or has given for this scalar, or tensor and axis.
  static SizeExpr recall(Value value, int64_t axis,
                         function_ref<SizeExpr()> read);

private:
  SizeMemo *outer;
  DenseMap<std::pair<Value, int64_t>, SizeExpr> answers;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_DIALECT_TX_ANALYSIS_SIZEMEMO_H

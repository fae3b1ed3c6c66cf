// Reductions as the frameworks spell them. No axes means that none is reduced.

#ifndef TENSOR_OPT_LIB_IMPORT_COMMON_REDUCTIONS_H
#define TENSOR_OPT_LIB_IMPORT_COMMON_REDUCTIONS_H

#include "GraphBuilder.h"

namespace mlir::tx {

SmallVector<int64_t> getAllAxes(Value tensor);

/// With `keepAxes` the reduced axes stay, with size 1.
Value reduce(GraphBuilder &b, Combiner combiner, Value input,
             ArrayRef<int64_t> axes, bool keepAxes = false);
/// Integers are added in 64 bits and round towards zero. The mean of nothing is
/// NaN, or 0 for integers.
Value mean(GraphBuilder &b, Value input, ArrayRef<int64_t> axes,
           bool keepAxes = false);
Value logSumExp(GraphBuilder &b, Value input, ArrayRef<int64_t> axes,
                bool keepAxes = false);
Value softmax(GraphBuilder &b, Value input, int64_t axis);
Value logSoftmax(GraphBuilder &b, Value input, int64_t axis);

struct ArgReduceModes {
  bool keepAxis = false;
  bool last = false;
  bool skipNaN = false;
};
Value argReduce(GraphBuilder &b, Order order, Value input, int64_t axis,
                ArgReduceModes modes = {});

/// A framework's own check, that every element of `condition` is true. The
/// message may be a user's text.
void assertAll(GraphBuilder &b, Value condition, StringRef message);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_IMPORT_COMMON_REDUCTIONS_H

// Elementwise functions that are made of the dialect's primitives.

#ifndef TENSOR_OPT_LIB_IMPORT_COMMON_FUNCTIONS_H
#define TENSOR_OPT_LIB_IMPORT_COMMON_FUNCTIONS_H

#include "GraphBuilder.h"

namespace mlir::tx {

/// Either bound may be null. `high` wins over `low`, and NaN stays.
Value clamp(GraphBuilder &b, Value x, Value low, Value high);
Value clamp(GraphBuilder &b, Value x, double low, double high);
Value isNaN(GraphBuilder &b, Value x);
Value reciprocal(GraphBuilder &b, Value x);
Value rsqrt(GraphBuilder &b, Value x);
Value square(GraphBuilder &b, Value x);

Value relu(GraphBuilder &b, Value x);
Value relu6(GraphBuilder &b, Value x);
/// `x < 0 ? x * slope : x`.
Value leakyRelu(GraphBuilder &b, Value x, Value slope);
/// `gain * (x < 0 ? alpha * (exp(x / width) - 1) : x)`.
Value exponentialUnit(GraphBuilder &b, Value x, double alpha, double width,
                      double gain);
Value softsign(GraphBuilder &b, Value x);
Value sigmoid(GraphBuilder &b, Value x);
/// `clamp(x * alpha + beta, 0, 1)`.
Value hardSigmoid(GraphBuilder &b, Value x, double alpha, double beta);
Value hardSwish(GraphBuilder &b, Value x);
/// `log(1 + exp(x))`, without overflow.
Value softplus(GraphBuilder &b, Value x);
/// By `erf`, or by the `tanh` approximation.
Value gelu(GraphBuilder &b, Value x, bool approximate);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_IMPORT_COMMON_FUNCTIONS_H

#ifndef TENSOR_OPT_DIALECT_TX_IR_TX_TD
#define TENSOR_OPT_DIALECT_TX_IR_TX_TD

include "tensor-opt/Dialect/Tx/IR/DenseOps.td"
include "tensor-opt/Dialect/Tx/IR/IndexOps.td"
include "tensor-opt/Dialect/Tx/IR/MathOps.td"
include "tensor-opt/Dialect/Tx/IR/ReductionOps.td"
include "tensor-opt/Dialect/Tx/IR/SamplingOps.td"
include "tensor-opt/Dialect/Tx/IR/SelectionOps.td"
include "tensor-opt/Dialect/Tx/IR/ShapeOps.td"

#endif // TENSOR_OPT_DIALECT_TX_IR_TX_TD

// The `tx` dialect and its ops.

#ifndef TENSOR_OPT_DIALECT_TX_IR_TX_H
#define TENSOR_OPT_DIALECT_TX_IR_TX_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "tensor-opt/Dialect/Tx/IR/Interfaces.h"
#include "tensor-opt/Dialect/Tx/IR/SliceBounds.h"
#include "tensor-opt/Reference/Modes.h"
#include "tensor-opt/Reference/Slide.h"

#include "tensor-opt/Dialect/Tx/IR/Dialect.h.inc"

#define GET_ATTRDEF_CLASSES
#include "tensor-opt/Dialect/Tx/IR/Attributes.h.inc"

#define GET_OP_CLASSES
#include "tensor-opt/Dialect/Tx/IR/Ops.h.inc"

namespace mlir::tx {

namespace detail {
FailureOr<Value> createChecked(OpBuilder &builder, OperationState &state);
} // namespace detail

/// Creates an op with its inferred result type, or reports at `loc` why it
/// would not verify. For ops built from untrusted input. `args` are those of
/// the op's builder, without the result type.
template <typename OpTy, typename... Args>
FailureOr<Value> createChecked(OpBuilder &builder, Location loc,
                               Args &&...args) {
  OperationState state(loc, OpTy::getOperationName());
  // Generated builders abort if inference fails, so they get a placeholder.
  if constexpr (requires { OpTy::build(builder, state, Type(), args...); } &&
                OpTy::template hasTrait<InferTypeOpInterface::Trait>())
    OpTy::build(builder, state, builder.getNoneType(), args...);
  else
    OpTy::build(builder, state, args...);
  return detail::createChecked(builder, state);
}

} // namespace mlir::tx

#endif // TENSOR_OPT_DIALECT_TX_IR_TX_H

// What passes may assume of an op without knowing which it is.

#ifndef TENSOR_OPT_DIALECT_TX_IR_INTERFACES_H
#define TENSOR_OPT_DIALECT_TX_IR_INTERFACES_H

#include "mlir/IR/OpDefinition.h"
#include "tensor-opt/Dialect/Tx/IR/Size.h"
#include "tensor-opt/Reference/Tensor.h"

#include "tensor-opt/Dialect/Tx/IR/Interfaces.h.inc"

namespace mlir::tx {

/// Each element of the result depends on the operands' elements at the same
/// position alone. Unlike upstream's `Elementwise`, unequal sizes are an error
/// and not undefined.
template <typename ConcreteOp>
class SameSizeElementwise
    : public OpTrait::TraitBase<ConcreteOp, SameSizeElementwise> {};

namespace detail {
LogicalResult verifyAttributeNames(Operation *op);
} // namespace detail

/// MLIR would keep a misspelt attribute as a note, and the op would silently
/// take the default.
template <typename ConcreteOp>
class NoUnknownAttributes
    : public OpTrait::TraitBase<ConcreteOp, NoUnknownAttributes> {
public:
  static LogicalResult verifyTrait(Operation *op) {
    return detail::verifyAttributeNames(op);
  }
};

/// Runs the op's shape rule on `operands`, and requires the sizes that its
/// result type claims.
FailureOr<Shape> checkShape(ShapeRuleOpInterface op, SizeBuilder &b,
                            ValueRange operands);

/// Whether the op is known to break a requirement on sizes, so that a rewrite
/// must leave it to fail at run time.
bool isKnownInvalid(ShapeRuleOpInterface op);

/// The op and where it came from, as every run-time error starts:
/// `tx.gather at node 'lookup'`, `tx.gather at m.mlir:3:8` or `tx.gather`.
std::string describeOp(Operation *op);

} // namespace mlir::tx

#endif // TENSOR_OPT_DIALECT_TX_IR_INTERFACES_H

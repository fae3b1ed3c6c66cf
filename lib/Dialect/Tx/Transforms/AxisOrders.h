// How an op runs on tensors whose axes are stored in another order.

#ifndef TENSOR_OPT_LIB_DIALECT_TX_TRANSFORMS_AXISORDERS_H
#define TENSOR_OPT_LIB_DIALECT_TX_TRANSFORMS_AXISORDERS_H

#include "tensor-opt/Dialect/Tx/IR/Tx.h"

namespace mlir::tx::detail {

/// A tensor's axes, outermost first: it is stored as its transpose by these.
using AxisOrder = SmallVector<int64_t, 5>;

AxisOrder getWrittenOrder(Value tensor);

/// Whether the orders differ only in where axes of size 1 are.
bool storeAlike(Value tensor, const AxisOrder &lhs, const AxisOrder &rhs);

/// An op that can give its result in other orders than the written one.
class MovableOp {
public:
  /// Axes of an operand, and the axes of the result that they become. Those of
  /// each side are stored together and in order.
  struct Link {
    SmallVector<int64_t, 2> operand;
    SmallVector<int64_t, 2> result;
  };
  using Links = SmallVector<Link, 4>;

  static std::optional<MovableOp> match(Operation *op);

  /// How many operands, from the first, have an order.
  unsigned getNumOperands() const { return links.size(); }
  /// Whether the first operand's order decides the result's, which has fewer
  /// axes.
  bool dropsAxes() const { return kind == Kind::DropsAxes; }

  /// The possible order of the result that best suits an operand in `order`.
  AxisOrder getResultOrder(unsigned operand, const AxisOrder &order) const;
  /// The possible order of the result that is nearest to `order`.
  AxisOrder getNearestOrder(const AxisOrder &order) const;
  /// The order in which the op reads an operand that is stored in `stored`, for
  /// a result in `order`.
  AxisOrder getOperandOrder(unsigned operand, const AxisOrder &order,
                            const AxisOrder &stored) const;

  /// Changes the op's attributes and result type. Its first operand is now in
  /// `input`.
  void move(const AxisOrder &input, const AxisOrder &order) const;

private:
  /// Tells about the axes that no link has.
  enum class Kind : uint8_t {
    /// They keep their places.
    Plain,
    /// They have size 1, and can be anywhere.
    Reshapes,
    /// They are the operand's, and can be anywhere.
    DropsAxes,
  };

  MovableOp(Operation *op, SmallVector<Links, 2> links, Kind kind = Kind::Plain)
      : op(op), links(std::move(links)), kind(kind) {}

  Operation *op;
  SmallVector<Links, 2> links;
  Kind kind;
};

} // namespace mlir::tx::detail

#endif // TENSOR_OPT_LIB_DIALECT_TX_TRANSFORMS_AXISORDERS_H

// Ops on small integer tensors, entry by entry.

#include "Entries.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"
#include "tensor-opt/Dialect/Tx/IR/Constants.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"
#include "llvm/ADT/TypeSwitch.h"

#include <numeric>

using namespace mlir;
using namespace mlir::tx;

bool tx::isSmall(Value value) {
  constexpr int64_t kMaxEntries = 64;
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return !type ||
         (type.hasStaticShape() && type.getNumElements() <= kMaxEntries);
}

bool tx::holdsSizes(Value tensor) {
  Type type = getElementTypeOrSelf(tensor);
  return type.isSignlessInteger(32) || type.isSignlessInteger(64);
}

OperandRange tx::getMovedOperands(Operation *op) {
  OperandRange operands = op->getOperands();
  if (isa<ConcatOp>(op))
    return operands;
  bool moves = isa<BroadcastOp, GatherOp, ReshapeOp, SliceOp, StridedSliceOp,
                   TileOp, TransposeOp>(op) &&
               llvm::all_of(operands.drop_front(), [](Value operand) {
                 return matchPattern(operand, m_Constant());
               });
  return operands.take_front(moves ? 1 : 0);
}

llvm::Expected<Tensor> tx::evaluateWith(Operation *op,
                                        SmallVector<Tensor> leading) {
  for (Value operand : op->getOperands().drop_front(leading.size())) {
    Attribute constant;
    matchPattern(operand, m_Constant(&constant));
    llvm::Expected<Tensor> tensor = toTensor(constant);
    if (!tensor)
      return tensor.takeError();
    leading.push_back(*tensor);
  }
  return cast<EvaluateOpInterface>(op).evaluate(leading);
}

// Running the op on the entries' positions tells where each one lands.
llvm::Expected<SmallVector<OpFoldResult>>
tx::moveEntries(Operation *op, ArrayRef<OpFoldResult> entries) {
  SmallVector<Tensor> positions;
  int64_t next = 0;
  for (Type type : getMovedOperands(op).getTypes()) {
    positions.push_back(llvm::cantFail(
        Tensor::allocate(ElementType::I64, cast<ShapedType>(type).getShape())));
    MutableArrayRef<int64_t> ids = positions.back().getElements<int64_t>();
    std::iota(ids.begin(), ids.end(), next);
    next += std::ssize(ids);
  }
  llvm::Expected<Tensor> moved = evaluateWith(op, positions);
  if (!moved)
    return moved.takeError();
  return llvm::map_to_vector(moved->getElements<int64_t>(),
                             [&](int64_t id) { return entries[id]; });
}

Condition tx::compareSizes(Predicate predicate, Size lhs, Size rhs) {
  switch (predicate) {
  case Predicate::Eq:
    return lhs == rhs;
  case Predicate::Ne:
    return lhs != rhs;
  case Predicate::Lt:
    return lhs < rhs;
  case Predicate::Le:
    return lhs <= rhs;
  case Predicate::Gt:
    return lhs > rhs;
  case Predicate::Ge:
    return lhs >= rhs;
  }
  llvm_unreachable("unknown predicate");
}

std::optional<Size> tx::computeSize(Operation *op, Size x, Size y,
                                    bool isNatural) {
  return llvm::TypeSwitch<Operation *, std::optional<Size>>(op)
      .Case([&](CastOp) { return x; })
      .Case([&](NegOp) { return -x; })
      .Case([&](AbsOp) { return max(x, -x); })
      .Case([&](AddOp) { return x + y; })
      .Case([&](SubOp) { return x - y; })
      .Case([&](MulOp) { return x * y; })
      .Case([&](MinOp) { return min(x, y); })
      .Case([&](MaxOp) { return max(x, y); })
      .Case<DivOp, FloorDivOp>([&](Operation *) {
        return isNatural ? std::optional(x / y) : std::nullopt;
      })
      .Case<RemOp, ModOp>([&](Operation *) {
        return isNatural ? std::optional(x % y) : std::nullopt;
      })
      .Default(std::nullopt);
}

OpFoldResult tx::sizeToEntry(OpBuilder &builder, Location loc, Size size,
                             Type type) {
  if (std::optional<int64_t> constant = size.getConstant())
    return IntegerAttr::get(type, APInt(64, *constant, /*isSigned=*/true)
                                      .trunc(type.getIntOrFloatBitWidth()));
  Value wide = arith::IndexCastOp::create(builder, loc, builder.getI64Type(),
                                          size.getValue());
  if (wide.getType() == type)
    return wide;
  // Upstream cancels a narrowing `index_cast` against a widening one.
  return arith::TruncIOp::create(builder, loc, type, wide).getResult();
}

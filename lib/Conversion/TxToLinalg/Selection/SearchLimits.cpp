#include "SearchLimits.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tx;

namespace {
/// Tensors that have the same rows, and the values that count them.
class Rows {
public:
  /// The least `k` for which nothing tells the rows from `k` on from none.
  static std::optional<int64_t> countUsed(Value tensor);

private:
  bool isCount(OpFoldResult size) const {
    return counts.contains(dyn_cast<Value>(size));
  }
  /// The `k` in `min(count, k)`.
  std::optional<int64_t> getCap(Operation *op) const;
  bool keepsRows(ArrayRef<OpFoldResult> sizes, Operation *op) const;
  bool addUser(OpOperand &use);

  llvm::SmallSetVector<Value, 8> tensors;
  llvm::SmallSetVector<Value, 4> counts;
  int64_t used = 0;
};
} // namespace

std::optional<int64_t> Rows::getCap(Operation *op) const {
  auto min = dyn_cast_if_present<arith::MinSIOp>(op);
  return min && isCount(min.getLhs()) ? getConstantIntValue(min.getRhs())
                                      : std::nullopt;
}

/// Whether `sizes` are a count of the rows, and then constants that `op` checks
/// however many rows there are.
bool Rows::keepsRows(ArrayRef<OpFoldResult> sizes, Operation *op) const {
  auto getRow = [](Value tensor) {
    return cast<RankedTensorType>(tensor.getType()).getShape().drop_front();
  };
  if (sizes.empty() || !isCount(sizes.front()) || op->getNumOperands() != 2)
    return false;
  ArrayRef<int64_t> from = getRow(op->getOperand(0));
  ArrayRef<int64_t> to = getRow(op->getResult(0));
  return ShapedType::isStaticShape(from) && ShapedType::isStaticShape(to) &&
         (isa<SliceOp>(op) ||
          ShapedType::getNumElements(from) == ShapedType::getNumElements(to));
}

bool Rows::addUser(OpOperand &use) {
  auto add = [&](Value result) {
    tensors.insert(result);
    return cast<RankedTensorType>(result.getType()).isDynamicDim(0);
  };
  auto note = [&](std::optional<int64_t> count) {
    used = std::max(used, count.value_or(0));
    return count.has_value();
  };
  return llvm::TypeSwitch<Operation *, bool>(use.getOwner())
      .Case([](tensor::DimOp op) { return op.getConstantIndex().has_value(); })
      .Case([&](CastOp op) { return add(op); })
      .Case([&](ReshapeOp op) {
        return keepsRows(op.getMixedSizes(), op) && add(op);
      })
      .Case([&](SliceOp op) {
        if (!isZeroInteger(op.getMixedStarts().front()) ||
            !isOneInteger(op.getMixedStrides().front()))
          return false;
        if (keepsRows(op.getMixedSizes(), op))
          return add(op);
        auto size = dyn_cast<Value>(op.getMixedSizes().front());
        return size && note(getCap(size.getDefiningOp()));
      })
      .Case([&](scf::YieldOp op) {
        auto branch = dyn_cast<scf::IfOp>(op->getParentOp());
        return branch &&
               note(countUsed(branch.getResult(use.getOperandNumber())));
      })
      .Default(false);
}

std::optional<int64_t> Rows::countUsed(Value tensor) {
  Rows rows;
  rows.tensors.insert(tensor);
  // The loop's body adds to the list.
  for (size_t k = 0; k < rows.tensors.size(); ++k) {
    Value next = rows.tensors[k];
    for (Operation *user : next.getUsers())
      if (auto dim = dyn_cast<tensor::DimOp>(user);
          dim && dim.getConstantIndex() == 0)
        rows.counts.insert(dim);
    for (OpOperand &use : next.getUses())
      if (!rows.addUser(use))
        return std::nullopt;
  }
  for (Value count : rows.counts) {
    for (Operation *user : count.getUsers()) {
      if (std::optional<int64_t> cap = rows.getCap(user))
        rows.used = std::max(rows.used, *cap);
      else if (user->getNumResults() != 1 ||
               !rows.tensors.contains(user->getResult(0)))
        return std::nullopt;
    }
  }
  return rows.used;
}

// slice(nms limit n) -> slice(nms limit k) (only the first min(rows, k) rows
// are used, perhaps through views and branches)
void tx::limitSearches(Operation *root) {
  root->walk([](NmsOp op) {
    std::optional<int64_t> used = Rows::countUsed(op);
    if (!used)
      return;
    // A negative limit stays an error.
    OpBuilder builder(op);
    Value cap = arith::ConstantIndexOp::create(builder, op.getLoc(), *used);
    op.getLimitMutable().assign(
        builder.createOrFold<arith::MinSIOp>(op.getLoc(), op.getLimit(), cap));
  });
}

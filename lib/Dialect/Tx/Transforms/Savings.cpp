#include "Savings.h"

#include "Dialect/Tx/IR/Folds.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "tensor-opt/Dialect/Tx/IR/Constants.h"

using namespace mlir;
using namespace mlir::tx;
using tx::detail::Recipe;
using tx::detail::Savings;

static int64_t getElementBytes(Value tensor) {
  return llvm::divideCeil(getElementTypeOrSelf(tensor).getIntOrFloatBitWidth(),
                          8);
}

void Savings::add(ArrayRef<SizeExpr> shape, int64_t width) {
  SizeExpr count = multiplyAll(shape);
  auto *same = llvm::find_if(
      terms, [&](const Term &term) { return term.count == count; });
  if (same == terms.end())
    terms.push_back({count, width});
  else
    same->width += width;
}

void Savings::erase(Operation *op) {
  if (!erased.insert(op).second)
    return;
  ++ops;
  Value result = op->getResult(0);
  if (!isa<ReshapeOp>(op))
    add(SizeExpr::getShape(result), getElementBytes(result));
}

void Savings::create(ArrayRef<SizeExpr> shape, Value like) {
  --ops;
  add(shape, -getElementBytes(like));
}

bool Savings::pays() {
  // Bytes in different blocks do not compare: one may be in a loop.
  Block *block = erased.empty() ? nullptr : (*erased.begin())->getBlock();
  if (llvm::any_of(erased,
                   [&](Operation *op) { return op->getBlock() != block; }))
    return false;
  for (Value tensor : released)
    if (!kept.contains(tensor) && tensor.getParentBlock() == block &&
        llvm::all_of(tensor.getUsers(),
                     [&](Operation *user) { return erased.contains(user); }))
      erase(tensor.getDefiningOp());

  // A count is never negative, though its polynomial may not show that. So a
  // saving that hinders the proof can be left out of it.
  SizeExpr total;
  SizeExpr atLeast;
  for (const auto &[count, width] : terms) {
    if (width == 0)
      continue;
    total = total + count * width;
    if (width < 0 || count.isNonNegative())
      atLeast = atLeast + count * width;
  }
  if (total == 0)
    return ops > 0;
  return total.isNonNegative() || atLeast.isNonNegative() ||
         llvm::all_of(terms, [](const Term &term) { return term.width >= 0; });
}

SizeExpr tx::detail::multiplyAll(ArrayRef<SizeExpr> sizes) {
  SizeExpr product = 1;
  for (const SizeExpr &size : sizes)
    product = product * size;
  return product;
}

SmallVector<OpFoldResult> tx::detail::materializeAll(OpBuilder &builder,
                                                     Location loc,
                                                     ArrayRef<SizeExpr> sizes) {
  return llvm::map_to_vector(sizes, [&](const SizeExpr &size) {
    return size.materialize(builder, loc);
  });
}

bool tx::detail::isFoldableConstant(Value tensor) {
  DenseElementsAttr dense;
  return matchPattern(tensor, m_Constant(&dense)) &&
         (dense.isSplat() || dense.size() <= kMaxFoldedElements);
}

SmallVector<int64_t> tx::detail::getDataAxes(BroadcastOp op) {
  SmallVector<int64_t> axes;
  for (auto [axis, size] :
       llvm::zip_equal(op.getAxes(), op.getInput().getType().getShape()))
    if (size != 1)
      axes.push_back(axis);
  return axes;
}

Recipe tx::detail::planBroadcast(BroadcastOp op, ArrayRef<SizeExpr> shape,
                                 ArrayRef<int64_t> axes, Savings &savings) {
  bool dropsUnitAxes = axes.size() != op.getAxes().size();
  if (dropsUnitAxes)
    savings.createReshape();
  savings.create(shape, op);
  savings.release(op);
  savings.keep(op.getInput());
  return [=, shape = llvm::to_vector(shape), axes = llvm::to_vector(axes),
          source = op.getInput()](OpBuilder &builder, Location loc) -> Value {
    Value input = source;
    if (dropsUnitAxes) {
      SmallVector<OpFoldResult> sizes;
      for (auto [axis, size] : llvm::enumerate(source.getType().getShape()))
        if (size != 1)
          sizes.push_back(tensor::getMixedSize(builder, loc, source, axis));
      input = ReshapeOp::create(builder, loc, source, sizes);
    }
    return BroadcastOp::create(builder, loc, input,
                               materializeAll(builder, loc, shape), axes);
  };
}

Value tx::detail::castToType(OpBuilder &builder, Location loc, Value tensor,
                             Type type) {
  if (tensor.getType() == type)
    return tensor;
  // Sizes that conflict are an error of the program, and left to run time.
  if (!tensor::CastOp::areCastCompatible(tensor.getType(), type)) {
    auto known = cast<RankedTensorType>(type);
    SmallVector<int64_t> unknown(known.getRank(), ShapedType::kDynamic);
    tensor = tensor::CastOp::create(builder, loc, known.clone(unknown), tensor);
  }
  return tensor::CastOp::create(builder, loc, type, tensor);
}

void tx::detail::replaceWithCast(PatternRewriter &rewriter, Operation *op,
                                 Value tensor) {
  rewriter.replaceOp(op, castToType(rewriter, op->getLoc(), tensor,
                                    op->getResult(0).getType()));
}

Value tx::detail::cloneWith(OpBuilder &builder, Operation *op,
                            ValueRange operands, Type type) {
  Operation *clone = op->clone();
  clone->setOperands(0, operands.size(), operands);
  clone->getResult(0).setType(type);
  return builder.insert(clone)->getResult(0);
}

#include "AxisOrders.h"

#include "Dialect/Tx/IR/Folds.h"
#include "Dialect/Tx/IR/TensorTypes.h"
#include "Layouts.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::detail;

using Link = MovableOp::Link;
using Links = MovableOp::Links;
using Side = SmallVector<int64_t, 2> Link::*;

static ArrayRef<int64_t> getShape(Value tensor) {
  return cast<RankedTensorType>(tensor.getType()).getShape();
}

AxisOrder tx::detail::getWrittenOrder(Value tensor) {
  return llvm::to_vector_of<int64_t>(llvm::seq(getRank(tensor)));
}

static AxisOrder dropUnitAxes(Value tensor, AxisOrder order) {
  llvm::erase_if(order,
                 [&](int64_t axis) { return getShape(tensor)[axis] == 1; });
  return order;
}

bool tx::detail::storeAlike(Value tensor, const AxisOrder &lhs,
                            const AxisOrder &rhs) {
  return dropUnitAxes(tensor, lhs) == dropUnitAxes(tensor, rhs);
}

/// Links the last `count` axes of `operand` to those of `result`.
static Links linkLastAxes(Value operand, Value result, int64_t count) {
  Links links;
  for (int64_t back = count; back > 0; --back)
    links.push_back({{getRank(operand) - back}, {getRank(result) - back}});
  return links;
}

static Links linkAllBut(Value operand, ArrayRef<int64_t> dropped) {
  Links links;
  for (int64_t axis : llvm::seq(getRank(operand)))
    if (!llvm::is_contained(dropped, axis))
      links.push_back({{axis}, {std::ssize(links)}});
  return links;
}

/// Moves to `links` the shortest runs of equal products that start both lists,
/// for as long as there are any.
static void linkEqualProducts(Link &rest, ArrayRef<SizeExpr> from,
                              ArrayRef<SizeExpr> to, Links &links) {
  SizeExpr product = 1;
  for (size_t i = 0; i < rest.operand.size();) {
    product = product * from[rest.operand[i++]];
    SizeExpr other = 1;
    size_t j = 0;
    while (j < rest.result.size() && (j == 0 || other != product))
      other = other * to[rest.result[j++]];
    if (j == 0 || other != product)
      continue;
    Link &link = links.emplace_back();
    for (auto [side, count] :
         {std::pair(&Link::operand, i), std::pair(&Link::result, j)}) {
      (link.*side).assign((rest.*side).begin(), (rest.*side).begin() + count);
      llvm::sort(link.*side);
      (rest.*side).erase((rest.*side).begin(), (rest.*side).begin() + count);
    }
    product = 1;
    i = 0;
  }
}

/// Works from both ends. The op's own check covers the run that is left.
static Links linkFactors(ReshapeOp op) {
  auto getAxes = [](Value tensor) {
    return SmallVector<int64_t, 2>(
        dropUnitAxes(tensor, getWrittenOrder(tensor)));
  };
  Link rest{getAxes(op.getInput()), getAxes(op)};
  auto from = SizeExpr::getShape(op.getInput());
  auto to = SizeExpr::getShape(op);
  Links links;
  for (int end = 0; end < 2; ++end) {
    linkEqualProducts(rest, from, to, links);
    std::ranges::reverse(rest.operand);
    std::ranges::reverse(rest.result);
  }
  links.push_back(rest);
  return links;
}

std::optional<MovableOp> MovableOp::match(Operation *op) {
  auto rule = dyn_cast<ShapeRuleOpInterface>(op);
  if (rule ? failsAtRunTime(rule) : !isa<tensor::CastOp>(op))
    return std::nullopt;
  Value result = op->getResult(0);
  if (op->getNumOperands() == 0 || !isa<RankedTensorType>(result.getType()) ||
      !isa<RankedTensorType>(op->getOperand(0).getType()) ||
      isKnownEmpty(result) || isKnownEmpty(op->getOperand(0)))
    return std::nullopt;

  Value input = op->getOperand(0);
  auto linkAll = [&](size_t operands) {
    return MovableOp(op,
                     SmallVector<Links, 2>(operands, linkAllBut(input, {})));
  };
  auto drop = [&](ArrayRef<int64_t> axes) {
    return MovableOp(op, {linkAllBut(input, axes)}, Kind::DropsAxes);
  };
  auto linkLast = [&](Value operand, int64_t count) {
    return linkLastAxes(operand, result, count);
  };
  auto getDepth = [](auto op) { return getShape(op.getIndices()).back(); };
  if (op->hasTrait<SameSizeElementwise>())
    return linkAll(op->getNumOperands());
  using Result = std::optional<MovableOp>;
  return llvm::TypeSwitch<Operation *, Result>(op)
      .Case<ConcatOp, GatherElementsOp, ScatterElementsOp>(
          [&](auto) { return linkAll(op->getNumOperands()); })
      .Case<SliceOp, PadOp, TileOp, ResizeOp, PoolOp, ScanOp, tensor::CastOp>(
          [&](auto) { return linkAll(1); })
      .Case([&](InsertSliceOp) { return linkAll(2); })
      .Case<CropAndResizeOp, GridSampleOp, RoiAlignOp>([&](auto) {
        return MovableOp(op, {linkLast(input, getRank(input) - 1)});
      })
      .Case([&](ReduceOp reduce) { return drop(reduce.getAxes()); })
      .Case([&](ArgReduceOp reduce) { return drop(reduce.getAxis()); })
      .Case([&](GatherOp gather) -> Result {
        int64_t rank = getRank(gather.getIndices());
        if (gather.getBatchDims() != 0 || rank > 1)
          return std::nullopt;
        return rank == 0 ? drop(gather.getAxis()) : linkAll(1);
      })
      .Case([&](GatherNdOp gather) {
        int64_t slice =
            getRank(input) - gather.getBatchDims() - getDepth(gather);
        return MovableOp(op, {linkLast(input, slice)});
      })
      .Case([&](ScatterNdOp scatter) {
        int64_t slice = getRank(input) - getDepth(scatter);
        return MovableOp(op, {linkLast(input, slice), Links(),
                              linkLast(scatter.getUpdates(), slice)});
      })
      .Case([&](BroadcastOp broadcast) {
        Links links;
        for (int64_t axis : broadcast.getAxes())
          links.push_back({{std::ssize(links)}, {axis}});
        return MovableOp(op, {links});
      })
      .Case([&](ReshapeOp reshape) {
        return MovableOp(op, {linkFactors(reshape)}, Kind::Reshapes);
      })
      .Default(Result());
}

/// Sorts the axes on side `to` of the links, within the places that they have
/// in `base`, by where the innermost axis on side `from` is in `order`.
static AxisOrder carry(Links links, Side from, Side to, const AxisOrder &order,
                       AxisOrder base) {
  SmallVector<int64_t> places = invertPermutationVector(order);
  auto getPlace = [&](const Link &link) {
    int64_t place = -1;
    for (int64_t axis : link.*from)
      place = std::max(place, places[axis]);
    return place;
  };
  llvm::sort(links, [&](const Link &lhs, const Link &rhs) {
    return getPlace(lhs) < getPlace(rhs);
  });
  AxisOrder sorted;
  for (const Link &link : links)
    llvm::append_range(sorted, link.*to);
  const int64_t *next = sorted.begin();
  for (int64_t &axis : base)
    if (llvm::is_contained(sorted, axis))
      axis = *next++;
  return base;
}

AxisOrder MovableOp::getResultOrder(unsigned operand,
                                    const AxisOrder &order) const {
  return carry(links[operand], &Link::operand, &Link::result, order,
               getWrittenOrder(op->getResult(0)));
}

AxisOrder MovableOp::getNearestOrder(const AxisOrder &order) const {
  if (isa<BroadcastOp>(op))
    return order;
  return carry(links.front(), &Link::result, &Link::result, order,
               kind == Kind::Plain ? getWrittenOrder(op->getResult(0)) : order);
}

AxisOrder MovableOp::getOperandOrder(unsigned operand, const AxisOrder &order,
                                     const AxisOrder &stored) const {
  return carry(links[operand], &Link::result, &Link::operand, order,
               kind == Kind::Plain ? getWrittenOrder(op->getOperand(operand))
                                   : stored);
}

void MovableOp::move(const AxisOrder &input, const AxisOrder &order) const {
  Transposition layout{{}, llvm::to_vector(order)};
  Value result = op->getResult(0);
  result.setType(layout.apply(cast<RankedTensorType>(result.getType())));
  if (isa<BroadcastOp, ReshapeOp>(op))
    layout.relabel(op);
  else
    Transposition{{}, llvm::to_vector(input)}.relabel(op);
}

// Raises the linalg ops that only move data, named or generic.

#include "Draft.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

#include <optional>

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::raising;

namespace {
/// The index `start + stride * i`, where `i` runs along an axis of the result.
struct Subscript {
  /// Missing for a constant index.
  std::optional<int64_t> axis;
  int64_t start = 0;
  int64_t stride = 1;
};
} // namespace

/// If `expr` is `x kind c` for a constant `c`, makes it `x` and returns `c`.
static std::optional<int64_t> peelConstant(AffineExpr &expr,
                                           AffineExprKind kind) {
  if (expr.getKind() != kind)
    return std::nullopt;
  auto binary = cast<AffineBinaryOpExpr>(expr);
  auto constant = dyn_cast<AffineConstantExpr>(binary.getRHS());
  if (!constant)
    return std::nullopt;
  expr = binary.getLHS();
  return constant.getValue();
}

static std::optional<Subscript> matchSubscript(AffineExpr expr) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return Subscript{std::nullopt, constant.getValue()};
  int64_t start = peelConstant(expr, AffineExprKind::Add).value_or(0);
  int64_t stride = peelConstant(expr, AffineExprKind::Mul).value_or(1);
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return Subscript{dim.getPosition(), start, stride};
  return std::nullopt;
}

/// `result[p] = input[map(p)]`, as a slice, a reshape that drops the constant
/// indices, a transpose and a broadcast, each only if it is needed.
static Value raiseRead(Draft &draft, Value input, AffineMap map, Shape shape) {
  SmallVector<SliceRange> ranges;
  SmallVector<int64_t> axes;
  Shape kept;
  bool isWhole = true;
  for (auto [expr, n] :
       llvm::zip_equal(map.getResults(), draft.getSizes().getShape(input))) {
    std::optional<Subscript> at = matchSubscript(expr);
    if (!at || (at->axis && llvm::is_contained(axes, *at->axis)))
      return {};
    if (!at->axis) {
      isWhole &= at->start == 0 && n.is(1);
      ranges.push_back({at->start, 1});
      continue;
    }
    // Linalg requires equal sizes under a plain loop index.
    if (isa<AffineDimExpr>(expr))
      shape[*at->axis] = n;
    else
      isWhole = false;
    axes.push_back(*at->axis);
    kept.push_back(shape[*at->axis]);
    ranges.push_back({at->start, kept.back(), at->stride});
  }

  Value result = isWhole ? input : draft.create<SliceOp>(input, ranges);
  if (kept.size() < ranges.size())
    result = draft.reshape(result, kept);
  auto order = llvm::to_vector(llvm::seq<int64_t>(std::ssize(axes)));
  llvm::sort(order, [&](int64_t a, int64_t b) { return axes[a] < axes[b]; });
  result = draft.transpose(result, order);
  if (axes.size() == shape.size())
    return result;
  return draft.create<BroadcastOp>(result, draft.getMixed(shape),
                                   applyPermutation(axes, order));
}

static Value raiseMove(Draft &draft, linalg::LinalgOp op) {
  OpOperand *init = op.getDpsInitOperand(0);
  AffineMap toResult = op.getMatchingIndexingMap(init);
  OpFoldResult yielded = getPlainYield(*op.getBlock());
  if (!yielded || !toResult.isPermutation())
    return {};
  Shape shape = draft.getSizes().getShape(init->get());
  auto argument = dyn_cast_if_present<BlockArgument>(dyn_cast<Value>(yielded));
  if (!argument || argument.getOwner() != op.getBlock())
    return draft.fill(yielded, shape);

  OpOperand &source = op->getOpOperand(argument.getArgNumber());
  if (op.isScalar(&source))
    return draft.fill(source.get(), shape);
  AffineMap map = op.getMatchingIndexingMap(&source);
  if (map.getNumDims() > 0)
    map = simplifyAffineMap(map.compose(inversePermutation(toResult)));
  return raiseRead(draft, source.get(), map, shape);
}

namespace {
/// A structured op that writes each element once, from one operand or a scalar
/// -> views of that operand.
struct RaiseDataMovingOp : OpInterfaceRewritePattern<linalg::LinalgOp> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  LogicalResult matchAndRewrite(linalg::LinalgOp op,
                                PatternRewriter &rewriter) const override {
    return Draft::raise(op, rewriter,
                        [&](Draft &draft) { return raiseMove(draft, op); });
  }
};
} // namespace

void raising::populateLinalgPatterns(RewritePatternSet &patterns) {
  patterns.add<RaiseDataMovingOp>(patterns.getContext());
}

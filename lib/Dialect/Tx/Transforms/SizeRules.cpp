// Patterns that follow from reading sizes as polynomials.

#include "SizeRules.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "tensor-opt/Dialect/Tx/Analysis/SizeExpr.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"
#include "tensor-opt/Dialect/Tx/Transforms/Passes.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::tx;

/// How many producers a pattern visits.
constexpr size_t kMaxVisited = 16;

/// Constants and `tensor.dim` are free, since all copies of one become one.
static bool isArithmetic(Operation *op) {
  return isa<arith::ArithDialect>(op->getDialect()) &&
         !op->hasTrait<OpTrait::ConstantLike>() && op->getNumResults() == 1;
}

/// `root` and the arithmetic that nothing else uses.
static size_t countDyingOps(Operation *root) {
  llvm::SmallSetVector<Operation *, kMaxVisited> dying;
  dying.insert(root);
  auto isDying = [&](Operation *user) { return dying.contains(user); };
  for (size_t k = 0; k < dying.size() && dying.size() < kMaxVisited; ++k)
    for (Value operand : dying[k]->getOperands())
      if (Operation *producer = operand.getDefiningOp())
        if (isArithmetic(producer) &&
            llvm::all_of(producer->getUsers(), isDying))
          dying.insert(producer);
  return dying.size();
}

/// Whether writing `size` anew takes fewer ops than go away with `op`.
static bool isShorter(const SizeExpr &size, Operation *op) {
  // While the draft exists, its uses keep alive what it needs.
  Block draft;
  OpBuilder builder(op->getContext());
  builder.setInsertionPointToEnd(&draft);
  if (dyn_cast<Value>(size.materialize(builder, op->getLoc())) ==
      op->getResult(0))
    return false;
  size_t needed = llvm::count_if(
      draft, [](Operation &step) { return isArithmetic(&step); });
  return needed < countDyingOps(op);
}

static std::optional<bool> decide(arith::CmpIPredicate predicate,
                                  const SizeExpr &lhs, const SizeExpr &rhs) {
  using enum arith::CmpIPredicate;
  if (llvm::is_contained({ult, ule, ugt, uge}, predicate) &&
      !(lhs.isNonNegative() && rhs.isNonNegative()))
    return std::nullopt;
  // The predicate is decided if it agrees on every order that is possible.
  std::optional<bool> decision;
  for (auto [order, isRuledOut] :
       {std::pair(0, isKnownAtMost(rhs, lhs)),
        std::pair(1, isKnownBelow(lhs, rhs) || isKnownBelow(rhs, lhs)),
        std::pair(2, isKnownAtMost(lhs, rhs))}) {
    if (isRuledOut)
      continue;
    bool holds =
        arith::applyCmpPredicate(predicate, APInt(8, order), APInt(8, 1));
    if (decision && decision != holds)
      return std::nullopt;
    decision = holds;
  }
  return decision;
}

/// Whether `tensor` has `size` on `axis`. Every operand of an elementwise op
/// that succeeded has the sizes of its result.
static bool hasSize(Value tensor, int64_t axis, const SizeExpr &size) {
  SmallVector<Value> alike = {tensor};
  for (size_t k = 0; k < alike.size() && k < kMaxVisited; ++k) {
    if (SizeExpr::getDim(alike[k], axis) == size)
      return true;
    Operation *producer = alike[k].getDefiningOp();
    if (producer && producer->hasTrait<SameSizeElementwise>())
      llvm::append_range(alike, producer->getOperands());
  }
  return false;
}

namespace {

// arithmetic on sizes -> its polynomial (that takes fewer ops), such as
// (n + 2) - 2, n * 6 / 6, max(n, 0), min(n, n + 1) -> n
template <typename OpTy>
struct ShortenSize : OpRewritePattern<OpTy> {
  using OpRewritePattern<OpTy>::OpRewritePattern;

  LogicalResult matchAndRewrite(OpTy op,
                                PatternRewriter &rewriter) const override {
    if (!op.getType().isIndex())
      return failure();
    SizeExpr size = SizeExpr::get(op.getResult());
    if (!isShorter(size, op))
      return failure();
    Location loc = op.getLoc();
    rewriter.replaceOp(op, getValueOrCreateConstantIndexOp(
                               rewriter, loc, size.materialize(rewriter, loc)));
    return success();
  }
};

// cmpi(a, b) -> true or false (the bounds of a, b and a - b decide it)
struct DecideComparison : OpRewritePattern<arith::CmpIOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(arith::CmpIOp op,
                                PatternRewriter &rewriter) const override {
    if (!isSizeType(op.getLhs().getType()))
      return failure();
    std::optional<bool> decision =
        decide(op.getPredicate(), SizeExpr::get(op.getLhs()),
               SizeExpr::get(op.getRhs()));
    if (!decision)
      return failure();
    rewriter.replaceOpWithNewOp<arith::ConstantOp>(
        op, rewriter.getBoolAttr(*decision));
    return success();
  }
};

// reshape | broadcast | slice(x) -> x (it is known to keep every size, and a
// slice starts at 0 with stride 1)
template <typename OpTy>
struct DropSameSizeView : OpRewritePattern<OpTy> {
  using OpRewritePattern<OpTy>::OpRewritePattern;

  LogicalResult matchAndRewrite(OpTy op,
                                PatternRewriter &rewriter) const override {
    if (op.getInput().getType() != op.getType())
      return failure();
    if constexpr (std::is_same_v<OpTy, SliceOp>)
      if (!areAllConstantIntValue(op.getMixedStarts(), 0) ||
          !areAllConstantIntValue(op.getMixedStrides(), 1))
        return failure();
    for (auto [axis, size] : llvm::enumerate(op.getMixedSizes()))
      if (!hasSize(op.getInput(), axis, SizeExpr::get(size)))
        return failure();
    if (isKnownInvalid(op))
      return rewriter.notifyMatchFailure(op, "is known to fail");
    rewriter.replaceOp(op, op.getInput());
    return success();
  }
};

} // namespace

/// The instances of a template are one rule, and share its name.
template <template <typename> typename Pattern, typename... Ops>
static void addForEach(RewritePatternSet &patterns, StringRef name) {
  auto add = [&](std::unique_ptr<RewritePattern> pattern) {
    pattern->setDebugName(name);
    patterns.add(std::move(pattern));
  };
  (add(std::make_unique<Pattern<Ops>>(patterns.getContext())), ...);
}

void tx::populateSizePatterns(RewritePatternSet &patterns) {
  patterns.add<DecideComparison>(patterns.getContext());
  addForEach<ShortenSize, arith::AddIOp, arith::SubIOp, arith::MulIOp,
             arith::DivSIOp, arith::DivUIOp, arith::FloorDivSIOp,
             arith::RemSIOp, arith::RemUIOp, arith::MinSIOp, arith::MaxSIOp,
             arith::SelectOp, arith::IndexCastOp>(patterns, "ShortenSize");
  addForEach<DropSameSizeView, ReshapeOp, BroadcastOp, SliceOp>(
      patterns, "DropSameSizeView");
  populateSizeTensorPatterns(patterns);
}

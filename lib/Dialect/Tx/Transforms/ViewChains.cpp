// Replaces chains of views by shorter ones.

#include "ViewMap.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/PatternMatch.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"
#include "tensor-opt/Dialect/Tx/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::tx;

/// The ops before have been shortened already, to five at most where they
/// compose, so a longer look back would find little and cost quadratic time.
constexpr size_t kMaxChainLength = 10;

namespace {
struct Cost {
  void add(const ViewStep &step) {
    ++ops;
    if (step.kind != ViewStep::Reshape)
      elements = elements + multiplyAll(step.shape);
  }

  /// Neither figure is higher, at any size, and one is lower.
  bool improves(const Cost &other) const {
    return ops <= other.ops &&
           (other.elements - elements).hasNoNegativeTerm() &&
           (ops < other.ops || elements != other.elements);
  }

  size_t ops = 0;
  /// That ops other than reshapes write.
  SizeExpr elements;
};

/// A chain of views that ends at one op, first op first.
struct ExistingChain {
  explicit ExistingChain(Operation *last);

  /// What goes away with the last op, if a new chain starts before op `first`.
  /// Other blocks do not count, or work would sink into loops.
  Cost getSavings(size_t first) const;
  bool hasOnlySizes(const ViewChain &chain) const;

  SmallVector<Operation *> ops;
  SmallVector<ViewStep, 0> steps;
  SizeExprs source;
};

} // namespace

ExistingChain::ExistingChain(Operation *last) {
  SmallVector<Operation *> views;
  for (Operation *op = last; isView(op) && views.size() < kMaxChainLength;
       op = op->getOperand(0).getDefiningOp())
    views.push_back(op);

  for (Operation *op : llvm::reverse(views)) {
    if (ops.empty())
      source = SizeExpr::getShape(op->getOperand(0));
    std::optional<ViewStep> step =
        ViewStep::get(op, ops.empty() ? source : steps.back().shape);
    if (step && !llvm::is_contained(source, SizeExpr(0))) {
      ops.push_back(op);
      steps.push_back(std::move(*step));
    } else {
      ops.clear();
      steps.clear();
    }
  }
}

Cost ExistingChain::getSavings(size_t first) const {
  Cost savings;
  size_t k = ops.size();
  do
    savings.add(steps[--k]);
  while (k > first && ops[k - 1]->hasOneUse() &&
         ops[k - 1]->getBlock() == ops.back()->getBlock());
  return savings;
}

/// Where the tensor is empty at run time, a quotient of sizes can be anything.
bool ExistingChain::hasOnlySizes(const ViewChain &chain) const {
  auto isSize = [&](const SizeExpr &size) {
    return size.hasNoNegativeTerm() || llvm::is_contained(source, size);
  };
  return llvm::all_of(chain, [&](const ViewStep &step) {
    return llvm::all_of(step.shape, isSize);
  });
}

/// The best chain to put in place of the ops from `first` on, if any is better.
static std::optional<ViewChain> findReplacement(const ExistingChain &existing,
                                                size_t first) {
  ViewMap map(first == 0 ? existing.source : existing.steps[first - 1].shape);
  for (const ViewStep &step : llvm::drop_begin(existing.steps, first))
    if (failed(map.apply(step)))
      return std::nullopt;

  Cost savings = existing.getSavings(first);
  Cost least = savings;
  std::optional<ViewChain> best;
  for (ViewChain &chain : planChains(map)) {
    Cost cost;
    for (const ViewStep &step : chain)
      cost.add(step);
    if (cost.improves(savings) &&
        (cost.ops < least.ops || cost.improves(least)) &&
        existing.hasOnlySizes(chain)) {
      least = cost;
      best = std::move(chain);
    }
  }
  return best;
}

namespace {
// view(...view(x)) -> the shortest chain with the same index map (it has no
// more ops and writes no more elements than those that go away, and fewer of
// either)
struct ShortenViewChain : OpInterfaceRewritePattern<ShapeRuleOpInterface> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  LogicalResult matchAndRewrite(ShapeRuleOpInterface op,
                                PatternRewriter &rewriter) const override {
    if (!isView(op))
      return failure();
    ExistingChain existing(op);
    size_t first = 0;
    std::optional<ViewChain> chain;
    for (; first < existing.ops.size(); ++first) {
      chain = findReplacement(existing, first);
      if (chain)
        break;
    }
    if (!chain)
      return rewriter.notifyMatchFailure(op, "no chain is shorter");

    Value result = existing.ops[first]->getOperand(0);
    for (const ViewStep &step : *chain)
      result = step.create(rewriter, op.getLoc(), result);
    Type type = op->getResult(0).getType();
    if (result.getType() != type)
      result = tensor::CastOp::create(rewriter, op.getLoc(), type, result);
    rewriter.replaceOp(op, result);
    return success();
  }
};
} // namespace

void tx::populateViewChainPatterns(RewritePatternSet &patterns) {
  patterns.add<ShortenViewChain>(patterns.getContext());
}

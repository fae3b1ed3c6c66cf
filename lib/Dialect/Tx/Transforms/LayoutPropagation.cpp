// Rules that run a region of ops in another layout, so that the transposes,
// reshapes or flips around it cancel.

#include "Dialect/Tx/Analysis/SizeMemo.h"
#include "Dialect/Tx/IR/Folds.h"
#include "Layouts.h"

#include "tensor-opt/Dialect/Tx/Transforms/Passes.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::detail;

/// These keep the time for one view independent of the program's length.
static constexpr size_t kMaxRegionOps = 64;
static constexpr unsigned kMaxNeighbours = 32;

/// The operands that are laid out like the result.
static OperandRange getDataOperands(Operation *op) {
  if (op->hasTrait<SameSizeElementwise>() || isa<ConcatOp>(op))
    return op->getOperands();
  return op->getOperands().take_front(1);
}

/// Plans `layout` of `tensor`.
template <typename Layout>
static Recipe planView(const Layout &layout, Value tensor, Savings &savings) {
  if (!layout.isPossible())
    return nullptr;
  savings.keep(tensor);
  if (layout.isIdentity())
    return [=](OpBuilder &, Location) { return tensor; };
  if (!layout.isPortable() || !isFoldableConstant(tensor))
    Layout::count(tensor, savings);
  return [=](OpBuilder &builder, Location loc) {
    return layout.create(builder, loc, tensor);
  };
}

/// Plans `layout` of `tensor`, merged with its producer where it can be.
template <typename Layout>
static Recipe planInput(const Layout &layout, Value tensor, Savings &savings) {
  Operation *producer = tensor.getDefiningOp();
  if (std::optional<Layout> inner = Layout::match(producer)) {
    savings.release(tensor);
    return planView(inner->then(layout), producer->getOperand(0), savings);
  }
  auto getNewShape = [&] { return layout.apply(SizeExpr::getShape(tensor)); };
  if (auto broadcast = getValidProducer<BroadcastOp>(tensor)) {
    SmallVector<int64_t> axes =
        llvm::map_to_vector(getDataAxes(broadcast), [&](int64_t axis) {
          return layout.mapAxis(axis).value_or(-1);
        });
    if (!llvm::is_contained(axes, -1) && llvm::is_sorted(axes))
      return planBroadcast(broadcast, getNewShape(), axes, savings);
  }
  if (auto iota = getValidProducer<IotaOp>(tensor)) {
    if (std::optional<int64_t> axis = layout.mapAxis(iota.getAxis())) {
      SmallVector<SizeExpr> shape = getNewShape();
      savings.release(tensor);
      savings.create(shape, tensor);
      return [=](OpBuilder &builder, Location loc) -> Value {
        return IotaOp::create(builder, loc, getElementTypeOrSelf(tensor),
                              materializeAll(builder, loc, shape), *axis);
      };
    }
  }
  return planView(layout.on(tensor), tensor, savings);
}

namespace {

/// Connected ops of one block, each of whose results `v` is to become
/// `layout(v)`.
template <typename Layout>
class LayoutRegion {
public:
  LayoutRegion(Layout layout, Block *block)
      : layout(std::move(layout)), block(block) {}

  /// Grows from `seed`, nearest ops first, and rewrites as soon as that pays.
  LogicalResult rewriteFrom(Operation *seed, PatternRewriter &rewriter) {
    if (!growFrom(seed))
      return failure();
    rewrite(rewriter);
    return success();
  }

private:
  bool growFrom(Operation *seed) {
    // Each plan reads the sizes of the one before.
    SizeMemo memo;
    llvm::SmallSetVector<Operation *, 16> found;
    auto visit = [&](Operation *op) {
      if (op && found.size() < kMaxRegionOps && !found.contains(op) &&
          canJoin(op))
        found.insert(op);
    };
    visit(seed);
    // The loop's body adds to `found`.
    while (ops.size() < found.size()) {
      Operation *op = found[ops.size()];
      ops.insert(op);
      bool meetsView = false;
      for (Value operand : getDataOperands(op)) {
        meetsView |= !found.contains(operand.getDefiningOp());
        if (layout.isPortable())
          visit(operand.getDefiningOp());
      }
      for (Operation *user : op->getUsers()) {
        meetsView |= isa<typename Layout::ViewOp>(user);
        if (llvm::is_contained(getDataOperands(user), op->getResult(0)))
          visit(user);
      }
      // An op in the middle of a chain changes only the size of the border.
      bool keepsSize = op->hasTrait<SameSizeElementwise>() && !isa<CastOp>(op);
      if ((meetsView || !keepsSize || ops.size() == found.size()) && plan())
        return true;
    }
    return false;
  }

  /// A layout that is not portable is made anew for each op.
  using InputKey = std::pair<Value, Operation *>;

  InputKey getKey(Value input, Operation *user) const {
    return {input, layout.isPortable() ? nullptr : user};
  }

  bool canJoin(Operation *op) const {
    return op->getBlock() == block && layout.crosses(op) &&
           op->getNumOperands() <= kMaxNeighbours &&
           !op->getResult(0).hasNUsesOrMore(kMaxNeighbours + 1) &&
           !isKnownInvalid(cast<ShapeRuleOpInterface>(op));
  }

  /// Whether `use` is to read the new layout.
  bool isInside(OpOperand &use) const {
    return ops.contains(use.getOwner()) &&
           use.getOperandNumber() < getDataOperands(use.getOwner()).size();
  }

  /// Plans the views at the border, and tells whether the whole pays.
  bool plan() {
    Savings savings;
    inputs.clear();
    outputs.clear();
    for (Operation *op : ops) {
      savings.rebuild(op);
      if (!planInputs(op, savings) || !planOutputs(op->getResult(0), savings))
        return false;
    }
    return savings.pays();
  }

  bool planInputs(Operation *op, Savings &savings) {
    OperandRange data = getDataOperands(op);
    for (Value other : op->getOperands().drop_front(data.size()))
      savings.keep(other);
    for (Value input : data) {
      Operation *producer = input.getDefiningOp();
      if (ops.contains(producer) || inputs.contains(getKey(input, op)))
        continue;
      // A view between two ops of the region would be planned from both ends.
      if (isa_and_present<typename Layout::ViewOp>(producer) &&
          ops.contains(producer->getOperand(0).getDefiningOp()))
        return false;
      Recipe recipe = planInput(layout, input, savings);
      if (!recipe)
        return false;
      inputs[getKey(input, op)] = std::move(recipe);
    }
    return true;
  }

  bool planOutputs(Value result, Savings &savings) {
    bool isRestored = false;
    for (OpOperand &use : result.getUses()) {
      if (isInside(use))
        continue;
      std::optional<Layout> view = Layout::match(use.getOwner());
      if (!view) {
        isRestored = true;
        continue;
      }
      Layout rest = layout.invert().then(*view);
      if (!rest.isPossible())
        return false;
      savings.erase(use.getOwner());
      if (!rest.isIdentity())
        Layout::count(result, savings);
      outputs.emplace_back(use.getOwner(), rest);
    }
    if (isRestored)
      Layout::count(result, savings);
    return true;
  }

  /// Creates the new form of `op` in front of it, after those that it reads.
  Value rebuild(Operation *op, PatternRewriter &rewriter) {
    if (Value known = rebuilt.lookup({op->getResult(0), nullptr}))
      return known;
    SmallVector<Value> operands;
    for (Value operand : getDataOperands(op)) {
      Operation *producer = operand.getDefiningOp();
      operands.push_back(ops.contains(producer)
                             ? rebuild(producer, rewriter)
                             : createInput(operand, op, rewriter));
    }
    rewriter.setInsertionPoint(op);
    Value result = cloneWith(rewriter, op, operands,
                             layout.apply(getType(op->getResult(0))));
    rewriter.modifyOpInPlace(result.getDefiningOp(),
                             [&] { layout.relabel(result.getDefiningOp()); });
    return rebuilt[{op->getResult(0), nullptr}] = result;
  }

  Value createInput(Value input, Operation *user, PatternRewriter &rewriter) {
    InputKey key = getKey(input, user);
    Value &result = rebuilt[key];
    if (result)
      return result;
    // A view can fail, so it must not leave the block that guards it.
    if (!layout.isPortable())
      rewriter.setInsertionPoint(user);
    else if (input.getParentBlock() == block)
      rewriter.setInsertionPointAfterValue(input);
    else
      rewriter.setInsertionPointToStart(block);
    Location loc = user->getLoc();
    return result = castToType(rewriter, loc, inputs[key](rewriter, loc),
                               layout.apply(getType(input)));
  }

  void rewrite(PatternRewriter &rewriter) {
    for (Operation *op : ops)
      rebuild(op, rewriter);
    SmallVector<std::pair<Operation *, Value>> replacements;
    auto replace = [&](Operation *op, const Layout &view, Value old) {
      Value result = rebuilt.lookup({old, nullptr});
      rewriter.setInsertionPoint(op);
      if (!view.isIdentity())
        result = view.create(rewriter, op->getLoc(), result);
      replacements.emplace_back(op, castToType(rewriter, op->getLoc(), result,
                                               op->getResult(0).getType()));
    };
    for (auto &[view, rest] : outputs)
      replace(view, rest, view->getOperand(0));
    for (Operation *op : ops)
      replace(op, layout.invert(), op->getResult(0));
    for (auto [op, result] : replacements)
      rewriter.replaceOp(op, result);

    // Views that restore a result for nobody would count as its users.
    for (auto [op, result] : llvm::drop_begin(replacements, outputs.size()))
      if (result.use_empty())
        rewriter.eraseOp(result.getDefiningOp());
  }

  static RankedTensorType getType(Value tensor) {
    return cast<RankedTensorType>(tensor.getType());
  }

  Layout layout;
  Block *block;
  llvm::SmallSetVector<Operation *, 16> ops;
  DenseMap<InputKey, Recipe> inputs;
  /// The views of results, and what is left of each.
  SmallVector<std::pair<Operation *, Layout>, 2> outputs;
  DenseMap<InputKey, Value> rebuilt;
};

/// Tries the region above a view in the view's layout, and those below it in
/// the layout of its input.
template <typename Layout>
struct LayoutRule : OpRewritePattern<typename Layout::ViewOp> {
  using ViewOp = typename Layout::ViewOp;
  using OpRewritePattern<ViewOp>::OpRewritePattern;

  LogicalResult matchAndRewrite(ViewOp op,
                                PatternRewriter &rewriter) const override {
    Operation *producer = op.getInput().getDefiningOp();
    SmallVector<Operation *> users;
    if (!op.getResult().hasNUsesOrMore(kMaxNeighbours + 1))
      for (Operation *user : op->getUsers())
        if (Layout::mayCross(user) &&
            llvm::is_contained(getDataOperands(user), op.getResult()))
          users.push_back(user);
    if (users.empty() && !(producer && Layout::mayCross(producer)))
      return failure();
    std::optional<Layout> layout = Layout::match(op);
    if (!layout || layout->isIdentity())
      return failure();

    auto rewrites = [&](const Layout &tried, Operation *seed) {
      return succeeded(
          LayoutRegion(tried, op->getBlock()).rewriteFrom(seed, rewriter));
    };
    if ((layout->isPortable() && rewrites(*layout, producer)) ||
        llvm::any_of(users, [&](Operation *user) {
          return rewrites(layout->invert(), user);
        }))
      return success();
    return rewriter.notifyMatchFailure(op, "no region around it saves work");
  }
};

// transpose(f(transpose x, ...)) -> f(x, ...) (f is a region of elementwise
// ops, concats, pads, dynamic slices, gathers and samplers)
struct PropagateTransposes : LayoutRule<Transposition> {
  using LayoutRule::LayoutRule;
};

// reshape(f(reshape x, ...)) -> f(x, ...) (f is a region of elementwise ops)
struct PropagateReshapes : LayoutRule<Reshaping> {
  using LayoutRule::LayoutRule;
};

// flip(f(flip x, ...)) -> f(x, ...) (f is a region of elementwise ops)
struct PropagateFlips : LayoutRule<Flipping> {
  using LayoutRule::LayoutRule;
};

// gather(transpose x, i) -> transpose(gather(x, i)) (the gather changes the
// rank, so no region holds it; it shrinks x, or a transpose follows)
struct SinkTransposeBelowGather : OpRewritePattern<GatherOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(GatherOp op,
                                PatternRewriter &rewriter) const override {
    auto inner = getValidProducer<TransposeOp>(op.getInput());
    if (!inner || op.getBatchDims() != 0 || Transposition::mayCross(op) ||
        isKnownInvalid(op))
      return failure();
    int64_t axis = inner.getPermutation()[op.getAxis()];
    int64_t picked = op.getIndices().getType().getRank();
    Transposition layout;
    for (int64_t from : inner.getPermutation()) {
      if (from == axis)
        llvm::append_range(layout.permutation, llvm::seq(axis, axis + picked));
      else
        layout.permutation.push_back(from < axis ? from : from + picked - 1);
    }
    RankedTensorType type = layout.invert().apply(op.getType());

    Savings savings;
    savings.rebuild(op);
    savings.release(inner);
    savings.keep(op.getIndices());
    Operation *last = op;
    if (auto outer = Transposition::match(op->hasOneUse() ? *op->user_begin()
                                                          : nullptr)) {
      last = *op->user_begin();
      savings.erase(last);
      layout = layout.then(*outer);
    }
    if (!layout.isIdentity())
      Transposition::count(op, savings);
    if (!savings.pays())
      return rewriter.notifyMatchFailure(op, "is not proved to save work");

    Value result =
        GatherOp::create(rewriter, op.getLoc(), type, inner.getInput(),
                         op.getIndices(), axis, 0, op.getWrapNegative());
    replaceWithCast(rewriter, last,
                    layout.create(rewriter, last->getLoc(), result));
    if (last != op)
      rewriter.eraseOp(op);
    return success();
  }
};

// transpose(iota) -> iota (it has no other user)
struct FoldTransposeOfIota : OpRewritePattern<TransposeOp> {
  using OpRewritePattern::OpRewritePattern;

  LogicalResult matchAndRewrite(TransposeOp op,
                                PatternRewriter &rewriter) const override {
    if (!getValidProducer<IotaOp>(op.getInput()) || !op.getInput().hasOneUse())
      return failure();
    std::optional<Transposition> layout = Transposition::match(op);
    if (!layout)
      return failure();
    Savings savings;
    Recipe iota = planInput(*layout, op.getInput(), savings);
    replaceWithCast(rewriter, op, iota(rewriter, op.getLoc()));
    return success();
  }
};

} // namespace

void tx::populateLayoutPropagationPatterns(RewritePatternSet &patterns) {
  patterns.add<PropagateTransposes, PropagateReshapes, PropagateFlips,
               SinkTransposeBelowGather, FoldTransposeOfIota>(
      patterns.getContext());
}

// Rules that move a slice above its producer, which then computes less.

#include "Dialect/Tx/IR/Folds.h"
#include "Reference/Sampling.h"
#include "SliceWindow.h"

#include "mlir/IR/Matchers.h"
#include "tensor-opt/Dialect/Tx/IR/Constants.h"
#include "tensor-opt/Dialect/Tx/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::detail;

/// The most users of one value, or ops in a row, that a rule looks at.
static constexpr unsigned kMaxLookedAt = 16;

/// Plans `op` on a window of each of its first operands. That gives `window` of
/// its result.
static Recipe planOnWindows(Operation *op, const Window &window,
                            ArrayRef<Window> operandWindows, Savings &savings) {
  SmallVector<Recipe, 3> operands;
  for (auto [operand, part] : llvm::zip(op->getOperands(), operandWindows))
    if (!operands.emplace_back(planSlice(operand, part, savings)))
      return nullptr;
  savings.create(getSizes(window), op->getResult(0));
  SmallVector<int64_t> shape =
      llvm::map_to_vector(window, [](const Progression &range) {
        return range.size.getConstant().value_or(ShapedType::kDynamic);
      });
  Type type = cast<ShapedType>(op->getResult(0).getType()).clone(shape);
  return [=](OpBuilder &builder, Location loc) {
    auto create = [&](const Recipe &recipe) { return recipe(builder, loc); };
    return cloneWith(builder, op, llvm::map_to_vector(operands, create), type);
  };
}

/// `window`, but with all of `tensor` on `axes`.
static Window widen(Window window, Value tensor, ArrayRef<int64_t> axes) {
  for (int64_t axis : axes)
    window[axis] = {0, SizeExpr::getDim(tensor, axis), 1};
  return window;
}

static bool takesWhole(const Window &window, Value tensor,
                       ArrayRef<int64_t> axes) {
  return llvm::all_of(axes, [&](int64_t axis) {
    return window[axis].isWhole(SizeExpr::getDim(tensor, axis));
  });
}

static bool isElementwise(Operation *op) {
  return op->hasTrait<SameSizeElementwise>();
}

namespace {

/// Replaces a slice of an `OpTy` by what `plan` makes of it. If that does not
/// pay and all users of the producer are slices, it tries them together.
template <typename OpTy>
struct SliceRule : OpRewritePattern<SliceOp> {
  using OpRewritePattern::OpRewritePattern;

  virtual Recipe plan(OpTy producer, const Window &window,
                      Savings &savings) const = 0;

  /// Whether to leave `op` for a later slice to take along.
  virtual bool waits(SliceOp op) const { return false; }

  /// A recipe for each of `slices`, or none if they do not pay.
  SmallVector<Recipe, 2> planAll(OpTy producer,
                                 ArrayRef<Operation *> slices) const {
    Savings savings;
    savings.release(producer->getResult(0));
    SmallVector<Recipe, 2> recipes;
    for (Operation *user : slices) {
      auto slice = dyn_cast<SliceOp>(user);
      if (!slice || isKnownInvalid(slice) ||
          !recipes.emplace_back(plan(producer, getWindow(slice), savings)))
        return {};
      savings.erase(slice);
    }
    return savings.pays() ? recipes : SmallVector<Recipe, 2>();
  }

  LogicalResult matchAndRewrite(SliceOp op,
                                PatternRewriter &rewriter) const override {
    Value input = op.getInput();
    auto producer = getValidProducer<OpTy>(input);
    if (!producer)
      return failure();
    SmallVector<Operation *> slices = {op};
    SmallVector<Recipe, 2> recipes = planAll(producer, slices);
    if (recipes.empty() && !input.hasOneUse() && *input.user_begin() == op &&
        !input.hasNUsesOrMore(kMaxLookedAt + 1)) {
      slices = llvm::to_vector(input.getUsers());
      recipes = planAll(producer, slices);
    }
    if (recipes.empty() || waits(op))
      return rewriter.notifyMatchFailure(op, "is not proved to save work");

    // A recipe may take sizes from another slice, so all run before any goes.
    SmallVector<Value> results;
    for (auto [slice, recipe] : llvm::zip_equal(slices, recipes)) {
      rewriter.setInsertionPoint(slice);
      results.push_back(castToType(rewriter, slice->getLoc(),
                                   recipe(rewriter, slice->getLoc()),
                                   slice->getResult(0).getType()));
    }
    for (auto [slice, result] : llvm::zip_equal(slices, results))
      rewriter.replaceOp(slice, result);
    rewriter.setInsertionPoint(producer);
    if (producer->use_empty())
      rewriter.eraseOp(producer);
    return success();
  }
};

// slice(concat xs) -> concat(slices of the xs that it reaches) (constant stride
// on the axis, and it is known where the range meets each input)
struct HoistSliceOfConcat : SliceRule<ConcatOp> {
  using SliceRule::SliceRule;

  Recipe plan(ConcatOp op, const Window &window,
              Savings &savings) const override {
    int64_t axis = op.getAxis();
    auto parts = window[axis].split(llvm::map_to_vector(
        op.getInputs(), [&](Value x) { return SizeExpr::getDim(x, axis); }));
    if (!parts)
      return nullptr;
    SmallVector<Recipe, 2> pieces;
    Window piece = window;
    for (auto [input, part] : llvm::zip_equal(op.getInputs(), *parts)) {
      piece[axis] = part;
      if (part.size != 0 &&
          !pieces.emplace_back(planSlice(input, piece, savings)))
        return nullptr;
    }
    if (pieces.size() < 2)
      return pieces.empty() ? nullptr : pieces.front();
    if (*window[axis].stride.getConstant() < 0)
      std::ranges::reverse(pieces);
    savings.create(getSizes(window), op);
    return [=](OpBuilder &builder, Location loc) -> Value {
      auto create = [&](const Recipe &recipe) { return recipe(builder, loc); };
      return ConcatOp::create(builder, loc, llvm::map_to_vector(pieces, create),
                              axis);
    };
  }
};

// slice(pad x) -> slice x (inside the data)
// slice(pad(x, v)) -> broadcast v (inside the padding on some axis)
// slice(pad x) -> pad(slice x) (the smaller pad reads the same elements)
struct HoistSliceOfPad : SliceRule<PadOp> {
  using SliceRule::SliceRule;

  /// What a range takes from a padded axis, in its own order.
  struct Cut {
    SizeExpr before;
    Progression data;
    SizeExpr after;

    bool isPadded() const { return before != 0 || after != 0; }
  };

  static std::optional<Cut> cut(const Progression &range, const SizeExpr &low,
                                const SizeExpr &n, const SizeExpr &high) {
    if (low == 0 && high == 0)
      return Cut{0, range, 0};
    auto parts = range.split({low, n, high});
    auto isInside = [](const Progression &part, const SizeExpr &amount) {
      auto holds = [&](const SizeExpr &index) {
        return index.isNonNegative() && (amount - 1 - index).isNonNegative();
      };
      return part.size == 0 || part.isWhole(amount) || part.isFlip(amount) ||
             (holds(part.start) && holds(part.getLast()));
    };
    if (!parts || !isInside(parts->front(), low) ||
        !isInside(parts->back(), high))
      return std::nullopt;
    if (*range.stride.getConstant() < 0)
      std::ranges::reverse(*parts);
    return Cut{parts->front().size, (*parts)[1], parts->back().size};
  }

  /// Whether padding `data` gives the elements that lie beside it.
  static bool padsAlike(PadMode mode, const Progression &data,
                        const SizeExpr &n) {
    if (mode == PadMode::Constant)
      return true;
    if (data.stride != 1 && data.stride != -1)
      return false;
    return data.isWhole(n) || data.isFlip(n) ||
           (mode == PadMode::Edge && (data.size - 1).isNonNegative());
  }

  Recipe plan(PadOp op, const Window &window, Savings &savings) const override {
    PadMode mode = op.getMode();
    Value value = op.getValue();
    Window data;
    SmallVector<SizeExpr> before, after;
    bool isPadded = false;
    for (auto [range, low, n, high] : llvm::zip_equal(
             window, op.getMixedLow(), SizeExpr::getShape(op.getInput()),
             op.getMixedHigh())) {
      auto part = cut(range, SizeExpr::get(low), n, SizeExpr::get(high));
      if (!part || (part->isPadded() && !padsAlike(mode, part->data, n)))
        return nullptr;
      isPadded |= part->isPadded();
      before.push_back(part->before);
      data.push_back(part->data);
      after.push_back(part->after);
    }
    if (!isPadded)
      return planSlice(op.getInput(), data, savings);

    SmallVector<SizeExpr> shape = getSizes(window);
    savings.create(shape, op);
    if (value && llvm::is_contained(getSizes(data), 0))
      return [=](OpBuilder &builder, Location loc) -> Value {
        return BroadcastOp::create(builder, loc, value,
                                   materializeAll(builder, loc, shape),
                                   ArrayRef<int64_t>());
      };
    Recipe input = planSlice(op.getInput(), data, savings);
    if (!input)
      return nullptr;
    return [=](OpBuilder &builder, Location loc) -> Value {
      Value inner = input(builder, loc);
      SmallVector<OpFoldResult> low = materializeAll(builder, loc, before);
      return PadOp::create(builder, loc, inner, low,
                           materializeAll(builder, loc, after), mode, value);
    };
  }
};

// slice(f(xs)) -> f(slices of xs) (f is elementwise)
struct HoistSliceOfElementwise : SliceRule<ShapeRuleOpInterface> {
  using SliceRule::SliceRule;

  Recipe plan(ShapeRuleOpInterface op, const Window &window,
              Savings &savings) const override {
    if (!isElementwise(op))
      return nullptr;
    return planOnWindows(op, window,
                         SmallVector<Window, 3>(op->getNumOperands(), window),
                         savings);
  }

  // If each slice of a chain climbed to the top, the time would be quadratic.
  // The last one goes first, and merges with those that it meets.
  bool waits(SliceOp op) const override {
    Operation *last = op;
    for (unsigned step = 0; step < kMaxLookedAt && last->hasOneUse(); ++step) {
      Operation *user = *last->user_begin();
      if (isa<SliceOp>(user)) {
        auto producer =
            getValidProducer<ShapeRuleOpInterface>(user->getOperand(0));
        return last == op || (producer && !planAll(producer, user).empty());
      }
      if (!isElementwise(user))
        break;
      last = user;
    }
    return false;
  }
};

// slice(gather(x, i)) -> gather(slice x, slice i)
struct HoistSliceOfGather : SliceRule<GatherOp> {
  using SliceRule::SliceRule;

  Recipe plan(GatherOp op, const Window &window,
              Savings &savings) const override {
    ArrayRef<Progression> ranges = window;
    int64_t axis = op.getAxis();
    int64_t picked = op.getIndices().getType().getRank() - op.getBatchDims();
    Window input(ranges.take_front(axis));
    input.push_back({0, SizeExpr::getDim(op.getInput(), axis), 1});
    llvm::append_range(input, ranges.drop_front(axis + picked));
    Window indices(ranges.take_front(op.getBatchDims()));
    llvm::append_range(indices, ranges.slice(axis, picked));
    return planOnWindows(op, window, {input, indices}, savings);
  }
};

// slice(resize x) -> resize(slice x) (the resized axes stay whole)
struct HoistSliceOfResize : SliceRule<ResizeOp> {
  using SliceRule::SliceRule;

  Recipe plan(ResizeOp op, const Window &window,
              Savings &savings) const override {
    if (!takesWhole(window, op, op.getAxes()))
      return nullptr;
    return planOnWindows(op, window, widen(window, op.getInput(), op.getAxes()),
                         savings);
  }
};

// slice(resize x) -> slice x (nearest, and on each resized axis the slice reads
// evenly spaced pixels, as every k-th output of an enlargement by k does)
struct FoldSliceOfNearestResize : SliceRule<ResizeOp> {
  using SliceRule::SliceRule;

  /// The pixels that `range` reads on entry `k` of the op's axes. Coordinates
  /// are rounded, so the reference is asked.
  static std::optional<Progression> trace(ResizeOp op, size_t k,
                                          const Progression &range) {
    int64_t n = op.getInput().getType().getDimSize(op.getAxes()[k]);
    int64_t m = op.getStaticSizes()[k];
    std::optional<int64_t> start = range.start.getConstant();
    std::optional<int64_t> size = range.size.getConstant();
    std::optional<int64_t> stride = range.stride.getConstant();
    if (!start || !size || !stride || std::min(n, m) < 0 ||
        std::max(n, m) > kMaxFoldedElements)
      return std::nullopt;
    SmallVector<double, 1> scales;
    if (!op.getScales().empty()) {
      FloatAttr scale;
      if (!matchPattern(op.getScales()[k], m_Constant(&scale)))
        return std::nullopt;
      scales.push_back(scale.getValueAsDouble());
    }

    auto line = llvm::expectedToOptional(Tensor::allocate(ElementType::I64, n));
    if (!line)
      return std::nullopt;
    llvm::copy(llvm::seq(n), line->getElements<int64_t>().begin());
    auto read = llvm::expectedToOptional(
        ref::resize(*line, {0}, m, scales, {}, {}, op.getModes()));
    if (!read)
      return std::nullopt;
    SmallVector<int64_t> pixels;
    for (int64_t at = *start; std::ssize(pixels) < *size;
         at += std::clamp(*stride, -m, m)) {
      if (at < 0 || at >= m)
        return std::nullopt;
      pixels.push_back(read->getElements<int64_t>()[at]);
    }
    return Progression::fit(pixels);
  }

  Recipe plan(ResizeOp op, const Window &window,
              Savings &savings) const override {
    if (op.getKernel() != Kernel::Nearest || !op.getRoi().empty())
      return nullptr;
    Window input = window;
    for (auto [k, axis] : llvm::enumerate(op.getAxes())) {
      std::optional<Progression> pixels = trace(op, k, window[axis]);
      if (!pixels)
        return nullptr;
      input[axis] = *pixels;
    }
    return planSlice(op.getInput(), input, savings);
  }
};

// slice(crop_and_resize(x, boxes)) -> crop_and_resize(slice x, slice boxes)
// slice(roi_align(x, boxes)) -> roi_align(slice x, slice boxes)
// (the resized axes stay whole)
template <typename OpTy>
struct HoistSliceOfCrops : SliceRule<OpTy> {
  using SliceRule<OpTy>::SliceRule;

  Recipe plan(OpTy op, const Window &window, Savings &savings) const override {
    ArrayRef<int64_t> axes = op.getAxes();
    if (!takesWhole(window, op, axes))
      return nullptr;
    Window image = widen(window, op.getInput(), {0, axes[0], axes[1]});
    Window boxes = getWholeWindow(op.getBoxes());
    boxes.front() = window.front();
    return planOnWindows(op, window, {image, boxes, Window{window.front()}},
                         savings);
  }
};

// slice(grid_sample(x, grid)) -> grid_sample(slice x, slice grid)
struct HoistSliceOfGridSample : SliceRule<GridSampleOp> {
  using SliceRule::SliceRule;

  Recipe plan(GridSampleOp op, const Window &window,
              Savings &savings) const override {
    ArrayRef<int64_t> axes = op.getAxes();
    Window grid = {window.front()};
    for (int64_t axis : axes)
      grid.push_back(window[axis]);
    grid.push_back(getWholeWindow(op.getGrid()).back());
    return planOnWindows(op, window, {widen(window, op.getInput(), axes), grid},
                         savings);
  }
};

// slice(iota) -> iota (the range on its axis is 0, 1, ...)
// slice(iota) -> iota * stride + start (integers, static sizes)
struct FoldSliceOfIota : SliceRule<IotaOp> {
  using SliceRule::SliceRule;

  Recipe plan(IotaOp op, const Window &window,
              Savings &savings) const override {
    int64_t axis = op.getAxis();
    Type element = op.getType().getElementType();
    SmallVector<SizeExpr> shape = getSizes(window);
    std::optional<int64_t> start = window[axis].start.getConstant();
    std::optional<int64_t> stride = window[axis].stride.getConstant();
    bool takesSplats =
        element.isInteger() && llvm::all_of(shape, [](const SizeExpr &size) {
          return size.getConstant().has_value();
        });
    if (!start || !stride || (!takesSplats && (start != 0 || stride != 1)))
      return nullptr;
    for (bool isNeeded : {true, stride != 1, start != 0})
      if (isNeeded)
        savings.create(shape, op);

    return [=](OpBuilder &builder, Location loc) {
      Value result = IotaOp::create(builder, loc, element,
                                    materializeAll(builder, loc, shape), axis);
      auto createSplat = [&](int64_t number) -> Value {
        APInt wrapped(element.getIntOrFloatBitWidth(), number,
                      /*isSigned=*/true, /*implicitTrunc=*/true);
        return ConstantOp::create(
            builder, loc,
            DenseElementsAttr::get(cast<ShapedType>(result.getType()),
                                   wrapped));
      };
      if (stride != 1)
        result = MulOp::create(builder, loc, result, createSplat(*stride));
      if (start != 0)
        result = AddOp::create(builder, loc, result, createSplat(*start));
      return result;
    };
  }
};

} // namespace

void tx::populateSlicePropagationPatterns(RewritePatternSet &patterns) {
  patterns
      .add<HoistSliceOfConcat, HoistSliceOfPad, HoistSliceOfElementwise,
           HoistSliceOfGather, FoldSliceOfNearestResize, HoistSliceOfResize,
           HoistSliceOfCrops<CropAndResizeOp>, HoistSliceOfCrops<RoiAlignOp>,
           HoistSliceOfGridSample, FoldSliceOfIota>(patterns.getContext());
}

// (product(x, w) + a) * s + b -> product(x, w * s) + (a * s + b)
//
// The product is a convolution or a matmul of `f32` or `f64`, and `a`, `s` and
// `b` are constants that vary only along its channels. This changes rounding.

#include "Dialect/Tx/IR/Blobs.h"
#include "FoldWeights.h"
#include "Reference/Math.h"
#include "Support/Interrupt.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "tensor-opt/Dialect/Tx/IR/InexactRewrite.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/SaveAndRestore.h"

#include <cmath>

using namespace mlir;
using namespace mlir::tx;

/// A number for each channel.
using Channels = SmallVector<double, 0>;

namespace {
/// A tensor, and its axis that runs over the product's channels.
struct Channelled {
  Value tensor;
  int64_t axis;

  ArrayRef<int64_t> getShape() const {
    return cast<RankedTensorType>(tensor.getType()).getShape();
  }
};

/// A product and the ops after it, which give `product * scale + shift`.
struct AffineChain {
  Channelled product;
  /// The axis of the channels in the constant that holds the weights.
  int64_t weightsAxis;
  SmallVector<OpOperand *> steps = {};
  Channels scale = {};
  Channels shift = {};
};
} // namespace

/// The constant that `value` is or broadcasts, unless it is a large splat. The
/// axis is negative if the constant has none for the channels.
static std::optional<Channelled> findConstant(Channelled value) {
  if (auto broadcast = value.tensor.getDefiningOp<BroadcastOp>()) {
    if (isKnownInvalid(broadcast))
      return std::nullopt;
    ArrayRef<int64_t> axes = broadcast.getAxes();
    const int64_t *found = llvm::find(axes, value.axis);
    value = {broadcast.getInput(),
             found == axes.end() ? -1 : found - axes.begin()};
  }
  ElementsAttr attr;
  if (!matchPattern(value.tensor, m_Constant(&attr)) || attr.empty() ||
      (isa<SplatElementsAttr>(attr) &&
       attr.size() > tx::detail::kMaxGrownElements))
    return std::nullopt;
  return value;
}

/// The values of `operand`, if it is constant and the same within each channel.
static std::optional<Channels> readChannels(Channelled operand, int64_t count) {
  if (SplatElementsAttr splat; matchPattern(operand.tensor, m_Constant(&splat)))
    return Channels(count, splat.getSplatValue<APFloat>().convertToDouble());
  std::optional<Channelled> constant = findConstant(operand);
  std::optional<Tensor> view =
      constant ? viewConstant(constant->tensor) : std::nullopt;
  if (view)
    view = llvm::expectedToOptional(ref::cast(*view, ElementType::F64));
  if (!view)
    return std::nullopt;
  ArrayRef<double> elements = view->getElements<double>();
  int64_t size = constant->axis < 0 ? 1 : view->getShape()[constant->axis];
  int64_t run = llvm::product_of(view->getShape().slice(constant->axis + 1));
  if (size != 1 && size != count)
    return std::nullopt;
  for (int64_t k : llvm::seq(view->getNumElements()))
    if (elements[k] != elements[k / run % size * run])
      return std::nullopt;
  Channels values(count);
  for (int64_t channel : llvm::seq(count))
    values[channel] = elements[channel % size * run];
  return values;
}

/// The channels' axis in the result of `view`, if that moves them as a whole.
static std::optional<int64_t> followChannels(Channelled input,
                                             Operation *view) {
  if (auto transpose = dyn_cast<TransposeOp>(view))
    return llvm::find(transpose.getPermutation(), input.axis) -
           transpose.getPermutation().begin();
  ArrayRef<int64_t> from = input.getShape().slice(input.axis);
  ArrayRef<int64_t> shape = cast<ReshapeOp>(view).getType().getShape();
  if (ShapedType::isDynamicShape(from))
    return std::nullopt;
  for (int64_t axis : llvm::reverse(llvm::seq<int64_t>(shape.size()))) {
    ArrayRef<int64_t> to = shape.slice(axis);
    if (ShapedType::isStaticShape(to) && to.front() == from.front() &&
        llvm::product_of(to) == llvm::product_of(from))
      return axis;
  }
  return std::nullopt;
}

/// Appends the user of `step`, whose other operand holds `values`.
static void extend(AffineChain &chain, OpOperand &step,
                   const Channels &values) {
  Operation *op = step.getOwner();
  chain.steps.push_back(&step);
  for (auto [scale, shift, value] :
       llvm::zip_equal(chain.scale, chain.shift, values)) {
    if (isa<AddOp>(op)) {
      shift += value;
    } else if (isa<MulOp>(op)) {
      scale *= value;
      shift *= value;
    } else if (isa<DivOp>(op)) {
      scale /= value;
      shift /= value;
    } else if (step.getOperandNumber() == 0) {
      shift -= value;
    } else {
      scale = -scale;
      shift = value - shift;
    }
  }
}

/// No norm has a constant this large. Such a shift may be there to round, as in
/// `x + 2^23 - 2^23`, and such a scale could overflow terms that cancel.
static bool holdsHugeValue(const Channels &values, Type type, bool isScale) {
  double largest = std::ldexp(1, (isScale ? 32 : 12) * (type.isF32() ? 1 : 2));
  return llvm::any_of(values,
                      [&](double value) { return std::abs(value) > largest; });
}

/// Whether a step has taken a scale below the normal numbers, other than by a
/// factor of 0. The product that it multiplies may be large enough to need the
/// digits that are lost.
static bool underflows(const Channels &before, const Channels &values,
                       const Channels &after, Type type) {
  double least = type.isF32() ? std::numeric_limits<float>::min()
                              : std::numeric_limits<double>::min();
  return llvm::any_of(llvm::seq(after.size()), [&](size_t k) {
    return before[k] != 0 && values[k] != 0 && std::abs(after[k]) < least;
  });
}

/// The only use of the elements of `tensor`, or null.
static OpOperand *findSoleReader(Value tensor) {
  auto readers = llvm::make_filter_range(tensor.getUses(), [](OpOperand &use) {
    return !isa<tensor::DimOp>(use.getOwner());
  });
  return llvm::hasSingleElement(readers) ? &*readers.begin() : nullptr;
}

/// Follows the product to its last scale, and to one shift after that. Null
/// without a scale.
static std::optional<AffineChain> traceChain(AffineChain chain) {
  Channelled current = chain.product;
  int64_t count = current.getShape()[current.axis];
  chain.scale.assign(count, 1);
  chain.shift.assign(count, 0);
  std::optional<AffineChain> longest;
  bool followsScale = false;
  while (OpOperand *use = findSoleReader(current.tensor)) {
    Operation *user = use->getOwner();
    bool isFirst = use->getOperandNumber() == 0;
    if (isa<TransposeOp, ReshapeOp>(user)) {
      std::optional<int64_t> axis = followChannels(current, user);
      if (!axis)
        break;
      current = {user->getResult(0), *axis};
      continue;
    }
    bool isScale = isa<MulOp>(user) || (isa<DivOp>(user) && isFirst);
    if ((!isScale && !isa<AddOp, SubOp>(user)) ||
        user->getResult(0).getType() != current.tensor.getType() ||
        isKnownInvalid(cast<ShapeRuleOpInterface>(user)))
      break;
    std::optional<Channels> values =
        readChannels({user->getOperand(isFirst ? 1 : 0), current.axis}, count);
    if (!values)
      break;
    Channels before = chain.scale;
    extend(chain, *use, *values);
    Type type = getElementTypeOrSelf(current.tensor);
    if (holdsHugeValue(isScale ? chain.scale : *values, type, isScale) ||
        underflows(before, *values, chain.scale, type))
      break;
    if (std::exchange(followsScale, isScale) || isScale)
      longest = chain;
    current.tensor = user->getResult(0);
  }
  return longest;
}

/// Null if a weight would not be finite, or would lose precision to underflow.
template <typename T>
static std::optional<Tensor> scaleWeights(const Tensor &weights, int64_t axis,
                                          ArrayRef<double> scale) {
  std::optional<Tensor> scaled = llvm::expectedToOptional(
      Tensor::allocate(weights.getElementType(), weights.getShape()));
  if (!scaled)
    return std::nullopt;
  // One period of the factors, so that the inner loop is long.
  Channels factors;
  for (double factor : scale)
    factors.append(llvm::product_of(weights.getShape().slice(axis + 1)),
                   factor);
  using Limits = std::numeric_limits<T>;
  const T *from = weights.getElements<T>().data();
  MutableArrayRef<T> all = scaled->getElements<T>();
  int isBad = 0;
  for (T *to = all.begin(); to != all.end();)
    for (double factor : factors) {
      T before = *from++;
      T after = *to++ = static_cast<T>(before * factor);
      isBad |= int(!(std::abs(after) <= Limits::max())) |
               (int(std::abs(after) < Limits::min()) & int(factor != 0) &
                int(std::abs(before) >= Limits::min()));
    }
  return isBad ? std::nullopt : scaled;
}

/// Leaves the product with its shift alone.
static void replaceSteps(const AffineChain &chain, ElementType type) {
  Operation *last = chain.steps.back()->getOwner();
  ImplicitLocOpBuilder b(last->getLoc(), last->getContext());
  for (OpOperand *step : chain.steps) {
    step->getOwner()->getResult(0).replaceAllUsesWith(step->get());
    step->getOwner()->erase();
  }
  if (llvm::all_of(chain.shift, [](double shift) { return shift == 0; }))
    return;

  auto [product, axis] = chain.product;
  auto uses = llvm::to_vector(llvm::make_pointer_range(product.getUses()));
  b.setInsertionPointAfterValue(product);
  Tensor wide(ElementType::F64, std::ssize(chain.shift),
              std::make_shared<double[]>(chain.shift.size()));
  llvm::copy(chain.shift, wide.getElements<double>().begin());
  // The steps are gone, so it is too late to stop.
  llvm::SaveAndRestore uninterrupted(isInterrupted, {});
  Value bias = ConstantOp::create(
      b, shareAsAttr(b.getContext(), llvm::cantFail(ref::cast(wide, type))));
  SizeBuilder sizes(b, b.getLoc());
  bias = BroadcastOp::create(
      b, bias, toOpFoldResults(b.getContext(), sizes.getShape(product)),
      ArrayRef(axis));
  Value sum = AddOp::create(b, product.getType(), product, bias);
  for (OpOperand *use : uses)
    use->set(sum);
}

static size_t countReaders(Value constant) {
  size_t count = 0;
  for (Operation *user : constant.getUsers())
    count += isa<BroadcastOp>(user) ? user->getResult(0).getNumUses() : 1;
  return count;
}

/// Folds `chains`, whose weights are `constant`, unless that would take a
/// second copy of it.
static bool foldChains(Value constant, ArrayRef<AffineChain> chains) {
  const AffineChain &first = chains.front();
  bool isSingle = getElementTypeOrSelf(constant).isF32();
  auto isFinite = [&](double shift) {
    return std::isfinite(isSingle ? static_cast<float>(shift) : shift);
  };
  if (countReaders(constant) != chains.size() ||
      !llvm::all_of(chains, [&](const AffineChain &chain) {
        return chain.scale == first.scale &&
               chain.weightsAxis == first.weightsAxis &&
               llvm::all_of(chain.shift, isFinite);
      }))
    return false;
  std::optional<Tensor> weights = viewConstant(constant);
  if (weights)
    weights = (isSingle ? scaleWeights<float>
                        : scaleWeights<double>)(*weights, first.weightsAxis,
                                                first.scale);
  if (!weights)
    return false;

  OpBuilder builder(constant.getDefiningOp());
  constant.replaceAllUsesWith(ConstantOp::create(
      builder, constant.getLoc(), shareAsAttr(builder.getContext(), *weights)));
  for (const AffineChain &chain : chains)
    replaceSteps(chain, weights->getElementType());
  return true;
}

void tx::detail::foldScales(Operation *root,
                            function_ref<void(Attribute)> onReplaced) {
  llvm::MapVector<Value, SmallVector<AffineChain, 1>> chains;
  root->walk([&](Operation *op) {
    if (!isa<ConvOp, MatmulOp>(op))
      return;
    // Half floats would round the weights far more than a sum does.
    auto type = cast<RankedTensorType>(op->getResult(0).getType());
    if (!isa<Float32Type, Float64Type>(type.getElementType()))
      return;
    Channelled product{op->getResult(0), type.getRank() - 1};
    std::optional<Channelled> weights =
        findConstant({op->getOperand(1), product.axis});
    if (!weights && isa<MatmulOp>(op))
      weights = findConstant({op->getOperand(0), --product.axis});
    if (!weights || weights->axis < 0 ||
        weights->getShape()[weights->axis] != type.getDimSize(product.axis))
      return;
    if (std::optional<AffineChain> chain = traceChain({product, weights->axis}))
      chains[weights->tensor].push_back(std::move(*chain));
  });
  for (auto &[constant, group] : chains) {
    auto fold = [&] {
      if (Attribute attr; matchPattern(constant, m_Constant(&attr)) &&
                          foldChains(constant, group))
        onReplaced(attr);
    };
    root->getContext()->executeAction<InexactRewriteAction>(
        fold, {constant.getDefiningOp()});
  }
}

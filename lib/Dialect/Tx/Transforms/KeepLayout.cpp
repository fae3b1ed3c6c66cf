// `--tx-keep-layout`. A transpose is only another name for the axes of its
// input, so what is left to choose is the order in which each other op stores
// its result. Three walks do it: forward, each op takes the order that its
// operands have; backward, it takes one that its users want, if that is
// cheaper; forward again, the ops change, and transposes return where orders
// differ.

#include "AxisOrders.h"
#include "Layouts.h"
#include "Support/TypicalSize.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "tensor-opt/Dialect/Tx/Transforms/Passes.h"
#include "llvm/ADT/TypeSwitch.h"

#include <deque>

namespace mlir::tx {
#define GEN_PASS_DEF_KEEPLAYOUTPASS
#include "tensor-opt/Dialect/Tx/Transforms/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::detail;

/// Costs count the elements that are transposed. Moving axes of size 1 is a
/// reshape, which only breaks ties.
constexpr double kReshapeCost = 0.5;
/// A resize to dynamic sizes after a layer is taken to enlarge by this much.
constexpr double kTypicalGrowth = 4;
/// A reduction of shorter rows does not fill vectors.
constexpr int64_t kMinReducedRow = 32;
/// Bounds the time for one tensor, however many users it has.
constexpr size_t kMaxWantedOrders = 4;

namespace {

/// A tensor that is not the result of a transpose. Its axes are the written
/// ones.
struct Stored {
  Value value;
  AxisOrder order;
  double elements = 1;
  /// What it would cost to have it in another order, by a transpose here or at
  /// a cheaper place above.
  double price = 0;
  int64_t readers = 0;
  SmallVector<AxisOrder, 2> wanted;
  SmallVector<std::pair<AxisOrder, Value>, 1> copies;
};

/// A tensor whose axis `k` is axis `axes[k]` of `stored`.
struct View {
  AxisOrder toStored(const AxisOrder &order) const {
    return AxisOrder(applyPermutation(ArrayRef(axes), order));
  }
  /// The order in which it is stored, by its own axes.
  AxisOrder getOrder() const {
    return AxisOrder(
        applyPermutation(invertPermutationVector(axes), stored->order));
  }

  Stored *stored;
  AxisOrder axes;
};

/// An op other than a transpose, and the tensors that it reads.
struct Reader {
  Operation *op;
  std::optional<MovableOp> movable;
  /// One for each operand, unless that is no ranked tensor.
  SmallVector<std::optional<View>, 2> operands;
  Stored *result = nullptr;
};

class LayoutPlan {
public:
  explicit LayoutPlan(Operation *function);

  void followOperands();
  void followUsers();
  void rewrite();

private:
  const View &getView(Value tensor);
  bool addTranspose(Operation *op);

  std::deque<Stored> tensors;
  DenseMap<Value, View> views;
  /// Both are in program order.
  SmallVector<Reader, 0> readers;
  SmallVector<Operation *> transposes;
};

} // namespace

/// The axis whose size `op` gives, if that is all that it reads.
static std::optional<int64_t> getMeasuredAxis(Operation *op) {
  auto dim = dyn_cast<tensor::DimOp>(op);
  auto type = dim ? dyn_cast<RankedTensorType>(dim.getSource().getType())
                  : RankedTensorType();
  std::optional<int64_t> axis = type ? dim.getConstantIndex() : std::nullopt;
  return axis && *axis >= 0 && *axis < type.getRank() ? axis : std::nullopt;
}

const View &LayoutPlan::getView(Value tensor) {
  auto [found, isNew] = views.try_emplace(tensor);
  if (!isNew)
    return found->second;
  Stored &stored = tensors.emplace_back();
  stored.value = tensor;
  stored.order = getWrittenOrder(tensor);
  for (int64_t size : cast<RankedTensorType>(tensor.getType()).getShape())
    stored.elements *=
        static_cast<double>(ShapedType::isDynamic(size) ? kTypicalSize : size);
  if (!matchPattern(tensor, m_Constant()) && !tensor.getDefiningOp<IotaOp>())
    stored.price = stored.elements;
  return found->second = {&stored, stored.order};
}

bool LayoutPlan::addTranspose(Operation *op) {
  auto transpose = dyn_cast<TransposeOp>(op);
  if (!transpose)
    return false;
  // One that claims more sizes than its input has is also a check.
  Transposition layout{{}, llvm::to_vector(transpose.getPermutation())};
  if (layout.apply(transpose.getInput().getType()) != transpose.getType())
    return false;
  View view = getView(transpose.getInput());
  view.axes = view.toStored(AxisOrder(transpose.getPermutation()));
  views[transpose] = std::move(view);
  transposes.push_back(op);
  return true;
}

LayoutPlan::LayoutPlan(Operation *function) {
  function->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (addTranspose(op))
      return;
    Reader reader{op, MovableOp::match(op), {}};
    for (Value operand : op->getOperands()) {
      std::optional<View> &view = reader.operands.emplace_back();
      if (!isa<RankedTensorType>(operand.getType()))
        continue;
      view = getView(operand);
      view->stored->readers += getMeasuredAxis(op) ? 0 : 1;
    }
    if (reader.movable)
      reader.result = getView(op->getResult(0)).stored;
    readers.push_back(std::move(reader));
  });
}

/// The order in which the op reads an operand, by the operand's axes, if its
/// result is in `order`.
static AxisOrder getReadOrder(const Reader &reader, unsigned operand,
                              const AxisOrder &order) {
  if (!reader.movable || operand >= reader.movable->getNumOperands())
    return getWrittenOrder(reader.op->getOperand(operand));
  return reader.movable->getOperandOrder(operand, order,
                                         reader.operands[operand]->getOrder());
}

/// The cost of `tensor` in `order`, if a transpose costs `price`.
static double getCost(const Stored &tensor, const AxisOrder &from,
                      const AxisOrder &order, double price) {
  if (from == order)
    return 0;
  return storeAlike(tensor.value, from, order) ? kReshapeCost : price;
}

static double getPrice(const Reader &reader, const View &operand) {
  auto resize = dyn_cast<ResizeOp>(reader.op);
  bool enlarges = resize && !resize.getSizes().empty() &&
                  !isIdentityPermutation(operand.getOrder());
  return operand.stored->price / (enlarges ? kTypicalGrowth : 1);
}

/// What the operands cost if the result is in `order`. With `isShared`, the
/// readers of an operand pay equal parts of its price.
static double getOperandCost(const Reader &reader, const AxisOrder &order,
                             bool isShared) {
  double cost = 0;
  for (unsigned k : llvm::seq(reader.movable->getNumOperands())) {
    const View &view = *reader.operands[k];
    const Stored &stored = *view.stored;
    AxisOrder read = view.toStored(getReadOrder(reader, k, order));
    if (!llvm::is_contained(stored.wanted, read))
      cost += getCost(stored, stored.order, read, getPrice(reader, view)) /
              (isShared ? static_cast<double>(stored.readers) : 1);
  }
  return cost;
}

/// Whether `op` has windows or taps, and would load each as a vector of
/// channels if it ran in `order`.
static std::optional<bool> loadsChannels(Operation *op,
                                         const AxisOrder &order) {
  return llvm::TypeSwitch<Operation *, std::optional<bool>>(op)
      .Case<PoolOp, CropAndResizeOp, GridSampleOp, RoiAlignOp>([&](auto op) {
        return !order.empty() &&
               !llvm::is_contained(op.getAxes(), order.back());
      })
      .Default(std::optional<bool>());
}

/// Such an op is worth more than the transposes around it.
static bool isPinned(const Reader &reader) {
  return loadsChannels(reader.op, reader.result->order).value_or(false);
}

static void followOperands(Reader &reader) {
  Stored &result = *reader.result;
  if (isPinned(reader))
    return;
  SmallVector<AxisOrder, 2> choices;
  // What it costs to transpose all operands.
  double total = 0;
  for (unsigned k : llvm::seq(reader.movable->getNumOperands())) {
    const View &view = *reader.operands[k];
    double price = getPrice(reader, view);
    total += price / static_cast<double>(view.stored->readers);
    AxisOrder order = reader.movable->getResultOrder(k, view.getOrder());
    if (price > 0 && choices.size() < kMaxWantedOrders &&
        !llvm::is_contained(choices, order) &&
        loadsChannels(reader.op, order).value_or(true))
      choices.push_back(std::move(order));
  }
  choices.push_back(result.order);
  double least = INFINITY;
  for (const AxisOrder &order : choices) {
    double cost = getOperandCost(reader, order, /*isShared=*/true);
    if (cost < least) {
      least = cost;
      result.order = order;
    }
  }
  // In another order, the operands that are transposed now need not be.
  if (!isPinned(reader) && !reader.movable->dropsAxes())
    result.price = std::clamp(total - 2 * least, 0.0, result.elements);
}

void LayoutPlan::followOperands() {
  for (Reader &reader : readers)
    if (reader.movable)
      ::followOperands(reader);
}

static void followUsers(Reader &reader) {
  // A tie keeps the op beside its producer, which may take it as an epilogue.
  constexpr double kMinSaving = 0.99;
  Stored &result = *reader.result;
  auto getTotal = [&](const AxisOrder &order) {
    double cost = getOperandCost(reader, order, /*isShared=*/false);
    for (const AxisOrder &wanted : result.wanted)
      cost += getCost(result, order, wanted, result.elements);
    return cost;
  };
  double least = getTotal(result.order);
  for (const AxisOrder &wanted : result.wanted) {
    AxisOrder order = reader.movable->getNearestOrder(wanted);
    if (double cost = getTotal(order); cost < kMinSaving * least) {
      least = cost;
      result.order = std::move(order);
    }
  }
}

/// Whether an op that drops axes would drop only a short innermost one.
static bool dropsShortRows(const Reader &reader) {
  auto type = cast<RankedTensorType>(reader.op->getOperand(0).getType());
  int64_t last = reader.operands.front()->getOrder().back();
  int64_t rank = std::ssize(reader.result->order);
  if (type.isDynamicDim(last) || type.getDimSize(last) >= kMinReducedRow ||
      rank != type.getRank() - 1)
    return false;
  if (auto reduce = dyn_cast<ReduceOp>(reader.op))
    return reduce.getAxes().front() == last;
  auto reduce = dyn_cast<ArgReduceOp>(reader.op);
  return reduce && reduce.getAxis() == last;
}

static void want(const View &view, const AxisOrder &order) {
  SmallVector<AxisOrder, 2> &wanted = view.stored->wanted;
  AxisOrder own = view.toStored(order);
  if (wanted.size() < kMaxWantedOrders && !llvm::is_contained(wanted, own))
    wanted.push_back(std::move(own));
}

void LayoutPlan::followUsers() {
  for (Reader &reader : llvm::reverse(readers)) {
    if (getMeasuredAxis(reader.op))
      continue;
    if (reader.movable && reader.movable->dropsAxes()) {
      Value input = reader.op->getOperand(0);
      if (!reader.operands.front()->axes.empty() && dropsShortRows(reader))
        want(*reader.operands.front(), getWrittenOrder(input));
      continue;
    }
    if (reader.movable && !isPinned(reader))
      ::followUsers(reader);
    AxisOrder order = reader.result ? reader.result->order : AxisOrder();
    for (auto [k, view] : llvm::enumerate(reader.operands))
      if (view)
        want(*view, getReadOrder(reader, k, order));
  }
}

/// `tensor`, whose op has been moved, in `order`.
static Value getCopy(Stored &tensor, const AxisOrder &order) {
  if (order == tensor.order)
    return tensor.value;
  for (auto &[known, copy] : tensor.copies)
    if (known == order)
      return copy;
  OpBuilder builder(tensor.value.getContext());
  builder.setInsertionPointAfterValue(tensor.value);
  Value copy = TransposeOp::create(
      builder, tensor.value.getLoc(), tensor.value,
      applyPermutation(invertPermutationVector(tensor.order), order));
  if (tensor.copies.size() < kMaxWantedOrders)
    tensor.copies.emplace_back(order, copy);
  return copy;
}

static void measureStored(tensor::DimOp op, const View &view, int64_t axis) {
  int64_t place = invertPermutationVector(view.getOrder())[axis];
  OpBuilder builder(op);
  op.getSourceMutable().assign(view.stored->value);
  if (place != axis)
    op.getIndexMutable().assign(
        arith::ConstantIndexOp::create(builder, op.getLoc(), place));
}

/// Whether `operand` is a transpose that stays right, and where it is.
static bool isKeptTranspose(Value operand, const View &view) {
  auto transpose = operand.getDefiningOp<TransposeOp>();
  return transpose && transpose.getInput() == view.stored->value &&
         isIdentityPermutation(view.stored->order);
}

static void rewrite(const Reader &reader) {
  if (std::optional<int64_t> axis = getMeasuredAxis(reader.op))
    return measureStored(cast<tensor::DimOp>(reader.op),
                         *reader.operands.front(), *axis);
  if (reader.movable && reader.movable->dropsAxes())
    reader.result->order =
        reader.movable->getResultOrder(0, reader.operands.front()->getOrder());
  AxisOrder order = reader.result ? reader.result->order : AxisOrder();
  AxisOrder first;
  for (auto [k, view] : llvm::enumerate(reader.operands)) {
    if (!view)
      continue;
    AxisOrder read = getReadOrder(reader, k, order);
    if (!isIdentityPermutation(read) ||
        !isKeptTranspose(reader.op->getOperand(k), *view))
      reader.op->setOperand(k, getCopy(*view->stored, view->toStored(read)));
    if (k == 0)
      first = std::move(read);
  }
  if (reader.movable)
    reader.movable->move(first, order);
}

void LayoutPlan::rewrite() {
  for (const Reader &reader : readers)
    ::rewrite(reader);
  for (Operation *op : llvm::reverse(transposes))
    if (op->use_empty())
      op->erase();
}

static bool hasLayer(Operation *function) {
  return function
      ->walk([](Operation *op) {
        return isa<ConvOp, PoolOp>(op) ? WalkResult::interrupt()
                                       : WalkResult::advance();
      })
      .wasInterrupted();
}

/// Whether a walk is sure to meet each value before its uses.
static bool isStructured(Operation *function) {
  return !function
              ->walk([](Region *region) {
                return region->empty() || region->hasOneBlock()
                           ? WalkResult::advance()
                           : WalkResult::interrupt();
              })
              .wasInterrupted();
}

namespace {
struct KeepLayoutPass : tx::impl::KeepLayoutPassBase<KeepLayoutPass> {
  void runOnOperation() override {
    for (auto function : getOperation().getOps<FunctionOpInterface>()) {
      if (!hasLayer(function) || !isStructured(function))
        continue;
      LayoutPlan plan(function);
      plan.followOperands();
      plan.followUsers();
      plan.rewrite();
    }
  }
};
} // namespace

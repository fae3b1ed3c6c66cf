// A program under construction, which knows each of its values.

#include "Draft.h"

#include "Elements.h"
#include "Predict.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Support/DebugStringHelper.h"
#include "mlir/Transforms/RegionUtils.h"
#include "tensor-opt/Dialect/Tx/IR/Constants.h"
#include "tensor-opt/Interpreter/Evaluate.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::test;

static constexpr int64_t kMaxDrawnRank = 6;

/// The elements of a tensor in a program that has only corners, in one that
/// fills vectors and tiles, and in one that threads share.
static constexpr int64_t kSmall = 1 << 7;
static constexpr int64_t kMedium = 1 << 12;
static constexpr int64_t kLarge = 1 << 16;

static func::FuncOp createFunction(OpBuilder &builder) {
  auto function = func::FuncOp::create(builder, builder.getUnknownLoc(), "main",
                                       builder.getFunctionType({}, {}));
  builder.setInsertionPointToEnd(function.addEntryBlock());
  return function;
}

Draft::Draft(MLIRContext &context, uint64_t seed, int64_t maxSize)
    : Choices(seed), builder(&context),
      program{ModuleOp::create(builder.getUnknownLoc()), {Tensors()}},
      maxSize(maxSize), maxElements(chance(7)    ? kLarge
                                    : chance(70) ? kMedium
                                                 : kSmall),
      dynamicShare(among({0, 0, 0, 30, 60, 100})), salt(below(100)) {
  builder.setInsertionPointToEnd(program.module->getBody());
  createFunction(builder);
}

bool Draft::isWorthKeeping(Value y) {
  Estimate estimate = getEstimate(y);
  int64_t count = estimate.value.getNumElements();
  if (!fits(estimate.value.getShape()) || 8 * estimate.countOpen() > count)
    return false;
  // After an empty or a uniform value, few faults would show.
  bool isUniform = llvm::all_of(llvm::seq(count), [&](int64_t k) {
    return getBits(estimate.value, k) == getBits(estimate.value, 0);
  });
  return chance(25) || count == 1 || !isUniform;
}

/// A result may claim more or fewer sizes than its operands imply.
void Draft::varyType(Value y) {
  if (!y.getDefiningOp<ShapeRuleOpInterface>() || !y.use_empty() ||
      dynamicShare == 0 || !chance(8))
    return;
  Dims dims = getDims(y);
  for (int64_t &size : dims)
    if (flag())
      size = ShapedType::kDynamic;
  y.setType(cast<RankedTensorType>(y.getType()).clone(dims));
}

Value Draft::attempt(Step step, Value x, const Choices &choices) {
  llvm::SaveAndRestore<Choices> ownChoices(*this, choices);
  llvm::SaveAndRestore spoiled(isSpoiled, false);
  Block *block = builder.getInsertionBlock();
  size_t numOps = block->getOperations().size();
  size_t numNodes = nodes.size();

  Value y = step(*this, x);
  if (y)
    for (Operation &op : llvm::drop_begin(*block, numOps))
      for (Value result : op.getResults())
        getEstimate(result);
  if (y && !isSpoiled && isWorthKeeping(y)) {
    if (!llvm::is_contained(nodes, y)) {
      varyType(y);
      nodes.push_back(y);
    }
    return y;
  }
  nodes.truncate(numNodes);
  while (block->getOperations().size() > numOps) {
    // A later value may get the address of one that is erased.
    block->back().walk([&](Operation *op) {
      for (Value result : op->getResults())
        estimates.erase(result);
      for (Region &region : op->getRegions())
        for (Value argument : region.getArguments())
          estimates.erase(argument);
    });
    block->back().erase();
  }
  return {};
}

Program Draft::finish() {
  add<func::ReturnOp>();
  SmallVector<Value> results;
  for (Value node : nodes)
    if (chance(8) || node == nodes.back() ||
        llvm::all_of(node.getUsers(), llvm::IsaPred<tensor::DimOp>))
      results.push_back(node);
  if (chance(3))
    results.push_back(among(results));
  program.setResults(results);
  return std::move(program);
}

void Draft::evaluate(Operation *op) {
  auto operands = llvm::map_to_vector<4>(
      op->getOperands(), [&](Value operand) { return getEstimate(operand); });
  llvm::Expected<Tensors> results =
      evaluateOp(op, llvm::map_to_vector(operands, [](const Estimate &operand) {
                   return operand.value;
                 }));
  if (!results)
    llvm::reportFatalInternalError(Twine(toString(results.takeError())) +
                                   " in " + debugString(*op));
  std::optional<Estimate> estimate =
      estimateResult(op, operands, results->front());
  isSpoiled |= !estimate;
  define(op->getResult(0), estimate.value_or(Estimate{results->front()}));
}

Estimate Draft::getEstimate(Value x) {
  if (!estimates.contains(x))
    evaluate(x.getDefiningOp());
  return estimates.at(x);
}

ElementType Draft::getType(Value x) { return *getElementType(x.getType()); }

void Draft::define(Value argument, const Estimate &estimate) {
  estimates.insert_or_assign(argument, estimate);
}

bool Draft::runFlow(Operation *op) {
  SetVector<Value> used(op->operand_begin(), op->operand_end());
  getUsedValuesDefinedAbove(op->getRegions(), used);
  OpBuilder apart(op->getContext());
  OwningOpRef<func::FuncOp> function = createFunction(apart);
  IRMapping arguments;
  SmallVector<Estimate> inputs;
  for (Value value : used) {
    arguments.map(value,
                  function->front().addArgument(value.getType(), op->getLoc()));
    inputs.push_back(getEstimate(value));
  }
  func::ReturnOp::create(apart, op->getLoc(),
                         apart.clone(*op, arguments)->getResults());
  function->setType(apart.getFunctionType(function->front().getArgumentTypes(),
                                          op->getResultTypes()));
  std::optional<SmallVector<Estimate>> results = predict(*function, inputs);
  if (!results)
    return false;
  for (auto [value, estimate] : llvm::zip_equal(op->getResults(), *results))
    define(value, estimate);
  return true;
}

int64_t Draft::drawSize() {
  int64_t kind = below(100);
  int64_t small = between(2, 5);
  // Around the widths of vectors and tiles.
  int64_t round = among({8, 8, 16, 16, 32, 64, 128});
  round += among({-1, 0, 0, 1});
  int64_t any = between(6, maxElements == kLarge ? 300 : 40);
  if (kind < 14)
    return kind < 2 ? 0 : 1;
  if (kind < (maxElements == kSmall ? 95 : maxElements == kMedium ? 55 : 30))
    return std::min(small, maxSize);
  return std::min(kind % 2 == 0 ? round : any, maxSize);
}

Dims Draft::drawDims(int64_t rank) {
  Dims dims(rank);
  for (int64_t &size : dims)
    size = drawSize();
  if (rank == 0)
    return dims;
  Choices own = split();
  if (maxElements == kLarge) {
    int64_t wanted = own.between(kLarge / 4, kLarge);
    int64_t factor = wanted / std::max<int64_t>(llvm::product_of(dims), 1);
    int64_t &size = dims[own.below(rank)];
    if (factor > 1)
      size = std::min(size * factor + own.below(3), maxSize);
  }
  while (llvm::product_of(dims) > maxElements || !fits(dims)) {
    int64_t &size = dims[own.below(rank)];
    size -= size / 2;
  }
  return dims;
}

bool Draft::fits(ArrayRef<int64_t> dims) const {
  double count = 1;
  for (int64_t size : dims)
    count *= std::max<int64_t>(size, 1);
  return std::ssize(dims) <= kMaxDrawnRank && count <= 3.0 * maxElements;
}

ElementType Draft::drawType() {
  auto any = static_cast<ElementType>(
      between(0, static_cast<int64_t>(ElementType::F64)));
  return chance(25) ? ElementType::F32 : any;
}

ElementType Draft::drawFloatType() {
  using enum ElementType;
  return among({F32, F32, F32, F16, BF16, F64});
}

Value Draft::addArgument(Type type, const Tensor &input) {
  Value argument =
      program.getFunction().front().addArgument(type, builder.getUnknownLoc());
  program.calls.front().push_back(input);
  define(argument, {input});
  return argument;
}

Value Draft::addInput(const Tensor &tensor, size_t numFree) {
  // Equal sizes are mostly dynamic together, so that a call may change them.
  int64_t shift = chance(10) ? below(100) : 0;
  Dims dims(tensor.getShape());
  for (int64_t &size : MutableArrayRef(dims).take_front(numFree))
    if (static_cast<int64_t>((size * 37 + salt + shift) % 100) < dynamicShare)
      size = ShapedType::kDynamic;
  return addArgument(getTensorType(builder.getContext(), tensor).clone(dims),
                     tensor);
}

Value Draft::addData(const Tensor &tensor, size_t numFree) {
  return chance(35) ? addConstant(tensor) : addInput(tensor, numFree);
}

Value Draft::addConstant(const Tensor &tensor) {
  return add<ConstantOp>(toElementsAttr(builder.getContext(), tensor));
}

Value Draft::addScalar(Type type, const Tensor &scalar) {
  if (flag())
    return addArgument(type, scalar);
  return add<arith::ConstantOp>(toAttribute(scalar, type));
}

Size Draft::addSize(int64_t value) {
  int64_t source = below(4);
  if (!chance(dynamicShare / 3))
    return value;
  Tensor scalar = Tensor::scalar(ElementType::I64, value);
  Type index = builder.getIndexType();
  if (source == 0) {
    Value element = add<tensor::ExtractOp>(addInput(scalar), ValueRange());
    return sizes.get(add<arith::IndexCastOp>(index, element).getResult());
  }
  if (source == 1)
    for (Value node : nodes)
      for (auto [axis, size] : llvm::enumerate(getDims(node)))
        if (size == value)
          return sizes.getDim(node, axis);
  return sizes.get(addArgument(index, scalar));
}

Shape Draft::addSizes(ArrayRef<int64_t> values) {
  return llvm::map_to_vector<4>(values,
                                [&](int64_t value) { return addSize(value); });
}

Size Draft::getDim(Value x, int64_t axis) {
  return chance(6) ? addSize(getDims(x)[axis]) : sizes.getDim(x, axis);
}

Shape Draft::getShape(Value x) {
  return llvm::map_to_vector<4>(llvm::seq(std::ssize(getDims(x))),
                                [&](int64_t axis) { return getDim(x, axis); });
}

SmallVector<OpFoldResult> Draft::toList(ArrayRef<Size> list) {
  return toOpFoldResults(builder.getContext(), list);
}

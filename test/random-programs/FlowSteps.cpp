// Branches and loops, whose bodies are further steps.

#include "Elements.h"
#include "Operands.h"
#include "Steps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::test;

namespace {
/// While it lives, the draft grows at the end of a block.
class Inside {
public:
  Inside(Draft &d, Block &block)
      : d(d), guard(d.builder), numNodes(d.nodes.size()) {
    d.builder.setInsertionPointToEnd(&block);
  }
  ~Inside() { d.nodes.truncate(numNodes); }

private:
  Draft &d;
  OpBuilder::InsertionGuard guard;
  size_t numNodes;
};
} // namespace

static bool isNestedTwice(Draft &d) {
  Operation *parent = d.builder.getInsertionBlock()->getParentOp();
  return !isa<func::FuncOp>(parent) &&
         !isa<func::FuncOp>(parent->getParentOp());
}

static Value addIndex(Draft &d, int64_t value) {
  return d.addScalar(d.builder.getIndexType(),
                     Tensor::scalar(ElementType::I64, value));
}

/// An input, or a test of the sizes or the elements of `x`.
static Value addCondition(Draft &d, Value x) {
  Dims dims = d.getDims(x);
  int64_t kind = d.below(3);
  if (kind == 0 && !dims.empty()) {
    Size size = d.getDim(x, d.below(std::ssize(dims)));
    return d.sizes.materialize(size < d.sizes.get(addIndex(d, d.drawSize())));
  }
  Value flag =
      kind == 1
          ? toRank(d, toType(d, x, ElementType::I1), 0)
          : d.addInput(Tensor::scalar<uint8_t>(ElementType::I1, d.flag()));
  return d.add<tensor::ExtractOp>(flag, ValueRange());
}

/// `x`, and at times another node. Their sizes may become dynamic, so that a
/// region can change them.
static SmallVector<Value> drawCarried(Draft &d, Value x) {
  SmallVector<Value> carried = {x};
  if (d.chance(35))
    carried.push_back(d.among(d.nodes));
  for (Value &value : carried) {
    auto type = cast<RankedTensorType>(value.getType());
    if (d.chance(25))
      value = toTensorType(
          d, value, type.clone(Dims(type.getRank(), ShapedType::kDynamic)));
  }
  return carried;
}

/// A successor for each of `values`, with its type.
static SmallVector<Value> addSuccessors(Draft &d, ValueRange values) {
  llvm::append_range(d.nodes, values);
  SmallVector<Value> successors;
  for (Value value : values) {
    Value start = d.chance(20) ? d.among(llvm::to_vector(values)) : value;
    Value y = grow(d, start, d.among({0, 1, 1, 1, 2}));
    auto type = cast<RankedTensorType>(value.getType());
    if (type.getNumDynamicDims() == static_cast<size_t>(type.getRank()) &&
        d.flag())
      y = toTensorType(
          d, toRank(d, toType(d, y, d.getType(value)), type.getRank()), type);
    else
      y = toTypeOf(d, y, value);
    successors.push_back(y);
  }
  return successors;
}

/// Makes the tensors among the results nodes, and returns the first.
static Value finishFlow(Draft &d, Operation *op) {
  if (!d.runFlow(op))
    return {};
  for (Value result : op->getResults().drop_front())
    if (isa<TensorType>(result.getType()) && d.fits(d.getDims(result)))
      d.nodes.push_back(result);
  return op->getResult(0);
}

static Value addBranch(Draft &d, Value x) {
  if (isNestedTwice(d))
    return {};
  SmallVector<Value> carried = drawCarried(d, x);
  auto types = llvm::to_vector(ValueRange(carried).getTypes());
  Operation *op = nullptr;
  if (d.chance(75))
    op = d.add<scf::IfOp>(types, addCondition(d, x), /*addThenBlock=*/false,
                          /*addElseBlock=*/false);
  else
    op = d.add<scf::IndexSwitchOp>(types, addIndex(d, d.below(3)), Dims{2, 0},
                                   2);
  for (Region &region : op->getRegions()) {
    Inside inside(d, region.emplaceBlock());
    d.add<scf::YieldOp>(addSuccessors(d, carried));
  }
  return finishFlow(d, op);
}

/// Gives the arguments of a loop's block the values of the first iteration.
static void defineAll(Draft &d, ValueRange arguments, ValueRange values) {
  for (auto [argument, value] : llvm::zip_equal(arguments, values))
    d.define(argument, d.getEstimate(value));
}

static Value addFor(Draft &d, Value x) {
  if (isNestedTwice(d))
    return {};
  SmallVector<Value> carried = drawCarried(d, x);
  Value first = d.add<arith::ConstantIndexOp>(d.below(2));
  Value step = d.add<arith::ConstantIndexOp>(d.among({1, 1, 2}));
  auto loop = d.add<scf::ForOp>(first, addIndex(d, d.below(5)), step, carried);
  {
    Inside inside(d, *loop.getBody());
    defineAll(d, loop.getInductionVar(), first);
    defineAll(d, loop.getRegionIterArgs(), carried);
    d.add<scf::YieldOp>(addSuccessors(d, loop.getRegionIterArgs()));
  }
  return finishFlow(d, loop);
}

/// Replaces the first few slices along an axis, one in each iteration.
static Value addLoopOfUpdates(Draft &d, Value x) {
  Dims dims = d.getDims(x);
  if (isNestedTwice(d) || dims.empty() || llvm::is_contained(dims, 0))
    return {};
  int64_t axis = d.below(std::ssize(dims));
  Value zero = d.sizes.materialize(Size(0)), one = d.sizes.materialize(Size(1));
  Value count = d.sizes.materialize(min(d.getDim(x, axis), 5));
  auto loop = d.add<scf::ForOp>(zero, count, one, x);
  {
    Inside inside(d, *loop.getBody());
    defineAll(d, loop.getBody()->getArguments(), {zero, x});
    Value list = loop.getRegionIterArg(0);
    Shape starts(dims.size(), 0), shape = d.getShape(x),
                                  strides(dims.size(), 1);
    starts[axis] = d.sizes.get(loop.getInductionVar());
    shape[axis] = 1;
    Shape source = starts;
    if (d.flag())
      source[axis] = max(source[axis] - 1, 0);
    Value item = d.add<SliceOp>(d.chance(70) ? list : x, d.toList(source),
                                d.toList(shape), d.toList(strides));
    Value updated = d.add<InsertSliceOp>(list, addSuccessors(d, item).front(),
                                         d.toList(starts), d.toList(strides));
    d.add<scf::YieldOp>(toTensorType(d, updated, x.getType()));
  }
  return finishFlow(d, loop);
}

/// Runs a few times at most, and may stop earlier by what it carries.
static Value addWhile(Draft &d, Value x) {
  if (isNestedTwice(d))
    return {};
  SmallVector<Value> carried = drawCarried(d, x);
  carried.push_back(d.sizes.materialize(Size(0)));
  Size limit = d.sizes.get(addIndex(d, d.below(4)));
  auto types = llvm::to_vector(ValueRange(carried).getTypes());
  auto loop = d.add<scf::WhileOp>(types, carried);
  for (Region &region : loop->getRegions()) {
    Block &block = region.emplaceBlock();
    block.addArguments(types, SmallVector<Location>(types.size(), x.getLoc()));
    defineAll(d, block.getArguments(), carried);
  }
  {
    Inside inside(d, *loop.getBeforeBody());
    ValueRange arguments = loop.getBeforeArguments();
    Value goesOn = d.sizes.materialize(d.sizes.get(arguments.back()) < limit);
    if (d.chance(30))
      goesOn = d.add<arith::AndIOp>(goesOn, addCondition(d, arguments.front()));
    d.add<scf::ConditionOp>(goesOn, arguments);
  }
  {
    Inside inside(d, *loop.getAfterBody());
    ValueRange arguments = loop.getAfterArguments();
    SmallVector<Value> next = addSuccessors(d, arguments.drop_back());
    next.push_back(d.sizes.materialize(d.sizes.get(arguments.back()) + 1));
    d.add<scf::YieldOp>(next);
  }
  return finishFlow(d, loop);
}

ArrayRef<WeightedStep> test::getFlowSteps() {
  static constexpr WeightedStep kSteps[] = {
      {addBranch, 4}, {addFor, 2}, {addLoopOfUpdates, 2}, {addWhile, 2}};
  return kSteps;
}

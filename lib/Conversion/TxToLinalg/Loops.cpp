// Sequential loops on tensors, as `scf` ops.

#include "Loops.h"

#include "Annotations.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::tx;

static SmallVector<Value> getValues(Lowering &l, ArrayRef<Variable> variables) {
  return llvm::map_to_vector(variables, [&](Variable variable) -> Value {
    if (Size **size = std::get_if<Size *>(&variable))
      return l.sizes.materialize(**size);
    if (Scalar **scalar = std::get_if<Scalar *>(&variable))
      return **scalar;
    return *std::get<Value *>(variable);
  });
}

static void assign(Lowering &l, ArrayRef<Variable> variables,
                   ValueRange values) {
  for (auto [variable, value] : llvm::zip_equal(variables, values)) {
    if (Size *const *size = std::get_if<Size *>(&variable))
      **size = l.sizes.get(value);
    else if (Scalar *const *scalar = std::get_if<Scalar *>(&variable))
      **scalar = l.getScalar(value);
    else
      *std::get<Value *>(variable) = value;
  }
}

static void yield(Lowering &l, ArrayRef<Variable> variables) {
  scf::YieldOp::create(l.builder, getValues(l, variables));
}

static scf::ForOp createLoop(Lowering &l, const Steps &steps,
                             ArrayRef<Variable> variables,
                             function_ref<void(Size)> body) {
  Value begin = l.sizes.materialize(steps.begin);
  Value end = l.sizes.materialize(steps.end);
  Value step = l.sizes.materialize(steps.step);
  auto buildBody = [&](OpBuilder &, Location, Value index, ValueRange carried) {
    assign(l, variables, carried);
    body(l.sizes.get(index));
    yield(l, variables);
  };
  auto loop = scf::ForOp::create(l.builder, l.getNamingLocation(), begin, end,
                                 step, getValues(l, variables), buildBody);
  assign(l, variables, loop.getResults());
  return loop;
}

void tx::forRange(Lowering &l, const Steps &steps, ArrayRef<Variable> variables,
                  function_ref<void(Size)> body) {
  if (steps.begin.is(0) && steps.end.is(1))
    return body(0);
  createLoop(l, steps, variables, body);
}

Condition tx::isEmpty(ArrayRef<Size> extents) {
  Condition empty = false;
  for (Size size : extents)
    empty = empty || size == 0;
  return empty;
}

/// Emits the loops that `indices` leaves open.
static void nestLoops(Lowering &l, ArrayRef<Size> extents, Shape indices,
                      ArrayRef<Variable> variables,
                      function_ref<void(Indices)> body) {
  if (indices.size() == extents.size())
    return body(indices);
  forRange(l, {0, extents[indices.size()]}, variables, [&](Size index) {
    indices.push_back(index);
    nestLoops(l, extents, indices, variables, body);
  });
}

void tx::forEachPosition(Lowering &l, ArrayRef<Size> extents,
                         ArrayRef<Variable> variables,
                         function_ref<void(Indices)> body) {
  Shape bounds(extents);
  auto *outermost = llvm::find_if(bounds, [](Size n) { return !n.is(1); });
  if (outermost != bounds.end())
    *outermost =
        select(isEmpty(ArrayRef(outermost + 1, bounds.end())), 0, *outermost);
  nestLoops(l, bounds, {}, variables, body);
}

Shape tx::unflatten(Size index, ArrayRef<Size> extents) {
  Shape position(extents.size());
  for (size_t axis : llvm::reverse(llvm::seq(extents.size()))) {
    position[axis] = axis == 0 ? index : index % extents[axis];
    if (axis > 0)
      index = index / extents[axis];
  }
  return position;
}

void tx::forEachIndependent(Lowering &l, ArrayRef<Size> extents,
                            ArrayRef<Variable> variables,
                            function_ref<void(Indices)> body) {
  Size count = multiplyAll(extents);
  auto visit = [&](Size index) { body(unflatten(index, extents)); };
  if (count.is(1))
    return visit(0);
  createLoop(l, {0, count}, variables, visit)
      ->setAttr(kIndependentAttr, l.builder.getUnitAttr());
}

void tx::whileLoop(Lowering &l, ArrayRef<Variable> variables,
                   function_ref<Condition()> holds, function_ref<void()> body) {
  auto buildTest = [&](OpBuilder &, Location, ValueRange carried) {
    assign(l, variables, carried);
    scf::ConditionOp::create(l.builder, l.sizes.materialize(holds()), carried);
  };
  auto buildBody = [&](OpBuilder &, Location, ValueRange carried) {
    assign(l, variables, carried);
    body();
    yield(l, variables);
  };
  SmallVector<Value> initial = getValues(l, variables);
  auto loop = scf::WhileOp::create(l.builder, l.getNamingLocation(),
                                   ValueRange(initial).getTypes(), initial,
                                   buildTest, buildBody);
  assign(l, variables, loop.getResults());
}

void tx::ifThen(Lowering &l, Condition condition, ArrayRef<Variable> variables,
                function_ref<void()> body) {
  if (condition.is(true))
    return body();
  if (condition.is(false))
    return;
  SmallVector<Value> unchanged = getValues(l, variables);
  auto branch = scf::IfOp::create(
      l.builder, l.sizes.materialize(condition),
      [&](OpBuilder &, Location) {
        body();
        yield(l, variables);
      },
      [&](OpBuilder &, Location) {
        scf::YieldOp::create(l.builder, unchanged);
      });
  assign(l, variables, branch.getResults());
}

void tx::write(Lowering &l, Value &tensor, Indices indices, Value element) {
  SmallVector<Value> values = llvm::map_to_vector(
      indices, [&](Size index) { return l.sizes.materialize(index); });
  tensor = tensor::InsertOp::create(l.builder, element, tensor, values);
}

void tx::write(Lowering &l, Value &tensor, Indices indices, Size element) {
  write(l, tensor, indices, l.getScalar(element).to(l.builder.getI64Type()));
}

Value tx::createScratch(Lowering &l, ArrayRef<Size> extents, Type type) {
  // CSE would merge equal `tensor.empty` ops.
  auto [shape, dynamicSizes] = decomposeMixedValues(l.getMixed(extents));
  return bufferization::AllocTensorOp::create(
      l.builder, RankedTensorType::get(shape, type), dynamicSizes);
}

Size tx::sumCounts(Lowering &l, Value &counters, Size n) {
  Size sum = 0;
  forRange(l, {0, n}, {&counters, &sum}, [&](Size index) {
    Size count = l.getSize(l.read(counters, index));
    write(l, counters, index, sum);
    sum = sum + count;
  });
  return sum;
}

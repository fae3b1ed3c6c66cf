// If and Loop.

#include "Import/Common/TensorLists.h"
#include "Node.h"

#include "tensor-opt/Dialect/Tx/IR/Constants.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::onnx;

static Values importGraph(Node &node, const Subgraph &graph,
                          ArrayRef<Value> arguments) {
  Values results = graph.import(arguments);
  node.becomeSource();
  return results;
}

static Value asCondition(GraphBuilder &b, Value tensor) {
  if (!tensor || !getElementTypeOrSelf(tensor).isInteger(1))
    return b.fail("the condition must be a boolean");
  return reshape(b, tensor, {});
}

/// Says whether the import can go on.
static bool requireOutputs(GraphBuilder &b, const Subgraph &graph,
                           StringRef name, size_t count) {
  if (graph.proto->outputs.size() != count)
    b.fail(quote(name) + " has " + Twine(graph.proto->outputs.size()) +
           " outputs, but needs " + Twine(count));
  return !b.hasFailed();
}

static Results convertIf(GraphBuilder &b, Node &node) {
  Subgraph onTrue = node.getGraph("then_branch");
  Subgraph onFalse = node.getGraph("else_branch");
  if (!node.takeInputs(1) ||
      !requireOutputs(b, onTrue, "then_branch", node.getNumOutputs()) ||
      !requireOutputs(b, onFalse, "else_branch", node.getNumOutputs()))
    return {};
  return branch(
      b, asCondition(b, node.getInput(0)),
      [&] { return importGraph(node, onTrue, {}); },
      [&] { return importGraph(node, onFalse, {}); });
}

namespace {
/// The loop carries the iteration's number, the condition, the node's values,
/// and a list for each scan output. The body gives all but the first.
class Loop {
public:
  Loop(GraphBuilder &b, Node &node, Subgraph body)
      : b(b), node(node), body(body), i64(b.getOpBuilder().getI64Type()),
        firstList(std::max(node.getInputs().size(), kFirstValue)) {}

  Results build();

private:
  static constexpr size_t kFirstValue = 2;

  Values importBody(ArrayRef<Value> carried);
  SmallVector<Type> getScanTypes(ArrayRef<Value> initial);
  Values step(ArrayRef<Value> carried);

  GraphBuilder &b;
  Node &node;
  Subgraph body;
  Type i64;
  size_t firstList;
};
} // namespace

Values Loop::importBody(ArrayRef<Value> carried) {
  Values arguments(carried.take_front(firstList));
  // A body may declare the number and the condition as lists of one element.
  for (auto [argument, input] :
       llvm::zip(MutableArrayRef(arguments).take_front(kFirstValue),
                 body.proto->inputs))
    if (input.shape && input.shape->size() == 1)
      argument = reshape(b, argument, {1});
  Values results = importGraph(node, body, arguments);
  if (llvm::is_contained(results, Value()))
    b.fail("its body could not be imported");
  return results;
}

SmallVector<Type> Loop::getScanTypes(ArrayRef<Value> initial) {
  SmallVector<Type> types;
  for (const ValueInfoProto &output :
       llvm::drop_begin(body.proto->outputs, firstList - 1))
    if (std::optional<ElementType> type = convertDataType(output.dataType))
      types.push_back(getMlirType(b.getContext(), *type));
  if (firstList - 1 + types.size() == body.proto->outputs.size())
    return types;

  // Where the body does not declare them, an import that is dropped finds out.
  types.clear();
  Block trial;
  b.buildIn(trial, [&] {
    Values results = importBody(initial);
    if (!b.hasFailed())
      for (Value item : llvm::drop_begin(results, firstList - 1))
        types.push_back(getElementTypeOrSelf(item));
  });
  return types;
}

Values Loop::step(ArrayRef<Value> carried) {
  Values next = importBody(carried);
  if (b.hasFailed())
    return {};
  next.front() = asCondition(b, next.front());
  next.insert(next.begin(), binary<AddOp>(b, carried.front(), 1));
  for (size_t index : llvm::seq(firstList, next.size()))
    next[index] = appendItem(b, carried[index], next[index]);
  return next;
}

Results Loop::build() {
  size_t count = node.getNumOutputs();
  if (kFirstValue + count < firstList)
    b.fail("carries " + Twine(firstList - kFirstValue) + " values, but has " +
           Twine(count) + " outputs");
  if (!requireOutputs(b, body, "body", count + 1))
    return {};
  Value limit = node.getInput(0) ? castTo(b, node.getScalar(0), i64) : Value();
  Values initial{b.getScalar(i64, 0),
                 node.getInput(1)
                     ? asCondition(b, node.getInput(1))
                     : b.getScalar(b.getOpBuilder().getI1Type(), 1)};
  for (size_t index : llvm::seq(kFirstValue, firstList))
    initial.push_back(node.getInput(index));
  for (Type type : getScanTypes(initial))
    initial.push_back(reserveList(b, type, 0));
  if (b.hasFailed())
    return {};

  auto goesOn = [&](ArrayRef<Value> carried) {
    if (!limit)
      return carried[1];
    return binary<AndOp>(b, compare(b, Predicate::Lt, carried[0], limit),
                         carried[1]);
  };
  Values last = loop(
      b, initial, goesOn,
      [&](ArrayRef<Value> carried) { return step(carried); }, body.proto);
  if (b.hasFailed())
    return {};
  for (Value &list : llvm::drop_begin(last, firstList))
    list = stackList(b, list);
  return Results(ArrayRef(last).drop_front(kFirstValue));
}

static Results convertLoop(GraphBuilder &b, Node &node) {
  Subgraph body = node.getGraph("body");
  if (!node.takeInputs(0, node.getInputs().size()))
    return {};
  for (size_t index = 2; index < node.getInputs().size(); ++index)
    if (node.isOmitted(index))
      return {b.fail("input " + Twine(index) + " is missing")};
  return Loop(b, node, body).build();
}

void onnx::addControlFlowConverters(Converters &converters) {
  converters["If"] = {1, convertIf, {Booleans}};
  converters["Loop"] = {1, convertLoop, {Integers, Booleans}};
}

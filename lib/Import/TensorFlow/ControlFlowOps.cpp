// The ops that pass values on, check them, or run functions on them.

#include "Import/Common/Reductions.h"
#include "Import/Common/TensorLists.h"
#include "Node.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::tf;

static Values convertIdentity(GraphBuilder &b, Node &node) {
  return node.takeAnything() ? Values(node.getInputs()) : Values();
}

static Values convertDefault(GraphBuilder &b, Node &node) {
  node.ignore({"shape"});
  return convertIdentity(b, node);
}

static Values convertNoOp(GraphBuilder &b, Node &node) {
  node.takeInputs(0);
  return {};
}

static Values convertAssert(GraphBuilder &b, Node &node) {
  node.ignore({"T", "summarize"});
  if (!node.takeAnything(1))
    return {};
  std::string message = "assertion failed";
  StringRef separator = ": ";
  for (size_t index : llvm::seq<size_t>(1, node.getInputs().size())) {
    std::string text = node.getText(index);
    StringRef part = StringRef(text).trim().rtrim(':');
    // A part like "x = " introduces a tensor, which the message does not show.
    if (!part.empty() && !part.ends_with("="))
      message += (std::exchange(separator, " ") + part).str();
  }
  assertAll(b, reshape(b, node.getInput(0), {}), message);
  return {};
}

/// A scalar is true unless it is 0, and any other tensor unless it is empty.
static Value toTruth(GraphBuilder &b, Value tensor) {
  if (getRank(tensor) == 0)
    return castTo(b, tensor, b.getOpBuilder().getI1Type());
  return getScalarTensor(b, toEntry(b, multiplyAll(b.getShape(tensor)) != 0));
}

/// The functions' own ops decide their types and shapes.
static void ignoreSignature(Node &node) {
  node.ignore({"T", "Tin", "Tout", "output_shapes"});
}

static Values convertCall(GraphBuilder &b, Node &node) {
  const FunctionDef *function = node.getFunction("f");
  ignoreSignature(node);
  node.ignore({"config", "config_proto", "executor_type"});
  if (!node.takeAnything())
    return {};
  return node.call(*function, node.getInputs());
}

static Values convertIf(GraphBuilder &b, Node &node) {
  const FunctionDef *onTrue = node.getFunction("then_branch");
  const FunctionDef *onFalse = node.getFunction("else_branch");
  ignoreSignature(node);
  if (!node.takeAnything(1))
    return {};
  ArrayRef<Value> arguments = node.getInputs().drop_front();
  return branch(
      b, toTruth(b, node.getInput(0)),
      [&] { return node.call(*onTrue, arguments); },
      [&] { return node.call(*onFalse, arguments); });
}

/// Runs the case that `index` names, by halving. `cases` start at `first`.
static Values chooseCase(GraphBuilder &b, Node &node, Size index, int64_t first,
                         ArrayRef<const FunctionDef *> cases) {
  if (cases.size() == 1)
    return node.call(*cases.front(), node.getInputs().drop_front());
  int64_t half = std::ssize(cases) / 2;
  // An index out of range takes the last case.
  Condition isEarly = index >= first && index < first + half;
  return branch(
      b, getScalarTensor(b, toEntry(b, isEarly)),
      [&] { return chooseCase(b, node, index, first, cases.take_front(half)); },
      [&] {
        return chooseCase(b, node, index, first + half, cases.drop_front(half));
      });
}

static Values convertCase(GraphBuilder &b, Node &node) {
  SmallVector<const FunctionDef *> cases = node.getFunctions("branches");
  ignoreSignature(node);
  if (!node.takeAnything(1))
    return {};
  return chooseCase(b, node, node.getSize(0), 0, cases);
}

/// Whether a loop's body gives back an argument as it came.
static bool isInvariant(const FunctionDef &body, size_t index) {
  StringRef edge = body.results[index];
  // Producers mostly come first, and a chain that is missed is merely carried.
  for (const NodeDef &node : llvm::reverse(body.nodes))
    if (node.name == getProducer(edge) && node.op == "Identity" &&
        node.inputs.size() == 1)
      edge = node.inputs.front();
  return edge == body.arguments[index];
}

static Values convertWhile(GraphBuilder &b, Node &node) {
  const FunctionDef *condition = node.getFunction("cond");
  const FunctionDef *body = node.getFunction("body");
  ignoreSignature(node);
  node.ignore({"parallel_iterations"});
  if (!node.takeAnything())
    return {};
  ArrayRef<Value> initial = node.getInputs();
  if (!llvm::all_equal(
          {initial.size(), body->arguments.size(), body->results.size()}))
    return {b.fail("the body must take and give " + Twine(initial.size()) +
                   " values")};

  // TensorFlow carries all that a loop reads. What stays outside instead keeps
  // its constant value and its known sizes.
  SmallVector<size_t> carried =
      llvm::filter_to_vector(llvm::seq(initial.size()), [&](size_t index) {
        return !isInvariant(*body, index);
      });
  auto pick = [&](ArrayRef<Value> all) {
    return b.hasFailed() ? Values()
                         : llvm::map_to_vector(carried, [&](size_t index) {
                             return all[index];
                           });
  };
  auto complete = [&](ArrayRef<Value> values) {
    Values all(initial);
    for (auto [index, value] : llvm::zip(carried, values))
      all[index] = value;
    return all;
  };
  auto goesOn = [&](ArrayRef<Value> values) {
    Values results = node.call(*condition, complete(values));
    if (b.hasFailed() || results.size() != 1 || isList(results.front()))
      return b.fail("the condition must give one tensor");
    return toTruth(b, results.front());
  };
  return complete(loop(b, pick(initial), goesOn, [&](ArrayRef<Value> values) {
    return pick(node.call(*body, complete(values)));
  }));
}

void tf::addControlFlowConverters(Converters &converters) {
  // A variable that has been replaced by a constant is its own value.
  for (StringRef op :
       {"Identity", "IdentityN", "ReadVariableOp", "Snapshot", "StopGradient"})
    converters[op] = {convertIdentity};
  converters["Assert"] = {convertAssert};
  converters["Case"] = {convertCase};
  converters["If"] = {convertIf};
  converters["NoOp"] = {convertNoOp};
  converters["PartitionedCall"] = {convertCall};
  converters["PlaceholderWithDefault"] = {convertDefault};
  converters["StatefulPartitionedCall"] = {convertCall};
  converters["StatelessCase"] = {convertCase};
  converters["StatelessIf"] = {convertIf};
  converters["StatelessWhile"] = {convertWhile};
  converters["While"] = {convertWhile};
}

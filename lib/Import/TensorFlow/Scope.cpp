// Walks the nodes that are needed, in dependency order.

#include "Scope.h"

#include "Node.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::tf;

/// Calls are imported by recursion, which this bounds.
static constexpr int kMaxCallDepth = 100;

static const Converters &getConverters() {
  static const Converters kConverters = [] {
    Converters converters;
    addConstantConverters(converters);
    addShapeConverters(converters);
    addSliceConverters(converters);
    addIndexConverters(converters);
    addMathConverters(converters);
    addReductionConverters(converters);
    addSamplingConverters(converters);
    addColorConverters(converters);
    addGroupConverters(converters);
    addProductConverters(converters);
    addWindowConverters(converters);
    addNormConverters(converters);
    addProjectiveConverters(converters);
    addSelectionConverters(converters);
    addNmsConverters(converters);
    addControlFlowConverters(converters);
    addListConverters(converters);
    return converters;
  }();
  return kConverters;
}

/// Names an op that has no converter, with the remedy if there is one.
static std::string describeUnsupported(StringRef op) {
  if (llvm::is_contained(
          {"Switch", "Merge", "Enter", "Exit", "NextIteration", "LoopCond"},
          op))
    return "control flow in Switch and Merge form (freeze the graph with "
           "lower_control_flow=False)";
  if (llvm::is_contained({"VarHandleOp", "Variable", "VariableV2"}, op))
    return kUnfrozenVariable.str();
  return "op " + escape(op);
}

/// Whether an input serves only the message of an `Assert`, and so need not be
/// computed. Strings have no other use here.
static bool isMessagePart(const NodeDef &node, size_t index) {
  if (node.op == "Assert")
    return index > 0;
  // The arguments of a function are the last inputs.
  const AttrValue *types = node.findAttr("Tin", AttrValue::Type, true);
  size_t fromEnd = node.inputs.size() - index;
  return types && fromEnd <= types->integers.size() &&
         types->integers[types->integers.size() - fromEnd] == kString;
}

Scope::Scope(GraphBuilder &b, Library &library, ArrayRef<NodeDef> defs)
    : b(b), library(library) {
  for (const NodeDef &node : defs)
    if (!nodes.try_emplace(node.name, &node).second)
      b.fail("node " + quote(node.name) + " is defined twice");
}

std::string Scope::describe(const NodeDef &node) const {
  return "node " + quote(node.name) +
         (function ? " of function " + quote(function->name) : "");
}

void Scope::setSource(const NodeDef &node) {
  b.setSource(node.name, describe(node) + " (" + escape(node.op) + ")");
}

/// A depth-first search without recursion, since chains may be long.
SmallVector<const NodeDef *>
Scope::sortNeeded(ArrayRef<const NodeDef *> roots) {
  SmallVector<const NodeDef *> order;
  DenseMap<const NodeDef *, bool> isFinished;
  // A node comes up twice: to push its inputs, and to be finished.
  SmallVector<std::pair<const NodeDef *, bool>> pending;
  auto push = [&](StringRef edge) {
    if (const NodeDef *producer = nodes.lookup(getProducer(edge)))
      pending.emplace_back(producer, false);
  };
  for (const NodeDef *root : llvm::reverse(roots))
    pending.emplace_back(root, false);
  while (!pending.empty()) {
    auto [node, hasInputs] = pending.pop_back_val();
    auto [state, isNew] = isFinished.try_emplace(node, false);
    if (hasInputs) {
      state->second = true;
      order.push_back(node);
    } else if (isNew && values.contains(node->name)) {
      state->second = true;
    } else if (isNew) {
      pending.emplace_back(node, true);
      for (auto [index, edge] : llvm::enumerate(node->inputs))
        if (!isMessagePart(*node, index))
          push(edge);
      llvm::for_each(node->controlInputs, push);
    } else if (!state->second) {
      setSource(*node);
      b.fail("is on a cycle of nodes");
    }
  }
  return order;
}

void Scope::importNeeded(ArrayRef<StringRef> edges) {
  SmallVector<const NodeDef *> roots;
  for (StringRef edge : edges)
    if (const NodeDef *node = nodes.lookup(getProducer(edge)))
      roots.push_back(node);
  // Addresses are in file order.
  SmallVector<const NodeDef *> needed = sortNeeded(roots);
  llvm::sort(needed);
  for (const NodeDef *node : sortNeeded(needed)) {
    Values results = convert(*node);
    values[node->name] = std::move(results);
    if (b.hasFailed())
      searchFunctions(*node);
  }
}

Value Scope::lookup(StringRef edge) {
  if (b.hasFailed())
    return {};
  auto [name, slot] = edge.split(':');
  auto found = values.find(name);
  if (found == values.end())
    return b.fail("there is no node " + quote(name));

  size_t first = 0;
  if (const NodeDef *node = nodes.lookup(name); node && function) {
    auto [output, rest] = slot.split(':');
    ArrayRef<StringRef> outputs = getConverters().at(node->op).outputs;
    first = llvm::find(outputs, output) - outputs.begin();
    slot = rest;
  }
  uint32_t index = 0;
  if ((!slot.empty() && slot.getAsInteger(10, index)) ||
      first + index >= found->second.size())
    return b.fail("node " + quote(name) + " has no output " + quote(edge));
  Value value = found->second[first + index];
  return value ? value : b.fail(quote(edge) + " is a string");
}

std::string Scope::findText(StringRef edge) const {
  const NodeDef *node = nodes.lookup(getProducer(edge));
  if (!node)
    return argumentTexts.lookup(edge);
  const AttrValue *value = node->findAttr("value", AttrValue::Tensor);
  return value ? llvm::join(value->tensors.back().strings, " ") : "";
}

Values Scope::convert(const NodeDef &def) {
  setSource(def);
  Values inputs;
  for (auto [index, edge] : llvm::enumerate(def.inputs))
    inputs.push_back(isMessagePart(def, index) ? Value() : lookup(edge));
  for (StringRef name : def.controlInputs)
    if (!values.contains(name))
      b.fail("there is no node " + quote(name));

  auto found = getConverters().find(def.op);
  if (found != getConverters().end()) {
    Node node(b, *this, def, inputs);
    return found->second.convert(b, node);
  }
  refuseAndFail(b, describeUnsupported(def.op), describe(def));
  return {};
}

const FunctionDef *Scope::findFunction(StringRef name) {
  auto found = library.functions.find(name);
  if (found != library.functions.end())
    return &found->second;
  b.fail("the graph's library has no function " + quote(name));
  return nullptr;
}

void Scope::searchFunctions(const NodeDef &def) {
  for (const AttrValue &attr : llvm::make_second_range(def.attrs))
    if (attr.kind == AttrValue::Function)
      for (StringRef name : attr.strings)
        if (library.searched.insert(name).second)
          if (const FunctionDef *callee = findFunction(name))
            call(*callee, {}, {});
}

Values Scope::call(const FunctionDef &callee, ArrayRef<Value> arguments,
                   ArrayRef<std::string> texts) {
  int depth = 0;
  for (const Scope *outer = this; outer; outer = outer->caller) {
    if (outer->function == &callee || ++depth > kMaxCallDepth) {
      b.fail("function " + quote(callee.name) +
             " is recursive, or nested too deeply");
      return {};
    }
  }
  if (arguments.size() != callee.arguments.size())
    b.fail("function " + quote(callee.name) + " takes " +
           Twine(callee.arguments.size()) + " arguments, but is given " +
           Twine(arguments.size()));

  Scope inner(b, library, callee.nodes);
  inner.caller = this;
  inner.function = &callee;
  for (auto [name, value, text] :
       llvm::zip(callee.arguments, arguments, texts)) {
    if (inner.hasNode(name))
      b.fail("node " + quote(name) + " is defined twice");
    inner.define(name, value);
    inner.argumentTexts[name] = text;
  }
  SmallVector<StringRef> roots = callee.results;
  llvm::append_range(roots, callee.controlResults);
  inner.importNeeded(roots);
  b.setSource(callee.name, "function " + quote(callee.name));
  return llvm::map_to_vector(
      callee.results, [&](StringRef edge) { return inner.lookup(edge); });
}

// Walks the nodes that are needed, in dependency order.

#include "Scope.h"

#include "Node.h"

#include "Import/Common/NodeOrder.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::tf;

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
  if (llvm::is_contained({"Switch", "RefSwitch", "Merge", "Enter", "Exit",
                          "NextIteration", "LoopCond"},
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
    : b(b), library(library), defs(defs) {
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

void Scope::importNeeded(ArrayRef<StringRef> edges) {
  auto findProducers = [&](ArrayRef<StringRef> edges) {
    SmallVector<size_t> found;
    for (StringRef name : llvm::map_range(edges, getProducer))
      if (const NodeDef *node = nodes.lookup(name);
          node && !values.contains(name))
        found.push_back(node - defs.begin());
    return found;
  };
  NodeOrder order = sortNodes(findProducers(edges), [&](size_t position) {
    const NodeDef &node = defs[position];
    auto needed = llvm::to_vector(node.controlInputs);
    for (auto [index, edge] : llvm::enumerate(node.inputs))
      if (!isMessagePart(node, index))
        needed.push_back(edge);
    return findProducers(needed);
  });
  if (order.cyclic) {
    setSource(defs[*order.cyclic]);
    b.fail("is on a cycle of nodes");
  }
  for (size_t position : order.sorted) {
    const NodeDef &node = defs[position];
    Values results = convert(node);
    values[node.name] = std::move(results);
    if (b.hasFailed())
      searchFunctions(node);
  }
}

ArrayRef<StringRef> Scope::getOutputNames(const NodeDef &node) const {
  if (auto callee = library.functions.find(node.op);
      callee != library.functions.end())
    return callee->second.resultNames;
  return getConverters().at(node.op).outputs;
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
    ArrayRef<StringRef> outputs = getOutputNames(*node);
    first = llvm::find(outputs, output) - outputs.begin();
    if (outputs.empty() && rest.empty() && found->second.size() != 1)
      return b.fail(quote(edge) +
                    " names a whole list of outputs, which is not supported");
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

  // A function may serve as an op, and hides a built-in one of its name.
  if (auto callee = library.functions.find(def.op);
      callee != library.functions.end()) {
    Node node(b, *this, def, inputs);
    return node.takeAnything() ? node.call(callee->second, inputs) : Values();
  }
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
  SmallVector<StringRef> names;
  if (library.functions.contains(def.op))
    names.push_back(def.op);
  for (const AttrValue &attr : llvm::make_second_range(def.attrs))
    if (attr.kind == AttrValue::Function)
      names.append(attr.strings);
  for (StringRef name : names)
    if (library.searched.insert(name).second)
      if (const FunctionDef *callee = findFunction(name))
        call(*callee, {}, {});
}

Values Scope::call(const FunctionDef &callee, ArrayRef<Value> arguments,
                   ArrayRef<std::string> texts) {
  int depth = 0;
  for (const Scope *outer = this; outer; outer = outer->caller) {
    if (outer->function == &callee) {
      b.fail("function " + quote(callee.name) + " is recursive");
      return {};
    }
    if (++depth > kMaxNesting) {
      b.fail("branches, loops and calls nest more than " + Twine(kMaxNesting) +
             " deep");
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

// Imports a graph's nodes, and inlines the functions that they call.

#include "Scope.h"
#include "Node.h"
#include "Uses.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::onnx;

static constexpr int64_t kNewestOpset = 27;

static const Converter *findConverter(const OpName &op) {
  static const Converters kConverters = [] {
    Converters converters;
    addActivationConverters(converters);
    addAttentionConverters(converters);
    addConstantConverters(converters);
    addControlFlowConverters(converters);
    addProductConverters(converters);
    addIndexConverters(converters);
    addMathConverters(converters);
    addNormConverters(converters);
    addQuantizeConverters(converters);
    addReductionConverters(converters);
    addResizeConverters(converters);
    addSamplingConverters(converters);
    addSelectionConverters(converters);
    addShapeConverters(converters);
    addSliceConverters(converters);
    addWindowConverters(converters);
    return converters;
  }();
  auto found = kConverters.find(op.type);
  if (!op.domain.empty() || !op.overload.empty() || found == kConverters.end())
    return nullptr;
  return &found->second;
}

static std::string describe(const OpName &op) {
  return (op.domain.empty() ? "" : escape(op.domain) + ".") + escape(op.type) +
         (op.overload.empty() ? "" : ":" + escape(op.overload));
}

Scope::Scope(ModelState &state) : Scope(state, *state.model.graph, nullptr) {}

Scope::Scope(ModelState &state, const GraphProto &graph, Scope *outer)
    : state(state), b(state.b), graph(graph), outer(outer),
      opset(outer ? outer->opset : state.model.opset.value_or(0)),
      prefix(outer ? outer->prefix : "") {
  auto add = [&](StringRef name, Initializer initializer) {
    if (!initializers.try_emplace(name, initializer).second)
      b.fail("initializer " + quote(name) + " is defined twice");
  };
  for (const TensorProto &tensor : graph.initializers)
    add(tensor.name, &tensor);
  for (const SparseTensorProto &tensor : graph.sparseInitializers)
    add(tensor.values.name, &tensor);
}

std::string Scope::getName(const NodeProto &node) const {
  if (!node.name.empty())
    return prefix + node.name.str();
  StringRef output = node.outputs.empty() ? "" : node.outputs.front();
  return (prefix + node.op.type + ":" + output).str();
}

void Scope::setSource(const NodeProto &node) {
  std::string name = getName(node);
  std::string type = node.name.empty() ? "" : " (" + escape(node.op.type) + ")";
  b.setSource(name, "node " + quote(name) + type);
}

void Scope::define(StringRef name, Value value) {
  if (isInitializer(name) || !values.try_emplace(name, value).second)
    b.fail("value " + quote(name) + " is defined twice");
}

static int64_t getDataType(const TensorProto &proto) { return proto.dataType; }
static int64_t getDataType(const SparseTensorProto &proto) {
  return proto.values.dataType;
}

Value Scope::importInitializer(StringRef name, Initializer initializer) {
  std::string user = "initializer " + quote(name);
  b.setSource(name, user);
  return std::visit(
      [&](const auto *proto) {
        int64_t dataType = getDataType(*proto);
        if (convertDataType(dataType))
          return importTensor(b, *proto, state.path);
        b.refuse("element type " + getDataTypeName(dataType), user);
        return Value();
      },
      initializer);
}

std::optional<Value> Scope::lookup(StringRef name) {
  if (auto found = initializers.find(name); found != initializers.end()) {
    values[name] = importInitializer(name, found->second);
    initializers.erase(found);
  }
  if (auto found = values.find(name); found != values.end())
    return found->second;
  return outer ? outer->lookup(name) : std::nullopt;
}

bool Scope::isOmitted(StringRef name) const {
  if (name.empty() || omitted.contains(name))
    return true;
  return outer && !values.contains(name) && !isInitializer(name) &&
         outer->isOmitted(name);
}

BoundAttribute Scope::resolve(const AttributeProto &attribute) {
  if (attribute.reference.empty())
    return {&attribute, this};
  if (outer)
    return outer->resolve(attribute);
  if (!attributes.contains(attribute.reference))
    b.fail("attribute " + quote(attribute.name) + " refers to " +
           quote(attribute.reference) + ", which no function declares");
  return attributes.lookup(attribute.reference);
}

bool Scope::markSearched() {
  const Scope *function = this;
  while (function->outer)
    function = function->outer;
  bool isNew = state.searched.insert({&graph, nullptr}).second;
  for (BoundAttribute given : llvm::make_second_range(function->attributes))
    isNew |= state.searched.insert({&graph, given.proto}).second;
  return isNew;
}

Values Scope::importBody() {
  Values results(graph.outputs.size());
  if (state.open.contains(&graph)) {
    b.fail("is recursive, which ONNX does not allow");
    return results;
  }
  if (state.open.size() >= kMaxNesting) {
    b.fail("subgraphs and calls nest more than " + Twine(kMaxNesting) +
           " deep");
    return results;
  }
  // A search of every path to a graph could take exponential time.
  if (b.hasFailed() && !markSearched())
    return results;

  state.open.insert(&graph);
  importNodes();
  state.open.pop_back();
  for (auto [output, result] : llvm::zip_equal(graph.outputs, results)) {
    std::optional<Value> value = lookup(output.name);
    if (!value) {
      b.setSource(output.name, "output " + quote(prefix + output.name.str()));
      b.fail("no node computes it");
    }
    result = value.value_or(Value());
  }
  return results;
}

Values Subgraph::import(ArrayRef<Value> arguments) const {
  Scope scope(outer->state, *proto, outer);
  SmallVector<StringRef> names;
  for (const ValueInfoProto &input : proto->inputs)
    if (!scope.isInitializer(input.name))
      names.push_back(input.name);
  if (names.size() != arguments.size())
    scope.b.fail("its subgraph has " + Twine(names.size()) +
                 " inputs, but needs " + Twine(arguments.size()));
  for (auto [name, argument] : llvm::zip(names, arguments))
    scope.define(name, argument);
  return scope.importBody();
}

Values Scope::call(const FunctionProto &function, const NodeProto &proto,
                   Node &node) {
  Scope callee(state, function.body, nullptr);
  callee.opset = function.opset.value_or(callee.opset);
  callee.prefix = getName(proto) + "/";

  for (StringRef name : function.attributes)
    callee.attributes[name] = {};
  for (const AttributeProto &attribute : function.defaults)
    callee.attributes[attribute.name] = {&attribute, &callee};
  for (auto [name, attribute] : node.getAttributes()) {
    if (!callee.attributes.contains(name))
      node.refuse("attribute " + quote(name));
    callee.attributes[name] = attribute;
  }

  ArrayRef<ValueInfoProto> inputs = function.body.inputs;
  if (node.getInputs().size() > inputs.size())
    b.fail("has " + Twine(node.getInputs().size()) +
           " inputs, but the function takes at most " + Twine(inputs.size()));
  for (auto [index, input] : llvm::enumerate(inputs)) {
    if (node.isOmitted(index))
      callee.omitted.insert(input.name);
    else
      callee.define(input.name, node.getInput(index));
  }

  Values results = callee.importBody();
  setSource(proto);
  return node.keepOutputs(results);
}

Values Scope::convert(const NodeProto &proto, Node &node) {
  std::string op = describe(proto.op);
  std::string user = "node " + quote(getName(proto));
  const Converter *converter = findConverter(proto.op);
  auto function = state.model.functions.find(proto.op);
  Values results;
  if (converter && opset >= converter->since) {
    node.requireElements(converter->inputs);
    results = converter->convert(b, node);
  } else if (function != state.model.functions.end()) {
    results = call(function->second, proto, node);
  } else if (converter && opset == 0) {
    b.fail("no ONNX opset is named");
  } else {
    b.refuse("op " + op +
                 (converter ? " in opset " + std::to_string(opset) : ""),
             user);
    return {};
  }
  for (const std::string &feature : node.getRefusals())
    b.refuse(Twine(op) + " with " + feature, user);
  // Only the converter of a node that cannot be built may give no results.
  if ((!results.empty() || !converter) &&
      results.size() != proto.outputs.size())
    b.fail("has " + Twine(proto.outputs.size()) + " outputs, but computes " +
           Twine(results.size()));
  return results;
}

/// Finds what is unsupported in the subgraphs of a node that was not built.
static void searchSubgraphs(const Node &node) {
  for (auto [attribute, scope] : llvm::make_second_range(node.getAttributes()))
    if (const GraphProto *graph = attribute->g.get())
      Subgraph{graph, scope}.import(Values(graph->inputs.size()));
}

void Scope::importNodes(ArrayRef<std::string> wanted) {
  if (opset > kNewestOpset)
    b.refuse("opset " + Twine(opset), "the newest is " + Twine(kNewestOpset));
  NodeOrder order = sortByUses(graph.nodes, wanted);
  if (order.cyclic) {
    setSource(graph.nodes[*order.cyclic]);
    b.fail("is on a cycle of nodes");
  }
  for (size_t index : order.sorted) {
    const NodeProto *proto = &graph.nodes[index];
    Node node(*this, *proto);
    Values results = convert(*proto, node);
    if (results.empty() || b.hasFailed())
      searchSubgraphs(node);
    results.resize(proto->outputs.size());
    for (auto [name, value] : llvm::zip_equal(proto->outputs, results))
      if (!name.empty())
        define(name, value);
  }
}

// Walks a model's graph in dependency order, and reports what goes wrong.

#include "Node.h"

#include "mlir/IR/Diagnostics.h"
#include "tensor-opt/Dialect/Tx/IR/Constants.h"
#include "tensor-opt/Import/Onnx.h"
#include "llvm/ADT/StringExtras.h"

#include <queue>

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::onnx;

static constexpr int64_t kNewestOpset = 27;

static const Converters &getConverters() {
  static const Converters kConverters = [] {
    Converters converters;
    addConstantConverters(converters);
    addShapeConverters(converters);
    addIndexConverters(converters);
    addMathConverters(converters);
    addSamplingConverters(converters);
    return converters;
  }();
  return kConverters;
}

static std::string getNodeName(const NodeProto &node) {
  if (!node.name.empty())
    return node.name.str();
  return (node.opType + ":" + (node.outputs.empty() ? "" : node.outputs[0]))
      .str();
}

namespace {
/// Goes on past errors and unsupported nodes, so as to find all of the latter.
class Importer {
public:
  Importer(MLIRContext *context, const ModelProto &model, StringRef path,
           const ImportOptions &options)
      : b(context, options), graph(*model.graph), opset(*model.opset),
        path(path) {}

  llvm::Expected<OwningOpRef<ModuleOp>> run();

private:
  bool isSupported(const ValueInfoProto &info, const Twine &user);
  void setSource(const NodeProto &node);
  void define(StringRef name, Value value);
  Value lookup(StringRef name);

  void importInputs();
  SmallVector<const NodeProto *> sortNodes();
  Results convert(const NodeProto &proto);
  void importOutputs();

  GraphBuilder b;
  const GraphProto &graph;
  int64_t opset;
  StringRef path;
  /// Null for a value that could not be imported.
  llvm::StringMap<Value> values;
  /// The initializers that nothing has used yet.
  llvm::StringMap<const TensorProto *> initializers;
};
} // namespace

bool Importer::isSupported(const ValueInfoProto &info, const Twine &user) {
  if (!info.otherKind.empty())
    b.refuse(info.otherKind + " type", user);
  else if (!convertDataType(info.dataType))
    b.refuse("element type " + getDataTypeName(info.dataType), user);
  else
    return true;
  return false;
}

void Importer::setSource(const NodeProto &node) {
  std::string name = getNodeName(node);
  b.setSource(name,
              "node " + quote(name) +
                  (node.name.empty() ? "" : " (" + escape(node.opType) + ")"));
}

void Importer::define(StringRef name, Value value) {
  if (initializers.contains(name) || !values.try_emplace(name, value).second)
    b.fail("value " + quote(name) + " is defined twice");
}

Value Importer::lookup(StringRef name) {
  const TensorProto *proto = initializers.lookup(name);
  if (!proto)
    return values.lookup(name);
  initializers.erase(name);
  Value &value = values[name];
  std::string user = "initializer " + quote(name);
  b.setSource(name, user);
  if (!convertDataType(proto->dataType))
    b.refuse("element type " + getDataTypeName(proto->dataType), user);
  else if (llvm::Expected<Tensor> tensor = readTensor(*proto, path))
    value = b.getConstant(*tensor);
  else
    b.fail(llvm::toString(tensor.takeError()));
  return value;
}

void Importer::importInputs() {
  for (const TensorProto &tensor : graph.initializers)
    if (!initializers.try_emplace(tensor.name, &tensor).second)
      b.fail("initializer " + quote(tensor.name) + " is defined twice");
  for (const TensorProto &tensor : graph.sparseInitializers) {
    b.refuse("sparse tensor type", "initializer " + quote(tensor.name));
    define(tensor.name, {});
  }

  SmallVector<DeclaredInput> declared;
  for (const ValueInfoProto &input : graph.inputs) {
    // An initializer is its input's default, which only a binding replaces.
    if (b.getOptions().bindings.contains(input.name.str()))
      initializers.erase(input.name);
    if (initializers.contains(input.name))
      continue;
    define(input.name, {});
    if (isSupported(input, "input " + quote(input.name)))
      declared.push_back(
          {input.name, *convertDataType(input.dataType), input.shape});
  }
  for (auto [input, value] : llvm::zip(declared, addInputs(b, declared)))
    values[input.name] = value;
}

/// Keeps the file's order where that is valid. Nodes on a cycle are left out.
SmallVector<const NodeProto *> Importer::sortNodes() {
  ArrayRef<NodeProto> nodes = graph.nodes;
  llvm::StringMap<size_t> producers;
  for (auto [index, node] : llvm::enumerate(nodes))
    for (StringRef output : node.outputs)
      if (!output.empty())
        producers.try_emplace(output, index);

  SmallVector<SmallVector<size_t>> users(nodes.size());
  SmallVector<size_t> waits(nodes.size());
  std::priority_queue<size_t, std::vector<size_t>, std::greater<>> ready;
  for (auto [index, node] : llvm::enumerate(nodes)) {
    for (StringRef input : node.inputs) {
      if (auto producer = producers.find(input); producer != producers.end()) {
        users[producer->second].push_back(index);
        ++waits[index];
      }
    }
    if (waits[index] == 0)
      ready.push(index);
  }

  SmallVector<const NodeProto *> order;
  while (!ready.empty()) {
    size_t index = ready.top();
    ready.pop();
    order.push_back(&nodes[index]);
    for (size_t user : users[index])
      if (--waits[user] == 0)
        ready.push(user);
  }
  for (auto [node, count] : llvm::zip_equal(nodes, waits)) {
    if (count != 0) {
      setSource(node);
      b.fail("depends on a cycle of nodes");
    }
  }
  return order;
}

Results Importer::convert(const NodeProto &proto) {
  SmallVector<Value> inputs =
      llvm::map_to_vector(proto.inputs, [&](StringRef name) {
        return name.empty() ? Value() : lookup(name);
      });
  setSource(proto);
  for (StringRef name : proto.inputs)
    if (!name.empty() && !values.contains(name))
      b.fail("input " + quote(name) + " is not defined");
  if (proto.outputs.empty())
    b.fail("has no output");

  std::string user = "node " + quote(getNodeName(proto));
  std::string op = escape(proto.opType);
  auto found = getConverters().find(proto.opType);
  if (!isDefaultDomain(proto.domain)) {
    b.refuse("op " + escape(proto.domain) + "." + op, user);
  } else if (found == getConverters().end()) {
    b.refuse("op " + op, user);
  } else if (opset < found->second.since) {
    b.refuse("op " + op + " in opset " + Twine(opset), user);
  } else {
    Node node(b, proto, inputs, opset, path);
    Results results = found->second.convert(b, node);
    for (const std::string &feature : node.getRefusals())
      b.refuse(Twine(op) + " with " + feature, user);
    if (!results.empty() && results.size() != proto.outputs.size())
      b.fail("has " + Twine(proto.outputs.size()) + " outputs, but computes " +
             Twine(results.size()));
    return results;
  }
  return {};
}

void Importer::importOutputs() {
  for (const ValueInfoProto &output : graph.outputs) {
    Value value = lookup(output.name);
    std::string user = "output " + quote(output.name);
    b.setSource(output.name, user);
    if (!values.contains(output.name))
      b.fail("no node computes it");
    bool hasType = output.dataType != 0 || !output.otherKind.empty();
    if (hasType && isSupported(output, user) && value) {
      ElementType declared = *convertDataType(output.dataType);
      ElementType found = *getElementType(value.getType());
      if (found != declared)
        b.fail("is declared with elements of type " + getName(declared) +
               ", but has " + getName(found));
    }
    b.addResult(output.name, value);
  }
}

llvm::Expected<OwningOpRef<ModuleOp>> Importer::run() {
  if (opset > kNewestOpset)
    b.refuse("opset " + Twine(opset), "the newest is " + Twine(kNewestOpset));
  if (graph.outputs.empty())
    b.fail("the graph has no output");
  importInputs();
  for (const NodeProto *node : sortNodes()) {
    Results results = convert(*node);
    results.resize(node->outputs.size());
    for (auto [name, value] : llvm::zip_equal(node->outputs, results))
      if (!name.empty())
        define(name, value);
  }
  importOutputs();
  return b.finish();
}

OwningOpRef<ModuleOp> tx::importOnnx(llvm::MemoryBufferRef model,
                                     MLIRContext *context,
                                     const ImportOptions &options) {
  StringRef path = model.getBufferIdentifier();
  auto report = [&](llvm::Error error) {
    emitError(FileLineColLoc::get(context, path, 0, 0))
        << llvm::toString(std::move(error));
    return nullptr;
  };
  llvm::Expected<ModelProto> proto = parseModel(model.getBuffer());
  if (!proto)
    return report(proto.takeError());
  llvm::Expected<OwningOpRef<ModuleOp>> module =
      Importer(context, *proto, path, options).run();
  if (!module)
    return report(module.takeError());
  return std::move(*module);
}

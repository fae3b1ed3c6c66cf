// Finds a graph's inputs and outputs, and reports what goes wrong.

#include "Import/Common/Inputs.h"
#include "Import/Common/NodeCount.h"
#include "Import/Common/TensorLists.h"
#include "Node.h"

#include "tensor-opt/Import/TensorFlow.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::tf;

/// Only a binding replaces a placeholder's default.
static bool isInput(const NodeDef &node, const ImportOptions &options) {
  return node.op == "Placeholder" ||
         (node.op == "PlaceholderWithDefault" &&
          options.bindings.contains(node.name.str()));
}

static PartialShape getDeclaredShape(const NodeDef &node, int64_t producer,
                                     const ImportOptions &options) {
  constexpr int64_t kFirstVersionWithScalars = 22;
  const AttrValue *attr = node.findAttr("shape", AttrValue::Shape);
  PartialShape shape = attr ? attr->shapes.back() : std::nullopt;
  if (!shape || !shape->empty() || producer >= kFirstVersionWithScalars)
    return shape;
  // Up to TensorFlow 1.1, no sizes meant any shape. Most graphs that state no
  // version are newer, so there it takes a given shape to overrule rank 0.
  std::string name = node.name.str();
  bool isOpen = producer > 0 || options.shapes.contains(name) ||
                options.bindings.contains(name);
  return isOpen ? std::nullopt : shape;
}

/// Nothing for a type that `tx` lacks, which is refused only where it is read.
static std::optional<DeclaredInput>
declare(const NodeDef &node, int64_t producer, const ImportOptions &options) {
  const AttrValue *dataType = node.findAttr("dtype", AttrValue::Type);
  std::optional<ElementType> type =
      dataType ? convertDataType(dataType->integers.back()) : std::nullopt;
  if (!type)
    return std::nullopt;
  DeclaredInput input{node.name, *type, std::nullopt};
  if (PartialShape shape = getDeclaredShape(node, producer, options))
    input.shape = llvm::map_to_vector(
        *shape, [](int64_t size) { return DeclaredSize{size, {}}; });
  return input;
}

static void importInputs(GraphBuilder &b, const GraphDef &graph, Scope &scope) {
  SmallVector<DeclaredInput> declared;
  for (const NodeDef &node : graph.nodes)
    if (isInput(node, b.getOptions()))
      if (std::optional<DeclaredInput> input =
              declare(node, graph.producer, b.getOptions()))
        declared.push_back(*input);
  Values values = addInputs(b, declared);
  values.resize(declared.size());
  for (auto [input, value] : llvm::zip_equal(declared, values))
    scope.define(input.name, value);
}

/// The nodes that nothing reads. Freezing leaves unread constants and inputs
/// behind, so those count only if there is nothing else.
static SmallVector<StringRef> findSinks(const GraphDef &graph) {
  llvm::StringSet<> read;
  for (const NodeDef &node : graph.nodes) {
    read.insert_range(llvm::map_range(node.inputs, getProducer));
    read.insert_range(node.controlInputs);
  }
  SmallVector<StringRef> computed;
  SmallVector<StringRef> given;
  for (const NodeDef &node : graph.nodes)
    if (!read.contains(node.name))
      (node.inputs.empty() && node.controlInputs.empty() ? given : computed)
          .push_back(node.name);
  return computed.empty() ? given : computed;
}

static void importOutputs(GraphBuilder &b, const GraphDef &graph,
                          Scope &scope) {
  std::vector<std::string> outputs = b.getOptions().outputs;
  if (outputs.empty()) {
    SmallVector<StringRef> sinks = findSinks(graph);
    scope.importNeeded(sinks);
    for (StringRef name : sinks)
      for (auto [index, value] : llvm::enumerate(scope.getResults(name)))
        if (!isList(value))
          outputs.push_back(index ? (name + ":" + Twine(index)).str()
                                  : name.str());
  } else {
    scope.importNeeded(llvm::to_vector_of<StringRef>(outputs));
  }
  if (outputs.empty()) {
    b.setSource("", "");
    b.fail("the graph has no output");
  }
  for (StringRef name : outputs) {
    b.setSource(name, "output " + quote(name));
    Value value = scope.lookup(name);
    if (value && isList(value))
      b.fail("is a tensor list; stack it first");
    b.addResult(name, value);
  }
}

static llvm::Error checkSize(const GraphDef &graph) {
  return checkNodeCount(ArrayRef(graph.nodes), [&](const NodeDef &node) {
    SmallVector<ArrayRef<NodeDef>> bodies;
    for (const AttrValue &attr : llvm::make_second_range(node.attrs))
      if (attr.kind == AttrValue::Function)
        for (StringRef name : attr.strings)
          if (auto found = graph.functions.find(name);
              found != graph.functions.end())
            bodies.push_back(found->second.nodes);
    return bodies;
  });
}

static llvm::Expected<OwningOpRef<ModuleOp>>
importBytes(StringRef bytes, MLIRContext *context,
            const ImportOptions &options) {
  llvm::Expected<GraphDef> graph = parseGraph(bytes);
  if (!graph)
    return graph.takeError();
  if (llvm::Error error = checkSize(*graph))
    return error;
  GraphBuilder b(context, options);
  Library library{graph->functions};
  Scope scope(b, library, graph->nodes);
  importInputs(b, *graph, scope);
  importOutputs(b, *graph, scope);
  return b.finish();
}

OwningOpRef<ModuleOp> tx::importGraphDef(llvm::MemoryBufferRef graph,
                                         MLIRContext *context,
                                         const ImportOptions &options) {
  return reportFailure(importBytes(graph.getBuffer(), context, options),
                       context, graph.getBufferIdentifier());
}

// Gives `@main` the model's inputs and outputs, and reports what goes wrong.

#include "ExternalData.h"
#include "Import/Common/NodeCount.h"
#include "Scope.h"

#include "tensor-opt/Dialect/Tx/IR/Constants.h"
#include "tensor-opt/Import/Onnx.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::onnx;

static bool isSupported(GraphBuilder &b, const ValueInfoProto &info,
                        const Twine &user) {
  if (!info.otherKind.empty())
    b.refuse(info.otherKind + " type", user);
  else if (!convertDataType(info.dataType))
    b.refuse("element type " + getDataTypeName(info.dataType), user);
  else
    return true;
  return false;
}

static void importInputs(GraphBuilder &b, Scope &scope,
                         ArrayRef<ValueInfoProto> inputs) {
  SmallVector<DeclaredInput> declared;
  for (const ValueInfoProto &input : inputs) {
    // An initializer is its input's default, which only a binding replaces.
    if (b.getOptions().bindings.contains(input.name.str()))
      scope.dropInitializer(input.name);
    if (scope.isInitializer(input.name))
      continue;
    if (isSupported(b, input, "input " + quote(input.name)))
      declared.push_back(
          {input.name, *convertDataType(input.dataType), input.shape});
    else
      scope.define(input.name, {});
  }
  SmallVector<Value> values = addInputs(b, declared);
  values.resize(declared.size());
  for (auto [input, value] : llvm::zip_equal(declared, values)) {
    b.setSource(input.name, "input " + quote(input.name));
    scope.define(input.name, value);
  }
}

static void importOutput(GraphBuilder &b, Scope &scope,
                         const ValueInfoProto &output) {
  std::optional<Value> defined = scope.lookup(output.name);
  std::string user = "output " + quote(output.name);
  b.setSource(output.name, user);
  Value value = defined ? *defined : b.fail("no node computes it");
  bool hasType = output.dataType != 0 || !output.otherKind.empty();
  if (hasType && isSupported(b, output, user) && value) {
    ElementType declared = *convertDataType(output.dataType);
    ElementType found = *getElementType(value.getType());
    if (found != declared)
      b.fail("is declared with elements of type " + getName(declared) +
             ", but has " + getName(found));
  }
  b.addResult(output.name, value);
}

static void importModel(GraphBuilder &b, const ModelProto &model,
                        StringRef path) {
  ArrayRef<std::string> chosen = b.getOptions().outputs;
  std::vector<ValueInfoProto> outputs;
  for (StringRef name : chosen)
    outputs.emplace_back().name = name;
  if (chosen.empty())
    outputs = model.graph->outputs;
  if (outputs.empty())
    b.fail("the graph has no output");

  ModelState state{b, model, path};
  Scope scope(state);
  importInputs(b, scope, model.graph->inputs);
  scope.importNodes(chosen);
  for (const ValueInfoProto &output : outputs)
    importOutput(b, scope, output);
}

static llvm::Error checkSize(const ModelProto &model) {
  return checkNodeCount(
      ArrayRef(model.graph->nodes), [&](const NodeProto &node) {
        SmallVector<ArrayRef<NodeProto>> bodies;
        for (const AttributeProto &attribute : node.attributes)
          if (attribute.g)
            bodies.push_back(attribute.g->nodes);
        if (auto found = model.functions.find(node.op);
            found != model.functions.end())
          bodies.push_back(found->second.body.nodes);
        return bodies;
      });
}

OwningOpRef<ModuleOp> tx::importOnnx(llvm::MemoryBufferRef model,
                                     MLIRContext *context,
                                     const ImportOptions &options,
                                     const ExternalFiles &files) {
  StringRef path = model.getBufferIdentifier();
  llvm::Expected<ModelProto> proto = parseModel(model.getBuffer());
  if (!proto)
    return reportFailure(proto.takeError(), context, path);
  if (llvm::Error error = checkSize(*proto))
    return reportFailure(std::move(error), context, path);
  attachExternalFiles(*proto, files);
  GraphBuilder b(context, options);
  importModel(b, *proto, path);
  return reportFailure(b.finish(), context, path);
}

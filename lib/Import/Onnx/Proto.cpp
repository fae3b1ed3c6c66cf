// Decodes the wire format. The numbers are the field numbers of onnx.proto.

#include "Proto.h"

#include "tensor-opt/Import/Common/WireFormat.h"

#include <protozero/exception.hpp>

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::onnx;

static void parse(Fields fields, TensorProto &tensor) {
  while (fields.next()) {
    fields.append(1, tensor.dims);
    fields.read(2, tensor.dataType);
    fields.append(4, tensor.floatData);
    fields.append(5, tensor.int32Data);
    fields.append(7, tensor.int64Data);
    fields.read(8, tensor.name);
    if (auto raw = fields.get<StringRef>(9))
      tensor.rawData = raw;
    fields.append(10, tensor.doubleData);
    fields.append(11, tensor.uint64Data);
    if (auto entry = fields.getMessage(13)) {
      StringRef key;
      StringRef value;
      while (entry->next()) {
        entry->read(1, key);
        entry->read(2, value);
      }
      tensor.externalData[key] = value;
    }
    if (auto location = fields.get<int64_t>(14))
      tensor.isExternal = *location == 1;
  }
}

static void parse(Fields fields, AttributeProto &attribute) {
  while (fields.next()) {
    fields.read(1, attribute.name);
    fields.read(2, attribute.f);
    fields.read(3, attribute.i);
    fields.read(4, attribute.s);
    if (auto tensor = fields.getMessage(5))
      parse(*tensor, attribute.t);
    fields.append(7, attribute.floats);
    fields.append(8, attribute.ints);
    fields.read(20, attribute.type);
  }
}

static void parse(Fields fields, NodeProto &node) {
  while (fields.next()) {
    fields.append(1, node.inputs);
    fields.append(2, node.outputs);
    fields.read(3, node.name);
    fields.read(4, node.opType);
    if (auto attribute = fields.getMessage(5))
      parse(*attribute, node.attributes.emplace_back());
    fields.read(7, node.domain);
  }
}

static void parse(Fields fields, DeclaredSize &dim) {
  while (fields.next()) {
    fields.read(1, dim.size);
    fields.read(2, dim.symbol);
  }
  // Converters write all of these for a size of which they know nothing.
  if (dim.size == -1)
    dim.size = ShapedType::kDynamic;
  if (llvm::is_contained({"?", "-1", "None"}, dim.symbol))
    dim.symbol = {};
}

static void parseTensorType(Fields fields, ValueInfoProto &info) {
  while (fields.next()) {
    fields.read(1, info.dataType);
    if (auto shape = fields.getMessage(2)) {
      info.shape.emplace();
      while (shape->next())
        if (auto dim = shape->getMessage(1))
          parse(*dim, info.shape->emplace_back());
    }
  }
}

static void parse(Fields fields, ValueInfoProto &info) {
  static constexpr std::pair<unsigned, StringLiteral> kOtherKinds[] = {
      {4, "sequence"}, {5, "map"}, {8, "sparse tensor"}, {9, "optional"}};
  while (fields.next()) {
    fields.read(1, info.name);
    std::optional<Fields> type = fields.getMessage(2);
    while (type && type->next()) {
      if (auto tensor = type->getMessage(1))
        parseTensorType(*tensor, info);
      for (auto [number, kind] : kOtherKinds)
        if (type->getMessage(number))
          info.otherKind = kind;
    }
  }
}

static void parse(Fields fields, GraphProto &graph) {
  while (fields.next()) {
    if (auto node = fields.getMessage(1))
      parse(*node, graph.nodes.emplace_back());
    if (auto tensor = fields.getMessage(5))
      parse(*tensor, graph.initializers.emplace_back());
    if (auto input = fields.getMessage(11))
      parse(*input, graph.inputs.emplace_back());
    if (auto output = fields.getMessage(12))
      parse(*output, graph.outputs.emplace_back());
    std::optional<Fields> sparse = fields.getMessage(15);
    while (sparse && sparse->next())
      if (auto values = sparse->getMessage(1))
        parse(*values, graph.sparseInitializers.emplace_back());
  }
}

static void parse(Fields fields, ModelProto &model) {
  while (fields.next()) {
    if (auto graph = fields.getMessage(7))
      parse(*graph, model.graph ? *model.graph : model.graph.emplace());
    if (auto opset = fields.getMessage(8)) {
      StringRef domain;
      int64_t version = 0;
      while (opset->next()) {
        opset->read(1, domain);
        opset->read(2, version);
      }
      if (isDefaultDomain(domain))
        model.opset = version;
    }
  }
}

llvm::Expected<ModelProto> onnx::parseModel(StringRef bytes) {
  ModelProto model;
  try {
    parse(Fields(bytes), model);
  } catch (const protozero::end_of_buffer_exception &) {
    return llvm::createStringError(
        "not an ONNX model, or a truncated one: the file ends inside a field");
  } catch (const protozero::exception &error) {
    return llvm::createStringError("not an ONNX model: " + Twine(error.what()));
  }
  if (!model.graph)
    return llvm::createStringError("not an ONNX model: it has no graph");
  if (!model.opset)
    return llvm::createStringError("the model names no ONNX opset, so the file "
                                   "may be truncated");
  return model;
}

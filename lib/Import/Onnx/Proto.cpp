// Decodes the wire format. The numbers are the field numbers of onnx.proto.

#include "Proto.h"

#include "Import/Common/WireFormat.h"

#include <stdexcept>

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::onnx;

static void parse(Fields fields, TensorProto &tensor) {
  while (fields.next()) {
    fields.append(1, tensor.dims);
    fields.read(2, tensor.dataType);
    if (fields.getMessage(3))
      tensor.isSegment = true;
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

static void parse(Fields fields, SparseTensorProto &sparse) {
  while (fields.next()) {
    if (auto values = fields.getMessage(1))
      parse(*values, sparse.values);
    if (auto indices = fields.getMessage(2))
      parse(*indices, sparse.indices);
    fields.append(3, sparse.dims);
  }
}

static void parse(Fields fields, GraphProto &graph, size_t depth);

/// By `AttributeProto.AttributeType`: the kind, and whether it is a list.
static std::pair<NodeAttribute::Kind, bool> convertAttributeType(int64_t type) {
  switch (type) {
  case 1:
    return {NodeAttribute::Float, false};
  case 2:
    return {NodeAttribute::Int, false};
  case 3:
    return {NodeAttribute::String, false};
  case 4:
    return {NodeAttribute::Tensor, false};
  case 5:
    return {NodeAttribute::Graph, false};
  case 6:
    return {NodeAttribute::Float, true};
  case 7:
    return {NodeAttribute::Int, true};
  case 11:
    return {NodeAttribute::SparseTensor, false};
  default:
    return {NodeAttribute::Other, false};
  }
}

static void parse(Fields fields, AttributeProto &attribute, size_t depth) {
  int64_t type = 0;
  float f = 0;
  int64_t i = 0;
  StringRef s;
  while (fields.next()) {
    fields.read(1, attribute.name);
    fields.read(2, f);
    fields.read(3, i);
    fields.read(4, s);
    if (auto tensor = fields.getMessage(5))
      parse(*tensor, attribute.t);
    if (auto graph = fields.getMessage(6)) {
      if (!attribute.g)
        attribute.g = std::make_unique<GraphProto>();
      parse(*graph, *attribute.g, depth + 1);
    }
    fields.append(7, attribute.floats);
    fields.append(8, attribute.integers);
    fields.read(20, type);
    fields.read(21, attribute.reference);
    if (auto sparse = fields.getMessage(22))
      parse(*sparse, attribute.sparse);
  }
  std::tie(attribute.kind, attribute.isList) = convertAttributeType(type);
  if (attribute.kind == NodeAttribute::Graph && !attribute.g)
    attribute.kind = NodeAttribute::Other;
  // A writer with proto3's rules leaves out a value that is 0 or empty.
  if (!attribute.isList) {
    attribute.floats = {f};
    attribute.integers = {i};
    attribute.strings = {s};
  }
}

static void readDomain(Fields &fields, unsigned number, StringRef &domain) {
  if (fields.read(number, domain) && domain == "ai.onnx")
    domain = "";
}

static void parse(Fields fields, NodeProto &node, size_t depth) {
  while (fields.next()) {
    fields.append(1, node.inputs);
    fields.append(2, node.outputs);
    fields.read(3, node.name);
    fields.read(4, node.op.type);
    if (auto attribute = fields.getMessage(5))
      parse(*attribute, node.attributes.emplace_back(), depth);
    readDomain(fields, 7, node.op.domain);
    fields.read(8, node.op.overload);
  }
}

static void parse(Fields fields, DeclaredSize &dim) {
  while (fields.next()) {
    if (auto size = fields.get<int64_t>(1))
      dim = {*size, {}};
    if (auto symbol = fields.get<StringRef>(2))
      dim = {ShapedType::kDynamic, *symbol};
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
      if (!info.shape)
        info.shape.emplace();
      while (shape->next())
        if (auto dim = shape->getMessage(1))
          parse(*dim, info.shape->emplace_back());
    }
  }
}

static void parse(Fields fields, ValueInfoProto &info) {
  static constexpr std::pair<unsigned, StringLiteral> kOtherKinds[] = {
      {4, "sequence"},
      {5, "map"},
      {7, "opaque"},
      {8, "sparse tensor"},
      {9, "optional"}};
  while (fields.next()) {
    fields.read(1, info.name);
    std::optional<Fields> type = fields.getMessage(2);
    while (type && type->next()) {
      if (auto tensor = type->getMessage(1)) {
        info.otherKind = {};
        parseTensorType(*tensor, info);
      }
      for (auto [number, kind] : kOtherKinds)
        if (type->getMessage(number))
          info = {info.name, kind, 0, std::nullopt};
    }
  }
}

static void parse(Fields fields, GraphProto &graph, size_t depth) {
  if (depth > kMaxNesting)
    throw std::invalid_argument("its graphs nest more than " +
                                std::to_string(kMaxNesting) + " deep");
  while (fields.next()) {
    if (auto node = fields.getMessage(1))
      parse(*node, graph.nodes.emplace_back(), depth);
    if (auto tensor = fields.getMessage(5))
      parse(*tensor, graph.initializers.emplace_back());
    if (auto input = fields.getMessage(11))
      parse(*input, graph.inputs.emplace_back());
    if (auto output = fields.getMessage(12))
      parse(*output, graph.outputs.emplace_back());
    if (auto sparse = fields.getMessage(15))
      parse(*sparse, graph.sparseInitializers.emplace_back());
  }
}

/// Sets `opset` if this import is of the default domain. Of several, ONNX's
/// checker and ONNX Runtime take the last, though the schema says the highest.
static void parseOpset(Fields fields, std::optional<int64_t> &opset) {
  StringRef domain;
  int64_t version = 0;
  while (fields.next()) {
    readDomain(fields, 1, domain);
    fields.read(2, version);
  }
  if (domain.empty())
    opset = version;
}

static void parseFunction(Fields fields, ModelProto &model) {
  OpName name;
  FunctionProto function;
  while (fields.next()) {
    fields.read(1, name.type);
    if (auto input = fields.get<StringRef>(4))
      function.body.inputs.emplace_back().name = *input;
    if (auto output = fields.get<StringRef>(5))
      function.body.outputs.emplace_back().name = *output;
    fields.append(6, function.attributes);
    if (auto node = fields.getMessage(7))
      parse(*node, function.body.nodes.emplace_back(), /*depth=*/0);
    if (auto opset = fields.getMessage(9))
      parseOpset(*opset, function.opset);
    readDomain(fields, 10, name.domain);
    if (auto attribute = fields.getMessage(11))
      parse(*attribute, function.defaults.emplace_back(), /*depth=*/0);
    fields.read(13, name.overload);
  }
  if (!model.functions.try_emplace(name, std::move(function)).second)
    throw std::invalid_argument("function " + quote(name.type) +
                                " is defined twice");
}

static void parse(Fields fields, ModelProto &model) {
  while (fields.next()) {
    if (auto graph = fields.getMessage(7))
      parse(*graph, model.graph ? *model.graph : model.graph.emplace(),
            /*depth=*/0);
    if (auto opset = fields.getMessage(8))
      parseOpset(*opset, model.opset);
    if (auto function = fields.getMessage(25))
      parseFunction(*function, model);
  }
}

llvm::Expected<ModelProto> onnx::parseModel(StringRef bytes) {
  ModelProto model;
  if (llvm::Error error = parseFile(
          bytes, kOnnxKind, [&](Fields fields) { parse(fields, model); }))
    return error;
  if (!model.graph)
    return llvm::createStringError("not an ONNX model: it has no graph");
  if (!model.opset && model.functions.empty())
    return llvm::createStringError("the model names no ONNX opset, so the file "
                                   "may be truncated");
  return model;
}

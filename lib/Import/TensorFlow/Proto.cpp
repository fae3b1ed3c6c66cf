// Decodes the wire format. The numbers are those of TensorFlow's .proto files.

#include "Proto.h"

#include "Import/Common/WireFormat.h"

#include "mlir/IR/BuiltinTypeInterfaces.h"
#include "llvm/Support/Regex.h"

#include <protozero/exception.hpp>

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::tf;
using llvm::createStringError;

/// The last occurrence of a field that holds a string or a message.
static StringRef findField(StringRef message, unsigned number) {
  StringRef bytes;
  for (Fields fields(message); fields.next();)
    fields.read(number, bytes);
  return bytes;
}

static PartialShape parseShape(Fields fields) {
  SmallVector<int64_t> sizes;
  int64_t hasUnknownRank = 0;
  while (fields.next()) {
    if (auto dim = fields.getMessage(2)) {
      int64_t size = 0;
      while (dim->next())
        dim->read(1, size);
      sizes.push_back(size == -1 ? ShapedType::kDynamic : size);
    }
    fields.read(3, hasUnknownRank);
  }
  return hasUnknownRank ? PartialShape() : sizes;
}

static TensorProto parseTensor(Fields fields) {
  TensorProto tensor;
  while (fields.next()) {
    fields.read(1, tensor.dataType);
    if (auto shape = fields.getMessage(2))
      tensor.shape = parseShape(*shape);
    fields.read(4, tensor.content);
    fields.append(5, tensor.floats);
    fields.append(6, tensor.doubles);
    fields.append(8, tensor.strings);
    for (unsigned number : {7, 10, 11, 13, 16, 17})
      fields.append(number, tensor.integers);
  }
  return tensor;
}

/// Reads an `AttrValue` or its `ListValue`, which number their fields alike, up
/// to the one for functions.
static void parseValues(Fields &fields, unsigned functionField,
                        AttrValue &attr) {
  auto append = [&](unsigned number, auto &list, AttrValue::Kind kind) {
    size_t before = list.size();
    fields.append(number, list);
    if (list.size() != before)
      attr.kind = kind;
  };
  append(2, attr.strings, AttrValue::String);
  append(3, attr.integers, AttrValue::Int);
  append(4, attr.floats, AttrValue::Float);
  append(5, attr.integers, AttrValue::Bool);
  append(6, attr.integers, AttrValue::Type);
  if (auto shape = fields.getMessage(7)) {
    attr.shapes.push_back(parseShape(*shape));
    attr.kind = AttrValue::Shape;
  }
  if (auto tensor = fields.getMessage(8)) {
    attr.tensors.push_back(parseTensor(*tensor));
    attr.kind = AttrValue::Tensor;
  }
  if (auto function = fields.get<StringRef>(functionField)) {
    attr.strings.push_back(findField(*function, 1));
    attr.kind = AttrValue::Function;
  }
}

static AttrValue parseAttr(Fields fields) {
  AttrValue attr;
  while (fields.next()) {
    if (auto list = fields.getMessage(1)) {
      attr.isList = true;
      while (list->next())
        parseValues(*list, 9, attr);
    }
    parseValues(fields, 10, attr);
  }
  return attr;
}

static NodeDef parseNode(Fields fields) {
  NodeDef node;
  while (fields.next()) {
    fields.read(1, node.name);
    fields.read(2, node.op);
    if (auto input = fields.get<StringRef>(3)) {
      bool isControl = input->consume_front("^");
      if (isControl)
        node.controlInputs.push_back(*input);
      else
        node.inputs.push_back(*input);
    }
    if (auto entry = fields.get<StringRef>(5))
      node.attrs[findField(*entry, 1)] =
          parseAttr(Fields(findField(*entry, 2)));
  }
  return node;
}

static FunctionDef parseFunction(Fields fields) {
  FunctionDef function;
  std::map<StringRef, StringRef> returned;
  while (fields.next()) {
    std::optional<Fields> signature = fields.getMessage(1);
    while (signature && signature->next()) {
      signature->read(1, function.name);
      if (auto argument = signature->get<StringRef>(2))
        function.arguments.push_back(findField(*argument, 1));
      if (auto result = signature->get<StringRef>(3))
        function.results.push_back(findField(*result, 1));
    }
    if (auto node = fields.getMessage(3))
      function.nodes.push_back(parseNode(*node));
    if (auto entry = fields.get<StringRef>(4))
      returned[findField(*entry, 1)] = findField(*entry, 2);
    if (auto entry = fields.get<StringRef>(6))
      function.controlResults.push_back(findField(*entry, 2));
  }
  for (StringRef &result : function.results)
    result = returned[result];
  return function;
}

static llvm::Expected<GraphDef> parseBinaryGraph(Fields fields) {
  GraphDef graph;
  while (fields.next()) {
    // A SavedModel has its schema version where a GraphDef has its nodes.
    if (fields.get<int64_t>(1))
      return createStringError(
          "not a GraphDef, but a SavedModel or another format; freeze a "
          "SavedModel first, or give its folder to tensor_opt.compile");
    if (auto node = fields.getMessage(1))
      graph.nodes.push_back(parseNode(*node));
    std::optional<Fields> library = fields.getMessage(2);
    while (library && library->next()) {
      if (auto message = library->getMessage(1)) {
        FunctionDef function = parseFunction(*message);
        StringRef name = function.name;
        graph.functions[name] = std::move(function);
      }
    }
  }
  if (graph.nodes.empty())
    return createStringError("not a GraphDef: it has no node");
  return graph;
}

static bool isTextFormat(StringRef bytes) {
  llvm::Regex start("^([[:space:]]|#[^\n]*\n)*"
                    "(node|library|versions)[[:space:]:]*[{<]");
  return start.match(bytes.take_front(4096));
}

llvm::Expected<GraphDef> tf::parseGraph(StringRef bytes) {
  if (isTextFormat(bytes))
    return createStringError("the GraphDef is in text format; write it with "
                             "tf.io.write_graph(..., as_text=False)");
  try {
    return parseBinaryGraph(Fields(bytes));
  } catch (const protozero::end_of_buffer_exception &) {
    return createStringError(
        "not a GraphDef, or a truncated one: the file ends inside a field");
  } catch (const protozero::exception &error) {
    return createStringError("not a GraphDef: " + Twine(error.what()));
  }
}

const AttrValue *NodeDef::findAttr(StringRef name, AttrValue::Kind kind,
                                   bool isList) const {
  auto found = attrs.find(name);
  if (found == attrs.end())
    return nullptr;
  const AttrValue &attr = found->second;
  bool hasKind = attr.kind == kind || (isList && attr.kind == AttrValue::Empty);
  return hasKind && attr.isList == isList ? &attr : nullptr;
}

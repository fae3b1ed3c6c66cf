// Decodes the wire format. The numbers are those of TensorFlow's .proto files.

#include "Proto.h"

#include "Import/Common/WireFormat.h"

#include "mlir/IR/BuiltinTypeInterfaces.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::tf;
using llvm::createStringError;

/// `TF_GRAPH_DEF_VERSION` of TensorFlow 2.19, whose format this reads.
static constexpr int64_t kConsumerVersion = 2129;

/// The value of a field that holds a string.
static StringRef findField(StringRef message, unsigned number) {
  StringRef bytes;
  for (Fields fields(message); fields.next();)
    fields.read(number, bytes);
  return bytes;
}

static void parse(Fields fields, PartialShape &shape) {
  SmallVector<int64_t> sizes = shape.value_or(SmallVector<int64_t>());
  int64_t hasUnknownRank = !shape;
  while (fields.next()) {
    if (auto dim = fields.getMessage(2)) {
      int64_t size = 0;
      while (dim->next())
        dim->read(1, size);
      sizes.push_back(size == -1 ? ShapedType::kDynamic : size);
    }
    fields.read(3, hasUnknownRank);
  }
  shape = hasUnknownRank ? PartialShape() : sizes;
}

static void parse(Fields fields, TensorProto &tensor) {
  while (fields.next()) {
    fields.read(1, tensor.dataType);
    if (auto shape = fields.getMessage(2))
      parse(*shape, tensor.shape);
    fields.read(4, tensor.content);
    fields.append(5, tensor.floats);
    fields.append(6, tensor.doubles);
    fields.append(7, tensor.integers);
    fields.append(8, tensor.strings);
    fields.append(10, tensor.int64s);
    fields.append(11, tensor.booleans);
    fields.append(13, tensor.halves);
    fields.append(16, tensor.uint32s);
    fields.append(17, tensor.uint64s);
  }
}

/// Reads a `ListValue`. One with values of several kinds is invalid.
static void parseList(Fields fields, AttrValue &attr) {
  auto noteKind = [&](AttrValue::Kind kind) {
    attr.kind = llvm::is_contained({AttrValue::Empty, kind}, attr.kind)
                    ? kind
                    : AttrValue::Other;
  };
  auto append = [&](unsigned number, auto &list, AttrValue::Kind kind) {
    size_t before = list.size();
    fields.append(number, list);
    if (list.size() != before)
      noteKind(kind);
  };
  while (fields.next()) {
    append(2, attr.strings, AttrValue::String);
    append(3, attr.integers, AttrValue::Int);
    append(4, attr.floats, AttrValue::Float);
    append(5, attr.integers, AttrValue::Bool);
    append(6, attr.integers, AttrValue::Type);
    if (auto shape = fields.getMessage(7)) {
      parse(*shape, attr.shapes.emplace_back(std::in_place));
      noteKind(AttrValue::Shape);
    }
    if (fields.getMessage(8))
      noteKind(AttrValue::Other);
    if (auto function = fields.get<StringRef>(9)) {
      attr.strings.push_back(findField(*function, 1));
      noteKind(AttrValue::Function);
    }
  }
}

static void parse(Fields fields, AttrValue &attr) {
  // The fields are a `oneof`. Says whether this replaces another of them.
  auto choose = [&](AttrValue::Kind kind, bool isList = false) {
    if (isList ? attr.isList : attr.holds(kind))
      return false;
    attr = {};
    attr.kind = kind;
    attr.isList = isList;
    return true;
  };
  auto read = [&]<typename T>(unsigned number, SmallVector<T, 1> &list,
                              AttrValue::Kind kind) {
    if (std::optional<T> value = fields.get<T>(number)) {
      choose(kind);
      list = {*value};
    }
  };
  while (fields.next()) {
    if (auto list = fields.getMessage(1)) {
      choose(AttrValue::Empty, /*isList=*/true);
      parseList(*list, attr);
    }
    read(2, attr.strings, AttrValue::String);
    read(3, attr.integers, AttrValue::Int);
    read(4, attr.floats, AttrValue::Float);
    read(5, attr.integers, AttrValue::Bool);
    read(6, attr.integers, AttrValue::Type);
    if (auto shape = fields.getMessage(7)) {
      if (choose(AttrValue::Shape))
        attr.shapes.emplace_back(std::in_place);
      parse(*shape, attr.shapes.back());
    }
    if (auto tensor = fields.getMessage(8)) {
      if (choose(AttrValue::Tensor))
        attr.tensors.emplace_back();
      parse(*tensor, attr.tensors.back());
    }
    // A reference to an attribute of the function around the node.
    read(9, attr.strings, AttrValue::Other);
    if (auto function = fields.getMessage(10)) {
      if (choose(AttrValue::Function))
        attr.strings.emplace_back();
      while (function->next())
        function->read(1, attr.strings.back());
    }
  }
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
    if (auto entry = fields.get<StringRef>(5)) {
      AttrValue &attr = node.attrs[findField(*entry, 1)] = {};
      for (Fields parts(*entry); parts.next();)
        if (auto value = parts.getMessage(2))
          parse(*value, attr);
    }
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
        function.resultNames.push_back(findField(*result, 1));
    }
    if (auto node = fields.getMessage(3))
      function.nodes.push_back(parseNode(*node));
    if (auto entry = fields.get<StringRef>(4))
      returned[findField(*entry, 1)] = findField(*entry, 2);
    if (auto entry = fields.get<StringRef>(6))
      function.controlResults.push_back(findField(*entry, 2));
  }
  for (StringRef name : function.resultNames)
    function.results.push_back(returned[name]);
  return function;
}

static void parse(Fields fields, GraphDef &graph, int64_t &minConsumer) {
  while (fields.next()) {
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
    std::optional<Fields> versions = fields.getMessage(4);
    while (versions && versions->next()) {
      versions->read(1, graph.producer);
      versions->read(2, minConsumer);
    }
  }
}

llvm::Expected<GraphDef> tf::parseGraph(StringRef bytes) {
  GraphDef graph;
  int64_t minConsumer = 0;
  if (llvm::Error error = parseFile(bytes, kGraphDefKind, [&](Fields fields) {
        parse(fields, graph, minConsumer);
      }))
    return error;
  if (graph.nodes.empty())
    return createStringError("not a GraphDef: it has no node");
  if (minConsumer > kConsumerVersion)
    return createStringError(
        "the GraphDef needs a reader of version " + Twine(minConsumer) +
        ", but this one has version " + Twine(kConsumerVersion));
  return graph;
}

const AttrValue *NodeDef::findAttr(StringRef name, AttrValue::Kind kind,
                                   bool isList) const {
  auto found = attrs.find(name);
  return found != attrs.end() && found->second.holds(kind, isList)
             ? &found->second
             : nullptr;
}

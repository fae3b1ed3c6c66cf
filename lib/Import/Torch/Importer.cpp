// Walks a graph in the JSON form that python/tensor_opt/_torch writes:
//
//   graph    {"inputs": [{"name", ...traced}], "nodes": [node],
//             "outputs": [argument], "exact_sizes": bool}
//   node     {"name", "op", "overload"?, "args": {name: argument},
//             "results": [traced]}
//   traced   {"type": "f32", "shape": [3, "s0 + 1"], "symbol"?: "s1"}
//   argument null, a boolean, an integer, a string, {"float": "0.5"},
//            {"node": name, "result"?: 1}, {"unsupported": text}, a graph, or a
//            list of arguments
//
// `symbol` is the value of a SymInt. With `exact_sizes`, the traced shapes of
// results hold for every valid input.

#include "Import/Common/ControlFlow.h"
#include "Import/Common/Inputs.h"
#include "Limits/Checks.h"
#include "Node.h"

#include "tensor-opt/Dialect/Tx/IR/Constants.h"
#include "tensor-opt/Import/Torch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::torch;
namespace json = llvm::json;

namespace {
class Importer {
public:
  Importer(MLIRContext *context, ArrayRef<Tensor> constants,
           const ImportOptions &options)
      : b(context, options), constants(constants) {}

  llvm::Expected<OwningOpRef<ModuleOp>> run(const json::Object &graph);

private:
  ArrayRef<json::Value> getList(const json::Object &object, StringRef key);
  SmallVector<const json::Object *> getObjects(const json::Object &object,
                                               StringRef key);
  ElementType readElementType(const json::Object &traced, const Twine &user);

  void importInputs(const json::Object &graph, Scope &scope);
  Values importBody(const json::Object &graph, Scope &scope);
  Values importSubgraph(const json::Object *graph, ArrayRef<Value> operands,
                        const Scope &outer);
  void importNode(const json::Object &object, Scope &scope);
  std::optional<Results> convert(StringRef op, Node &node, const Scope &scope);
  Value conform(Value result, const Declaration &declared, Scope &scope);
  Value getStandIn(const Declaration &declared);

  GraphBuilder b;
  ArrayRef<Tensor> constants;
  bool hasExactSizes = false;
  /// The subgraphs around the node that is being imported.
  int64_t nesting = 0;
  /// What a node's getters return in place of a null tensor.
  Value fallback;
};
} // namespace

static constexpr StringLiteral kCond = "higher_order.cond";
static constexpr StringLiteral kWhileLoop = "higher_order.while_loop";

static const Converters &getConverters() {
  static const Converters converters = [] {
    Converters all;
    for (auto *add :
         {addConstantConverters, addShapeConverters, addSliceConverters,
          addIndexConverters, addMathConverters, addReductionConverters,
          addSelectionConverters, addSamplingConverters, addProductConverters,
          addAttentionConverters, addWindowConverters, addNormConverters,
          addCheckConverters})
      add(all);
    return all;
  }();
  return converters;
}

static StringRef getName(const json::Object &object) {
  return object.getString("name").value_or("");
}

ArrayRef<json::Value> Importer::getList(const json::Object &object,
                                        StringRef key) {
  if (const json::Array *list = object.getArray(key))
    return {list->data(), list->size()};
  b.fail("the graph lacks a list " + quote(key));
  return {};
}

SmallVector<const json::Object *>
Importer::getObjects(const json::Object &object, StringRef key) {
  SmallVector<const json::Object *> objects;
  for (const json::Value &entry : getList(object, key)) {
    if (entry.getAsObject())
      objects.push_back(entry.getAsObject());
    else
      b.fail("an entry of " + quote(key) + " is no object");
  }
  return objects;
}

/// A type that is refused counts as `f32`, so that the import can go on.
ElementType Importer::readElementType(const json::Object &traced,
                                      const Twine &user) {
  StringRef name = traced.getString("type").value_or("");
  if (std::optional<ElementType> type = parseElementType(name))
    return *type;
  b.refuse("type " + escape(name), user);
  return ElementType::F32;
}

void Importer::importInputs(const json::Object &graph, Scope &scope) {
  SmallVector<const json::Object *> objects = getObjects(graph, "inputs");
  SmallVector<DeclaredInput> inputs;
  for (const json::Object *object : objects) {
    StringRef name = getName(*object);
    SmallVector<DeclaredSize> shape;
    for (const json::Value &size : getList(*object, "shape"))
      shape.push_back({size.getAsInteger().value_or(ShapedType::kDynamic),
                       size.getAsString().value_or("")});
    inputs.push_back(
        {name, readElementType(*object, "input " + quote(name)), shape});
  }
  SmallVector<Value> values = addInputs(b, inputs);
  if (b.hasFailed())
    return;

  for (auto [input, value] : llvm::zip_equal(inputs, values))
    for (auto [declared, size] : llvm::zip(*input.shape, b.getShape(value)))
      if (!declared.symbol.empty())
        scope.symbols.try_emplace(declared.symbol, size);
  // A SymInt that is also a tensor's size becomes that size.
  for (auto [object, value] : llvm::zip_equal(objects, values)) {
    StringRef name = getName(*object);
    if (std::optional<StringRef> symbol = object->getString("symbol")) {
      b.setSource(name, "input " + quote(name));
      Size given = getSize(b, reshape(b, value, {}));
      Size known = scope.symbols.try_emplace(*symbol, given).first->second;
      b.require(given == known,
                "is {}, but the model declares it equal to a size of {}",
                {given, known});
      value = getSizeTensor(b, known, {});
    }
    scope.values[name] = {value};
  }
}

Values Importer::importBody(const json::Object &graph, Scope &scope) {
  SmallVector<const json::Object *> nodes = getObjects(graph, "nodes");
  if (std::ssize(nodes) > kMaxNodes) {
    b.fail("the graph has " + Twine(nodes.size()) +
           " nodes, but the limit is " + Twine(kMaxNodes));
    return {};
  }
  for (const json::Object *node : nodes)
    importNode(*node, scope);
  b.setSource("output", "the output");
  Values outputs;
  for (const json::Value &output : getList(graph, "outputs"))
    outputs.push_back(resolve(b, scope, output));
  return outputs;
}

Values Importer::importSubgraph(const json::Object *graph,
                                ArrayRef<Value> operands, const Scope &outer) {
  if (!graph)
    return {};
  if (nesting == kMaxNesting) {
    b.fail("branches and loops nest more than " + Twine(kMaxNesting) + " deep");
    return {};
  }
  llvm::SaveAndRestore nested(nesting, nesting + 1);
  SmallVector<const json::Object *> inputs = getObjects(*graph, "inputs");
  if (inputs.size() != operands.size())
    b.fail("a subgraph has " + Twine(inputs.size()) + " inputs, but is given " +
           Twine(operands.size()));
  Scope scope{{}, outer.symbols};
  for (auto [input, operand] : llvm::zip(inputs, operands))
    scope.values[getName(*input)] = {operand};
  return importBody(*graph, scope);
}

/// Gives nothing for an op that has no converter.
std::optional<Results> Importer::convert(StringRef op, Node &node,
                                         const Scope &scope) {
  if (op == "constant") {
    auto position = static_cast<size_t>(node.getInt("position"));
    return Results{position < constants.size()
                       ? b.getConstant(constants[position])
                       : b.fail("there is no constant " + Twine(position))};
  }
  if (op == kCond) {
    Value condition = reshape(b, node.getBooleans("pred"), {});
    Values operands = node.getTensors("operands");
    const json::Object *onTrue = node.getGraph("true_graph");
    const json::Object *onFalse = node.getGraph("false_graph");
    return Results(branch(
        b, condition, [&] { return importSubgraph(onTrue, operands, scope); },
        [&] { return importSubgraph(onFalse, operands, scope); }));
  }
  if (op == kWhileLoop) {
    Values operands = node.getTensors("operands");
    const json::Object *test = node.getGraph("cond_graph");
    const json::Object *body = node.getGraph("body_graph");
    auto call = [&](const json::Object *graph, ArrayRef<Value> carried) {
      Values all(carried);
      all.append(operands);
      return importSubgraph(graph, all, scope);
    };
    auto goesOn = [&](ArrayRef<Value> carried) {
      Values results = call(test, carried);
      return results.size() == 1 ? results.front()
                                 : b.fail("the loop needs one condition");
    };
    return Results(
        loop(b, node.getTensors("carried"), goesOn,
             [&](ArrayRef<Value> carried) { return call(body, carried); }));
  }
  Converter converter = getConverters().lookup(op);
  if (!converter)
    return std::nullopt;
  return b.hasFailed() ? Results() : converter(b, node);
}

/// Gives a result its traced type, and takes over which sizes PyTorch has
/// proved equal, which spares run-time broadcasts.
Value Importer::conform(Value result, const Declaration &declared,
                        Scope &scope) {
  result = castTo(b, result, declared.elementType);
  if (declared.shape.empty())
    return reshape(b, result, {});
  if (!requireRank(b, result, "the result", std::ssize(declared.shape)))
    return {};
  if (!hasExactSizes)
    return result;
  Shape shape = b.getShape(result);
  for (auto [size, traced] : llvm::zip_equal(shape, declared.shape)) {
    if (size.getConstant())
      continue;
    Size known = traced.getAsInteger().value_or(0);
    if (std::optional<StringRef> symbol = traced.getAsString())
      known = scope.symbols.try_emplace(*symbol, size).first->second;
    b.require(size == known, "a result has size {}, but was traced to have {}",
              {size, known});
    size = known;
  }
  b.getSizeTable().setShape(result, shape);
  return result;
}

/// Takes the place of a refused node's result, in a module that is never used.
Value Importer::getStandIn(const Declaration &declared) {
  SmallVector<int64_t> shape =
      llvm::map_to_vector(declared.shape, [](const json::Value &size) {
        return size.getAsInteger().value_or(ShapedType::kDynamic);
      });
  return b.addArgument("", shape, declared.elementType);
}

void Importer::importNode(const json::Object &object, Scope &scope) {
  StringRef name = getName(object);
  StringRef op = object.getString("op").value_or("");
  std::string overload = escape(object.getString("overload").value_or(op));
  std::string user = "node " + quote(name);
  std::string description = user + " (" + overload + ")";
  b.setSource(name, description);

  SmallVector<Declaration> declared;
  for (const json::Object *traced : getObjects(object, "results")) {
    Type type = getMlirType(b.getContext(), readElementType(*traced, user));
    declared.push_back({type, getList(*traced, "shape")});
  }
  const json::Object *arguments = object.getObject("args");
  if (!arguments) {
    b.fail("has no arguments");
    return;
  }

  Node node(b, scope, *arguments, declared, fallback);
  std::optional<Results> results = convert(op, node, scope);
  b.setSource(name, description);
  if (!results)
    b.refuse("op " + overload, user);
  else if (!b.hasFailed() && node.getRefusals().empty())
    node.refuseUnread();
  for (const std::string &feature : node.getRefusals())
    b.refuse(Twine(overload) + " with " + feature, user);

  bool isRefused = !results || !node.getRefusals().empty();
  if (!isRefused && results->size() != declared.size())
    b.fail("has " + Twine(results->size()) + " results, but declares " +
           Twine(declared.size()));
  if (b.hasFailed())
    return;
  Results &values = scope.values[name];
  for (auto [index, declaration] : llvm::enumerate(declared))
    values.push_back(isRefused
                         ? getStandIn(declaration)
                         : conform((*results)[index], declaration, scope));
}

llvm::Expected<OwningOpRef<ModuleOp>> Importer::run(const json::Object &graph) {
  hasExactSizes = graph.getBoolean("exact_sizes").value_or(false);
  fallback = b.getScalar(b.getOpBuilder().getF32Type(), 0);
  Scope scope;
  importInputs(graph, scope);
  Values outputs = importBody(graph, scope);
  if (outputs.empty())
    b.fail("the program returns no tensor and no number");
  if (!b.getOptions().outputs.empty())
    b.fail("a PyTorch program's outputs cannot be chosen by name");
  for (auto [index, output] : llvm::enumerate(outputs))
    b.addResult("output_" + std::to_string(index), output);
  return b.finish();
}

OwningOpRef<ModuleOp> tx::importTorch(llvm::MemoryBufferRef graph,
                                      ArrayRef<Tensor> constants,
                                      MLIRContext *context,
                                      const ImportOptions &options) {
  StringRef path = graph.getBufferIdentifier();
  auto report = [&](const Twine &message) {
    return reportFailure(llvm::createStringError(message), context, path);
  };
  if (failed(checkTextLimits(graph, context)))
    return nullptr;
  llvm::Expected<json::Value> parsed = json::parse(graph.getBuffer());
  if (!parsed)
    return report("the graph is no JSON: " + toString(parsed.takeError()));
  if (!parsed->getAsObject())
    return report("the graph is no JSON object");
  return reportFailure(
      Importer(context, constants, options).run(*parsed->getAsObject()),
      context, path);
}

SmallVector<StringRef> tx::getTorchOps() {
  SmallVector<StringRef> names{kCond, kWhileLoop};
  llvm::append_range(names, getConverters().keys());
  llvm::sort(names);
  return names;
}

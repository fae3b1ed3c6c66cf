// Checked access to a node's attributes and inputs.

#include "Node.h"
#include "Uses.h"

#include "tensor-opt/Dialect/Tx/IR/Constants.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::onnx;

Node::Node(Scope &scope, const NodeProto &proto)
    : AttributeReader(scope.getBuilder()), scope(scope), proto(proto) {
  // An initializer that only a subgraph reads must be built outside it too.
  for (StringRef name : getUses(proto))
    scope.lookup(name);
  becomeSource();

  for (auto [index, name] : llvm::enumerate(proto.inputs)) {
    std::optional<Value> value =
        isOmitted(index) ? Value() : scope.lookup(name);
    if (!value)
      b.fail(describeInput(index) + " is not defined");
    inputs.push_back(value.value_or(Value()));
  }
  for (const AttributeProto &attr : proto.attributes)
    if (BoundAttribute bound = scope.resolve(attr);
        bound.proto && !attributes.try_emplace(attr.name, bound).second)
      b.fail("attribute " + quote(attr.name) + " is given twice");
  if (proto.outputs.empty())
    b.fail("has no output");
}

bool Node::namesOutputFrom(size_t first) const {
  return llvm::any_of(
      llvm::drop_begin(proto.outputs, std::min(first, getNumOutputs())),
      [](StringRef name) { return !name.empty(); });
}

Values Node::keepOutputs(Values results) const {
  results.truncate(std::min(results.size(), getNumOutputs()));
  return results;
}

bool Node::getFlag(StringRef name, bool fallback) {
  int64_t value = getInt(name, fallback);
  if (value != 0 && value != 1)
    b.fail("attribute " + quote(name) + " must be 0 or 1, but is " +
           Twine(value));
  return value != 0;
}

Type Node::convertType(int64_t dataType) {
  if (std::optional<ElementType> type = convertDataType(dataType))
    return getMlirType(b.getContext(), *type);
  refuse("element type " + getDataTypeName(dataType));
  return {};
}

Value Node::getTensor(StringRef name) {
  const auto *attr = take<AttributeProto>(name, NodeAttribute::Tensor, true);
  if (!attr || !convertType(attr->t.dataType))
    return {};
  return importTensor(b, attr->t, scope.getModelPath());
}

Value Node::getSparseTensor(StringRef name) {
  const auto *attr =
      take<AttributeProto>(name, NodeAttribute::SparseTensor, true);
  if (!attr || !convertType(attr->sparse.values.dataType))
    return {};
  return importTensor(b, attr->sparse, scope.getModelPath());
}

Type Node::getDataType(StringRef name) {
  const NodeAttribute *attr = take(name, NodeAttribute::Int, true);
  return attr ? convertType(attr->integers.back()) : Type();
}

Subgraph Node::getGraph(StringRef name) {
  const auto *attr = take<AttributeProto>(name, NodeAttribute::Graph, true);
  return {attr ? attr->g.get() : nullptr, attributes.lookup(name).scope};
}

bool Node::isOmitted(size_t index) const {
  return index >= proto.inputs.size() || scope.isOmitted(proto.inputs[index]);
}

bool Node::takeInputs(size_t required, size_t optional) {
  // Two underscores mark a tool's own note, which ONNX allows on any node.
  for (StringRef name : llvm::make_first_range(attributes))
    if (!isTaken(name) && !name.starts_with("__"))
      refuse("attribute " + quote(name));

  if (optional == kVariadic)
    required = std::max(required, inputs.size());
  else if (inputs.size() > required + optional)
    b.fail("has " + Twine(inputs.size()) + " inputs, but takes at most " +
           Twine(required + optional) + " in opset " + Twine(getOpset()));
  for (size_t index : llvm::seq(required))
    if (isOmitted(index))
      b.fail("input " + Twine(index) + " is missing");

  for (auto [index, value] : llvm::enumerate(inputs))
    if (!value && !isOmitted(index))
      return false;
  return refusals.empty() && !b.hasFailed();
}

static StringRef describe(Elements elements) {
  switch (elements) {
  case Booleans:
    return "booleans";
  case Integers:
    return "integers";
  case Floats:
    return "floats";
  default:
    return "numbers";
  }
}

static Elements classify(Type type) {
  if (type.isInteger(1))
    return Booleans;
  return type.isInteger() ? Integers : Floats;
}

void Node::requireElements(ArrayRef<Elements> allowed) {
  for (auto [index, elements] : llvm::enumerate(allowed)) {
    Value input = getInput(index);
    if (input && !(classify(getElementTypeOrSelf(input)) & elements))
      b.fail(describeInput(index) + " must hold " + describe(elements) +
             ", but holds " + getName(*getElementType(input.getType())));
  }
}

Type Node::getCommonElementType() {
  Type type = getElementTypeOrSelf(inputs.front());
  for (Value input : inputs)
    if (input && getElementTypeOrSelf(input) != type)
      b.fail("its inputs must have one element type");
  return type;
}

std::string Node::describeInput(size_t index) const {
  return "input " + quote(proto.inputs[index]);
}

Value Node::getScalar(size_t index) {
  return getInput(index) ? reshape(b, inputs[index], {}) : Value();
}

Value Node::getVector(size_t index, std::optional<size_t> length) {
  if (b.hasFailed())
    return {};
  Value input = inputs[index];
  if (getRank(input) > 1)
    return b.fail(describeInput(index) + " must be a list, but has rank " +
                  Twine(getRank(input)));
  Size size = multiplyAll(b.getShape(input));
  int64_t found =
      length ? size.getConstant().value_or(*length)
             : b.getConstantSize(size, "the length of " + describeInput(index));
  if (length && found != static_cast<int64_t>(*length))
    return b.fail(describeInput(index) + " has " + Twine(found) +
                  " entries, but needs " + Twine(*length));
  if (!length && found > kMaxRank)
    return b.fail(describeInput(index) + " has " + Twine(found) +
                  " entries, but the limit on ranks is " + Twine(kMaxRank));
  return reshape(b, input, {found});
}

Value Node::getIntegers(size_t index, std::optional<size_t> length) {
  Type type = getElementTypeOrSelf(inputs[index]);
  if (!type.isSignlessInteger(32) && !type.isSignlessInteger(64))
    b.fail(describeInput(index) + " must hold i32 or i64, but holds " +
           getName(*getElementType(type)));
  return getVector(index, length);
}

Shape Node::getSizes(size_t index, std::optional<size_t> length) {
  return getSizeEntries(b, getIntegers(index, length));
}

std::optional<SmallVector<int64_t>> Node::getAxes(size_t index) {
  if (!getInput(index))
    return std::nullopt;
  return getConstantEntries(b, getIntegers(index, std::nullopt),
                            describeInput(index));
}

SmallVector<int64_t>
onnx::resolveAxes(GraphBuilder &b,
                  const std::optional<SmallVector<int64_t>> &given,
                  int64_t count, int64_t rank) {
  return wrapAxes(b, given ? *given : llvm::to_vector(llvm::seq(count)), rank);
}

Value onnx::computeAsFloat(GraphBuilder &b, Value input,
                           function_ref<Value(Value)> compute) {
  if (b.hasFailed())
    return {};
  Type type = getElementTypeOrSelf(input);
  if (isa<FloatType>(type))
    return computeWidened(b, input, compute);
  Value wide = castTo(b, input, b.getOpBuilder().getF64Type());
  return wide ? castTo(b, compute(wide), type) : Value();
}

// Checked access to a node's attributes and inputs.

#include "Node.h"

#include "tensor-opt/Dialect/Tx/IR/Constants.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::onnx;

Node::Node(GraphBuilder &b, const NodeProto &proto, ArrayRef<Value> inputs,
           int64_t opset, StringRef modelPath)
    : b(b), proto(proto), inputs(inputs), opset(opset), modelPath(modelPath) {
  llvm::StringSet<> names;
  for (const AttributeProto &attr : proto.attributes)
    if (!names.insert(attr.name).second)
      b.fail("attribute " + quote(attr.name) + " is given twice");
}

static const AttributeProto *findAttr(const NodeProto &proto, StringRef name) {
  for (const AttributeProto &attr : proto.attributes)
    if (attr.name == name)
      return &attr;
  return nullptr;
}

static StringRef describe(AttributeProto::Type type) {
  switch (type) {
  case AttributeProto::Float:
    return "a float";
  case AttributeProto::Int:
    return "an integer";
  case AttributeProto::String:
    return "a string";
  case AttributeProto::Tensor:
    return "a tensor";
  case AttributeProto::Floats:
    return "a list of floats";
  case AttributeProto::Ints:
    return "a list of integers";
  }
  llvm_unreachable("unknown attribute type");
}

const AttributeProto *Node::take(StringRef name, AttributeProto::Type type,
                                 bool isRequired) {
  takenAttrs.insert(name);
  const AttributeProto *attr = findAttr(proto, name);
  if (attr && attr->type == type)
    return attr;
  if (attr)
    b.fail("attribute " + quote(name) + " must be " + describe(type));
  else if (isRequired)
    b.fail("attribute " + quote(name) + " is missing");
  return nullptr;
}

bool Node::hasAttr(StringRef name) const {
  return findAttr(proto, name) != nullptr;
}

int64_t Node::getInt(StringRef name, std::optional<int64_t> fallback) {
  const AttributeProto *attr = take(name, AttributeProto::Int, !fallback);
  return attr ? attr->i : fallback.value_or(0);
}

bool Node::getFlag(StringRef name, bool fallback) {
  int64_t value = getInt(name, fallback);
  if (value != 0 && value != 1)
    b.fail("attribute " + quote(name) + " must be 0 or 1, but is " +
           Twine(value));
  return value != 0;
}

float Node::getFloat(StringRef name, std::optional<float> fallback) {
  const AttributeProto *attr = take(name, AttributeProto::Float, !fallback);
  return attr ? attr->f : fallback.value_or(0);
}

ArrayRef<int64_t> Node::getInts(StringRef name) {
  const AttributeProto *attr = take(name, AttributeProto::Ints, true);
  return attr ? ArrayRef(attr->ints) : ArrayRef<int64_t>();
}

ArrayRef<float> Node::getFloats(StringRef name) {
  const AttributeProto *attr = take(name, AttributeProto::Floats, true);
  return attr ? ArrayRef(attr->floats) : ArrayRef<float>();
}

std::optional<SmallVector<int64_t>> Node::getOptionalInts(StringRef name) {
  if (!hasAttr(name))
    return std::nullopt;
  return llvm::to_vector(getInts(name));
}

std::optional<Tensor> Node::getTensor(StringRef name) {
  const AttributeProto *attr = take(name, AttributeProto::Tensor, true);
  if (!attr)
    return std::nullopt;
  if (!convertDataType(attr->t.dataType)) {
    refuse("element type " + getDataTypeName(attr->t.dataType));
    return std::nullopt;
  }
  llvm::Expected<Tensor> tensor = readTensor(attr->t, modelPath);
  if (tensor)
    return *tensor;
  b.fail("attribute " + quote(name) + ": " + toString(tensor.takeError()));
  return std::nullopt;
}

Type Node::getDataType(StringRef name) {
  const AttributeProto *attr = take(name, AttributeProto::Int, true);
  if (!attr)
    return {};
  if (std::optional<ElementType> type = convertDataType(attr->i))
    return getMlirType(b.getContext(), *type);
  refuse("element type " + getDataTypeName(attr->i));
  return {};
}

bool Node::takeInputs(size_t required, size_t optional) {
  for (const AttributeProto &attr : proto.attributes)
    if (!takenAttrs.contains(attr.name))
      refuse("attribute " + quote(attr.name));

  if (optional == kVariadic)
    required = std::max(required, inputs.size());
  else if (inputs.size() > required + optional)
    b.fail("has " + Twine(inputs.size()) + " inputs, but takes at most " +
           Twine(required + optional) + " in opset " + Twine(opset));
  for (size_t index : llvm::seq(required))
    if (index >= inputs.size() || proto.inputs[index].empty())
      b.fail("input " + Twine(index) + " is missing");

  for (auto [name, value] : llvm::zip_equal(proto.inputs, inputs))
    if (!name.empty() && !value)
      return false;
  return refusals.empty() && !b.hasFailed();
}

std::string Node::describeInput(size_t index) const {
  return "input " + quote(proto.inputs[index]);
}

Value Node::getVector(size_t index, std::optional<size_t> length) {
  if (b.hasFailed())
    return {};
  Value input = inputs[index];
  auto type = cast<RankedTensorType>(input.getType());
  if (type.getRank() > 1)
    return b.fail(describeInput(index) + " must be a list, but has rank " +
                  Twine(type.getRank()));
  if (!type.hasStaticShape() && !length)
    return b.fail("the length of " + describeInput(index) +
                  " decides a rank, but is known only at run time; fix it "
                  "with --bind or --shape");
  int64_t found =
      type.hasStaticShape() ? type.getNumElements() : int64_t(*length);
  if (length && found != int64_t(*length))
    return b.fail(describeInput(index) + " has " + Twine(found) +
                  " entries, but needs " + Twine(*length));
  if (!length && found > kMaxImportedRank)
    return b.fail(describeInput(index) + " has " + Twine(found) +
                  " entries, but the limit on ranks is " +
                  Twine(kMaxImportedRank));
  return reshape(b, input, {found});
}

Shape Node::getSizes(size_t index, std::optional<size_t> length) {
  Type type = getElementTypeOrSelf(inputs[index]);
  if (!type.isSignlessInteger(32) && !type.isSignlessInteger(64))
    b.fail(describeInput(index) + " must hold i32 or i64, but holds " +
           getName(*getElementType(type)));
  return getSizeEntries(b, getVector(index, length));
}

std::optional<SmallVector<int64_t>> Node::getAxes(size_t index) {
  if (!getInput(index))
    return std::nullopt;
  return llvm::map_to_vector(getSizes(index), [&](Size axis) {
    if (!axis.getConstant())
      b.fail(describeInput(index) +
             " names axes, but is known only at run time; give the model "
             "input that it comes from a value with --bind");
    return axis.getConstant().value_or(0);
  });
}

SmallVector<int64_t>
onnx::resolveAxes(GraphBuilder &b,
                  const std::optional<SmallVector<int64_t>> &given,
                  int64_t count, int64_t rank) {
  return wrapAxes(b, given ? *given : llvm::to_vector(llvm::seq(count)), rank);
}

// Checked access to a node's attributes and inputs.

#include "Node.h"

#include "Import/Common/TensorLists.h"

#include "tensor-opt/Dialect/Tx/IR/Constants.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::tf;

/// The most entries of a slice's bounds, which are the longest lists.
static constexpr int64_t kMaxListLength = 63;

/// A count in an attribute is no proof that the file is large.
static constexpr int64_t kMaxOutputs = 1 << 16;

void tf::refuseAndFail(GraphBuilder &b, const Twine &feature,
                       const Twine &user) {
  b.refuse(feature, user);
  b.fail(feature + " is not supported");
}

void Node::refuse(const Twine &feature) {
  refuseAndFail(b, def.op + " with " + feature, scope.describe(def));
}

const NodeAttribute *Node::find(StringRef name) const {
  auto found = def.attrs.find(name);
  return found != def.attrs.end() ? &found->second : nullptr;
}

int64_t Node::getOutputCount(StringRef name, int64_t least) {
  int64_t count = getInt(name);
  if (count < least || count > kMaxOutputs)
    b.fail("attribute " + quote(name) + " is " + Twine(count) +
           ", which is not in [" + Twine(least) + ", " + Twine(kMaxOutputs) +
           "]");
  return count;
}

bool Node::getFlag(StringRef name, bool fallback) {
  const NodeAttribute *attr = take(name, AttrValue::Bool, false);
  return attr ? attr->integers.back() != 0 : fallback;
}

PartialShape Node::getShape(StringRef name) {
  const auto *attr = take<AttrValue>(name, AttrValue::Shape, true);
  return attr ? attr->shapes.back() : PartialShape();
}

bool Node::hasType(StringRef name, int64_t dataType) const {
  const AttrValue *attr = def.findAttr(name, AttrValue::Type);
  return attr && attr->integers.back() == dataType;
}

const TensorProto *Node::getTensor(StringRef name) {
  const auto *attr = take<AttrValue>(name, AttrValue::Tensor, true);
  if (!attr)
    return nullptr;
  const TensorProto &tensor = attr->tensors.back();
  if (convertDataType(tensor.dataType))
    return &tensor;
  refuse("element type " + getDataTypeName(tensor.dataType));
  return nullptr;
}

Type Node::getType(StringRef name, std::optional<ElementType> fallback) {
  std::optional<ElementType> type = fallback;
  if (const NodeAttribute *attr = take(name, AttrValue::Type, !fallback)) {
    type = convertDataType(attr->integers.back());
    if (!type)
      refuse("element type " + getDataTypeName(attr->integers.back()));
  }
  return type ? getMlirType(b.getContext(), *type) : Type();
}

const FunctionDef *Node::getFunction(StringRef name) {
  const NodeAttribute *attr = take(name, AttrValue::Function, true);
  return attr ? scope.findFunction(attr->strings.back()) : nullptr;
}

SmallVector<const FunctionDef *> Node::getFunctions(StringRef name) {
  const NodeAttribute *attr =
      take(name, AttrValue::Function, true, /*isList=*/true);
  if (!attr || attr->kind == AttrValue::Empty) {
    b.fail("attribute " + quote(name) + " names no function");
    return {};
  }
  return llvm::map_to_vector(attr->strings, [&](StringRef function) {
    return scope.findFunction(function);
  });
}

bool Node::hasChannelsLast() {
  return getChoice<bool>("data_format", {{"NHWC", true}, {"NCHW", false}});
}

void Node::checkAttrs() {
  for (const auto &[name, attr] : def.attrs) {
    // An underscore marks a note for TensorFlow's runtime. `N` counts inputs.
    if (isTaken(name) || name.starts_with("_") || name == "N")
      continue;
    if (attr.kind != AttrValue::Type) {
      refuse("attribute " + quote(name));
      continue;
    }
    // Where a list or a variable comes from, it has been judged.
    for (int64_t type : attr.integers)
      if (!convertDataType(type) && type != kVariant && type != kResource)
        refuse("element type " + getDataTypeName(type));
  }
}

void Node::checkKinds(size_t numLists, size_t count) {
  if (b.hasFailed())
    return;
  for (auto [index, input] : llvm::enumerate(inputs.take_front(count))) {
    if (!input)
      b.fail(describeInput(index) + " is a string");
    else if (isList(input) && index >= numLists)
      refuse("a tensor list");
    else if (!isList(input) && index < numLists)
      b.fail(describeInput(index) + " must be a tensor list");
  }
}

bool Node::takeInputs(size_t count, size_t numLists) {
  checkAttrs();
  if (inputs.size() != count)
    b.fail("has " + Twine(inputs.size()) + " inputs, but takes " +
           Twine(count));
  checkKinds(numLists, count);
  return !b.hasFailed();
}

bool Node::takeAtLeast(size_t count) {
  return takeInputs(std::max(count, inputs.size()));
}

bool Node::takeAnything(size_t numTensors) {
  checkAttrs();
  if (inputs.size() < numTensors)
    b.fail("has " + Twine(inputs.size()) + " inputs, but takes at least " +
           Twine(numTensors));
  checkKinds(0, numTensors);
  return !b.hasFailed();
}

std::string Node::describeInput(size_t index) const {
  return "input " + quote(def.inputs[index]);
}

Value Node::getInput(size_t index, int64_t rank) {
  if (getRank(inputs[index]) != rank)
    b.fail(describeInput(index) + " must have rank " + Twine(rank) +
           ", but has rank " + Twine(getRank(inputs[index])));
  return b.hasFailed() ? Value() : inputs[index];
}

std::string Node::getText(size_t index) const {
  return scope.findText(def.inputs[index]);
}

Value Node::getIntegers(size_t index, int64_t maxRank) {
  Value input = inputs[index];
  if (getRank(input) > maxRank)
    return getInput(index, maxRank);
  Type type = getElementTypeOrSelf(input);
  if (!type.isInteger() || type.isInteger(1))
    return b.fail(describeInput(index) + " must hold integers, but holds " +
                  getName(*getElementType(type)));
  if (b.hasFailed())
    return {};
  return type.isSignlessInteger()
             ? input
             : castTo(b, input, b.getOpBuilder().getI64Type());
}

/// Each entry of a list is read on its own, and a few bytes can claim billions.
static void limitLength(GraphBuilder &b, int64_t count, const Twine &list) {
  if (count > kMaxListLength)
    b.fail(list + " has " + Twine(count) +
           " entries, but the limit on ranks is " + Twine(kMaxRank));
}

Shape Node::getSizes(size_t index, std::optional<size_t> length) {
  Value list = getIntegers(index, 1);
  if (!list)
    return {};
  Size found = multiplyAll(b.getShape(list));
  int64_t count =
      length
          ? int64_t(*length)
          : b.getConstantSize(found, "the length of " + describeInput(index));
  if (found.getConstant() && !found.is(count))
    b.fail(describeInput(index) + " has " + Twine(*found.getConstant()) +
           " entries, but needs " + Twine(count));
  if (!length)
    limitLength(b, count, describeInput(index));
  return getSizeEntries(b, reshape(b, list, {count}));
}

std::pair<Shape, Shape> Node::getMargins(size_t index, size_t rows) {
  getInput(index, 2);
  Value matrix = getIntegers(index, 2);
  if (!matrix)
    return {};
  Shape shape = b.getShape(matrix);
  Size count = static_cast<int64_t>(rows);
  b.require(shape[0] == count && shape[1] == 2,
            "needs {} x 2 amounts, but has {} x {}",
            {count, shape[0], shape[1]});
  std::pair<Shape, Shape> columns;
  for (auto [position, amount] :
       llvm::enumerate(getSizeEntries(b, reshape(b, matrix, {count, 2})))) {
    if (!b.getSizeTable().isNonNegative(amount))
      b.require(amount >= 0, "amount {} is negative", {amount});
    (position % 2 == 0 ? columns.first : columns.second).push_back(amount);
  }
  return columns;
}

Size Node::getSize(size_t index) {
  Shape entries = getSizes(index, 1);
  return entries.empty() ? Size() : entries.front();
}

SmallVector<int64_t> Node::getAxes(size_t index) {
  Value list = getIntegers(index, 1);
  if (list)
    limitLength(b, multiplyAll(b.getShape(list)).getConstant().value_or(0),
                describeInput(index));
  return getConstantEntries(b, list, describeInput(index));
}

int64_t Node::getAxis(size_t index) {
  SmallVector<int64_t> axes = getAxes(index);
  if (axes.size() == 1)
    return axes.front();
  b.fail(describeInput(index) + " must be one axis, but has " +
         Twine(axes.size()) + " entries");
  return 0;
}

Values Node::call(const FunctionDef &function, ArrayRef<Value> arguments) {
  if (b.hasFailed())
    return {};
  SmallVector<std::string> texts;
  for (StringRef edge : ArrayRef(def.inputs).take_back(arguments.size()))
    texts.push_back(scope.findText(edge));
  Values results = scope.call(function, arguments, texts);
  scope.setSource(def);
  return results;
}

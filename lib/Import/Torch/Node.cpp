// Reads a node's arguments.

#include "Node.h"

#include "tensor-opt/Dialect/Tx/IR/Constants.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::torch;
namespace json = llvm::json;

/// JSON has no infinities and no NaN, so a float travels as its text.
static std::optional<double> readFloat(const json::Value &argument) {
  const json::Object *object = argument.getAsObject();
  std::optional<StringRef> text =
      object ? object->getString("float") : std::nullopt;
  double value = 0;
  if (!text || text->getAsDouble(value))
    return std::nullopt;
  return value;
}

Value torch::resolve(GraphBuilder &b, const Scope &scope,
                     const json::Value &argument) {
  OpBuilder &builder = b.getOpBuilder();
  if (std::optional<bool> flag = argument.getAsBoolean())
    return b.getScalar(builder.getI1Type(), *flag);
  if (std::optional<int64_t> integer = argument.getAsInteger())
    return b.getConstant(Tensor::scalar(ElementType::I64, *integer));
  if (std::optional<double> number = readFloat(argument))
    return b.getScalar(builder.getF64Type(), *number);

  if (const json::Object *object = argument.getAsObject()) {
    auto found = scope.values.find(object->getString("node").value_or(""));
    auto index = static_cast<size_t>(object->getInteger("result").value_or(0));
    if (found != scope.values.end() && index < found->second.size())
      return found->second[index];
    if (std::optional<StringRef> text = object->getString("unsupported"))
      return b.fail("the value " + escape(*text) + " is not supported");
  }
  return b.fail(llvm::formatv("{0} is no tensor and no number", argument));
}

std::optional<ElementType> torch::parseElementType(StringRef name) {
  for (int code : llvm::seq_inclusive(0, static_cast<int>(ElementType::F64)))
    if (auto type = static_cast<ElementType>(code); getName(type) == name)
      return type;
  return std::nullopt;
}

Size torch::getDim(GraphBuilder &b, Value tensor, int64_t axis) {
  if (!b.hasFailed())
    axis = wrapAxis(b, axis, getRank(tensor));
  return b.hasFailed() ? Size(0) : b.getShape(tensor)[axis];
}

bool torch::requireRank(GraphBuilder &b, Value tensor, StringRef what,
                        ArrayRef<int64_t> ranks) {
  if (!b.hasFailed() && !llvm::is_contained(ranks, getRank(tensor)))
    b.fail(llvm::formatv("{0} has rank {1}, but needs {2:$[ or ]}", what,
                         getRank(tensor), llvm::iterator_range(ranks)));
  return !b.hasFailed();
}

Type Node::getResultType() const {
  return results.empty() ? getElementTypeOrSelf(fallback)
                         : results.front().elementType;
}

int64_t Node::getResultRank() const {
  return results.empty() ? 0 : std::ssize(results.front().shape);
}

bool Node::has(StringRef name) const {
  const json::Value *argument = arguments.get(name);
  return argument && argument->kind() != json::Value::Null;
}

bool Node::isList(StringRef name) const { return arguments.getArray(name); }

void Node::ignore(ArrayRef<StringRef> names) { taken.insert_range(names); }

const json::Value *Node::take(StringRef name) {
  taken.insert(name);
  return has(name) ? arguments.get(name) : nullptr;
}

ArrayRef<json::Value> Node::takeList(StringRef name) {
  const json::Value *argument = take(name);
  if (!argument)
    return {};
  if (const json::Array *list = argument->getAsArray())
    return {list->data(), list->size()};
  return *argument;
}

Value Node::failOn(StringRef name, StringRef expected) {
  b.fail("argument " + quote(name) + " must be " + expected);
  return fallback;
}

void Node::refuseUnread() {
  for (StringRef name : llvm::make_first_range(arguments))
    if (has(name) && !taken.contains(name))
      refuse("argument " + quote(name));
}

Value Node::getTensor(StringRef name) {
  const json::Value *argument = take(name);
  Value tensor = argument ? resolve(b, scope, *argument) : Value();
  return tensor ? tensor : failOn(name, "a tensor or a number");
}

Value Node::getRanked(StringRef name) {
  Value tensor = getTensor(name);
  Value vector = getRank(tensor) == 0 ? reshape(b, tensor, Size(1)) : Value();
  return vector ? vector : tensor;
}

Value Node::getBooleans(StringRef name) {
  Value booleans = castTo(b, getTensor(name), b.getOpBuilder().getI1Type());
  return booleans ? booleans : fallback;
}

/// ATen lets a negative number wrap around an unsigned type once.
static bool overflows(double number, Type type) {
  if (!type.isInteger() || type.isInteger(1) || type.isInteger(64))
    return false;
  auto width = static_cast<int>(type.getIntOrFloatBitWidth());
  if (type.isUnsignedInteger())
    return std::abs(number) >= std::ldexp(1, width);
  double limit = std::ldexp(1, width - 1);
  return number >= limit || number <= -limit - 1;
}

Value Node::getElements(StringRef name) {
  std::optional<double> number = getLiteral(name);
  if (number && overflows(*number, getResultType()))
    b.fail(llvm::formatv("argument {0} is {1:F0}, which overflows {2}",
                         quote(name), *number, getResultType()));
  Value elements = castTo(b, getTensor(name), getResultType());
  return elements ? elements : fallback;
}

SmallVector<Value> Node::getTensors(StringRef name, bool allowNone) {
  return llvm::map_to_vector(takeList(name), [&](const json::Value &entry) {
    if (allowNone && entry.kind() == json::Value::Null)
      return Value();
    Value tensor = resolve(b, scope, entry);
    return tensor ? tensor : fallback;
  });
}

Type Node::getComputeType() const {
  Type type = getResultType();
  if (type.isF16() || type.isBF16())
    return b.getOpBuilder().getF32Type();
  return type.isInteger(1) ? b.getOpBuilder().getI64Type() : type;
}

Value Node::getOperand(StringRef name) {
  Value promoted = castTo(b, getTensor(name), getResultType());
  Value operand = castTo(b, promoted, getComputeType());
  return operand ? operand : fallback;
}

Value Node::getFactor(StringRef name) {
  Value tensor = getTensor(name);
  if (getRank(tensor) > 0 || !isa<FloatType>(getResultType()))
    return getOperand(name);
  Value factor = castTo(b, tensor, getComputeType());
  return factor ? factor : fallback;
}

Size Node::toSize(StringRef name, const json::Value &argument) {
  if (std::optional<int64_t> integer = argument.getAsInteger())
    return *integer;
  Value tensor = resolve(b, scope, argument);
  if (tensor && holdsFloats(tensor))
    failOn(name, "an integer");
  return tx::getSize(b, reshape(b, tensor, {}));
}

Size Node::getSize(StringRef name, std::optional<Size> otherwise) {
  if (const json::Value *argument = take(name))
    return toSize(name, *argument);
  if (!otherwise)
    failOn(name, "an integer");
  return otherwise.value_or(0);
}

int64_t Node::getInt(StringRef name, std::optional<int64_t> otherwise) {
  return b.getConstantSize(getSize(name, otherwise), "argument " + quote(name));
}

Shape Node::getSizes(StringRef name) {
  return llvm::map_to_vector<4>(takeList(name), [&](const json::Value &entry) {
    return toSize(name, entry);
  });
}

SmallVector<int64_t> Node::getInts(StringRef name) {
  return llvm::map_to_vector(getSizes(name), [&](Size size) {
    return b.getConstantSize(size, "argument " + quote(name));
  });
}

int64_t Node::getAxis(StringRef name, Value tensor) {
  int64_t axis = getInt(name);
  return wrapAxis(b, axis, tensor ? getRank(tensor) : 0);
}

bool Node::getFlag(StringRef name) {
  std::optional<double> value = getLiteral(name);
  if (has(name) && !value)
    failOn(name, "a constant");
  return value.value_or(0) != 0;
}

std::optional<double> Node::getLiteral(StringRef name) {
  const json::Value *argument = take(name);
  if (!argument)
    return std::nullopt;
  if (std::optional<bool> flag = argument->getAsBoolean())
    return *flag;
  std::optional<double> number = argument->getAsNumber();
  return number ? number : readFloat(*argument);
}

double Node::getConstant(StringRef name) {
  std::optional<double> value = getLiteral(name);
  if (!value)
    refuse("argument " + quote(name) + " computed at run time");
  return value.value_or(1);
}

StringRef Node::getString(StringRef name) {
  std::optional<StringRef> text = arguments.getString(name);
  if (take(name) && !text)
    failOn(name, "a string");
  return text.value_or("");
}

Type Node::getElementType(StringRef name) {
  std::optional<ElementType> type = parseElementType(getString(name));
  return type ? getMlirType(b.getContext(), *type)
              : getElementTypeOrSelf(failOn(name, "an element type"));
}

const json::Object *Node::getGraph(StringRef name) {
  take(name);
  const json::Object *graph = arguments.getObject(name);
  if (!graph)
    failOn(name, "a graph");
  return graph;
}

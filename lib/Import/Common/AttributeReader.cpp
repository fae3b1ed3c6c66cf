// Reads attributes of the kinds that both formats have.

#include "AttributeReader.h"

using namespace mlir;
using namespace mlir::tx;

static std::string describeKind(NodeAttribute::Kind kind, bool isList) {
  static constexpr StringLiteral kNouns[] = {
      "",      "integer", "float",         "boolean", "string",  "type",
      "shape", "tensor",  "sparse tensor", "graph",   "function"};
  static_assert(std::size(kNouns) == NodeAttribute::Other);
  if (isList)
    return ("a list of " + kNouns[kind] + "s").str();
  return ((kind == NodeAttribute::Int ? "an " : "a ") + kNouns[kind]).str();
}

const NodeAttribute *AttributeReader::takeChecked(StringRef name,
                                                  NodeAttribute::Kind kind,
                                                  bool isRequired,
                                                  bool isList) {
  taken.insert(name);
  const NodeAttribute *attr = find(name);
  if (attr && attr->holds(kind, isList))
    return attr;
  if (attr)
    b.fail("attribute " + quote(name) + " must be " +
           describeKind(kind, isList));
  else if (isRequired)
    b.fail("attribute " + quote(name) + " is missing");
  return nullptr;
}

int64_t AttributeReader::getInt(StringRef name,
                                std::optional<int64_t> fallback) {
  const NodeAttribute *attr = take(name, NodeAttribute::Int, !fallback);
  return attr ? attr->integers.back() : fallback.value_or(0);
}

float AttributeReader::getFloat(StringRef name, std::optional<float> fallback) {
  const NodeAttribute *attr = take(name, NodeAttribute::Float, !fallback);
  return attr ? attr->floats.back() : fallback.value_or(0);
}

StringRef AttributeReader::getString(StringRef name) {
  const NodeAttribute *attr = take(name, NodeAttribute::String, true);
  return attr ? attr->strings.back() : StringRef();
}

ArrayRef<int64_t> AttributeReader::getInts(StringRef name, bool isRequired) {
  const NodeAttribute *attr =
      take(name, NodeAttribute::Int, isRequired, /*isList=*/true);
  return attr ? ArrayRef(attr->integers) : ArrayRef<int64_t>();
}

ArrayRef<float> AttributeReader::getFloats(StringRef name) {
  const NodeAttribute *attr =
      take(name, NodeAttribute::Float, true, /*isList=*/true);
  return attr ? ArrayRef(attr->floats) : ArrayRef<float>();
}

std::optional<SmallVector<int64_t>>
AttributeReader::getOptionalInts(StringRef name) {
  if (!hasAttr(name))
    return std::nullopt;
  return llvm::to_vector(getInts(name));
}

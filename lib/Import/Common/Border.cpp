// Widens the types that cross a region's border, and converts values to them.

#include "Border.h"

#include "ListParts.h"
#include "SmallTensors.h"
#include "TensorLists.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::tx;

/// Counters and conditions cross as scalars, so that sizes can follow them.
static bool crossesAsScalar(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && tensor.getRank() == 0 &&
         tensor.getElementType().isSignlessInteger();
}

/// What two types of one rank have in common. Null is a storage without a rank,
/// whose length is not known either.
static Type widen(Type lhs, Type rhs) {
  if (lhs == rhs)
    return lhs;
  auto type = cast<RankedTensorType>(lhs ? lhs : rhs);
  SmallVector<int64_t> shape(type.getShape());
  if (!lhs || !rhs) {
    shape.front() = ShapedType::kDynamic;
    return type.clone(shape);
  }
  for (auto [size, other] :
       llvm::zip_equal(shape, cast<RankedTensorType>(rhs).getShape()))
    if (size != other)
      size = ShapedType::kDynamic;
  return type.clone(shape);
}

static bool canWiden(Type lhs, Type rhs) {
  auto left = dyn_cast<RankedTensorType>(lhs);
  auto right = dyn_cast<RankedTensorType>(rhs);
  return lhs == rhs || (left && right && left.getRank() == right.getRank() &&
                        left.getElementType() == right.getElementType());
}

/// What both sides of a border must agree on. `type` is the tensor's, or the
/// list's storage's.
static std::string describe(Value value, Type type) {
  auto list = dyn_cast<TupleType>(value.getType());
  Type element = list ? list.getType(0) : getElementTypeOrSelf(value);
  if (!type)
    return llvm::formatv("a list of {0}", element);
  int64_t rank = cast<RankedTensorType>(type).getRank();
  return list ? llvm::formatv("a list of {0} items of rank {1}", element,
                              rank - 1)
                    .str()
              : llvm::formatv("a tensor of {0} of rank {1}", element, rank)
                    .str();
}

static Values getParts(ArrayRef<Value> values) {
  Values parts;
  for (Value value : values)
    llvm::append_range(parts,
                       isList(value) ? getListParts(value) : Values{value});
  return parts;
}

Border::Border(GraphBuilder &b, ArrayRef<Value> values)
    : b(b), first(values), firstParts(getParts(values)),
      types(firstParts.size()) {}

Values Border::join(ArrayRef<Value> parts) {
  Values values;
  for (Value like : first) {
    size_t count = isList(like) ? ListPartCount : 1;
    ArrayRef<Value> own = parts.take_front(count);
    parts = parts.drop_front(count);
    values.push_back(isList(like) ? packList(b, like.getType(), own)
                                  : own.front());
  }
  return values;
}

Type Border::getType(size_t part) const {
  return types[part] || !firstParts[part] ? types[part]
                                          : firstParts[part].getType();
}

bool Border::admit(ArrayRef<Value> values, StringRef noun, StringRef here,
                   StringRef there) {
  if (values.size() != first.size()) {
    b.fail(llvm::formatv("there are {0} {1}s {2} and {3} {4}", first.size(),
                         noun, here, values.size(), there));
    return false;
  }
  SmallVector<Type> before = types;
  size_t part = 0;
  for (auto [number, ours, theirs] : llvm::enumerate(first, values)) {
    Values parts = getParts(theirs);
    Type known = getType(isList(ours) ? part + Storage : part);
    Type given = parts.back() ? parts.back().getType() : Type();
    if (((isList(ours) || isList(theirs)) &&
         ours.getType() != theirs.getType()) ||
        (known && given && !canWiden(known, given))) {
      b.fail(llvm::formatv("{0} {1} is {2} {3} and {4} {5}; ranks and element "
                           "types must be equal",
                           noun, number, describe(ours, known), here,
                           describe(theirs, given), there));
      return false;
    }
    for (Value value : parts) {
      if (value != firstParts[part])
        types[part] = widen(getType(part), value ? value.getType() : Type());
      ++part;
    }
  }
  return types != before;
}

void Border::admitFrom(Block &block) {
  for (auto [part, type] : llvm::zip_equal(firstParts, types))
    if (part && part.getParentBlock() == &block)
      type = part.getType();
}

void Border::admitAnyLength() {
  size_t part = 0;
  for (Value value : first) {
    if (isList(value)) {
      types[part + Length] = getType(part + Length);
      types[part + Storage] = widen(getType(part + Storage), {});
    }
    part += isList(value) ? ListPartCount : 1;
  }
}

void Border::recall(ArrayRef<Type> earlier) {
  for (auto [part, type] : llvm::enumerate(earlier))
    if (Type known = getType(part); type && (!known || canWiden(known, type)))
      types[part] = widen(known, type);
}

SmallVector<Type> Border::getCrossingTypes() const {
  SmallVector<Type> crossing;
  for (Type type : types)
    if (type)
      crossing.push_back(crossesAsScalar(type) ? getElementTypeOrSelf(type)
                                               : type);
  return crossing;
}

/// For a list whose rank another path decides.
Value Border::getStorage(Value length, Type type) {
  auto tensor = cast<RankedTensorType>(type);
  Shape shape = getLeastShape(tensor.getShape());
  shape.front() = b.getSizeBuilder().get(length);
  return createZeros(b, tensor.getElementType(), shape);
}

static Value convert(GraphBuilder &b, Value value, Type type) {
  if (b.hasFailed())
    return {};
  if (crossesAsScalar(type))
    return materializeEntry(b, getEntries(b, value).front());
  if (value.getType() == type)
    return value;
  return tensor::CastOp::create(b.getOpBuilder(), b.getLoc(), type, value);
}

Values Border::send(ArrayRef<Value> values) {
  Values parts = getParts(values);
  Values operands;
  for (auto [part, value, type] : llvm::enumerate(parts, types))
    if (type)
      operands.push_back(convert(
          b, value ? value : getStorage(parts[part - Storage + Length], type),
          type));
  return operands;
}

Values Border::sendAnything() {
  return llvm::map_to_vector(getCrossingTypes(), [&](Type type) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    if (!tensor)
      return materializeEntry(b, b.getOpBuilder().getZeroAttr(type));
    return convert(b,
                   createZeros(b, tensor.getElementType(),
                               getLeastShape(tensor.getShape())),
                   type);
  });
}

Values Border::receive(ValueRange crossed) {
  Values parts = firstParts;
  auto next = crossed.begin();
  for (auto [part, type] : llvm::zip_equal(parts, types))
    if (type)
      part = crossesAsScalar(type) ? getScalarTensor(b, *next++) : *next++;
  for (Value &part : parts)
    if (part)
      part = b.getSizeTable().getLeader(part);
  return join(parts);
}

Values Border::rankLists() {
  Values parts = firstParts;
  for (auto [part, type] : llvm::enumerate(types))
    if (type && !parts[part])
      parts[part] = getStorage(parts[part - Storage + Length], type);
  return b.hasFailed() ? Values() : join(parts);
}

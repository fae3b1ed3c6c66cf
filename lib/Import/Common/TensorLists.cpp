// Tensor lists, as a tensor that doubles when it is full.

#include "TensorLists.h"

#include "Compositions.h"
#include "ControlFlow.h"
#include "ListParts.h"
#include "SmallTensors.h"

using namespace mlir;
using namespace mlir::tx;

bool tx::isList(Value value) {
  return value && isa<TupleType>(value.getType());
}

Value tx::packList(GraphBuilder &b, Type listType, ArrayRef<Value> parts) {
  auto op = UnrealizedConversionCastOp::create(
      b.getOpBuilder(), b.getLoc(), listType,
      parts[Storage] ? parts : parts.drop_back());
  return b.getSizeTable().getLeader(op.getResult(0));
}

Values tx::getListParts(Value list) {
  Values parts(list.getDefiningOp()->getOperands());
  parts.resize(ListPartCount);
  return parts;
}

Shape tx::getLeastShape(ArrayRef<int64_t> shape) {
  return llvm::map_to_vector<4>(shape, [](int64_t size) {
    return Size(ShapedType::isDynamic(size) ? 0 : size);
  });
}

Value tx::createZeros(GraphBuilder &b, Type elementType, ArrayRef<Size> shape) {
  return broadcastTo(b, b.getScalar(elementType, 0), shape);
}

namespace {
struct List {
  Type elementType;
  Size length;
  Condition isShaped;
  Value storage;
};
} // namespace

static Value pack(GraphBuilder &b, const List &list) {
  if (b.hasFailed())
    return {};
  SizeBuilder &sizes = b.getSizeBuilder();
  return packList(b, TupleType::get(b.getContext(), list.elementType),
                  {sizes.materialize(list.length),
                   sizes.materialize(list.isShaped), list.storage});
}

static std::optional<List> unpack(GraphBuilder &b, Value value) {
  if (!isList(value))
    b.fail("expected a list, but got a tensor");
  if (b.hasFailed())
    return std::nullopt;
  Values parts = getListParts(value);
  SizeBuilder &sizes = b.getSizeBuilder();
  std::optional<int64_t> isShaped = getConstantIntValue(parts[IsShaped]);
  return List{
      cast<TupleType>(value.getType()).getType(0), sizes.get(parts[Length]),
      isShaped ? Condition(*isShaped != 0) : Condition(sizes, parts[IsShaped]),
      parts[Storage]};
}

static Value createStorage(GraphBuilder &b, Type elementType, Size count,
                           Shape itemShape) {
  itemShape.insert(itemShape.begin(), count);
  return createZeros(b, elementType, itemShape);
}

Value tx::reserveList(GraphBuilder &b, Type elementType, Size length,
                      std::optional<ArrayRef<int64_t>> itemShape) {
  if (!b.getSizeTable().isNonNegative(length))
    b.require(length >= 0, "a list cannot have {} items", {length});
  if (!itemShape)
    return pack(b, {elementType, length, false, {}});
  return pack(
      b, {elementType, length, ShapedType::isStaticShape(*itemShape),
          createStorage(b, elementType, length, getLeastShape(*itemShape))});
}

Value tx::listFromTensor(GraphBuilder &b, Value tensor) {
  if (b.hasFailed())
    return {};
  if (isList(tensor) || getRank(tensor) == 0)
    return b.fail("only a tensor of rank 1 or more has items for a list");
  return pack(b, {getElementTypeOrSelf(tensor), b.getShape(tensor).front(),
                  true, tensor});
}

Value tx::stackList(GraphBuilder &b, Value list) {
  std::optional<List> parts = unpack(b, list);
  if (!parts)
    return {};
  if (parts->storage)
    return sliceAxis(b, parts->storage, 0, 0, parts->length);
  b.require(parts->length == 0,
            "none of the list's {} items is set, so their shape is unknown",
            {parts->length});
  return createStorage(b, parts->elementType, 0, {});
}

Size tx::getListLength(GraphBuilder &b, Value list) {
  std::optional<List> parts = unpack(b, list);
  return parts ? parts->length : Size();
}

static void checkIndex(GraphBuilder &b, const List &list, Size index) {
  Condition isNonNegative = index >= 0;
  b.require(isNonNegative && index < list.length,
            "index {} is out of range for a list of {} items",
            {index, list.length});
}

Value tx::getItem(GraphBuilder &b, Value list, Size index) {
  std::optional<List> parts = unpack(b, list);
  if (!parts)
    return {};
  checkIndex(b, *parts, index);
  b.require(parts->isShaped,
            "none of the list's items is set, so their shape is unknown");
  if (!parts->storage)
    return b.fail("the rank of the list's items is unknown");
  return takeAt(b, parts->storage, 0, index);
}

/// `tensor`, or else what `replace` builds.
static Value keepIf(GraphBuilder &b, Condition condition, Value tensor,
                    function_ref<Value()> replace) {
  Values results = branch(
      b, getScalarTensor(b, toEntry(b, condition)),
      [&] { return Values{tensor}; }, [&] { return Values{replace()}; });
  return results.empty() ? Value() : results.front();
}

/// The list's storage, with the sizes of `item` if that is the first to be set.
static Value fitStorage(GraphBuilder &b, const List &list, Value item) {
  if (b.hasFailed())
    return {};
  if (isList(item))
    return b.fail("a list cannot hold lists");
  if (getElementTypeOrSelf(item) != list.elementType)
    return b.fail("the item's element type differs from the list's");
  Shape shape = b.getShape(item);
  if (!list.storage || list.isShaped.is(false))
    return createStorage(b, list.elementType, list.length, shape);

  Shape stored = b.getShape(list.storage);
  if (stored.size() != shape.size() + 1)
    return b.fail("the item has rank " + Twine(shape.size()) +
                  ", but the list's items have rank " +
                  Twine(stored.size() - 1));
  Condition fits = true;
  for (auto [axis, size, expected] :
       llvm::enumerate(shape, ArrayRef(stored).drop_front())) {
    Condition isEqual = size == expected;
    if (!isEqual.is(true))
      b.require(isEqual || select(list.isShaped, 1, 0) == 0,
                "the item has size {} on axis " + Twine(axis) +
                    ", but the list's items have {}",
                {size, expected});
    fits = fits && isEqual;
  }
  return keepIf(
      b, list.isShaped.is(true) ? list.isShaped : fits, list.storage, [&] {
        return createStorage(b, list.elementType, stored.front(), shape);
      });
}

/// `list` with `item` at `index`, for which its storage has room.
static Value store(GraphBuilder &b, List list, Size index, Value item) {
  Value storage = fitStorage(b, list, item);
  Value update = unsqueeze(b, item, 0);
  if (b.hasFailed())
    return {};
  Shape starts(getRank(update), 0);
  starts.front() = index;
  list.isShaped = true;
  list.storage = b.create<InsertSliceOp>(storage, update, b.getMixed(starts),
                                         b.getMixed(Shape(starts.size(), 1)));
  return pack(b, list);
}

Value tx::setItem(GraphBuilder &b, Value list, Size index, Value item) {
  std::optional<List> parts = unpack(b, list);
  if (!parts)
    return {};
  checkIndex(b, *parts, index);
  return store(b, *parts, index, item);
}

Value tx::appendItem(GraphBuilder &b, Value list, Value item) {
  std::optional<List> parts = unpack(b, list);
  if (!parts)
    return {};
  Size index = parts->length;
  parts->length = index + 1;
  if (Value storage = parts->storage) {
    Size capacity = b.getShape(storage).front();
    parts->storage = keepIf(b, index < capacity, storage, [&] {
      Shape none(getRank(storage), 0);
      Shape room = none;
      room.front() = max(capacity, 1);
      return b.create<PadOp>(storage, b.getMixed(none), b.getMixed(room),
                             PadMode::Constant, scalarLike(b, storage, 0));
    });
  }
  return store(b, *parts, index, item);
}

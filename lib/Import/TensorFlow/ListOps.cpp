// The tensor lists of `tf.map_fn` and `tf.TensorArray`.

#include "Import/Common/TensorLists.h"
#include "Node.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::tf;

/// As much of an `element_shape` as is constant. A scalar leaves the rank open.
static PartialShape readItemShape(GraphBuilder &b, Node &node, size_t index) {
  auto type = cast<RankedTensorType>(node.getInput(index).getType());
  if (type.getRank() == 0 || !type.hasStaticShape())
    return std::nullopt;
  return llvm::map_to_vector(node.getSizes(index), [](Size size) {
    return size.is(-1) ? ShapedType::kDynamic
                       : size.getConstant().value_or(ShapedType::kDynamic);
  });
}

static Value reserve(GraphBuilder &b, Node &node, Type type, Size length) {
  PartialShape shape = readItemShape(b, node, 0);
  return shape ? reserveList(b, type, length, ArrayRef(*shape))
               : reserveList(b, type, length);
}

static Values convertReserve(GraphBuilder &b, Node &node) {
  Type type = node.getType("element_dtype");
  if (!node.takeInputs(2))
    return {};
  return {reserve(b, node, type, node.getSize(1))};
}

static Values convertEmpty(GraphBuilder &b, Node &node) {
  Type type = node.getType("element_dtype");
  if (!node.takeInputs(2))
    return {};
  if (!node.getSize(1).is(-1))
    node.refuse("max_num_elements");
  return {reserve(b, node, type, 0)};
}

static Values convertFromTensor(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(2))
    return {};
  return {listFromTensor(b, node.getInput(0))};
}

/// Stacks input 0, whose items have the `element_shape` of input `index`. That
/// is all that an empty list knows of them.
static Value stackItems(GraphBuilder &b, Node &node, size_t index) {
  Value stacked = stackList(b, node.getInput(0));
  if (b.hasFailed() || getRank(node.getInput(index)) == 0)
    return stacked;
  Shape declared = node.getSizes(index);
  if (b.hasFailed())
    return {};
  Shape shape = b.getShape(stacked);
  if (shape.size() == 1)
    shape.resize(declared.size() + 1, 0);
  if (shape.size() != declared.size() + 1)
    return b.fail("the items have rank " + Twine(shape.size() - 1) +
                  ", but must have rank " + Twine(declared.size()));
  for (auto [size, wanted] : llvm::zip(llvm::drop_begin(shape), declared)) {
    b.require(wanted == -1 || size == wanted || shape.front() == 0,
              "the items have size {}, but must have size {}", {size, wanted});
    size = select(wanted == -1, size, wanted);
  }
  return reshape(b, stacked, shape);
}

static Values convertStack(GraphBuilder &b, Node &node) {
  int64_t count = node.getInt("num_elements", -1);
  if (!node.takeInputs(2, /*numLists=*/1))
    return {};
  Value stacked = stackItems(b, node, 1);
  if (b.hasFailed() || count == -1)
    return {stacked};
  Shape shape = b.getShape(stacked);
  b.require(shape.front() == count, "the list has {} items, but needs {}",
            {shape.front(), count});
  shape.front() = count;
  return {reshape(b, stacked, shape)};
}

static Values convertListConcat(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(3, /*numLists=*/1))
    return {};
  if (!multiplyAll(b.getShape(node.getInput(2))).is(0))
    node.refuse("leading_dims");
  Value stacked = stackItems(b, node, 1);
  if (b.hasFailed())
    return {};
  if (getRank(stacked) == 1)
    return {b.fail("the items must have rank 1 or more")};
  Shape shape = b.getShape(stacked);
  Value lengths = broadcastTo(b, getSizeTensor(b, shape[1], {}), shape[0]);
  shape[1] = shape[0] * shape[1];
  return {reshape(b, stacked, ArrayRef(shape).drop_front()), lengths};
}

static Values convertLength(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(1, /*numLists=*/1))
    return {};
  return {castSize(b, getListLength(b, node.getInput(0)),
                   b.getOpBuilder().getI32Type())};
}

static Values convertGetItem(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(3, /*numLists=*/1))
    return {};
  return {getItem(b, node.getInput(0), node.getSize(1))};
}

static Values convertListGather(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(3, /*numLists=*/1))
    return {};
  Value items = stackItems(b, node, 2);
  return {b.create<GatherOp>(items, node.getInput(1, 1), /*axis=*/int64_t(0))};
}

/// Appends zeros like `item` until the list has a place at `index`.
static Value growList(GraphBuilder &b, Value list, Size index, Value item) {
  Value zeros = fullLike(b, item, 0);
  auto isShort = [&](ArrayRef<Value> state) {
    return getScalarTensor(b, toEntry(b, getListLength(b, state[0]) <= index));
  };
  Values grown = loop(b, list, isShort, [&](ArrayRef<Value> state) {
    return Values{appendItem(b, state[0], zeros)};
  });
  return grown.empty() ? Value() : grown.front();
}

static Values convertSetItem(GraphBuilder &b, Node &node) {
  bool grows = node.getFlag("resize_if_index_out_of_bounds");
  if (!node.takeInputs(3, /*numLists=*/1))
    return {};
  Value list = node.getInput(0);
  Size index = node.getSize(1);
  Value item = node.getInput(2);
  if (grows)
    list = growList(b, list, index, item);
  return {setItem(b, list, index, item)};
}

static Values convertScatter(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(3, /*numLists=*/1))
    return {};
  Value items = listFromTensor(b, node.getInput(1));
  Value indices = node.getInput(2, 1);
  Size count = getListLength(b, items);
  if (b.hasFailed())
    return {};
  Size numIndices = b.getShape(indices).front();
  b.require(numIndices == count, "there are {} indices for {} items",
            {numIndices, count});
  // The state is the list, and how many items have been set.
  auto goesOn = [&](ArrayRef<Value> state) {
    return getScalarTensor(b, toEntry(b, getSize(b, state[1]) < count));
  };
  auto setNext = [&](ArrayRef<Value> state) -> Values {
    Size position = getSize(b, state[1]);
    Size index = getSize(b, takeAt(b, indices, 0, position));
    Value item = getItem(b, items, position);
    return {setItem(b, growList(b, state[0], index, item), index, item),
            getSizeTensor(b, position + 1, {})};
  };
  Values state = loop(b, {node.getInput(0), getSizeTensor(b, Size(0), {})},
                      goesOn, setNext);
  state.resize(1);
  return state;
}

static Values convertPushBack(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(2, /*numLists=*/1))
    return {};
  return {appendItem(b, node.getInput(0), node.getInput(1))};
}

void tf::addListConverters(Converters &converters) {
  converters["EmptyTensorList"] = {convertEmpty};
  converters["TensorListConcatV2"] = {convertListConcat, {"tensor", "lengths"}};
  converters["TensorListFromTensor"] = {convertFromTensor};
  converters["TensorListGather"] = {convertListGather};
  converters["TensorListGetItem"] = {convertGetItem};
  converters["TensorListLength"] = {convertLength};
  converters["TensorListPushBack"] = {convertPushBack};
  converters["TensorListReserve"] = {convertReserve};
  converters["TensorListScatterIntoExistingList"] = {convertScatter};
  converters["TensorListSetItem"] = {convertSetItem};
  converters["TensorListStack"] = {convertStack};
}

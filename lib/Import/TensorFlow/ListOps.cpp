// The tensor lists of `tf.map_fn` and `tf.TensorArray`.

#include "Node.h"

#include "tensor-opt/Import/Common/TensorLists.h"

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

static Values convertStack(GraphBuilder &b, Node &node) {
  int64_t count = node.getInt("num_elements", -1);
  if (!node.takeInputs(2, /*numLists=*/1))
    return {};
  Value stacked = stackList(b, node.getInput(0));
  PartialShape declared = readItemShape(b, node, 1);
  if (b.hasFailed())
    return {};
  Shape shape = b.getShape(stacked);
  if (count != -1) {
    b.require(shape.front() == count, "the list has {} items, but needs {}",
              {shape.front(), count});
    shape.front() = count;
  }
  // The declared sizes are all that an empty list knows of its items.
  if (declared) {
    shape.resize(declared->size() + 1, 0);
    for (auto [size, known] : llvm::zip(llvm::drop_begin(shape), *declared))
      if (ShapedType::isStatic(known))
        size = known;
  }
  return {reshape(b, stacked, shape)};
}

static Values convertLength(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(1, /*numLists=*/1))
    return {};
  return {toTensor(b, getListLength(b, node.getInput(0)),
                   b.getOpBuilder().getI32Type())};
}

static Values convertGetItem(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(3, /*numLists=*/1))
    return {};
  return {getItem(b, node.getInput(0), node.getSize(1))};
}

static Values convertGather(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(3, /*numLists=*/1))
    return {};
  Value items = stackList(b, node.getInput(0));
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

static Values convertPushBack(GraphBuilder &b, Node &node) {
  if (!node.takeInputs(2, /*numLists=*/1))
    return {};
  return {appendItem(b, node.getInput(0), node.getInput(1))};
}

void tf::addListConverters(Converters &converters) {
  converters["EmptyTensorList"] = {convertEmpty};
  converters["TensorListFromTensor"] = {convertFromTensor};
  converters["TensorListGather"] = {convertGather};
  converters["TensorListGetItem"] = {convertGetItem};
  converters["TensorListLength"] = {convertLength};
  converters["TensorListPushBack"] = {convertPushBack};
  converters["TensorListReserve"] = {convertReserve};
  converters["TensorListSetItem"] = {convertSetItem};
  converters["TensorListStack"] = {convertStack};
}

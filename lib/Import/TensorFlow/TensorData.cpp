// Reads a tensor's elements from its raw bytes or its typed field.

#include "Import/Common/DataTypes.h"
#include "Import/Common/GraphBuilder.h"
#include "Proto.h"

#include <bit>

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::tf;
using llvm::createStringError;

static_assert(std::endian::native == std::endian::little,
              "TensorFlow stores elements little-endian");

/// In the order of `DataType`.
static constexpr DataType kDataTypes[] = {{"invalid"},
                                          {"float32", ElementType::F32},
                                          {"float64", ElementType::F64},
                                          {"int32", ElementType::I32},
                                          {"uint8", ElementType::U8},
                                          {"int16", ElementType::I16},
                                          {"int8", ElementType::I8},
                                          {"string"},
                                          {"complex64"},
                                          {"int64", ElementType::I64},
                                          {"bool", ElementType::I1},
                                          {"qint8"},
                                          {"quint8"},
                                          {"qint32"},
                                          {"bfloat16", ElementType::BF16},
                                          {"qint16"},
                                          {"quint16"},
                                          {"uint16", ElementType::U16},
                                          {"complex128"},
                                          {"float16", ElementType::F16},
                                          {"resource"},
                                          {"variant"},
                                          {"uint32", ElementType::U32},
                                          {"uint64", ElementType::U64},
                                          {"float8_e5m2"},
                                          {"float8_e4m3fn"},
                                          {"float8_e4m3fnuz"},
                                          {"float8_e4m3b11fnuz"},
                                          {"float8_e5m2fnuz"},
                                          {"int4"},
                                          {"uint4"}};

std::optional<ElementType> tf::convertDataType(int64_t dataType) {
  return findElementType(kDataTypes, dataType);
}

std::string tf::getDataTypeName(int64_t dataType) {
  // The type of a variable of TensorFlow 1.
  constexpr int64_t kRefOffset = 100;
  if (dataType > kRefOffset && dataType - kRefOffset < std::ssize(kDataTypes))
    return findTypeName(kDataTypes, dataType - kRefOffset) + "_ref";
  return findTypeName(kDataTypes, dataType);
}

/// An element is the low bytes of its entry. The last entry stands for those
/// that are missing, and without any the elements are 0.
template <typename T>
static llvm::Expected<Tensor> readEntries(ArrayRef<T> entries, ElementType type,
                                          ArrayRef<int64_t> shape) {
  constexpr int64_t kMaxRepeated = int64_t(1) << 20;
  int64_t count = std::ssize(entries);
  if (count <= 1)
    shape = {};
  else if (llvm::product_of(shape) - count > kMaxRepeated)
    shape = ArrayRef(count);
  llvm::Expected<Tensor> tensor = Tensor::allocate(type, shape);
  if (!tensor || entries.empty())
    return tensor;
  size_t width = getByteWidth(type);
  for (size_t i : llvm::seq<size_t>(tensor->getNumElements())) {
    T entry = entries[std::min(i, entries.size() - 1)];
    std::memcpy(tensor->getData() + i * width, &entry, width);
  }
  return tensor;
}

static ArrayRef<int64_t> getIntegerField(const TensorProto &proto,
                                         ElementType type) {
  switch (type) {
  case ElementType::F16:
  case ElementType::BF16:
    return proto.halves;
  case ElementType::I64:
    return proto.int64s;
  case ElementType::U32:
    return proto.uint32s;
  case ElementType::U64:
    return proto.uint64s;
  case ElementType::I1:
    return proto.booleans;
  default:
    return proto.integers;
  }
}

static llvm::Expected<Tensor> readElements(const TensorProto &proto,
                                           ElementType type,
                                           ArrayRef<int64_t> shape) {
  if (proto.content.empty() && type == ElementType::F32)
    return readEntries<float>(proto.floats, type, shape);
  if (proto.content.empty() && type == ElementType::F64)
    return readEntries<double>(proto.doubles, type, shape);
  if (proto.content.empty())
    return readEntries(getIntegerField(proto, type), type, shape);

  uint64_t numBytes = llvm::product_of(shape) * getByteWidth(type);
  if (proto.content.size() != numBytes)
    return createStringError("its shape needs " + Twine(numBytes) +
                             " bytes, but its data has " +
                             Twine(proto.content.size()));
  llvm::Expected<Tensor> tensor = Tensor::allocate(type, shape);
  if (tensor)
    std::memcpy(tensor->getData(), proto.content.data(), numBytes);
  return tensor;
}

llvm::Expected<Tensor> tf::readTensor(const TensorProto &proto) {
  if (!proto.shape || ShapedType::isDynamicShape(*proto.shape))
    return createStringError("its shape is not fully known");
  if (std::optional<std::string> fault = findShapeFault(*proto.shape))
    return createStringError(*fault);
  ElementType type = *convertDataType(proto.dataType);
  llvm::Expected<Tensor> tensor = readElements(proto, type, *proto.shape);
  if (tensor && type == ElementType::I1)
    for (uint8_t &element : tensor->getElements<uint8_t>())
      element = std::min<uint8_t>(element, 1);
  return tensor;
}

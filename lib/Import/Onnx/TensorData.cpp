// Reads a tensor's elements from its typed field, raw bytes or external file.

#include "ExternalData.h"
#include "Import/Common/Compositions.h"
#include "Import/Common/DataTypes.h"
#include "Proto.h"

#include "llvm/Support/MemoryBuffer.h"

#include <bit>

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::onnx;
using llvm::createStringError;
using llvm::Expected;

static_assert(std::endian::native == std::endian::little,
              "ONNX stores elements little-endian");

/// In the order of `TensorProto.DataType`.
static constexpr DataType kDataTypes[] = {{"undefined"},
                                          {"float", ElementType::F32},
                                          {"uint8", ElementType::U8},
                                          {"int8", ElementType::I8},
                                          {"uint16", ElementType::U16},
                                          {"int16", ElementType::I16},
                                          {"int32", ElementType::I32},
                                          {"int64", ElementType::I64},
                                          {"string"},
                                          {"bool", ElementType::I1},
                                          {"float16", ElementType::F16},
                                          {"double", ElementType::F64},
                                          {"uint32", ElementType::U32},
                                          {"uint64", ElementType::U64},
                                          {"complex64"},
                                          {"complex128"},
                                          {"bfloat16", ElementType::BF16},
                                          {"float8e4m3fn"},
                                          {"float8e4m3fnuz"},
                                          {"float8e5m2"},
                                          {"float8e5m2fnuz"},
                                          {"uint4"},
                                          {"int4"},
                                          {"float4e2m1"},
                                          {"float8e8m0"},
                                          {"uint2"},
                                          {"int2"}};

std::optional<ElementType> onnx::convertDataType(int64_t dataType) {
  return findElementType(kDataTypes, dataType);
}

std::string onnx::getDataTypeName(int64_t dataType) {
  return findTypeName(kDataTypes, dataType);
}

template <typename T>
static std::pair<StringRef, size_t> asBytes(const std::vector<T> &values) {
  return {StringRef(reinterpret_cast<const char *>(values.data()),
                    values.size() * sizeof(T)),
          sizeof(T)};
}

/// The field that holds elements of `type`, and the width of its entries. An
/// element is the low bytes of its entry.
static std::pair<StringRef, size_t> getTypedField(const TensorProto &proto,
                                                  ElementType type) {
  switch (type) {
  case ElementType::F32:
    return asBytes(proto.floatData);
  case ElementType::F64:
    return asBytes(proto.doubleData);
  case ElementType::I64:
    return asBytes(proto.int64Data);
  case ElementType::U32:
  case ElementType::U64:
    return asBytes(proto.uint64Data);
  default:
    return asBytes(proto.int32Data);
  }
}

static Expected<Tensor> readTensor(const TensorProto &proto,
                                   StringRef modelPath) {
  ElementType type = *convertDataType(proto.dataType);
  if (std::optional<std::string> fault = findShapeFault(proto.dims))
    return createStringError(*fault);
  if (proto.isSegment)
    return createStringError(
        "it is stored in segments, which are not supported");
  uint64_t count = llvm::product_of(proto.dims);
  size_t width = getByteWidth(type);

  auto [bytes, stride] = proto.rawData ? std::pair(*proto.rawData, width)
                                       : getTypedField(proto, type);
  std::unique_ptr<llvm::MemoryBuffer> buffer;
  if (proto.isExternal) {
    stride = width;
    if (llvm::Error error =
            readExternal(proto, modelPath, count * width, buffer)
                .moveInto(bytes))
      return error;
  }
  if (bytes.size() != count * stride)
    return createStringError("its shape has " + Twine(count) +
                             " elements, but its data has " +
                             Twine(bytes.size() / stride) +
                             (bytes.size() % stride ? " and a part" : ""));

  Expected<Tensor> tensor = Tensor::allocate(type, proto.dims);
  if (!tensor)
    return tensor;
  char *data = reinterpret_cast<char *>(tensor->getData());
  if (type == ElementType::I1) {
    for (uint64_t i : llvm::seq(count))
      data[i] = static_cast<char>(
          !bytes.substr(i * stride, stride).ltrim('\0').empty());
  } else if (stride == width) {
    llvm::copy(bytes, data);
  } else {
    for (uint64_t i : llvm::seq(count))
      llvm::copy(bytes.substr(i * stride, width), data + i * width);
  }
  return tensor;
}

Value onnx::importTensor(GraphBuilder &b, const TensorProto &proto,
                         StringRef modelPath) {
  if (b.hasFailed())
    return {};
  Expected<Tensor> tensor = readTensor(proto, modelPath);
  return tensor ? b.getConstant(*tensor)
                : b.fail(llvm::toString(tensor.takeError()));
}

Value onnx::importTensor(GraphBuilder &b, const SparseTensorProto &proto,
                         StringRef modelPath) {
  if (std::optional<std::string> fault = findShapeFault(proto.dims))
    return b.fail(*fault);
  if (!convertDataType(proto.indices.dataType))
    return b.fail("the indices of a sparse tensor must be integers");
  Value values = importTensor(b, proto.values, modelPath);
  Value indices = castTo(b, importTensor(b, proto.indices, modelPath),
                         b.getOpBuilder().getI64Type());
  Shape shape(proto.dims.begin(), proto.dims.end());
  Value dense = broadcastTo(b, scalarLike(b, values, 0), shape);
  // A list of indices counts elements in row-major order.
  if (proto.indices.dims.size() == 1) {
    dense = flatten(b, dense);
    indices = unsqueeze(b, indices, {1});
  }
  return reshape(
      b, b.create<ScatterNdOp>(dense, indices, values, Combiner::Replace),
      shape);
}

#include "tensor-opt/Dialect/Tx/IR/Constants.h"

#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/TypeUtilities.h"

#include <cstring>

using namespace mlir;
using namespace mlir::tx;

Type tx::getMlirType(MLIRContext *context, ElementType type) {
  unsigned bits = 8 * getByteWidth(type);
  switch (type) {
  case ElementType::I1:
    return IntegerType::get(context, 1);
  case ElementType::I8:
  case ElementType::I16:
  case ElementType::I32:
  case ElementType::I64:
    return IntegerType::get(context, bits);
  case ElementType::U8:
  case ElementType::U16:
  case ElementType::U32:
  case ElementType::U64:
    return IntegerType::get(context, bits, IntegerType::Unsigned);
  case ElementType::F16:
    return Float16Type::get(context);
  case ElementType::BF16:
    return BFloat16Type::get(context);
  case ElementType::F32:
    return Float32Type::get(context);
  case ElementType::F64:
    return Float64Type::get(context);
  }
  llvm_unreachable("unknown element type");
}

std::optional<ElementType> tx::getElementType(Type type) {
  if (auto tensor = dyn_cast<TensorType>(type))
    type = tensor.getElementType();
  if (type.isIndex())
    return ElementType::I64;
  for (ElementType candidate :
       llvm::enum_seq_inclusive(ElementType::I1, ElementType::F64,
                                llvm::force_iteration_on_noniterable_enum))
    if (getMlirType(type.getContext(), candidate) == type)
      return candidate;
  return std::nullopt;
}

RankedTensorType tx::getTensorType(MLIRContext *context, const Tensor &tensor) {
  return RankedTensorType::get(tensor.getShape(),
                               getMlirType(context, tensor.getElementType()));
}

bool tx::hasType(const Tensor &tensor, Type type) {
  if (getElementType(type) != tensor.getElementType())
    return false;
  auto shaped = dyn_cast<TensorType>(type);
  if (!shaped)
    return tensor.getRank() == 0;
  return !shaped.hasRank() ||
         succeeded(verifyCompatibleShape(tensor.getShape(), shaped.getShape()));
}

static llvm::Error unreadable(const Twine &reason) {
  return llvm::createStringError("constant " + reason);
}

static llvm::Error copyResource(DenseResourceElementsAttr attr,
                                const Tensor &tensor) {
  DenseResourceElementsHandle handle = attr.getRawHandle();
  if (!handle.getBlob())
    return unreadable("resource '" + handle.getKey() + "' has no data");
  ArrayRef<char> data = handle.getBlob()->getData();
  if (data.size() != tensor.getNumBytes())
    return unreadable("resource '" + handle.getKey() + "' has " +
                      Twine(data.size()) + " bytes, but needs " +
                      Twine(tensor.getNumBytes()));
  llvm::copy(data, reinterpret_cast<char *>(tensor.getData()));
  return llvm::Error::success();
}

static void copyDense(DenseElementsAttr attr, const Tensor &tensor) {
  if (tensor.getElementType() == ElementType::I1) {
    llvm::copy(attr.getValues<bool>(), tensor.getElements<uint8_t>().begin());
    return;
  }
  // A splat stores one element, so the data repeats.
  ArrayRef<char> data = attr.getRawData();
  for (size_t at = 0, end = tensor.getNumBytes(); at < end; at += data.size())
    std::memcpy(tensor.getData() + at, data.data(), data.size());
}

llvm::Expected<Tensor> tx::toTensor(Attribute attr) {
  if (isa<IntegerAttr, FloatAttr>(attr))
    attr = DenseElementsAttr::get(
        RankedTensorType::get({}, cast<TypedAttr>(attr).getType()), attr);
  if (!isa<DenseIntOrFPElementsAttr, DenseResourceElementsAttr>(attr))
    return unreadable("is not a number, dense or a dense_resource");
  ShapedType type = cast<ElementsAttr>(attr).getShapedType();
  std::optional<ElementType> elementType = getElementType(type);
  if (!elementType)
    return unreadable("has an unsupported type");

  llvm::Expected<Tensor> tensor =
      Tensor::allocate(*elementType, type.getShape());
  if (!tensor)
    return tensor;
  if (auto dense = dyn_cast<DenseElementsAttr>(attr))
    copyDense(dense, *tensor);
  else if (llvm::Error error =
               copyResource(cast<DenseResourceElementsAttr>(attr), *tensor))
    return error;
  return tensor;
}

static DenseElementsAttr toDense(const Tensor &tensor, Type elementType) {
  auto type = RankedTensorType::get(tensor.getShape(), elementType);
  if (tensor.getElementType() == ElementType::I1)
    return DenseElementsAttr::get(type,
                                  ArrayRef<bool>(tensor.getElements<bool>()));
  return DenseElementsAttr::getFromRawBuffer(
      type, {reinterpret_cast<char *>(tensor.getData()), tensor.getNumBytes()});
}

DenseElementsAttr tx::toElementsAttr(MLIRContext *context,
                                     const Tensor &tensor) {
  return toDense(tensor, getMlirType(context, tensor.getElementType()));
}

TypedAttr tx::toAttribute(const Tensor &tensor, Type type) {
  DenseElementsAttr dense = toDense(tensor, getElementTypeOrSelf(type));
  if (isa<TensorType>(type))
    return dense;
  return cast<TypedAttr>(dense.getSplatValue<Attribute>());
}

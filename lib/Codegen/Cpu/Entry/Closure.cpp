#include "Closure.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::tx;

void tx::appendFields(ImplicitLocOpBuilder &b, RuntimeCalls &runtime,
                      Value value, SmallVectorImpl<Value> &fields) {
  auto type = dyn_cast<MemRefType>(value.getType());
  if (!type || !type.isStrided())
    return fields.push_back(runtime.toLlvm(value));
  Location loc = b.getLoc();
  MemRefDescriptor descriptor(runtime.toLlvm(value));
  auto [strides, offset] = type.getStridesAndOffset();
  fields.push_back(descriptor.alignedPtr(b, loc));
  if (ShapedType::isDynamic(offset))
    fields.push_back(descriptor.offset(b, loc));
  for (auto [axis, size, stride] : llvm::enumerate(type.getShape(), strides)) {
    if (ShapedType::isDynamic(size))
      fields.push_back(descriptor.size(b, loc, axis));
    if (ShapedType::isDynamic(stride))
      fields.push_back(descriptor.stride(b, loc, axis));
  }
}

Value tx::joinFields(ImplicitLocOpBuilder &b, RuntimeCalls &runtime,
                     const LLVMTypeConverter &converter, Type type,
                     function_ref<Value()> getNext) {
  auto buffer = dyn_cast<MemRefType>(type);
  if (!buffer || !buffer.isStrided())
    return runtime.fromLlvm(getNext(), type);
  Location loc = b.getLoc();
  auto descriptor =
      MemRefDescriptor::poison(b, loc, converter.convertType(type));
  auto get = [&](int64_t declared) -> Value {
    return ShapedType::isDynamic(declared)
               ? getNext()
               : LLVM::ConstantOp::create(b, b.getI64Type(), declared);
  };
  auto [strides, offset] = buffer.getStridesAndOffset();
  // No task frees a buffer, so the two addresses need not be told apart.
  Value data = getNext();
  descriptor.setAllocatedPtr(b, loc, data);
  descriptor.setAlignedPtr(b, loc, data);
  descriptor.setOffset(b, loc, get(offset));
  for (auto [axis, size, stride] :
       llvm::enumerate(buffer.getShape(), strides)) {
    descriptor.setSize(b, loc, axis, get(size));
    descriptor.setStride(b, loc, axis, get(stride));
  }
  return runtime.fromLlvm(descriptor, type);
}

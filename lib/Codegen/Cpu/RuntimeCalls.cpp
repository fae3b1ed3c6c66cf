#include "RuntimeCalls.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "tensor-opt-c/Runtime.h"

#include <cstddef>

using namespace mlir;
using namespace mlir::tx;

constexpr size_t kWordBytes = 8;
static_assert(sizeof(void *) == kWordBytes, "the ABI has 64-bit pointers");

static Type getPointerType(Builder &b) {
  return LLVM::LLVMPointerType::get(b.getContext());
}

Value RuntimeCalls::toLlvm(Value value) {
  return fromLlvm(value, converter.convertType(value.getType()));
}

Value RuntimeCalls::fromLlvm(Value value, Type type) {
  if (value.getType() == type)
    return value;
  return UnrealizedConversionCastOp::create(b, type, value).getResult(0);
}

Value RuntimeCalls::getWord(Value pointer, size_t k) {
  return LLVM::GEPOp::create(b, pointer.getType(), b.getI64Type(), pointer,
                             LLVM::GEPArg(static_cast<int32_t>(k)));
}

Value RuntimeCalls::loadPointer(Value pointer, size_t k) {
  return LLVM::LoadOp::create(b, pointer.getType(), getWord(pointer, k));
}

Value RuntimeCalls::createSlot(Type type) {
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(&function.front());
  return LLVM::AllocaOp::create(b, getPointerType(b), type,
                                arith::ConstantIntOp::create(b, 1, 64));
}

Value RuntimeCalls::call(size_t fieldOffset, Type result,
                         ValueRange arguments) {
  Value context = function.getArgument(0);
  SmallVector<Value> operands{loadPointer(context, fieldOffset / kWordBytes),
                              context};
  for (Value argument : arguments)
    operands.push_back(toLlvm(argument));
  auto type = LLVM::LLVMFunctionType::get(
      result ? result : LLVM::LLVMVoidType::get(b.getContext()),
      llvm::to_vector(ValueRange(operands).drop_front().getTypes()));
  return LLVM::CallOp::create(b, type, operands).getResult();
}

Value RuntimeCalls::getString(StringRef text) {
  FlatSymbolRefAttr &symbol = strings[text];
  if (!symbol) {
    OpBuilder detached(b.getContext());
    auto global = LLVM::GlobalOp::create(
        detached, b.getLoc(),
        LLVM::LLVMArrayType::get(b.getI8Type(), text.size() + 1),
        /*isConstant=*/true, LLVM::Linkage::Private,
        (function.getName() + "_text" + Twine(strings.size())).str(),
        b.getStringAttr(text.str() + '\0'));
    symbol = FlatSymbolRefAttr::get(symbols.insert(global));
  }
  return LLVM::AddressOfOp::create(b, getPointerType(b), symbol);
}

void RuntimeCalls::failUnless(Value holds, StringRef source, StringRef message,
                              ValueRange values) {
  Block *current = b.getInsertionBlock();
  Block *rest = current->splitBlock(b.getInsertionPoint());
  Block *failure =
      b.createBlock(current->getParent(), current->getParent()->end());
  Value slot =
      createSlot(LLVM::LLVMArrayType::get(b.getI64Type(), values.size()));
  for (auto [k, value] : llvm::enumerate(values)) {
    Value word = getWord(slot, k);
    LLVM::StoreOp::create(b, toLlvm(value), word);
  }
  call(offsetof(TxContext, fail), {},
       {getString(source), getString(message), slot});
  func::ReturnOp::create(b, arith::ConstantIntOp::create(b, 1, 32).getResult());

  b.setInsertionPointToEnd(current);
  cf::CondBranchOp::create(b, holds, rest, failure);
  b.setInsertionPointToStart(rest);
}

Value RuntimeCalls::makeBuffer(MemRefType type, Value data, ValueRange sizes) {
  Location loc = b.getLoc();
  auto descriptor =
      MemRefDescriptor::poison(b, loc, converter.convertType(type));
  descriptor.setAllocatedPtr(b, loc, data);
  descriptor.setAlignedPtr(b, loc, data);
  descriptor.setConstantOffset(b, loc, 0);
  Value stride = arith::ConstantIndexOp::create(b, 1);
  for (size_t axis = sizes.size(); axis-- > 0;) {
    descriptor.setSize(b, loc, axis, toLlvm(sizes[axis]));
    descriptor.setStride(b, loc, axis, toLlvm(stride));
    stride = b.createOrFold<arith::MulIOp>(stride, sizes[axis]);
  }
  return fromLlvm(descriptor, type);
}

Value RuntimeCalls::getData(Value buffer) {
  return MemRefDescriptor(toLlvm(buffer)).alignedPtr(b, b.getLoc());
}

Value RuntimeCalls::allocate(MemRefType type, ValueRange dynamicSizes) {
  Type element = converter.convertType(type.getElementType());
  Value bytes = arith::ConstantIntOp::create(
      b, static_cast<int64_t>(DataLayout().getTypeSize(element)), 64);
  Value zero = arith::ConstantIntOp::create(b, 0, 64);
  Value tooMany = arith::ConstantIntOp::create(b, INT64_MAX, 64);
  SmallVector<Value> sizes;
  auto nextSize = dynamicSizes.begin();
  for (int64_t size : type.getShape()) {
    sizes.push_back(ShapedType::isDynamic(size)
                        ? *nextSize++
                        : arith::ConstantIndexOp::create(b, size));
    // A product that overflows must fail to allocate, not wrap to a small one.
    auto product =
        arith::MulUIExtendedOp::create(b, bytes, toLlvm(sizes.back()));
    Value fits = arith::CmpIOp::create(b, arith::CmpIPredicate::eq,
                                       product.getHigh(), zero);
    bytes = arith::SelectOp::create(b, fits, product.getLow(), tooMany);
  }
  bytes = arith::MinUIOp::create(b, bytes, tooMany);

  Value data = call(offsetof(TxContext, allocate), getPointerType(b), bytes);
  Value null = LLVM::ZeroOp::create(b, data.getType());
  failUnless(LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::ne, data, null),
             "out of memory", "cannot allocate {} bytes", bytes);
  return makeBuffer(type, data, sizes);
}

void RuntimeCalls::release(Value buffer) {
  call(offsetof(TxContext, release), {}, getData(buffer));
}

void RuntimeCalls::parallelFor(Value task, Value closure, Value count,
                               Value cost) {
  call(offsetof(TxContext, parallelFor), {}, {task, closure, count, cost});
}

Value RuntimeCalls::getWorkerCount() {
  Value field = getWord(function.getArgument(0),
                        offsetof(TxContext, workerCount) / kWordBytes);
  return fromLlvm(LLVM::LoadOp::create(b, b.getI64Type(), field),
                  b.getIndexType());
}

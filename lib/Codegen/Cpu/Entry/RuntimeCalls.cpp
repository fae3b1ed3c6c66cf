#include "RuntimeCalls.h"

#include "Codegen/Cpu/Symbols.h"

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

Value RuntimeCalls::loadIndex(Value pointer, size_t k) {
  return fromLlvm(LLVM::LoadOp::create(b, b.getI64Type(), getWord(pointer, k)),
                  b.getIndexType());
}

Value RuntimeCalls::isNotNull(Value pointer) {
  return LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::ne, pointer,
                              LLVM::ZeroOp::create(b, pointer.getType()));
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
  if (!symbol)
    symbol = FlatSymbolRefAttr::get(
        addCString(symbols, b.getLoc(),
                   function.getName() + "_text" + Twine(strings.size()), text));
  return LLVM::AddressOfOp::create(b, getPointerType(b), symbol);
}

Value RuntimeCalls::storeWords(ValueRange words) {
  Value slot =
      createSlot(LLVM::LLVMArrayType::get(b.getI64Type(), words.size()));
  for (auto [k, word] : llvm::enumerate(words)) {
    Value address = getWord(slot, k);
    LLVM::StoreOp::create(b, toLlvm(word), address);
  }
  return slot;
}

void RuntimeCalls::returnUnless(Value holds, function_ref<void()> explain) {
  Block *current = b.getInsertionBlock();
  Block *rest = current->splitBlock(b.getInsertionPoint());
  Block *failure =
      b.createBlock(current->getParent(), current->getParent()->end());
  if (explain)
    explain();
  func::ReturnOp::create(b, arith::ConstantIntOp::create(b, 1, 32).getResult());

  b.setInsertionPointToEnd(current);
  cf::CondBranchOp::create(b, holds, rest, failure);
  b.setInsertionPointToStart(rest);
}

void RuntimeCalls::failUnless(Value holds, StringRef source, StringRef message,
                              ValueRange values) {
  returnUnless(holds, [&] {
    Value slot = storeWords(values);
    call(offsetof(TxContext, fail), {},
         {getString(source), getString(message), slot});
  });
}

Value RuntimeCalls::branch(Value condition, function_ref<Value()> buildThen,
                           function_ref<Value()> buildElse) {
  Block *current = b.getInsertionBlock();
  Block *rest = current->splitBlock(b.getInsertionPoint());
  Value last;
  auto buildSide = [&](function_ref<Value()> build) {
    Block *side = b.createBlock(rest);
    last = build();
    cf::BranchOp::create(b, rest, last ? ValueRange(last) : ValueRange());
    return side;
  };
  Block *thenSide = buildSide(buildThen);
  Block *elseSide = buildSide(buildElse);

  b.setInsertionPointToEnd(current);
  cf::CondBranchOp::create(b, condition, thenSide, elseSide);
  b.setInsertionPointToStart(rest);
  return last ? rest->addArgument(last.getType(), b.getLoc()) : Value();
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

Value RuntimeCalls::allocate(Value bytes, StringRef source) {
  Value data = call(offsetof(TxContext, allocate), getPointerType(b),
                    {bytes, getString(source)});
  failUnless(isNotNull(data), source, "out of memory: cannot allocate {} bytes",
             bytes);
  return data;
}

void RuntimeCalls::release(Value data) {
  call(offsetof(TxContext, release), {}, data);
}

void RuntimeCalls::parallelFor(Value task, Value closure, Value count,
                               Value cost) {
  call(offsetof(TxContext, parallelFor), {}, {task, closure, count, cost});
}

Value RuntimeCalls::getWorkerCount() {
  return loadIndex(function.getArgument(0),
                   offsetof(TxContext, workerCount) / kWordBytes);
}

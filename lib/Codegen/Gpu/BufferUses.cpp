#include "BufferUses.h"

#include "mlir/Dialect/Bufferization/Transforms/BufferViewFlowAnalysis.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;
using namespace mlir::tx;

Value tx::getRootBuffer(Value buffer) {
  return memref::skipViewLikeOps(cast<MemrefValue>(buffer));
}

bool tx::isTinyBuffer(Value buffer) {
  constexpr int64_t kMaxElements = 64;
  auto type = cast<ShapedType>(buffer.getType());
  return type.hasStaticShape() && type.getNumElements() <= kMaxElements;
}

static bool isWrittenBy(Operation *user, Value buffer) {
  // A prefetch claims to write, so that it is not dead.
  return !isa<memref::PrefetchOp>(user) &&
         hasEffect<MemoryEffects::Write>(user, buffer);
}

static bool isWrittenByCallee(func::CallOp call, unsigned position) {
  auto callee = SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(
      call, call.getCalleeAttr());
  if (!callee || callee.isExternal())
    return true;
  BufferViewFlowAnalysis flow(callee);
  for (Value alias : flow.resolve(callee.getArgument(position)))
    for (Operation *user : alias.getUsers())
      if (isa<func::CallOp>(user) || isWrittenBy(user, alias))
        return true;
  return false;
}

SmallVector<BufferUse> tx::getBufferUses(Operation *op) {
  SmallVector<BufferUse> uses;
  op->walk([&](Operation *user) {
    auto call = dyn_cast<func::CallOp>(user);
    for (OpOperand &operand : user->getOpOperands()) {
      Value buffer = operand.get();
      if (!isa<BaseMemRefType>(buffer.getType()))
        continue;
      bool writes = call ? isWrittenByCallee(call, operand.getOperandNumber())
                         : isWrittenBy(user, buffer);
      if (call || writes || hasEffect<MemoryEffects::Read>(user, buffer))
        uses.push_back({&operand, getRootBuffer(buffer), writes});
    }
  });
  return uses;
}

// The frame of a task.

#include "TaskFrame.h"

#include "Codegen/Common/Bytes.h"
#include "Codegen/Common/Capture.h"
#include "Codegen/Cpu/Marks.h"
#include "Schedule.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tx;

void tx::createTask(ImplicitLocOpBuilder &b, SymbolTable &symbols,
                    StringRef name, Value count, Value cost,
                    function_ref<void(func::FuncOp)> buildBody) {
  Value zero = arith::ConstantIndexOp::create(b, 0);
  SmallVector<Value> operands{zero, count, zero, cost};
  auto task = func::FuncOp::create(
      b.getLoc(), name, b.getFunctionType(ValueRange(operands).getTypes(), {}));
  task.setPrivate();
  symbols.insert(task);
  {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToStart(task.addEntryBlock());
    buildBody(task);
    func::ReturnOp::create(b);
  }
  llvm::append_range(operands, captureOuterValues(task));
  func::CallOp::create(b, task, operands)
      ->setAttr(kParallelAttr, b.getUnitAttr());
}

ThreadBytes tx::allocateForThreads(ImplicitLocOpBuilder &b, MemRefType type,
                                   ValueRange sizes, Value threads) {
  auto count = [&](MemRefType counted, ValueRange all) {
    return b.createOrFold<arith::IndexCastOp>(b.getIndexType(),
                                              countBytes(b, counted, all));
  };
  Value used = count(type, sizes);
  Value past = b.createOrFold<arith::AddIOp>(
      used, arith::ConstantIndexOp::create(b, kCacheLineBytes - 1));
  Value pitch = b.createOrFold<arith::AndIOp>(
      past, arith::ConstantIndexOp::create(b, -kCacheLineBytes));
  auto bytes = MemRefType::get(ShapedType::kDynamic, b.getI8Type());
  return {memref::AllocOp::create(b, bytes, count(bytes, {threads, pitch})),
          pitch};
}

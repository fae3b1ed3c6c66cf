// The call that asks for the number of threads.

#include "Annotations.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/SymbolTable.h"

using namespace mlir;

Value tx::createWorkerCount(ImplicitLocOpBuilder &builder) {
  Operation *module = SymbolTable::getNearestSymbolTable(
      builder.getInsertionBlock()->getParentOp());
  auto counter = dyn_cast_or_null<func::FuncOp>(
      SymbolTable::lookupSymbolIn(module, kWorkerCountFunction));
  if (!counter) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToEnd(&module->getRegion(0).front());
    counter = func::FuncOp::create(
        builder, kWorkerCountFunction,
        builder.getFunctionType({}, builder.getIndexType()));
    counter.setPrivate();
  }
  return func::CallOp::create(builder, counter).getResult(0);
}

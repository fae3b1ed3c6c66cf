#include "EntryBinder.h"

#include "Closure.h"
#include "Codegen/Cpu/Marks.h"
#include "Codegen/Cpu/Symbols.h"
#include "Conversion/TxToLinalg/Annotations.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tx;

/// Replaces the arguments of `function` by new ones of `type`. `getOld` builds
/// the value of each old one from them.
static void changeSignature(ImplicitLocOpBuilder &b, func::FuncOp function,
                            FunctionType type,
                            function_ref<Value(BlockArgument)> getOld) {
  Block *old = &function.front();
  b.createBlock(old, type.getInputs(),
                SmallVector<Location>(type.getNumInputs(), function.getLoc()));
  function.removeArgAttrsAttr();
  function.removeResAttrsAttr();
  function.setType(type);
  SmallVector<Value> values = llvm::map_to_vector(old->getArguments(), getOld);
  IRRewriter(b.getContext()).mergeBlocks(old, b.getInsertionBlock(), values);
}

static bool isPassable(Type type) {
  auto buffer = dyn_cast<MemRefType>(type);
  return (buffer ? buffer.getElementType() : type).isIntOrIndexOrFloat() &&
         (!buffer || buffer.getLayout().isIdentity());
}

EntryBinder::EntryBinder(func::FuncOp function,
                         const LLVMTypeConverter &converter,
                         SymbolTable &symbols)
    : converter(converter), b(function.getLoc(), function.getContext()),
      pointer(LLVM::LLVMPointerType::get(function.getContext())),
      runtime(b, converter, symbols, function), function(function),
      symbols(symbols),
      results(b, runtime, function, [this](Value data, bool writes) {
        return getElements(data, writes);
      }) {}

// A `TxBuffer` is two words: the data, and the sizes.

Value EntryBinder::readInput(BlockArgument input) {
  size_t k = input.getArgNumber();
  Value data = runtime.loadPointer(function.getArgument(1), 2 * k);
  auto type = dyn_cast<MemRefType>(input.getType());
  if (!type)
    return runtime.fromLlvm(
        LLVM::LoadOp::create(b, converter.convertType(input.getType()),
                             getElements(data, /*writes=*/false)),
        input.getType());

  Value given = runtime.loadPointer(function.getArgument(1), 2 * k + 1);
  SmallVector<Value> sizes;
  for (auto [axis, expected] : llvm::enumerate(type.getShape())) {
    Value size = runtime.loadIndex(given, axis);
    sizes.push_back(size);
    if (ShapedType::isDynamic(expected))
      continue;
    sizes.back() = arith::ConstantIndexOp::create(b, expected);
    Value position =
        arith::ConstantIndexOp::create(b, static_cast<int64_t>(axis));
    runtime.failUnless(
        arith::CmpIOp::create(b, arith::CmpIPredicate::eq, size, sizes.back()),
        ("input " + Twine(k)).str(), "axis {} has size {}, but needs {}",
        {position, size, sizes.back()});
  }
  return runtime.makeBuffer(type, data, sizes);
}

/// Packs what the task captures into a closure, and has the task unpack it.
void EntryBinder::launch(func::CallOp call) {
  SmallVector<Value> fields;
  for (Value value : call.getOperands().drop_front(TaskParameter::FirstCapture))
    appendFields(b, runtime, value, fields);
  auto closureType = LLVM::LLVMStructType::getLiteral(
      b.getContext(), llvm::to_vector(ValueRange(fields).getTypes()));
  auto getField = [&](Value closure, size_t k) -> Value {
    return LLVM::GEPOp::create(
        b, pointer, closureType, closure,
        ArrayRef<LLVM::GEPArg>{0, static_cast<int32_t>(k)});
  };
  Value &closure = closures[closureType];
  if (!closure)
    closure = runtime.createSlot(closureType);
  for (auto [k, field] : llvm::enumerate(fields))
    LLVM::StoreOp::create(b, field, getField(closure, k));

  Type index = b.getIndexType();
  FunctionType type = b.getFunctionType({pointer, index, index, index}, {});
  runtime.parallelFor(func::ConstantOp::create(b, type, call.getCalleeAttr()),
                      closure, call.getOperand(TaskParameter::End),
                      call.getOperand(TaskParameter::Cost));

  auto task = symbols.lookup<func::FuncOp>(call.getCallee());
  // An earlier launch may have bound it.
  if (task.getFunctionType() == type)
    return;
  size_t next = 0;
  auto loadField = [&]() -> Value {
    size_t k = next++;
    return LLVM::LoadOp::create(b, closureType.getBody()[k],
                                getField(task.getArgument(0), k));
  };
  makeInternal(task);
  changeSignature(b, task, type, [&](BlockArgument old) -> Value {
    size_t k = old.getArgNumber();
    if (k < TaskParameter::Cost)
      return task.getArgument(k + 1);
    if (k == TaskParameter::Cost)
      return arith::ConstantIndexOp::create(b, 0);
    return joinFields(b, runtime, converter, old.getType(), loadField);
  });
}

LogicalResult EntryBinder::bindCall(func::CallOp call) {
  auto source = call->getAttrOfType<StringAttr>(kFailSourceAttr);
  auto message = call->getAttrOfType<StringAttr>(kFailMessageAttr);
  if (call->hasAttr(kParallelAttr))
    launch(call);
  else if (call.getCallee() == kWorkerCountFunction)
    call.getResult(0).replaceAllUsesWith(runtime.getWorkerCount());
  else if (call.getCallee().starts_with(kFailFunctionPrefix) && source &&
           message)
    runtime.failUnless(arith::ConstantIntOp::create(b, 0, 1), source, message,
                       call.getOperands());
  else
    return call.emitOpError("cannot be compiled: ")
           << call.getCalleeAttr() << " is external, recursive or no_inline";
  return success();
}

bool EntryBinder::needsContext(Operation *op) const {
  return isa<func::CallOp, func::ReturnOp, memref::AllocOp, memref::DeallocOp,
             cf::AssertOp>(op) &&
         !op->hasAttr(kSequentialAttr);
}

LogicalResult EntryBinder::bind(Operation *op) {
  if (auto call = dyn_cast<func::CallOp>(op))
    return bindCall(call);
  if (auto alloc = dyn_cast<memref::AllocOp>(op))
    alloc.replaceAllUsesWith(results.allocate(alloc));
  else if (auto dealloc = dyn_cast<memref::DeallocOp>(op))
    runtime.release(runtime.getData(dealloc.getMemref()));
  else if (auto check = dyn_cast<cf::AssertOp>(op))
    runtime.failUnless(check.getArg(), check.getMsg(), "assertion failed", {});
  else
    results.handOver(cast<func::ReturnOp>(op));
  return success();
}

LogicalResult EntryBinder::run() {
  for (Type type : llvm::concat<const Type>(function.getArgumentTypes(),
                                            function.getResultTypes()))
    if (!isPassable(type))
      return function.emitOpError("cannot take or return ") << type;

  SmallVector<Operation *> ops;
  function.walk([&](Operation *op) {
    if (needsContext(op))
      ops.push_back(op);
  });
  changeSignature(
      b, function,
      b.getFunctionType({pointer, pointer, pointer}, b.getI32Type()),
      [&](BlockArgument input) { return readInput(input); });
  for (Operation *op : ops) {
    if (op->getParentOp() != function)
      return op->emitOpError("cannot be compiled inside ")
             << op->getParentOp()->getName();
    b.setLoc(op->getLoc());
    b.setInsertionPoint(op);
    if (failed(bind(op)))
      return failure();
    op->erase();
  }
  return success();
}

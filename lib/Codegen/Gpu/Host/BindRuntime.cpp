// Binds host code to a `TxGpuContext`, under which the pointer in a memref is a
// handle until the buffer is mapped.

#include "Codegen/Common/Bytes.h"
#include "Codegen/Cpu/Entry/EntryBinder.h"
#include "Codegen/Gpu/Conventions.h"
#include "HostCalls.h"
#include "ProgramConstant.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tensor-opt-c/Gpu.h"
#include "tensor-opt/Codegen/Gpu/Passes.h"

#include <cstddef>

namespace mlir::tx {
#define GEN_PASS_DEF_GPUBINDRUNTIMEPASS
#include "tensor-opt/Codegen/Gpu/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;

namespace {
class GpuEntryBinder : public EntryBinder {
public:
  GpuEntryBinder(func::FuncOp function, const LLVMTypeConverter &converter,
                 SymbolTable &symbols, const ProgramConstant &program)
      : EntryBinder(function, converter, symbols), program(program) {}

private:
  bool needsContext(Operation *op) const override;
  LogicalResult bind(Operation *op) override;
  Value getElements(Value data, bool writes) override;

  Value getI64(int64_t value) {
    return arith::ConstantIntOp::create(b, value, 64);
  }
  Value callForPointer(size_t fieldOffset, ValueRange arguments);
  void callForStatus(size_t fieldOffset, ValueRange arguments);
  Value replaceData(Value buffer, Value data);
  Value toWord(Value value);

  Value getConstant(memref::GetGlobalOp op);
  Value map(func::CallOp call);
  Value read(func::CallOp call);
  void launchKernel(gpu::LaunchFuncOp launch);

  const ProgramConstant &program;
};
} // namespace

Value GpuEntryBinder::callForPointer(size_t fieldOffset, ValueRange arguments) {
  Value result = runtime.call(fieldOffset, pointer, arguments);
  runtime.returnUnless(runtime.isNotNull(result));
  return result;
}

void GpuEntryBinder::callForStatus(size_t fieldOffset, ValueRange arguments) {
  Value status = runtime.call(fieldOffset, b.getI32Type(), arguments);
  runtime.returnUnless(arith::CmpIOp::create(
      b, arith::CmpIPredicate::eq, status,
      arith::ConstantIntOp::create(b, status.getType(), 0)));
}

Value GpuEntryBinder::replaceData(Value buffer, Value data) {
  MemRefDescriptor descriptor(runtime.toLlvm(buffer));
  descriptor.setAllocatedPtr(b, b.getLoc(), data);
  descriptor.setAlignedPtr(b, b.getLoc(), data);
  return runtime.fromLlvm(descriptor, buffer.getType());
}

Value GpuEntryBinder::getElements(Value data, bool writes) {
  Value flag = arith::ConstantIntOp::create(b, writes, 32);
  return callForPointer(offsetof(TxGpuContext, map), {data, flag});
}

Value GpuEntryBinder::getConstant(memref::GetGlobalOp op) {
  MemRefType type = op.getType();
  Value buffer = b.clone(*op)->getResult(0);
  Value handle =
      callForPointer(offsetof(TxGpuContext, getConstant),
                     {runtime.getData(buffer),
                      getI64(type.getNumElements() * getElementBytes(type))});
  return replaceData(buffer, handle);
}

Value GpuEntryBinder::map(func::CallOp call) {
  Value buffer = call.getOperand(0);
  return replaceData(
      buffer, getElements(runtime.getData(buffer), call->hasAttr(kWritesAttr)));
}

Value GpuEntryBinder::read(func::CallOp call) {
  Value buffer = call.getOperand(0);
  auto type = cast<MemRefType>(buffer.getType());
  MemRefDescriptor descriptor(runtime.toLlvm(buffer));
  Value offset = descriptor.offset(b, b.getLoc());
  for (auto [axis, index] : llvm::enumerate(call.getOperands().drop_front())) {
    Value stride = descriptor.stride(b, b.getLoc(), axis);
    offset = arith::AddIOp::create(
        b, offset, arith::MulIOp::create(b, runtime.toLlvm(index), stride));
  }
  Value bytes = getI64(getElementBytes(type));
  offset = arith::MulIOp::create(b, offset, bytes);

  Type element = converter.convertType(type.getElementType());
  Value slot = runtime.createSlot(element);
  callForStatus(offsetof(TxGpuContext, read),
                {runtime.getData(buffer), offset, bytes, slot});
  return runtime.fromLlvm(LLVM::LoadOp::create(b, element, slot),
                          type.getElementType());
}

/// A handle, or the bits of a scalar at the low end.
Value GpuEntryBinder::toWord(Value value) {
  Type type = value.getType();
  if (isa<MemRefType>(type))
    return runtime.getData(value);
  if (type.isIndex())
    return value;
  if (isa<FloatType>(type))
    value = arith::BitcastOp::create(
        b, b.getIntegerType(type.getIntOrFloatBitWidth()), value);
  if (value.getType().isInteger(64))
    return value;
  return arith::ExtUIOp::create(b, b.getI64Type(), value);
}

void GpuEntryBinder::launchKernel(gpu::LaunchFuncOp launch) {
  Value arguments = runtime.storeWords(llvm::map_to_vector(
      launch.getKernelOperands().drop_front(kImpliedParameters),
      [&](Value value) { return toWord(value); }));
  callForStatus(offsetof(TxGpuContext, launch),
                {LLVM::AddressOfOp::create(b, program.global),
                 getI64(program.kernels.at(launch.getKernelName())),
                 launch.getGridSizeX(), arguments});
}

bool GpuEntryBinder::needsContext(Operation *op) const {
  return isa<gpu::LaunchFuncOp, memref::GetGlobalOp>(op) ||
         EntryBinder::needsContext(op);
}

LogicalResult GpuEntryBinder::bind(Operation *op) {
  auto call = dyn_cast<func::CallOp>(op);
  if (auto launch = dyn_cast<gpu::LaunchFuncOp>(op))
    launchKernel(launch);
  else if (auto global = dyn_cast<memref::GetGlobalOp>(op))
    global.replaceAllUsesWith(getConstant(global));
  else if (call && call.getCallee().starts_with(kMapFunctionPrefix))
    call.getResult(0).replaceAllUsesWith(map(call));
  else if (call && call.getCallee().starts_with(kReadFunctionPrefix))
    call.getResult(0).replaceAllUsesWith(read(call));
  else
    return EntryBinder::bind(op);
  return success();
}

namespace {
struct GpuBindRuntimePass
    : tx::impl::GpuBindRuntimePassBase<GpuBindRuntimePass> {
  void runOnOperation() override {
    LLVMTypeConverter converter(&getContext());
    SymbolTable symbols(getOperation());
    FailureOr<ProgramConstant> program =
        createProgramConstant(getOperation(), symbols);
    if (failed(program))
      return signalPassFailure();
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (function.isPublic() && !function.isExternal() &&
          failed(GpuEntryBinder(function, converter, symbols, *program).run()))
        return signalPassFailure();
  }
};
} // namespace

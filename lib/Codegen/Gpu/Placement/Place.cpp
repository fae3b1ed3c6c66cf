// Marks the kernels of the device, and launches its scalar work.

#include "Codegen/Common/Kernel.h"
#include "Codegen/Gpu/Builder/KernelBuilder.h"
#include "Conversion/TxToLinalg/Annotations.h"
#include "DeviceOps.h"
#include "LinalgKernels.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Iterators.h"
#include "mlir/Transforms/RegionUtils.h"
#include "tensor-opt/Codegen/Gpu/Passes.h"

namespace mlir::tx {
#define GEN_PASS_DEF_GPUPLACEPASS
#include "tensor-opt/Codegen/Gpu/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;

/// In one launch, whose parameters are limited.
constexpr size_t kMaxScalarOps = 16;

static void placeLoopNest(const DeviceOp &work) {
  Operation *op = work.op;
  auto builder = OpBuilder::atBlockBegin(&op->getRegion(0).front());
  IRMapping mapping;
  for (Operation *step : work.prelude)
    builder.clone(*step, mapping);
  for (Operation *step : work.prelude)
    for (Value result : step->getResults())
      replaceAllUsesInRegionWith(result, mapping.lookup(result),
                                 op->getRegion(0));
  if (auto generic = dyn_cast<linalg::GenericOp>(op))
    op = convertToKernel(generic);
  op->setAttr(kDeviceAttr, builder.getUnitAttr());
}

/// Returns the `TxGpuStatus::check` of a new check with the texts of `call`.
static int64_t addCheck(ModuleOp module, func::CallOp call) {
  Builder builder(module);
  SmallVector<Attribute> checks;
  if (auto known = module->getAttrOfType<ArrayAttr>(kChecksAttr))
    llvm::append_range(checks, known);
  checks.push_back(builder.getArrayAttr(
      {call->getAttr(kFailSourceAttr), call->getAttr(kFailMessageAttr)}));
  module->setAttr(kChecksAttr, builder.getArrayAttr(checks));
  return std::ssize(checks);
}

/// Replaces a call that fails. Kernels run in order, and this one has a single
/// thread, so a plain test lets the first failure win.
static void fillStatus(func::CallOp call, Value status, int64_t check) {
  ImplicitLocOpBuilder b(call.getLoc(), call);
  Value head = arith::ConstantIndexOp::create(b, 0);
  Value earlier = memref::LoadOp::create(b, status, head);
  Value isFirst = arith::CmpIOp::create(b, arith::CmpIPredicate::eq, earlier,
                                        arith::ConstantIntOp::create(b, 0, 64));
  auto branch = scf::IfOp::create(b, isFirst, /*withElseRegion=*/false);
  b.setInsertionPointToStart(branch.thenBlock());
  SmallVector<Value> words{arith::ConstantIntOp::create(b, check, 64)};
  llvm::append_range(words, call.getOperands());
  for (auto [k, word] : llvm::enumerate(words)) {
    if (word.getType().isIndex())
      word = arith::IndexCastOp::create(b, b.getI64Type(), word);
    Value position = arith::ConstantIndexOp::create(b, static_cast<int64_t>(k));
    memref::StoreOp::create(b, word, status, position);
  }
  call.erase();
}

/// The last step of a reduction to a scalar is often such a kernel, and can
/// then share a launch with its check.
static bool takesOneThread(Operation *op) {
  if (!isKernel(op))
    return isScalarWork(op);
  return getLoopSizes(cast<linalg::GenericOp>(op)).empty() &&
         !op->walk([](scf::ForOp) {
              return WalkResult::interrupt();
            }).wasInterrupted();
}

/// One thread does all of `batch`, in the place of its last op.
static void launchScalarWork(ModuleOp module, ArrayRef<DeviceOp> batch) {
  ImplicitLocOpBuilder host(batch.back().op->getLoc(), batch.back().op);
  Value one = arith::ConstantIndexOp::create(host, 1);
  KernelBuilder kernel(host,
                       isa<scf::IfOp>(batch.back().op) ? "check" : "scalar",
                       /*threads=*/1);
  for (const DeviceOp &work : batch) {
    IRMapping mapping;
    for (Operation *step : work.prelude)
      kernel.clone(*step, mapping);
    Operation *clone = kernel.clone(*work.op, mapping);
    clone->walk([&](func::CallOp call) {
      fillStatus(call, kernel.getStatus(), addCheck(module, call));
    });
    if (auto generic = dyn_cast<linalg::GenericOp>(clone))
      inlineScalarKernel(generic);
  }
  kernel.launchWide(one);
  for (const DeviceOp &work : batch)
    work.op->erase();
}

/// Whether `op` can wait for `next`, so that the two share a launch.
static bool canShareLaunch(Operation *op, Operation *next,
                           const SetVector<Operation *> &moved) {
  if (!takesOneThread(next) || op->getBlock() != next->getBlock())
    return false;
  return std::all_of(std::next(op->getIterator()), next->getIterator(),
                     [&](Operation &between) {
                       return isMemoryEffectFree(&between) ||
                              isa<memref::AllocOp>(between) ||
                              moved.contains(&between);
                     });
}

static void placeFunction(ModuleOp module, func::FuncOp function) {
  SmallVector<DeviceOp, 0> all = findDeviceOps(function);
  SetVector<Operation *> moved;
  for (const DeviceOp &work : all)
    moved.insert_range(work.prelude);

  for (ArrayRef<DeviceOp> rest = all; !rest.empty();) {
    size_t count = 1;
    if (takesOneThread(rest[0].op)) {
      while (count < std::min(rest.size(), kMaxScalarOps) &&
             canShareLaunch(rest[count - 1].op, rest[count].op, moved))
        ++count;
      launchScalarWork(module, rest.take_front(count));
    } else {
      placeLoopNest(rest[0]);
    }
    rest = rest.drop_front(count);
  }

  // The host would otherwise wait for values that it does not use.
  function.walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (op->getNumRegions() == 0 && isOpTriviallyDead(op))
      op->erase();
  });
}

namespace {
struct GpuPlacePass : tx::impl::GpuPlacePassBase<GpuPlacePass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    for (auto function : llvm::to_vector(module.getOps<func::FuncOp>()))
      if (function.isPublic())
        placeFunction(module, function);
  }
};
} // namespace

// Makes a `gpu.func` and its launch from a body that uses the host's values.

#include "KernelBuilder.h"

#include "Codegen/Common/Branches.h"
#include "Codegen/Common/Capture.h"
#include "DeviceBody.h"
#include "IndexSimplifier.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/StringExtras.h"

#include <algorithm>
#include <functional>

using namespace mlir;
using namespace mlir::tx;

static gpu::GPUModuleOp getOrCreateKernelModule(Operation *inHost) {
  auto module = inHost->getParentOfType<ModuleOp>();
  for (auto kernels : module.getOps<gpu::GPUModuleOp>())
    return kernels;
  auto b = OpBuilder::atBlockEnd(module.getBody());
  module->setAttr(gpu::GPUDialect::getContainerModuleAttrName(),
                  b.getUnitAttr());
  return gpu::GPUModuleOp::create(b, module.getLoc(), "kernels");
}

/// A name that no function in `kernels` has, and that PTX allows.
static std::string nameKernel(gpu::GPUModuleOp kernels, Operation *inHost,
                              StringRef kind) {
  while (!isa<FunctionOpInterface>(inHost))
    inHost = inHost->getParentOp();
  std::string stem(
      SymbolTable::getSymbolName(inHost).strref().drop_until(llvm::isAlpha));
  std::replace_if(stem.begin(), stem.end(), std::not_fn(llvm::isAlnum), '_');
  size_t number = kernels.getBody()->getOperations().size();
  return (stem + "_" + kind + "_" + Twine(number)).str();
}

KernelBuilder::KernelBuilder(ImplicitLocOpBuilder &host, StringRef kind,
                             int64_t threads)
    : ImplicitLocOpBuilder(host.getLoc(), host.getContext()), host(host) {
  Operation *inHost = host.getInsertionBlock()->getParentOp();
  gpu::GPUModuleOp kernels = getOrCreateKernelModule(inHost);
  setInsertionPointToEnd(kernels.getBody());
  Type status = getStatusType(getContext());
  function =
      gpu::GPUFuncOp::create(*this, nameKernel(kernels, inHost, kind),
                             getFunctionType({getIndexType(), status}, {}));
  function->setAttr(gpu::GPUDialect::getKernelFuncAttrName(), getUnitAttr());
  function.setKnownBlockSizeAttr(
      getDenseI32ArrayAttr({static_cast<int32_t>(threads), 1, 1}));
  setInsertionPointToStart(&function.front());
  block =
      arith::AddIOp::create(*this, function.getArgument(0),
                            gpu::BlockIdOp::create(*this, gpu::Dimension::x));
  thread = gpu::ThreadIdOp::create(*this, gpu::Dimension::x);
  setInsertionPoint(gpu::ReturnOp::create(*this));
}

Value KernelBuilder::getStatus() { return function.getArgument(1); }

Value KernelBuilder::addSharedBuffer(int64_t size, Type elementType) {
  auto space = getAttr<gpu::AddressSpaceAttr>(gpu::AddressSpace::Workgroup);
  return function.addWorkgroupAttribution(
      MemRefType::get(size, elementType, MemRefLayoutAttrInterface(), space),
      getLoc());
}

static DeviceBody prepareBody(gpu::GPUFuncOp function,
                              ImplicitLocOpBuilder &host,
                              bool mayAssumeAlignment) {
  DeviceBody body{function, host,
                  arith::ConstantIntOp::create(host, 1, /*width=*/1)};
  flattenViews(body);
  simplifyIndices(function.front());
  joinAccesses(body, mayAssumeAlignment);
  return body;
}

static void emitLaunch(ImplicitLocOpBuilder &b, gpu::GPUFuncOp function,
                       Value blocks) {
  IRRewriter rewriter(function);
  tidyBody(rewriter, function);
  SmallVector<Value> operands{
      arith::ConstantIndexOp::create(b, 0),
      ub::PoisonOp::create(b, function.getArgument(1).getType())};
  llvm::append_range(operands, captureOuterValues(function));
  for (size_t k : llvm::seq<size_t>(kImpliedParameters, operands.size()))
    if (isa<MemRefType>(operands[k].getType()) &&
        isWrittenIn(function, function.getArgument(k)))
      function.setArgAttr(k, kWritesAttr, b.getUnitAttr());
  Value one = arith::ConstantIndexOp::create(b, 1);
  Value threads =
      arith::ConstantIndexOp::create(b, function.getKnownBlockSize()->front());
  gpu::LaunchFuncOp::create(b, function, gpu::KernelDim3{blocks, one, one},
                            gpu::KernelDim3{threads, one, one},
                            /*dynamicSharedMemorySize=*/Value(), operands);
}

/// Launches `body` with narrow indices, if its assumptions hold.
static void emitNarrowLaunch(DeviceBody &body, Value blocks,
                             function_ref<void()> otherwise) {
  narrowIndices(body, blocks);
  ImplicitLocOpBuilder &b = body.host;
  if (matchPattern(body.assumptions, m_One()))
    return emitLaunch(b, body.function, blocks);
  auto choice = scf::IfOp::create(b, body.assumptions, /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPoint(choice.thenYield());
  emitLaunch(b, body.function, blocks);
  b.setInsertionPoint(choice.elseYield());
  otherwise();
}

void KernelBuilder::launch(Value blocks) {
  DeviceBody body = prepareBody(function, host, /*mayAssumeAlignment=*/false);
  OwningOpRef<gpu::GPUFuncOp> general = function.clone();
  emitNarrowLaunch(body, blocks, [&] {
    gpu::GPUFuncOp wide = general.release();
    wide.setName((function.getName() + "_wide").str());
    function->getBlock()->push_back(wide);
    emitLaunch(host, wide, blocks);
  });
}

void KernelBuilder::launchWide(Value blocks) {
  prepareBody(function, host, /*mayAssumeAlignment=*/false);
  emitLaunch(host, function, blocks);
}

void KernelBuilder::launchOr(Value blocks, Value isValid,
                             function_ref<void()> otherwise) {
  DeviceBody body = prepareBody(function, host, /*mayAssumeAlignment=*/true);
  body.assume(isValid);
  emitNarrowLaunch(body, blocks, otherwise);
}

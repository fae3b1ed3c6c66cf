// Makes host code ask for the elements behind a handle before it touches them.

#include "Codegen/Gpu/BufferUses.h"
#include "Codegen/Gpu/Conventions.h"
#include "HostCalls.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "tensor-opt/Codegen/Gpu/Passes.h"

namespace mlir::tx {
#define GEN_PASS_DEF_GPUMAPBUFFERSPASS
#include "tensor-opt/Codegen/Gpu/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;

static bool hasLaunch(Operation *op) {
  return op->walk([](gpu::LaunchFuncOp) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

static bool isHandle(Value root) {
  auto call = root.getDefiningOp<func::CallOp>();
  return !root.getDefiningOp<memref::AllocaOp>() &&
         !(call && call.getCallee().starts_with(kMapFunctionPrefix));
}

/// The view that `view` is of its root, but of `elements`. Each step is cloned
/// at the later of its own place and that of `elements`.
static Value rebaseView(Value view, func::CallOp elements, IRMapping &rebased) {
  if (Value known = rebased.lookupOrNull(view))
    return known;
  Operation *op = view.getDefiningOp();
  Value source = cast<ViewLikeOpInterface>(op).getViewSource();
  Value newSource = rebaseView(source, elements, rebased);
  OpBuilder builder(op->getContext());
  Operation *ancestor = elements->getBlock()->findAncestorOpInBlock(*op);
  if (ancestor && elements->isBeforeInBlock(ancestor))
    builder.setInsertionPointAfter(op);
  else
    builder.setInsertionPointAfterValue(newSource);
  Operation *clone = builder.clone(*op);
  clone->replaceUsesOfWith(source, newSource);
  Value result = clone->getResult(cast<OpResult>(view).getResultNumber());
  rebased.map(view, result);
  return result;
}

namespace {
class BufferMapper {
public:
  explicit BufferMapper(ModuleOp module) : symbols(module) {}

  /// `isHot` says that the region is in a loop that launches nothing.
  void visit(Region &region, bool isHot);

private:
  struct Mapping {
    func::CallOp call;
    /// From each view of the handle to that of the elements.
    IRMapping views;
  };
  /// By root, since the last launch in a block.
  using Mappings = DenseMap<Value, Mapping>;

  func::CallOp createCall(Operation *before, StringRef prefix, Type result,
                          ValueRange operands);
  bool readAlone(Operation *op);
  void mapBefore(Operation *op, Mappings &mappings);

  SymbolTable symbols;
  DenseMap<std::pair<StringRef, Type>, func::FuncOp> declarations;
};
} // namespace

func::CallOp BufferMapper::createCall(Operation *before, StringRef prefix,
                                      Type result, ValueRange operands) {
  OpBuilder builder(before);
  FunctionType type = builder.getFunctionType(operands.getTypes(), result);
  func::FuncOp &callee = declarations[{prefix, type}];
  if (!callee) {
    callee = func::FuncOp::create(
        symbols.getOp()->getLoc(),
        (prefix + Twine(declarations.size() - 1)).str(), type);
    callee.setPrivate();
    symbols.insert(callee);
  }
  return func::CallOp::create(builder, before->getLoc(), callee, operands);
}

/// Replaces a load by a call that copies its element alone. A short list, such
/// as a shape, is better copied once for all its elements.
bool BufferMapper::readAlone(Operation *op) {
  auto load = dyn_cast<memref::LoadOp>(op);
  if (!load)
    return false;
  Value root = getRootBuffer(load.getMemRef());
  if (!isHandle(root) ||
      (isTinyBuffer(root) &&
       cast<ShapedType>(root.getType()).getNumElements() > 1))
    return false;
  op->replaceAllUsesWith(
      createCall(op, kReadFunctionPrefix, load.getType(), op->getOperands()));
  op->erase();
  return true;
}

/// Maps the handles from outside `op` that it accesses.
void BufferMapper::mapBefore(Operation *op, Mappings &mappings) {
  for (auto [operand, root, writes] : getBufferUses(op)) {
    if (!isHandle(root) ||
        op->isAncestor(root.getParentRegion()->getParentOp()))
      continue;
    auto &[call, views] = mappings[root];
    if (!call) {
      call = createCall(op, kMapFunctionPrefix, root.getType(), root);
      views.map(root, call.getResult(0));
    }
    if (writes)
      call->setAttr(kWritesAttr, UnitAttr::get(op->getContext()));
    operand->set(rebaseView(operand->get(), call, views));
  }
}

void BufferMapper::visit(Region &region, bool isHot) {
  for (Block &block : region) {
    Mappings mappings;
    for (Operation &op : llvm::make_early_inc_range(block)) {
      if (!isHot && readAlone(&op))
        continue;
      bool launches = hasLaunch(&op);
      bool isHotLoop = isa<LoopLikeOpInterface>(op) && !launches;
      // A branch maps for itself, since it may be there only to fail.
      if (launches)
        mappings.clear();
      else if (isHotLoop || op.getNumRegions() == 0)
        mapBefore(&op, mappings);
      for (Region &inner : op.getRegions())
        visit(inner, isHot || isHotLoop);
    }
  }
}

/// The function that says so will be gone when the launch is bound.
static LogicalResult recordParameters(gpu::LaunchFuncOp launch,
                                      SymbolTableCollection &tables) {
  auto kernel = tables.lookupNearestSymbolFrom<gpu::GPUFuncOp>(
      launch, launch.getKernel());
  if (!kernel || kernel.getNumArguments() < kImpliedParameters)
    return launch.emitOpError("needs a gpu.func of --tx-gpu-form-kernels");
  std::string letters;
  for (unsigned k : llvm::seq(kImpliedParameters, kernel.getNumArguments())) {
    if (!isa<MemRefType>(kernel.getArgument(k).getType()))
      letters += 's';
    else
      letters += kernel.getArgAttr(k, kWritesAttr) ? 'w' : 'r';
  }
  launch->setAttr(kParametersAttr,
                  StringAttr::get(launch.getContext(), letters));
  return success();
}

namespace {
struct GpuMapBuffersPass : tx::impl::GpuMapBuffersPassBase<GpuMapBuffersPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    SymbolTableCollection tables;
    WalkResult result = module.walk([&](gpu::LaunchFuncOp launch) {
      return WalkResult(recordParameters(launch, tables));
    });
    if (result.wasInterrupted())
      return signalPassFailure();

    BufferMapper mapper(module);
    for (auto function : llvm::to_vector(module.getOps<func::FuncOp>()))
      if (function.isPublic())
        mapper.visit(function.getBody(), /*isHot=*/false);
  }
};
} // namespace

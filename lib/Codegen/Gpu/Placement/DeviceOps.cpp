// All that the device can do starts there. What the host cannot do without is
// then moved to it, with what that needs in turn, until nothing moves.

#include "DeviceOps.h"

#include "Codegen/Common/Kernel.h"
#include "Codegen/Gpu/BufferUses.h"
#include "Conversion/TxToLinalg/Annotations.h"
#include "LinalgKernels.h"

#include "mlir/Analysis/AliasAnalysis.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/RegionUtils.h"
#include "tensor-opt-c/Gpu.h"
#include "tensor-opt/Dialect/Tx/IR/Interfaces.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::tx;

static bool isScalarArithmetic(Operation *op) {
  return isa_and_nonnull<arith::ArithDialect, math::MathDialect>(
             op->getDialect()) &&
         llvm::none_of(op->getOperandTypes(), llvm::IsaPred<ShapedType>) &&
         llvm::none_of(op->getResultTypes(), llvm::IsaPred<ShapedType>);
}

static bool isReportable(Operation *op) {
  auto call = dyn_cast<func::CallOp>(op);
  return call && call.getCallee().starts_with(kFailFunctionPrefix) &&
         call->hasAttrOfType<StringAttr>(kFailSourceAttr) &&
         call->hasAttrOfType<StringAttr>(kFailMessageAttr) &&
         call.getNumOperands() <= std::size(TxGpuStatus{}.values) &&
         llvm::all_of(call.getOperandTypes(), [](Type type) {
           return type.isIndex() || type.isSignlessInteger(64);
         });
}

static bool isCheck(Operation *op) {
  auto branch = dyn_cast<scf::IfOp>(op);
  return branch && branch.getElseRegion().empty() &&
         llvm::all_of(
             branch.thenBlock()->without_terminator(), [](Operation &inner) {
               return isScalarArithmetic(&inner) ||
                      isa<memref::LoadOp>(inner) || isReportable(&inner);
             });
}

bool tx::isScalarWork(Operation *op) {
  return isa<memref::StoreOp>(op) || isCheck(op);
}

static bool isParallelWork(Operation *op) {
  return op->hasAttr(kAscendingAttr) || canBecomeKernel(op);
}

/// A loop that has work for the device only steers it.
static bool isHostLoop(Operation *op) {
  if (isa<linalg::LinalgOp>(op) || op->hasAttr(kIndependentAttr))
    return true;
  if (!isa<scf::ForOp, scf::WhileOp>(op))
    return isa<LoopLikeOpInterface>(op);
  return !op->walk([](Operation *inner) {
              return isParallelWork(inner) ? WalkResult::interrupt()
                                           : WalkResult::advance();
            }).wasInterrupted();
}

static Operation *getOutermostLoop(Operation *op) {
  Operation *outermost = nullptr;
  while (auto loop = op->getParentOfType<LoopLikeOpInterface>())
    op = outermost = loop;
  return outermost;
}

static SetVector<Value> getUsedValues(Operation *op) {
  SetVector<Value> values(op->operand_begin(), op->operand_end());
  getUsedValuesDefinedAbove(op->getRegions(), values);
  return values;
}

static bool isConstantBuffer(Value root) {
  return root.getDefiningOp<memref::GetGlobalOp>();
}

static bool isOnStack(const BufferUse &use) {
  return use.root.getDefiningOp<memref::AllocaOp>();
}

namespace {
class Placer {
public:
  explicit Placer(func::FuncOp function) : aliases(function) {
    collect(function.getBody());
  }

  SmallVector<DeviceOp, 0> run();

private:
  /// Work that may go either way.
  struct Candidate {
    Operation *op;
    SmallVector<BufferUse> uses;
    /// What its scalars are computed from.
    SetVector<Operation *> loads;
  };

  void collect(Region &region);
  void collectLoads(ValueRange values, SetVector<Operation *> &loads);
  void requireUnmovableLoads();
  bool isOverwritten(memref::LoadOp load, Operation *user);

  void require(Value value);
  void moveToHost(Operation *op);
  void remarkOnHost(Operation *op, Operation *named, StringRef reason);
  bool belongsOnHost(const Candidate &candidate);
  StringRef getReasonForHost(const Candidate &kernel) const;
  bool addToPrelude(Value value, SetVector<Operation *> &prelude);

  AliasAnalysis aliases;
  SmallVector<Candidate, 0> candidates;
  DenseSet<Operation *> onHost;
  /// The scalars that the host computes.
  DenseSet<Value> required;
  /// The roots that the host works on, in all and in each outermost loop.
  DenseSet<Value> hostBuffers;
  DenseSet<std::pair<Operation *, Value>> hostBuffersInLoops;
  DenseSet<Value> kernelBuffers;
  /// The scalars that depend on no load of the device.
  DenseSet<Value> independent;
  llvm::StringSet<> remarks;
};
} // namespace

/// A load stays on the device only as a part of the work that uses it.
void Placer::require(Value value) {
  Operation *op = value.getDefiningOp();
  if (!op || !required.insert(value).second)
    return;
  if (isa<memref::LoadOp>(op))
    moveToHost(op);
  else if (isScalarArithmetic(op))
    for (Value operand : op->getOperands())
      require(operand);
}

void Placer::moveToHost(Operation *op) {
  if (!onHost.insert(op).second)
    return;
  for (Value value : getUsedValues(op))
    require(value);
  // A check reads only when it fails, and a load copies one element.
  if (isCheck(op))
    return;
  for (const BufferUse &use : getBufferUses(op))
    if (!isa<memref::LoadOp>(op) || isTinyBuffer(use.root))
      hostBuffers.insert(use.root);
}

void Placer::remarkOnHost(Operation *op, Operation *named, StringRef reason) {
  std::string text = describeOp(named) + " runs on the host: " + reason.str();
  if (remarks.insert(text).second)
    remarkMissed(op, "tx-gpu-place", text);
}

void Placer::collect(Region &region) {
  for (Operation &op : region.getOps()) {
    if (isScalarArithmetic(&op) || isa<memref::LoadOp>(op)) {
      // An index outside a kernel is not clamped, and the checks of a size
      // must pass before anything relies on it.
      for (Value result : op.getResults())
        if (result.getType().isIndex())
          require(result);
      if (isa<memref::LoadOp>(op))
        candidates.push_back({&op, getBufferUses(&op), {}});
    } else if (isScalarWork(&op) || isParallelWork(&op)) {
      Candidate &work = candidates.emplace_back(&op, getBufferUses(&op));
      collectLoads(getUsedValues(&op).getArrayRef(), work.loads);
      if (isScalarWork(&op))
        continue;
      for (Value operand : op.getOperands())
        require(operand);
      for (const BufferUse &use : work.uses)
        kernelBuffers.insert(use.root);
    } else if (isHostLoop(&op)) {
      moveToHost(&op);
      for (const BufferUse &use : getBufferUses(&op)) {
        hostBuffersInLoops.insert({getOutermostLoop(&op), use.root});
        remarkOnHost(&op, &op, "its loops are sequential");
      }
    } else if (op.getNumRegions() == 0) {
      moveToHost(&op);
    } else {
      for (Value operand : op.getOperands())
        require(operand);
      for (Region &inner : op.getRegions())
        collect(inner);
    }
  }
}

void Placer::collectLoads(ValueRange values, SetVector<Operation *> &loads) {
  SetVector<Value> reached(values.begin(), values.end());
  for (size_t k = 0; k < reached.size(); ++k) {
    Operation *op = reached[k].getDefiningOp();
    if (isa_and_nonnull<memref::LoadOp>(op))
      loads.insert(op);
    else if (op && isScalarArithmetic(op))
      reached.insert_range(op->getOperands());
  }
}

/// Whether the element may change between `load` and the end of `user`.
bool Placer::isOverwritten(memref::LoadOp load, Operation *user) {
  Operation *last = load->getBlock()->findAncestorOpInBlock(*user);
  if (!last)
    return true;
  // A single thread loads before it stores.
  auto end = std::next(last->getIterator(),
                       last == user && isScalarWork(user) ? 0 : 1);
  for (Operation &op : llvm::make_range(load->getIterator(), end))
    for (const BufferUse &use : getBufferUses(&op))
      if (use.writes &&
          !aliases.alias(use.root, getRootBuffer(load.getMemRef())).isNo())
        return true;
  return false;
}

/// Besides those that would read something else later, these are the loads that
/// a kernel may trust because a check has seen them.
void Placer::requireUnmovableLoads() {
  DenseSet<Operation *> checked;
  for (const Candidate &work : candidates) {
    for (Operation *load : work.loads) {
      if (isCheck(work.op))
        checked.insert(load);
      if (!onHost.contains(load) &&
          ((!isScalarWork(work.op) && checked.contains(load)) ||
           isOverwritten(cast<memref::LoadOp>(load), work.op)))
        moveToHost(load);
    }
  }
}

/// Empty for a kernel that is better off on the device.
StringRef Placer::getReasonForHost(const Candidate &kernel) const {
  auto any = [&](auto holds) { return llvm::any_of(kernel.uses, holds); };
  if (any(isOnStack))
    return "it uses the stack";
  if (kernel.op->hasAttr(kAscendingAttr) ||
      !any([&](BufferUse use) { return hostBuffers.contains(use.root); }))
    return "";
  if (Operation *loop = getOutermostLoop(kernel.op);
      loop && any([&](BufferUse use) {
        return hostBuffersInLoops.contains({loop, use.root});
      }))
    return "it shares a loop and a buffer with sequential code";
  if (!any([&](BufferUse use) {
        return use.writes && hostBuffers.contains(use.root);
      }))
    return "";
  if (!any([](BufferUse use) { return !use.writes; }))
    return "it only fills a buffer of the host's";
  if (!any([](BufferUse use) {
        return !isTinyBuffer(use.root) &&
               (use.writes || !isConstantBuffer(use.root));
      }))
    return "it is tiny, and the host needs its result";
  return "";
}

bool Placer::belongsOnHost(const Candidate &candidate) {
  auto isOnHost = [&](Operation *load) { return onHost.contains(load); };
  if (llvm::any_of(candidate.uses, isOnStack))
    return true;
  if (auto check = dyn_cast<scf::IfOp>(candidate.op)) {
    SetVector<Operation *> loads;
    collectLoads(check.getCondition(), loads);
    return llvm::all_of(loads, isOnHost);
  }
  if (!isa<memref::LoadOp, memref::StoreOp>(candidate.op))
    return !getReasonForHost(candidate).empty();
  Value root = candidate.uses.front().root;
  if (hostBuffers.contains(root) || isConstantBuffer(root))
    return true;
  // Such as a shape that is returned.
  return isa<memref::StoreOp>(candidate.op) &&
         root.getDefiningOp<memref::AllocOp>() &&
         !kernelBuffers.contains(root) &&
         llvm::all_of(candidate.loads, isOnHost);
}

/// Returns whether `value` depends on a load of the device.
bool Placer::addToPrelude(Value value, SetVector<Operation *> &prelude) {
  Operation *op = value.getDefiningOp();
  if (!op || onHost.contains(op) || required.contains(value) ||
      independent.contains(value))
    return false;
  if (prelude.contains(op))
    return true;
  bool depends = isa<memref::LoadOp>(op);
  if (isScalarArithmetic(op))
    for (Value operand : op->getOperands())
      depends |= addToPrelude(operand, prelude);
  if (depends)
    prelude.insert(op);
  else
    independent.insert(value);
  return depends;
}

SmallVector<DeviceOp, 0> Placer::run() {
  requireUnmovableLoads();
  for (size_t before = -1; before != onHost.size();) {
    before = onHost.size();
    for (const Candidate &candidate : llvm::reverse(candidates))
      if (!onHost.contains(candidate.op) && belongsOnHost(candidate))
        moveToHost(candidate.op);
  }

  SmallVector<DeviceOp, 0> work;
  for (const Candidate &candidate : candidates) {
    Operation *op = candidate.op;
    if (isa<memref::LoadOp>(op))
      continue;
    if (!onHost.contains(op)) {
      work.push_back({op, {}});
      for (Value value : getUsedValues(op))
        addToPrelude(value, work.back().prelude);
    } else if (auto kernel = dyn_cast<linalg::GenericOp>(op);
               kernel && kernel.getNumLoops() > 0) {
      // The conversion leaves the op's name on the buffer.
      Operation *named = getRootBuffer(kernel.getOutputs()[0]).getDefiningOp();
      remarkOnHost(op, named ? named : op, getReasonForHost(candidate));
    }
  }
  return work;
}

SmallVector<DeviceOp, 0> tx::findDeviceOps(func::FuncOp function) {
  return Placer(function).run();
}

// Turns the loops that the conversion marks as independent into tasks.

#include "Codegen/Common/Bytes.h"
#include "Codegen/Common/Kernel.h"
#include "Codegen/Cpu/Marks.h"
#include "Conversion/TxToLinalg/Annotations.h"
#include "TaskFrame.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/RegionUtils.h"
#include "tensor-opt/Codegen/Passes.h"

namespace mlir::tx {
#define GEN_PASS_DEF_CPUSHARELOOPSPASS
#include "tensor-opt/Codegen/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;

static SmallVector<memref::AllocOp> findAllocations(scf::ForOp loop) {
  SmallVector<memref::AllocOp> allocations;
  loop.walk([&](memref::AllocOp op) { allocations.push_back(op); });
  return allocations;
}

/// Unlike upstream's code motion, this also takes ops out of branches.
static bool hoistIfInvariant(Value value, scf::ForOp loop) {
  if (loop.isDefinedOutsideOfLoop(value))
    return true;
  Operation *op = value.getDefiningOp();
  if (!op || !isPure(op) || op->getNumRegions() > 0 ||
      !llvm::all_of(op->getOperands(), [&](Value operand) {
        return hoistIfInvariant(operand, loop);
      }))
    return false;
  op->moveBefore(loop);
  return true;
}

/// Why `op` cannot be in a task that replaces `loop`, if so.
static StringRef findObstacle(Operation *op, scf::ForOp loop) {
  if (isa<func::CallOp, cf::AssertOp>(op) && !op->hasAttr(kParallelAttr))
    return "it calls the runtime";
  if (op->hasTrait<OpTrait::IsTerminator>() &&
      llvm::any_of(op->getOperandTypes(), llvm::IsaPred<MemRefType>))
    return "a buffer leaves a region";
  if (isa<memref::AllocOp>(op) &&
      !areValuesDefinedAbove(op->getOperands(), loop.getRegion()))
    return "the size of a buffer varies";
  return {};
}

static StringRef findObstacle(scf::ForOp loop) {
  if (loop.getNumResults() > 0)
    return "it carries a value";
  if (!isZeroInteger(loop.getLowerBound()) || !isOneInteger(loop.getStep()) ||
      !loop.getStep().getType().isIndex())
    return "it does not count from 0";
  StringRef obstacle;
  loop.getBody()->walk([&](Operation *op) {
    if (obstacle.empty())
      obstacle = findObstacle(op, loop);
  });
  return obstacle;
}

/// The trips of an iteration's loops are known only as it runs, so its cost is
/// guessed from its share of the buffers.
static Value estimateIterationCost(ImplicitLocOpBuilder &b, scf::ForOp loop) {
  constexpr int64_t kCostPerByte = 2;
  llvm::SetVector<Value> used;
  getUsedValuesDefinedAbove(loop.getRegion(), used);
  Value cost = arith::ConstantIndexOp::create(b, 0);
  for (Value buffer : used) {
    auto type = dyn_cast<MemRefType>(buffer.getType());
    if (!type)
      continue;
    Value term =
        arith::ConstantIndexOp::create(b, kCostPerByte * getElementBytes(type));
    for (int64_t axis : llvm::seq(type.getRank()))
      term = b.createOrFold<arith::MulIOp>(
          term, b.createOrFold<memref::DimOp>(buffer, axis));
    cost = b.createOrFold<arith::AddIOp>(cost, term);
  }
  Value one = arith::ConstantIndexOp::create(b, 1);
  return b.createOrFold<arith::DivUIOp>(
      cost, b.createOrFold<arith::MaxSIOp>(loop.getUpperBound(), one));
}

namespace {
/// Room for the buffers that a loop allocates: a slot for each thread, or for
/// each iteration if those are fewer.
class Scratch {
public:
  Scratch(ImplicitLocOpBuilder &b, scf::ForOp loop);

  /// Replaces each allocation by a view of its slot.
  void bind(scf::ForOp loop, Value worker);

private:
  SmallVector<std::pair<memref::AllocOp, ThreadBytes>> buffers;
  Value isByWorker;
};
} // namespace

Scratch::Scratch(ImplicitLocOpBuilder &b, scf::ForOp loop) {
  SmallVector<memref::AllocOp> allocations = findAllocations(loop);
  if (allocations.empty())
    return;
  Value workers = createWorkerCount(b);
  Value slots = arith::MinSIOp::create(b, workers, loop.getUpperBound());
  isByWorker =
      arith::CmpIOp::create(b, arith::CmpIPredicate::eq, slots, workers);
  for (memref::AllocOp op : allocations) {
    SmallVector<Value> sizes =
        getAllSizes(b, op.getType(), op.getDynamicSizes());
    buffers.emplace_back(op, allocateForThreads(b, op.getType(), sizes, slots));
  }
}

void Scratch::bind(scf::ForOp loop, Value worker) {
  for (auto [op, room] : buffers) {
    ImplicitLocOpBuilder b(op.getLoc(), op);
    Value slot =
        arith::SelectOp::create(b, isByWorker, worker, loop.getInductionVar());
    Value start = arith::MulIOp::create(b, slot, room.pitch);
    Value view = memref::ViewOp::create(b, op.getType(), room.bytes, start,
                                        op.getDynamicSizes());
    op.replaceAllUsesWith(view);
    op.erase();
  }
}

/// A loop that launches tasks is shared only if its iterations keep all threads
/// busy, and then calls the tasks directly. Otherwise a copy of it launches
/// them.
static void shareOneLevel(scf::ForOp loop, StringRef name,
                          SymbolTable &symbols) {
  constexpr int64_t kEnoughRounds = 4;
  auto findLaunches = [](Operation *root) {
    SmallVector<func::CallOp> calls;
    root->walk([&](func::CallOp call) { calls.push_back(call); });
    return calls;
  };
  SmallVector<func::CallOp> calls = findLaunches(loop);
  if (calls.empty())
    return;
  for (func::CallOp call : calls)
    call->removeAttr(kParallelAttr);

  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  Value workers = createWorkerCount(b);
  Value rest = arith::RemUIOp::create(b, loop.getUpperBound(), workers);
  Value rounds = arith::DivUIOp::create(b, loop.getUpperBound(), workers);
  Value isEven = arith::CmpIOp::create(b, arith::CmpIPredicate::eq, rest,
                                       arith::ConstantIndexOp::create(b, 0));
  Value isLong =
      arith::CmpIOp::create(b, arith::CmpIPredicate::sge, rounds,
                            arith::ConstantIndexOp::create(b, kEnoughRounds));
  auto choice = scf::IfOp::create(b, arith::OrIOp::create(b, isEven, isLong),
                                  /*withElseRegion=*/true);
  loop->moveBefore(choice.thenYield());
  b.setInsertionPoint(choice.elseYield());
  for (auto [k, call] : llvm::enumerate(findLaunches(b.clone(*loop)))) {
    b.setInsertionPoint(call);
    createTask(b, symbols, (name + "_launch" + Twine(k)).str(),
               call.getOperand(TaskParameter::End),
               call.getOperand(TaskParameter::Cost), [&](func::FuncOp task) {
                 b.clone(*call)->setOperands(0, TaskParameter::FirstCapture,
                                             task.getArguments());
               });
    call.erase();
  }
}

static void shareLoop(scf::ForOp loop, StringRef name, SymbolTable &symbols) {
  loop.walk([&](func::CallOp call) {
    if (call.getCallee() == kWorkerCountFunction)
      call->moveBefore(loop);
  });
  for (memref::AllocOp op : findAllocations(loop))
    for (Value size : op.getDynamicSizes())
      hoistIfInvariant(size, loop);
  if (StringRef obstacle = findObstacle(loop); !obstacle.empty())
    return remarkMissed(loop, "tx-cpu-share-loops", obstacle);
  shareOneLevel(loop, name, symbols);

  ImplicitLocOpBuilder b(loop.getLoc(), loop->getNextNode());
  Value cost = estimateIterationCost(b, loop);
  Scratch scratch(b, loop);
  createTask(b, symbols, name, loop.getUpperBound(), cost,
             [&](func::FuncOp task) {
               loop->remove();
               b.insert(loop);
               loop.setLowerBound(task.getArgument(TaskParameter::Begin));
               loop.setUpperBound(task.getArgument(TaskParameter::End));
               scratch.bind(loop, task.getArgument(TaskParameter::Worker));
             });
}

namespace {
struct CpuShareLoopsPass : tx::impl::CpuShareLoopsPassBase<CpuShareLoopsPass> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (auto function :
         llvm::to_vector(getOperation().getOps<func::FuncOp>())) {
      SmallVector<scf::ForOp> loops;
      function.walk([&](scf::ForOp loop) {
        if (loop->removeAttr(kIndependentAttr))
          loops.push_back(loop);
      });
      for (auto [k, loop] : llvm::enumerate(loops))
        shareLoop(loop, (function.getName() + "_loop" + Twine(k)).str(),
                  symbols);
    }
  }
};
} // namespace

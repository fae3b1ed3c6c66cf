// Turns kernels into functions that threads can share.

#include "Codegen/Common/BufferSizes.h"
#include "Codegen/Common/CollapseLoops.h"
#include "Codegen/Common/Kernel.h"
#include "Codegen/Cpu/Marks.h"
#include "Conversion/TxToLinalg/Annotations.h"
#include "LoopNest.h"
#include "RowBuffers.h"
#include "RowGroup.h"
#include "RowRing.h"
#include "Schedule.h"
#include "TaskFrame.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tensor-opt/Codegen/Passes.h"

namespace mlir::tx {
#define GEN_PASS_DEF_CPUFORMTASKSPASS
#include "tensor-opt/Codegen/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;

namespace {
class TaskBuilder {
public:
  TaskBuilder(RowGroup group, SymbolTable &symbols)
      : kernels(std::move(group.kernels)), consumer(kernels.back()),
        sharedLoops(kernels.size() > 1 ? group.sharedLoops : 0),
        slides(group.slides), symbols(symbols), b(consumer.getLoc(), consumer),
        rows(sharedLoops, slides) {}

  /// Replaces the group's kernels by a call of a new task.
  void run(StringRef name);

private:
  Value constant(int64_t value) {
    return arith::ConstantIndexOp::create(b, value);
  }
  template <typename OpTy>
  Value fold(Value lhs, Value rhs) {
    return b.createOrFold<OpTy>(lhs, rhs);
  }

  void schedule();
  Value estimateCost(Value count);
  void emitItems(Value begin, Value end);
  void emitItem(ArrayRef<Value> position);

  SmallVector<linalg::GenericOp> kernels;
  linalg::GenericOp consumer;
  size_t sharedLoops;
  bool slides;
  SymbolTable &symbols;
  ImplicitLocOpBuilder b;
  RowBuffers rows;
  std::optional<RowRing> ring;
  /// Of each kernel.
  SmallVector<LoopNest, 1> nests;
  /// The rows of each producer that one item computes.
  int64_t slots = 1;
  /// The sizes of the loops that threads share out; each iteration is an item.
  ArrayRef<Value> itemSizes;
};
} // namespace

void TaskBuilder::schedule() {
  SmallVector<Value> buffers;
  for (linalg::GenericOp producer : llvm::drop_end(kernels))
    buffers.push_back(producer.getOutputs().front());
  SmallVector<Schedule> schedules;
  for (linalg::GenericOp kernel : kernels) {
    collapseLoops(kernel, sharedLoops);
    schedules.push_back(
        chooseSchedule(kernel, sharedLoops, (kernel == consumer) != slides));
  }
  if (slides)
    schedules.front() = fitToRing(schedules.front(), sharedLoops);
  if (const Jam &jam = schedules.back().jam; jam.loop < sharedLoops)
    slots = jam.factor;
  for (Value buffer : buffers)
    rows.add(b, buffer, slides ? kRingRows : slots, createWorkerCount(b));
  for (auto [kernel, schedule] : llvm::zip_equal(kernels, schedules))
    nests.emplace_back(b, kernel, schedule, rows);
  itemSizes = nests.back().getTripCounts();
  if (sharedLoops)
    itemSizes = itemSizes.take_front(sharedLoops);
}

/// The ops that each of `count` items runs.
Value TaskBuilder::estimateCost(Value count) {
  Value divisor = fold<arith::MaxUIOp>(count, constant(1));
  Value cost = constant(0);
  for (auto [kernel, nest] : llvm::zip_equal(kernels, nests)) {
    Value iterations =
        fold<arith::DivUIOp>(multiplyAll(b, nest.getSizes()), divisor);
    cost = fold<arith::AddIOp>(
        cost, multiplyAll(b, {iterations, constant(estimateWork(kernel))}));
  }
  return cost;
}

void TaskBuilder::emitItem(ArrayRef<Value> position) {
  auto emitProducers = [&](ArrayRef<Value> row, Value slot) {
    for (LoopNest &nest : llvm::drop_end(nests))
      nest.emit(llvm::to_vector(row), slot);
  };
  LoopNest &last = nests.back();
  if (slots == 1) {
    if (ring)
      ring->fill(position);
    else
      emitProducers(position, constant(0));
    return last.emit(llvm::to_vector(position), constant(0));
  }
  emitCountedLoop(b, constant(0), constant(slots), [&](Value slot) {
    SmallVector<Value> row(position);
    Value &index = row[last.getJam().loop];
    index = last.getJammedIndex(index, slot);
    emitProducers(row, slot);
  });
  last.emit(llvm::to_vector(position), /*slot=*/{});
}

/// Walks the items in runs along the last loop that is longer than 1, so that
/// only the start of a run divides.
void TaskBuilder::emitItems(Value begin, Value end) {
  SmallVector<Value> position(itemSizes.size(), constant(0));
  size_t count = itemSizes.size();
  while (count > 0 && isOneInteger(itemSizes[count - 1]))
    --count;
  if (count == 0)
    return emitCountedLoop(b, begin, end, [&](Value) { emitItem(position); });

  Value length = fold<arith::MaxSIOp>(itemSizes[count - 1], constant(1));
  Value firstRun = fold<arith::DivUIOp>(begin, length);
  Value past =
      fold<arith::AddIOp>(end, fold<arith::SubIOp>(length, constant(1)));
  emitCountedLoop(
      b, firstRun, fold<arith::DivUIOp>(past, length), [&](Value run) {
        Value rest = run;
        for (size_t loop = count - 1; loop-- > 0;) {
          position[loop] =
              loop ? fold<arith::RemUIOp>(rest, itemSizes[loop]) : rest;
          rest = fold<arith::DivUIOp>(rest, itemSizes[loop]);
        }
        Value start = fold<arith::MulIOp>(run, length);
        Value from =
            fold<arith::SubIOp>(fold<arith::MaxSIOp>(begin, start), start);
        Value to =
            fold<arith::MinSIOp>(fold<arith::SubIOp>(end, start), length);
        emitCountedLoop(b, from, to, [&](Value index) {
          position[count - 1] = index;
          emitItem(position);
        });
      });
}

void TaskBuilder::run(StringRef name) {
  schedule();
  // An empty result has no items, however many empty rows it has.
  Value any = fold<arith::MinUIOp>(multiplyAll(b, nests.back().getSizes()),
                                   constant(1));
  Value count = fold<arith::MulIOp>(multiplyAll(b, itemSizes), any);
  createTask(b, symbols, name, count, estimateCost(count),
             [&](func::FuncOp task) {
               rows.bind(b, task.getArgument(TaskParameter::Worker));
               if (slides)
                 ring.emplace(b, nests.front(), consumer, rows);
               emitItems(task.getArgument(TaskParameter::Begin),
                         task.getArgument(TaskParameter::End));
             });
  for (linalg::GenericOp kernel : kernels)
    kernel.erase();
  rows.eraseOriginals();
}

/// A kernel without loops is not worth a task, and an empty one does nothing.
static bool replaceTrivialKernel(linalg::GenericOp kernel) {
  ArrayRef<int64_t> sizes = getLoopSizes(kernel);
  if (!sizes.empty() && !llvm::is_contained(sizes, 0))
    return false;
  if (sizes.empty())
    inlineScalarKernel(kernel);
  else
    kernel.erase();
  return true;
}

/// Groups the function's kernels while all of them still show what they write.
static SmallVector<RowGroup> findGroups(func::FuncOp function) {
  SmallVector<linalg::GenericOp> kernels;
  function.walk([&](linalg::GenericOp op) {
    if (isKernel(op) && op.hasPureBufferSemantics() &&
        !replaceTrivialKernel(op))
      kernels.push_back(op);
  });
  SmallVector<RowGroup> groups;
  DenseSet<Operation *> grouped;
  for (linalg::GenericOp kernel : llvm::reverse(kernels))
    if (!grouped.contains(kernel))
      grouped.insert_range(groups.emplace_back(findRowGroup(kernel)).kernels);
  std::reverse(groups.begin(), groups.end());
  return groups;
}

namespace {
struct CpuFormTasksPass : tx::impl::CpuFormTasksPassBase<CpuFormTasksPass> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (auto function : llvm::to_vector(getOperation().getOps<func::FuncOp>()))
      for (auto [k, group] : llvm::enumerate(findGroups(function)))
        TaskBuilder(group, symbols)
            .run((function.getName() + "_task" + Twine(k)).str());
  }
};
} // namespace

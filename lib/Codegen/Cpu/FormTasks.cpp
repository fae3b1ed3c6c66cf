// Turns kernels into loops, in functions that threads can share.

#include "Jam.h"
#include "RowGroup.h"
#include "Tasks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "tensor-opt/Codegen/Common/Kernel.h"
#include "tensor-opt/Codegen/Passes.h"

namespace mlir::tx {
#define GEN_PASS_DEF_CPUFORMTASKSPASS
#include "tensor-opt/Codegen/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;

/// A longer inner loop is cut into blocks, since it may be the only loop.
constexpr int64_t kBlockSize = 4096;
constexpr int64_t kCacheLineBytes = 64;

namespace {
class TaskBuilder {
public:
  TaskBuilder(RowGroup group, SymbolTable &symbols)
      : group(std::move(group)), consumer(this->group.kernels.back()),
        symbols(symbols), b(consumer.getLoc(), consumer) {}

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
  Value multiplyAll(ValueRange factors);
  void emitLoop(Value begin, Value end, function_ref<void(Value)> body);

  Value allocateRows(Value buffer, ValueRange bufferSizes);
  void emitItems(Value begin, Value end);
  void emitItem(SmallVector<Value> position);
  void emitTransposingItem(SmallVector<Value> position, Value block);
  void emitLoops(linalg::GenericOp kernel, SmallVector<Value> indices,
                 Value block, int64_t copies);
  void emitIteration(linalg::GenericOp kernel, ValueRange indices);
  void redirectToRow(OpOperand &buffer, MutableOperandRange indices);

  RowGroup group;
  linalg::GenericOp consumer;
  SymbolTable &symbols;
  ImplicitLocOpBuilder b;
  DenseMap<Operation *, SmallVector<Value>> loopSizes;
  /// For each buffer that shrinks, the one with a row for each worker.
  DenseMap<Value, Value> rows;
  /// The sizes of the loops that threads share out; each iteration is an item.
  SmallVector<Value> itemSizes;
  /// Null unless the lane loop is cut into blocks.
  Value blockCount;
  Value worker;
  Jam jam;
};
} // namespace

Value TaskBuilder::multiplyAll(ValueRange factors) {
  Value product = constant(1);
  for (Value factor : factors)
    product = fold<arith::MulIOp>(product, factor);
  return product;
}

void TaskBuilder::emitLoop(Value begin, Value end,
                           function_ref<void(Value)> body) {
  auto loop = scf::ForOp::create(b, begin, end, constant(1));
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(loop.getBody());
  body(loop.getInductionVar());
}

Value TaskBuilder::allocateRows(Value buffer, ValueRange bufferSizes) {
  auto counter = symbols.lookup<func::FuncOp>(kWorkerCountFunction);
  if (!counter) {
    counter = func::FuncOp::create(b.getLoc(), kWorkerCountFunction,
                                   b.getFunctionType({}, b.getIndexType()));
    counter.setPrivate();
    symbols.insert(counter);
  }
  SmallVector<Value> sizes{func::CallOp::create(b, counter).getResult(0)};
  llvm::append_range(sizes, bufferSizes.drop_front(group.sharedLoops));

  // Padding keeps two workers' rows out of one cache line.
  auto type = cast<MemRefType>(buffer.getType());
  double bytes =
      std::max(1U, type.getElementTypeBitWidth() / 8) *
      estimateIterations(type.getShape().drop_front(group.sharedLoops + 1));
  auto padding = static_cast<int64_t>(std::ceil(kCacheLineBytes / bytes));
  sizes[1] = fold<arith::AddIOp>(sizes[1], constant(padding));
  return memref::AllocOp::create(b, getAsOpFoldResult(sizes),
                                 type.getElementType());
}

void TaskBuilder::redirectToRow(OpOperand &buffer,
                                MutableOperandRange indices) {
  Value row = rows.lookup(buffer.get());
  if (!row)
    return;
  buffer.set(row);
  indices[0].set(worker);
  indices.erase(1, group.sharedLoops - 1);
}

void TaskBuilder::emitIteration(linalg::GenericOp kernel, ValueRange indices) {
  SmallVector<Value> elements =
      cloneIteration(b, kernel, indices, [&](Operation *op) {
        if (auto load = dyn_cast<memref::LoadOp>(op))
          redirectToRow(load.getMemrefMutable(), load.getIndicesMutable());
      });
  for (auto [element, output] :
       llvm::zip_equal(elements, kernel.getOutputs())) {
    auto store = memref::StoreOp::create(b, element, output, indices);
    redirectToRow(store.getMemrefMutable(), store.getIndicesMutable());
  }
}

/// Emits the loops of `kernel` that `indices` leaves open. With `block`, the
/// lane loop covers that block alone. Its body holds `copies` iterations of the
/// jammed loop.
void TaskBuilder::emitLoops(linalg::GenericOp kernel,
                            SmallVector<Value> indices, Value block,
                            int64_t copies) {
  size_t lane = getLaneLoop(getLoopSizes(kernel));
  Value begin = constant(0);
  Value end = loopSizes[kernel][indices.size()];
  if (indices.size() < lane) {
    emitLoop(begin, end, [&](Value index) {
      indices.push_back(index);
      emitLoops(kernel, indices, block, copies);
    });
    return;
  }
  if (block) {
    // The last block takes the rest, so that none is shorter than a vector.
    Value next = fold<arith::AddIOp>(block, constant(1));
    Value isLast =
        arith::CmpIOp::create(b, arith::CmpIPredicate::eq, next, blockCount);
    begin = fold<arith::MulIOp>(block, constant(kBlockSize));
    end = arith::SelectOp::create(
        b, isLast, end, fold<arith::MulIOp>(next, constant(kBlockSize)));
  }

  auto loop = scf::ParallelOp::create(b, begin, end, constant(1));
  loop->setAttr(kIdempotentAttr, b.getUnitAttr());
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(loop.getBody());
  indices.push_back(loop.getInductionVars().front());
  ArrayRef<int64_t> unrolled = getLoopSizes(kernel).drop_front(lane + 1);
  Value firstJammed = indices[jam.loop];
  for (int64_t jammed : llvm::seq(copies)) {
    indices[jam.loop] = fold<arith::AddIOp>(firstJammed, constant(jammed));
    for (int64_t copy : llvm::seq(llvm::product_of(unrolled))) {
      indices.resize(lane + 1);
      for (int64_t index : delinearize(copy, computeStrides(unrolled)))
        indices.push_back(constant(index));
      emitIteration(kernel, indices);
    }
  }
  // A store between two equal loads would keep CSE from merging them.
  for (auto store : llvm::to_vector(loop.getBody()->getOps<memref::StoreOp>()))
    store->moveBefore(loop.getBody()->getTerminator());
}

void TaskBuilder::emitItem(SmallVector<Value> position) {
  if (jam.transposes)
    std::rotate(&position[jam.loop], &position.back(), position.end());
  Value block = blockCount ? position.pop_back_val() : Value();
  if (jam.factor > 1)
    position[jam.loop] =
        fold<arith::MulIOp>(position[jam.loop], constant(jam.factor));
  if (jam.transposes)
    return emitTransposingItem(position, block);
  for (linalg::GenericOp kernel : group.kernels)
    emitLoops(kernel, position, block, jam.factor);
}

/// Moves the last group of rows back inside its axis. An axis that is shorter
/// than one group goes row by row.
void TaskBuilder::emitTransposingItem(SmallVector<Value> position,
                                      Value block) {
  OpBuilder::InsertionGuard guard(b);
  Value size = loopSizes[consumer][jam.loop];
  Value first = position[jam.loop];
  Value latest = fold<arith::SubIOp>(size, constant(jam.factor));
  if (!getConstantIntValue(size)) {
    Value isShort = arith::CmpIOp::create(b, arith::CmpIPredicate::slt, latest,
                                          constant(0));
    auto choice = scf::IfOp::create(b, isShort, /*withElseRegion=*/true);
    b.setInsertionPoint(choice.thenYield());
    emitLoop(constant(0), size, [&](Value row) {
      position[jam.loop] = row;
      emitLoops(consumer, position, block, 1);
    });
    b.setInsertionPoint(choice.elseYield());
  }
  position[jam.loop] = fold<arith::MinSIOp>(first, latest);
  emitLoops(consumer, position, block, jam.factor);
}

/// Walks the items in runs along the last loop that is longer than 1, so that
/// only the start of a run divides.
void TaskBuilder::emitItems(Value begin, Value end) {
  SmallVector<Value> position(itemSizes.size(), constant(0));
  size_t count = itemSizes.size();
  while (count > 0 && isOneInteger(itemSizes[count - 1]))
    --count;
  if (count == 0)
    return emitLoop(begin, end, [&](Value) { emitItem(position); });

  Value length = fold<arith::MaxSIOp>(itemSizes[count - 1], constant(1));
  Value firstRun = fold<arith::DivUIOp>(begin, length);
  Value past =
      fold<arith::AddIOp>(end, fold<arith::SubIOp>(length, constant(1)));
  emitLoop(firstRun, fold<arith::DivUIOp>(past, length), [&](Value run) {
    Value rest = run;
    for (size_t loop = count - 1; loop-- > 0;) {
      position[loop] =
          loop ? fold<arith::RemUIOp>(rest, itemSizes[loop]) : rest;
      rest = fold<arith::DivUIOp>(rest, itemSizes[loop]);
    }
    Value start = fold<arith::MulIOp>(run, length);
    Value from = fold<arith::SubIOp>(fold<arith::MaxSIOp>(begin, start), start);
    Value to = fold<arith::MinSIOp>(fold<arith::SubIOp>(end, start), length);
    emitLoop(from, to, [&](Value index) {
      position[count - 1] = index;
      emitItem(position);
    });
  });
}

/// Turns the values that `task` uses from outside into parameters, constants
/// aside, and returns them.
static SmallVector<Value> captureOuterValues(func::FuncOp task) {
  SmallVector<Value> captured;
  IRMapping inner;
  auto builder = OpBuilder::atBlockBegin(&task.front());
  task.getBody().walk([&](Operation *op) {
    for (OpOperand &use : op->getOpOperands()) {
      Value value = use.get();
      if (task.getBody().isAncestor(value.getParentRegion()))
        continue;
      if (!inner.contains(value) && matchPattern(value, m_Constant())) {
        builder.clone(*value.getDefiningOp(), inner);
      } else if (!inner.contains(value)) {
        inner.map(value,
                  task.front().addArgument(value.getType(), value.getLoc()));
        captured.push_back(value);
      }
      use.set(inner.lookup(value));
    }
  });
  task.setType(builder.getFunctionType(task.front().getArgumentTypes(), {}));
  return captured;
}

/// The ops that one iteration runs. Far more than starts the threads is enough.
static int64_t estimateWork(linalg::GenericOp kernel) {
  double work = 0;
  kernel.getBody()->walk([&](Operation *op) { work += estimateRuns(op); });
  return static_cast<int64_t>(std::min(work, 1e9));
}

void TaskBuilder::run(StringRef name) {
  Value cost = constant(0);
  for (linalg::GenericOp kernel : group.kernels) {
    Value output = kernel.getOutputs().front();
    SmallVector<Value> &sizes = loopSizes[kernel];
    for (size_t loop : llvm::seq(getLoopSizes(kernel).size()))
      sizes.push_back(b.createOrFold<memref::DimOp>(output, loop));
    if (kernel != consumer)
      rows[output] = allocateRows(output, sizes);
    Value ops = constant(estimateWork(kernel));
    Value row = multiplyAll(ArrayRef(sizes).drop_front(group.sharedLoops));
    cost = fold<arith::AddIOp>(cost, fold<arith::MulIOp>(row, ops));
  }

  ArrayRef<Value> sizes = loopSizes[consumer];
  itemSizes = llvm::to_vector(sizes.take_front(group.sharedLoops));
  if (group.kernels.size() == 1)
    jam = chooseJam(consumer);
  if (jam.factor > 1) {
    itemSizes[jam.loop] = fold<arith::DivUIOp>(
        fold<arith::AddIOp>(itemSizes[jam.loop], constant(jam.factor - 1)),
        constant(jam.factor));
    cost = fold<arith::MulIOp>(cost, constant(jam.factor));
  }
  int64_t laneSize = getLoopSizes(consumer)[group.sharedLoops];
  if (group.kernels.size() == 1 &&
      (ShapedType::isDynamic(laneSize) || laneSize >= 2 * kBlockSize)) {
    Value blocks =
        fold<arith::DivUIOp>(sizes[group.sharedLoops], constant(kBlockSize));
    blockCount = fold<arith::MaxSIOp>(blocks, constant(1));
    itemSizes.push_back(blockCount);
    cost = fold<arith::DivUIOp>(cost, blockCount);
  }
  // Successive items then read on in the cache lines that the last one loaded.
  if (jam.transposes)
    std::rotate(&itemSizes[jam.loop], &itemSizes[jam.loop] + 1,
                itemSizes.end());
  // An empty result has no items, however many empty rows it has.
  Value any = fold<arith::MinUIOp>(multiplyAll(sizes), constant(1));
  Value count = fold<arith::MulIOp>(multiplyAll(itemSizes), any);
  SmallVector<Value> operands{constant(0), count, constant(0), cost};

  auto task = func::FuncOp::create(
      b.getLoc(), name, b.getFunctionType(ValueRange(operands).getTypes(), {}));
  task.setPrivate();
  symbols.insert(task);
  b.setInsertionPointToStart(task.addEntryBlock());
  worker = task.getArgument(TaskParameter::Worker);
  emitItems(task.getArgument(TaskParameter::Begin),
            task.getArgument(TaskParameter::End));
  func::ReturnOp::create(b);

  llvm::append_range(operands, captureOuterValues(task));
  b.setInsertionPoint(consumer);
  func::CallOp::create(b, task, operands)
      ->setAttr(kParallelAttr, b.getUnitAttr());

  for (linalg::GenericOp kernel : group.kernels)
    kernel.erase();
  for (Value buffer : llvm::make_first_range(rows))
    buffer.getDefiningOp()->erase();
}

/// A kernel without loops is not worth a task, and an empty one does nothing.
static bool replaceTrivialKernel(linalg::GenericOp kernel) {
  ArrayRef<int64_t> sizes = getLoopSizes(kernel);
  if (!sizes.empty() && !llvm::is_contained(sizes, 0))
    return false;
  OpBuilder builder(kernel);
  if (sizes.empty())
    for (auto [element, output] : llvm::zip_equal(
             cloneIteration(builder, kernel, {}), kernel.getOutputs()))
      memref::StoreOp::create(builder, kernel.getLoc(), element, output);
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

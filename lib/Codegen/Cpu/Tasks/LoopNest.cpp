// The scheduled loops of one kernel.

#include "LoopNest.h"

#include "Codegen/Common/BufferSizes.h"
#include "Codegen/Common/Kernel.h"
#include "Codegen/Cpu/Marks.h"
#include "SharedTaps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::tx;

void tx::emitCountedLoop(ImplicitLocOpBuilder &b, Value begin, Value end,
                         function_ref<void(Value)> body) {
  auto loop =
      scf::ForOp::create(b, begin, end, arith::ConstantIndexOp::create(b, 1));
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(loop.getBody());
  body(loop.getInductionVar());
}

LoopNest::LoopNest(ImplicitLocOpBuilder &b, linalg::GenericOp kernel,
                   Schedule schedule, const RowBuffers &rows)
    : b(b), kernel(kernel), schedule(schedule), rows(rows),
      lane(getLaneLoop(getLoopSizes(kernel))),
      sizes(getBufferSizes(b, kernel.getOutputs().front())),
      order(llvm::to_vector(llvm::seq(lane))),
      prefetcher(b, kernel, schedule, sizes, rows) {
  const Jam &jam = schedule.jam;
  if (schedule.blockSize) {
    // The last block takes the rest, so that none is shorter than a vector.
    Value blocks = b.createOrFold<arith::DivUIOp>(sizes[lane],
                                                  constant(schedule.blockSize));
    blockCount = b.createOrFold<arith::MaxSIOp>(blocks, constant(1));
    order.push_back(lane);
  }
  // Successive groups then read on in the cache lines that the last one loaded.
  if (jam.transposes)
    std::rotate(&order[jam.loop], &order[jam.loop] + 1, order.end());
  // The bands take the place of the rows, which go inside the blocks.
  if (schedule.bandRows) {
    order.pop_back_n(2);
    order.append({lane, getBandLoop(), jam.loop});
  }
  for (size_t loop : order) {
    if (loop == getBandLoop()) {
      tripCounts.push_back(constant(schedule.bandRows));
      continue;
    }
    Value count = loop == lane ? blockCount : sizes[loop];
    if (schedule.bandRows && loop == jam.loop - 1)
      count = b.createOrFold<arith::CeilDivUIOp>(count,
                                                 constant(schedule.bandRows));
    if (jam.factor > 1 && loop == jam.loop) {
      Value past =
          b.createOrFold<arith::AddIOp>(count, constant(jam.factor - 1));
      count = b.createOrFold<arith::DivUIOp>(past, constant(jam.factor));
    }
    tripCounts.push_back(count);
  }
}

Value LoopNest::constant(int64_t value) {
  return arith::ConstantIndexOp::create(b, value);
}

Value LoopNest::getJammedIndex(Value group, Value copy) {
  const Jam &jam = schedule.jam;
  Value first = b.createOrFold<arith::MulIOp>(group, constant(jam.factor));
  Value index = b.createOrFold<arith::AddIOp>(first, copy);
  int64_t size = getLoopSizes(kernel)[jam.loop];
  if (isZeroInteger(copy) ||
      (ShapedType::isStatic(size) && size % jam.factor == 0))
    return index;
  return b.createOrFold<arith::MinSIOp>(
      index, b.createOrFold<arith::SubIOp>(sizes[jam.loop], constant(1)));
}

/// The index of a row. The last band may lack it, and then skips what follows.
Value LoopNest::enterRow(Value band, Value rowInBand) {
  Value first =
      b.createOrFold<arith::MulIOp>(band, constant(schedule.bandRows));
  Value row = b.createOrFold<arith::AddIOp>(first, rowInBand);
  Value exists = arith::CmpIOp::create(b, arith::CmpIPredicate::slt, row,
                                       sizes[schedule.jam.loop - 1]);
  b.setInsertionPoint(
      scf::IfOp::create(b, exists, /*withElseRegion=*/false).thenYield());
  return row;
}

void LoopNest::emit(SmallVector<Value> position, Value slot) {
  if (position.size() < order.size())
    return emitCountedLoop(b, constant(0), tripCounts[position.size()],
                           [&](Value counter) {
                             position.push_back(counter);
                             emit(position, slot);
                           });
  SmallVector<Value> indices(getBandLoop() + 1);
  for (auto [loop, counter] : llvm::zip_equal(order, position))
    indices[loop] = counter;
  Value rowInBand = indices.pop_back_val();
  Value block = indices[lane];
  const Jam &jam = schedule.jam;
  OpBuilder::InsertionGuard guard(b);
  if (rowInBand)
    indices[jam.loop - 1] = enterRow(indices[jam.loop - 1], rowInBand);
  if (jam.transposes || jam.overlaps)
    return emitConsecutive(indices, block, slot);
  SmallVector<Value> jammed;
  if (jam.factor > 1)
    for (int64_t copy : llvm::seq(jam.factor))
      jammed.push_back(getJammedIndex(indices[jam.loop], constant(copy)));
  emitLanes(indices, jammed, block, slot);
}

/// The rows of a group must be consecutive, so the last one moves back inside
/// its axis. An axis that is shorter than one group goes row by row.
void LoopNest::emitConsecutive(SmallVector<Value> indices, Value block,
                               Value slot) {
  OpBuilder::InsertionGuard guard(b);
  const Jam &jam = schedule.jam;
  Value size = sizes[jam.loop];
  Value factor = constant(jam.factor);
  Value first = b.createOrFold<arith::MulIOp>(indices[jam.loop], factor);
  Value latest = b.createOrFold<arith::SubIOp>(size, factor);
  if (!getConstantIntValue(size)) {
    Value isShort =
        arith::CmpIOp::create(b, arith::CmpIPredicate::slt, size, factor);
    auto choice = scf::IfOp::create(b, isShort, /*withElseRegion=*/true);
    b.setInsertionPoint(choice.thenYield());
    emitCountedLoop(b, constant(0), size, [&](Value row) {
      indices[jam.loop] = row;
      emitLanes(indices, {}, block, slot);
    });
    b.setInsertionPoint(choice.elseYield());
  }
  first = b.createOrFold<arith::MinSIOp>(first, latest);
  SmallVector<Value> jammed;
  for (int64_t copy : llvm::seq(jam.factor))
    jammed.push_back(b.createOrFold<arith::AddIOp>(first, constant(copy)));
  scf::ParallelOp lanes = emitLanes(indices, jammed, block, slot);
  if (jam.overlaps)
    shareTaps(lanes, first, latest);
}

std::pair<Value, Value> LoopNest::getLaneRange(Value block) {
  if (!block)
    return {constant(0), sizes[lane]};
  Value blockSize = constant(schedule.blockSize);
  Value next = b.createOrFold<arith::AddIOp>(block, constant(1));
  Value isLast =
      arith::CmpIOp::create(b, arith::CmpIPredicate::eq, next, blockCount);
  Value begin = b.createOrFold<arith::MulIOp>(block, blockSize);
  Value end = b.createOrFold<arith::MulIOp>(next, blockSize);
  return {begin, arith::SelectOp::create(b, isLast, sizes[lane], end)};
}

/// The lane loop. Its body runs at each of the `jammed` indices, if there are
/// any, and at each index of the loops after it.
scf::ParallelOp LoopNest::emitLanes(SmallVector<Value> indices,
                                    ValueRange jammed, Value block,
                                    Value slot) {
  auto [begin, end] = getLaneRange(block);
  auto loop = scf::ParallelOp::create(b, begin, end, constant(1));
  loop->setAttr(kIdempotentAttr, b.getUnitAttr());
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(loop.getBody());
  indices[lane] = loop.getInductionVars().front();

  ArrayRef<int64_t> unrolled = getLoopSizes(kernel).drop_front(lane + 1);
  SmallVector<SmallVector<Value>> iterations;
  for (int64_t copy : llvm::seq(std::max<int64_t>(1, std::ssize(jammed)))) {
    if (!jammed.empty())
      indices[schedule.jam.loop] = jammed[copy];
    for (int64_t rest : llvm::seq(llvm::product_of(unrolled))) {
      SmallVector<Value> &iteration = iterations.emplace_back(indices);
      for (int64_t index : delinearize(rest, computeStrides(unrolled)))
        iteration.push_back(constant(index));
      emitInSlot(iteration, slot ? slot : constant(copy));
    }
  }
  // A store between two equal loads would keep CSE from merging them.
  for (auto store : llvm::to_vector(loop.getBody()->getOps<memref::StoreOp>()))
    store->moveBefore(loop.getBody()->getTerminator());
  // Windows are bound by their loads, which prefetches would only delay.
  if (jammed.empty() == (schedule.jam.factor == 1) && !schedule.jam.overlaps)
    prefetcher.emit(b, iterations, begin);
  return loop;
}

void LoopNest::emitInSlot(ValueRange indices, Value slot) {
  emitIteration(b, b.getLoc(), kernel, indices, [&](Operation *op) {
    if (auto load = dyn_cast<memref::LoadOp>(op))
      rows.redirect(load.getMemrefMutable(), load.getIndicesMutable(), slot);
    else if (auto store = dyn_cast<memref::StoreOp>(op))
      rows.redirect(store.getMemrefMutable(), store.getIndicesMutable(), slot);
  });
}

#include "RowRing.h"

#include "Codegen/Common/Kernel.h"
#include "RowGroup.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::tx;

Schedule tx::fitToRing(Schedule schedule, size_t sharedLoops) {
  Jam &jam = schedule.jam;
  if (jam.factor > 1 && jam.loop < sharedLoops)
    jam = {sharedLoops - 1, jam.factor == 2 ? 2 : kRingRows / 2};
  return schedule;
}

RowRing::RowRing(ImplicitLocOpBuilder &b, LoopNest &producer,
                 linalg::GenericOp consumer, const RowBuffers &rows)
    : b(b), producer(producer), consumer(consumer), rows(rows),
      tags(memref::AllocaOp::create(
          b, MemRefType::get(kRingRows, b.getIndexType()))) {
  Value none = constant(-1);
  for (int64_t slot : llvm::seq(kRingRows))
    memref::StoreOp::create(b, none, tags, constant(slot));
}

Value RowRing::constant(int64_t value) {
  return arith::ConstantIndexOp::create(b, value);
}

/// The first and the last.
std::pair<Value, Value> RowRing::findRowsRead(ArrayRef<Value> position) {
  IRMapping mapping;
  Value first;
  Value last;
  for (auto load : consumer.getBody()->getOps<memref::LoadOp>()) {
    if (!rows.contains(load.getMemref()))
      continue;
    Value row = computeAt(b, load.getIndices()[position.size() - 1], consumer,
                          position, mapping);
    first = first ? b.createOrFold<arith::MinSIOp>(first, row) : row;
    last = last ? b.createOrFold<arith::MaxSIOp>(last, row) : row;
  }
  return {first, last};
}

void RowRing::fill(ArrayRef<Value> position) {
  const Jam &jam = producer.getJam();
  int64_t blockRows = jam.loop < position.size() ? jam.factor : 1;
  Value blockSize = constant(blockRows);
  auto [first, last] = findRowsRead(position);
  Value begin = b.createOrFold<arith::DivUIOp>(first, blockSize);
  Value end = b.createOrFold<arith::DivUIOp>(last, blockSize);
  end = b.createOrFold<arith::AddIOp>(end, constant(1));
  emitCountedLoop(b, begin, end, [&](Value block) {
    SmallVector<Value> at(position);
    at.back() = block;
    Value tag = constant(0);
    for (auto [counter, trips] : llvm::zip(at, producer.getTripCounts()))
      tag = b.createOrFold<arith::AddIOp>(
          b.createOrFold<arith::MulIOp>(tag, trips), counter);
    Value slot =
        arith::RemUIOp::create(b, block, constant(kRingRows / blockRows));
    Value isMissing =
        arith::CmpIOp::create(b, arith::CmpIPredicate::ne, tag,
                              memref::LoadOp::create(b, tags, slot));
    b.setInsertionPoint(scf::IfOp::create(b, isMissing).thenYield());
    memref::StoreOp::create(b, tag, tags, slot);
    producer.emit(at, /*slot=*/{});
  });
}

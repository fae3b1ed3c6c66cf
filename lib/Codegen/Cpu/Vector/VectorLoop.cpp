// Widens the values of a loop body.

#include "VectorLoop.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::tx;

VectorLoop::VectorLoop(scf::ParallelOp source, const AccessAnalysis &accesses,
                       scf::ForOp target, Value first, int64_t lanes,
                       const VectorTarget &cpu)
    : body(*source.getBody()), accesses(accesses), lanes(lanes), cpu(cpu),
      before(source.getLoc(), target),
      b(source.getLoc(), target.getBody()->getTerminator()) {
  scalars.map(body.getArgument(0), first);
}

Value VectorLoop::constant(int64_t value, Type type) {
  return arith::ConstantOp::create(
      before,
      before.getIntegerAttr(type ? type : before.getIndexType(), value));
}

Value VectorLoop::splat(Value scalar) {
  return vector::BroadcastOp::create(b, getVectorType(scalar.getType()),
                                     scalar);
}

ImplicitLocOpBuilder &VectorLoop::getPlace(Value value) {
  bool isInInnerLoop =
      body.getParent()->isProperAncestor(value.getParentRegion());
  return accesses.isUniform(value) && !isInInnerLoop ? before : b;
}

void VectorLoop::emitInnerLoop(scf::ForOp loop) {
  auto getVectors = [&](ValueRange values) {
    return llvm::map_to_vector(values,
                               [&](Value value) { return getVector(value); });
  };
  SmallVector<Value> inits = getVectors(loop.getInitArgs());
  Value begin = getScalar(loop.getLowerBound());
  Value end = getScalar(loop.getUpperBound());
  auto widened = scf::ForOp::create(
      b, begin, end, getScalar(loop.getStep()), inits,
      [](OpBuilder &, Location, Value, ValueRange) {}, loop.getUnsignedCmp());
  {
    // What is computed in the loop cannot be used after it.
    llvm::SaveAndRestore outerScalars(scalars);
    llvm::SaveAndRestore outerVectors(vectors);
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToStart(widened.getBody());
    scalars.map(loop.getInductionVar(), widened.getInductionVar());
    for (auto [scalar, vector] :
         llvm::zip_equal(loop.getRegionIterArgs(), widened.getRegionIterArgs()))
      vectors[scalar] = vector;
    scf::YieldOp::create(b, getVectors(loop.getYieldedValues()));
  }
  for (auto [scalar, vector] :
       llvm::zip_equal(loop.getResults(), widened.getResults()))
    vectors[scalar] = vector;
}

Value VectorLoop::getScalar(Value value) {
  Operation *op = value.getDefiningOp();
  if (body.getParent()->isAncestor(value.getParentRegion()) &&
      !scalars.contains(value)) {
    for (Value operand : op->getOperands())
      getScalar(operand);
    getPlace(value).clone(*op, scalars);
  }
  return scalars.lookupOrDefault(value);
}

Value VectorLoop::getVector(Value value) {
  if (Value known = vectors.lookup(value))
    return known;
  VectorType type = getVectorType(value.getType());
  Operation *op = value.getDefiningOp();
  auto load = dyn_cast_or_null<memref::LoadOp>(op);

  Value vector;
  if (accesses.isUniform(value)) {
    vector =
        vector::BroadcastOp::create(getPlace(value), type, getScalar(value));
  } else if (!op) {
    Value steps = vector::StepOp::create(before, type);
    vector = arith::AddIOp::create(b, splat(getScalar(value)), steps);
  } else if (load && accesses.isStrided(load.getIndices())) {
    vector = loadStrided(load);
  } else if (load) {
    emitGathers(load);
    return vectors.lookup(value);
  } else if (auto loop = dyn_cast<scf::ForOp>(op)) {
    emitInnerLoop(loop);
    return vectors.lookup(value);
  } else {
    SmallVector<Value> operands = llvm::map_to_vector(
        op->getOperands(), [&](Value operand) { return getVector(operand); });
    vector = b.OpBuilder::create(op->getLoc(), op->getName().getIdentifier(),
                                 operands, type, op->getAttrs())
                 ->getResult(0);
  }
  return vectors[value] = vector;
}

void VectorLoop::emit() {
  for (auto prefetch : body.getOps<memref::PrefetchOp>())
    emitPrefetch(prefetch);
  llvm::MapVector<Value, SmallVector<memref::StoreOp>> stores;
  for (auto store : body.getOps<memref::StoreOp>())
    stores[store.getMemref()].push_back(store);
  emitWithWindows([&] {
    for (ArrayRef<memref::StoreOp> pending : llvm::make_second_range(stores))
      while (!pending.empty())
        pending = pending.drop_front(emitStores(pending));
  });
}

// Where the lanes of a load through a computed index lie close together, as in
// an enlargement, one vector load and a permute replace a load for each lane.
// A run-time test tells, which needs no knowledge of the indices.

#include "VectorLoop.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::tx;

/// How many elements a window for `load` should have, or 0 if its lanes are
/// likely to be too far apart.
int64_t VectorLoop::chooseWindowLength(memref::LoadOp load) const {
  ValueRange indices = load.getIndices();
  if (!cpu.hasPermute || !fitsInLane(load.getType()) ||
      accesses.isStrided(indices))
    return 0;
  ArrayRef<int64_t> shape = load.getMemRefType().getShape();
  size_t axis = getComputedAxis(load, accesses);
  if (llvm::any_of(shape.drop_front(axis + 1),
                   [](int64_t n) { return n != 1; }) ||
      !llvm::all_of(indices.take_front(axis),
                    [&](Value index) { return accesses.isUniform(index); }))
    return 0;
  auto loop = cast<scf::ParallelOp>(body.getParentOp());
  std::optional<int64_t> trips = getConstantIntValue(loop.getUpperBound()[0]);
  if (!trips || ShapedType::isDynamic(shape[axis]) || shape[axis] <= *trips)
    return lanes;
  return shape[axis] / 2 <= *trips ? 2 * lanes : 0;
}

/// Fills `windows`, and returns whether each one holds all the lanes of its
/// load. Null if there are none.
Value VectorLoop::placeWindows() {
  // Rows of one buffer keep their windows within the same bound, so that equal
  // indices give equal code.
  SmallVector<std::pair<memref::LoadOp, Window>> found;
  llvm::MapVector<Value, Value> lastStarts;
  Type i32 = b.getI32Type();
  for (auto load : body.getOps<memref::LoadOp>()) {
    int64_t length = chooseWindowLength(load);
    if (length == 0)
      continue;
    Value buffer = load.getMemref();
    Value base = getBase(load, load.getIndices().size());
    Value room = offsetBy(
        b.createOrFold<arith::SubIOp>(flatten(buffer).size, base), -length);
    Value &last = lastStarts[buffer];
    last = last ? b.createOrFold<arith::MinSIOp>(last, room) : room;
    found.push_back({load, {viewFrom(buffer, base), {}, {}, length}});
  }
  if (found.empty())
    return {};

  // Any bit that is set here is a lane outside its window, or a window that
  // starts before its row.
  Value excess = splat(constant(0, i32));
  auto forbid = [&](Value bits, int64_t mask) {
    excess = arith::OrIOp::create(
        b, excess, arith::AndIOp::create(b, bits, splat(constant(mask, i32))));
  };
  for (auto &[buffer, last] : lastStarts) {
    last = splat(b.createOrFold<arith::IndexCastOp>(i32, last));
    forbid(last, INT32_MIN);
  }
  DenseMap<std::pair<Value, Value>, Window> placed;
  for (auto &[load, window] : found) {
    Value index = load.getIndices()[getComputedAxis(load, accesses)];
    auto [same, isNew] = placed.try_emplace({load.getMemref(), index});
    if (isNew) {
      Value offsets = getOffsets(load);
      Value starts = arith::MinSIOp::create(
          b, splat(vector::ExtractOp::create(b, offsets, 0)),
          lastStarts[load.getMemref()]);
      same->second.start = arith::IndexCastUIOp::create(
          b, b.getIndexType(), vector::ExtractOp::create(b, starts, 0));
      same->second.positions = arith::SubIOp::create(b, offsets, starts);
      forbid(same->second.positions, -window.length);
    }
    window.start = same->second.start;
    window.positions = same->second.positions;
  }
  windows.insert_range(found);
  return arith::CmpIOp::create(
      b, arith::CmpIPredicate::eq,
      vector::ReductionOp::create(b, vector::CombiningKind::OR, excess),
      constant(0, i32));
}

void VectorLoop::emitWithWindows(function_ref<void()> emitBody) {
  Value fits = placeWindows();
  if (!fits)
    return emitBody();
  auto choice = scf::IfOp::create(b, fits, /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(b);
  for (scf::YieldOp end : {choice.thenYield(), choice.elseYield()}) {
    llvm::SaveAndRestore outerScalars(scalars);
    llvm::SaveAndRestore outerVectors(vectors);
    b.setInsertionPoint(end);
    emitBody();
    windows.clear();
  }
}

Value VectorLoop::loadFromWindow(memref::LoadOp load) {
  auto found = windows.find(load);
  if (found == windows.end())
    return {};
  const Window &window = found->second;
  auto getType = [&](Type element) {
    return VectorType::get(window.length, element);
  };
  Type element = load.getType();
  Type integer = b.getIntegerType(element.getIntOrFloatBitWidth());
  Value words = b.createOrFold<arith::BitcastOp>(
      getType(integer),
      vector::LoadOp::create(b, getType(element), window.row, window.start));
  if (!integer.isInteger(32))
    words = arith::ExtUIOp::create(b, getType(b.getI32Type()), words);
  return narrowLanes(cpu.permute(b, words, window.positions), element);
}

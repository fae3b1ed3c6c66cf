// Prefetches the rows that a table picks, which the hardware cannot predict.

#include "Codegen/Common/Bytes.h"
#include "Codegen/Cpu/Caches.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "tensor-opt/Codegen/Passes.h"

namespace mlir::tx {
#define GEN_PASS_DEF_CPUPREFETCHROWSPASS
#include "tensor-opt/Codegen/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;

namespace {
/// The computation of an address, as far as it changes with the rows' loop.
class AddressSlice {
public:
  AddressSlice(Value address, scf::ForOp lanes, scf::ForOp rows)
      : address(address), lanes(lanes), rows(rows) {
    varies[rows.getInductionVar()] = true;
    visit(address);
  }

  /// Whether it reads a table, and is harmless for any row.
  bool picksRow() const { return tableReads > 0 && isRepeatable; }
  /// Whether it takes several coordinates from tables, as a warp does.
  bool picksPoint() const { return tableReads > 1; }

  /// The address `distance` rows later, for use at `b`.
  Value createAhead(ImplicitLocOpBuilder &b, int64_t distance) const;

private:
  bool visit(Value value);

  Value address;
  scf::ForOp lanes;
  scf::ForOp rows;
  DenseMap<Value, bool> varies;
  /// Each comes after those that it uses.
  SmallVector<Operation *> ops;
  int64_t tableReads = 0;
  bool isRepeatable = true;
};
} // namespace

/// Returns whether `value` changes with the row.
bool AddressSlice::visit(Value value) {
  if (auto known = varies.find(value); known != varies.end())
    return known->second;
  Operation *op = value.getDefiningOp();
  if (!op || !rows->isProperAncestor(op))
    return false;
  bool changes = false;
  for (Value operand : op->getOperands())
    changes |= visit(operand);
  if (changes) {
    bool isRead = isa<memref::LoadOp>(op);
    bool dividesAlike =
        isa<arith::DivUIOp, arith::RemUIOp>(op) && !visit(op->getOperand(1));
    tableReads += isRead ? 1 : 0;
    isRepeatable &=
        isRead ? !visit(op->getOperand(0))
               : dividesAlike || (isPure(op) && op->getNumRegions() == 0);
    ops.push_back(op);
  }
  return varies[value] = changes;
}

Value AddressSlice::createAhead(ImplicitLocOpBuilder &b,
                                int64_t distance) const {
  scf::ForOp loop = rows;
  ImplicitLocOpBuilder before(b.getLoc(), lanes);
  IRMapping ahead;
  Value offset = arith::ConstantIndexOp::create(before, distance);
  ahead.map(loop.getInductionVar(),
            arith::AddIOp::create(before, loop.getInductionVar(), offset));
  for (Operation *op : ops) {
    bool isInLanes = llvm::any_of(op->getOperands(), [&](Value operand) {
      return lanes->getRegion(0).isAncestor(
          ahead.lookupOrDefault(operand).getParentRegion());
    });
    Operation *clone = (isInLanes ? b : before).clone(*op, ahead);
    auto read = dyn_cast<memref::LoadOp>(clone);
    if (!read)
      continue;
    // The table is not empty, since this iteration reads it.
    ImplicitLocOpBuilder clamp(b.getLoc(), read);
    Value one = arith::ConstantIndexOp::create(clamp, 1);
    for (auto [axis, index] : llvm::enumerate(read.getIndicesMutable())) {
      Value size = clamp.createOrFold<memref::DimOp>(read.getMemref(), axis);
      index.set(clamp.createOrFold<arith::MinUIOp>(
          index.get(), clamp.createOrFold<arith::SubIOp>(size, one)));
    }
  }
  return ahead.lookup(address);
}

/// How many rows cover the latency of memory, or 0 if the buffer stays in the
/// cache, or a row is so long that the hardware follows it.
static int64_t chooseRowsAhead(vector::LoadOp load, scf::ForOp lanes) {
  constexpr int64_t kTypicalRow = 256;
  constexpr int64_t kMaxRowsAhead = 16;
  MemRefType type = load.getMemRefType();
  int64_t bytes = getElementBytes(type);
  if (type.hasStaticShape() && type.getNumElements() <= kCachedBytes / bytes)
    return 0;
  int64_t length =
      getConstantIntValue(lanes.getUpperBound()).value_or(kTypicalRow);
  return std::min(kBytesAhead / bytes / std::max<int64_t>(length, 1),
                  kMaxRowsAhead);
}

/// The loop around `lanes` in which the address of `load` comes from a table.
static std::optional<AddressSlice> findPick(vector::LoadOp load,
                                            scf::ForOp lanes) {
  if (load.getIndices().size() != 1 ||
      !lanes.isDefinedOutsideOfLoop(load.getBase()))
    return std::nullopt;
  Value address = load.getIndices().front();
  if (AddressSlice(address, lanes, lanes).picksRow())
    return std::nullopt;
  for (auto rows = lanes->getParentOfType<scf::ForOp>(); rows;
       rows = rows->getParentOfType<scf::ForOp>())
    if (AddressSlice slice(address, lanes, rows); slice.picksRow())
      return slice;
  return std::nullopt;
}

/// Leaves alone a loop that picks several rows by one coordinate: they are the
/// taps of a filter, and so are close to the ones before.
static void prefetchPickedRow(scf::ForOp lanes) {
  constexpr size_t kMaxCorners = 4;
  SmallVector<std::pair<vector::LoadOp, AddressSlice>, 0> picks;
  for (auto load : lanes.getOps<vector::LoadOp>()) {
    if (std::optional<AddressSlice> pick = findPick(load, lanes)) {
      if (picks.size() >= (pick->picksPoint() ? kMaxCorners : 1))
        return;
      picks.emplace_back(load, std::move(*pick));
    }
  }
  for (auto &[load, slice] : picks) {
    int64_t distance = chooseRowsAhead(load, lanes);
    if (distance == 0)
      continue;
    ImplicitLocOpBuilder b(load.getLoc(), load);
    memref::PrefetchOp::create(b, load.getBase(),
                               slice.createAhead(b, distance),
                               /*isWrite=*/false, /*localityHint=*/3,
                               /*isDataCache=*/true);
  }
}

namespace {
struct CpuPrefetchRowsPass
    : tx::impl::CpuPrefetchRowsPassBase<CpuPrefetchRowsPass> {
  void runOnOperation() override { getOperation().walk(prefetchPickedRow); }
};
} // namespace

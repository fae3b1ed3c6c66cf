// Joins the loads, and the stores, that fall into one aligned vector.

#include "Codegen/Common/BufferSizes.h"
#include "Codegen/Common/Bytes.h"
#include "Codegen/Gpu/Conventions.h"
#include "DeviceBody.h"
#include "IndexSimplifier.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/MapVector.h"

#include <map>

using namespace mlir;
using namespace mlir::tx;

namespace {
/// The loads or the stores of one block at `base` plus a constant.
struct AccessRun {
  Value buffer;
  Value base;
  std::map<int64_t, Operation *> byOffset;
};

/// Values of the host, each with a number that must divide it.
using Divisibilities = SmallVector<std::pair<Value, int64_t>>;

class AccessJoiner {
public:
  AccessJoiner(DeviceBody &body, bool mayAssume)
      : body(body), mayAssume(mayAssume) {}

  void joinLoads(Block &block);
  void joinStores(Block &block);

private:
  bool holdsVectors(Value buffer);
  bool canAlign(Value index, int64_t width, Divisibilities &needs, int depth);
  bool align(ArrayRef<Value> indices, int64_t width);
  void joinWindow(const AccessRun &run, int64_t start, int64_t width);
  void join(const AccessRun &run);

  DeviceBody &body;
  bool mayAssume;
  DenseSet<std::pair<Value, int64_t>> assumed;
};
} // namespace

bool AccessJoiner::holdsVectors(Value buffer) {
  Type type = getElementTypeOrSelf(buffer);
  return body.isFromHost(buffer) && type.isIntOrFloat() &&
         llvm::is_contained({8U, 16U, 32U, 64U}, type.getIntOrFloatBitWidth());
}

/// Whether `width` divides `index`, given what this adds to `needs`.
bool AccessJoiner::canAlign(Value index, int64_t width, Divisibilities &needs,
                            int depth) {
  constexpr int kMaxDepth = 12;
  if (!index || getKnownAlignment(index) >= width)
    return true;
  if (!mayAssume || depth == kMaxDepth || getConstantIntValue(index))
    return false;
  if (body.isFromHost(index)) {
    needs.emplace_back(index, width);
    return true;
  }
  Operation *op = index.getDefiningOp();
  if (isa_and_nonnull<arith::AddIOp, arith::SubIOp>(op))
    return llvm::all_of(op->getOperands(), [&](Value term) {
      return canAlign(term, width, needs, depth + 1);
    });
  // The second factor is a stride.
  auto product = dyn_cast_or_null<arith::MulIOp>(op);
  return product &&
         canAlign(product.getRhs(), width / getKnownAlignment(product.getLhs()),
                  needs, depth + 1);
}

/// Makes sure that `width` divides all `indices`, or fails.
bool AccessJoiner::align(ArrayRef<Value> indices, int64_t width) {
  Divisibilities needs;
  for (Value index : indices)
    if (!canAlign(index, width, needs, 0))
      return false;
  ImplicitLocOpBuilder &b = body.host;
  for (auto [value, divisor] : needs) {
    if (!assumed.insert({value, divisor}).second)
      continue;
    Value rest = arith::RemUIOp::create(
        b, value, arith::ConstantIndexOp::create(b, divisor));
    body.assume(arith::CmpIOp::create(b, arith::CmpIPredicate::eq, rest,
                                      arith::ConstantIndexOp::create(b, 0)));
  }
  return true;
}

/// Replaces `lanes`, of which loads may lack some, by one access at `start`.
static void replaceByVector(const AccessRun &run, int64_t start,
                            ArrayRef<Operation *> lanes) {
  auto ops = llvm::filter_to_vector(lanes, [](Operation *op) { return op; });
  llvm::sort(ops,
             [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
  bool loads = isa<memref::LoadOp>(ops.front());
  ImplicitLocOpBuilder b(ops.front()->getLoc(),
                         loads ? ops.front() : ops.back());
  Value address = arith::ConstantIndexOp::create(b, start);
  if (run.base)
    address = b.createOrFold<arith::AddIOp>(run.base, address);
  auto type =
      VectorType::get(std::ssize(lanes), getElementTypeOrSelf(run.buffer));
  if (loads) {
    Value whole = vector::LoadOp::create(b, type, run.buffer, address);
    for (auto [lane, load] : llvm::enumerate(lanes))
      if (load)
        load->replaceAllUsesWith(
            vector::ExtractOp::create(b, whole, static_cast<int64_t>(lane)));
  } else {
    SmallVector<Value> elements = llvm::map_to_vector(
        lanes, [](Operation *store) { return store->getOperand(0); });
    vector::StoreOp::create(b,
                            vector::FromElementsOp::create(b, type, elements),
                            run.buffer, address);
  }
  for (Operation *op : ops)
    op->erase();
}

/// Stores must fill the window, and loads must use both its halves.
void AccessJoiner::joinWindow(const AccessRun &run, int64_t start,
                              int64_t width) {
  auto first = run.byOffset.lower_bound(start);
  auto middle = run.byOffset.lower_bound(start + width / 2);
  auto last = run.byOffset.lower_bound(start + width);
  if (std::distance(first, last) < 2)
    return;
  SmallVector<Operation *> lanes(width);
  for (auto [offset, op] : llvm::make_range(first, last))
    lanes[offset - start] = op;
  bool pays = isa<memref::LoadOp>(first->second)
                  ? first != middle && middle != last
                  : !llvm::is_contained(lanes, nullptr);
  SmallVector<Value> aligned{run.base};
  // The buffer might otherwise end before the vector does.
  if (!lanes.back())
    aligned.push_back(getBufferSizes(body.host, run.buffer).front());
  if (pays && align(aligned, width))
    return replaceByVector(run, start, lanes);
  joinWindow(run, start, width / 2);
  joinWindow(run, start + width / 2, width / 2);
}

void AccessJoiner::join(const AccessRun &run) {
  int64_t width =
      kVectorBytes / getElementBytes(cast<MemRefType>(run.buffer.getType()));
  for (auto next = run.byOffset.begin(); next != run.byOffset.end();) {
    int64_t start = next->first & -width;
    joinWindow(run, start, width);
    next = run.byOffset.lower_bound(start + width);
  }
}

/// Loads from a buffer that the function writes move past no write.
void AccessJoiner::joinLoads(Block &block) {
  llvm::MapVector<std::tuple<Value, Value, int64_t>, AccessRun> runs;
  int64_t writes = 0;
  for (Operation &op : block) {
    auto load = dyn_cast<memref::LoadOp>(op);
    writes += !load && !isMemoryEffectFree(&op);
    if (!load || !holdsVectors(load.getMemref()))
      continue;
    Value buffer = load.getMemref();
    auto [base, offset] = OffsetIndex::get(load.getIndices().front());
    int64_t period = isWrittenIn(body.function, buffer) ? writes : 0;
    runs.insert({{buffer, base, period}, {buffer, base, {}}})
        .first->second.byOffset.emplace(offset, load);
  }
  for (const AccessRun &run : llvm::make_second_range(runs))
    join(run);
}

/// A run of stores ends at any other op that touches memory.
void AccessJoiner::joinStores(Block &block) {
  SmallVector<AccessRun> runs(1);
  for (Operation &op : block) {
    auto store = dyn_cast<memref::StoreOp>(op);
    if (!store || !holdsVectors(store.getMemref())) {
      if (runs.back().buffer && !isMemoryEffectFree(&op))
        runs.emplace_back();
      continue;
    }
    auto [base, offset] = OffsetIndex::get(store.getIndices().front());
    if (runs.back().buffer != store.getMemref() || runs.back().base != base ||
        runs.back().byOffset.contains(offset))
      runs.push_back({store.getMemref(), base, {}});
    runs.back().byOffset.emplace(offset, store);
  }
  for (const AccessRun &run : runs)
    if (run.buffer)
      join(run);
}

void tx::joinAccesses(DeviceBody &body, bool mayAssumeAlignment) {
  AccessJoiner joiner(body, mayAssumeAlignment);
  body.function.walk([&](Block *block) {
    joiner.joinLoads(*block);
    joiner.joinStores(*block);
  });
}

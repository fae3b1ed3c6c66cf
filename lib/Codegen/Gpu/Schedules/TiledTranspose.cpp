// A kernel as matrices. Its rows are the loop along which an input lies in
// memory, and its columns are all loops after that one. A block's threads run
// down the columns of a tile to read, and then along its rows to write.

#include "BlockBuilder.h"
#include "Codegen/Common/Access.h"
#include "Codegen/Common/Kernel.h"
#include "Schedules.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::tx;

/// One thread takes all of a shorter side.
constexpr int64_t kMinSide = 8;
/// With this much for each block in flight, the memory stays busy.
constexpr int64_t kTileBytes = 8192;
constexpr int64_t kMinTileElements = 1024;
constexpr int64_t kMaxTileElements = 4096;
/// Of one element of a tile. More would not fit in shared memory.
constexpr int64_t kMaxStagedBytes = 16;
constexpr int64_t kBankBytes = 4;
constexpr int64_t kMaxUnrolledOps = 512;

namespace {
struct Crossing {
  size_t rowLoop;
  /// The values that pass through shared memory.
  SetVector<Value> staged;
};

/// One side of a tile, on the host.
struct Side {
  Shape loops;
  /// Of the whole matrix, and of the tile.
  Size size;
  Size length;
};

/// One element of a tile. Outside the matrix it repeats another's position.
struct Cell {
  Shape position;
  Condition exists;
  Size sharedIndex;
};

class Tiler {
public:
  Tiler(linalg::GenericOp kernel, const Crossing &crossing, int64_t bytes);

  void run();

private:
  void chooseLengths();
  Cell getCell(Size row, Size column);
  /// Neighbouring threads move along `fast`. Each call gets a few cells.
  void forEachBatch(const Side &fast, function_ref<void(ArrayRef<Cell>)> body);

  linalg::GenericOp kernel;
  ArrayRef<Value> staged;
  BlockBuilder b;
  int64_t elements;
  int64_t padding = 1;
  Shape outer;
  Side rows;
  Side columns;
  /// The block's place in `outer`, and its first row and column.
  Shape origin;
};
} // namespace

static Step getStride(const AccessAnalysis &accesses, memref::LoadOp load) {
  return accesses.getStride(load.getMemRefType(), load.getIndices());
}

/// Whether `load` stays within one image `along` a loop, wherever in it, and
/// steps from image to image `across` another.
static bool staysInImage(memref::LoadOp load, const AccessAnalysis &along,
                         const AccessAnalysis &across) {
  auto isFixed = [&](Value index) { return along.isUniform(index); };
  auto steps = [&](Value index) {
    return across.getStep(index).value_or(0) != 0;
  };
  ValueRange indices = load.getIndices();
  return !along.isStrided(indices) &&
         std::any_of(indices.begin(), llvm::find_if_not(indices, isFixed),
                     steps);
}

/// Whether `load` goes on in memory `along` one loop, and jumps `across`
/// another.
static bool crosses(memref::LoadOp load, const AccessAnalysis &along,
                    const AccessAnalysis &across) {
  Step jump = getStride(across, load);
  return (isShuffled(getStride(along, load)) ||
          staysInImage(load, along, across)) &&
         jump != 0 && !isShuffled(jump);
}

static bool isTooShort(ArrayRef<int64_t> sizes) {
  return estimateIterations(sizes) < kMinSide;
}

/// Empty unless some load wants threads to run along `rowLoop`.
static SetVector<Value> findStaged(linalg::GenericOp kernel, size_t rowLoop) {
  ArrayRef<int64_t> sizes = getLoopSizes(kernel);
  Block &body = *kernel.getBody();
  AccessAnalysis down(body, getDirection(sizes.size(), rowLoop));
  AccessAnalysis along(body, getDirection(sizes.size(), getLaneLoop(sizes)));
  SetVector<Value> staged;
  bool needsBothOrders = false;
  body.walk([&](memref::LoadOp load) {
    needsBothOrders |= crosses(load, along, down);
    // The dynamic channels of a sampled image are likely to be few.
    if (crosses(load, down, along) && (ShapedType::isStatic(sizes[rowLoop]) ||
                                       along.isStrided(load.getIndices())))
      staged.insert_range(body.findAncestorOpInBlock(*load)->getResults());
  });
  if (staged.empty() || needsBothOrders)
    return staged;
  // Then the results alone change their order.
  staged.clear();
  for (Value element : body.getTerminator()->getOperands())
    if (element.getParentBlock() == &body &&
        !element.getDefiningOp<linalg::IndexOp>())
      staged.insert(element);
  return staged;
}

static std::optional<Crossing> findCrossing(linalg::GenericOp kernel) {
  ArrayRef<int64_t> sizes = getLoopSizes(kernel);
  if (sizes.empty())
    return std::nullopt;
  for (size_t loop : llvm::reverse(llvm::seq(getLaneLoop(sizes)))) {
    if (isTooShort(sizes[loop]) || isTooShort(sizes.drop_front(loop + 1)))
      continue;
    if (SetVector<Value> staged = findStaged(kernel, loop); !staged.empty())
      return Crossing{loop, std::move(staged)};
  }
  return std::nullopt;
}

Tiler::Tiler(linalg::GenericOp kernel, const Crossing &crossing, int64_t bytes)
    : kernel(kernel), staged(crossing.staged.getArrayRef()),
      b(kernel, "transpose", kBlockThreads),
      elements(
          std::clamp<int64_t>(llvm::bit_floor<uint64_t>(kTileBytes / bytes),
                              kMinTileElements, kMaxTileElements)) {
  // A row takes an odd number of banks, so that a column is in all of them.
  for (Value value : staged)
    padding = std::max(
        padding, kBankBytes / BlockBuilder::getSharedBytes(value.getType()));
  Shape sizes = b.getLoopSizes(kernel);
  outer.assign(ArrayRef(sizes).take_front(crossing.rowLoop));
  rows.loops = {sizes[crossing.rowLoop]};
  columns.loops.assign(ArrayRef(sizes).drop_front(crossing.rowLoop + 1));
  for (Side *side : {&rows, &columns})
    side->size = countElements(side->loops);
  chooseLengths();
}

/// A tile is about square, unless the matrix is thinner. The host decides that
/// for dynamic sizes.
void Tiler::chooseLengths() {
  int64_t square = elements > kMinTileElements ? 64 : 32;
  columns.length = square;
  for (int64_t thin = square / 2; thin * kBlockThreads >= elements; thin /= 2)
    columns.length = select(columns.size <= thin, thin, columns.length);
  for (int64_t wide = square * 2; wide <= kBlockThreads; wide *= 2) {
    Condition isLow = rows.size <= elements / wide;
    columns.length =
        select(isLow && columns.size > wide / 2, wide, columns.length);
  }
  rows.length = elements / columns.length;
}

Cell Tiler::getCell(Size row, Size column) {
  Size pitch = b.onDevice(columns.length + padding);
  Cell cell{Shape(ArrayRef(origin).drop_back(2)), true, row * pitch + column};
  for (auto [side, first, offset] : {std::tuple(&rows, origin.end()[-2], row),
                                     {&columns, origin.back(), column}}) {
    Size index = first + offset;
    if (!(side->size % side->length).is(0)) {
      cell.exists = cell.exists && index < b.onDevice(side->size);
      index = min(index, b.onDevice(side->size - 1));
    }
    cell.position.append(b.unflatten(index, side->loops));
  }
  return cell;
}

void Tiler::forEachBatch(const Side &fast,
                         function_ref<void(ArrayRef<Cell>)> body) {
  int64_t steps = elements / kBlockThreads;
  int64_t batch = steps;
  while (batch > 1 && batch * countOps(kernel) > kMaxUnrolledOps)
    batch /= 2;
  Size length = b.onDevice(fast.length);
  Size own = b.getThread() % length;
  Size line = b.getThread() / length;
  Size linesInStep = b.onDevice(kBlockThreads / fast.length);

  OpBuilder::InsertionGuard guard(b.device);
  if (batch < steps) {
    Value begin = b.materialize(Size(0));
    Value end = b.materialize(Size(steps));
    auto loop =
        scf::ForOp::create(b.device, begin, end, b.materialize(Size(batch)));
    b.device.setInsertionPointToStart(loop.getBody());
    line = line + b.onDevice(loop.getInductionVar()) * linesInStep;
  }
  SmallVector<Cell, 0> cells;
  for (int64_t step : llvm::seq(batch)) {
    Size other = line + linesInStep * step;
    cells.push_back(&fast == &rows ? getCell(own, other) : getCell(other, own));
  }
  body(cells);
}

void Tiler::run() {
  Shape grid = outer;
  for (Side *side : {&rows, &columns})
    grid.push_back(countPieces(side->size, side->length));
  origin = b.unflatten(b.getBlock(), grid);
  origin.end()[-2] = origin.end()[-2] * b.onDevice(rows.length);
  origin.back() = origin.back() * b.onDevice(columns.length);
  int64_t mostRows = rows.length.getConstant().value_or(kBlockThreads);
  SmallVector<Value> tiles = llvm::map_to_vector(staged, [&](Value value) {
    return b.addShared(elements + mostRows * padding, value.getType());
  });

  // A batch has all its loads under way before its first store.
  forEachBatch(rows, [&](ArrayRef<Cell> cells) {
    auto iterations = llvm::map_to_vector<0>(cells, [&](const Cell &cell) {
      return b.cloneIteration(kernel, cell.position);
    });
    for (auto [cell, iteration] : llvm::zip_equal(cells, iterations))
      for (auto [value, tile] : llvm::zip_equal(staged, tiles))
        b.storeShared(iteration.lookup(value), tile, cell.sharedIndex);
  });
  gpu::BarrierOp::create(b.device);
  forEachBatch(columns, [&](ArrayRef<Cell> cells) {
    auto iterations = llvm::map_to_vector<0>(cells, [&](const Cell &cell) {
      IRMapping iteration = b.cloneIteration(kernel, cell.position);
      OpBuilder::InsertionGuard guard(b.device);
      for (auto [value, tile] : llvm::zip_equal(staged, tiles)) {
        b.device.setInsertionPointAfterValue(iteration.lookup(value));
        b.loadShared(value, iteration, tile, cell.sharedIndex);
      }
      return iteration;
    });
    for (size_t k : llvm::seq(cells.size()))
      b.ifThen(cells[k].exists, [&] {
        b.storeResults(kernel, cells[k].position, iterations[k]);
      });
  });
  b.launch(countElements(grid));
}

LogicalResult tx::formTiledTranspose(linalg::GenericOp kernel) {
  std::optional<Crossing> crossing = findCrossing(kernel);
  if (!crossing)
    return failure();
  int64_t bytes = 0;
  for (Value value : crossing->staged)
    bytes += BlockBuilder::getSharedBytes(value.getType());
  if (bytes > kMaxStagedBytes) {
    remarkMissed(kernel, "tx-gpu-form-kernels",
                 "its tiles would not fit in shared memory");
    return failure();
  }
  Tiler(kernel, *crossing, bytes).run();
  return success();
}

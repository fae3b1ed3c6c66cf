// A block computes a tile of a sum of products, a slab of steps at a time: its
// threads put both factors in shared memory, and then each adds to a few totals
// in registers. Whatever was fused runs where a factor is computed, or a total
// is stored.

#include "BlockBuilder.h"
#include "Codegen/Common/Kernel.h"
#include "Codegen/Gpu/Builder/IndexSimplifier.h"
#include "Conversion/TxToLinalg/Annotations.h"
#include "JamIterations.h"
#include "Schedules.h"
#include "SumOfProducts.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

using namespace mlir;
using namespace mlir::tx;

using Factor = SumOfProducts::Factor;

/// The neighbours that a thread takes at once, which make a vector of `f32`.
constexpr int64_t kRun = 4;
/// With slabs of `f64`, the largest tile takes 17 KB of shared memory.
constexpr int64_t kMaxTileSide = 64;
constexpr int64_t kSlabSteps = 16;
/// Smaller matrices would leave most of a warp idle.
constexpr int64_t kMinTileSums = 64;
/// A thread takes fewer rows, rather than leave a block fewer threads.
constexpr int64_t kMinTileThreads = 64;

namespace {
/// The results of one block.
struct TileShape {
  int64_t rows;
  int64_t columns;
};

/// Loops that count as one, and the part of them that a block is at.
struct Span {
  Shape sizes;
  int64_t length;
  Size first;
};

/// An iteration of a span. Past the end it repeats another's position.
struct Place {
  Shape position;
  Condition exists;
};

/// What one thread puts in shared memory of one factor, for each slab.
struct Share {
  const Factor *factor;
  const Span *side;
  Value buffer;
  /// For each of its runs, the first step and index in the slab, and the places
  /// along the side.
  SmallVector<std::pair<Size, Size>> starts;
  SmallVector<SmallVector<Place>> places;
  /// One of these is 1.
  int64_t sideRun = 1;
  int64_t stepRun = 1;
};

/// A scalar on its way to shared memory.
struct SlabEntry {
  Value element;
  Value buffer;
  Size index;
};

class ProductTiler {
public:
  ProductTiler(linalg::GenericOp kernel, SumOfProducts product, TileShape tile);

  void run();

private:
  SmallVector<Place> getPlaces(const Span &span, Size offset, int64_t count);
  void moveTo(Shape &position, const Factor &factor, const Place &place);
  IterationCopy startCopy(ArrayRef<Size> position);

  Share planShare(const Factor &factor, const Span &side);
  void computeShare(const Share &share, SmallVectorImpl<SlabEntry> &slab);
  SmallVector<Value> loadRun(const Share &share, Size step, Size first,
                             int64_t count);
  SmallVector<Value> addSlab(ArrayRef<Share> shares, ValueRange totals);
  void finish(ValueRange totals);

  linalg::GenericOp kernel;
  SumOfProducts product;
  int64_t threadRows;
  int64_t threads;
  BlockBuilder b;
  Span rows;
  Span columns;
  Span steps;
  /// The block's place in the other loops. The entries of its spans are 0.
  Shape origin;
  /// Of the thread's totals, in the tile.
  Size firstRow;
  Size firstColumn;
};
} // namespace

/// The longest side, unless half of it covers the matrix with much less waste.
static int64_t chooseTileLength(linalg::GenericOp kernel,
                                const Factor &factor) {
  double size = estimateIterations(llvm::map_to_vector(
      factor.loops, [&](size_t loop) { return getLoopSizes(kernel)[loop]; }));
  auto cover = [&](int64_t side) {
    auto length = static_cast<double>(side);
    return std::ceil(size / length) * length;
  };
  int64_t side = kMaxTileSide;
  while (side > kRun && cover(side / 2) <= 0.75 * cover(side))
    side /= 2;
  return side;
}

/// The greatest power of two up to `limit` that is known to divide `size`.
static int64_t findDivisor(Size size, int64_t limit) {
  std::optional<int64_t> known = size.getConstant();
  return std::gcd(limit, known ? *known : getKnownAlignment(size.getValue()));
}

/// How many of `count` neighbours, from a multiple of it on, are sure to differ
/// only in the last loop.
static int64_t countAligned(const Span &span, int64_t count) {
  return findDivisor(span.sizes.back(), count);
}

/// An entry in shared memory. Rows stay aligned, but start in other banks.
static Size locate(const Span &side, Size step, Size index) {
  return step * (side.length + kRun) + index;
}

ProductTiler::ProductTiler(linalg::GenericOp kernel, SumOfProducts product,
                           TileShape tile)
    : kernel(kernel), product(std::move(product)),
      threadRows(std::clamp<int64_t>(
          tile.rows * tile.columns / kRun / kMinTileThreads, 1, kRun)),
      threads(tile.rows / threadRows * (tile.columns / kRun)),
      b(kernel, "product", threads) {
  rows.length = tile.rows;
  columns.length = tile.columns;
}

SmallVector<Place> ProductTiler::getPlaces(const Span &span, Size offset,
                                           int64_t count) {
  Size size = countElements(span.sizes);
  int64_t together = countAligned(span, count);
  SmallVector<Place> places;
  for (int64_t start = 0; start < count; start += together) {
    Size index = span.first + offset + start;
    Condition exists = true;
    if (findDivisor(size, span.length) < span.length) {
      exists = index < b.onDevice(size);
      index = min(index, b.onDevice(size - together));
    }
    Shape position = b.unflatten(index, span.sizes);
    for (int64_t k : llvm::seq(together)) {
      Size &last = places.emplace_back(position, exists).position.back();
      last = last + k;
    }
  }
  return places;
}

void ProductTiler::moveTo(Shape &position, const Factor &factor,
                          const Place &place) {
  for (auto [loop, index] : llvm::zip_equal(factor.loops, place.position))
    position[loop] = index;
}

IterationCopy ProductTiler::startCopy(ArrayRef<Size> position) {
  return {llvm::map_to_vector(position,
                              [&](Size index) { return b.materialize(index); }),
          {}};
}

/// Neighbouring threads take runs that are neighbours in memory.
Share ProductTiler::planShare(const Factor &factor, const Span &side) {
  Share share{&factor,
              &side,
              b.addShared(*locate(side, kSlabSteps, 0).getConstant(),
                          factor.value.getType()),
              {},
              {}};
  int64_t entries = side.length * kSlabSteps / threads;
  bool isAlongSide = liesAlongSide(kernel, factor);
  const Span &fast = isAlongSide ? side : steps;
  int64_t run = countAligned(fast, std::min(kRun, entries));
  (isAlongSide ? share.sideRun : share.stepRun) = run;
  int64_t threadsInLine = fast.length / run;
  Size own = b.getThread() % threadsInLine * run;
  Size firstLine = b.getThread() / threadsInLine;
  for (int64_t k : llvm::seq(entries / run)) {
    Size line = firstLine + k * (threads / threadsInLine);
    auto [step, index] = share.starts.emplace_back(isAlongSide ? line : own,
                                                   isAlongSide ? own : line);
    share.places.push_back(getPlaces(side, index, share.sideRun));
  }
  return share;
}

/// Steps past the end are 0 in both factors, so they add nothing.
void ProductTiler::computeShare(const Share &share,
                                SmallVectorImpl<SlabEntry> &slab) {
  const Factor &factor = *share.factor;
  SmallVector<IterationCopy, 0> copies;
  SmallVector<std::pair<Size, Condition>> entries;
  for (auto [start, places] : llvm::zip_equal(share.starts, share.places)) {
    auto [firstStep, firstIndex] = start;
    Size corner = locate(*share.side, firstStep, firstIndex);
    SmallVector<Place> ownSteps = getPlaces(steps, firstStep, share.stepRun);
    for (int64_t k : llvm::seq(share.stepRun)) {
      for (int64_t index : llvm::seq(share.sideRun)) {
        Shape position = origin;
        moveTo(position, factor, places[index]);
        copies.emplace_back(startCopy(position))
            .mapping.map(product.loop.getInductionVar(),
                         b.materialize(ownSteps[k].position.front()));
        entries.emplace_back(corner + locate(*share.side, k, index),
                             ownSteps[k].exists);
      }
    }
  }
  jamOps(b.device, factor.ops, copies);

  Value zero = arith::ConstantOp::create(
      b.device, b.device.getZeroAttr(factor.value.getType()));
  for (auto [copy, entry] : llvm::zip_equal(copies, entries)) {
    Value element = b.device.createOrFold<arith::SelectOp>(
        b.materialize(entry.second), copy.mapping.lookupOrDefault(factor.value),
        zero);
    slab.push_back({element, share.buffer, entry.first});
  }
}

SmallVector<Value> ProductTiler::loadRun(const Share &share, Size step,
                                         Size first, int64_t count) {
  Size start = locate(*share.side, step, first);
  return llvm::map_to_vector(llvm::seq(count), [&](int64_t k) -> Value {
    return memref::LoadOp::create(b.device, share.buffer,
                                  b.materialize(start + k));
  });
}

/// Enters a loop, whose body the caller ends.
static scf::ForOp enterLoop(BlockBuilder &b, Size count, ValueRange totals) {
  Value begin = b.materialize(Size(0));
  Value end = b.materialize(count);
  auto loop =
      scf::ForOp::create(b.device, begin, end, b.materialize(Size(1)), totals);
  b.device.setInsertionPointToStart(loop.getBody());
  return loop;
}

static ValueRange leaveLoop(BlockBuilder &b, scf::ForOp loop,
                            ValueRange totals) {
  scf::YieldOp::create(b.device, totals);
  b.device.setInsertionPointAfter(loop);
  return loop.getResults();
}

SmallVector<Value> ProductTiler::addSlab(ArrayRef<Share> shares,
                                         ValueRange totals) {
  scf::ForOp loop = enterLoop(b, kSlabSteps, totals);
  Size step = b.onDevice(loop.getInductionVar());
  SmallVector<Value> ofRows = loadRun(shares[0], step, firstRow, threadRows);
  SmallVector<Value> ofColumns = loadRun(shares[1], step, firstColumn, kRun);
  SmallVector<Value> sums;
  for (auto [k, total] : llvm::enumerate(loop.getRegionIterArgs())) {
    IRMapping term;
    term.map(product.rows.value, ofRows[k / kRun]);
    term.map(product.columns.value, ofColumns[k % kRun]);
    term.map(product.loop.getRegionIterArg(0), total);
    b.device.clone(*product.multiply, term);
    sums.push_back(b.device.clone(*product.add, term)->getResult(0));
  }
  return leaveLoop(b, loop, sums);
}

/// Runs the rest of the kernel on each of the thread's totals.
void ProductTiler::finish(ValueRange totals) {
  SmallVector<Place> ownRows = getPlaces(rows, firstRow, threadRows);
  SmallVector<Place> ownColumns = getPlaces(columns, firstColumn, kRun);
  SmallVector<IterationCopy, 0> copies;
  for (auto [k, total] : llvm::enumerate(totals)) {
    Shape position = origin;
    moveTo(position, product.rows, ownRows[k / kRun]);
    moveTo(position, product.columns, ownColumns[k % kRun]);
    copies.emplace_back(startCopy(position))
        .mapping.map(product.loop.getResult(0), total);
  }
  SmallVector<Operation *> rest(
      llvm::make_pointer_range(kernel.getBody()->without_terminator()));
  llvm::erase(rest, product.loop);
  jamOps(b.device, rest, copies);

  // The stores of a run follow one another, to become a vector.
  auto together = static_cast<size_t>(countAligned(columns, kRun));
  ValueRange elements = kernel.getBody()->getTerminator()->getOperands();
  for (size_t k = 0; k < copies.size(); k += together) {
    b.ifThen(ownRows[k / kRun].exists && ownColumns[k % kRun].exists, [&] {
      for (auto [element, output] :
           llvm::zip_equal(elements, kernel.getOutputs()))
        for (const IterationCopy &copy : ArrayRef(copies).slice(k, together))
          memref::StoreOp::create(b.device,
                                  copy.mapping.lookupOrDefault(element), output,
                                  copy.indices);
    });
  }
}

void ProductTiler::run() {
  // The columns come last, so that neighbouring blocks share their rows.
  Shape grid = b.getLoopSizes(kernel);
  for (auto [factor, span] :
       {std::pair(&product.rows, &rows), {&product.columns, &columns}}) {
    for (size_t loop : factor->loops)
      span->sizes.push_back(std::exchange(grid[loop], 1));
    grid.push_back(countPieces(countElements(span->sizes), span->length));
  }
  origin = b.unflatten(b.getBlock(), grid);
  for (Span *span : {&columns, &rows})
    span->first = origin.pop_back_val() * span->length;
  IterationCopy any = startCopy(origin);
  jamOps(b.device, product.end.ops, any);
  Size end = b.onDevice(any.mapping.lookupOrDefault(product.end.value));
  steps = {{end}, kSlabSteps, 0};
  firstRow = b.getThread() / (columns.length / kRun) * threadRows;
  firstColumn = b.getThread() % (columns.length / kRun) * kRun;

  std::array shares{planShare(product.rows, rows),
                    planShare(product.columns, columns)};
  SmallVector<Value> initial(
      threadRows * kRun,
      b.device.clone(*product.loop.getInitArgs()[0].getDefiningOp())
          ->getResult(0));
  scf::ForOp slabs = enterLoop(b, countPieces(end, kSlabSteps), initial);
  steps.first = b.onDevice(slabs.getInductionVar()) * kSlabSteps;
  // All loads are under way before the first store waits for one.
  SmallVector<SlabEntry, 0> slab;
  for (const Share &share : shares)
    computeShare(share, slab);
  for (auto [element, buffer, index] : slab)
    b.storeShared(element, buffer, index);
  gpu::BarrierOp::create(b.device);
  SmallVector<Value> totals = addSlab(shares, slabs.getRegionIterArgs());
  gpu::BarrierOp::create(b.device);
  finish(leaveLoop(b, slabs, totals));
  b.launch(countElements(grid));
}

LogicalResult tx::formTiledProduct(linalg::GenericOp kernel) {
  auto loops = kernel.getBody()->getOps<scf::ForOp>();
  auto marked = llvm::find_if(
      loops, [](scf::ForOp loop) { return loop->hasAttr(kFactorsAttr); });
  if (marked == loops.end())
    return failure();
  std::optional<SumOfProducts> product = matchSumOfProducts(kernel, *marked);
  TileShape tile = {};
  if (product)
    tile = {chooseTileLength(kernel, product->rows),
            chooseTileLength(kernel, product->columns)};
  if (tile.rows * tile.columns < kMinTileSums) {
    remarkMissed(*marked, "tx-gpu-form-kernels",
                 "too few results share the factors of its products");
    return failure();
  }
  ProductTiler(kernel, std::move(*product), tile).run();
  return success();
}

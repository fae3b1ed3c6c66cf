// `--tx-cpu-tile-products`: cuts each product into blocks for threads and
// caches.

#include "Codegen/Common/Kernel.h"
#include "Codegen/Common/TypicalSizes.h"
#include "Codegen/Cpu/Caches.h"
#include "Codegen/Cpu/Marks.h"
#include "Codegen/Cpu/Tasks/TaskFrame.h"
#include "Conversion/TxToLinalg/Annotations.h"
#include "Epilogue.h"
#include "Product.h"
#include "RegisterTile.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tensor-opt/Codegen/Passes.h"

namespace mlir::tx {
#define GEN_PASS_DEF_CPUTILEPRODUCTSPASS
#include "tensor-opt/Codegen/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;

/// The sums of an item, which stay in the first cache until its epilogue.
constexpr int64_t kSumBytes = 24 << 10;
/// Enough rows that the next weights arrive from memory in the meantime.
constexpr int64_t kMaxBlockRows = 96;
constexpr int64_t kMaxBlockColumns = 256;
/// The terms of one pass over an item, whose weights stay in the second cache.
constexpr int64_t kMaxPassTerms = 512;
constexpr int64_t kMaxPassTaps = 16;
/// With this many, threads that take over each other's end close together.
constexpr int64_t kItemsPerThread = 4;

namespace {
/// `total` things in `count` parts of `size`, but for a shorter last one.
struct Parts {
  /// As few and as even as `limit` allows, and at least one. `unit` divides
  /// `total`, `limit` and each part.
  static Parts ofAtMost(Size total, Size limit, int64_t unit = 1) {
    Size count = max(IndexEmitter::divideUp(total, limit), 1);
    return {total, count, IndexEmitter::divideUp(total / unit, count) * unit};
  }
  Size getBegin(Size part) const { return part * size; }
  Size getLength(Size part) const {
    return count.is(1) ? total : min(size, total - part * size);
  }

  Size total;
  Size count;
  Size size;
};

/// An item is a block of rows and columns. It makes a pass over its tiles for
/// each part of the terms, and then runs the epilogue.
class ProductTask {
public:
  ProductTask(const Product &product, Epilogue &epilogue,
              const VectorTarget &target, SymbolTable &symbols);

  /// Calls a new task, in the place of the epilogue.
  void create(StringRef name);

private:
  struct Item {
    /// Of the weights of its set and group.
    Size firstWeight;
    Size group;
    Size tiles;
    Size firstRow;
    Size endRow;
    Size firstColumn;
    Size endColumn;
  };

  void chooseBlock();
  void countItems();
  void allocate();
  Item locateItem(Size index);
  Size locateWeight(const Item &item, Size column, Size term) const;
  void emitPass(const Item &item, Size pass);
  void emitEpilogue(const Item &item);

  const Product &product;
  Epilogue &epilogue;
  SymbolTable &symbols;
  ImplicitLocOpBuilder b;
  IndexEmitter e;
  ProductSizes sizes;
  Shape epilogueShape;
  RegisterTile tile;

  int64_t blockRows = 0;
  int64_t blockColumns = 0;
  Size tiles;
  Size rowBlocks;
  Size columnBlocks;
  /// Whether consecutive items have the same weights, and not the same input.
  bool keepsWeights = false;
  Parts taps;
  Parts channels;
  Size panelPitch;

  // In the task.
  std::optional<StartTable> starts;
  FlatView weights;
  Value sums;
  Value flatSums;
};
} // namespace

ProductTask::ProductTask(const Product &product, Epilogue &epilogue,
                         const VectorTarget &target, SymbolTable &symbols)
    : product(product), epilogue(epilogue), symbols(symbols),
      b(product.op->getLoc(), epilogue.getKernel()), e(b), sizes(e, product),
      epilogueShape(e.getShape(epilogue.getKernel().getOutputs().front())),
      tile(RegisterTile::choose(target, getElementTypeOrSelf(product.input),
                                sizes)) {
  panelPitch = sizes.taps * sizes.depth * tile.panelWidth;
  channels = Parts::ofAtMost(sizes.depth, kMaxPassTerms, tile.splits);
  Size tapsThatFit = kMaxPassTerms / max(sizes.depth, 1);
  taps = Parts::ofAtMost(sizes.taps, min(max(tapsThatFit, 1), kMaxPassTaps));
  chooseBlock();
  countItems();
}

/// The rows and columns of an item.
void ProductTask::chooseBlock() {
  int64_t bytes = tile.element.getIntOrFloatBitWidth() / 8;
  int64_t width = tile.getColumns();
  Size terms = sizes.taps * sizes.depth;

  // Where all weights stay in the cache, few rows are enough, and long ones are
  // stored faster.
  int64_t columns = max(sizes.columns, 1).getConstant().value_or(kTypicalSize);
  double weightBytes =
      static_cast<double>(columns * bytes) *
      static_cast<double>(terms.getConstant().value_or(kTypicalSize));
  int64_t across = weightBytes <= kCachedBytes
                       ? kMaxBlockColumns
                       : kSumBytes / bytes / kMaxBlockRows;
  Parts block = Parts::ofAtMost(llvm::divideCeilSigned(columns, width),
                                std::max<int64_t>(across / width, 1));
  blockColumns = *block.size.getConstant() * width;
  blockRows =
      std::max<int64_t>(
          std::min(kSumBytes / bytes / blockColumns, kMaxBlockRows) / tile.rows,
          1) *
      tile.rows;
}

void ProductTask::countItems() {
  columnBlocks = IndexEmitter::divideUp(sizes.columns, blockColumns);
  keepsWeights = (sizes.rows < sizes.columns * sizes.taps).is(true);

  tiles = IndexEmitter::divideUp(sizes.rows, tile.rows);
  Size others = max(sizes.sets * sizes.groups * columnBlocks, 1);
  Size workers = e.getSize(createWorkerCount(b));
  Size wanted = select(workers == 1, 1, workers * kItemsPerThread);
  rowBlocks = max(IndexEmitter::divideUp(tiles, blockRows / tile.rows),
                  IndexEmitter::divideUp(wanted, others));
  // Each thread should get as many items as the next.
  Size multiple = select(others % workers == 0, 1, workers);
  rowBlocks =
      min(IndexEmitter::divideUp(rowBlocks, multiple) * multiple, tiles);
}

void ProductTask::allocate() {
  starts.emplace(e, product, sizes, blockRows,
                 taps.size.getConstant().value_or(kMaxPassTaps),
                 channels.size.getConstant().value_or(kMaxPassTerms));
  weights = e.flatten(product.weights);
  sums = memref::AllocaOp::create(
      b, MemRefType::get({blockRows, blockColumns}, tile.element),
      b.getI64IntegerAttr(kCacheLineBytes));
  flatSums = e.flatten(sums).elements;
}

ProductTask::Item ProductTask::locateItem(Size index) {
  Shape extents{sizes.sets, sizes.groups, columnBlocks};
  size_t rowAxis = keepsWeights ? extents.size() : 1;
  extents.insert(extents.begin() + rowAxis, rowBlocks);
  Shape position = IndexEmitter::unflatten(index, extents);
  Size rowBlock = position[rowAxis];
  position.erase(position.begin() + rowAxis);
  Size set = position[0];

  Item item;
  item.group = position[1];
  item.firstWeight = weights.offset + (set * sizes.groups + item.group) *
                                          sizes.panels * panelPitch;
  // The first blocks have one tile more.
  Size share = tiles / rowBlocks;
  Size longer = tiles % rowBlocks;
  item.tiles = share + select(rowBlock < longer, 1, 0);
  Size row = (rowBlock * share + min(rowBlock, longer)) * tile.rows;
  item.firstRow = set * sizes.rows + row;
  item.endRow = item.firstRow + min(item.tiles * tile.rows, sizes.rows - row);
  item.firstColumn = position[2] * blockColumns;
  item.endColumn = min(item.firstColumn + blockColumns, sizes.columns);
  return item;
}

Size ProductTask::locateWeight(const Item &item, Size column, Size term) const {
  int64_t width = tile.panelWidth;
  Size start = item.firstWeight + column / width * panelPitch + term * width;
  return tile.lanes == width ? start : start + column % width;
}

void ProductTask::emitPass(const Item &item, Size pass) {
  Shape part = IndexEmitter::unflatten(pass, {taps.count, channels.count});
  Size firstTap = taps.getBegin(part[0]);
  Size firstChannel = channels.getBegin(part[1]);
  TileColumn call;
  call.tiles = item.tiles;
  call.taps = taps.getLength(part[0]);
  call.depth = channels.getLength(part[1]);

  call.starts = starts->getEntries();
  call.tapPitch = starts->getTapPitch();
  call.skipped =
      product.op->hasAttr(kFiniteWeightsAttr) ? starts->getZeros() : 0;
  call.weights = weights.elements;
  call.panelPitch = panelPitch;
  call.sums = flatSums;
  call.rowPitch = blockColumns;
  call.continues = pass > 0;
  starts->fill(item.firstRow, item.endRow, firstTap, call.taps,
               item.group * sizes.depth + firstChannel);

  Size term = firstTap * sizes.depth + firstChannel;
  Size nextTerm = term + call.taps * call.depth;
  Size nextPass = locateWeight(item, item.firstColumn, nextTerm);
  Size nextColumn = select(item.endColumn < sizes.columns, item.endColumn, 0);
  Size nextItem = locateWeight(item, nextColumn, 0);
  Size later = select(nextTerm < sizes.taps * sizes.depth, nextPass, nextItem);
  auto emitColumn = [&](Size column, int64_t vectors) {
    Size end = column + vectors * tile.lanes;
    call.firstWeight = locateWeight(item, column, term);
    call.nextWeight =
        select(end < item.endColumn, locateWeight(item, end, term), later);
    call.firstSum = column - item.firstColumn;
    RegisterTile shape = tile;
    shape.vectors = vectors;
    emitTileColumn(e, symbols, shape, call);
  };

  // A narrower tile takes the vectors that are left, or each of them if their
  // number is dynamic.
  int64_t lanes = tile.lanes;
  Size vectors = IndexEmitter::divideUp(sizes.columns, lanes);
  Size covered = vectors / tile.vectors * tile.vectors * lanes;
  e.forRange(item.firstColumn, min(item.endColumn, covered),
             tile.vectors * lanes,
             [&](Size column) { emitColumn(column, tile.vectors); });
  if (int64_t rest = (vectors % tile.vectors).getConstant().value_or(1))
    e.forRange(covered, item.endColumn, rest * lanes,
               [&](Size column) { emitColumn(column, rest); });
}

/// Each length of a row gets a loop of its own, which then needs no narrower
/// versions.
void ProductTask::emitEpilogue(const Item &item) {
  auto emit = [&](Size columns) {
    epilogue.emit(e, epilogueShape,
                  {sums, item.firstRow, item.endRow,
                   item.group * sizes.columns + item.firstColumn, columns});
  };
  Size length = item.endColumn - item.firstColumn;
  Size rest = sizes.columns % blockColumns;
  if (rest.is(0))
    return emit(blockColumns);
  if (!rest.getConstant() || length.getConstant())
    return emit(length);
  for (Size columns : {Size(blockColumns), rest})
    e.ifThen(length == columns, [&] { emit(columns); });
}

void ProductTask::create(StringRef name) {
  Size count = IndexEmitter::multiply(
      {sizes.sets, sizes.groups, columnBlocks, rowBlocks});
  Size sumsPerItem =
      sizes.rows / max(rowBlocks, 1) * min(sizes.columns, blockColumns);
  Size cost = sumsPerItem *
              (sizes.taps * sizes.depth + estimateWork(epilogue.getKernel()));
  Value items = e.get(count);
  createTask(b, symbols, name, items, e.get(cost), [&](func::FuncOp task) {
    allocate();
    Size begin = e.getSize(task.getArgument(TaskParameter::Begin));
    Size end = e.getSize(task.getArgument(TaskParameter::End));
    e.forRange(begin, end, 1, [&](Size index) {
      Item item = locateItem(index);
      e.forRange(0, taps.count * channels.count, 1,
                 [&](Size pass) { emitPass(item, pass); });
      emitEpilogue(item);
    });
  });
}

/// Pairs all products with their epilogues while all still show what they
/// write. A kernel that reads several goes to the last.
static SmallVector<std::pair<Product, Epilogue>>
findProducts(func::FuncOp function) {
  SmallVector<Product> products;
  function.walk([&](linalg::GenericOp op) {
    if (!op.hasPureBufferSemantics() || !op->hasAttr(kProductAttr))
      return;
    if (std::optional<Product> product = Product::get(op))
      products.push_back(*product);
    else
      op->removeAttr(kProductAttr);
  });
  for (Product &product : products)
    product.makeOperandsContiguous();

  SmallVector<std::pair<Product, Epilogue>> pairs;
  DenseSet<Operation *> taken;
  for (Product &product : llvm::reverse(products)) {
    std::optional<Epilogue> found = Epilogue::find(product.op);
    bool isFree = found && taken.insert(found->getKernel()).second;
    pairs.emplace_back(product,
                       isFree ? *found : Epilogue::createCopy(product.op));
  }
  std::reverse(pairs.begin(), pairs.end());
  return pairs;
}

namespace {
struct CpuTileProductsPass
    : tx::impl::CpuTileProductsPassBase<CpuTileProductsPass> {
  using Base::Base;

  LogicalResult initialize(MLIRContext *context) override {
    FailureOr<VectorTarget> found = VectorTarget::get(
        {triple, cpu, features, vectorBits}, UnknownLoc::get(context));
    target = found.value_or(target);
    return found;
  }

  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (auto function :
         llvm::to_vector(getOperation().getOps<func::FuncOp>())) {
      for (auto [k, pair] : llvm::enumerate(findProducts(function))) {
        auto &[product, epilogue] = pair;
        ProductTask(product, epilogue, target, symbols)
            .create((function.getName() + "_product" + Twine(k)).str());
        product.op.erase();
        epilogue.erase();
      }
    }
  }

  VectorTarget target;
};
} // namespace

// Chooses the shape of a register tile, and builds its function.

#include "RegisterTile.h"

#include "Codegen/Cpu/Symbols.h"
#include "Conversion/TxToLinalg/Annotations.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include "llvm/Support/FormatVariadic.h"

#include <numeric>

using namespace mlir;
using namespace mlir::tx;

/// The cycles of one term, on a core that starts two multiply-adds and two
/// loads in each.
static double estimateCycles(int64_t rows, int64_t vectors, int64_t bits) {
  constexpr double kLatency = 4;
  constexpr double kWeightBitsPerCycle = 256;
  // Loads are never quite free, which favours the squarer of two tiles.
  constexpr double kLoadCost = 0.1;
  auto loads = static_cast<double>(rows + vectors);
  return std::max({static_cast<double>(rows * vectors) / 2, loads / 2, kLatency,
                   static_cast<double>(vectors * bits) / kWeightBitsPerCycle}) +
         kLoadCost * loads;
}

RegisterTile RegisterTile::choose(const VectorTarget &target, Type element,
                                  const ProductSizes &sizes) {
  constexpr int64_t kMaxVectors = 8;
  // Every shape divides it, so a dynamic size favours none.
  constexpr int64_t kTypicalCount = 840;
  using Isa = VectorTarget::Isa;
  int64_t registers =
      target.isa == Isa::Avx512 || target.isa == Isa::Neon ? 32 : 16;
  // One holds an element of the input, and one a product that is not fused.
  registers -= target.hasFma ? 1 : 2;
  int64_t capacity = target.bits / element.getIntOrFloatBitWidth();
  int64_t lanes = std::min(capacity, sizes.panelWidth);
  int64_t perPanel = sizes.panelWidth / lanes;
  int64_t allRows = sizes.rows.getConstant().value_or(kTypicalCount);
  int64_t allVectors = llvm::divideCeilSigned(
      sizes.columns.getConstant().value_or(kTypicalCount * lanes), lanes);

  RegisterTile best{element, sizes.panelWidth, lanes};
  best.splits =
      std::gcd(capacity / lanes, sizes.depth.getConstant().value_or(1));
  double least = std::numeric_limits<double>::infinity();
  for (int64_t width : llvm::seq_inclusive<int64_t>(1, kMaxVectors)) {
    // All tiles must lie alike in their panels.
    if (width > allVectors ||
        (width < allVectors && width % perPanel != 0 && perPanel % width != 0))
      continue;
    int64_t whole = allVectors / width;
    int64_t rest = allVectors % width;
    for (int64_t height = 1;
         height <= kMaxRows && (height + 1) * width <= registers; ++height) {
      double cycles =
          static_cast<double>(llvm::divideCeilSigned(allRows, height)) *
          (static_cast<double>(whole) *
               estimateCycles(height, width, target.bits) +
           (rest ? estimateCycles(height, rest, target.bits) : 0));
      if (cycles < least) {
        least = cycles;
        best.rows = height;
        best.vectors = width;
      }
    }
  }
  return best;
}

namespace {
/// Fills the body of a tile's function.
class TileBuilder {
public:
  TileBuilder(IndexEmitter &e, const RegisterTile &tile,
              const TileColumn &column)
      : e(e), b(e.b), tile(tile), column(column),
        type(VectorType::get(tile.lanes * tile.splits, tile.element)) {}

  void emitTile(Size index);

private:
  using Sums = SmallVector<Value>;

  Sums accumulate(Size end, int64_t step, ValueRange sums,
                  function_ref<Sums(Size, ValueRange)> add);
  Value shuffle(Value vector, int64_t count,
                function_ref<int64_t(int64_t)> getSource);
  Value loadWeights(Size at);
  Value loadElements(Value row, Size channel);
  Size getDepth(Size entry);
  Sums addTerms(ValueRange rows, Size channel, Size weight, ValueRange sums);
  Sums addTap(Size index, Size tap, ValueRange sums);
  Value joinSplits(Value sums);
  void store(Size firstRow, Sums sums);

  IndexEmitter &e;
  ImplicitLocOpBuilder &b;
  const RegisterTile &tile;
  const TileColumn &column;
  /// The partial sums of a column are neighbours in it.
  VectorType type;
};
} // namespace

TileBuilder::Sums
TileBuilder::accumulate(Size end, int64_t step, ValueRange sums,
                        function_ref<Sums(Size, ValueRange)> add) {
  Value zero = e.get(Size(0));
  Value stride = e.get(Size(step));
  auto buildBody = [&](OpBuilder &, Location, Value index, ValueRange carried) {
    scf::YieldOp::create(b, add(e.getSize(index), carried));
  };
  return scf::ForOp::create(b, zero, e.get(end), stride, sums, buildBody)
      .getResults();
}

Value TileBuilder::shuffle(Value vector, int64_t count,
                           function_ref<int64_t(int64_t)> getSource) {
  return b.createOrFold<vector::ShuffleOp>(
      vector, vector, llvm::map_to_vector(llvm::seq(count), getSource));
}

Value TileBuilder::loadWeights(Size at) {
  Value weights = vector::LoadOp::create(b, type, column.weights, e.get(at));
  return shuffle(weights, type.getNumElements(), [&](int64_t lane) {
    return lane % tile.splits * tile.lanes + lane / tile.splits;
  });
}

Value TileBuilder::loadElements(Value row, Size channel) {
  Value offset = arith::IndexCastOp::create(b, b.getI64Type(), e.get(channel));
  Value address =
      LLVM::GEPOp::create(b, row.getType(), tile.element, row, offset);
  if (tile.splits == 1)
    return vector::BroadcastOp::create(
        b, type, LLVM::LoadOp::create(b, tile.element, address));
  Value elements = LLVM::LoadOp::create(
      b, VectorType::get(tile.splits, tile.element), address,
      /*alignment=*/tile.element.getIntOrFloatBitWidth() / 8);
  return shuffle(elements, type.getNumElements(),
                 [&](int64_t lane) { return lane % tile.splits; });
}

TileBuilder::Sums TileBuilder::addTerms(ValueRange rows, Size channel,
                                        Size weight, ValueRange sums) {
  SmallVector<Value> weights;
  for (int64_t first = 0; first < tile.getColumns(); first += tile.lanes) {
    Size panel =
        column.firstWeight + column.panelPitch * (first / tile.panelWidth);
    weights.push_back(loadWeights(panel + first % tile.panelWidth + weight));
  }
  Sums next;
  for (Value row : rows) {
    Value elements = loadElements(row, channel);
    for (Value vector : weights)
      next.push_back(
          vector::FMAOp::create(b, elements, vector, sums[next.size()]));
  }
  return next;
}

/// 0 if the tap whose rows start at `entry` is left out.
Size TileBuilder::getDepth(Size entry) {
  auto addresses = VectorType::get(tile.rows, b.getIndexType());
  Value starts =
      vector::LoadOp::create(b, addresses, column.starts, e.get(entry));
  Value skipped =
      vector::BroadcastOp::create(b, addresses, e.get(column.skipped));
  Value isRead = vector::ReductionOp::create(
      b, vector::CombiningKind::OR,
      arith::CmpIOp::create(b, arith::CmpIPredicate::ne, starts, skipped));
  return e.getSize(
      arith::SelectOp::create(b, isRead, e.get(column.depth), e.get(Size(0))));
}

TileBuilder::Sums TileBuilder::addTap(Size index, Size tap, ValueRange sums) {
  constexpr uint32_t kSecondCache = 2;
  Size entry = tap * column.tapPitch;
  entry = entry + index * tile.rows;
  SmallVector<Value> rows;
  for (int64_t row : llvm::seq(tile.rows)) {
    Value start = memref::LoadOp::create(b, column.starts, e.get(entry + row));
    rows.push_back(LLVM::IntToPtrOp::create(
        b, LLVM::LLVMPointerType::get(b.getContext()),
        arith::IndexCastOp::create(b, b.getI64Type(), start).getResult()));
  }
  Size depth = getDepth(entry);

  // Tiles take turns at the panels to prefetch, so that memory is never idle.
  int64_t panels = llvm::divideCeilSigned(tile.getColumns(), tile.panelWidth);
  Size ahead = column.nextWeight + index % panels * column.panelPitch;
  Size firstTerm = tap * column.depth;
  return accumulate(
      depth, tile.splits, sums, [&](Size channel, ValueRange carried) {
        Size weight = (firstTerm + channel) * tile.panelWidth;
        // A tile of one vector has no time for another load.
        if (tile.vectors > 1)
          memref::PrefetchOp::create(b, column.weights, e.get(ahead + weight),
                                     /*isWrite=*/false, kSecondCache,
                                     /*isDataCache=*/true);
        return addTerms(rows, channel, weight, carried);
      });
}

Value TileBuilder::joinSplits(Value sums) {
  for (int64_t half = type.getNumElements() / 2; half >= tile.lanes;
       half /= 2) {
    Value even = shuffle(sums, half, [](int64_t lane) { return 2 * lane; });
    Value odd = shuffle(sums, half, [](int64_t lane) { return 2 * lane + 1; });
    sums = arith::AddFOp::create(b, even, odd);
  }
  return sums;
}

/// The earlier sums come last, which keeps the roundings of a long sum few.
void TileBuilder::store(Size firstRow, Sums sums) {
  for (Value &sum : sums)
    sum = joinSplits(sum);
  SmallVector<Value> places;
  Size first = column.firstSum + firstRow * column.rowPitch;
  for (int64_t row : llvm::seq(tile.rows)) {
    Size start = first + row * column.rowPitch;
    for (int64_t vector : llvm::seq(tile.vectors))
      places.push_back(e.get(start + vector * tile.lanes));
  }
  auto addEarlier = [&](OpBuilder &, Location) {
    Sums totals;
    for (auto [sum, place] : llvm::zip_equal(sums, places))
      totals.push_back(arith::AddFOp::create(
          b, sum,
          vector::LoadOp::create(b, VectorType::get(tile.lanes, tile.element),
                                 column.sums, place)));
    scf::YieldOp::create(b, totals);
  };
  auto keep = [&](OpBuilder &, Location) { scf::YieldOp::create(b, sums); };
  auto totals = scf::IfOp::create(b, e.get(column.continues), addEarlier, keep);
  for (auto [total, place] : llvm::zip_equal(totals.getResults(), places))
    vector::StoreOp::create(b, total, column.sums, place);
}

void TileBuilder::emitTile(Size index) {
  Sums zeros(tile.rows * tile.vectors,
             arith::ConstantOp::create(b, b.getZeroAttr(type)));
  Sums sums =
      accumulate(column.taps, 1, zeros, [&](Size tap, ValueRange carried) {
        return addTap(index, tap, carried);
      });
  store(index * tile.rows, sums);
}

// The parameters of a tile's function, in their order.

static std::array<Size *, 10> getSizes(TileColumn &c) {
  return {&c.tiles,    &c.taps,        &c.depth,      &c.tapPitch,
          &c.skipped,  &c.firstWeight, &c.panelPitch, &c.nextWeight,
          &c.firstSum, &c.rowPitch};
}

static std::array<Value *, 3> getBuffers(TileColumn &c) {
  return {&c.starts, &c.weights, &c.sums};
}

static std::string getFunctionName(const RegisterTile &tile) {
  std::string name = llvm::formatv("__tx_tile_{0}x{1}_{2}", tile.rows,
                                   tile.getColumns(), tile.element);
  if (tile.panelWidth * tile.element.getIntOrFloatBitWidth() != kPanelBits)
    name += llvm::formatv("_panel{0}_split{1}", tile.panelWidth, tile.splits);
  return name;
}

static func::FuncOp createFunction(StringRef name, FunctionType type,
                                   const RegisterTile &tile) {
  ImplicitLocOpBuilder b(UnknownLoc::get(type.getContext()), type.getContext());
  auto function = func::FuncOp::create(b.getLoc(), name, type);
  makeInternal(function);
  b.setInsertionPointToStart(function.addEntryBlock());

  IndexEmitter e(b);
  TileColumn column;
  const BlockArgument *next = function.getArguments().begin();
  for (Size *size : getSizes(column))
    *size = e.getSize(*next++);
  column.continues = e.getSize(*next++) != 0;
  for (Value *buffer : getBuffers(column))
    *buffer = *next++;
  e.forRange(0, column.tiles, 1,
             [&](Size index) { TileBuilder(e, tile, column).emitTile(index); });
  func::ReturnOp::create(b);
  return function;
}

void tx::emitTileColumn(IndexEmitter &e, SymbolTable &symbols,
                        const RegisterTile &tile, TileColumn column) {
  SmallVector<Value> operands;
  for (Size *size : getSizes(column))
    operands.push_back(e.get(*size));
  operands.push_back(e.get(select(column.continues, 1, 0)));
  for (Value *buffer : getBuffers(column))
    operands.push_back(*buffer);

  std::string name = getFunctionName(tile);
  auto function = symbols.lookup<func::FuncOp>(name);
  if (!function) {
    function = createFunction(
        name, e.b.getFunctionType(ValueRange(operands).getTypes(), {}), tile);
    symbols.insert(function);
  }
  func::CallOp::create(e.b, function, operands);
}

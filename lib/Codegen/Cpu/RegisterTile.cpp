// Chooses the shape of a register tile, and builds its function.

#include "RegisterTile.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tensor-opt/Conversion/TxToLinalg/Product.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::tx;

int64_t RegisterTile::getPanelWidth() const {
  return kPanelBits / type.getElementTypeBitWidth();
}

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
                                  Size rows, Size columns) {
  constexpr int64_t kMaxVectors = 8;
  // Every shape divides it, so a dynamic size favours none.
  constexpr int64_t kTypicalCount = 840;
  using Isa = VectorTarget::Isa;
  int64_t registers =
      target.isa == Isa::Avx512 || target.isa == Isa::Neon ? 32 : 16;
  // One holds an element of the input, and one a product that is not fused.
  registers -= target.hasFma ? 1 : 2;
  int64_t lanes = target.bits / element.getIntOrFloatBitWidth();
  int64_t perPanel = kPanelBits / target.bits;
  int64_t allRows = rows.getConstant().value_or(kTypicalCount);
  int64_t allVectors = llvm::divideCeilSigned(
      columns.getConstant().value_or(kTypicalCount * lanes), lanes);

  RegisterTile best{VectorType::get(lanes, element), 1, 1};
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
      : e(e), b(e.b), tile(tile), column(column) {}

  void emitTile(Size index);

private:
  using Sums = SmallVector<Value>;
  struct Row {
    Value buffer;
    Size start;
  };

  Sums accumulate(Size count, ValueRange sums,
                  function_ref<Sums(Size, ValueRange)> step);
  Row locateRow(Size entry);
  Sums addTerm(ArrayRef<Row> rows, Size channel, Size weight, ValueRange sums);
  void store(Size firstRow, ValueRange sums);

  IndexEmitter &e;
  ImplicitLocOpBuilder &b;
  const RegisterTile &tile;
  const TileColumn &column;
};
} // namespace

TileBuilder::Sums
TileBuilder::accumulate(Size count, ValueRange sums,
                        function_ref<Sums(Size, ValueRange)> step) {
  Value zero = e.get(Size(0));
  Value one = e.get(Size(1));
  auto buildBody = [&](OpBuilder &, Location, Value index, ValueRange carried) {
    scf::YieldOp::create(b, step(e.getSize(index), carried));
  };
  return scf::ForOp::create(b, zero, e.get(count), one, sums, buildBody)
      .getResults();
}

TileBuilder::Row TileBuilder::locateRow(Size entry) {
  Size start =
      e.getSize(memref::LoadOp::create(b, column.starts, e.get(entry)));
  Value buffer =
      arith::SelectOp::create(b, e.get(start < 0), column.zeros, column.input);
  return {buffer, max(start, 0)};
}

TileBuilder::Sums TileBuilder::addTerm(ArrayRef<Row> rows, Size channel,
                                       Size weight, ValueRange sums) {
  SmallVector<Value> weights;
  for (int64_t vector : llvm::seq(tile.vectors)) {
    int64_t lane = vector * tile.getLanes();
    Size start = column.firstWeight +
                 column.panelPitch * (lane / tile.getPanelWidth()) +
                 lane % tile.getPanelWidth();
    weights.push_back(vector::LoadOp::create(b, tile.type, column.weights,
                                             e.get(start + weight)));
  }
  Sums next;
  for (const Row &row : rows) {
    Value element = vector::BroadcastOp::create(
        b, tile.type,
        memref::LoadOp::create(b, row.buffer, e.get(row.start + channel)));
    for (Value vector : weights)
      next.push_back(
          vector::FMAOp::create(b, element, vector, sums[next.size()]));
  }
  return next;
}

/// The earlier sums come last, which keeps the roundings of a long sum few.
void TileBuilder::store(Size firstRow, ValueRange sums) {
  SmallVector<Value> places;
  for (int64_t row : llvm::seq(tile.rows)) {
    Size start = column.firstSum + (firstRow + row) * column.rowPitch;
    for (int64_t vector : llvm::seq(tile.vectors))
      places.push_back(e.get(start + vector * tile.getLanes()));
  }
  auto addEarlier = [&](OpBuilder &, Location) {
    Sums totals;
    for (auto [sum, place] : llvm::zip_equal(sums, places))
      totals.push_back(arith::AddFOp::create(
          b, sum, vector::LoadOp::create(b, tile.type, column.sums, place)));
    scf::YieldOp::create(b, totals);
  };
  auto keep = [&](OpBuilder &, Location) { scf::YieldOp::create(b, sums); };
  auto totals = scf::IfOp::create(b, e.get(column.continues), addEarlier, keep);
  for (auto [total, place] : llvm::zip_equal(totals.getResults(), places))
    vector::StoreOp::create(b, total, column.sums, place);
}

void TileBuilder::emitTile(Size index) {
  constexpr uint32_t kSecondCache = 2;
  int64_t width = tile.getPanelWidth();
  // Tiles take turns at the panels to prefetch, so that memory is never idle.
  int64_t panels =
      llvm::divideCeilSigned(tile.vectors * tile.getLanes(), width);
  Size ahead = column.nextWeight + index % panels * column.panelPitch;
  Size firstRow = index * tile.rows;

  auto addTap = [&](Size tap, ValueRange sums) {
    Size entry = tap * column.tapPitch + firstRow;
    SmallVector<Row> rows;
    for (int64_t row : llvm::seq(tile.rows))
      rows.push_back(locateRow(entry + row));
    Size firstTerm = tap * column.depth;
    return accumulate(column.depth, sums, [&](Size channel, ValueRange sums) {
      Size weight = (firstTerm + channel) * width;
      memref::PrefetchOp::create(b, column.weights, e.get(ahead + weight),
                                 /*isWrite=*/false, kSecondCache,
                                 /*isDataCache=*/true);
      return addTerm(rows, channel, weight, sums);
    });
  };
  Sums zeros(tile.rows * tile.vectors,
             arith::ConstantOp::create(b, b.getZeroAttr(tile.type)));
  store(firstRow, accumulate(column.taps, zeros, addTap));
}

static std::array<Value *, 5> getBuffers(TileColumn &c) {
  return {&c.input, &c.zeros, &c.starts, &c.weights, &c.sums};
}

static std::array<Size *, 9> getSizes(TileColumn &c) {
  return {&c.tiles,      &c.taps,        &c.depth,
          &c.tapPitch,   &c.firstWeight, &c.panelPitch,
          &c.nextWeight, &c.firstSum,    &c.rowPitch};
}

static func::FuncOp createFunction(StringRef name, FunctionType type,
                                   const RegisterTile &tile) {
  ImplicitLocOpBuilder b(UnknownLoc::get(type.getContext()), type.getContext());
  auto function = func::FuncOp::create(b.getLoc(), name, type);
  function.setPrivate();
  function->setAttr(
      "llvm.linkage",
      LLVM::LinkageAttr::get(b.getContext(), LLVM::Linkage::Internal));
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

  std::string name =
      llvm::formatv("__tx_tile_{0}x{1}_{2}", tile.rows,
                    tile.vectors * tile.getLanes(), tile.type.getElementType());
  auto function = symbols.lookup<func::FuncOp>(name);
  if (!function) {
    function = createFunction(
        name, e.b.getFunctionType(ValueRange(operands).getTypes(), {}), tile);
    symbols.insert(function);
  }
  func::CallOp::create(e.b, function, operands);
}

// Raises the tosa ops that create tensors or move elements.

#include "Draft.h"
#include "Reference/Sampling.h"

#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/MathExtras.h"

#include "tensor-opt/Dialect/Tx/IR/Constants.h"
#include <algorithm>
#include <optional>

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::raising;

/// In a shape, the size that follows from the input.
constexpr int64_t kInferred = -1;

/// The entries of a `!tosa.shape`, if it is a constant of `length` entries.
static std::optional<SmallVector<int64_t>> getEntries(Value shape,
                                                      int64_t length) {
  DenseIntElementsAttr entries;
  if (!matchPattern(shape, m_Constant(&entries)) || entries.size() != length)
    return std::nullopt;
  return llvm::to_vector(entries.getValues<int64_t>());
}

static Value raiseConst(Draft &draft, tosa::ConstOp op) {
  ElementsAttr values = op.getValues();
  if (!isa<DenseElementsAttr, DenseResourceElementsAttr>(values) ||
      values.getType() != draft.getType())
    return {};
  return draft.create<ConstantOp>(values);
}

static Value raiseIdentity(Draft &draft, tosa::IdentityOp op) {
  return op.getInput1();
}

static Value raiseReshape(Draft &draft, tosa::ReshapeOp op) {
  auto entries = getEntries(op.getShape(), draft.getType().getRank());
  if (!entries)
    return {};
  Shape shape(entries->begin(), entries->end());
  if (Size *inferred =
          llvm::find_if(shape, [](Size size) { return size.is(kInferred); });
      inferred != shape.end()) {
    *inferred = 1;
    Size others = multiply(shape);
    if (others.is(0))
      return {};
    *inferred = multiply(draft.getSizes().getShape(op.getInput1())) / others;
  }
  return draft.reshape(op.getInput1(), shape);
}

static Value raiseTranspose(Draft &draft, tosa::TransposeOp op) {
  return draft.create<TransposeOp>(draft.getType(), op.getInput1(),
                                   llvm::to_vector_of<int64_t>(op.getPerms()));
}

static Value raiseSlice(Draft &draft, tosa::SliceOp op) {
  Shape shape = draft.getSizes().getShape(op.getInput1());
  auto starts = getEntries(op.getStart(), std::ssize(shape));
  auto sizes = getEntries(op.getSize(), std::ssize(shape));
  if (!starts || !sizes)
    return {};
  SmallVector<SliceRange> ranges;
  for (auto [n, start, size] : llvm::zip_equal(shape, *starts, *sizes)) {
    if (start < 0)
      return {};
    ranges.push_back({start, size == kInferred ? n - start : Size(size)});
  }
  return draft.create<SliceOp>(op.getInput1(), ranges);
}

static Value raiseReverse(Draft &draft, tosa::ReverseOp op) {
  SmallVector<SliceRange> ranges;
  for (auto [axis, n] :
       llvm::enumerate(draft.getSizes().getShape(op.getInput1())))
    ranges.push_back(axis == op.getAxis() ? SliceRange{n - 1, n, -1}
                                          : SliceRange{0, n});
  return draft.create<SliceOp>(op.getInput1(), ranges);
}

static Value raiseConcat(Draft &draft, tosa::ConcatOp op) {
  return draft.create<ConcatOp>(draft.getType(), op.getInput1(), op.getAxis());
}

static Value raisePad(Draft &draft, tosa::PadOp op) {
  int64_t rank = draft.getType().getRank();
  auto amounts = getEntries(op.getPadding(), 2 * rank);
  if (!amounts || getElementTypeOrSelf(op.getPadConst()) !=
                      draft.getType().getElementType())
    return {};
  Shape low, high;
  for (int64_t axis : llvm::seq(rank)) {
    low.push_back((*amounts)[2 * axis]);
    high.push_back((*amounts)[2 * axis + 1]);
  }
  return draft.create<PadOp>(op.getInput1(), draft.getMixed(low),
                             draft.getMixed(high), PadMode::Constant,
                             draft.reshape(op.getPadConst(), {}));
}

static Value raiseTile(Draft &draft, tosa::TileOp op) {
  auto multiples = getEntries(op.getMultiples(), draft.getType().getRank());
  if (!multiples)
    return {};
  return draft.create<TileOp>(
      op.getInput1(), getAsIndexOpFoldResult(op.getContext(), *multiples));
}

static Value raiseGather(Draft &draft, tosa::GatherOp op) {
  if (!getElementTypeOrSelf(op.getIndices()).isSignlessInteger())
    return {};
  // More rewrites apply to a gather without batch axes.
  SizeBuilder &b = draft.getSizes();
  if (b.getDim(op.getValues(), 0).is(1) && b.getDim(op.getIndices(), 0).is(1))
    return draft.create<GatherOp>(
        draft.getType(), op.getValues(),
        draft.reshape(op.getIndices(), b.getDim(op.getIndices(), 1)),
        /*axis=*/1);
  return draft.create<GatherOp>(draft.getType(), op.getValues(),
                                op.getIndices(), /*axis=*/1, /*batch_dims=*/1);
}

namespace {
/// The pixel that each output of a nearest resize reads, on one axis.
struct PixelTable {
  int64_t axis;
  int64_t inputSize;
  SmallVector<int64_t> pixels;
};
} // namespace

/// The tables of the height and the width, less those that change nothing.
static std::optional<SmallVector<PixelTable, 2>> tabulate(tosa::ResizeOp op) {
  auto scale = getEntries(op.getScale(), 4);
  auto offsets = getEntries(op.getOffset(), 2);
  if (!scale || !offsets)
    return std::nullopt;
  // Upstream holds a position's fraction in the element type, if that is a
  // float. Finer steps would round there.
  int64_t maxSteps = llvm::maxIntN(32);
  if (auto real = dyn_cast<FloatType>(getElementTypeOrSelf(op.getType())))
    maxSteps = std::min(maxSteps, int64_t{1} << real.getFPMantissaWidth());

  SmallVector<PixelTable, 2> tables;
  for (int64_t k : {0, 1}) {
    int64_t n = op.getInput().getType().getDimSize(k + 1);
    int64_t m = op.getType().getDimSize(k + 1);
    int64_t steps = (*scale)[2 * k], stride = (*scale)[2 * k + 1];
    int64_t offset = (*offsets)[k];
    if (std::min({n, m, steps, stride}) < 1 ||
        std::max(n, m) > kMaxFoldedElements || steps > maxSteps ||
        !llvm::isInt<32>(stride) || !llvm::isInt<32>(offset))
      return std::nullopt;
    PixelTable table{k + 1, n, {}};
    for (int64_t i : llvm::seq(m))
      table.pixels.push_back(std::clamp<int64_t>(
          (2 * (i * stride + offset) + steps) / (2 * steps), 0, n - 1));
    if (!llvm::equal(table.pixels, llvm::seq(n)))
      tables.push_back(std::move(table));
  }
  return tables;
}

/// Whether `tx.resize` with `modes` reads the pixels of `table`.
static bool readsSamePixels(const PixelTable &table, const ResizeModes &modes) {
  llvm::Expected<Tensor> row =
      Tensor::allocate(ElementType::I64, {table.inputSize});
  if (row) {
    llvm::copy(llvm::seq(table.inputSize), row->getElements<int64_t>().begin());
    row = ref::resize(*row, {0}, {std::ssize(table.pixels)}, {}, {}, {}, modes);
  }
  std::optional<Tensor> pixels = llvm::expectedToOptional(std::move(row));
  return pixels && llvm::equal(pixels->getElements<int64_t>(), table.pixels);
}

/// TOSA finds pixels in integers and tx in `f32`, so the modes are tried on the
/// actual sizes.
static std::optional<ResizeModes> findModes(ArrayRef<PixelTable> tables) {
  for (CoordMode coord :
       {CoordMode::Asymmetric, CoordMode::HalfPixel, CoordMode::AlignCorners})
    for (Rounding rounding : {Rounding::Floor, Rounding::HalfUp}) {
      ResizeModes modes{.coord = coord, .rounding = rounding};
      if (llvm::all_of(tables, [&](const PixelTable &table) {
            return readsSamePixels(table, modes);
          }))
        return modes;
    }
  return std::nullopt;
}

/// A bilinear resize stays, since tx rounds its blends differently.
static Value raiseResize(Draft &draft, tosa::ResizeOp op) {
  if (op.getMode() != tosa::ResizeMode::NEAREST_NEIGHBOR)
    return {};
  auto tables = tabulate(op);
  if (!tables)
    return {};
  Value result = op.getInput();
  if (tables->empty())
    return result;
  if (std::optional<ResizeModes> modes = findModes(*tables)) {
    SmallVector<int64_t> axes;
    Shape sizes;
    for (const PixelTable &table : *tables) {
      axes.push_back(table.axis);
      sizes.push_back(std::ssize(table.pixels));
    }
    return draft.create<ResizeOp>(result, axes, draft.getMixed(sizes), *modes);
  }
  for (const PixelTable &table : *tables) {
    Value pixels = draft.create<ConstantOp>(
        Builder(op.getContext()).getI64TensorAttr(table.pixels));
    result =
        draft.create<GatherOp>(draft.getType(), result, pixels, table.axis);
  }
  return result;
}

void raising::populateTosaShapePatterns(RewritePatternSet &patterns) {
  addRules(patterns, raiseConcat, raiseConst, raiseGather, raiseIdentity,
           raisePad, raiseReshape, raiseResize, raiseReverse, raiseSlice,
           raiseTile, raiseTranspose);
}

// Reads the sizes of a product, and lists where its windows lie in the input.

#include "Product.h"

#include "Codegen/Common/BufferSizes.h"
#include "Codegen/Common/Bytes.h"
#include "Codegen/Common/Kernel.h"
#include "Codegen/Cpu/Caches.h"
#include "Conversion/TxToLinalg/Annotations.h"
#include "RegisterTile.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::tx;

/// The axes of the weights besides the sets and taps.
constexpr int64_t kFixedWeightAxes = 4;
/// The table is written a vector at a time. One of them pads any tile.
constexpr int64_t kTableLanes = RegisterTile::kMaxRows;

static MemRefType getBufferType(Value buffer) {
  return cast<MemRefType>(buffer.getType());
}

std::optional<Product> Product::get(linalg::GenericOp op) {
  auto entries = op->getAttrOfType<DenseI64ArrayAttr>(kProductAttr);
  SmallVector<Value> loaded;
  op.walk([&](memref::LoadOp load) { loaded.push_back(load.getMemref()); });
  if (!entries || loaded.size() != 2 || op->getNumOperands() != 1)
    return std::nullopt;
  Product product{op, loaded[0], loaded[1], decodeSlides(entries)};
  int64_t rank = op.getNumLoops();
  int64_t pixelRank = std::ssize(product.slides);
  MemRefType weights = getBufferType(product.weights);
  int64_t setRank = weights.getRank() - pixelRank - kFixedWeightAxes;
  Type element = weights.getElementType();
  if (getBufferType(product.input).getRank() != rank || setRank < 0 ||
      setRank + pixelRank + 2 > rank ||
      !isa<Float32Type, Float64Type>(element) ||
      element != getElementTypeOrSelf(product.input) ||
      element != getElementTypeOrSelf(op.getOutputs().front()) ||
      !llvm::isPowerOf2_64(weights.getShape().back()) ||
      weights.isDynamicDim(weights.getRank() - 1))
    return std::nullopt;
  return product;
}

void Product::makeOperandsContiguous() {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  auto copy = [&](Value &operand) {
    Value dense = memref::AllocOp::create(
        b, getAsOpFoldResult(getBufferSizes(b, operand)),
        getElementTypeOrSelf(operand));
    createCopyKernel(b, b.getLoc(), operand, dense);
    operand.replaceUsesWithIf(dense, [&](OpOperand &use) {
      return op->isProperAncestor(use.getOwner());
    });
    operand = dense;
  };
  if (!getBufferType(input).isLastDimUnitStride())
    copy(input);
  if (!getBufferType(weights).getLayout().isIdentity())
    copy(weights);
}

ProductSizes::ProductSizes(IndexEmitter &e, const Product &product) {
  linalg::GenericOp op = product.op;
  Shape packed = e.getShape(product.weights);
  size_t setRank = packed.size() - product.slides.size() - kFixedWeightAxes;
  groups = packed[setRank];
  panels = packed[setRank + 1];
  window.assign(packed.begin() + setRank + 2, packed.end() - 2);
  depth = packed[packed.size() - 2];
  panelWidth = getBufferType(product.weights).getShape().back();

  rowExtents = e.getShape(op.getOutputs().front());
  columns = rowExtents.pop_back_val() / groups;
  sets = IndexEmitter::multiply(ArrayRef(rowExtents).take_front(setRank));
  rows = IndexEmitter::multiply(ArrayRef(rowExtents).drop_front(setRank));
  inputExtents = e.getShape(product.input);
  inputExtents.pop_back();

  // Taps that follow each other in memory make one run.
  if (!window.empty() && groups.is(1) &&
      getBufferType(product.input).getLayout().isIdentity()) {
    const Slide &last = product.slides.back();
    if (last.dilation == 1 && last.low == 0 && last.high == 0)
      depth = depth * std::exchange(window.back(), 1);
  }
  taps = IndexEmitter::multiply(window);
}

static Size getAddress(IndexEmitter &e, Value buffer) {
  return e.getSize(memref::ExtractAlignedPointerAsIndexOp::create(e.b, buffer));
}

static Value allocateZeros(IndexEmitter &e, Type element, int64_t count) {
  auto line = VectorType::get(
      8 * kCacheLineBytes / element.getIntOrFloatBitWidth(), element);
  int64_t lanes = line.getNumElements();
  int64_t length = llvm::divideCeilSigned(count, lanes) * lanes;
  Value zeros =
      memref::AllocaOp::create(e.b, MemRefType::get(length, element),
                               e.b.getI64IntegerAttr(kCacheLineBytes));
  Value zero = arith::ConstantOp::create(e.b, e.b.getZeroAttr(line));
  e.forRange(0, length, lanes, [&](Size at) {
    vector::StoreOp::create(e.b, zero, zeros, e.get(at));
  });
  return zeros;
}

StartTable::StartTable(IndexEmitter &e, const Product &product,
                       const ProductSizes &sizes, int64_t maxRows,
                       int64_t maxTaps, int64_t maxDepth)
    : e(e), slides(product.slides), sizes(sizes),
      tapPitch(maxRows + kTableLanes) {
  auto type = MemRefType::get(tapPitch * maxTaps, e.b.getIndexType());
  entries = e.flatten(memref::AllocaOp::create(
                          e.b, type, e.b.getI64IntegerAttr(kCacheLineBytes)))
                .elements;
  MemRefType inputType = getBufferType(product.input);
  zeros = getAddress(e, allocateZeros(e, inputType.getElementType(), maxDepth));

  int64_t bytes = getElementBytes(inputType);
  FlatView view = e.flatten(product.input);
  input = getAddress(e, view.elements);
  input = input + view.offset * bytes;
  for (Size stride : view.strides)
    strides.push_back(stride * bytes);
}

Value StartTable::splat(Size size) {
  return e.b.createOrFold<vector::BroadcastOp>(
      VectorType::get(kTableLanes, e.b.getIndexType()), e.get(size));
}

/// May write past the run, where later entries go.
void StartTable::fillRun(const IndexEmitter::Run &run, Size tap, Size channel,
                         Size firstEntry) {
  size_t rank = run.position.size();
  SmallVector<Slide> all(rank - slides.size());
  llvm::append_range(all, slides);
  Shape taps(rank - slides.size(), 0);
  taps.append(IndexEmitter::unflatten(tap, sizes.window));

  Size start = input + channel * strides.back();
  Shape pixel;
  Condition isInside = true;
  auto isPadded = [&](size_t axis) { return all[axis].low || all[axis].high; };
  for (auto [axis, slide] : llvm::enumerate(all)) {
    Size index = run.position[axis] * slide.stride;
    index = index + taps[axis] * slide.dilation - slide.low;
    pixel.push_back(index);
    start = start + index * strides[axis];
    if (axis != run.axis && isPadded(axis))
      isInside = isInside && index >= 0 && index < sizes.inputExtents[axis];
  }

  ImplicitLocOpBuilder &b = e.b;
  int64_t stride = all[run.axis].stride;
  // The values of `first + k * step`, for each `k` from `at` on.
  auto getLanes = [&](Size first, Size step, Size at) -> Value {
    Value base = splat(first + at * step);
    Value lanes = vector::StepOp::create(b, base.getType());
    return arith::AddIOp::create(
        b, base, b.createOrFold<arith::MulIOp>(lanes, splat(step)));
  };
  Size limit = select(isInside, sizes.inputExtents[run.axis], 0);
  e.forRange(0, run.length, kTableLanes, [&](Size at) {
    Value starts = getLanes(start, strides[run.axis] * stride, at);
    if (isPadded(run.axis) || !isInside.is(true)) {
      Value indices = getLanes(pixel[run.axis], stride, at);
      Value exists = arith::CmpIOp::create(b, arith::CmpIPredicate::ult,
                                           indices, splat(limit));
      starts = arith::SelectOp::create(b, exists, starts, splat(zeros));
    }
    vector::StoreOp::create(b, starts, entries, e.get(firstEntry + at));
  });
}

void StartTable::fill(Size firstRow, Size endRow, Size firstTap, Size taps,
                      Size channel) {
  e.forEachRun(
      sizes.rowExtents, firstRow, endRow, [&](const IndexEmitter::Run &run) {
        e.forRange(0, taps, 1, [&](Size tap) {
          fillRun(run, firstTap + tap, channel, tap * tapPitch + run.passed);
        });
      });
  Size rows = endRow - firstRow;
  e.forRange(0, taps, 1, [&](Size tap) {
    Value place = e.get(tap * tapPitch + rows);
    vector::StoreOp::create(e.b, splat(zeros), entries, place);
  });
}

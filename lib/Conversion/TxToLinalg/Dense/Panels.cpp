// Packs weights into panels, at compile time or in a kernel.

#include "Panels.h"

#include "Conversion/TxToLinalg/Annotations.h"
#include "Conversion/TxToLinalg/Loops.h"
#include "Dialect/Tx/IR/Blobs.h"
#include "Reference/Math.h"

#include "tensor-opt/Dialect/Tx/IR/Constants.h"

#include <cstring>

using namespace mlir;
using namespace mlir::tx;

int64_t tx::getPanelWidth(Lowering &l, Size columns) {
  int64_t widest =
      kPanelBits / getComputeType(l.elementType).getIntOrFloatBitWidth();
  return std::min(widest, static_cast<int64_t>(llvm::PowerOf2Ceil(
                              columns.getConstant().value_or(widest))));
}

static Shape getPackedShape(const WeightSizes &sizes, Size panels,
                            int64_t width) {
  return join(join(sizes.sets, {sizes.groups, panels}),
              join(sizes.terms, {width}));
}

/// Fills the panels of one group of one set, whose rows are `pitch` apart.
static std::byte *copyPanels(std::byte *to, const std::byte *from, int64_t rows,
                             int64_t rowBytes, int64_t pitch,
                             int64_t panelBytes) {
  // A few rows at a time, so that both sides are walked in long runs.
  constexpr int64_t kBandRows = 32;
  for (int64_t band = 0; band < rows; band += kBandRows)
    for (int64_t at = 0; at < rowBytes; at += panelBytes)
      for (int64_t row : llvm::seq(band, std::min(band + kBandRows, rows)))
        std::memcpy(to + at * rows + row * panelBytes, from + row * pitch + at,
                    std::min(panelBytes, rowBytes - at));
  return to + llvm::alignTo(rowBytes, panelBytes) * rows;
}

static llvm::Expected<Tensor> packConstant(Lowering &l, const Tensor &weights,
                                           const WeightSizes &sizes) {
  ElementType type = *getElementType(getComputeType(l.elementType));
  llvm::Expected<Tensor> wide =
      weights.getElementType() == type ? weights : ref::cast(weights, type);
  if (!wide)
    return wide;
  int64_t width = getPanelWidth(l, sizes.columns);
  llvm::Expected<Tensor> packed = Tensor::allocate(
      type, getStaticShape(getPackedShape(
                sizes, divideCeil(sizes.columns, width), width)));
  if (!packed)
    return packed;

  int64_t rows = llvm::product_of(getStaticShape(sizes.terms));
  auto bytes = static_cast<int64_t>(getByteWidth(type));
  int64_t rowBytes = getStaticShape(sizes.columns).front() * bytes;
  int64_t pitch = rowBytes * sizes.groups;
  std::byte *to = packed->getData();
  for (int64_t set : llvm::seq(llvm::product_of(getStaticShape(sizes.sets))))
    for (int64_t group : llvm::seq(sizes.groups))
      to = copyPanels(to,
                      wide->getData() + set * rows * pitch + group * rowBytes,
                      rows, rowBytes, pitch, width * bytes);
  return packed;
}

/// The last panel is a kernel of its own if it is not full, since its clamped
/// reads are slower.
static Value packInKernels(Lowering &l, Value weights,
                           const WeightSizes &sizes) {
  weights = l.reshape(weights, join(join(sizes.sets, sizes.terms),
                                    {sizes.columns * sizes.groups}));
  Type type = getComputeType(l.elementType);
  int64_t width = getPanelWidth(l, sizes.columns);
  size_t groupAxis = sizes.sets.size();
  auto pack = [&](Size panels, function_ref<Size(Size)> getColumn) {
    return l.generate(
        getPackedShape(sizes, panels, width), type, [&](Indices at) -> Value {
          Size column = getColumn(at[groupAxis + 1] * width + at.back());
          Shape source = join(at.take_front(groupAxis),
                              at.drop_front(groupAxis + 2).drop_back());
          source.push_back(sizes.groups == 1
                               ? column
                               : at[groupAxis] * sizes.columns + column);
          return l.read(weights, source).to(type);
        });
  };

  Size full = sizes.columns / width;
  Size panels = divideCeil(sizes.columns, width);
  Value whole = pack(full, [](Size column) { return column; });
  if ((full == panels).is(true))
    return whole;
  Value rest = pack(panels - full, [&](Size column) {
    return min(full * width + column, sizes.columns - 1);
  });
  if (full.is(0))
    return rest;
  Shape shape = getPackedShape(sizes, panels, width);
  Shape offsets(shape.size(), 0);
  Value packed = l.insert(whole, l.createEmpty(shape, type), offsets,
                          getPackedShape(sizes, full, width));
  offsets[groupAxis + 1] = full;
  return l.insert(rest, packed, offsets,
                  getPackedShape(sizes, panels - full, width));
}

Value tx::packPanels(Lowering &l, Value weights, const WeightSizes &sizes) {
  std::optional<Tensor> constant = viewConstant(weights);
  bool isStatic = ShapedType::isStaticShape(
      getStaticShape(getPackedShape(sizes, sizes.columns, 1)));
  if (!constant || !isStatic)
    return packInKernels(l, weights, sizes);
  llvm::Expected<Tensor> packed = packConstant(l, *constant, sizes);
  if (!packed) {
    llvm::consumeError(packed.takeError());
    return packInKernels(l, weights, sizes);
  }
  return arith::ConstantOp::create(
      l.builder, shareAsAttr(l.builder.getContext(), *packed));
}

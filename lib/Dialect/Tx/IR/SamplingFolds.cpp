// Folders of the sampling ops. Only `nearest` copies pixels: a blend, even with
// weights 1 and 0, turns a neighbouring infinity into NaN, or -0 into 0.

#include "Folds.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::tx;
using tx::detail::foldCopy;
using tx::detail::foldToConstant;

/// Whether `op`, at a scale of 1 on an axis of size `n`, has pixel `i` nearest
/// to output `i`. Coordinates are `f32`, so that holds only up to some size.
static bool picksOwnPixel(ResizeOp op, int64_t n) {
  // Up to here `i + 0.5` is exact, and `i * (n - 1)`.
  constexpr int64_t kExactHalves = 1 << 23;
  constexpr int64_t kExactProducts = 1 << 12;
  switch (op.getCoord()) {
  case CoordMode::Asymmetric:
  case CoordMode::HalfPixel:
  case CoordMode::PytorchHalfPixel:
  case CoordMode::HalfPixelSymmetric:
  case CoordMode::HalfPixelCornerRatio:
    return n <= kExactHalves;
  case CoordMode::TfHalfPixelForNn:
    return n <= kExactHalves && (op.getRounding() == Rounding::Floor ||
                                 op.getRounding() == Rounding::HalfDown);
  case CoordMode::AlignCorners:
    return n <=
           (op.getArith() == CoordArith::Mul ? kExactHalves : kExactProducts);
  case CoordMode::TfCropAndResize:
  case CoordMode::TfScaleAndTranslate:
    return false;
  }
  llvm_unreachable("unknown coordinate mode");
}

// resize(x) -> x (nearest, to the same static sizes at a scale of 1, and each
// output picks its own pixel)
OpFoldResult ResizeOp::fold(FoldAdaptor adaptor) {
  bool hasUnitScales = llvm::all_of(adaptor.getScales(), [](Attribute scale) {
    return scale && matchPattern(scale, m_OneFloat());
  });
  if (!hasUnitScales || getKernel() != Kernel::Nearest || !getRoi().empty())
    return foldToConstant(*this, adaptor.getOperands(),
                          {.mayRefuseValues = !hasUnitScales});
  bool isIdentity = llvm::all_of_zip(
      getAxes(), getStaticSizes(), [&](int64_t axis, int64_t size) {
        return ShapedType::isStatic(size) &&
               tx::detail::hasSize(getInput(), axis, size) &&
               picksOwnPixel(*this, size);
      });
  return foldCopy(*this, adaptor.getOperands(), isIdentity);
}

OpFoldResult CropAndResizeOp::fold(FoldAdaptor adaptor) {
  return foldToConstant(
      *this, adaptor.getOperands(),
      {.mayRefuseValues = !tx::detail::isKnownEmpty(getBoxes())});
}

OpFoldResult GridSampleOp::fold(FoldAdaptor adaptor) {
  if (getKernel() == Kernel::Nearest && getPadding() != GridPadding::Zeros)
    return foldCopy(*this, adaptor.getOperands(), /*isIdentity=*/false);
  return foldToConstant(*this, adaptor.getOperands());
}

OpFoldResult AffineGridOp::fold(FoldAdaptor adaptor) {
  return foldToConstant(*this, adaptor.getOperands());
}

OpFoldResult RoiAlignOp::fold(FoldAdaptor adaptor) {
  return foldToConstant(
      *this, adaptor.getOperands(),
      {.mayRefuseValues = !tx::detail::isKnownEmpty(getBoxes())});
}

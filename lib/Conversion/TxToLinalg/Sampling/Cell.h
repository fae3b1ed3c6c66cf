// A linear blend of the pixels around a point, in a form that suits a CPU.

#ifndef TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_SAMPLING_CELL_H
#define TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_SAMPLING_CELL_H

#include "Repack.h"

namespace mlir::tx {

/// A mask has all bits set where a float counts, and none where it counts as 0.
/// A zero weight would turn an infinity into NaN. Unlike a flag, a mask goes
/// from a table to all lanes in one load.
IntegerType getMaskType(Type blendType);
Scalar toMask(Scalar flag, Type blendType);
Scalar applyMask(Scalar value, Scalar mask);

/// Two pixels on each axis. Where the point is at or past an edge, the cell
/// stays inside the image and its weights move, so one address serves all its
/// corners. A pixel outside the image counts as 0.
class Cell {
public:
  /// The cell of an image of `sizes`. Each coordinate must fit in `i32`.
  /// `isFolded` is as in `SamplerModes`.
  static Cell locate(Lowering &l, ArrayRef<Scalar> coordinates,
                     ArrayRef<Size> sizes, Type blendType, bool isFolded);

  /// To and from the entries of a table.
  static SmallVector<Type> getEntryTypes(size_t rank, Type blendType);
  SmallVector<Value> getEntries() const;
  static Cell fromEntries(size_t rank, ArrayRef<Scalar> entries);

  /// `source` gives the indices that are not on `axes`.
  Scalar blend(Lowering &l, ArrayRef<int64_t> axes, ArrayRef<Size> sizes,
               Shape source, ReadFn read) const;

private:
  /// The first pixel on each axis.
  SmallVector<Scalar> origin;
  /// Of each corner, in row-major order.
  SmallVector<Scalar> weights;
  SmallVector<Scalar> masks;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_SAMPLING_CELL_H

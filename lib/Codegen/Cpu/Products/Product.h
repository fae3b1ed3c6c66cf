// A matrix product or convolution on buffers, and where its rows' terms are.

#ifndef TENSOR_OPT_LIB_CODEGEN_CPU_PRODUCTS_PRODUCT_H
#define TENSOR_OPT_LIB_CODEGEN_CPU_PRODUCTS_PRODUCT_H

#include "IndexEmitter.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "tensor-opt/Reference/Slide.h"

namespace mlir::tx {

/// The op that `kProductAttr` marks.
struct Product {
  /// Absent if a read has been folded away, as that of a splat is.
  static std::optional<Product> get(linalg::GenericOp op);

  /// Copies each operand that is too strided for a tile to read.
  void makeOperandsContiguous();

  linalg::GenericOp op;
  Value input;
  Value weights;
  SmallVector<Slide, 3> slides;
};

/// A product as `sets * groups` matrix products of `rows` x `columns` sums,
/// each over `taps` runs of `depth` consecutive elements of the input.
struct ProductSizes {
  ProductSizes(IndexEmitter &e, const Product &product);

  Size sets;
  Size groups;
  Size rows;
  Size columns;
  Size taps;
  Size depth;
  Size panels;
  int64_t panelWidth;

  /// The axes of the result and the input but the last, and the taps along the
  /// last few of them.
  Shape rowExtents;
  Shape inputExtents;
  Shape window;
};

/// The addresses at which the rows' runs of terms start, for each tap. A run in
/// the padding gets that of some zeros.
class StartTable {
public:
  /// Allocates it on the stack.
  StartTable(IndexEmitter &e, const Product &product, const ProductSizes &sizes,
             int64_t maxRows, int64_t maxTaps, int64_t maxDepth);

  /// Lists the rows from `firstRow` to `endRow`, counted over all sets, and
  /// then padding up to a whole tile. Each run starts at `channel`.
  void fill(Size firstRow, Size endRow, Size firstTap, Size taps, Size channel);

  Value getEntries() const { return entries; }
  int64_t getTapPitch() const { return tapPitch; }
  Size getZeros() const { return zeros; }

private:
  void fillRun(const IndexEmitter::Run &run, Size tap, Size channel,
               Size firstEntry);
  Value splat(Size size);

  IndexEmitter &e;
  ArrayRef<Slide> slides;
  const ProductSizes &sizes;
  int64_t tapPitch;
  Value entries;
  /// These count bytes.
  Size zeros;
  Size input;
  Shape strides;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_CPU_PRODUCTS_PRODUCT_H

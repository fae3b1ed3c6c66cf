// The innermost loops of a product, as functions that all products share.

#ifndef TENSOR_OPT_LIB_CODEGEN_CPU_PRODUCTS_REGISTERTILE_H
#define TENSOR_OPT_LIB_CODEGEN_CPU_PRODUCTS_REGISTERTILE_H

#include "Codegen/Cpu/VectorTarget.h"
#include "Product.h"

#include "mlir/IR/SymbolTable.h"

namespace mlir::tx {

/// The sums that stay in registers: `rows` x `vectors` of them.
struct RegisterTile {
  /// More rows would leave too few registers for their addresses.
  static constexpr int64_t kMaxRows = 8;

  /// The tile that finishes a product of `element` soonest.
  static RegisterTile choose(const VectorTarget &target, Type element,
                             const ProductSizes &sizes);

  int64_t getColumns() const { return vectors * lanes; }

  Type element;
  int64_t panelWidth;
  /// The columns in a vector.
  int64_t lanes;
  /// Where those do not fill a register, each has this many partial sums, of
  /// consecutive terms. It divides the depth.
  int64_t splits = 1;
  int64_t rows = 1;
  int64_t vectors = 1;
};

/// A column of tiles, and the terms that it adds up. Buffers have one axis.
struct TileColumn {
  Size tiles;
  Size taps;
  Size depth;

  /// `starts[tap * tapPitch + row]` is the address of that row's `depth`
  /// elements. A tile leaves out a tap if all its rows have `skipped` there.
  Value starts;
  Size tapPitch;
  Size skipped;

  /// Each panel has a row for each term, from `firstWeight` on in the first.
  Value weights;
  Size firstWeight;
  Size panelPitch;
  /// The same for the next column, whose weights are prefetched.
  Size nextWeight;

  Value sums;
  Size firstSum;
  Size rowPitch;
  /// Whether `sums` holds those of earlier terms.
  Condition continues;
};

/// Calls the function for `tile`, and adds it to `symbols` if need be.
void emitTileColumn(IndexEmitter &e, SymbolTable &symbols,
                    const RegisterTile &tile, TileColumn column);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_CPU_PRODUCTS_REGISTERTILE_H

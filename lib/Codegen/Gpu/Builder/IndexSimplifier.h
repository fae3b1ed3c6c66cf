// Brings indices into the form `base + constant`, with equal bases as one
// value. Unrolled iterations then show which branches and which vectors they
// share.

#ifndef TENSOR_OPT_LIB_CODEGEN_GPU_BUILDER_INDEXSIMPLIFIER_H
#define TENSOR_OPT_LIB_CODEGEN_GPU_BUILDER_INDEXSIMPLIFIER_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"
#include "llvm/ADT/DenseMap.h"

namespace mlir::tx {

/// `base + offset`. The base of a constant is null.
struct OffsetIndex {
  static OffsetIndex get(Value index);

  Value base;
  int64_t offset = 0;
};

/// A power of two that divides `index`.
int64_t getKnownAlignment(Value index);

class IndexSimplifier {
public:
  /// Constants go to the start of `entry`. Equal loads are merged too if
  /// `hasNoStores`.
  IndexSimplifier(Block &entry, bool hasNoStores)
      : entry(entry), hasNoStores(hasNoStores) {}

  /// Returns what takes the place of the results of `op`, which has no regions
  /// and may be erased. Ops must come in the order of the program.
  SmallVector<Value> simplify(Operation *op);

private:
  Value getConstant(TypedAttr value);
  Value getIndex(int64_t value);
  template <typename OpTy>
  Value create(Operation *before, Value lhs, Value rhs);
  Value addOffset(Operation *before, Value base, int64_t offset);

  Value normalize(Operation *op);
  Value normalizeDivision(Operation *op);
  void normalizeComparison(arith::CmpIOp op);
  SmallVector<Value> merge(Operation *op);

  Block &entry;
  bool hasNoStores;
  DenseMap<Attribute, Value> constants;
  /// The ops that were kept, by their hash.
  DenseMap<llvm::hash_code, SmallVector<Operation *, 1>> kept;
};

/// Simplifies all ops in `entry`, and removes the dead ones.
void simplifyIndices(Block &entry);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_GPU_BUILDER_INDEXSIMPLIFIER_H

// What an importer knows of the run-time sizes in the block that it fills.

#ifndef TENSOR_OPT_LIB_IMPORT_COMMON_SIZETABLE_H
#define TENSOR_OPT_LIB_IMPORT_COMMON_SIZETABLE_H

#include "mlir/IR/Block.h"
#include "tensor-opt/Dialect/Tx/IR/Size.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

#include <unordered_map>
#include <vector>

namespace mlir::tx {

/// Numbers values as a block grows at its end, so that equal sizes are one SSA
/// value. Duplicates stay in the block, unused, until `eraseDeadOps`.
class SizeTable {
public:
  SizeTable(Block &block, SizeBuilder &sizes) : sizes(sizes) { enter(block); }

  /// Goes on in a nested block. What is learnt there is forgotten on leaving.
  void enter(Block &block);
  void leave();

  /// The first value in the block that is known to equal this one.
  Value getLeader(Value value);
  Size getLeader(Size size);
  bool isSame(Size lhs, Size rhs);

  Shape getShape(Value tensor);
  /// From here on, a `tensor.dim` of `tensor` is an entry of `shape`.
  void setShape(Value tensor, ArrayRef<Size> shape);

  /// Whether `size` is a tensor's size, or made of such without subtraction.
  bool isNonNegative(Size size);

  /// Records that the source program is invalid where `size` is 0.
  void assumeNonZero(Size size);
  bool isNonZero(Size size);

  /// Splits a product into one constant, which comes first, and other factors.
  Shape factorize(ArrayRef<Size> product);

  /// Ends the table's use.
  void eraseDeadOps();

private:
  struct Scope {
    Block *block = nullptr;
    Operation *lastNumbered = nullptr;
    std::unordered_multimap<size_t, Operation *> opsByHash;
    DenseMap<Value, Value> leaders;
    DenseMap<Value, Shape> shapes;
    DenseSet<Value> nonNegative;
    DenseSet<Value> nonZero;
  };

  /// The innermost scope in whose `table` `value` is a key, or null.
  template <typename Table>
  Scope *findScope(Table Scope::*table, Value value);
  Value lookUpLeader(Value value);
  void numberNewOps();
  Value findLeader(Operation *op);

  SizeBuilder &sizes;
  std::vector<Scope> scopes;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_IMPORT_COMMON_SIZETABLE_H

// The values that enter and leave the regions of a branch or loop.

#ifndef TENSOR_OPT_LIB_IMPORT_COMMON_BORDER_H
#define TENSOR_OPT_LIB_IMPORT_COMMON_BORDER_H

#include "ControlFlow.h"

namespace mlir::tx {

/// Which parts of some values cross into or out of a region, and as what. A
/// tensor is one part, and a list has those of `ListPart`.
class Border {
public:
  /// At first every part is taken to be the one of `values`, and none crosses.
  Border(GraphBuilder &b, ArrayRef<Value> values);

  /// Lets `values` cross too, and returns whether that changed a type. Errors
  /// read "<noun> 2 is this <here> and that <there>".
  bool admit(ArrayRef<Value> values, StringRef noun, StringRef here,
             StringRef there);
  /// Makes the parts cross that `block` defines.
  void admitFrom(Block &block);
  /// Lets the lists be of any length.
  void admitAnyLength();
  /// Starts from the types that the same loop had before.
  void recall(ArrayRef<Type> earlier);

  /// One for each part: null where it does not cross.
  ArrayRef<Type> getPartTypes() const { return types; }
  SmallVector<Type> getCrossingTypes() const;

  /// The operands that take `values` across.
  Values send(ArrayRef<Value> values);
  /// Operands for a terminator that is never reached.
  Values sendAnything();
  /// The values on the other side.
  Values receive(ValueRange crossed);
  /// The first values, where each list has the rank that it would get.
  Values rankLists();

private:
  Values join(ArrayRef<Value> parts);
  Type getType(size_t part) const;
  Value getStorage(Value length, Type type);

  GraphBuilder &b;
  Values first;
  Values firstParts;
  SmallVector<Type> types;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_IMPORT_COMMON_BORDER_H

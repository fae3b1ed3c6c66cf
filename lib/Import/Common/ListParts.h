// What the one value of a tensor list stands for.

#ifndef TENSOR_OPT_LIB_IMPORT_COMMON_LISTPARTS_H
#define TENSOR_OPT_LIB_IMPORT_COMMON_LISTPARTS_H

#include "GraphBuilder.h"

namespace mlir::tx {

/// A list is a cast from these parts, which is dead once nothing takes it.
enum ListPart : uint8_t {
  /// An `index`.
  Length,
  /// An `i1` that says whether the items' sizes are decided. Until then, those
  /// that the list was not told are 0 in its storage.
  IsShaped,
  /// A tensor of at least `Length` items. Null while their rank is unknown.
  Storage,
  ListPartCount
};

Value packList(GraphBuilder &b, Type listType, ArrayRef<Value> parts);
SmallVector<Value> getListParts(Value list);

/// `shape` with 0 for each dynamic size.
Shape getLeastShape(ArrayRef<int64_t> shape);
Value createZeros(GraphBuilder &b, Type elementType, ArrayRef<Size> shape);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_IMPORT_COMMON_LISTPARTS_H

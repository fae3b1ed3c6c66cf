// Lists of tensors of one shape. To an importer a list is one value; in the
// finished IR it is a tensor with spare room on its first axis, and a length.

#ifndef TENSOR_OPT_LIB_IMPORT_COMMON_TENSORLISTS_H
#define TENSOR_OPT_LIB_IMPORT_COMMON_TENSORLISTS_H

#include "GraphBuilder.h"

namespace mlir::tx {

bool isList(Value value);

/// `length` items, which read as zeros until they are set. Without `itemShape`,
/// or where it has dynamic sizes, the first item that is set decides.
Value reserveList(GraphBuilder &b, Type elementType, Size length,
                  std::optional<ArrayRef<int64_t>> itemShape = std::nullopt);
/// The slices along the first axis.
Value listFromTensor(GraphBuilder &b, Value tensor);
/// The items along a new first axis.
Value stackList(GraphBuilder &b, Value list);

Size getListLength(GraphBuilder &b, Value list);
Value getItem(GraphBuilder &b, Value list, Size index);
Value setItem(GraphBuilder &b, Value list, Size index, Value item);
Value appendItem(GraphBuilder &b, Value list, Value item);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_IMPORT_COMMON_TENSORLISTS_H

// Which values a node needs, and so which other nodes.

#ifndef TENSOR_OPT_LIB_IMPORT_ONNX_USES_H
#define TENSOR_OPT_LIB_IMPORT_ONNX_USES_H

#include "Proto.h"

#include "Import/Common/NodeOrder.h"

namespace mlir::tx::onnx {

/// The node's inputs, and the names that its subgraphs read from outside.
SmallVector<StringRef> getUses(const NodeProto &node);

/// Orders the nodes that `wanted` values come from, or all if it is empty.
NodeOrder sortByUses(ArrayRef<NodeProto> nodes, ArrayRef<std::string> wanted);

} // namespace mlir::tx::onnx

#endif // TENSOR_OPT_LIB_IMPORT_ONNX_USES_H

// Which values a node needs, and so in which order nodes are imported.

#ifndef TENSOR_OPT_LIB_IMPORT_ONNX_NODEORDER_H
#define TENSOR_OPT_LIB_IMPORT_ONNX_NODEORDER_H

#include "Proto.h"

namespace mlir::tx::onnx {

/// The node's inputs, and the names that its subgraphs read from outside.
SmallVector<StringRef> getUses(const NodeProto &node);

struct NodeOrder {
  /// In the file's order, where that is valid.
  SmallVector<const NodeProto *> sorted;
  /// The first node that depends on a cycle. All such nodes are left out.
  const NodeProto *stuck = nullptr;
};

/// Orders the nodes that `wanted` values come from, or all if it is empty.
NodeOrder sortNodes(ArrayRef<NodeProto> nodes, ArrayRef<std::string> wanted);

} // namespace mlir::tx::onnx

#endif // TENSOR_OPT_LIB_IMPORT_ONNX_NODEORDER_H

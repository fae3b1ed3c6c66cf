// The order in which a graph's nodes are imported.

#ifndef TENSOR_OPT_LIB_IMPORT_COMMON_NODEORDER_H
#define TENSOR_OPT_LIB_IMPORT_COMMON_NODEORDER_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <optional>

namespace mlir::tx {

/// Nodes go by their positions in the file.
struct NodeOrder {
  /// Producers first, and otherwise in the file's order.
  SmallVector<size_t> sorted;
  /// A node on a cycle. Such nodes are in `sorted` too.
  std::optional<size_t> cyclic;
};

/// Orders `roots` and the nodes that they need.
NodeOrder sortNodes(ArrayRef<size_t> roots,
                    function_ref<SmallVector<size_t>(size_t)> getProducers);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_IMPORT_COMMON_NODEORDER_H

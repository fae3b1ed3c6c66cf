// Holds a graph to the limit on nodes before any time is spent on them. A few
// functions that each call the next twice stand for billions.

#ifndef TENSOR_OPT_LIB_IMPORT_COMMON_NODECOUNT_H
#define TENSOR_OPT_LIB_IMPORT_COMMON_NODECOUNT_H

#include "tensor-opt/Support/Limits.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MathExtras.h"

namespace mlir::tx {

/// `getBodies(node)` lists the subgraphs and functions that a node runs, each
/// as an `ArrayRef<Node>`. Recursion is left to the import, which names it.
template <typename Node, typename GetBodies>
llvm::Error checkNodeCount(llvm::ArrayRef<Node> graph, GetBodies getBodies) {
  llvm::DenseMap<const Node *, uint64_t> known;
  bool isTooDeep = false;
  auto count = [&](auto &self, llvm::ArrayRef<Node> nodes,
                   int64_t nesting) -> uint64_t {
    isTooDeep |= nesting > kMaxNesting;
    if (nodes.empty() || isTooDeep)
      return 0;
    if (auto [found, isNew] = known.try_emplace(nodes.data()); !isNew)
      return found->second;
    uint64_t total = nodes.size();
    for (const Node &node : nodes)
      for (llvm::ArrayRef<Node> body : getBodies(node))
        total = llvm::SaturatingAdd(total, self(self, body, nesting + 1));
    return known[nodes.data()] = total;
  };
  uint64_t total = count(count, graph, 0);
  if (isTooDeep)
    return llvm::createStringError("branches, loops and calls nest more than " +
                                   llvm::Twine(kMaxNesting) + " deep");
  if (total <= kMaxNodes)
    return llvm::Error::success();
  return llvm::createStringError(
      "the graph has " + llvm::Twine(total) +
      " nodes with its functions inlined, but the limit is " +
      llvm::Twine(kMaxNodes));
}

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_IMPORT_COMMON_NODECOUNT_H

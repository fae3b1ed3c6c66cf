// A depth-first search without recursion, since chains may be long.

#include "NodeOrder.h"

#include <map>

using namespace mlir;
using namespace mlir::tx;

namespace {
struct NodeVisit {
  enum State : uint8_t { New, Open, Sorted };
  State state = New;
  /// Those that are yet to be visited, the next one last.
  SmallVector<size_t, 2> producers;
};
} // namespace

NodeOrder
tx::sortNodes(ArrayRef<size_t> roots,
              function_ref<SmallVector<size_t>(size_t)> getProducers) {
  std::map<size_t, NodeVisit> needed;
  for (SmallVector<size_t> pending(roots); !pending.empty();) {
    auto [entry, isNew] = needed.try_emplace(pending.pop_back_val());
    if (!isNew)
      continue;
    SmallVector<size_t, 2> &producers = entry->second.producers;
    producers = getProducers(entry->first);
    llvm::sort(producers, std::greater<>());
    pending.append(producers);
  }

  NodeOrder order;
  SmallVector<size_t> path;
  auto enter = [&](size_t node) {
    NodeVisit::State &state = needed[node].state;
    if (state == NodeVisit::Open && !order.cyclic)
      order.cyclic = node;
    if (state == NodeVisit::New) {
      state = NodeVisit::Open;
      path.push_back(node);
    }
  };
  for (size_t first : llvm::make_first_range(needed)) {
    for (enter(first); !path.empty();) {
      NodeVisit &visit = needed[path.back()];
      if (visit.producers.empty()) {
        visit.state = NodeVisit::Sorted;
        order.sorted.push_back(path.pop_back_val());
      } else {
        enter(visit.producers.pop_back_val());
      }
    }
  }
  return order;
}

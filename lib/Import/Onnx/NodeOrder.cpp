// Sorts a graph's nodes by their dependencies.

#include "NodeOrder.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

#include <queue>

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::onnx;

static void appendOuterUses(const GraphProto &graph,
                            SmallVectorImpl<StringRef> &uses) {
  llvm::StringSet<> seen;
  for (const ValueInfoProto &input : graph.inputs)
    seen.insert(input.name);
  for (const TensorProto &tensor : graph.initializers)
    seen.insert(tensor.name);
  for (const SparseTensorProto &tensor : graph.sparseInitializers)
    seen.insert(tensor.values.name);
  for (const NodeProto &node : graph.nodes)
    seen.insert_range(node.outputs);

  auto use = [&](StringRef name) {
    if (seen.insert(name).second)
      uses.push_back(name);
  };
  for (const NodeProto &node : graph.nodes)
    llvm::for_each(getUses(node), use);
  for (const ValueInfoProto &output : graph.outputs)
    use(output.name);
}

SmallVector<StringRef> onnx::getUses(const NodeProto &node) {
  auto uses = llvm::to_vector(node.inputs);
  for (const AttributeProto &attribute : node.attributes)
    if (attribute.g)
      appendOuterUses(*attribute.g, uses);
  return uses;
}

NodeOrder onnx::sortNodes(ArrayRef<NodeProto> nodes,
                          ArrayRef<std::string> wanted) {
  llvm::StringMap<size_t> producers;
  for (auto [index, node] : llvm::enumerate(nodes))
    for (StringRef output : node.outputs)
      if (!output.empty())
        producers.try_emplace(output, index);

  llvm::SetVector<size_t> needed;
  if (wanted.empty())
    needed.insert_range(llvm::seq(nodes.size()));
  for (StringRef name : wanted)
    if (auto producer = producers.find(name); producer != producers.end())
      needed.insert(producer->second);

  SmallVector<SmallVector<size_t>> users(nodes.size());
  SmallVector<size_t> waits(nodes.size());
  std::priority_queue<size_t, std::vector<size_t>, std::greater<>> ready;
  for (size_t next = 0; next < needed.size(); ++next) {
    size_t index = needed[next];
    for (StringRef name : getUses(nodes[index])) {
      if (auto producer = producers.find(name); producer != producers.end()) {
        needed.insert(producer->second);
        users[producer->second].push_back(index);
        ++waits[index];
      }
    }
    if (waits[index] == 0)
      ready.push(index);
  }

  NodeOrder order;
  while (!ready.empty()) {
    size_t index = ready.top();
    ready.pop();
    order.sorted.push_back(&nodes[index]);
    for (size_t user : users[index])
      if (--waits[user] == 0)
        ready.push(user);
  }
  for (auto [node, count] : llvm::zip_equal(nodes, waits))
    if (count != 0 && !order.stuck)
      order.stuck = &node;
  return order;
}

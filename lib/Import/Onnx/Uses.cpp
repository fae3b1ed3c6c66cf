// Follows names from the nodes that read them to those that compute them.

#include "Uses.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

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

NodeOrder onnx::sortByUses(ArrayRef<NodeProto> nodes,
                           ArrayRef<std::string> wanted) {
  llvm::StringMap<size_t> producers;
  for (auto [index, node] : llvm::enumerate(nodes))
    for (StringRef output : node.outputs)
      if (!output.empty())
        producers.try_emplace(output, index);

  auto findProducers = [&](const auto &names) {
    SmallVector<size_t> found;
    for (StringRef name : names)
      if (auto producer = producers.find(name); producer != producers.end())
        found.push_back(producer->second);
    return found;
  };
  return sortNodes(
      wanted.empty() ? llvm::to_vector(llvm::seq(nodes.size()))
                     : findProducers(wanted),
      [&](size_t index) { return findProducers(getUses(nodes[index])); });
}

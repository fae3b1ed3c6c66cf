// The names that one graph sees: the model's graph, a subgraph, or the body of
// a function in one call.

#ifndef TENSOR_OPT_LIB_IMPORT_ONNX_SCOPE_H
#define TENSOR_OPT_LIB_IMPORT_ONNX_SCOPE_H

#include "Import/Common/ControlFlow.h"
#include "Proto.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

#include <variant>

namespace mlir::tx::onnx {

class Node;
class Scope;

/// An attribute, and the scope whose names it sees if it is a graph.
struct BoundAttribute {
  const AttributeProto *proto = nullptr;
  Scope *scope = nullptr;
};
using Attributes = llvm::SmallMapVector<StringRef, BoundAttribute, 4>;

struct Subgraph {
  const GraphProto *proto;
  Scope *outer;

  /// Builds the graph at the insertion point. Gives a value for each output,
  /// which is null if it could not be imported.
  Values import(ArrayRef<Value> arguments) const;
};

/// What all scopes of one import share.
struct ModelState {
  GraphBuilder &b;
  const ModelProto &model;
  StringRef path;
  /// The subgraphs and function bodies that are being imported.
  llvm::SetVector<const GraphProto *> open = {};
  /// Those that were searched for unsupported features after an error, with
  /// each attribute that their function was given then.
  DenseSet<std::pair<const GraphProto *, const AttributeProto *>> searched = {};
};

/// Goes on past errors and unsupported nodes, so as to find all of the latter.
class Scope {
public:
  /// The scope of the model's graph.
  explicit Scope(ModelState &state);

  GraphBuilder &getBuilder() const { return state.b; }
  StringRef getModelPath() const { return state.path; }
  int64_t getOpset() const { return opset; }
  /// Makes the ops and errors that follow those of `node`.
  void setSource(const NodeProto &node);

  /// A null `value` is one that could not be imported.
  void define(StringRef name, Value value);
  /// Nothing if the name is not defined. An initializer is built on first use.
  std::optional<Value> lookup(StringRef name);
  /// Whether the name is empty, or a function's input that its call leaves out.
  bool isOmitted(StringRef name) const;
  /// Follows a reference to the function's attribute, which may be absent.
  BoundAttribute resolve(const AttributeProto &attribute);

  bool isInitializer(StringRef name) const {
    return initializers.contains(name);
  }
  void dropInitializer(StringRef name) { initializers.erase(name); }

  /// Imports the nodes that `wanted` values come from, or all if it is empty.
  void importNodes(ArrayRef<std::string> wanted = {});

private:
  friend struct Subgraph;
  using Initializer =
      std::variant<const TensorProto *, const SparseTensorProto *>;

  Scope(ModelState &state, const GraphProto &graph, Scope *outer);

  std::string getName(const NodeProto &node) const;
  Value importInitializer(StringRef name, Initializer initializer);
  /// Says whether the graph, or an attribute that it can refer to, is new.
  bool markSearched();
  Values importBody();
  Values convert(const NodeProto &proto, Node &node);
  Values call(const FunctionProto &function, const NodeProto &proto,
              Node &node);

  ModelState &state;
  GraphBuilder &b;
  const GraphProto &graph;
  /// Null except in a subgraph.
  Scope *outer;
  /// 0 if the default domain is not imported.
  int64_t opset;
  /// Goes before a node's name, to tell the calls of a function apart.
  std::string prefix;
  llvm::StringMap<Value> values;
  /// The initializers that nothing has used yet.
  llvm::StringMap<Initializer> initializers;
  /// What the call of a function gives it, and what it leaves out.
  Attributes attributes;
  llvm::StringSet<> omitted;
};

} // namespace mlir::tx::onnx

#endif // TENSOR_OPT_LIB_IMPORT_ONNX_SCOPE_H

// The nodes of the graph, or of one call of a function, and their values.

#ifndef TENSOR_OPT_LIB_IMPORT_TENSORFLOW_SCOPE_H
#define TENSOR_OPT_LIB_IMPORT_TENSORFLOW_SCOPE_H

#include "Import/Common/ControlFlow.h"
#include "Proto.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

namespace mlir::tx::tf {

/// An edge is `node` or `node:index` in the graph, and `argument` or
/// `node:output:index` in a function.
inline StringRef getProducer(StringRef edge) { return edge.split(':').first; }

/// What all scopes of an import share.
struct Library {
  const std::map<StringRef, FunctionDef> &functions;
  /// Those that were searched for unsupported ops after an error.
  llvm::StringSet<> searched = {};
};

/// Goes on past errors, so as to find everything that is unsupported. Values
/// are null from the first error on.
class Scope {
public:
  /// For the graph itself.
  Scope(GraphBuilder &b, Library &library, ArrayRef<NodeDef> nodes);

  /// Gives a node's only result, in place of importing it.
  void define(StringRef name, Value value) { values[name] = {value}; }

  /// Imports the nodes that `edges` need, in file order where that is valid.
  void importNeeded(ArrayRef<StringRef> edges);

  bool hasNode(StringRef name) const { return nodes.contains(name); }
  /// The results of a node that has been imported.
  ArrayRef<Value> getResults(StringRef name) { return values[name]; }
  Value lookup(StringRef edge);
  /// The constant string that `edge` carries, or else an empty one.
  std::string findText(StringRef edge) const;

  /// Null after an error.
  const FunctionDef *findFunction(StringRef name);
  /// Imports the function in place. `texts` has the `findText` of each
  /// argument.
  Values call(const FunctionDef &callee, ArrayRef<Value> arguments,
              ArrayRef<std::string> texts);

  /// "node 'a'", and its function if it has one.
  std::string describe(const NodeDef &node) const;
  void setSource(const NodeDef &node);

private:
  ArrayRef<StringRef> getOutputNames(const NodeDef &node) const;
  Values convert(const NodeDef &def);
  void searchFunctions(const NodeDef &def);

  GraphBuilder &b;
  Library &library;
  ArrayRef<NodeDef> defs;
  const Scope *caller = nullptr;
  const FunctionDef *function = nullptr;
  llvm::StringMap<const NodeDef *> nodes;
  llvm::StringMap<Values> values;
  llvm::StringMap<std::string> argumentTexts;
};

} // namespace mlir::tx::tf

#endif // TENSOR_OPT_LIB_IMPORT_TENSORFLOW_SCOPE_H

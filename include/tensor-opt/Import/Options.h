// What a user may decide about a model's inputs before it is imported.

#ifndef TENSOR_OPT_IMPORT_OPTIONS_H
#define TENSOR_OPT_IMPORT_OPTIONS_H

#include "tensor-opt/Dialect/Tx/Transforms/Signature.h"
#include "tensor-opt/Reference/Tensor.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace mlir::tx {

/// An input or a result of a model.
struct ValueInfo {
  std::string name;
  ElementType elementType;
  /// Absent if even the rank is unknown.
  std::optional<llvm::SmallVector<int64_t>> shape;
};

/// What an import must be told of the inputs, because it decides a rank or an
/// axis. Each set holds input names.
struct InputDemands {
  std::set<std::string> ranks;
  std::set<std::string> shapes;
  std::set<std::string> values;
  /// The arguments that the function would have had.
  std::vector<ValueInfo> inputs;
};

/// A name that is no input of the model is an error, and so is a shape or a
/// value that contradicts the model's declaration.
struct ImportOptions {
  PinnedShapes shapes;

  /// Inputs that become constants and leave the signature.
  std::map<std::string, Tensor> bindings;

  /// The results by name, in place of those that the model declares. A GraphDef
  /// declares none.
  std::vector<std::string> outputs;

  /// If given, an import that fails for lack of `shapes` or `bindings` says
  /// here which would let it go on.
  InputDemands *demands = nullptr;

  llvm::Error addShape(llvm::StringRef text) {
    return addPinnedShape(shapes, text);
  }
};

} // namespace mlir::tx

#endif // TENSOR_OPT_IMPORT_OPTIONS_H

// Joins a model's declared inputs with the user's options.

#ifndef TENSOR_OPT_LIB_IMPORT_COMMON_INPUTS_H
#define TENSOR_OPT_LIB_IMPORT_COMMON_INPUTS_H

#include "GraphBuilder.h"

#include <optional>

namespace mlir::tx {

struct DeclaredSize {
  int64_t size = ShapedType::kDynamic;
  /// Sizes that share a symbol are equal.
  StringRef symbol;
};

struct DeclaredInput {
  StringRef name;
  ElementType elementType;
  /// Absent if even the rank is unknown.
  std::optional<SmallVector<DeclaredSize>> shape;
};

/// A value for each input: a constant if it is bound, and else an argument.
/// After an error some may be missing.
SmallVector<Value> addInputs(GraphBuilder &b, ArrayRef<DeclaredInput> inputs);

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_IMPORT_COMMON_INPUTS_H

// A file format's numbering of element types.

#ifndef TENSOR_OPT_LIB_IMPORT_COMMON_DATATYPES_H
#define TENSOR_OPT_LIB_IMPORT_COMMON_DATATYPES_H

#include "tensor-opt/Reference/Tensor.h"

#include <optional>
#include <string>

namespace mlir::tx {

struct DataType {
  StringRef name;
  /// Nothing for a type that `tx` lacks.
  std::optional<ElementType> type = std::nullopt;
};

/// These two take any number, since it comes from a file.
inline std::optional<ElementType> findElementType(ArrayRef<DataType> types,
                                                  uint64_t number) {
  return number < types.size() ? types[number].type : std::nullopt;
}

inline std::string findTypeName(ArrayRef<DataType> types, int64_t number) {
  return number >= 0 && number < std::ssize(types) ? types[number].name.str()
                                                   : std::to_string(number);
}

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_IMPORT_COMMON_DATATYPES_H

// The name and width of each element type. The runtime shares this, so it needs
// nothing of LLVM.

#ifndef TENSOR_OPT_LIB_SUPPORT_ELEMENTS_H
#define TENSOR_OPT_LIB_SUPPORT_ELEMENTS_H

#include "tensor-opt-c/Tensor.h"

#include <array>
#include <cstddef>

namespace mlir::tx {

struct ElementInfo {
  /// As IR spells it.
  const char *name;
  size_t bytes;
};

/// In the order of `TxElementType`, which is that of `ElementType`.
inline constexpr std::array<ElementInfo, TxFloat64 + 1> kElementInfos = {
    {{"i1", 1},
     {"i8", 1},
     {"i16", 2},
     {"i32", 4},
     {"i64", 8},
     {"ui8", 1},
     {"ui16", 2},
     {"ui32", 4},
     {"ui64", 8},
     {"f16", 2},
     {"bf16", 2},
     {"f32", 4},
     {"f64", 8}}};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_SUPPORT_ELEMENTS_H

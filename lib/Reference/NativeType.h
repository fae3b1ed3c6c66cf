// The C++ types in which the reference computes.

#ifndef TENSOR_OPT_LIB_REFERENCE_NATIVETYPE_H
#define TENSOR_OPT_LIB_REFERENCE_NATIVETYPE_H

#include "tensor-opt/Reference/Tensor.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/Support/ErrorHandling.h"

namespace mlir::tx::ref {

/// Calls `body` with a value of the C++ type that computes on `type`.
template <typename Body>
llvm::Expected<Tensor> withNativeType(ElementType type, Body body) {
  switch (type) {
  // NOLINTNEXTLINE(bugprone-branch-clone): the branches differ in their types.
  case ElementType::I8:
    return body(int8_t());
  case ElementType::I16:
    return body(int16_t());
  case ElementType::I32:
    return body(int32_t());
  case ElementType::I64:
    return body(int64_t());
  case ElementType::I1:
  case ElementType::U8:
    return body(uint8_t());
  case ElementType::U16:
    return body(uint16_t());
  case ElementType::U32:
    return body(uint32_t());
  case ElementType::U64:
    return body(uint64_t());
  case ElementType::F32:
    return body(float());
  case ElementType::F64:
    return body(double());
  case ElementType::F16:
  case ElementType::BF16:
    break;
  }
  llvm_unreachable("half floats are widened first");
}

inline const llvm::fltSemantics &getHalfSemantics(ElementType type) {
  return type == ElementType::F16 ? llvm::APFloat::IEEEhalf()
                                  : llvm::APFloat::BFloat();
}

/// The value of `bits`, a half float of `type`.
inline float fromHalf(uint16_t bits, ElementType type) {
  return llvm::APFloat(getHalfSemantics(type), llvm::APInt(16, bits))
      .convertToFloat();
}

/// The bits of the half float of `type` that is nearest to `x`.
inline uint16_t toHalf(float x, ElementType type) {
  llvm::APFloat value(x);
  bool inexact = false;
  value.convert(getHalfSemantics(type), llvm::APFloat::rmNearestTiesToEven,
                &inexact);
  return static_cast<uint16_t>(value.bitcastToAPInt().getZExtValue());
}

} // namespace mlir::tx::ref

#endif // TENSOR_OPT_LIB_REFERENCE_NATIVETYPE_H

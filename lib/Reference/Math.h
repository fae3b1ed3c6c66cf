// What the elementwise ops compute. Operands must have equal shapes.

#ifndef TENSOR_OPT_LIB_REFERENCE_MATH_H
#define TENSOR_OPT_LIB_REFERENCE_MATH_H

#include "tensor-opt/Reference/Modes.h"
#include "tensor-opt/Reference/Tensor.h"

namespace mlir::tx::ref {

enum class Arithmetic : uint8_t {
  Neg,
  Abs,
  Sign,
  Sqrt,
  Floor,
  Ceil,
  Round,
  Trunc,
  Not,
  Exp,
  Expm1,
  Log,
  Log1p,
  Log2,
  Erf,
  Sin,
  Cos,
  Tan,
  Asin,
  Acos,
  Atan,
  Sinh,
  Cosh,
  Tanh,
  Asinh,
  Acosh,
  Atanh,
  Add,
  Sub,
  Mul,
  Div,
  FloorDiv,
  Rem,
  Mod,
  Pow,
  Min,
  Max,
  And,
  Or,
  Xor,
  Shl,
  Shr
};

llvm::Expected<Tensor> apply(Arithmetic function,
                             llvm::ArrayRef<Tensor> operands);
llvm::Expected<Tensor> cast(const Tensor &input, ElementType type);
llvm::Expected<Tensor> bitcast(const Tensor &input, ElementType type);
llvm::Expected<Tensor> compare(Predicate predicate, const Tensor &lhs,
                               const Tensor &rhs);
llvm::Expected<Tensor> select(const Tensor &condition, const Tensor &onTrue,
                              const Tensor &onFalse);

} // namespace mlir::tx::ref

#endif // TENSOR_OPT_LIB_REFERENCE_MATH_H

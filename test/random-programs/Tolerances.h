// The rows of `TOLERANCES` in test/python/harness.py that compiled code may
// use. A test keeps the two equal.

#ifndef TENSOR_OPT_TEST_RANDOM_PROGRAMS_TOLERANCES_H
#define TENSOR_OPT_TEST_RANDOM_PROGRAMS_TOLERANCES_H

#include "tensor-opt/Reference/Tensor.h"

namespace mlir::tx::test {

struct Tolerance {
  double relative;
  double absolute;
};

struct OpClass {
  Tolerance get(ElementType type) const {
    return byType[static_cast<int>(type) - static_cast<int>(ElementType::F16)];
  }

  llvm::StringLiteral name;
  /// For `f16`, `bf16`, `f32` and `f64`.
  Tolerance byType[4];
};

inline constexpr OpClass kPowClass = {"pow",
                                      {{0x1p-10, 0x1p-24},
                                       {0x1p-7, 0x1p-133},
                                       {0x1p-22, 0x1p-149},
                                       {0x1p-51, 0x1p-1074}}};
inline constexpr OpClass kFunctionClass = {"function",
                                           {{0x1p-10, 0x1p-24},
                                            {0x1p-7, 0x1p-133},
                                            {0x1p-21, 0x1p-149},
                                            {0x1p-50, 0x1p-1074}}};
inline constexpr OpClass kSumClass = {
    "sum", {{0x1p-10, 0x1p-24}, {0x1p-7, 0}, {1e-6, 0}, {1e-12, 0}}};
inline constexpr OpClass kBlendClass = {
    "blend", {{0x1p-10, 2e-5}, {0x1p-7, 2e-5}, {0, 2e-5}, {0, 1e-12}}};

} // namespace mlir::tx::test

#endif // TENSOR_OPT_TEST_RANDOM_PROGRAMS_TOLERANCES_H

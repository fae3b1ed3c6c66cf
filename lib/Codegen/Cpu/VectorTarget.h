// What a CPU's vector unit can do.

#ifndef TENSOR_OPT_LIB_CODEGEN_CPU_VECTORTARGET_H
#define TENSOR_OPT_LIB_CODEGEN_CPU_VECTORTARGET_H

#include "mlir/IR/Builders.h"
#include "tensor-opt/Codegen/Cpu/Target.h"

namespace mlir::tx {

struct VectorTarget {
  /// Each x86 entry includes those before it.
  enum class Isa : uint8_t { Other, Neon, Ssse3, Avx2, Avx512 };

  /// Reports at `loc` what is wrong with `target`.
  static FailureOr<VectorTarget> get(const CpuTarget &target, Location loc);

  /// The longest window of 32-bit elements that one instruction permutes.
  int64_t getPermuteLanes() const;

  /// `window[positions[k]]` in each lane `k`, for 32-bit elements and `i32`
  /// positions. The two lengths are any powers of two, and a window that is
  /// longer than `getPermuteLanes` costs a permute and a blend for each part. A
  /// position outside the window gives an arbitrary value. Needs `hasPermute`.
  Value permute(ImplicitLocOpBuilder &b, Value window, Value positions) const;

  int64_t bits = 128;
  Isa isa = Isa::Other;
  bool hasPermute = false;
  bool hasFma = false;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CODEGEN_CPU_VECTORTARGET_H

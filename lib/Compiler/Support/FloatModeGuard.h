// What keeps the caller's floating-point mode out of compiled code.

#ifndef TENSOR_OPT_LIB_COMPILER_SUPPORT_FLOATMODEGUARD_H
#define TENSOR_OPT_LIB_COMPILER_SUPPORT_FLOATMODEGUARD_H

#include <cfenv>

namespace mlir::tx {

/// While it lives, its thread rounds to nearest and keeps subnormal numbers.
/// Constants are folded on the host, and the cache, pickles and libraries take
/// them to processes whose mode is another.
class FloatModeGuard {
public:
  FloatModeGuard() {
    std::fegetenv(&callers);
    std::fesetenv(FE_DFL_ENV);
  }
  FloatModeGuard(const FloatModeGuard &) = delete;
  FloatModeGuard &operator=(const FloatModeGuard &) = delete;
  ~FloatModeGuard() { std::fesetenv(&callers); }

private:
  std::fenv_t callers;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_COMPILER_SUPPORT_FLOATMODEGUARD_H

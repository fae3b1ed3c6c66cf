// The elements of tensors of any type.

#ifndef TENSOR_OPT_TEST_RANDOM_PROGRAMS_ELEMENTS_H
#define TENSOR_OPT_TEST_RANDOM_PROGRAMS_ELEMENTS_H

#include "Reference/Math.h"
#include "llvm/ADT/STLExtras.h"

#include <cstring>
#include <type_traits>

namespace mlir::tx::test {

inline bool isFloatType(ElementType type) { return type >= ElementType::F16; }

inline Tensor convert(const Tensor &tensor, ElementType type) {
  return llvm::cantFail(ref::cast(tensor, type));
}

/// `result[k] = compute(k)`, converted to `type` from `double` or `int64_t`.
template <typename Compute>
Tensor tabulate(ElementType type, llvm::ArrayRef<int64_t> shape,
                Compute compute) {
  using T = std::invoke_result_t<Compute, int64_t>;
  Tensor tensor = llvm::cantFail(Tensor::allocate(
      std::is_floating_point_v<T> ? ElementType::F64 : ElementType::I64,
      shape));
  for (auto [k, element] : llvm::enumerate(tensor.getElements<T>()))
    element = compute(static_cast<int64_t>(k));
  return convert(tensor, type);
}

/// A tensor's elements as `double`.
class Doubles {
public:
  explicit Doubles(const Tensor &tensor)
      : wide(convert(tensor, ElementType::F64)),
        elements(wide.getElements<double>()) {}

  double operator[](int64_t k) const { return elements[k]; }
  const double *begin() const { return elements.begin(); }
  const double *end() const { return elements.end(); }

private:
  Tensor wide;
  llvm::ArrayRef<double> elements;
};

inline uint64_t getBits(const Tensor &tensor, int64_t k) {
  size_t width = getByteWidth(tensor.getElementType());
  uint64_t bits = 0;
  std::memcpy(&bits, tensor.getData() + k * width, width);
  return bits;
}

} // namespace mlir::tx::test

#endif // TENSOR_OPT_TEST_RANDOM_PROGRAMS_ELEMENTS_H

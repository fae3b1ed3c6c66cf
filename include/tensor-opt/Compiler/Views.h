// Between the compiler's types and those of the runtime and the C API.

#ifndef TENSOR_OPT_COMPILER_VIEWS_H
#define TENSOR_OPT_COMPILER_VIEWS_H

#include "tensor-opt-c/Tensor.h"
#include "tensor-opt/Import/Options.h"
#include "tensor-opt/Reference/Tensor.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace mlir::tx {

// The enums are converted by their values.
static_assert(TxBool == static_cast<int>(ElementType::I1) &&
              TxUInt8 == static_cast<int>(ElementType::U8) &&
              TxBFloat16 == static_cast<int>(ElementType::BF16) &&
              TxFloat64 == static_cast<int>(ElementType::F64));

/// A view is valid as long as its very original is.
inline TxTensor toView(const Tensor &tensor, bool isOnDevice = false) {
  return {static_cast<TxElementType>(tensor.getElementType()),
          tensor.getShape().size(), tensor.getShape().data(), tensor.getData(),
          isOnDevice};
}

inline TxValueInfo toView(const ValueInfo &info) {
  llvm::ArrayRef<int64_t> sizes =
      info.shape ? *info.shape : llvm::ArrayRef<int64_t>();
  return {info.name.c_str(), static_cast<TxElementType>(info.elementType),
          info.shape.has_value(), sizes.size(), sizes.data()};
}

template <typename Range>
auto toViews(const Range &originals) {
  return llvm::map_to_vector<8>(
      originals, [](const auto &original) { return toView(original); });
}

/// The tensor keeps its elements alive only through `owner`.
inline Tensor fromView(const TxTensor &view,
                       const std::shared_ptr<const void> &owner = nullptr) {
  return {static_cast<ElementType>(view.elementType),
          llvm::ArrayRef(view.sizes, view.rank),
          std::shared_ptr<void>(owner, view.data)};
}

/// The outcome of one of the runtime's functions.
inline llvm::Error toError(const std::optional<std::string> &message) {
  if (message)
    return llvm::createStringError(llvm::Twine(*message));
  return llvm::Error::success();
}

} // namespace mlir::tx

#endif // TENSOR_OPT_COMPILER_VIEWS_H

// A dense, row-major array: what the interpreter computes on, and what
// compiled models take and return.

#ifndef TENSOR_OPT_REFERENCE_TENSOR_H
#define TENSOR_OPT_REFERENCE_TENSOR_H

#include "tensor-opt/Support/Limits.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

namespace mlir::tx {

/// `I1` takes a byte that holds 0 or 1.
enum class ElementType : uint8_t {
  I1,
  I8,
  I16,
  I32,
  I64,
  U8,
  U16,
  U32,
  U64,
  F16,
  BF16,
  F32,
  F64
};

size_t getByteWidth(ElementType type);

/// The type as IR spells it: "i1", "ui8", "f32".
llvm::StringRef getName(ElementType type);

/// Copies of a tensor share its elements.
class Tensor {
public:
  /// Zero-filled. Fails on a negative size, past `kMaxSize`, or when memory
  /// runs out.
  static llvm::Expected<Tensor> allocate(ElementType type,
                                         llvm::ArrayRef<int64_t> shape);

  /// Shares `data`, which is aligned for `type` and holds all the elements.
  Tensor(ElementType type, llvm::ArrayRef<int64_t> shape,
         std::shared_ptr<void> data)
      : type(type), shape(shape), data(std::move(data)) {}

  /// A tensor of rank 0.
  template <typename T>
  static Tensor scalar(ElementType type, T value) {
    assert(sizeof(T) == getByteWidth(type));
    return {type, {}, std::make_shared<T>(value)};
  }

  ElementType getElementType() const { return type; }
  llvm::ArrayRef<int64_t> getShape() const { return shape; }
  int64_t getRank() const { return static_cast<int64_t>(shape.size()); }
  int64_t getNumElements() const;
  size_t getNumBytes() const { return getNumElements() * getByteWidth(type); }
  std::byte *getData() const { return static_cast<std::byte *>(data.get()); }

  /// False for a view of memory that something else keeps alive.
  bool ownsElements() const { return data.use_count() != 0; }

  template <typename T>
  llvm::MutableArrayRef<T> getElements() const {
    assert(sizeof(T) == getByteWidth(type));
    return {static_cast<T *>(data.get()),
            static_cast<size_t>(getNumElements())};
  }

  /// The same elements under a shape that has as many.
  Tensor withShape(llvm::ArrayRef<int64_t> newShape) const {
    return {type, newShape, data};
  }

  /// For messages: "2x3xf32", or "f32" at rank 0.
  std::string describeType() const;

private:
  ElementType type;
  llvm::SmallVector<int64_t, 4> shape;
  std::shared_ptr<void> data;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_REFERENCE_TENSOR_H

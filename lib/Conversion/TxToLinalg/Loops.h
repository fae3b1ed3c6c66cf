// Sequential loops on tensors, written as if C++ variables were assigned.
//
// Each construct lists the variables that its body assigns. They become its
// `scf` op's arguments and results, so every use sees the newest version of a
// tensor, and all writes bufferize in place.

#ifndef TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_LOOPS_H
#define TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_LOOPS_H

#include "Lowering.h"

#include <variant>

namespace mlir::tx {

using Variable = std::variant<Value *, Scalar *, Size *>;

struct Steps {
  Size begin;
  Size end;
  Size step = 1;
};

void forRange(Lowering &l, const Steps &steps, ArrayRef<Variable> variables,
              function_ref<void(Size)> body);

/// Visits the positions of `extents` in row-major order.
void forEachPosition(Lowering &l, ArrayRef<Size> extents,
                     ArrayRef<Variable> variables,
                     function_ref<void(Indices)> body);

/// The same for iterations that threads may share: none touches an element that
/// another writes. `variables` are tensors.
void forEachIndependent(Lowering &l, ArrayRef<Size> extents,
                        ArrayRef<Variable> variables,
                        function_ref<void(Indices)> body);

/// `holds` assigns nothing.
void whileLoop(Lowering &l, ArrayRef<Variable> variables,
               function_ref<Condition()> holds, function_ref<void()> body);

void ifThen(Lowering &l, Condition condition, ArrayRef<Variable> variables,
            function_ref<void()> body);

/// `tensor[indices] = element`.
void write(Lowering &l, Value &tensor, Indices indices, Value element);
/// The same for a tensor of `i64`.
void write(Lowering &l, Value &tensor, Indices indices, Size element);

/// An empty tensor that shares its buffer with no other, so that one made in an
/// independent iteration is private to it.
Value createScratch(Lowering &l, ArrayRef<Size> extents, Type type);

/// Replaces each of the first `n` counters, of `i64`, by the sum of those
/// before it, and returns the sum of all.
Size sumCounts(Lowering &l, Value &counters, Size n);

/// The position that is `index`th in row-major order.
Shape unflatten(Size index, ArrayRef<Size> extents);

inline Size divideCeil(Size n, Size divisor) {
  return (n + (divisor - 1)) / divisor;
}

/// Whether one of `extents` is 0. The others may then be far too large to
/// allocate or to count through.
Condition isEmpty(ArrayRef<Size> extents);

inline Condition toCondition(Lowering &l, Scalar flag) {
  return {l.sizes, flag};
}

inline Shape join(Indices outer, Indices inner) {
  Shape position(outer);
  llvm::append_range(position, inner);
  return position;
}

/// `list` with `entry` on `axis`.
inline Shape replaceAt(ArrayRef<Size> list, int64_t axis, Size entry) {
  Shape replaced(list);
  replaced[axis] = entry;
  return replaced;
}

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_LOOPS_H

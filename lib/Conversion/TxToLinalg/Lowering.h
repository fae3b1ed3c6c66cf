// What the lowering of one op builds with: sizes, checks and kernels.

#ifndef TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_LOWERING_H
#define TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_LOWERING_H

#include "Scalar.h"

#include "mlir/Transforms/DialectConversion.h"
#include "tensor-opt/Conversion/Passes.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"

namespace mlir::tx {

/// A position in a tensor, or in a kernel's loops.
using Indices = ArrayRef<Size>;

inline Size clampIndex(Size index, Size n) { return min(max(index, 0), n - 1); }

inline bool isKnownEmpty(ArrayRef<Size> extents) {
  return llvm::any_of(extents, [](Size size) { return size.is(0); });
}

class Lowering {
public:
  Lowering(Operation *op, OpBuilder &rewriter,
           const ConvertTxToLinalgPassOptions &options);

  ImplicitLocOpBuilder builder;
  /// Its requirements become run-time checks.
  SizeBuilder sizes;
  const ConvertTxToLinalgPassOptions &options;
  /// The result's sizes and signless element type.
  Shape shape;
  Type elementType;

  Scalar getScalar(Value value) { return {builder, value}; }
  Scalar getScalar(Size size) { return getScalar(sizes.materialize(size)); }
  Size getSize(Scalar index) {
    return sizes.get(Value(index.to(builder.getIndexType())));
  }
  SmallVector<OpFoldResult> getMixed(ArrayRef<Size> list) {
    return toOpFoldResults(builder.getContext(), list);
  }

  Value createEmpty(ArrayRef<Size> extents, Type type);
  Value createFill(ArrayRef<Size> extents, Value element);
  Scalar read(Value tensor, Indices indices);
  Value insert(Value piece, Value into, Indices offsets, ArrayRef<Size> extents,
               ArrayRef<Size> strides = {});
  /// Adds a `tensor.cast`, unless `tensor` has `type`.
  Value castTo(Value tensor, Type type);
  Value reshape(Value tensor, ArrayRef<Size> extents);

  /// Tensors whose elements `body` computes from their position.
  ValueRange generate(ArrayRef<Size> extents, TypeRange types,
                      function_ref<SmallVector<Value>(Indices)> body);
  Value generate(ArrayRef<Size> extents, Type type,
                 function_ref<Value(Indices)> body);

  /// The result, where `body` computes an element from those that `maps` pick
  /// from `inputs`.
  Value map(ValueRange inputs, ArrayRef<AffineMap> maps,
            function_ref<Value(ArrayRef<Scalar>)> body);

  /// Fails unless `holds`. Values that are safe to read only on the way to the
  /// failure come from `readValues`, in place of `values`.
  void check(Value holds, StringRef message, ValueRange values,
             function_ref<SmallVector<Value>()> readValues = {});

  /// Fails at the first element of `tensor`, in row-major order, that `isBad`.
  /// Both functions get an element and its position in that order.
  void checkElements(Value tensor, function_ref<Scalar(Scalar, Size)> isBad,
                     const Twine &message,
                     function_ref<Shape(Scalar, Size)> getValues);

  /// The op's location, from which `describeOp` can tell its name.
  Location getNamingLocation() const;

private:
  Operation *op;
};

/// Collects the functions that lower ops into conversion patterns.
class LoweringPatterns {
public:
  using LowerFn = std::function<Value(Lowering &, Operation *, ValueRange)>;

  LoweringPatterns(const TypeConverter &converter, RewritePatternSet &patterns,
                   const ConvertTxToLinalgPassOptions &options)
      : converter(converter), patterns(patterns), options(options) {}

  /// `lower` runs after the op's sizes are checked, and returns its result.
  void add(StringRef opName, LowerFn lower);

  template <typename OpTy>
  void add(Value (*lower)(Lowering &, OpTy, typename OpTy::Adaptor)) {
    add(OpTy::getOperationName(),
        [lower](Lowering &lowering, Operation *op, ValueRange operands) {
          auto typed = cast<OpTy>(op);
          return lower(lowering, typed, {operands, typed});
        });
  }

private:
  const TypeConverter &converter;
  RewritePatternSet &patterns;
  const ConvertTxToLinalgPassOptions &options;
};

/// Runs before the lowerings, unless the strategy is portable.
void moveChannelsLast(Operation *root);

void addShapeLowerings(LoweringPatterns &patterns);
void addConcatAndPadLowerings(LoweringPatterns &patterns);
void addGatherLowerings(LoweringPatterns &patterns);
void addScatterLowerings(LoweringPatterns &patterns);
void addInvertPermutationLowering(LoweringPatterns &patterns);
void addMathLowerings(LoweringPatterns &patterns);
void addReductionLowerings(LoweringPatterns &patterns);
void addMatmulLowering(LoweringPatterns &patterns);
void addConvLowering(LoweringPatterns &patterns);
void addPoolLowering(LoweringPatterns &patterns);
void addSortLowerings(LoweringPatterns &patterns);
void addSearchLowerings(LoweringPatterns &patterns);
void addResizeLowering(LoweringPatterns &patterns);
void addWarpLowerings(LoweringPatterns &patterns);
void addBoxLowerings(LoweringPatterns &patterns);

/// Fails unless each element of `indices` is in `[lowest, n)`. `message` takes
/// the element and `n`.
void checkIndices(Lowering &l, Value indices, Size lowest, Size n,
                  const Twine &message);

/// Consecutive axes of a tensor, which the elements of `indices` address in
/// turn.
struct IndexedAxes {
  Value indices;
  int64_t first;
  Shape sizes;
  bool wrapNegative;

  /// Fails at the first index that is out of range.
  void check(Lowering &l) const;
  /// The index at `position`, wrapped and clamped for the `k`th of the axes.
  Size read(Lowering &l, Indices position, size_t k = 0) const;
  /// The same for all axes, from the last axis of `indices`.
  Shape readTuple(Lowering &l, Indices position) const;
};

} // namespace mlir::tx

#endif // TENSOR_OPT_LIB_CONVERSION_TXTOLINALG_LOWERING_H

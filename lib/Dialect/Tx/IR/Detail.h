// What the generated op definitions and the files of each family share.

#ifndef TENSOR_OPT_LIB_DIALECT_TX_IR_DETAIL_H
#define TENSOR_OPT_LIB_DIALECT_TX_IR_DETAIL_H

#include "TensorTypes.h"

#include "tensor-opt/Dialect/Tx/IR/Tx.h"

namespace mlir::tx::detail {

using ShapeRuleFn = function_ref<FailureOr<Shape>(SizeBuilder &)>;

LogicalResult verifyShapeRule(ShapeRuleOpInterface op);
LogicalResult reifyShapeRule(ShapeRuleOpInterface op, OpBuilder &builder,
                             ReifiedRankedShapedTypeDims &shapes);
LogicalResult inferTensorType(StringRef opName, std::optional<Location> loc,
                              Type elementType, ShapeRuleFn rule,
                              SmallVectorImpl<Type> &types);
bool areCompatibleTypes(TypeRange lhs, TypeRange rhs);

/// Runs the generated builder, and infers the result type. If that fails the
/// type is a stand-in, and the verifier tells why.
template <typename OpTy, typename... Args>
void buildInferred(OpBuilder &builder, OperationState &state, Value input,
                   Args &&...args) {
  OpTy::build(builder, state, input.getType(), input,
              std::forward<Args>(args)...);
  SmallVector<Type> types;
  if (succeeded(OpTy::inferReturnTypes(
          builder.getContext(), std::nullopt, state.operands,
          state.attributes.getDictionary(builder.getContext()),
          state.getRawProperties(), state.regions, types)))
    state.types.front() = types.front();
}

/// The rule of every elementwise op.
FailureOr<Shape> inferCommonShape(SizeBuilder &b, ValueRange operands);

/// The folder of every unary and binary arithmetic op.
OpFoldResult foldArithmetic(Operation *op, ArrayRef<Attribute> operands);

/// -2^63 marks a dynamic entry, so a list stores that number as -2^63 + 1. No
/// op can tell the two apart.
inline int64_t toStaticEntry(int64_t value) {
  return ShapedType::isDynamic(value) ? value + 1 : value;
}

/// Erases the constants among `values`, and returns `statics` with them in it.
SmallVector<int64_t> inlineConstants(ArrayRef<int64_t> statics,
                                     MutableOperandRange values);

/// Fails unless `axis` is one of `rank` axes.
LogicalResult checkAxis(SizeBuilder &b, int64_t axis, int64_t rank);

/// Fails unless `axes` are distinct axes out of `rank`.
LogicalResult checkDistinctAxes(SizeBuilder &b, StringRef name,
                                ArrayRef<int64_t> axes, int64_t rank);

/// Fails unless `values` fill the dynamic entries of `statics`, and the list
/// has `length` entries, if that is given.
LogicalResult checkList(SizeBuilder &b, StringRef name,
                        ArrayRef<int64_t> statics, ValueRange values,
                        std::optional<int64_t> length = std::nullopt);

} // namespace mlir::tx::detail

#endif // TENSOR_OPT_LIB_DIALECT_TX_IR_DETAIL_H

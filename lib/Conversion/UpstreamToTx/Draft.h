// The replacement of an upstream op, built apart from the IR until all of it is
// known to be valid.

#ifndef TENSOR_OPT_LIB_CONVERSION_UPSTREAMTOTX_DRAFT_H
#define TENSOR_OPT_LIB_CONVERSION_UPSTREAMTOTX_DRAFT_H

#include "mlir/IR/PatternMatch.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"

namespace mlir::tx::raising {

/// Once an op is refused, this and every later step gives null. A rule thus
/// needs no checks between its steps, but reads sizes only from the operands
/// of the op that it raises.
class Draft {
public:
  /// Replaces `op` by what `rule` returns. The IR stays untouched if that is
  /// null, or if tx lacks a type or is known to fail.
  static LogicalResult raise(Operation *op, PatternRewriter &rewriter,
                             function_ref<Value(Draft &)> rule);

  /// The type of the op that is raised.
  RankedTensorType getType() const { return type; }
  SizeBuilder &getSizes() { return sizes; }
  SmallVector<OpFoldResult> getMixed(ArrayRef<Size> list) {
    return toOpFoldResults(builder.getContext(), list);
  }

  /// Creates a tx op. A result type among `args` is only a stand-in if the op
  /// infers its own.
  template <typename OpTy, typename... Args>
  Value create(Args &&...args) {
    if (isRefused)
      return {};
    return admit(OpTy::create(builder, loc, std::forward<Args>(args)...));
  }

  /// Creates or folds an upstream op on scalars.
  template <typename OpTy, typename... Args>
  Value createScalar(Args &&...args) {
    return builder.createOrFold<OpTy>(loc, std::forward<Args>(args)...);
  }

  /// A tensor of rank 0 that holds `scalar`.
  Value wrap(OpFoldResult scalar);
  Value fill(OpFoldResult scalar, ArrayRef<Size> shape);
  Value reshape(Value input, ArrayRef<Size> shape);

  /// These create nothing where they would change nothing.
  Value transpose(Value input, ArrayRef<int64_t> permutation);
  Value convert(Value input, Type elementType);

private:
  explicit Draft(Operation *op);

  Value admit(Operation *op);
  Value fitToType(Value result);

  Block block;
  OpBuilder builder;
  Location loc;
  RankedTensorType type;
  SizeBuilder sizes;
  bool isRefused = false;
};

/// The product of sizes that are known to fit in a tensor.
Size multiply(ArrayRef<Size> sizes);

/// The number, argument or outer value that `body` yields. Null if it computes
/// what it yields, or has a side effect.
OpFoldResult getPlainYield(Block &body);

template <typename OpTy>
class RaiseOp : public OpRewritePattern<OpTy> {
public:
  using Rule = Value (*)(Draft &, OpTy);

  RaiseOp(MLIRContext *context, Rule rule)
      : OpRewritePattern<OpTy>(context), rule(rule) {}

  LogicalResult matchAndRewrite(OpTy op,
                                PatternRewriter &rewriter) const override {
    return Draft::raise(op, rewriter,
                        [&](Draft &draft) { return rule(draft, op); });
  }

private:
  Rule rule;
};

/// Adds a pattern for each of `rules`.
template <typename... OpTys>
void addRules(RewritePatternSet &patterns, Value (*...rules)(Draft &, OpTys)) {
  (patterns.add<RaiseOp<OpTys>>(patterns.getContext(), rules), ...);
}

void populateLinalgPatterns(RewritePatternSet &patterns);
void populateTensorPatterns(RewritePatternSet &patterns);
void populateTosaMathPatterns(RewritePatternSet &patterns);
void populateTosaShapePatterns(RewritePatternSet &patterns);

} // namespace mlir::tx::raising

#endif // TENSOR_OPT_LIB_CONVERSION_UPSTREAMTOTX_DRAFT_H

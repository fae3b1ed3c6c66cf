// Kernels and tensor plumbing for the lowerings, and the pattern around them.

#include "Lowering.h"
#include "Support/Headroom.h"

#include "Dialect/Tx/IR/Folds.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "tensor-opt/Support/Limits.h"

using namespace mlir;
using namespace mlir::tx;

Lowering::Lowering(Operation *op, OpBuilder &rewriter,
                   const ConvertTxToLinalgPassOptions &options)
    : builder(op->getLoc(), rewriter),
      sizes(builder, op->getLoc(),
            [this](Value holds, StringRef message, ValueRange values) {
              check(holds, message, values);
            }),
      options(options), op(op) {}

Location Lowering::getNamingLocation() const {
  return detail::getLocationNaming(op);
}

Value Lowering::createEmpty(ArrayRef<Size> extents, Type type) {
  // If memory runs out, the error names the op.
  return tensor::EmptyOp::create(builder, getNamingLocation(),
                                 getMixed(extents), type);
}

Value Lowering::createFill(ArrayRef<Size> extents, Value element) {
  return generate(extents, element.getType(), [&](Indices) { return element; });
}

Scalar Lowering::read(Value tensor, Indices indices) {
  SmallVector<Value> values = llvm::map_to_vector(
      indices, [&](Size index) { return sizes.materialize(index); });
  return getScalar(tensor::ExtractOp::create(builder, tensor, values));
}

Value Lowering::castTo(Value tensor, Type type) {
  if (tensor.getType() == type)
    return tensor;
  return tensor::CastOp::create(builder, type, tensor);
}

Value Lowering::insert(Value piece, Value into, Indices offsets,
                       ArrayRef<Size> extents, ArrayRef<Size> strides) {
  // A piece that is known not to fit is empty, or follows a check that fails.
  // Upstream's verifier refuses it either way.
  for (auto [offset, extent, n] :
       llvm::zip_equal(offsets, extents, sizes.getShape(into))) {
    int64_t room =
        n.getConstant().value_or(kMaxSize) - extent.getConstant().value_or(1);
    if (extent.is(0) || offset.getConstant().value_or(0) > room)
      return into;
  }
  auto type = cast<RankedTensorType>(piece.getType());
  Shape steps = strides.empty() ? Shape(extents.size(), 1) : Shape(strides);
  return tensor::InsertSliceOp::create(
      builder, castTo(piece, type.clone(getStaticShape(extents))), into,
      getMixed(offsets), getMixed(extents), getMixed(steps));
}

ValueRange Lowering::generate(ArrayRef<Size> extents, TypeRange types,
                              function_ref<SmallVector<Value>(Indices)> body) {
  SmallVector<Value> inits = llvm::map_to_vector(
      types, [&](Type type) { return createEmpty(extents, type); });
  SmallVector<AffineMap> maps(types.size(),
                              builder.getMultiDimIdentityMap(extents.size()));
  SmallVector<utils::IteratorType> iterators(extents.size(),
                                             utils::IteratorType::parallel);
  auto buildBody = [&](OpBuilder &, Location, ValueRange) {
    Shape indices;
    for (size_t loop : llvm::seq(extents.size()))
      indices.push_back(
          sizes.get(linalg::IndexOp::create(builder, loop).getResult()));
    linalg::YieldOp::create(builder, body(indices));
  };
  return linalg::GenericOp::create(builder, ValueRange(inits).getTypes(),
                                   ValueRange(), inits, maps, iterators,
                                   buildBody)
      .getResults();
}

Value Lowering::generate(ArrayRef<Size> extents, Type type,
                         function_ref<Value(Indices)> body) {
  return generate(extents, TypeRange(type), [&](Indices indices) {
    return SmallVector<Value>{body(indices)};
  })[0];
}

Value Lowering::map(ValueRange inputs, ArrayRef<AffineMap> maps,
                    function_ref<Value(ArrayRef<Scalar>)> body) {
  Value init = createEmpty(shape, elementType);
  SmallVector<AffineMap> allMaps(maps);
  allMaps.push_back(builder.getMultiDimIdentityMap(shape.size()));
  SmallVector<utils::IteratorType> iterators(shape.size(),
                                             utils::IteratorType::parallel);
  auto buildBody = [&](OpBuilder &, Location, ValueRange arguments) {
    SmallVector<Scalar> elements = llvm::map_to_vector(
        arguments.drop_back(), [&](Value value) { return getScalar(value); });
    linalg::YieldOp::create(builder, body(elements));
  };
  return linalg::GenericOp::create(builder, init.getType(), inputs, init,
                                   allMaps, iterators, buildBody)
      .getResult(0);
}

namespace {
class LowerOp : public ConversionPattern {
public:
  LowerOp(const TypeConverter &converter, MLIRContext *context,
          StringRef opName, const ConvertTxToLinalgPassOptions &options,
          LoweringPatterns::LowerFn lower)
      : ConversionPattern(converter, opName, /*benefit=*/1, context),
        options(options), lower(std::move(lower)) {}

  LogicalResult
  matchAndRewrite(Operation *op, ArrayRef<Value> operands,
                  ConversionPatternRewriter &rewriter) const override {
    if (llvm::Error error = checkMemoryMargin())
      return emitError(op->getLoc(), toString(std::move(error)));
    Lowering l(op, rewriter, options);
    if (op->getNumResults() == 0) {
      lower(l, op, operands);
      rewriter.eraseOp(op);
      return success();
    }

    auto type = getTypeConverter()->convertType<RankedTensorType>(
        op->getResult(0).getType());
    l.elementType = type.getElementType();
    if (auto rule = dyn_cast<ShapeRuleOpInterface>(op)) {
      FailureOr<Shape> shape = checkShape(rule, l.sizes, operands);
      if (failed(shape)) {
        // Its check always fails, so the value is never used.
        SmallVector<Value> zeros(type.getNumDynamicDims(),
                                 l.sizes.materialize(Size(0)));
        rewriter.replaceOpWithNewOp<tensor::EmptyOp>(op, type, zeros);
        return success();
      }
      l.shape = *shape;
    }
    rewriter.replaceOp(op, l.castTo(lower(l, op, operands), type));
    return success();
  }

private:
  ConvertTxToLinalgPassOptions options;
  LoweringPatterns::LowerFn lower;
};
} // namespace

void LoweringPatterns::add(StringRef opName, LowerFn lower) {
  patterns.add<LowerOp>(converter, patterns.getContext(), opName, options,
                        std::move(lower));
}

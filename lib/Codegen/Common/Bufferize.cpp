// Upstream's bufferization, under the rules of our entry points.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotModuleBufferize.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tensor-opt/Codegen/Passes.h"

namespace mlir::tx {
#define GEN_PASS_DEF_BUFFERIZEPASS
#include "tensor-opt/Codegen/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::bufferization;

/// Upstream cannot lower an expansion into several dynamic sizes. On a dense
/// buffer any reshape is just other strides.
static void reinterpretReshape(Operation *op) {
  Value source = op->getOperand(0);
  auto type = cast<MemRefType>(op->getResult(0).getType());
  if (!cast<MemRefType>(source.getType()).getLayout().isIdentity() ||
      !type.getLayout().isIdentity())
    return;
  ImplicitLocOpBuilder b(op->getLoc(), op);
  auto multiply = [&](OpFoldResult lhs, OpFoldResult rhs) -> OpFoldResult {
    Value left = getValueOrCreateConstantIndexOp(b, b.getLoc(), lhs);
    return b.createOrFold<arith::MulIOp>(
        left, getValueOrCreateConstantIndexOp(b, b.getLoc(), rhs));
  };
  // An entry must be an attribute exactly where the type has a number.
  auto asIn = [&](int64_t declared, OpFoldResult entry) -> OpFoldResult {
    if (ShapedType::isStatic(declared))
      return b.getIndexAttr(declared);
    return getValueOrCreateConstantIndexOp(b, b.getLoc(), entry);
  };

  SmallVector<OpFoldResult> sizes(type.getRank(), b.getIndexAttr(1));
  if (auto expand = dyn_cast<memref::ExpandShapeOp>(op))
    sizes = getMixedValues(expand.getStaticOutputShape(),
                           expand.getOutputShape(), b);
  else
    for (auto [size, group] : llvm::zip_equal(
             sizes,
             cast<memref::CollapseShapeOp>(op).getReassociationIndices()))
      for (int64_t axis : group)
        size =
            multiply(size, memref::getMixedSize(b, b.getLoc(), source, axis));

  SmallVector<int64_t> declared = type.getStridesAndOffset().first;
  SmallVector<OpFoldResult> strides(sizes.size());
  OpFoldResult stride = b.getIndexAttr(1);
  for (size_t axis = sizes.size(); axis-- > 0;) {
    sizes[axis] = asIn(type.getDimSize(axis), sizes[axis]);
    strides[axis] = asIn(declared[axis], stride);
    stride = multiply(stride, sizes[axis]);
  }
  op->replaceAllUsesWith(memref::ReinterpretCastOp::create(
      b, type, source, b.getIndexAttr(0), sizes, strides));
  op->erase();
}

namespace {
struct BufferizePass : tx::impl::BufferizePassBase<BufferizePass> {
  void runOnOperation() override {
    for (auto function : getOperation().getOps<func::FuncOp>())
      for (auto [k, type] : llvm::enumerate(function.getArgumentTypes()))
        if (isa<TensorType>(type) && !function.isExternal())
          function.setArgAttr(k, BufferizationDialect::kWritableAttrName,
                              BoolAttr::get(&getContext(), false));

    OneShotBufferizationOptions options;
    options.bufferizeFunctionBoundaries = true;
    options.allowReturnAllocsFromLoops = true;
    options.setFunctionBoundaryTypeConversion(
        LayoutMapOption::IdentityLayoutMap);
    BufferizationState state;
    if (failed(runOneShotModuleBufferize(getOperation(), options, state)))
      return signalPassFailure();
    getOperation().walk([](Operation *op) {
      if (isa<memref::CollapseShapeOp, memref::ExpandShapeOp>(op))
        reinterpretReshape(op);
    });
  }
};
} // namespace

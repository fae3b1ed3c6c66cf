// The type, the meaning and the canonical form of `acme.rotate`.

#include "Acme.h"

#include "mlir/IR/PatternMatch.h"

#include <algorithm>

using namespace acme;
using namespace mlir;

#include "Dialect.cpp.inc"

#define GET_OP_CLASSES
#include "Ops.cpp.inc"

void AcmeDialect::initialize() { addOperations<RotateOp>(); }

LogicalResult RotateOp::inferReturnTypes(MLIRContext *context,
                                         std::optional<Location> location,
                                         Adaptor op,
                                         SmallVectorImpl<Type> &types) {
  auto type = cast<RankedTensorType>(op.getImage().getType());
  SmallVector<int64_t> shape(type.getShape());
  if (op.getTurns() % 2 == 1)
    std::swap(shape[0], shape[1]);
  types.push_back(type.clone(shape));
  return success();
}

static llvm::Expected<tx::Tensor> turnOnce(const tx::Tensor &image) {
  int64_t height = image.getShape()[0];
  int64_t width = image.getShape()[1];
  int64_t channels = image.getShape()[2];
  llvm::Expected<tx::Tensor> result =
      tx::Tensor::allocate(image.getElementType(), {width, height, channels});
  if (!result)
    return result;
  size_t pixel = channels * tx::getByteWidth(image.getElementType());
  std::byte *to = result->getData();
  for (int64_t i = 0; i < width; ++i)
    for (int64_t j = 0; j < height; ++j)
      to = std::copy_n(image.getData() + (j * width + width - 1 - i) * pixel,
                       pixel, to);
  return result;
}

// This is all that the interpreter, and so the checker, needs to know of an op.
llvm::Expected<tx::Tensor> RotateOp::evaluate(ArrayRef<tx::Tensor> operands) {
  llvm::Expected<tx::Tensor> image = operands[0];
  for (uint32_t turn = 0; image && turn < getTurns(); ++turn)
    image = turnOnce(*image);
  return image;
}

namespace {
// rotate(rotate(x, a), b) -> rotate(x, (a + b) mod 4)
struct MergeRotations : OpRewritePattern<RotateOp> {
  using Base::Base;

  LogicalResult matchAndRewrite(RotateOp op,
                                PatternRewriter &rewriter) const override {
    auto first = op.getImage().getDefiningOp<RotateOp>();
    if (!first)
      return rewriter.notifyMatchFailure(op, "the image is not a rotation");
    uint32_t turns = (first.getTurns() + op.getTurns()) % 4;
    rewriter.replaceOpWithNewOp<RotateOp>(op, first.getImage(), turns);
    return success();
  }
};
} // namespace

void RotateOp::getCanonicalizationPatterns(RewritePatternSet &patterns,
                                           MLIRContext *context) {
  patterns.add<MergeRotations>(context);
}

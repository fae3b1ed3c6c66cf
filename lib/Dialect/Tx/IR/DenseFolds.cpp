// Folders and patterns of matrix products, convolutions and pools.

#include "Detail.h"

#include "tensor-opt/Dialect/Tx/IR/Folds.h"

using namespace mlir;
using namespace mlir::tx;
using tx::detail::foldToConstant;

OpFoldResult MatmulOp::fold(FoldAdaptor adaptor) {
  return foldToConstant(*this, adaptor.getOperands());
}

OpFoldResult ConvOp::fold(FoldAdaptor adaptor) {
  return foldToConstant(*this, adaptor.getOperands());
}

OpFoldResult PoolOp::fold(FoldAdaptor adaptor) {
  return foldToConstant(*this, adaptor.getOperands());
}

void ConvOp::getCanonicalizationPatterns(RewritePatternSet &, MLIRContext *) {}
void PoolOp::getCanonicalizationPatterns(RewritePatternSet &, MLIRContext *) {}

#include "LinalgKernels.h"

#include "Codegen/Common/Kernel.h"
#include "Codegen/Gpu/BufferUses.h"

#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::tx;

static AffineMap getOutputMap(linalg::GenericOp op) {
  return op.getIndexingMapsArray().back();
}

/// The size of an axis that `loop` alone indexes. The verifier ensures one.
static Value getLoopSize(ImplicitLocOpBuilder &b, linalg::GenericOp op,
                         unsigned loop) {
  unsigned position = op.getShapesToLoopsMap().getDimPosition(loop);
  return getValueOrCreateConstantIndexOp(
      b, b.getLoc(),
      cast<linalg::LinalgOp>(*op).createFlatListOfOperandDims(
          b, b.getLoc())[position]);
}

bool tx::canBecomeKernel(Operation *candidate) {
  auto op = dyn_cast<linalg::GenericOp>(candidate);
  if (!op || !op.hasPureBufferSemantics() || op.getOutputs().empty())
    return false;
  if (isKernel(op))
    return true;
  AffineMap map = getOutputMap(op);
  // A few threads would take longer for a whole reduction than the host.
  if (!map.isProjectedPermutation() ||
      (!map.isPermutation() && isTinyBuffer(op.getOutputs()[0])))
    return false;
  return llvm::all_of(op.getDpsInitsMutable(),
                      [&](OpOperand &output) {
                        return op.getMatchingIndexingMap(&output) == map;
                      }) &&
         hasKernelBody(op);
}

/// What `op` yields at `indices`, one for each loop, if its outputs hold
/// `totals`.
static SmallVector<Value> cloneStep(OpBuilder &builder, linalg::GenericOp op,
                                    ValueRange indices, ValueRange totals) {
  SmallVector<Value> elements;
  for (OpOperand *input : op.getDpsInputOperands()) {
    Value element = input->get();
    if (isa<MemRefType>(element.getType()))
      element = memref::LoadOp::create(
          builder, op.getLoc(), element,
          *affine::expandAffineMap(builder, op.getLoc(),
                                   op.getMatchingIndexingMap(input), indices));
    elements.push_back(element);
  }
  llvm::append_range(elements, totals);
  return cloneIteration(builder, op, indices, /*onClone=*/{}, elements);
}

linalg::GenericOp tx::convertToKernel(linalg::GenericOp op) {
  if (isKernel(op))
    return op;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  AffineMap map = getOutputMap(op);
  SmallVector<unsigned> reduced;
  SmallVector<Value> ends;
  for (unsigned loop : llvm::seq(op.getNumLoops())) {
    if (map.isFunctionOfDim(loop))
      continue;
    reduced.push_back(loop);
    ends.push_back(getLoopSize(b, op, loop));
  }
  SmallVector<Value> zeros(ends.size(), arith::ConstantIndexOp::create(b, 0));
  SmallVector<Value> ones(ends.size(), arith::ConstantIndexOp::create(b, 1));

  auto buildElements = [&](OpBuilder &body, ValueRange position) {
    SmallVector<Value> indices(op.getNumLoops());
    for (auto [axis, index] : llvm::enumerate(position))
      indices[map.getDimPosition(axis)] = index;
    SmallVector<Value> initial =
        llvm::map_to_vector(op.getOutputs(), [&](Value output) -> Value {
          return memref::LoadOp::create(body, op.getLoc(), output, position);
        });
    auto buildStep = [&](OpBuilder &inner, Location, ValueRange point,
                         ValueRange totals) {
      for (auto [loop, index] : llvm::zip_equal(reduced, point))
        indices[loop] = index;
      return cloneStep(inner, op, indices, totals);
    };
    return scf::buildLoopNest(body, op.getLoc(), zeros, ends, ones, initial,
                              buildStep)
        .results;
  };
  linalg::GenericOp kernel =
      createKernel(b, op.getLoc(), op.getOutputs(), buildElements);
  op.erase();
  return kernel;
}

// Upstream's bufferization, under the rules of our entry points.

#include "Carried.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/BufferUtils.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotModuleBufferize.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "tensor-opt/Codegen/Passes.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::tx {
#define GEN_PASS_DEF_BUFFERIZEPASS
#include "tensor-opt/Codegen/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::bufferization;

static OpFoldResult multiply(ImplicitLocOpBuilder &b, OpFoldResult lhs,
                             OpFoldResult rhs) {
  Value left = getValueOrCreateConstantIndexOp(b, b.getLoc(), lhs);
  return b.createOrFold<arith::MulIOp>(
      left, getValueOrCreateConstantIndexOp(b, b.getLoc(), rhs));
}

/// The strides of `sizes`, which together take the place of an axis of
/// `stride`.
static SmallVector<OpFoldResult> splitStride(ImplicitLocOpBuilder &b,
                                             OpFoldResult stride,
                                             ArrayRef<OpFoldResult> sizes) {
  SmallVector<OpFoldResult> strides(sizes.size(), stride);
  for (size_t axis = sizes.size(); axis-- > 1;)
    strides[axis - 1] = multiply(b, strides[axis], sizes[axis]);
  return strides;
}

static void reinterpret(ImplicitLocOpBuilder &b, Operation *op,
                        OpFoldResult offset, SmallVector<OpFoldResult> sizes,
                        SmallVector<OpFoldResult> strides) {
  // An entry must be an attribute exactly where the type has a number.
  auto asIn = [&](int64_t declared, OpFoldResult entry) -> OpFoldResult {
    if (ShapedType::isStatic(declared))
      return b.getIndexAttr(declared);
    return getValueOrCreateConstantIndexOp(b, b.getLoc(), entry);
  };
  auto type = cast<MemRefType>(op->getResult(0).getType());
  auto [declaredStrides, declaredOffset] = type.getStridesAndOffset();
  for (int64_t axis : llvm::seq(type.getRank())) {
    sizes[axis] = asIn(type.getDimSize(axis), sizes[axis]);
    strides[axis] = asIn(declaredStrides[axis], strides[axis]);
  }
  op->replaceAllUsesWith(memref::ReinterpretCastOp::create(
      b, type, op->getOperand(0), asIn(declaredOffset, offset), sizes,
      strides));
  op->erase();
}

/// Upstream crashes on an expansion into several dynamic sizes.
static void lowerExpansion(memref::ExpandShapeOp op) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  SmallVector<OpFoldResult> sizes =
      getMixedValues(op.getStaticOutputShape(), op.getOutputShape(), b);
  if (op.getType().getLayout().isIdentity())
    return reinterpret(b, op, b.getIndexAttr(0), sizes,
                       splitStride(b, b.getIndexAttr(1), sizes));

  auto source = memref::ExtractStridedMetadataOp::create(b, op.getSrc());
  SmallVector<OpFoldResult> strides;
  for (auto [stride, group] :
       llvm::zip_equal(source.getStrides(), op.getReassociationIndices()))
    llvm::append_range(strides, splitStride(b, stride,
                                            ArrayRef(sizes).slice(
                                                group.front(), group.size())));
  // Rank 0 has no groups.
  strides.resize(sizes.size(), b.getIndexAttr(1));
  reinterpret(b, op, source.getOffset(), sizes, strides);
}

static void lowerDenseCollapse(memref::CollapseShapeOp op) {
  if (!op.getSrcType().getLayout().isIdentity())
    return;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  SmallVector<OpFoldResult> sizes(op.getType().getRank(), b.getIndexAttr(1));
  for (auto [size, group] :
       llvm::zip_equal(sizes, op.getReassociationIndices()))
    for (int64_t axis : group)
      size = multiply(b, size,
                      memref::getMixedSize(b, b.getLoc(), op.getSrc(), axis));
  reinterpret(b, op, b.getIndexAttr(0), sizes,
              splitStride(b, b.getIndexAttr(1), sizes));
}

/// Upstream compares slices by integer programming over all that their bounds
/// are computed from, which can take longer than the rest of the pipeline.
/// Equal bounds are one value by now, so it sees each through a cast.
static LogicalResult analyzeWithOpaqueSlices(ModuleOp module,
                                             OneShotAnalysisState &analysis) {
  llvm::MapVector<Value, Value> casts;
  module.walk([&](OffsetSizeAndStrideOpInterface slice) {
    for (OpOperand &operand : slice->getOpOperands()) {
      Value bound = operand.get();
      if (!bound.getType().isIndex() || getConstantIntValue(bound))
        continue;
      Value &opaque = casts[bound];
      if (!opaque) {
        OpBuilder builder(module.getContext());
        builder.setInsertionPointAfterValue(bound);
        opaque = UnrealizedConversionCastOp::create(builder, bound.getLoc(),
                                                    bound.getType(), bound)
                     .getResult(0);
      }
      operand.set(opaque);
    }
  });
  LogicalResult result = analyzeModuleOp(module, analysis);
  for (auto [bound, opaque] : casts) {
    opaque.replaceAllUsesWith(bound);
    opaque.getDefiningOp()->erase();
  }
  return result;
}

/// The op that puts back a piece of `whole` which a kernel has overwritten, if
/// nothing else uses `whole` or the piece.
static tensor::InsertSliceOp getSoleUpdate(Value whole) {
  if (!whole.hasNUses(2))
    return nullptr;
  for (Operation *user : whole.getUsers()) {
    auto insert = dyn_cast<tensor::InsertSliceOp>(user);
    if (!insert || insert.getDest() != whole || !insert.getSource().hasOneUse())
      continue;
    auto kernel = insert.getSource().getDefiningOp<linalg::GenericOp>();
    if (!kernel)
      continue;
    auto slice = kernel.getTiedOpOperand(cast<OpResult>(insert.getSource()))
                     ->get()
                     .getDefiningOp<tensor::ExtractSliceOp>();
    if (slice && slice.getSource() == whole && slice->hasOneUse() &&
        slice.isSameAs(insert, std::equal_to<>()) &&
        insert->getBlock() == whole.getParentBlock())
      return insert;
  }
  return nullptr;
}

/// Upstream's time grows with the fourth power of the pieces that fill one
/// tensor. In a new tensor that nothing else sees they cannot conflict, so each
/// gets a stand-in for it. Returns the stand-ins and what they stand for.
static SmallVector<std::pair<AllocTensorOp, Value>>
separatePieces(ModuleOp module) {
  SmallVector<std::pair<AllocTensorOp, Value>> standIns;
  module.walk([&](tensor::EmptyOp empty) {
    OpBuilder builder(empty->getNextNode());
    tensor::InsertSliceOp piece = getSoleUpdate(empty);
    while (tensor::InsertSliceOp next =
               piece ? getSoleUpdate(piece) : nullptr) {
      // A copy counts as defined, so a piece that is moved takes it along.
      auto standIn = AllocTensorOp::create(
          builder, empty.getLoc(), empty.getType(), ValueRange(), empty);
      piece.replaceAllUsesWith(standIn.getResult());
      standIns.emplace_back(standIn, std::exchange(piece, next));
    }
  });
  return standIns;
}

/// Upstream takes several functions in the order of their addresses, which
/// would decide the names and the order of their constants' globals.
static void createGlobalsInOrder(ModuleOp module, uint64_t alignment,
                                 BufferizationState &state) {
  SmallVector<arith::ConstantOp> constants;
  module.walk([&](arith::ConstantOp op) {
    if (isa<RankedTensorType>(op.getType()))
      constants.push_back(op);
  });
  // Bufferization then finds each global, or reports why there is none.
  for (arith::ConstantOp op : constants)
    (void)getGlobalFor(op, state.getSymbolTables(), alignment);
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
    tx::prepareCarriedTensors(getOperation());
    auto standIns = separatePieces(getOperation());
    OneShotAnalysisState analysis(getOperation(), options);
    BufferizationState state;
    if (failed(analyzeWithOpaqueSlices(getOperation(), analysis)) ||
        failed(tx::insertCopies(getOperation(), analysis, state)))
      return signalPassFailure();
    for (auto [standIn, whole] : standIns) {
      standIn.getResult().replaceAllUsesWith(whole);
      standIn.erase();
    }
    if (llvm::count_if(getOperation().getOps<func::FuncOp>(),
                       [](func::FuncOp f) { return !f.isExternal(); }) > 1)
      createGlobalsInOrder(getOperation(), options.bufferAlignment, state);
    if (failed(bufferizeModuleOp(getOperation(), options, state)))
      return signalPassFailure();
    getOperation().walk(lowerExpansion);
    getOperation().walk(lowerDenseCollapse);
  }
};
} // namespace

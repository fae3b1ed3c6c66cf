// Dissolves the small tensors in which exporters compute sizes.

#include "Dialect/Tx/Analysis/Entries.h"
#include "SizeRules.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "tensor-opt/Dialect/Tx/Analysis/SizeExpr.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"

using namespace mlir;
using namespace mlir::tx;

using Entries = SmallVector<OpFoldResult>;

/// The entries of each of `operands`, if all are small constants or lists of
/// scalars. Constants alone are left to the folders.
static FailureOr<SmallVector<Entries>> getEntries(ShapeRuleOpInterface op,
                                                  ValueRange operands) {
  auto isList = [](Value operand) {
    return isa_and_present<tensor::FromElementsOp>(operand.getDefiningOp());
  };
  if (llvm::none_of(operands, isList) || !isSmall(op->getResult(0)) ||
      !llvm::all_of(op->getOperands(), isSmall) || isKnownInvalid(op))
    return failure();
  SmallVector<Entries> entries;
  for (Value operand : operands) {
    DenseIntElementsAttr constant;
    if (!getElementTypeOrSelf(operand).isSignlessInteger())
      return failure();
    if (auto list = operand.getDefiningOp<tensor::FromElementsOp>())
      entries.push_back(getAsOpFoldResult(list.getElements()));
    else if (matchPattern(operand, m_Constant(&constant)))
      entries.push_back(
          llvm::to_vector_of<OpFoldResult>(constant.getValues<Attribute>()));
    else
      return failure();
  }
  return entries;
}

static Value materialize(OpBuilder &builder, Location loc, OpFoldResult entry) {
  if (auto constant = dyn_cast<Attribute>(entry))
    return arith::ConstantOp::create(builder, loc, cast<TypedAttr>(constant));
  // A narrowing `index_cast` must not meet a widening one.
  auto value = cast<Value>(entry);
  auto narrowing = value.getDefiningOp<arith::IndexCastOp>();
  if (!narrowing || isSizeType(value.getType()))
    return value;
  SizeBuilder b(builder, loc);
  return materialize(
      builder, loc,
      sizeToEntry(builder, loc, b.get(narrowing.getIn()), value.getType()));
}

static void replaceByEntries(PatternRewriter &rewriter, Operation *op,
                             ArrayRef<OpFoldResult> entries) {
  SmallVector<Value> values =
      llvm::map_to_vector(entries, [&](OpFoldResult entry) {
        return materialize(rewriter, op->getLoc(), entry);
      });
  rewriter.replaceOpWithNewOp<tensor::FromElementsOp>(
      op, op->getResult(0).getType(), values);
}

/// The least value that an `i32` or `i64` entry may have.
static int64_t getLeast(OpFoldResult entry) {
  auto value = dyn_cast<Value>(entry);
  return value && !isSizeType(value.getType())
             ? SizeBounds().min
             : SizeExpr::get(entry).getBounds().min;
}

/// Whether an elementwise op has a form on sizes that cannot fail.
static bool hasScalarForm(Operation *op, ArrayRef<Entries> operands) {
  if (!holdsSizes(op->getOperands().back()))
    return false;
  if (isa<CompareOp, SelectOp>(op))
    return true;
  auto allAtLeast = [](const Entries &entries, int64_t least) {
    return llvm::all_of(
        entries, [&](OpFoldResult entry) { return getLeast(entry) >= least; });
  };
  bool isPositive = allAtLeast(operands.back(), 1);
  if (isa<DivOp, RemOp>(op))
    return isPositive;
  return holdsSizes(op->getResult(0)) &&
         computeSize(op, 0, 1, isPositive && allAtLeast(operands.front(), 0));
}

static OpFoldResult computeEntry(OpBuilder &builder, Operation *op,
                                 ArrayRef<Value> operands) {
  Location loc = op->getLoc();
  if (isa<SelectOp>(op))
    return builder.createOrFold<arith::SelectOp>(loc, operands[0], operands[1],
                                                 operands[2]);
  SizeBuilder b(builder, loc);
  auto toIndex = [&](Value entry) {
    return builder.createOrFold<arith::IndexCastOp>(loc, builder.getIndexType(),
                                                    entry);
  };
  Value x = toIndex(operands.front());
  Value y = toIndex(operands.back());
  if (auto compare = dyn_cast<CompareOp>(op))
    return b.materialize(
        compareSizes(compare.getPredicate(), b.get(x), b.get(y)));
  Size size;
  if (isa<DivOp>(op))
    size = b.get(builder.createOrFold<arith::DivSIOp>(loc, x, y));
  else if (isa<RemOp>(op))
    size = b.get(builder.createOrFold<arith::RemSIOp>(loc, x, y));
  else
    size = *computeSize(op, b.get(x), b.get(y), /*isNatural=*/true);
  return sizeToEntry(builder, loc, size,
                     getElementTypeOrSelf(op->getResult(0)));
}

namespace {

// gather | slice | concat | reshape | ...(from_elements(a, b, ...)) ->
// from_elements(b, ...) (small integer tensors, and the op succeeds)
struct MoveSizeEntries : OpInterfaceRewritePattern<ShapeRuleOpInterface> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  LogicalResult matchAndRewrite(ShapeRuleOpInterface op,
                                PatternRewriter &rewriter) const override {
    FailureOr<SmallVector<Entries>> operands =
        getEntries(op, getMovedOperands(op));
    if (failed(operands))
      return failure();
    Entries all;
    for (const Entries &entries : *operands)
      llvm::append_range(all, entries);
    std::optional<Entries> moved =
        llvm::expectedToOptional(moveEntries(op, all));
    if (!moved)
      return rewriter.notifyMatchFailure(op, "is known to fail");
    replaceByEntries(rewriter, op, *moved);
    return success();
  }
};

// elementwise(from_elements(a, ...), ...) -> from_elements(a op b, ...) (small
// tensors of i32 or i64, and every divisor is known to be positive)
struct ComputeSizeEntries : OpInterfaceRewritePattern<ShapeRuleOpInterface> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;

  LogicalResult matchAndRewrite(ShapeRuleOpInterface op,
                                PatternRewriter &rewriter) const override {
    if (!op->hasTrait<SameSizeElementwise>())
      return failure();
    FailureOr<SmallVector<Entries>> operands =
        getEntries(op, op->getOperands());
    if (failed(operands) || !hasScalarForm(op, *operands))
      return failure();
    Entries results;
    for (size_t k : llvm::seq(operands->front().size()))
      results.push_back(computeEntry(
          rewriter, op, llvm::map_to_vector(*operands, [&](const Entries &all) {
            return materialize(rewriter, op.getLoc(), all[k]);
          })));
    replaceByEntries(rewriter, op, results);
    return success();
  }
};

} // namespace

void tx::populateSizeTensorPatterns(RewritePatternSet &patterns) {
  patterns.add<MoveSizeEntries, ComputeSizeEntries>(patterns.getContext());
}

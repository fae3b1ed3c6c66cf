// Brings indices into the form `base + constant`, with equal bases as one
// value.

#include "IndexSimplifier.h"

#include "Codegen/Common/Branches.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::tx;

/// Bounds the work on a graph that shares its subexpressions.
constexpr int kMaxIndexDepth = 14;
constexpr int64_t kMaxKnownAlignment = 1 << 16;

/// Arithmetic on such constants cannot overflow.
static std::optional<int64_t> getSmallConstant(Value value) {
  std::optional<int64_t> constant = getConstantIntValue(value);
  return constant && llvm::isInt<32>(*constant) ? constant : std::nullopt;
}

OffsetIndex OffsetIndex::get(Value index) {
  if (std::optional<int64_t> constant = getSmallConstant(index))
    return {Value(), *constant};
  if (auto sum = index.getDefiningOp<arith::AddIOp>())
    if (std::optional<int64_t> constant = getSmallConstant(sum.getRhs()))
      return {sum.getLhs(), *constant};
  if (auto difference = index.getDefiningOp<arith::SubIOp>())
    if (std::optional<int64_t> constant = getSmallConstant(difference.getRhs()))
      return {difference.getLhs(), -*constant};
  return {index, 0};
}

static int64_t getAlignmentOf(int64_t constant) {
  return static_cast<int64_t>(llvm::MinAlign(constant, kMaxKnownAlignment));
}

static int64_t findAlignment(Value index, int depth) {
  if (std::optional<int64_t> constant = getConstantIntValue(index))
    return getAlignmentOf(*constant);
  Operation *op = index.getDefiningOp();
  if (!op || depth == kMaxIndexDepth)
    return 1;
  auto ofOperand = [&](unsigned position) {
    return findAlignment(op->getOperand(position), depth + 1);
  };
  if (isa<arith::MulIOp>(op))
    return std::min(ofOperand(0) * ofOperand(1), kMaxKnownAlignment);
  if (isa<arith::AddIOp, arith::SubIOp, arith::RemUIOp, arith::RemSIOp,
          arith::MinSIOp, arith::MaxSIOp, arith::MinUIOp>(op))
    return std::min(ofOperand(0), ofOperand(1));
  if (isa<arith::SelectOp>(op))
    return std::min(ofOperand(1), ofOperand(2));
  if (isa<arith::DivUIOp>(op))
    if (std::optional<int64_t> divisor = getSmallConstant(op->getOperand(1));
        divisor > 0 && llvm::isPowerOf2_64(*divisor))
      return std::max<int64_t>(ofOperand(0) / *divisor, 1);
  return 1;
}

int64_t tx::getKnownAlignment(Value index) { return findAlignment(index, 0); }

/// Whether `index` counts threads or blocks, and so is not negative.
static bool isPosition(Value index, int depth = 0) {
  if (std::optional<int64_t> constant = getSmallConstant(index))
    return *constant >= 0;
  Operation *op = index.getDefiningOp();
  if (!op)
    return isa<gpu::GPUFuncOp>(index.getParentBlock()->getParentOp());
  if (depth == kMaxIndexDepth)
    return false;
  if (isa<arith::DivUIOp, arith::RemUIOp, arith::MinUIOp>(op))
    return isPosition(op->getOperand(0), depth + 1);
  return isa<gpu::ThreadIdOp, gpu::BlockIdOp, arith::AddIOp, arith::MulIOp>(
             op) &&
         llvm::all_of(op->getOperands(), [&](Value operand) {
           return isPosition(operand, depth + 1);
         });
}

Value IndexSimplifier::getConstant(TypedAttr value) {
  Value &constant = constants[value];
  if (!constant) {
    auto builder = OpBuilder::atBlockBegin(&entry);
    constant = arith::ConstantOp::create(builder, entry.getParentOp()->getLoc(),
                                         value);
  }
  return constant;
}

Value IndexSimplifier::getIndex(int64_t value) {
  return getConstant(
      Builder(entry.getParent()->getContext()).getIndexAttr(value));
}

/// A null operand stands for 0.
template <typename OpTy>
Value IndexSimplifier::create(Operation *before, Value lhs, Value rhs) {
  if (!lhs)
    lhs = getIndex(0);
  if (!rhs)
    rhs = getIndex(0);
  OpBuilder builder(before);
  return merge(OpTy::create(builder, before->getLoc(), lhs, rhs)).front();
}

Value IndexSimplifier::addOffset(Operation *before, Value base,
                                 int64_t offset) {
  return create<arith::AddIOp>(before, base, getIndex(offset));
}

/// (b + k) / d -> (b + k - r) / d, and (b + k) % d -> (b + k - r) % d + r,
/// where r is the part of k below the alignment of b and d. (b + k) / d -> b /
/// d + k / d, if d divides b.
Value IndexSimplifier::normalizeDivision(Operation *op) {
  auto [base, offset] = OffsetIndex::get(op->getOperand(0));
  Value divisor = op->getOperand(1);
  if (!base || offset == 0)
    return {};
  int64_t alignment =
      std::min(getKnownAlignment(base), getKnownAlignment(divisor));
  bool isQuotient = isa<arith::DivUIOp>(op);
  if (isQuotient && getConstantIntValue(divisor) == alignment && offset > 0 &&
      isPosition(base))
    return addOffset(op, create<arith::DivUIOp>(op, base, divisor),
                     offset / alignment);
  int64_t rest = offset & (alignment - 1);
  if (rest == 0)
    return {};
  Value aligned = addOffset(op, base, offset - rest);
  if (isQuotient)
    return create<arith::DivUIOp>(op, aligned, divisor);
  return addOffset(op, create<arith::RemUIOp>(op, aligned, divisor), rest);
}

/// b + k < n -> b + k - r < n, where r is the part of k below the alignment of
/// b and n.
void IndexSimplifier::normalizeComparison(arith::CmpIOp op) {
  using enum arith::CmpIPredicate;
  auto [base, offset] = OffsetIndex::get(op.getLhs());
  if (!base || llvm::is_contained({eq, ne}, op.getPredicate()))
    return;
  auto [limitBase, limitOffset] = OffsetIndex::get(op.getRhs());
  if (llvm::is_contained({sle, sgt, ule, ugt}, op.getPredicate()))
    ++limitOffset;
  int64_t alignment =
      std::min({getKnownAlignment(base), getAlignmentOf(limitOffset),
                limitBase ? getKnownAlignment(limitBase) : kMaxKnownAlignment});
  op.getLhsMutable().set(addOffset(op, base, offset & -alignment));
}

/// Null if `op` stays.
Value IndexSimplifier::normalize(Operation *op) {
  if (op->getNumOperands() != 2 || !op->getOperand(0).getType().isIndex())
    return {};
  if (isa<arith::DivUIOp, arith::RemUIOp>(op))
    return normalizeDivision(op);
  if (auto comparison = dyn_cast<arith::CmpIOp>(op))
    normalizeComparison(comparison);
  if (!isa<arith::AddIOp, arith::SubIOp, arith::MulIOp>(op))
    return {};

  OffsetIndex lhs = OffsetIndex::get(op->getOperand(0));
  OffsetIndex rhs = OffsetIndex::get(op->getOperand(1));
  if (isa<arith::AddIOp>(op))
    return addOffset(op, create<arith::AddIOp>(op, lhs.base, rhs.base),
                     lhs.offset + rhs.offset);
  if (isa<arith::SubIOp>(op))
    return addOffset(op, create<arith::SubIOp>(op, lhs.base, rhs.base),
                     lhs.offset - rhs.offset);
  if (!lhs.base)
    std::swap(lhs, rhs);
  if (rhs.base)
    return {};
  return addOffset(op,
                   create<arith::MulIOp>(op, lhs.base, getIndex(rhs.offset)),
                   lhs.offset * rhs.offset);
}

/// Folds `op`, or finds an equal one before it.
SmallVector<Value> IndexSimplifier::merge(Operation *op) {
  auto replace = [&](SmallVector<Value> values) {
    op->replaceAllUsesWith(values);
    op->erase();
    return values;
  };
  SmallVector<Value> folded;
  if (succeeded(OpBuilder(op).tryFold(op, folded)) && !folded.empty())
    return replace(folded);
  for (OpOperand &operand : op->getOpOperands())
    if (auto constant = operand.get().getDefiningOp<arith::ConstantOp>())
      operand.set(getConstant(constant.getValue()));

  constexpr auto kFlags = OperationEquivalence::IgnoreLocations;
  auto &candidates = kept[OperationEquivalence::computeHash(
      op, OperationEquivalence::directHashValue,
      OperationEquivalence::ignoreHashValue, kFlags)];
  for (Operation *earlier : candidates)
    if (earlier->getParentRegion()->isAncestor(op->getParentRegion()) &&
        OperationEquivalence::isEquivalentTo(earlier, op, kFlags))
      return replace(earlier->getResults());
  candidates.push_back(op);
  return op->getResults();
}

SmallVector<Value> IndexSimplifier::simplify(Operation *op) {
  bool isStable =
      isMemoryEffectFree(op) || (hasNoStores && isa<memref::LoadOp>(op));
  if (!isStable || op->getNumResults() == 0 || matchPattern(op, m_Constant()))
    return op->getResults();
  Value normal = normalize(op);
  if (!normal)
    return merge(op);
  op->getResult(0).replaceAllUsesWith(normal);
  op->erase();
  return {normal};
}

void tx::simplifyIndices(Block &entry) {
  IndexSimplifier simplifier(entry, /*hasNoStores=*/false);
  entry.walk([&](Operation *op) {
    if (op->getNumRegions() == 0)
      simplifier.simplify(op);
  });
  IRRewriter rewriter(entry.getParentOp());
  tidyBody(rewriter, entry.getParentOp());
}

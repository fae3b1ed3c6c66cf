// Decides which tensors are copied as they cross the border of a region.

#include "Carried.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::bufferization;

static bool isLoop(Operation *op) { return isa<scf::ForOp, scf::WhileOp>(op); }

static bool isTensor(Value value) {
  return isa<RankedTensorType>(value.getType());
}

/// What a terminator passes on, without a condition.
static MutableArrayRef<OpOperand> getPassed(Operation *terminator) {
  return terminator->getOpOperands().drop_front(
      isa<scf::ConditionOp>(terminator));
}

static void copy(OpOperand &use) {
  OpBuilder builder(use.getOwner());
  use.set(AllocTensorOp::create(builder, use.getOwner()->getLoc(),
                                cast<RankedTensorType>(use.get().getType()),
                                ValueRange(), use.get()));
}

static void permuteOperands(MutableOperandRange operands,
                            ArrayRef<int64_t> order) {
  operands.assign(
      applyPermutation(llvm::to_vector(OperandRange(operands)), order));
}

static void permuteArguments(Block &block, ArrayRef<int64_t> order) {
  for (int64_t position : order) {
    BlockArgument old = block.getArgument(position);
    old.replaceAllUsesWith(block.addArgument(old.getType(), old.getLoc()));
  }
  block.eraseArguments(0, order.size());
}

/// Gives a tensor that one region passes on the same position in both. Only
/// then does the analysis follow it, and canonicalization shifts positions.
static void alignRegions(scf::WhileOp op) {
  llvm::SetVector<int64_t> before, after;
  auto pair = [](Block *block, llvm::SetVector<int64_t> &own,
                 llvm::SetVector<int64_t> &other) {
    for (auto [position, use] :
         llvm::enumerate(getPassed(block->getTerminator()))) {
      auto argument = dyn_cast<BlockArgument>(use.get());
      if (argument && argument.getOwner() == block && isTensor(argument) &&
          !own.contains(argument.getArgNumber()) &&
          other.insert(static_cast<int64_t>(position)))
        own.insert(argument.getArgNumber());
    }
  };
  pair(op.getBeforeBody(), before, after);
  pair(op.getAfterBody(), after, before);
  if (before == after)
    return;
  before.insert_range(llvm::seq<int64_t>(op.getNumOperands()));
  after.insert_range(llvm::seq<int64_t>(op.getNumResults()));

  permuteOperands(op.getInitsMutable(), before.getArrayRef());
  permuteOperands(op.getYieldOp().getResultsMutable(), before.getArrayRef());
  permuteArguments(*op.getBeforeBody(), before.getArrayRef());
  permuteOperands(op.getConditionOp().getArgsMutable(), after.getArrayRef());
  permuteArguments(*op.getAfterBody(), after.getArrayRef());

  OpBuilder builder(op);
  auto aligned = scf::WhileOp::create(builder, op.getLoc(),
                                      op.getAfterBody()->getArgumentTypes(),
                                      op.getInits());
  aligned.getBefore().takeBody(op.getBefore());
  aligned.getAfter().takeBody(op.getAfter());
  for (auto [old, result] : llvm::zip_equal(after, aligned.getResults()))
    op.getResult(old).replaceAllUsesWith(result);
  op.erase();
}

/// The use whose buffer `use` would see, after the reshapes and updates within
/// `scope`.
static OpOperand &findOrigin(OpOperand &use, Operation *scope) {
  OpOperand *origin = &use;
  while (Operation *op = origin->get().getDefiningOp()) {
    if (!scope->isProperAncestor(op))
      break;
    if (auto update = dyn_cast<DestinationStyleOpInterface>(op))
      origin = update.getTiedOpOperand(cast<OpResult>(origin->get()));
    else if (isa<tensor::CastOp, tensor::ExpandShapeOp,
                 tensor::CollapseShapeOp>(op) &&
             isTensor(op->getOperand(0)))
      origin = &op->getOpOperand(0);
    else
      break;
  }
  return *origin;
}

/// Where a branch puts a tensor from outside `loop` in place of a carried one,
/// it pays for the copy. Otherwise every iteration would.
static void copyInBranches(OpOperand &use, Operation *loop,
                           DenseSet<Value> &seen) {
  auto result = dyn_cast<OpResult>(findOrigin(use, loop).get());
  if (!result || !isa<scf::IfOp, scf::IndexSwitchOp>(result.getOwner()) ||
      !loop->isAncestor(result.getOwner()) || !seen.insert(result).second)
    return;
  for (Region &region : result.getOwner()->getRegions()) {
    OpOperand &yielded =
        region.front().getTerminator()->getOpOperand(result.getResultNumber());
    OpOperand &origin = findOrigin(yielded, loop);
    if (!loop->isAncestor(origin.get().getParentBlock()->getParentOp()))
      copy(origin);
    else
      copyInBranches(yielded, loop, seen);
  }
}

void tx::prepareCarriedTensors(ModuleOp module) {
  module.walk(alignRegions);
  DenseSet<Value> seen;
  module.walk([&](Operation *op) {
    if (!isa<scf::ForOp, scf::WhileOp, scf::YieldOp, scf::ConditionOp>(op))
      return;
    for (OpOperand &use : op->getOpOperands()) {
      if (!isTensor(use.get()))
        continue;
      // One strided operand would make the strides of all paths dynamic.
      if (findOrigin(use, module).get().getDefiningOp<tensor::ExtractSliceOp>())
        copy(use);
      else if (!isLoop(op) && isLoop(op->getParentOp()))
        copyInBranches(use, op->getParentOp(), seen);
    }
  });
}

/// Whether the buffer of `value` is made in `block`, or is that of `argument`.
static bool isOwnBuffer(Value value, Block &block, Value argument,
                        const OneShotAnalysisState &analysis) {
  bool isOwn = true;
  analysis.applyOnAliases(value, [&](Value alias) {
    Operation *definer = alias.getDefiningOp();
    if (!definer)
      definer = alias.getParentBlock()->getParentOp();
    isOwn &= alias == argument || (block.findAncestorOpInBlock(*definer) &&
                                   analysis.isWritable(alias));
  });
  return isOwn;
}

static void findSharedYields(Block &block, const OneShotAnalysisState &analysis,
                             SmallVectorImpl<OpOperand *> &shared) {
  ValueRange arguments =
      block.getArguments().drop_front(isa<scf::ForOp>(block.getParentOp()));
  SmallVector<Value> kept;
  for (auto [position, use] :
       llvm::enumerate(getPassed(block.getTerminator()))) {
    Value value = use.get();
    if (!isTensor(value))
      continue;
    // The analysis ties a loop's result to the operand of its position and
    // type.
    bool isTied = position < arguments.size() &&
                  arguments[position].getType() == value.getType();
    auto overlaps = [&](Value other) {
      return analysis.areAliasingBufferizedValues(value, other);
    };
    if (isOwnBuffer(value, block, isTied ? arguments[position] : Value(),
                    analysis) &&
        llvm::none_of(kept, overlaps))
      kept.push_back(value);
    else
      shared.push_back(&use);
  }
}

/// Upstream would search the paths to a yielded tensor for its layout. That
/// takes exponential time, and gives dynamic strides at a `tensor.empty`.
static void declareDense(Operation *terminator) {
  ImplicitLocOpBuilder b(terminator->getLoc(), terminator);
  for (OpOperand &use : terminator->getOpOperands()) {
    auto type = dyn_cast<RankedTensorType>(use.get().getType());
    if (!type)
      continue;
    Value buffer = ToBufferOp::create(
        b, MemRefType::get(type.getShape(), type.getElementType()), use.get());
    use.set(ToTensorOp::create(b, type, buffer));
  }
}

LogicalResult tx::insertCopies(ModuleOp module,
                               const OneShotAnalysisState &analysis,
                               const BufferizationState &state) {
  SmallVector<BufferizableOpInterface> ops;
  SmallVector<OpOperand *> shared;
  module.walk([&](Operation *op) {
    if (auto bufferizable = analysis.getOptions().dynCastBufferizableOp(op))
      ops.push_back(bufferizable);
    if (isLoop(op))
      for (Region &region : op->getRegions())
        findSharedYields(region.front(), analysis, shared);
  });
  IRRewriter rewriter(module.getContext());
  for (BufferizableOpInterface op : ops) {
    rewriter.setInsertionPoint(op);
    if (failed(isLoop(op) ? op.resolveTensorOpOperandConflicts(rewriter,
                                                               analysis, state)
                          : op.resolveConflicts(rewriter, analysis, state)))
      return failure();
  }
  for (OpOperand *use : shared)
    copy(*use);
  for (Operation *op : ops)
    if (isa<scf::YieldOp, scf::ConditionOp>(op))
      declareDense(op);
  return success();
}

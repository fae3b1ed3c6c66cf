// Finds the reads through which a producer can be fused.

#include "Codegen/Common/Kernel.h"
#include "Fusion.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::tx;

static bool isView(Operation *op) {
  return isa_and_nonnull<tensor::CastOp, tensor::ExtractSliceOp,
                         tensor::ExpandShapeOp, tensor::CollapseShapeOp>(op);
}

/// Lowers `first` to the first op after `point` that may overwrite `tensor`.
static void findUpdate(Value tensor, Operation *point, Operation *&first) {
  for (OpOperand &use : tensor.getUses()) {
    Operation *user = use.getOwner();
    if (isView(user)) {
      findUpdate(user->getResult(0), point, first);
      continue;
    }
    auto update = dyn_cast<DestinationStyleOpInterface>(user);
    if (update ? !update.isDpsInit(&use)
               : !isa<LoopLikeOpInterface, scf::YieldOp>(user))
      continue;
    Operation *op = point->getBlock()->findAncestorOpInBlock(*user);
    if (op && point->isBeforeInBlock(op) && op->isBeforeInBlock(first))
      first = op;
  }
}

/// The last op of its block that may read in place of `op`.
static Operation *findLastReader(Operation *op) {
  Operation *last = &op->getBlock()->back();
  if (!op->getParentOfType<LoopLikeOpInterface>())
    return last;
  op->walk([&](Operation *reader) {
    if (!isView(reader) && !isa<tensor::ExtractOp>(reader))
      return;
    Value tensor = reader->getOperand(0);
    while (isView(tensor.getDefiningOp()))
      tensor = tensor.getDefiningOp()->getOperand(0);
    findUpdate(tensor, op, last);
  });
  return last;
}

linalg::GenericOp tx::getKernelOf(Operation *op) {
  return op->getParentOfType<linalg::GenericOp>();
}

SmallVector<tensor::ExtractOp> tx::getKernelReads(Operation *op) {
  Operation *last = findLastReader(op);
  SmallVector<tensor::ExtractOp> reads;
  for (Operation *user : op->getUsers()) {
    auto read = dyn_cast<tensor::ExtractOp>(user);
    Operation *kernel = read ? getKernelOf(read) : nullptr;
    if (kernel && kernel->getBlock() == op->getBlock() && isKernel(kernel) &&
        !last->isBeforeInBlock(kernel))
      reads.push_back(read);
  }
  return reads;
}

SmallVector<Evaluation> tx::getEvaluations(Operation *producer,
                                           Operation *consumer) {
  SmallVector<Evaluation> evaluations;
  consumer->walk([&](tensor::ExtractOp read) {
    if (read.getTensor().getDefiningOp() != producer)
      return;
    auto *same = llvm::find_if(evaluations, [&](Evaluation &other) {
      return other.front()->getBlock() == read->getBlock() &&
             llvm::equal(other.front().getIndices(), read.getIndices());
    });
    if (same == evaluations.end())
      evaluations.push_back({read});
    else
      same->push_back(read);
  });
  return evaluations;
}

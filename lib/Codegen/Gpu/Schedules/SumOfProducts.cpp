// Finds the matrices in a kernel's sum of products.

#include "SumOfProducts.h"

#include "Codegen/Common/Access.h"
#include "Codegen/Common/Kernel.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"

#include <algorithm>

using namespace mlir;
using namespace mlir::tx;

using Factor = SumOfProducts::Factor;

/// Fills in `ops`, and all the loops longer than 1 on which they depend. Fails
/// if they need the total.
static LogicalResult trace(linalg::GenericOp kernel, scf::ForOp loop,
                           Factor &factor) {
  DenseSet<Value> needed{factor.value};
  llvm::SmallBitVector moves(kernel.getNumLoops());
  for (Block *block : {loop.getBody(), kernel.getBody()}) {
    for (Operation &op : llvm::reverse(*block)) {
      if (llvm::none_of(op.getResults(),
                        [&](Value result) { return needed.contains(result); }))
        continue;
      factor.ops.push_back(&op);
      op.walk([&](Operation *inner) {
        needed.insert_range(inner->getOperands());
        if (auto index = dyn_cast<linalg::IndexOp>(inner))
          moves.set(index.getDim());
      });
    }
  }
  std::ranges::reverse(factor.ops);
  for (size_t moving : moves.set_bits())
    if (getLoopSizes(kernel)[moving] != 1)
      factor.loops.push_back(moving);
  return failure(needed.contains(loop.getRegionIterArg(0)));
}

std::optional<SumOfProducts> tx::matchSumOfProducts(linalg::GenericOp kernel,
                                                    scf::ForOp loop) {
  if (loop.getNumResults() != 1 || !isZeroInteger(loop.getLowerBound()) ||
      !isOneInteger(loop.getStep()) ||
      !matchPattern(loop.getInitArgs()[0], m_Constant()))
    return std::nullopt;
  Value total = loop.getRegionIterArg(0);
  Operation *add = loop.getYieldedValues()[0].getDefiningOp();
  if (!isa_and_nonnull<arith::AddFOp, arith::AddIOp>(add) ||
      !llvm::is_contained(add->getOperands(), total))
    return std::nullopt;
  Operation *multiply =
      add->getOperand(add->getOperand(0) == total).getDefiningOp();
  if (!isa_and_nonnull<arith::MulFOp, arith::MulIOp>(multiply))
    return std::nullopt;

  Factor rows{multiply->getOperand(0), {}, {}};
  Factor columns{multiply->getOperand(1), {}, {}};
  Factor end{loop.getUpperBound(), {}, {}};
  for (Factor *factor : {&rows, &columns, &end})
    if (failed(trace(kernel, loop, *factor)))
      return std::nullopt;
  SmallVector<size_t> batch = end.loops;
  std::ranges::set_intersection(rows.loops, columns.loops,
                                std::back_inserter(batch));
  for (size_t shared : batch) {
    llvm::erase(rows.loops, shared);
    llvm::erase(columns.loops, shared);
  }
  if (rows.loops.empty() || columns.loops.empty())
    return std::nullopt;
  if (rows.loops.back() > columns.loops.back())
    std::swap(rows, columns);
  return SumOfProducts{
      loop, add, multiply, std::move(rows), std::move(columns), std::move(end)};
}

bool tx::liesAlongSide(linalg::GenericOp kernel, const Factor &factor) {
  AccessAnalysis along(*kernel.getBody(),
                       getDirection(kernel.getNumLoops(), factor.loops.back()));
  auto visit = [&](memref::LoadOp load) {
    return isShuffled(along.getStride(load.getMemRefType(), load.getIndices()))
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  return llvm::any_of(factor.ops, [&](Operation *op) {
    return op->walk(visit).wasInterrupted();
  });
}

// The ranges of the integers in a device function. Upstream's data-flow
// analysis cannot be told about the host's values, but its rules serve.

#include "IndexRanges.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::tx;

/// Leaves room for each thread to number a few items of work.
constexpr int64_t kMaxNarrowThreads = 1 << 28;

static ConstantIntRanges makeRangeUpTo(int64_t max) {
  return ConstantIntRanges::fromSigned(APInt(64, 0),
                                       APInt(64, std::max<int64_t>(max, 0)));
}

/// Whether the range of the result follows from those of integer operands. The
/// host's ops are opaque, but for one that counts the parts of a size.
static bool hasInferredRange(DeviceBody &body, Value value) {
  Operation *op = value.getDefiningOp();
  if (!isa_and_nonnull<InferIntRangeInterface>(op) ||
      !isa<arith::ArithDialect>(op->getDialect()) ||
      !llvm::all_of(op->getOperandTypes(),
                    [](Type type) { return type.isIntOrIndex(); }))
    return false;
  return !body.isFromHost(value) || isa<arith::ConstantOp>(op) ||
         (isa<arith::DivUIOp>(op) && getConstantIntValue(op->getOperand(1)));
}

/// Only `KernelBuilder` uses the block's position in its grid, to add it to the
/// first block of that grid.
static bool isBlockNumber(Value value) {
  auto sum = value.getDefiningOp<arith::AddIOp>();
  return sum && sum.getRhs().getDefiningOp<gpu::BlockIdOp>();
}

/// The loop whose counter `value` is, or null. Upstream's function also gives
/// the loop of a carried value.
static scf::ForOp getCountedLoop(Value value) {
  scf::ForOp loop = scf::getForInductionVarOwner(value);
  return loop && loop.getInductionVar() == value ? loop : nullptr;
}

static int64_t getBlockThreads(DeviceBody &body) {
  return body.function.getKnownBlockSize()->front();
}

IndexRanges::IndexRanges(DeviceBody &body, Value blocks)
    : body(body), blocks(blocks),
      maxBlocks(getConstantIntValue(blocks).value_or(kMaxNarrowThreads /
                                                     getBlockThreads(body))) {
  // In the order of the program, so that `get` does not recurse deeply.
  body.function.walk([&](Operation *op) {
    for (Value result : op->getResults())
      if (result.getType().isIntOrIndex())
        get(result);
  });
}

void IndexRanges::infer(Operation *op) {
  SmallVector<ConstantIntRanges> operands;
  for (Value operand : op->getOperands())
    operands.push_back(get(operand));
  cast<InferIntRangeInterface>(op).inferResultRanges(
      operands, [&](Value result, const ConstantIntRanges &range) {
        ranges.try_emplace(result, range);
      });
}

/// What both sides yield, if `value` is the result of a branch.
static SmallVector<Value, 2> getYieldedSides(Value value) {
  auto branch = value.getDefiningOp<scf::IfOp>();
  if (!branch)
    return {};
  unsigned position = cast<OpResult>(value).getResultNumber();
  return {branch.thenYield().getOperand(position),
          branch.elseYield().getOperand(position)};
}

ConstantIntRanges IndexRanges::get(Value value) {
  if (auto found = ranges.find(value); found != ranges.end())
    return found->second;
  auto range = ConstantIntRanges::maxRange(
      ConstantIntRanges::getStorageBitwidth(value.getType()));
  scf::ForOp loop = getCountedLoop(value);
  if (isBlockNumber(value)) {
    range = makeRangeUpTo(maxBlocks - 1);
  } else if (hasInferredRange(body, value)) {
    infer(value.getDefiningOp());
  } else if (body.isFromHost(value)) {
    if (value.getType().isIndex())
      range = makeRangeUpTo(kMaxHostIndex);
  } else if (value.getDefiningOp<gpu::ThreadIdOp>()) {
    range = makeRangeUpTo(getBlockThreads(body) - 1);
  } else if (loop && !loop.getUnsignedCmp()) {
    APInt least = get(loop.getLowerBound()).smin();
    APInt end = get(loop.getUpperBound()).smax();
    range =
        ConstantIntRanges::fromSigned(least, end.sgt(least) ? end - 1 : least);
  } else if (SmallVector<Value, 2> sides = getYieldedSides(value);
             !sides.empty()) {
    range = get(sides[0]).rangeUnion(get(sides[1]));
  }
  return ranges.try_emplace(value, range).first->second;
}

void IndexRanges::assumeAtMost(Value value, int64_t limit) {
  ImplicitLocOpBuilder &b = body.host;
  body.assume(
      b.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::ule, value,
                                    arith::ConstantIndexOp::create(b, limit)));
}

void IndexRanges::relyOn(Value root) {
  SmallVector<Value> pending{root};
  while (!pending.empty()) {
    Value value = pending.pop_back_val();
    if (!reliable.insert(value).second)
      continue;
    if (isBlockNumber(value)) {
      assumeAtMost(blocks, maxBlocks);
    } else if (hasInferredRange(body, value)) {
      llvm::append_range(pending, value.getDefiningOp()->getOperands());
    } else if (body.isFromHost(value)) {
      if (value.getType().isIndex())
        assumeAtMost(value, kMaxHostIndex);
    } else if (scf::ForOp loop = getCountedLoop(value)) {
      pending.append({loop.getLowerBound(), loop.getUpperBound()});
    } else {
      pending.append(getYieldedSides(value));
    }
  }
}

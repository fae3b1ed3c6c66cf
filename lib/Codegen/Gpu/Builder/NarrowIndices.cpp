// Computes indices with 32 bits. Sums and products are right in their low bits
// whatever their size, and an address in a small buffer has no others. Any
// other op is narrowed only if the ranges of its operands allow it.

#include "Codegen/Common/BufferSizes.h"
#include "DeviceBody.h"
#include "IndexRanges.h"
#include "IndexSimplifier.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::tx;

namespace {
/// `n / divisor` is `(mulhi(n, multiplier) + n) >> shift` for n below 2^31.
struct Reciprocal {
  Value multiplier;
  Value shift;
};

class IndexNarrower {
public:
  IndexNarrower(DeviceBody &body, Value blocks)
      : body(body), ranges(body, blocks), i32(body.host.getI32Type()) {}

  void run();

private:
  bool fits(Value value, int64_t least = -INT32_MAX, int64_t most = INT32_MAX);
  bool canNarrow(Operation *op);
  bool assumeSmall(Value buffer);

  Value getLowBits(Value value);
  Value computeLowBits(Value value);
  Value divide(ImplicitLocOpBuilder &b, Operation *op);
  void narrowOp(Operation *op);
  void narrowLoop(scf::ForOp loop);
  void narrowAddress(Operation *op, ElementAccess access);

  DeviceBody &body;
  IndexRanges ranges;
  Type i32;
  /// Whose operands are not negative.
  DenseSet<Operation *> divisions;
  DenseMap<Value, bool> smallBuffers;
  DenseMap<Value, Value> lowBits;
  DenseMap<Value, Reciprocal> reciprocals;
};
} // namespace

static bool isWideInteger(Value value) {
  return value.getType().isIndex() || value.getType().isSignlessInteger(64);
}

static Value castInteger(ImplicitLocOpBuilder &b, Value value, Type type) {
  return getValueOrCreateCastToIndexLike(b, b.getLoc(), type, value);
}

/// `op` on other operands, without what it says about overflow.
static Value rebuildAs(ImplicitLocOpBuilder &b, Operation *op,
                       ValueRange operands, Type type) {
  if (auto comparison = dyn_cast<arith::CmpIOp>(op))
    return arith::CmpIOp::create(b, comparison.getPredicate(), operands[0],
                                 operands[1]);
  return b.create(OperationState(b.getLoc(), op->getName(), operands, type))
      ->getResult(0);
}

bool IndexNarrower::fits(Value value, int64_t least, int64_t most) {
  ConstantIntRanges range = ranges.get(value);
  return range.smin().getSExtValue() >= least &&
         range.smax().getSExtValue() <= most;
}

/// Whether `op` looks at the high bits of its operands, but need not.
bool IndexNarrower::canNarrow(Operation *op) {
  if (op->getNumOperands() == 0 || !isWideInteger(op->getOperand(0)))
    return false;
  auto allFit = [&](int64_t least) {
    return llvm::all_of(op->getOperands(),
                        [&](Value operand) { return fits(operand, least); });
  };
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return !loop.getUnsignedCmp() && fits(loop.getLowerBound()) &&
           fits(loop.getUpperBound(), -INT32_MAX, kMaxHostIndex + 1) &&
           fits(loop.getStep(), 0, kMaxHostIndex);
  if (isa<arith::DivUIOp, arith::RemUIOp, arith::DivSIOp, arith::RemSIOp,
          arith::FloorDivSIOp>(op) &&
      allFit(0))
    return divisions.insert(op).second;
  if (isa<arith::ShRUIOp, arith::ShRSIOp>(op))
    return allFit(0) && fits(op->getOperand(1), 0, 31);
  if (isa<arith::UIToFPOp>(op))
    return allFit(0);
  return isa<arith::CmpIOp, arith::MinSIOp, arith::MaxSIOp, arith::MinUIOp,
             arith::MaxUIOp, arith::DivSIOp, arith::RemSIOp,
             arith::FloorDivSIOp, arith::SIToFPOp>(op) &&
         allFit(-INT32_MAX);
}

/// Fails only for a buffer that is known to be large.
bool IndexNarrower::assumeSmall(Value buffer) {
  if (!body.isFromHost(buffer))
    return isa<BlockArgument>(buffer);
  auto [entry, isNew] = smallBuffers.try_emplace(buffer);
  if (isNew) {
    ImplicitLocOpBuilder &b = body.host;
    Value size = getBufferSizes(b, buffer).front();
    Value isSmall = b.createOrFold<arith::CmpIOp>(
        arith::CmpIPredicate::ule, size,
        arith::ConstantIndexOp::create(b, INT32_MAX));
    entry->second = !isZeroInteger(isSmall);
    if (entry->second)
      body.assume(isSmall);
  }
  return entry->second;
}

Value IndexNarrower::computeLowBits(Value value) {
  ImplicitLocOpBuilder b(value.getLoc(), value.getContext());
  if (body.isFromHost(value))
    b.setInsertionPointToStart(&body.function.front());
  else
    b.setInsertionPointAfterValue(value);
  if (std::optional<int64_t> constant = getConstantIntValue(value))
    return arith::ConstantIntOp::create(b, static_cast<int32_t>(*constant), 32);
  Operation *op = body.isFromHost(value) ? nullptr : value.getDefiningOp();
  if (isa_and_nonnull<arith::IndexCastOp, arith::ExtSIOp>(op))
    return castInteger(b, getLowBits(op->getOperand(0)), i32);
  if (isa_and_nonnull<arith::IndexCastUIOp, arith::ExtUIOp>(op))
    return convertScalarToDtype(b, b.getLoc(), getLowBits(op->getOperand(0)),
                                i32, /*isUnsignedCast=*/true);
  if (!isa_and_nonnull<arith::AddIOp, arith::SubIOp, arith::MulIOp,
                       arith::AndIOp, arith::OrIOp, arith::XOrIOp,
                       arith::SelectOp>(op))
    return castInteger(b, value, i32);
  SmallVector<Value> operands;
  for (Value operand : op->getOperands())
    operands.push_back(getLowBits(operand));
  return rebuildAs(b, op, operands, i32);
}

/// A value that is not wide stays as it is.
Value IndexNarrower::getLowBits(Value value) {
  if (!isWideInteger(value))
    return value;
  if (Value known = lowBits.lookup(value))
    return known;
  Value low = computeLowBits(value);
  return lowBits[value] = low;
}

/// Granlund and Montgomery's, for a divisor of up to 31 bits.
static Reciprocal computeReciprocal(ImplicitLocOpBuilder &b, Value divisor) {
  auto constant = [&](int64_t value) -> Value {
    return arith::ConstantIntOp::create(b, value, 64);
  };
  Value one = constant(1);
  // The host gets here with any divisor, even if it then launches nothing.
  divisor =
      arith::MaxUIOp::create(b, castInteger(b, divisor, one.getType()), one);
  divisor = arith::MinUIOp::create(b, divisor, constant(INT32_MAX));
  Value zeros = math::CountLeadingZerosOp::create(
      b, arith::SubIOp::create(b, divisor, one));
  Value shift = arith::SubIOp::create(b, constant(64), zeros);
  Value excess =
      arith::SubIOp::create(b, arith::ShLIOp::create(b, one, shift), divisor);
  Value fraction = arith::DivUIOp::create(
      b, arith::ShLIOp::create(b, excess, constant(32)), divisor);
  Value multiplier = arith::AddIOp::create(b, fraction, one);
  return {castInteger(b, multiplier, b.getI32Type()),
          castInteger(b, shift, b.getI32Type())};
}

Value IndexNarrower::divide(ImplicitLocOpBuilder &b, Operation *op) {
  Value dividend = getLowBits(op->getOperand(0));
  Value divisor = getLowBits(op->getOperand(1));
  Reciprocal &reciprocal = reciprocals[divisor];
  // The device's compiler knows what to do with a constant.
  if (!reciprocal.shift && !getConstantIntValue(divisor))
    if (Value onHost = body.computeOnHost(op->getOperand(1)))
      reciprocal = computeReciprocal(body.host, onHost);

  Value quotient;
  if (reciprocal.shift) {
    Value high =
        arith::MulUIExtendedOp::create(b, dividend, reciprocal.multiplier)
            .getHigh();
    quotient = arith::ShRUIOp::create(
        b, arith::AddIOp::create(b, high, dividend), reciprocal.shift);
  } else {
    quotient = arith::DivUIOp::create(b, dividend, divisor);
  }
  if (!isa<arith::RemUIOp, arith::RemSIOp>(op))
    return quotient;
  return arith::SubIOp::create(b, dividend,
                               arith::MulIOp::create(b, quotient, divisor));
}

void IndexNarrower::narrowOp(Operation *op) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  Value result = op->getResult(0);
  bool isWide = isWideInteger(result);
  Value narrow;
  if (divisions.contains(op)) {
    narrow = divide(b, op);
  } else {
    SmallVector<Value> operands;
    for (Value operand : op->getOperands())
      operands.push_back(getLowBits(operand));
    narrow = rebuildAs(b, op, operands, isWide ? i32 : result.getType());
  }
  result.replaceAllUsesWith(isWide ? castInteger(b, narrow, result.getType())
                                   : narrow);
}

void IndexNarrower::narrowLoop(scf::ForOp loop) {
  for (OpOperand &bound :
       loop->getOpOperands().take_front(loop.getNumControlOperands()))
    bound.set(getLowBits(bound.get()));
  Value counter = loop.getInductionVar();
  Type type = counter.getType();
  counter.setType(i32);
  auto b = ImplicitLocOpBuilder::atBlockBegin(loop.getLoc(), loop.getBody());
  Value wide = castInteger(b, counter, type);
  counter.replaceAllUsesExcept(wide, wide.getDefiningOp());
}

/// A constant stays outside, where it becomes part of the instruction. What is
/// left is then less than the address, and may be negative.
void IndexNarrower::narrowAddress(Operation *op, ElementAccess access) {
  Value address = access.indices[0].get();
  auto [base, offset] = OffsetIndex::get(address);
  if (!base)
    return;
  ImplicitLocOpBuilder b(op->getLoc(), op);
  bool splits = offset > 0 && offset <= INT32_MAX;
  address =
      castInteger(b, getLowBits(splits ? base : address), b.getIndexType());
  if (splits)
    address = arith::AddIOp::create(b, address,
                                    arith::ConstantIndexOp::create(b, offset));
  access.indices.assign(address);
}

static bool truncatesToWord(Operation *op) {
  return isa<arith::IndexCastOp, arith::IndexCastUIOp, arith::TruncIOp>(op) &&
         isWideInteger(op->getOperand(0)) && !isWideInteger(op->getResult(0)) &&
         op->getResult(0).getType().isInteger(32);
}

void IndexNarrower::run() {
  // The ranges are those of the function as it was.
  SmallVector<Operation *> ops;
  body.function.walk<WalkOrder::PreOrder>([&](Operation *op) {
    std::optional<ElementAccess> access = ElementAccess::get(op);
    if (access ? assumeSmall(access->buffer.get()) : truncatesToWord(op))
      return ops.push_back(op);
    if (!canNarrow(op))
      return;
    ops.push_back(op);
    auto loop = dyn_cast<scf::ForOp>(op);
    for (Value operand :
         op->getOperands().drop_back(loop ? loop.getNumRegionIterArgs() : 0))
      ranges.relyOn(operand);
  });
  for (Operation *op : ops) {
    if (std::optional<ElementAccess> access = ElementAccess::get(op))
      narrowAddress(op, *access);
    else if (auto loop = dyn_cast<scf::ForOp>(op))
      narrowLoop(loop);
    else if (truncatesToWord(op))
      op->getResult(0).replaceAllUsesWith(getLowBits(op->getOperand(0)));
    else
      narrowOp(op);
  }
}

void tx::narrowIndices(DeviceBody &body, Value blocks) {
  IndexNarrower(body, blocks).run();
}

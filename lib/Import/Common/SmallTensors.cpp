// Evaluates ops on small tensors whose entries are constants or scalar values.

#include "tensor-opt/Import/Common/SmallTensors.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"
#include "tensor-opt/Dialect/Tx/IR/Constants.h"
#include "tensor-opt/Import/Common/Compositions.h"
#include "llvm/ADT/TypeSwitch.h"

#include <numeric>

using namespace mlir;
using namespace mlir::tx;

using Entries = SmallVector<OpFoldResult>;

/// Enough for two amounts on each axis. Larger constants are left to folders.
static constexpr int64_t kMaxEntries = 2 * kMaxImportedRank;

static RankedTensorType getType(Value tensor) {
  return cast<RankedTensorType>(tensor.getType());
}

/// Scalars count as small.
static bool isSmall(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return !type ||
         (type.hasStaticShape() && type.getNumElements() <= kMaxEntries);
}

static bool isConstant(Value value) {
  return matchPattern(value, m_Constant());
}

static bool isFromElements(Value value) {
  return isa_and_present<tensor::FromElementsOp>(value.getDefiningOp());
}

static Entries readEntries(GraphBuilder &b, Value tensor) {
  DenseElementsAttr constant;
  if (matchPattern(tensor, m_Constant(&constant)))
    return llvm::to_vector_of<OpFoldResult>(constant.getValues<Attribute>());
  if (auto elements = tensor.getDefiningOp<tensor::FromElementsOp>())
    return getAsOpFoldResult(elements.getElements());

  RankedTensorType type = getType(tensor);
  Entries entries;
  if (type.getNumElements() == 0)
    return entries;
  SmallVector<int64_t> strides = computeStrides(type.getShape());
  for (int64_t position : llvm::seq(type.getNumElements())) {
    SmallVector<Value> indices =
        llvm::map_to_vector(delinearize(position, strides), [&](int64_t i) {
          return b.getSizeBuilder().materialize(Size(i));
        });
    entries.push_back(
        tensor::ExtractOp::create(b.getOpBuilder(), b.getLoc(), tensor, indices)
            .getResult());
  }
  return entries;
}

Entries tx::getEntries(GraphBuilder &b, Value tensor) {
  if (b.hasFailed())
    return {};
  // Exporters join the constant and the run-time parts of a list.
  auto concat = tensor.getDefiningOp<ConcatOp>();
  if (!concat || getRank(tensor) != 1)
    return readEntries(b, tensor);
  Entries entries;
  for (Value part : concat.getInputs())
    llvm::append_range(entries, readEntries(b, part));
  return entries;
}

Value tx::materializeEntry(GraphBuilder &b, OpFoldResult entry) {
  if (auto value = dyn_cast<Value>(entry))
    return value;
  return arith::ConstantOp::create(b.getOpBuilder(), b.getLoc(),
                                   cast<TypedAttr>(cast<Attribute>(entry)));
}

static Size toSize(GraphBuilder &b, OpFoldResult entry) {
  auto value = dyn_cast<Value>(entry);
  if (!value)
    return b.getSizeBuilder().get(entry);
  if (auto source = value.getDefiningOp<arith::IndexCastOp>())
    return b.getSizeTable().getLeader(b.getSizeBuilder().get(source.getIn()));
  OpBuilder &builder = b.getOpBuilder();
  Value index = arith::IndexCastOp::create(builder, b.getLoc(),
                                           builder.getIndexType(), value);
  return b.getSizeTable().getLeader(b.getSizeBuilder().get(index));
}

static Condition toCondition(GraphBuilder &b, OpFoldResult entry) {
  if (auto value = dyn_cast<Value>(entry))
    return {b.getSizeBuilder(), value};
  return !isZeroInteger(entry);
}

static OpFoldResult sizeToEntry(GraphBuilder &b, Size size, Type type) {
  if (std::optional<int64_t> constant = size.getConstant())
    return IntegerAttr::get(type, APInt(64, *constant, /*isSigned=*/true)
                                      .trunc(type.getIntOrFloatBitWidth()));
  OpBuilder &builder = b.getOpBuilder();
  Value wide = arith::IndexCastOp::create(
      builder, b.getLoc(), builder.getI64Type(), size.getValue());
  if (wide.getType() == type)
    return wide;
  // Upstream cancels a narrowing `index_cast` against a widening one.
  return arith::TruncIOp::create(builder, b.getLoc(), type, wide).getResult();
}

OpFoldResult tx::toEntry(GraphBuilder &b, Condition condition) {
  if (std::optional<bool> constant = condition.getConstant())
    return b.getOpBuilder().getBoolAttr(*constant);
  return condition.getValue();
}

static Value fromEntries(GraphBuilder &b, ArrayRef<OpFoldResult> entries,
                         RankedTensorType type) {
  if (llvm::all_of(entries, llvm::IsaPred<Attribute>))
    return b.create<ConstantOp>(
        type, DenseElementsAttr::get(
                  type, llvm::map_to_vector(entries, llvm::CastTo<Attribute>)));
  SmallVector<Value> values = llvm::map_to_vector(
      entries, [&](OpFoldResult entry) { return materializeEntry(b, entry); });
  return tensor::FromElementsOp::create(b.getOpBuilder(), b.getLoc(), type,
                                        values);
}

Shape tx::getSizeEntries(GraphBuilder &b, Value tensor) {
  return llvm::map_to_vector<4>(getEntries(b, tensor), [&](OpFoldResult entry) {
    return toSize(b, entry);
  });
}

Size tx::getSize(GraphBuilder &b, Value tensor) {
  Value size = castTo(b, tensor, b.getOpBuilder().getI64Type());
  return size ? getSizeEntries(b, size).front() : Size();
}

Condition tx::getCondition(GraphBuilder &b, Value tensor) {
  return b.hasFailed() ? Condition()
                       : toCondition(b, getEntries(b, tensor).front());
}

Value tx::getScalarTensor(GraphBuilder &b, OpFoldResult entry) {
  Type type = materializeEntry(b, entry).getType();
  return fromEntries(b, entry, RankedTensorType::get({}, type));
}

Value tx::getSizeTensor(GraphBuilder &b, ArrayRef<Size> entries,
                        ArrayRef<int64_t> shape) {
  Type i64 = b.getOpBuilder().getI64Type();
  return fromEntries(
      b,
      llvm::map_to_vector(entries,
                          [&](Size size) { return sizeToEntry(b, size, i64); }),
      RankedTensorType::get(shape, i64));
}

/// Runs `op` on the reference: on `leading`, then on its remaining operands,
/// which are constants.
static std::optional<Tensor> runReference(GraphBuilder &b, Operation *op,
                                          SmallVector<Tensor> leading = {}) {
  auto run = [&]() -> llvm::Expected<Tensor> {
    for (Value operand : op->getOperands().drop_front(leading.size())) {
      Attribute constant;
      matchPattern(operand, m_Constant(&constant));
      llvm::Expected<Tensor> tensor = toTensor(constant);
      if (!tensor)
        return tensor.takeError();
      leading.push_back(*tensor);
    }
    return cast<EvaluateOpInterface>(op).evaluate(leading);
  };
  llvm::Expected<Tensor> result = run();
  if (result)
    return *result;
  b.fail(llvm::toString(result.takeError()));
  return std::nullopt;
}

/// An op that only moves elements is run on the positions of its operands'
/// entries, which tells where each one lands.
static Value evaluateMove(GraphBuilder &b, Operation *op) {
  size_t numMoved = isa<ConcatOp>(op) ? op->getNumOperands() : 1;
  if (!llvm::all_of(op->getOperands().drop_front(numMoved), isConstant))
    return {};
  Entries pool;
  SmallVector<Tensor> positions;
  for (Value operand : op->getOperands().take_front(numMoved)) {
    positions.push_back(llvm::cantFail(
        Tensor::allocate(ElementType::I64, getType(operand).getShape())));
    MutableArrayRef<int64_t> ids = positions.back().getElements<int64_t>();
    std::iota(ids.begin(), ids.end(), pool.size());
    llvm::append_range(pool, getEntries(b, operand));
  }
  std::optional<Tensor> moved = runReference(b, op, positions);
  if (!moved)
    return {};
  return fromEntries(b,
                     llvm::map_to_vector(moved->getElements<int64_t>(),
                                         [&](int64_t id) { return pool[id]; }),
                     getType(op->getResult(0)));
}

static Condition compareSizes(SizeTable &table, Predicate predicate, Size lhs,
                              Size rhs) {
  // Exporters test sizes against -1, which the sign decides.
  if (table.isNonNegative(lhs) && rhs.getConstant().value_or(0) < 0)
    lhs = 0;
  switch (predicate) {
  case Predicate::Eq:
    return lhs == rhs;
  case Predicate::Ne:
    return lhs != rhs;
  case Predicate::Lt:
    return lhs < rhs;
  case Predicate::Le:
    return lhs <= rhs;
  case Predicate::Gt:
    return lhs > rhs;
  case Predicate::Ge:
    return lhs >= rhs;
  }
  llvm_unreachable("unknown predicate");
}

/// `x` and `y` are the first and the last operand. Gives nothing for an op
/// that has no form on sizes, or that could fail.
static std::optional<Size> computeSize(SizeTable &table, Operation *op, Size x,
                                       Size y) {
  bool isNatural = table.isNonNegative(x) && y.getConstant().value_or(0) > 0;
  return llvm::TypeSwitch<Operation *, std::optional<Size>>(op)
      .Case([&](CastOp) { return x; })
      .Case([&](NegOp) { return -x; })
      .Case([&](AbsOp) { return max(x, -x); })
      .Case([&](AddOp) { return x + y; })
      .Case([&](SubOp) { return x - y; })
      .Case([&](MulOp) { return x * y; })
      .Case([&](MinOp) { return min(x, y); })
      .Case([&](MaxOp) { return max(x, y); })
      .Case<DivOp, FloorDivOp>([&](Operation *) {
        return isNatural ? std::optional(x / y) : std::nullopt;
      })
      .Case<RemOp, ModOp>([&](Operation *) {
        return isNatural ? std::optional(x % y) : std::nullopt;
      })
      .Default(std::nullopt);
}

/// One entry of an elementwise op's result, or null.
static OpFoldResult computeEntry(GraphBuilder &b, Operation *op,
                                 ArrayRef<OpFoldResult> operands) {
  auto holdsSizes = [](Value tensor) {
    Type type = getElementTypeOrSelf(tensor);
    return type.isSignlessInteger(32) || type.isSignlessInteger(64);
  };
  if (!holdsSizes(op->getOperands().back()))
    return {};
  Value result = op->getResult(0);
  Type type = getElementTypeOrSelf(result);
  Size last = toSize(b, operands.back());
  if (isa<SelectOp>(op))
    return sizeToEntry(
        b, select(toCondition(b, operands[0]), toSize(b, operands[1]), last),
        type);
  Size first = toSize(b, operands.front());
  if (auto compare = dyn_cast<CompareOp>(op))
    return toEntry(
        b, compareSizes(b.getSizeTable(), compare.getPredicate(), first, last));
  std::optional<Size> size = computeSize(b.getSizeTable(), op, first, last);
  return size && holdsSizes(result) ? sizeToEntry(b, *size, type)
                                    : OpFoldResult();
}

static Value evaluateElementwise(GraphBuilder &b, Operation *op) {
  SmallVector<Entries> operands = llvm::map_to_vector(
      op->getOperands(), [&](Value operand) { return getEntries(b, operand); });
  Entries results;
  for (size_t i : llvm::seq(operands.front().size())) {
    results.push_back(computeEntry(
        b, op, llvm::map_to_vector(operands, [&](const Entries &all) {
          return all[i];
        })));
    if (!results.back())
      return {};
  }
  return fromEntries(b, results, getType(op->getResult(0)));
}

Value tx::evaluateSmallOp(GraphBuilder &b, Operation *op) {
  if (!isa<EvaluateOpInterface>(op) || isa<ConstantOp>(op) ||
      !isSmall(op->getResult(0)) || !llvm::all_of(op->getOperands(), isSmall))
    return {};
  if (llvm::all_of(op->getOperands(), isConstant)) {
    std::optional<Tensor> result = runReference(b, op);
    return result ? b.getConstant(*result) : Value();
  }
  // Tensors that hold no sizes are the model's data, and stay whole.
  if (llvm::none_of(op->getOperands(), isFromElements))
    return {};
  if (isa<BroadcastOp, ConcatOp, GatherOp, ReshapeOp, SliceOp, StridedSliceOp,
          TileOp, TransposeOp>(op))
    return evaluateMove(b, op);
  auto isKnown = [](Value v) { return isConstant(v) || isFromElements(v); };
  if (op->hasTrait<SameSizeElementwise>() &&
      llvm::all_of(op->getOperands(), isKnown))
    return evaluateElementwise(b, op);
  return {};
}

// Evaluates ops on small tensors whose entries are constants or scalar values.

#include "SmallTensors.h"

#include "Compositions.h"
#include "Dialect/Tx/Analysis/Entries.h"
#include "Dialect/Tx/IR/FoldCost.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::tx;

using Entries = SmallVector<OpFoldResult>;

static RankedTensorType typeOf(Value tensor) {
  return cast<RankedTensorType>(tensor.getType());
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

  RankedTensorType type = typeOf(tensor);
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
  for (Size size : b.getShape(tensor))
    b.getConstantSize(size, "the length of a list");
  // The sizes may be constant where the type does not say so.
  if (!b.hasFailed() && !typeOf(tensor).hasStaticShape())
    tensor = b.create<ReshapeOp>(tensor, b.getMixed(b.getShape(tensor)));
  if (b.hasFailed())
    return {};
  // Exporters join the constant and the run-time parts of a list.
  auto concat = tensor.getDefiningOp<ConcatOp>();
  if (!concat || getRank(tensor) != 1 ||
      !llvm::all_of(concat.getInputs(), isSmall))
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

SmallVector<int64_t> tx::getConstantEntries(GraphBuilder &b, Value tensor,
                                            const Twine &what) {
  if (b.hasFailed())
    return {};
  if (!typeOf(tensor).hasStaticShape())
    b.demandConstant(tensor, what);
  Value list = castTo(b, tensor, b.getOpBuilder().getI64Type());
  SmallVector<int64_t> entries;
  for (Size entry : getSizeEntries(b, list)) {
    if (!entry.getConstant())
      b.demandConstant(tensor, what);
    entries.push_back(entry.getConstant().value_or(0));
  }
  return b.hasFailed() ? SmallVector<int64_t>() : entries;
}

/// The one entry of `tensor` in the signless `type`, or null after an error.
static OpFoldResult getOnlyEntry(GraphBuilder &b, Value tensor, Type type) {
  if (b.hasFailed())
    return {};
  RankedTensorType given = typeOf(tensor);
  if (!given.hasStaticShape() || given.getNumElements() != 1)
    tensor = reshape(b, tensor, {});
  Entries entries = getEntries(b, castTo(b, tensor, type));
  return entries.empty() ? OpFoldResult() : entries.front();
}

Value tx::getFloatEntry(GraphBuilder &b, Value tensor, Type type) {
  OpFoldResult entry = getOnlyEntry(b, tensor, type);
  return entry ? materializeEntry(b, entry) : Value();
}

Size tx::getSize(GraphBuilder &b, Value tensor) {
  OpFoldResult entry = getOnlyEntry(b, tensor, b.getOpBuilder().getI64Type());
  return entry ? toSize(b, entry) : Size();
}

Condition tx::getCondition(GraphBuilder &b, Value tensor) {
  OpFoldResult entry = getOnlyEntry(b, tensor, b.getOpBuilder().getI1Type());
  return entry ? toCondition(b, entry) : Condition();
}

Value tx::getScalarTensor(GraphBuilder &b, OpFoldResult entry) {
  Type type = materializeEntry(b, entry).getType();
  return fromEntries(b, entry, RankedTensorType::get({}, type));
}

Value tx::getSizeTensor(GraphBuilder &b, ArrayRef<Size> entries,
                        ArrayRef<int64_t> shape) {
  Type i64 = b.getOpBuilder().getI64Type();
  return fromEntries(b,
                     llvm::map_to_vector(entries,
                                         [&](Size size) {
                                           return sizeToEntry(b.getOpBuilder(),
                                                              b.getLoc(), size,
                                                              i64);
                                         }),
                     RankedTensorType::get(shape, i64));
}

Value tx::castSize(GraphBuilder &b, Size size, Type elementType) {
  return castTo(b, getSizeTensor(b, size, {}), elementType);
}

static llvm::Expected<Value> evaluateMove(GraphBuilder &b, Operation *op) {
  Entries pool;
  for (Value operand : getMovedOperands(op))
    llvm::append_range(pool, getEntries(b, operand));
  llvm::Expected<Entries> moved = moveEntries(op, pool);
  if (!moved)
    return moved.takeError();
  return fromEntries(b, *moved, typeOf(op->getResult(0)));
}

/// `(n * 6) / 2` is `n * 3`, so that a batch which was merged with other axes
/// is known again when they part.
static std::optional<Size> cancelDivisor(GraphBuilder &b, Operation *op,
                                         Size dividend, int64_t divisor) {
  if (!isa<DivOp, FloorDivOp>(op))
    return std::nullopt;
  Shape factors = b.getSizeTable().factorize(dividend);
  if (!(factors.front() > 0 && factors.front() % divisor == 0).is(true))
    return std::nullopt;
  factors.front() = factors.front() / divisor;
  return multiplyAll(factors);
}

/// One entry of an elementwise op's result, or null.
static OpFoldResult computeEntry(GraphBuilder &b, Operation *op,
                                 ArrayRef<OpFoldResult> operands) {
  if (!holdsSizes(op->getOperands().back()))
    return {};
  Value result = op->getResult(0);
  Type type = getElementTypeOrSelf(result);
  Size last = toSize(b, operands.back());
  if (isa<SelectOp>(op))
    return sizeToEntry(
        b.getOpBuilder(), b.getLoc(),
        select(toCondition(b, operands[0]), toSize(b, operands[1]), last),
        type);
  Size first = toSize(b, operands.front());
  bool isNonNegative = b.getSizeTable().isNonNegative(first);
  int64_t constant = last.getConstant().value_or(0);
  if (auto compare = dyn_cast<CompareOp>(op)) {
    // Exporters test sizes against -1, which the sign decides.
    if (isNonNegative && constant < 0)
      first = 0;
    return toEntry(b, compareSizes(compare.getPredicate(), first, last));
  }
  bool isPositive = isNonNegative && constant > 0;
  std::optional<Size> size =
      isPositive ? cancelDivisor(b, op, first, constant) : std::nullopt;
  if (!size)
    size = computeSize(op, first, last, isPositive);
  return size && holdsSizes(result)
             ? sizeToEntry(b.getOpBuilder(), b.getLoc(), *size, type)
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
  return fromEntries(b, results, typeOf(op->getResult(0)));
}

llvm::Expected<Value> tx::evaluateSmallOp(GraphBuilder &b, Operation *op) {
  if (!isa<EvaluateOpInterface>(op) || isa<ConstantOp>(op) ||
      !llvm::all_of(op->getOperands(), isSmall))
    return Value();
  // A search finds no more than its operands hold, though no type says so.
  if (!isSmall(op->getResult(0)) && !isa<NmsOp, NonzeroOp>(op))
    return Value();
  if (llvm::all_of(op->getOperands(), isConstant)) {
    if (tx::detail::hasTooManyTerms(op))
      return Value();
    llvm::Expected<Tensor> result = evaluateWith(op);
    if (!result)
      return result.takeError();
    return b.getConstant(*result);
  }
  // Tensors that hold no sizes are the model's data, and stay whole.
  if (llvm::none_of(op->getOperands(), isFromElements))
    return Value();
  if (!getMovedOperands(op).empty())
    return evaluateMove(b, op);
  auto isKnown = [](Value v) { return isConstant(v) || isFromElements(v); };
  if (op->hasTrait<SameSizeElementwise>() &&
      llvm::all_of(op->getOperands(), isKnown))
    return evaluateElementwise(b, op);
  return Value();
}

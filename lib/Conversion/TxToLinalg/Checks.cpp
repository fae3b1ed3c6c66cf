// Run-time checks, which stay outside the kernels that they guard.

#include "Lowering.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "tensor-opt/Conversion/TxToLinalg/Status.h"
#include "tensor-opt/Runtime/Message.h"

using namespace mlir;
using namespace mlir::tx;

static func::FuncOp getFailFunction(ImplicitLocOpBuilder &builder,
                                    Operation *from, TypeRange types) {
  Operation *module = SymbolTable::getNearestSymbolTable(from);
  std::string name = (kFailFunctionPrefix + Twine(types.size())).str();
  if (auto existing = dyn_cast_or_null<func::FuncOp>(
          SymbolTable::lookupSymbolIn(module, name)))
    return existing;
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(&module->getRegion(0).front());
  auto function = func::FuncOp::create(builder, module->getLoc(), name,
                                       builder.getFunctionType(types, {}));
  function.setPrivate();
  return function;
}

void Lowering::check(Value holds, StringRef message, ValueRange values,
                     function_ref<SmallVector<Value>()> readValues) {
  if (options.checks == Checks::Clamp)
    return;
  if (options.checks == Checks::Assert) {
    // The text of a `cf.assert` is fixed, so only constants can be shown.
    std::string text = fillPlaceholders(message, [&](size_t k) {
      std::optional<int64_t> constant =
          k < values.size() ? getConstantIntValue(values[k]) : std::nullopt;
      return constant ? std::to_string(*constant) : "?";
    });
    cf::AssertOp::create(builder, holds, describeOp(op) + ": " + text);
    return;
  }

  Scalar fails = getScalar(holds) == 0.0;
  scf::IfOp::create(builder, fails, [&](OpBuilder &, Location) {
    SmallVector<Value> operands =
        readValues ? readValues() : llvm::to_vector(values);
    auto call = func::CallOp::create(
        builder, getFailFunction(builder, op, ValueRange(operands).getTypes()),
        operands);
    call->setAttr(kFailSourceAttr, builder.getStringAttr(describeOp(op)));
    call->setAttr(kFailMessageAttr, builder.getStringAttr(message));
    scf::YieldOp::create(builder);
  });
}

void Lowering::checkElements(Value tensor,
                             function_ref<Scalar(Scalar, Size)> isBad,
                             const Twine &message,
                             function_ref<Shape(Scalar, Size)> getValues) {
  Size count = 1;
  for (Size size : sizes.getShape(tensor))
    count = count * size;
  if (options.checks == Checks::Clamp || count.is(0))
    return;

  Value flat = reshape(tensor, count);
  Type i64 = builder.getI64Type();
  Scalar none = getScalar(count).to(i64);
  Value init = createFill({}, none);
  auto findFirst = [&](OpBuilder &, Location, ValueRange arguments) {
    Size position = sizes.get(linalg::IndexOp::create(builder, 0).getResult());
    Scalar bad = isBad(getScalar(arguments[0]), position);
    Value candidate = choose(bad, getScalar(position).to(i64), none);
    Value least = arith::MinSIOp::create(builder, candidate, arguments[1]);
    linalg::YieldOp::create(builder, least);
  };
  AffineMap maps[] = {builder.getMultiDimIdentityMap(1),
                      AffineMap::get(1, 0, builder.getContext())};
  auto search =
      linalg::GenericOp::create(builder, init.getType(), flat, init, maps,
                                utils::IteratorType::reduction, findFirst);

  Scalar first = read(search.getResult(0), {});
  check(first >= none, message.str(), {}, [&] {
    Size position = getSize(first);
    return llvm::map_to_vector<6>(
        getValues(read(flat, position), position),
        [&](Size value) { return sizes.materialize(value); });
  });
}

void tx::checkIndices(Lowering &l, Value indices, Size lowest, Size n,
                      const Twine &message) {
  DenseIntElementsAttr known;
  auto isInRange = [&](const APInt &index) {
    Size value = index.getSExtValue();
    return lowest.getConstant() && n.getConstant() &&
           (value >= lowest && value < n).is(true);
  };
  if (matchPattern(indices, m_Constant(&known)) &&
      (known.isSplat() ? isInRange(known.getSplatValue<APInt>())
                       : llvm::all_of(known, isInRange)))
    return;
  l.checkElements(
      indices,
      [&](Scalar element, Size) {
        Size index = l.getSize(element);
        return l.getScalar(l.sizes.materialize(index < lowest || index >= n));
      },
      message,
      [&](Scalar element, Size) { return Shape{l.getSize(element), n}; });
}

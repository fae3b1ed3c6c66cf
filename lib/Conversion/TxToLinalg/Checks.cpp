// Run-time checks, which stay outside the kernels that they guard.

#include "Reduce.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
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
    std::string text = formatMessage(message, [&](size_t k) {
      return k < values.size() ? getConstantIntValue(values[k]) : std::nullopt;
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
  Reducer findFirst =
      getLeastReducer(none, [&](ArrayRef<Scalar> x, auto getIndex) {
        Size position = getIndex(0);
        Scalar bad = isBad(x[0], position);
        return Totals{choose(bad, getScalar(position).to(i64), none)};
      });
  // Most checks are of few elements, and not worth compiling two kernels for.
  constexpr int64_t kMinSharedElements = 32768;
  bool isShared = options.strategy != Strategy::Portable &&
                  (count >= kMinSharedElements).is(true);
  Value search = (isShared ? reduceInKernels : reduceInGeneric)(
      *this, Reduction::along(*this, flat, 0), findFirst, i64);

  Scalar first = read(search, {});
  check(first >= none, message.str(), {}, [&] {
    Size position = getSize(first);
    return llvm::map_to_vector<6>(
        getValues(read(flat, position), position),
        [&](Size value) { return sizes.materialize(value); });
  });
}

/// Whether `indices` is a constant whose elements are in `[lowest, n)`, for
/// each pair of bounds in turn.
static bool isKnownInRange(Value indices, ArrayRef<Size> lowest,
                           ArrayRef<Size> n) {
  DenseIntElementsAttr known;
  auto isConstant = [](Size size) { return size.getConstant().has_value(); };
  if (!matchPattern(indices, m_Constant(&known)) ||
      !llvm::all_of(lowest, isConstant) || !llvm::all_of(n, isConstant))
    return false;
  size_t count = known.isSplat() ? n.size() : known.size();
  return llvm::all_of(llvm::seq(count), [&](size_t k) {
    Size index = known.getValues<APInt>()[k].getSExtValue();
    return (index >= lowest[k % n.size()] && index < n[k % n.size()]).is(true);
  });
}

static Scalar isOutside(Lowering &l, Scalar element, Size lowest, Size n) {
  Size index = l.getSize(element);
  return l.getScalar(l.sizes.materialize(index < lowest || index >= n));
}

void tx::checkIndices(Lowering &l, Value indices, Size lowest, Size n,
                      const Twine &message) {
  if (isKnownInRange(indices, lowest, n))
    return;
  l.checkElements(
      indices,
      [&](Scalar element, Size) { return isOutside(l, element, lowest, n); },
      message,
      [&](Scalar element, Size) { return Shape{l.getSize(element), n}; });
}

void IndexedAxes::check(Lowering &l) const {
  Shape lowest = llvm::map_to_vector<4>(
      sizes, [&](Size n) { return wrapNegative ? -n : 0; });
  int64_t depth = std::ssize(sizes);
  if (depth == 1)
    return checkIndices(l, indices, lowest[0], sizes[0],
                        "index {} is out of range for axis " + Twine(first) +
                            " of size {}");
  if (depth == 0 || isKnownInRange(indices, lowest, sizes))
    return;
  auto getBound = [&](Size position) {
    Size turn = position % depth;
    Size n = sizes[0];
    for (int64_t k : llvm::seq<int64_t>(1, depth))
      n = select(turn == k, sizes[k], n);
    return n;
  };
  l.checkElements(
      indices,
      [&](Scalar element, Size position) {
        Size n = getBound(position);
        return isOutside(l, element, wrapNegative ? -n : 0, n);
      },
      "index {} is out of range for axis {} of size {}",
      [&](Scalar element, Size position) {
        return Shape{l.getSize(element), first + position % depth,
                     getBound(position)};
      });
}

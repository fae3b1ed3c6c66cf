// Run-time checks, which stay outside the kernels that they guard.

#include "Annotations.h"
#include "Conversion/TxToLinalg/Reduction/Reduce.h"
#include "Loops.h"
#include "Support/Message.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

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

/// Tests an element, given its position in row-major order and in its tuple.
using ElementTest = function_ref<Scalar(Scalar, Size position, Size turn)>;

/// Whether any element of `flat` is bad. That needs no positions, so it costs
/// one comparison for a vector.
static Condition isAnyBad(Lowering &l, Value flat, int64_t depth,
                          ElementTest isBad) {
  Type i32 = l.builder.getI32Type();
  Scalar none = l.getScalar(Size(0)).to(i32);
  Reduction tuples = Reduction::along(l, flat, 0);
  tuples.extents[0] = tuples.extents[0] / depth;
  Reducer findAny{{none},
                  [&](auto, auto getIndex) {
                    Scalar found = none;
                    for (int64_t turn : llvm::seq(depth)) {
                      Size position = getIndex(0) * depth + turn;
                      Scalar bad =
                          isBad(l.read(flat, position), position, turn);
                      found = found | bad.create<arith::ExtSIOp>(i32, bad);
                    }
                    return Totals{found};
                  },
                  [](ArrayRef<Scalar> lhs, ArrayRef<Scalar> rhs) {
                    return Totals{lhs[0] | rhs[0]};
                  }};
  return toCondition(l, l.read(reduceInKernels(l, tuples, findAny, i32), {}) !=
                            0.0);
}

/// Fails at the first of the `count` elements of `flat` that `isBad`.
static void checkInOrder(Lowering &l, Value flat, Size count,
                         function_ref<Scalar(Scalar, Size)> isBad,
                         const Twine &message,
                         function_ref<Shape(Scalar, Size)> getValues) {
  Type i64 = l.builder.getI64Type();
  Scalar none = l.getScalar(count).to(i64);
  Reducer findFirst =
      getLeastReducer(none, [&](ArrayRef<Scalar> x, auto getIndex) {
        Size position = getIndex(0);
        Scalar bad = isBad(x[0], position);
        return Totals{choose(bad, l.getScalar(position).to(i64), none)};
      });
  auto *search = l.options.strategy == Strategy::Gpu ? reduce : reduceInGeneric;
  Scalar first =
      l.read(search(l, Reduction::along(l, flat, 0), findFirst, i64), {});
  l.check(first >= none, message.str(), {}, [&] {
    Size position = l.getSize(first);
    return llvm::map_to_vector<6>(
        getValues(l.read(flat, position), position),
        [&](Size value) { return l.sizes.materialize(value); });
  });
}

/// Checks a tensor of tuples of `depth` elements. On a CPU, a large one is
/// searched only if a faster test fails. Most checks are of few elements, and
/// not worth compiling that for, so a dynamic size counts as large only if
/// `mayBeLarge`.
static void checkTuples(Lowering &l, Value tensor, int64_t depth,
                        bool mayBeLarge, ElementTest isBad,
                        const Twine &message,
                        function_ref<Shape(Scalar, Size)> getValues) {
  constexpr int64_t kMinLargeElements = 16384;
  Size count = multiplyAll(l.sizes.getShape(tensor));
  if (l.options.checks == Checks::Clamp || count.is(0))
    return;
  // A GPU's host would wait for the element.
  if (cast<ShapedType>(tensor.getType()).getRank() == 0 &&
      l.options.strategy != Strategy::Gpu) {
    Scalar element = l.read(tensor, {});
    return l.check(isBad(element, 0, 0) == 0.0, message.str(), {}, [&] {
      return llvm::map_to_vector<6>(getValues(element, 0), [&](Size value) {
        return l.sizes.materialize(value);
      });
    });
  }
  Value flat = l.reshape(tensor, count);
  Condition isSuspect = true;
  if (l.options.strategy == Strategy::Cpu &&
      (count >= kMinLargeElements).getConstant().value_or(mayBeLarge))
    isSuspect = isAnyBad(l, flat, depth, isBad);
  auto isBadAt = [&](Scalar element, Size position) {
    return isBad(element, position, position % depth);
  };
  ifThen(l, isSuspect, {},
         [&] { checkInOrder(l, flat, count, isBadAt, message, getValues); });
}

void Lowering::checkElements(Value tensor,
                             function_ref<Scalar(Scalar, Size)> isBad,
                             const Twine &message,
                             function_ref<Shape(Scalar, Size)> getValues) {
  checkTuples(
      *this, tensor, /*depth=*/1, /*mayBeLarge=*/false,
      [&](Scalar element, Size position, Size) {
        return isBad(element, position);
      },
      message, getValues);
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

/// A GPU reports a bad index late, and its kernels run on with a clamped one.
/// An empty axis has none, so there the host stops too.
static void stopAtEmptyAxes(Lowering &l, Value indices, ArrayRef<Size> sizes) {
  if (l.options.strategy != Strategy::Gpu)
    return;
  Condition canClamp = true;
  for (Size n : sizes)
    canClamp = canClamp && n > 0;
  canClamp = canClamp || isEmpty(l.sizes.getShape(indices));
  if (!canClamp.is(true))
    l.check(l.sizes.materialize(canClamp), "an empty axis has no index", {});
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
  stopAtEmptyAxes(l, indices, n);
}

void IndexedAxes::check(Lowering &l) const {
  Shape lowest = llvm::map_to_vector<4>(
      sizes, [&](Size n) { return wrapNegative ? -n : 0; });
  int64_t depth = std::ssize(sizes);
  if (depth == 0 || isKnownInRange(indices, lowest, sizes))
    return;
  auto pick = [&](ArrayRef<Size> bounds, Size turn) {
    Size bound = bounds[0];
    for (int64_t k : llvm::seq<int64_t>(1, depth))
      bound = select(turn == k, bounds[k], bound);
    return bound;
  };
  // An index that picks a long row costs little beside its row.
  constexpr int64_t kMinRow = 32;
  bool picksRows =
      !l.shape.empty() && (l.shape.back() >= kMinRow).is(true) &&
      cast<ShapedType>(indices.getType()).getRank() < std::ssize(l.shape);
  std::string axis = depth == 1 ? std::to_string(first) : "{}";
  checkTuples(
      l, indices, depth, /*mayBeLarge=*/!picksRows,
      [&](Scalar element, Size, Size turn) {
        Size low = pick(lowest, turn);
        return isOutside(l, element, low, pick(sizes, turn));
      },
      "index {} is out of range for axis " + axis + " of size {}",
      [&](Scalar element, Size position) {
        Shape values{l.getSize(element)};
        if (depth > 1)
          values.push_back(first + position % depth);
        values.push_back(pick(sizes, position % depth));
        return values;
      });
  stopAtEmptyAxes(l, indices, sizes);
}

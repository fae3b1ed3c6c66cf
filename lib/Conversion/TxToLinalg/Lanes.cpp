// Vectors and threads for sequential loops.

#include "Lanes.h"

#include "Annotations.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::tx;

static SmallVector<Value> materializeAll(Lowering &l, Indices indices) {
  return llvm::map_to_vector(
      indices, [&](Size index) { return l.sizes.materialize(index); });
}

Scalar tx::readLanes(Lowering &l, Value tensor, Indices first, int64_t lanes) {
  if (lanes == 1)
    return l.read(tensor, first);
  auto type = VectorType::get(lanes, getElementTypeOrSelf(tensor));
  return l.getScalar(vector::TransferReadOp::create(
      l.builder, type, tensor, materializeAll(l, first),
      /*padding=*/std::nullopt, /*inBounds=*/ArrayRef(true)));
}

void tx::writeLanes(Lowering &l, Value &tensor, Indices first,
                    Scalar elements) {
  if (!isa<VectorType>(elements.getType()))
    return write(l, tensor, first, Value(elements));
  tensor = vector::TransferWriteOp::create(l.builder, elements, tensor,
                                           materializeAll(l, first),
                                           /*inBounds=*/ArrayRef(true))
               .getResult();
}

Scalar tx::splat(Scalar element, int64_t lanes) {
  if (lanes == 1)
    return element;
  return element.create<vector::BroadcastOp>(
      VectorType::get(lanes, element.getType()), element);
}

Scalar tx::toBits(Scalar flags) {
  ImplicitLocOpBuilder &builder = flags.getBuilder();
  if (auto type = dyn_cast<VectorType>(flags.getType())) {
    Type word = builder.getIntegerType(type.getNumElements());
    flags = flags.create<vector::BitCastOp>(VectorType::get(1, word), flags);
    flags = flags.create<vector::ExtractOp>(flags, 0);
  }
  Type i64 = builder.getI64Type();
  return flags.getType() == i64 ? flags
                                : flags.create<arith::ExtUIOp>(i64, flags);
}

/// A loop for each of `widths`, which leaves the rest to the next.
static void cover(Lowering &l, const Steps &range, ArrayRef<int64_t> widths,
                  ArrayRef<Variable> variables,
                  function_ref<void(Size, int64_t)> body) {
  Size begin = range.begin;
  for (int64_t width : widths) {
    Size end =
        width == 1 ? range.end : begin + (range.end - begin) / width * width;
    if (!isSameSize(begin, end))
      forRange(l, {begin, end, width}, variables,
               [&](Size first) { body(first, width); });
    begin = end;
  }
}

void tx::forEachChunk(Lowering &l, const Steps &range,
                      ArrayRef<Variable> variables,
                      function_ref<void(Size, int64_t)> body) {
  cover(l, range, {64, 8, 1}, variables, body);
}

void tx::forEachBatch(Lowering &l, const Steps &range,
                      ArrayRef<Variable> variables,
                      function_ref<void(Indices)> body) {
  cover(l, range, {4, 1}, variables, [&](Size first, int64_t width) {
    body(llvm::map_to_vector(llvm::seq(width),
                             [&](int64_t k) { return first + k; }));
  });
}

/// One mispredicted branch serves a whole chunk.
void tx::forEachWhere(Lowering &l, const Steps &range,
                      ArrayRef<Variable> variables, LaneTest test,
                      function_ref<void(Size)> body) {
  forEachChunk(l, range, variables, [&](Size first, int64_t lanes) {
    Scalar flags = test(first, lanes);
    if (lanes == 1)
      return ifThen(l, toCondition(l, flags), variables, [&] { body(first); });
    Scalar bits = toBits(flags);
    SmallVector<Variable> withBits(variables);
    withBits.push_back(&bits);
    auto hasMore = [&] { return toCondition(l, bits != 0.0); };
    whileLoop(l, withBits, hasMore, [&] {
      body(first + l.getSize(bits.create<math::CountTrailingZerosOp>(bits)));
      bits = bits & (bits - 1.0);
    });
  });
}

Size tx::countWhere(Lowering &l, const Steps &range, LaneTest test) {
  Size count = 0;
  forEachChunk(l, range, {&count}, [&](Size first, int64_t lanes) {
    Scalar bits = toBits(test(first, lanes));
    count =
        count + l.getSize(lanes == 1 ? bits : bits.create<math::CtPopOp>(bits));
  });
  return count;
}

Size tx::countParts(Lowering &l, Size elements) {
  constexpr int64_t kMinElements = 1 << 17;
  constexpr int64_t kMaxParts = 8;
  Condition isLarge = elements >= kMinElements;
  if (l.options.strategy != Strategy::Cpu || isLarge.is(false))
    return 1;
  Size workers = l.sizes.get(createWorkerCount(l.builder));
  return select(isLarge, min(workers, kMaxParts), 1);
}

Steps tx::getPart(Size part, Size parts, Size n) {
  Size begin = n * part / parts;
  return {begin, n * (part + 1) / parts};
}

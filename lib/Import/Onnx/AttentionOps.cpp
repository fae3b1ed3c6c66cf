// Attention, as two matrix products around a softmax.

#include "Import/Common/Functions.h"
#include "Import/Common/Layers.h"
#include "Import/Common/Reductions.h"
#include "Node.h"

using namespace mlir;
using namespace mlir::tx;
using namespace mlir::tx::onnx;

namespace {
enum Input : uint8_t { Query, Key, Val, Mask, PastKey, PastValue, Lengths };
} // namespace

/// `batch x length x heads*depth` becomes `batch x heads x length x depth`.
static Value splitHeads(GraphBuilder &b, Value input, int64_t heads) {
  if (heads < 1)
    b.fail("inputs of rank 3 need positive 'q_num_heads' and 'kv_num_heads'");
  if (!requireRank(b, input, 3))
    return {};
  Shape shape = b.getShape(input);
  b.require(shape[2] % heads == 0, "size {} does not split into {} heads",
            {shape[2], heads});
  return transpose(
      b, reshape(b, input, {shape[0], shape[1], heads, shape[2] / heads}),
      {0, 2, 1, 3});
}

/// Gives the keys that a query may not see a score of minus infinity. `past` of
/// the keys come before the first query.
static Value applyMasks(GraphBuilder &b, Node &node, Value scores,
                        bool isCausal, Size past) {
  if (b.hasFailed())
    return {};
  constexpr double kHidden = -std::numeric_limits<double>::infinity();
  Shape shape = b.getShape(scores);
  auto keep = [&](Value isSeen) {
    scores = where(b, broadcastTo(b, isSeen, shape), scores,
                   scalarLike(b, scores, kHidden));
  };
  if (Value mask = node.getInput(Mask); mask && requireRankFrom(b, mask, 1)) {
    bool isBoolean = getElementTypeOrSelf(mask).isInteger(1);
    if (!isBoolean)
      mask = castTo(b, mask, getElementTypeOrSelf(scores));
    // Opset 24 pads a short mask, where opset 23 broadcasts it.
    if (node.getOpset() >= 24) {
      Size missing = max(shape.back() - b.getShape(mask).back(), 0);
      mask = padAxis(b, mask, -1, 0, missing,
                     scalarLike(b, mask, isBoolean ? 0 : kHidden));
    }
    if (isBoolean)
      keep(mask);
    else
      scores = b.create<AddOp>(scores, broadcastTo(b, mask, shape));
  }
  Type i64 = b.getOpBuilder().getI64Type();
  Value keys = iota(b, i64, shape[3], 0);
  if (isCausal) {
    Value queries = iota(b, i64, {shape[2], 1}, 0);
    keep(compare(b, Predicate::Le, keys,
                 binary<AddOp>(b, queries, getSizeTensor(b, past, {}))));
  }
  if (Value lengths = node.getInput(Lengths))
    keep(compare(b, Predicate::Lt, keys,
                 reshape(b, castTo(b, lengths, i64), {shape[0], 1, 1, 1})));
  return scores;
}

/// The type in which to compute: `f32`, unless one of these is wider.
static Type getWideType(GraphBuilder &b, Value query, Type precision) {
  OpBuilder &builder = b.getOpBuilder();
  return getElementTypeOrSelf(query).isF64() || (precision && precision.isF64())
             ? builder.getF64Type()
             : builder.getF32Type();
}

static Results convertAttention(GraphBuilder &b, Node &node) {
  bool isCausal = node.getFlag("is_causal");
  int64_t queryHeads = node.getInt("q_num_heads", 0);
  int64_t keyHeads = node.getInt("kv_num_heads", 0);
  int64_t stage = node.getInt("qk_matmul_output_mode", 0);
  float scale = node.getFloat("scale", 1);
  float cap = node.getFloat("softcap", 0);
  Type precision = node.hasAttr("softmax_precision")
                       ? node.getDataType("softmax_precision")
                       : Type();
  if (!node.takeInputs(3, node.getOpset() >= 24 ? 4 : 3))
    return {};
  if (stage < 0 || stage > 3)
    return {b.fail("attribute 'qk_matmul_output_mode' must be from 0 to 3, "
                   "but is " +
                   Twine(stage))};
  if (node.isOmitted(PastKey) != node.isOmitted(PastValue))
    return {b.fail("needs both past keys and past values, or neither")};

  bool isPacked = getRank(node.getInput(Query)) == 3;
  auto take = [&](Input index, int64_t heads) {
    Value input = node.getInput(index);
    if (isPacked)
      return splitHeads(b, input, heads);
    return requireRank(b, input, 4) ? input : Value();
  };
  Value query = take(Query, queryHeads);
  Value keys = take(Key, keyHeads);
  Value values = take(Val, keyHeads);
  Size past = 0;
  if (Value old = node.getInput(PastKey); old && requireRank(b, old, 4)) {
    past = b.getShape(old)[2];
    keys = concat(b, {old, keys}, 2);
    values = concat(b, {node.getInput(PastValue), values}, 2);
  }
  if (b.hasFailed())
    return {};

  Type type = getElementTypeOrSelf(query);
  Type wide = getWideType(b, query, precision);
  Shape shape = b.getShape(query);
  auto widen = [&](Value input) {
    return repeatHeads(b, castTo(b, input, wide), shape[1]);
  };
  Value factor = node.hasAttr("scale") ? b.getScalar(wide, scale)
                                       : rsqrt(b, castSize(b, shape[3], wide));
  Value scaled = binary<MulOp>(b, widen(query), factor);
  Value scores = matmul(b, scaled, transpose(b, widen(keys), {0, 1, 3, 2}));
  Value capped = scores;
  if (cap > 0)
    capped =
        binary<MulOp>(b, b.create<TanhOp>(binary<DivOp>(b, scores, cap)), cap);
  Value masked = applyMasks(b, node, capped, isCausal, past);
  Value weights = softmax(b, masked, -1);
  Value result = castTo(b, matmul(b, weights, widen(values)), type);
  if (isPacked && !b.hasFailed())
    result = reshape(b, transpose(b, result, {0, 2, 1, 3}),
                     {shape[0], shape[2], shape[1] * b.getShape(values)[3]});
  Value stages[] = {scores, capped, masked, weights};
  return node.keepOutputs(
      {result, keys, values, castTo(b, stages[stage], type)});
}

void onnx::addAttentionConverters(Converters &converters) {
  converters["Attention"] = {
      23,
      convertAttention,
      {Floats, Floats, Floats, Anything, Floats, Floats, Integers}};
}

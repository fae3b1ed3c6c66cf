// Vectors as packed 32-bit words. Kernels only move them and pick their lanes.

#include "Lowering.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::tx;

IntegerType tx::getStoredType(Type scalar) {
  unsigned width = scalar.isIndex() ? 64 : scalar.getIntOrFloatBitWidth();
  return IntegerType::get(scalar.getContext(), std::max(width, 8U));
}

static int64_t getLaneWidth(VectorType type) {
  return getStoredType(type.getElementType()).getWidth();
}

static int64_t countPackedWords(VectorType type) {
  return llvm::divideCeilSigned(type.getNumElements() * getLaneWidth(type), 32);
}

Type tx::getPackedType(VectorType type) {
  if (type.getRank() != 1 || type.isScalable())
    return {};
  Type word = IntegerType::get(type.getContext(), 32);
  int64_t count = countPackedWords(type);
  if (count == 1)
    return word;
  if (count <= 4)
    return VectorType::get(count, word);
  return spirv::ArrayType::get(word, count);
}

SmallVector<Word> tx::getLanes(ImplicitLocOpBuilder &b, Value vector) {
  auto type = cast<VectorType>(vector.getType());
  Value packed = bridge(b, vector, getPackedType(type));
  auto getWord = [&](int64_t position) -> Word {
    if (countPackedWords(type) == 1)
      return {b, packed};
    return {b, spirv::CompositeExtractOp::create(
                   b, packed, ArrayRef(static_cast<int32_t>(position)))};
  };
  int64_t width = getLaneWidth(type);
  SmallVector<Word> lanes;
  for (int64_t lane = 0; lane < type.getNumElements(); ++lane) {
    int64_t start = lane * width;
    Word bits = (getWord(start / 32) >> start % 32).resize(width);
    if (width == 64)
      bits = bits | getWord(start / 32 + 1).resize(64) << 32;
    lanes.push_back(bits);
  }
  return lanes;
}

Value tx::packLanes(ImplicitLocOpBuilder &b, VectorType type,
                    ArrayRef<Word> lanes) {
  int64_t width = getLaneWidth(type);
  SmallVector<Value> words;
  int64_t start = 0;
  for (Word lane : lanes) {
    Word bits = lane.resize(32) << start;
    if (start == 0)
      words.push_back(bits);
    else
      words.back() = Word(b, words.back()) | bits;
    if (width == 64)
      words.push_back((lane >> 32).resize(32));
    start = (start + width) % 32;
  }
  Value packed = words.front();
  if (words.size() > 1)
    packed = spirv::CompositeConstructOp::create(b, getPackedType(type), words);
  return bridge(b, packed, type);
}

/// The lanes of a vector, or a scalar as one lane.
static void appendLanes(ImplicitLocOpBuilder &b, Value value,
                        SmallVectorImpl<Word> &lanes) {
  if (isa<VectorType>(value.getType()))
    llvm::append_range(lanes, getLanes(b, value));
  else
    lanes.push_back(
        Word(b, value).resize(getStoredType(value.getType()).getWidth()));
}

static bool hasOnlyFlatVectors(Operation *op) {
  auto isFlat = [](Type type) {
    auto vector = dyn_cast<VectorType>(type);
    return !vector || getPackedType(vector);
  };
  return llvm::all_of(op->getOperandTypes(), isFlat) &&
         llvm::all_of(op->getResultTypes(), isFlat);
}

/// Where a lane of `op`'s results comes from, among those of its operands.
static int64_t getSourceLane(vector::FromElementsOp, int64_t lane) {
  return lane;
}
static int64_t getSourceLane(vector::ToElementsOp, int64_t lane) {
  return lane;
}
static int64_t getSourceLane(vector::BroadcastOp op, int64_t lane) {
  return op.getSourceType() == op.getType() ? lane : 0;
}
static int64_t getSourceLane(vector::ShuffleOp op, int64_t lane) {
  return op.getMask()[lane];
}
static int64_t getSourceLane(vector::ExtractOp op, int64_t lane) {
  return op.getStaticPosition().empty() ? lane : op.getStaticPosition()[0];
}
static int64_t getSourceLane(vector::InsertOp op, int64_t lane) {
  if (op.getStaticPosition().empty())
    return lane;
  return lane == op.getStaticPosition()[0] ? 0 : lane + 1;
}

template <typename OpTy>
static LogicalResult moveLanes(OpTy op, PatternRewriter &rewriter) {
  if (!hasOnlyFlatVectors(op))
    return failure();
  if constexpr (requires { op.hasDynamicPosition(); })
    if (op.hasDynamicPosition())
      return failure();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  SmallVector<Word> sources;
  for (Value operand : op->getOperands())
    appendLanes(b, operand, sources);
  int64_t next = 0;
  // A negative position is poison, for which any lane will do.
  auto takeLane = [&] {
    return sources[std::max<int64_t>(getSourceLane(op, next++), 0)];
  };
  SmallVector<Value> results;
  for (Type type : op->getResultTypes()) {
    auto vector = dyn_cast<VectorType>(type);
    if (!vector) {
      results.push_back(takeLane().as(type));
      continue;
    }
    SmallVector<Word> lanes;
    while (std::ssize(lanes) < vector.getNumElements())
      lanes.push_back(takeLane());
    results.push_back(packLanes(b, vector, lanes));
  }
  rewriter.replaceOp(op, results);
  return success();
}

static LogicalResult keepPackedWords(vector::BitCastOp op,
                                     PatternRewriter &rewriter) {
  VectorType from = op.getSourceVectorType(), to = op.getResultVectorType();
  if (!hasOnlyFlatVectors(op) || from.getElementType().isInteger(1) ||
      to.getElementType().isInteger(1))
    return failure();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  rewriter.replaceOp(
      op, bridge(b, bridge(b, op.getSource(), getPackedType(from)), to));
  return success();
}

static LogicalResult packConstant(arith::ConstantOp op,
                                  PatternRewriter &rewriter) {
  auto elements = dyn_cast<DenseElementsAttr>(op.getValue());
  auto type = dyn_cast<VectorType>(op.getType());
  if (!elements || !type || !getPackedType(type))
    return failure();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  SmallVector<Word> lanes;
  for (Attribute element : elements.getValues<Attribute>())
    appendLanes(b, arith::ConstantOp::create(b, cast<TypedAttr>(element)),
                lanes);
  rewriter.replaceOp(op, packLanes(b, type, lanes));
  return success();
}

void tx::populateSpirvVectorPatterns(RewritePatternSet &patterns) {
  patterns.add(moveLanes<vector::FromElementsOp>)
      .add(moveLanes<vector::ToElementsOp>)
      .add(moveLanes<vector::BroadcastOp>)
      .add(moveLanes<vector::ShuffleOp>)
      .add(moveLanes<vector::ExtractOp>)
      .add(moveLanes<vector::InsertOp>)
      .add(keepPackedWords)
      .add(packConstant);
}

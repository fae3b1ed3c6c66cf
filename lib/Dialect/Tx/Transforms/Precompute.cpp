// Runs at compile time the ops that depend on constants alone. Only the values
// that other ops read become attributes.

#include "Dialect/Tx/IR/Blobs.h"
#include "Dialect/Tx/IR/FoldCost.h"
#include "FoldWeights.h"

#include "mlir/IR/Iterators.h"
#include "mlir/IR/Matchers.h"
#include "tensor-opt/Dialect/Tx/IR/Constants.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"

using namespace mlir;
using namespace mlir::tx;
using tx::detail::kMaxGrownElements;

/// All results together may take this, and `kMaxGrowth` times the bytes of the
/// constants, which lets 8-bit weights become `f32`.
constexpr int64_t kSpareBytes = int64_t(64) << 20;
constexpr int64_t kMaxGrowth = 4;
/// A pattern is computed anew for each reader.
constexpr int kMaxPatternOps = 16;

/// Saturates. `value` is a scalar, or has a static shape.
static int64_t countElements(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  if (!type)
    return 1;
  Shape shape(type.getShape().begin(), type.getShape().end());
  return *saturatingProduct(shape).getConstant();
}

static int64_t countBytes(Value value) {
  return countElements(value) *
         static_cast<int64_t>(getByteWidth(*getElementType(value.getType())));
}

static bool isSplat(Value value) {
  SplatElementsAttr splat;
  return matchPattern(value, m_Constant(&splat));
}

namespace {
class Precomputer {
public:
  SmallVector<Attribute> run(Operation *root);

private:
  /// A splat, an iota, a broadcast or a simple function of one. It costs its
  /// readers less than a constant would, so it is never stored.
  struct Pattern {
    int ops = 0;
    int64_t mostElements = 0;
  };

  void visit(Operation *op);
  bool makesPattern(Operation *op) const;
  void addPattern(Operation *op);
  bool isAffordable(Operation *op) const;
  std::optional<Tensor> getValue(Value value) const;
  std::optional<Tensor> evaluate(Operation *op) const;
  void finishReading(Operation *op);

  /// Constants that are no splats, and results that were computed.
  DenseSet<Value> stored;
  DenseMap<Value, Pattern> patterns;

  struct Result {
    Tensor elements;
    size_t remainingUses;
  };
  /// Dropped once all their users have been computed too.
  DenseMap<Value, Result> results;
  int64_t spareBytes = kSpareBytes;
};
} // namespace

bool Precomputer::makesPattern(Operation *op) const {
  if (isa<IotaOp>(op))
    return true;
  if (isa<BroadcastOp, TileOp>(op) &&
      countElements(op->getResult(0)) > countElements(op->getOperand(0)))
    return true;
  if (isa<BroadcastOp, TileOp, ReshapeOp, TransposeOp, SliceOp>(op))
    return patterns.contains(op->getOperand(0));
  if (!op->hasTrait<SameSizeElementwise>())
    return false;
  auto varying =
      llvm::filter_to_vector(op->getOperands(), std::not_fn(isSplat));
  return varying.empty() ||
         (varying.size() == 1 && patterns.contains(varying.front()));
}

void Precomputer::addPattern(Operation *op) {
  Pattern pattern{1, countElements(op->getResult(0))};
  for (Value operand : op->getOperands()) {
    Pattern part = patterns.lookup(operand);
    pattern.ops += part.ops;
    pattern.mostElements = std::max(pattern.mostElements, part.mostElements);
  }
  if (pattern.ops <= kMaxPatternOps)
    patterns[op->getResult(0)] = pattern;
}

bool Precomputer::isAffordable(Operation *op) const {
  Value result = op->getResult(0);
  int64_t held = 0;
  int64_t largest = countElements(result);
  for (Value operand : op->getOperands()) {
    if (stored.contains(operand))
      held = std::min(held + countElements(operand), kMaxSize);
    largest = std::max(largest, patterns.lookup(operand).mostElements);
  }
  return largest <= std::max(held, kMaxGrownElements) &&
         !tx::detail::hasTooManyTerms(op) && countBytes(result) <= spareBytes;
}

std::optional<Tensor> Precomputer::getValue(Value value) const {
  if (auto found = results.find(value); found != results.end())
    return found->second.elements;
  Operation *op = value.getDefiningOp();
  return op->hasTrait<OpTrait::ConstantLike>() ? viewConstant(value)
                                               : evaluate(op);
}

/// Null if the op fails, which is then reported when it runs.
std::optional<Tensor> Precomputer::evaluate(Operation *op) const {
  SmallVector<Tensor> operands;
  for (Value operand : op->getOperands()) {
    std::optional<Tensor> value = getValue(operand);
    if (!value)
      return std::nullopt;
    operands.push_back(*value);
  }
  std::optional<Tensor> result = llvm::expectedToOptional(
      cast<EvaluateOpInterface>(op).evaluate(operands));
  if (result && !hasType(*result, op->getResult(0).getType()))
    return std::nullopt;
  return result;
}

void Precomputer::finishReading(Operation *op) {
  for (Value operand : op->getOperands()) {
    auto found = results.find(operand);
    if (found != results.end() && --found->second.remainingUses == 0) {
      results.erase(found);
      spareBytes += countBytes(operand);
    }
  }
}

void Precomputer::visit(Operation *op) {
  if (op->getNumResults() != 1)
    return;
  Value result = op->getResult(0);
  auto type = dyn_cast<TensorType>(result.getType());
  if ((type && !type.hasStaticShape()) || !getElementType(result.getType()))
    return;
  if (isSplat(result))
    return addPattern(op);
  if (op->hasTrait<OpTrait::ConstantLike>()) {
    stored.insert(result);
    spareBytes += kMaxGrowth * std::min(countBytes(result), int64_t(1) << 40);
    return;
  }

  auto isKnown = [&](Value operand) {
    return stored.contains(operand) || patterns.contains(operand);
  };
  auto rule = dyn_cast<ShapeRuleOpInterface>(op);
  if (!isa<EvaluateOpInterface>(op) ||
      !llvm::all_of(op->getOperands(), isKnown) ||
      (rule && isKnownInvalid(rule)))
    return;
  if (makesPattern(op))
    return addPattern(op);
  if (!isAffordable(op))
    return;
  if (std::optional<Tensor> elements = evaluate(op)) {
    stored.insert(result);
    results.insert({result, {*elements, result.getNumUses()}});
    spareBytes -= countBytes(result);
    finishReading(op);
  }
}

SmallVector<Attribute> Precomputer::run(Operation *root) {
  root->walk([&](Operation *op) { visit(op); });

  // Users go first, so that what only they read is seen to be unused.
  SmallVector<Attribute> created;
  root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (op->getNumResults() != 1 || op->hasTrait<OpTrait::ConstantLike>())
      return;
    Value result = op->getResult(0);
    auto found = results.find(result);
    if (found != results.end() && !op->use_empty()) {
      ElementsAttr attr = shareAsAttr(op->getContext(), found->second.elements);
      OpBuilder builder(op);
      op->replaceAllUsesWith(ConstantOp::create(builder, op->getLoc(), attr));
      created.push_back(attr);
    }
    if (op->use_empty() &&
        (stored.contains(result) || patterns.contains(result))) {
      results.erase(result);
      op->erase();
    }
  });
  return created;
}

SmallVector<Attribute> tx::detail::precomputeConstants(Operation *root) {
  return Precomputer().run(root);
}

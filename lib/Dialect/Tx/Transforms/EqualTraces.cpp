// A value's trace says, for each of its elements, which element of which other
// value it is a copy of.

#include "EqualTraces.h"

#include "ViewStep.h"

#include "mlir/IR/Matchers.h"
#include "mlir/Rewrite/PatternApplicator.h"
#include "tensor-opt/Dialect/Tx/IR/Constants.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"
#include "llvm/Support/xxhash.h"

#include <numeric>

using namespace mlir;
using namespace mlir::tx;

static bool isTraceable(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type && type.hasStaticShape() &&
         !llvm::is_contained(type.getShape(), 0) &&
         type.getNumElements() <= kMaxFoldedElements;
}

/// The operands whose elements `op` copies, if it does nothing else.
static OperandRange getCopiedOperands(Operation *op) {
  auto resize = dyn_cast<ResizeOp>(op);
  if (isa<ConcatOp>(op))
    return op->getOperands();
  if (auto pad = dyn_cast<PadOp>(op))
    return op->getOperands().take_front(pad.getValue() ? 2 : 1);
  bool copies = isView(op) || isa<GatherOp>(op) ||
                (resize && resize.getKernel() == Kernel::Nearest &&
                 resize.getRoi().empty());
  return op->getOperands().take_front(copies ? 1 : 0);
}

namespace {
/// Traces the ops of one block, in order.
class Tracer {
public:
  /// The first value with the trace of `op`'s result, if that is another.
  Value findEqual(Operation *op);

private:
  struct Trace {
    Tensor sources;
    /// A long chain keeps only the traces that are still to be used.
    size_t pendingUses;
  };

  std::optional<Tensor> useTrace(Value value);
  Value record(Value value, const Tensor &sources);

  DenseMap<Value, Trace> traces;
  /// By 128-bit hash, since the traces themselves could fill the memory.
  DenseMap<std::pair<uint64_t, uint64_t>, Value> firstWithTrace;
  int64_t nextElement = 0;
};
} // namespace

Value Tracer::record(Value value, const Tensor &sources) {
  llvm::XXH128_hash_t hash =
      llvm::xxh3_128bits({reinterpret_cast<const uint8_t *>(sources.getData()),
                          sources.getNumBytes()});
  Value first = firstWithTrace.try_emplace({hash.high64, hash.low64}, value)
                    .first->second;
  size_t uses = llvm::count_if(value.getUses(), [](OpOperand &use) {
    return use.getOperandNumber() < getCopiedOperands(use.getOwner()).size();
  });
  if (uses > 0)
    traces.try_emplace(value, Trace{sources, uses});
  return first;
}

/// A value that was not traced is a source, and gets fresh numbers.
std::optional<Tensor> Tracer::useTrace(Value value) {
  if (!traces.contains(value)) {
    std::optional<Tensor> iota = llvm::expectedToOptional(Tensor::allocate(
        ElementType::I64, cast<RankedTensorType>(value.getType()).getShape()));
    if (!iota)
      return std::nullopt;
    MutableArrayRef<int64_t> elements = iota->getElements<int64_t>();
    std::iota(elements.begin(), elements.end(), nextElement);
    nextElement += iota->getNumElements();
    record(value, *iota);
  }
  auto found = traces.find(value);
  Tensor sources = found->second.sources;
  if (--found->second.pendingUses == 0)
    traces.erase(found);
  return sources;
}

static std::optional<Tensor> getSmallConstant(Value value) {
  Attribute constant;
  if (!matchPattern(value, m_Constant(&constant)) ||
      (isa<TensorType>(value.getType()) && !isTraceable(value)))
    return std::nullopt;
  return llvm::expectedToOptional(toTensor(constant));
}

Value Tracer::findEqual(Operation *op) {
  OperandRange copied = getCopiedOperands(op);
  if (copied.empty() || !isTraceable(op->getResult(0)) ||
      !llvm::all_of(copied, isTraceable) ||
      isKnownInvalid(cast<ShapeRuleOpInterface>(op)))
    return {};
  SmallVector<Tensor> operands;
  for (auto [k, operand] : llvm::enumerate(op->getOperands())) {
    std::optional<Tensor> value =
        k < copied.size() ? useTrace(operand) : getSmallConstant(operand);
    if (!value)
      return {};
    operands.push_back(*value);
  }
  std::optional<Tensor> sources = llvm::expectedToOptional(
      cast<EvaluateOpInterface>(op).evaluate(operands));
  if (!sources)
    return {};
  Value first = record(op->getResult(0), *sources);
  return first == op->getResult(0) ? Value() : first;
}

using EqualValues = llvm::MapVector<Operation *, Value>;

namespace {
// op(...) -> reshape(y) (on an iota, op gives the elements of the earlier y)
struct ReuseEqualTrace : OpInterfaceRewritePattern<ShapeRuleOpInterface> {
  ReuseEqualTrace(MLIRContext *context, const EqualValues &equal)
      : OpInterfaceRewritePattern(context), equal(equal) {}

  LogicalResult matchAndRewrite(ShapeRuleOpInterface op,
                                PatternRewriter &rewriter) const override {
    auto type = cast<RankedTensorType>(op->getResult(0).getType());
    rewriter.replaceOpWithNewOp<ReshapeOp>(
        op, equal.lookup(op),
        getAsIndexOpFoldResult(getContext(), type.getShape()));
    return success();
  }

  const EqualValues &equal;
};
} // namespace

bool tx::reuseEqualTraces(Operation *root) {
  EqualValues equal;
  root->walk([&](Block *block) {
    Tracer tracer;
    for (Operation &op : *block)
      if (Value earlier = tracer.findEqual(&op); earlier && !isa<ReshapeOp>(op))
        equal[&op] = earlier;
  });
  if (equal.empty())
    return false;

  // As a pattern, each replacement is an action that can be traced or checked.
  RewritePatternSet patterns(root->getContext());
  patterns.add<ReuseEqualTrace>(root->getContext(), equal);
  FrozenRewritePatternSet frozen(std::move(patterns));
  PatternApplicator applicator(frozen);
  applicator.applyDefaultCostModel();
  PatternRewriter rewriter(root->getContext());
  bool changed = false;
  for (Operation *op : llvm::make_first_range(equal))
    changed |= succeeded(applicator.matchAndRewrite(op, rewriter));
  return changed;
}

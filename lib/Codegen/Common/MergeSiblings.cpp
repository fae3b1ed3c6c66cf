// Merges kernels that read the same memory. It works on buffers, where two
// results can be parts of one whole.

#include "Access.h"
#include "Kernel.h"

#include "mlir/Analysis/AliasAnalysis/LocalAliasAnalysis.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tensor-opt/Codegen/Passes.h"
#include "tensor-opt/Dialect/Tx/Analysis/SizeExpr.h"

namespace mlir::tx {
#define GEN_PASS_DEF_MERGESIBLINGSPASS
#include "tensor-opt/Codegen/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;

/// More streams of stores than this evict each other from the cache.
constexpr int64_t kMaxOutputs = 4;
constexpr int64_t kMaxMergedOps = 256;
/// How many kernels back a sibling is looked for.
constexpr size_t kMaxSiblingDistance = 8;
/// Elements of a row that are this near mostly share a cache line.
constexpr int64_t kNearElements = 8;

namespace {
/// The part of `whole` that a chain of subviews takes.
struct Part {
  explicit Part(Value buffer);

  Value whole;
  SmallVector<SizeExpr, 4> offsets;
  /// `ShapedType::kDynamic` where they are not known.
  SmallVector<SizeExpr, 4> sizes;
};

/// An index as `rest + sum(steps[k] * loop k)`.
struct LoopIndex {
  LoopIndex(Value index, size_t loopCount);

  SmallVector<int64_t> steps;
  SizeExpr rest;
};
} // namespace

Part::Part(Value buffer) : whole(buffer) {
  auto type = cast<MemRefType>(buffer.getType());
  auto view = buffer.getDefiningOp<memref::SubViewOp>();
  if (view && view.hasUnitStride() &&
      view.getSourceType().getRank() == type.getRank()) {
    *this = Part(view.getSource());
    for (auto [axis, offset, size] :
         llvm::enumerate(view.getMixedOffsets(), view.getMixedSizes())) {
      offsets[axis] = offsets[axis] + SizeExpr::get(offset);
      sizes[axis] = SizeExpr::get(size);
    }
    return;
  }
  offsets.resize(type.getRank());
  auto allocation = buffer.getDefiningOp<memref::AllocOp>();
  for (auto [axis, size] : llvm::enumerate(type.getShape())) {
    if (ShapedType::isStatic(size) || !allocation)
      sizes.push_back(size);
    else
      sizes.push_back(SizeExpr::get(
          allocation.getDynamicSizes()[type.getDynamicDimIndex(axis)]));
  }
}

static bool isMeasured(const Part &part) {
  return !llvm::is_contained(part.sizes, SizeExpr(ShapedType::kDynamic));
}

LoopIndex::LoopIndex(Value index, size_t loopCount) : steps(loopCount) {
  LinearForm form = LinearForm::get(index);
  rest = form.constant;
  for (auto [term, coefficient] : form.terms) {
    auto loop = term.getDefiningOp<linalg::IndexOp>();
    if (loop && llvm::isInt<32>(coefficient))
      steps[loop.getDim()] += coefficient;
    else
      rest = rest + SizeExpr::get(term) * coefficient;
  }
}

static bool areDisjoint(const Part &a, const Part &b) {
  auto endsBefore = [](const Part &low, const Part &high, size_t axis) {
    SizeExpr gap = high.offsets[axis] - low.offsets[axis] - low.sizes[axis];
    return gap.getConstant().value_or(-1) >= 0;
  };
  return a.whole == b.whole && isMeasured(a) && isMeasured(b) &&
         llvm::any_of(llvm::seq(a.sizes.size()), [&](size_t axis) {
           return endsBefore(a, b, axis) || endsBefore(b, a, axis);
         });
}

/// `b` is null for an effect on any memory.
static bool mayOverlap(Value a, Value b) {
  if (!b || !isa<MemRefType>(b.getType()))
    return true;
  return !LocalAliasAnalysis().alias(a, b).isNo() &&
         !areDisjoint(Part(a), Part(b));
}

/// The buffers that `kernel` loads from.
static SetVector<Value> getLoaded(linalg::GenericOp kernel) {
  SetVector<Value> loaded;
  kernel.walk([&](memref::LoadOp load) { loaded.insert(load.getMemref()); });
  return loaded;
}

/// Whether `kernel` and `other` may run in either order, or interleaved.
static bool commutes(linalg::GenericOp kernel, Operation *other) {
  SetVector<Value> loaded = getLoaded(kernel);
  auto conflicts = [&](MemoryEffects::EffectInstance &effect) {
    auto overlaps = [&](Value buffer) {
      return mayOverlap(buffer, effect.getValue());
    };
    if (isa<MemoryEffects::Allocate>(effect.getEffect()))
      return false;
    return llvm::any_of(kernel.getOutputs(), overlaps) ||
           (!isa<MemoryEffects::Read>(effect.getEffect()) &&
            llvm::any_of(loaded, overlaps));
  };
  auto visit = [&](Operation *op) {
    // A check or a call reaches only the buffers that it is given.
    if (llvm::none_of(op->getOperandTypes(), llvm::IsaPred<BaseMemRefType>))
      return WalkResult::advance();
    SmallVector<MemoryEffects::EffectInstance> effects;
    auto known = dyn_cast<MemoryEffectOpInterface>(op);
    if (known)
      known.getEffects(effects);
    return WalkResult(success(known && llvm::none_of(effects, conflicts)));
  };
  return !other->walk(visit).wasInterrupted();
}

/// Whether the loads go through a buffer side by side: along the same rows, or
/// along rows that alternate.
static bool moveTogether(memref::LoadOp a, memref::LoadOp b,
                         ArrayRef<int64_t> sizes) {
  if (a.getMemref() != b.getMemref())
    return false;
  size_t loopCount = sizes.size();
  SmallVector<int64_t> moves(loopCount);
  for (auto [axis, first, second] :
       llvm::enumerate(a.getIndices(), b.getIndices())) {
    LoopIndex from(first, loopCount);
    LoopIndex to(second, loopCount);
    int64_t reach = axis + 1 == a.getIndices().size() ? kNearElements : 1;
    for (auto [move, step] : llvm::zip_equal(moves, from.steps)) {
      reach = std::max(reach, std::abs(step));
      move |= step;
    }
    std::optional<int64_t> gap = (to.rest - from.rest).getConstant();
    if (from.steps != to.steps || !gap || *gap <= -reach || *gap >= reach)
      return false;
  }
  // What is read many times over is in the cache anyway.
  return llvm::all_of(llvm::seq(loopCount), [&](size_t loop) {
    return moves[loop] != 0 || sizes[loop] == 1;
  });
}

static bool areSiblings(linalg::GenericOp a, linalg::GenericOp b) {
  Part domain(a.getOutputs().front());
  if (domain.sizes.empty() || !isMeasured(domain) ||
      getLoopSizes(a) != getLoopSizes(b) ||
      domain.sizes != Part(b.getOutputs().front()).sizes ||
      a.getNumDpsInits() + b.getNumDpsInits() > kMaxOutputs ||
      countOps(a) + countOps(b) > kMaxMergedOps)
    return false;
  for (auto first : a.getBody()->getOps<memref::LoadOp>())
    for (auto second : b.getBody()->getOps<memref::LoadOp>())
      if (moveTogether(first, second, getLoopSizes(a)))
        return true;
  return false;
}

static bool canSinkInto(linalg::GenericOp kernel, Operation *target) {
  for (Operation *op = kernel; op != target;) {
    op = op->getNextNode();
    if (!commutes(kernel, op))
      return false;
  }
  return true;
}

/// Replaces both kernels by one, in the place of `second`.
static linalg::GenericOp mergeKernels(linalg::GenericOp first,
                                      linalg::GenericOp second) {
  OpBuilder builder(second);
  SmallVector<Value> outputs = first.getOutputs();
  llvm::append_range(outputs, second.getOutputs());
  linalg::GenericOp merged = createKernel(
      builder, second.getLoc(), outputs, [&](OpBuilder &b, ValueRange indices) {
        SmallVector<Value> elements = cloneIteration(b, first, indices);
        elements.append(cloneIteration(b, second, indices));
        return elements;
      });
  first.erase();
  second.erase();
  return merged;
}

static void mergeSiblings(Block &block) {
  SmallVector<linalg::GenericOp> earlier;
  for (auto kernel : llvm::to_vector(block.getOps<linalg::GenericOp>())) {
    if (!isKernel(kernel) || !kernel.hasPureBufferSemantics())
      continue;
    if (earlier.size() > kMaxSiblingDistance)
      earlier.erase(earlier.begin());
    auto *sibling = llvm::find_if(earlier, [&](linalg::GenericOp other) {
      return areSiblings(other, kernel) && canSinkInto(other, kernel);
    });
    if (sibling != earlier.end()) {
      kernel = mergeKernels(*sibling, kernel);
      earlier.erase(sibling);
    }
    earlier.push_back(kernel);
  }
}

namespace {
struct MergeSiblingsPass : tx::impl::MergeSiblingsPassBase<MergeSiblingsPass> {
  void runOnOperation() override {
    getOperation().walk([](Block *block) { mergeSiblings(*block); });
  }
};
} // namespace

// Joins the adjacent loops of a kernel that all its accesses walk as one. The
// inner loop runs on past the end of its row, and the outer one stays at 0.

#include "CollapseLoops.h"

#include "Access.h"
#include "BufferSizes.h"
#include "Kernel.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tensor-opt/Codegen/Passes.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/CheckedArithmetic.h"

namespace mlir::tx {
#define GEN_PASS_DEF_COLLAPSELOOPSPASS
#include "tensor-opt/Codegen/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;
using namespace mlir::tx;

namespace {
/// How one iteration of a loop moves a load.
struct Move {
  size_t axis;
  int64_t step;
};
using Moves = llvm::MapVector<Operation *, Move>;

/// A loop that is longer than 1.
struct Link {
  size_t loop;
  Moves moves;
  /// Whether it joins the next one is known only at run time.
  bool isTested = false;
};

class Collapser {
public:
  explicit Collapser(linalg::GenericOp kernel)
      : kernel(kernel), b(kernel.getLoc(), kernel) {}

  /// Joins the loops from `first` on that can join `last`, and returns the
  /// outermost of them.
  size_t joinInto(size_t first, size_t last);

private:
  std::optional<Moves> findMoves(size_t loop);
  bool canJoin(Link &outer, const Link &inner);
  bool fillsVectors(const Link &link);
  Value emitTest(const Link &outer, const Link &inner, Value size);
  void joinAxes(memref::LoadOp load, size_t first, size_t last);
  void resize(ArrayRef<Value> sizes);
  void join(ArrayRef<Link> chain);

  linalg::GenericOp kernel;
  ImplicitLocOpBuilder b;
  DenseMap<std::tuple<Value, size_t, size_t>, Value> views;
};
} // namespace

/// Absent unless the loop's index does nothing but move loads, each along one
/// axis.
std::optional<Moves> Collapser::findMoves(size_t loop) {
  AccessAnalysis accesses(*kernel.getBody(),
                          getDirection(kernel.getNumLoops(), loop));
  llvm::SetVector<Value> moving;
  kernel.walk([&](linalg::IndexOp index) {
    if (index.getDim() == loop)
      moving.insert(index);
  });
  Moves moves;
  for (size_t next = 0; next < moving.size(); ++next) {
    Value index = moving[next];
    for (OpOperand &use : index.getUses()) {
      Operation *user = use.getOwner();
      if (isa<memref::LoadOp>(user)) {
        Move move{use.getOperandNumber() - 1, *accesses.getStep(index)};
        if (!moves.insert({user, move}).second)
          return std::nullopt;
      } else if (user->getNumResults() == 1 &&
                 accesses.getStep(user->getResult(0))) {
        moving.insert(user->getResult(0));
      } else {
        return std::nullopt;
      }
    }
  }
  return moves;
}

/// Whether `size` is read off that axis of `buffer`.
static bool isSizeOf(Value size, Value buffer, size_t axis) {
  auto dim = size.getDefiningOp<memref::DimOp>();
  return dim && dim.getSource() == buffer &&
         dim.getConstantIndex() == static_cast<int64_t>(axis);
}

/// Whether one step of `outer` may move every access as far as all of `inner`.
bool Collapser::canJoin(Link &outer, const Link &inner) {
  int64_t trips = getLoopSizes(kernel)[inner.loop];
  bool isDynamic = ShapedType::isDynamic(trips);
  for (Value output : kernel.getOutputs()) {
    auto type = cast<MemRefType>(output.getType());
    if (type.getLayout().isIdentity())
      continue;
    SmallVector<int64_t> strides = type.getStridesAndOffset().first;
    if (isDynamic)
      outer.isTested = true;
    else if (ShapedType::isDynamic(strides[inner.loop]) ||
             strides[outer.loop] != strides[inner.loop] * trips)
      return false;
  }

  if (outer.moves.size() != inner.moves.size())
    return false;
  for (auto [op, move] : inner.moves) {
    const auto *found = outer.moves.find(op);
    if (found == outer.moves.end())
      return false;
    auto [axis, step] = found->second;
    auto load = cast<memref::LoadOp>(op);
    MemRefType type = load.getMemRefType();
    ArrayRef<int64_t> shape = type.getShape();
    if (axis > move.axis || !type.getLayout().isIdentity() ||
        llvm::is_contained(shape, 0) ||
        kernel->isAncestor(load.getMemref().getParentRegion()->getParentOp()))
      return false;
    ArrayRef<int64_t> row = shape.slice(axis + 1, move.axis - axis);
    if (!row.empty() &&
        llvm::any_of(row.drop_back(), [](int64_t size) { return size != 1; }))
      return false;
    int64_t length = row.empty() ? 1 : row.back();
    if (ShapedType::isDynamic(length) != isDynamic)
      return false;
    if (isDynamic ? step != move.step
                  : llvm::checkedMul(step, length) !=
                        llvm::checkedMul(move.step, trips).value_or(0))
      return false;
    if (isDynamic &&
        !isSizeOf(getBufferSizes(b, kernel.getOutputs().front())[inner.loop],
                  load.getMemref(), move.axis))
      outer.isTested = true;
  }
  return true;
}

/// Whether vectors may run along the loop. Joining others would gain nothing,
/// and could hide a static size in a dynamic one.
bool Collapser::fillsVectors(const Link &link) {
  return link.loop >= getLaneLoop(getLoopSizes(kernel)) ||
         llvm::any_of(link.moves, [](const auto &entry) {
           auto [load, move] = entry;
           return move.axis + 1 ==
                  cast<memref::LoadOp>(load).getIndices().size();
         });
}

/// What `canJoin` could not tell from the types. `size` is that of `inner`.
Value Collapser::emitTest(const Link &outer, const Link &inner, Value size) {
  Value joins = arith::ConstantIntOp::create(b, 1, /*width=*/1);
  if (!outer.isTested)
    return joins;
  auto require = [&](Value lhs, Value rhs) {
    joins = b.createOrFold<arith::AndIOp>(
        b.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::eq, lhs, rhs),
        joins);
  };
  for (Value output : kernel.getOutputs()) {
    if (cast<MemRefType>(output.getType()).getLayout().isIdentity())
      continue;
    ValueRange strides =
        memref::ExtractStridedMetadataOp::create(b, output).getStrides();
    require(strides[outer.loop], multiplyAll(b, {strides[inner.loop], size}));
  }
  for (auto [load, move] : inner.moves)
    require(getBufferSizes(b, load->getOperand(0))[move.axis], size);
  return joins;
}

/// Makes `load` read the same element from a view with those axes as one.
void Collapser::joinAxes(memref::LoadOp load, size_t first, size_t last) {
  if (first == last)
    return;
  SmallVector<Value> sizes = getBufferSizes(b, load.getMemref());
  SmallVector<Value> indices = load.getIndices();
  ImplicitLocOpBuilder body(load.getLoc(), load);
  for (size_t inner = first + 1; last > first; --last) {
    indices[first] = body.createOrFold<arith::AddIOp>(
        body.createOrFold<arith::MulIOp>(indices[first], sizes[inner]),
        indices[inner]);
    sizes[first] = b.createOrFold<arith::MulIOp>(sizes[first], sizes[inner]);
    indices.erase(&indices[inner]);
    sizes.erase(&sizes[inner]);
  }
  Value &view = views[{load.getMemref(), first, sizes.size()}];
  if (!view)
    view = reshapeDense(b, load.getMemref(), sizes);
  load.getMemrefMutable().set(view);
  load.getIndicesMutable().assign(indices);
}

/// Gives the loops new sizes, and removes those whose size is null.
void Collapser::resize(ArrayRef<Value> sizes) {
  auto keep = [&](auto entries) {
    decltype(entries) kept;
    for (auto [entry, size] : llvm::zip_equal(entries, sizes))
      if (size)
        kept.push_back(entry);
    return kept;
  };
  SmallVector<Value> shape = keep(SmallVector<Value>(sizes));
  for (OpOperand &output : kernel.getOutputsMutable()) {
    Value buffer = output.get();
    if (cast<MemRefType>(buffer.getType()).getLayout().isIdentity()) {
      output.set(reshapeDense(b, buffer, shape));
      continue;
    }
    auto parts = memref::ExtractStridedMetadataOp::create(b, buffer);
    output.set(memref::ReinterpretCastOp::create(
        b, buffer, parts.getConstifiedMixedOffset(), getAsOpFoldResult(shape),
        keep(parts.getConstifiedMixedStrides())));
  }
  kernel.setIndexingMapsAttr(b.getAffineMapArrayAttr(SmallVector<AffineMap>(
      kernel.getOutputs().size(), b.getMultiDimIdentityMap(shape.size()))));
  kernel.setIteratorTypesAttr(b.getArrayAttr(
      kernel.getIteratorTypes().getValue().take_front(shape.size())));

  Value zero = arith::ConstantIndexOp::create(b, 0);
  kernel.walk([&](linalg::IndexOp index) {
    size_t loop = index.getDim();
    if (sizes[loop])
      return index.setDim(loop - llvm::count(sizes.take_front(loop), Value()));
    index.replaceAllUsesWith(zero);
    index.erase();
  });
}

/// `chain` goes from the inside out. A loop that may not join at run time
/// stays, with size 1 if it does, so one body serves both cases.
void Collapser::join(ArrayRef<Link> chain) {
  SmallVector<Value> old = getBufferSizes(b, kernel.getOutputs().front());
  SmallVector<Value> sizes = old;
  size_t last = chain.front().loop;
  std::fill(&sizes[chain.back().loop], &sizes[last], Value());
  Value one = arith::ConstantIndexOp::create(b, 1);
  Value joins = arith::ConstantIntOp::create(b, 1, /*width=*/1);
  for (auto [inner, outer] : llvm::zip(chain, chain.drop_front())) {
    joins = b.createOrFold<arith::AndIOp>(
        emitTest(outer, inner, old[inner.loop]), joins);
    Value size = old[outer.loop];
    sizes[last] = b.createOrFold<arith::MulIOp>(
        sizes[last], b.createOrFold<arith::SelectOp>(joins, size, one));
    if (!matchPattern(joins, m_One()))
      sizes[outer.loop] = arith::SelectOp::create(b, joins, one, size);
  }
  for (auto [load, move] : chain.front().moves)
    joinAxes(cast<memref::LoadOp>(load), chain.back().moves.lookup(load).axis,
             move.axis);
  resize(sizes);
}

size_t Collapser::joinInto(size_t first, size_t last) {
  SmallVector<Link> chain;
  for (size_t loop : llvm::reverse(llvm::seq_inclusive(first, last))) {
    if (getLoopSizes(kernel)[loop] == 1)
      continue;
    std::optional<Moves> moves = findMoves(loop);
    if (!moves)
      break;
    Link link{loop, std::move(*moves)};
    if (!(chain.empty() ? fillsVectors(link) : canJoin(link, chain.back())))
      break;
    chain.push_back(std::move(link));
  }
  if (chain.size() < 2)
    return last;
  join(chain);
  return chain.back().loop;
}

void tx::collapseLoops(linalg::GenericOp kernel, size_t keptLoops) {
  if (llvm::is_contained(getLoopSizes(kernel), 0))
    return;
  Collapser collapser(kernel);
  for (size_t end = kernel.getNumLoops(); end > keptLoops + 1;)
    end = collapser.joinInto(keptLoops, end - 1);
}

namespace {
struct CollapseLoopsPass : tx::impl::CollapseLoopsPassBase<CollapseLoopsPass> {
  void runOnOperation() override {
    getOperation().walk([](linalg::GenericOp op) {
      if (isKernel(op) && op.hasPureBufferSemantics())
        collapseLoops(op);
    });
  }
};
} // namespace

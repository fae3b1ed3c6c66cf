// Cuts a kernel into pieces where its branches change sides.

#include "Codegen/Common/Access.h"
#include "Codegen/Common/Branches.h"
#include "Codegen/Common/Kernel.h"
#include "Fusion.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tensor-opt/Dialect/Tx/IR/Size.h"

using namespace mlir;
using namespace mlir::tx;

namespace {
/// Parts the iterations `i` of `loop` with `step * i < limit` from the later
/// ones.
struct Border {
  bool operator==(const Border &) const = default;

  size_t loop;
  int64_t step;
  SizeExpr limit;
};

/// A branch that takes one side before a border, and the other after it.
struct BorderTest {
  scf::IfOp branch;
  Border border;
  bool holdsBefore;
};

/// Writes the pieces of one kernel into its outputs.
class PieceWriter {
public:
  PieceWriter(RewriterBase &rewriter, linalg::GenericOp kernel)
      : rewriter(rewriter), results(kernel.getOutputs()) {}

  /// Writes what `kernel` computes at `offsets`, in two parts.
  void writeHalves(linalg::GenericOp kernel, ArrayRef<BorderTest> tests,
                   SmallVector<SizeExpr, 4> offsets);
  ValueRange getResults() const { return results; }

private:
  void writePiece(linalg::GenericOp piece, ArrayRef<SizeExpr> offsets);

  RewriterBase &rewriter;
  SmallVector<Value> results;
};
} // namespace

static std::optional<BorderTest> matchBorder(linalg::GenericOp kernel,
                                             scf::IfOp branch) {
  auto compare = branch.getCondition().getDefiningOp<arith::CmpIOp>();
  if (!compare || compare.getPredicate() != arith::CmpIPredicate::slt ||
      !compare.getLhs().getType().isIndex())
    return std::nullopt;
  // The condition is `step * i + rest < 0`.
  std::optional<size_t> loop;
  int64_t step = 0;
  SizeExpr rest;
  for (auto [side, sign] :
       {std::pair(compare.getLhs(), 1), {compare.getRhs(), -1}}) {
    LinearForm form = LinearForm::get(side);
    rest = rest + SizeExpr(form.constant) * sign;
    // In the order of the sums that exist, so that no border repeats their ops.
    for (auto [term, coefficient] : llvm::reverse(form.terms)) {
      if (!kernel.getRegion().isAncestor(term.getParentRegion())) {
        rest = rest + SizeExpr::get(term) * coefficient * sign;
        continue;
      }
      auto index = term.getDefiningOp<linalg::IndexOp>();
      if (!index || !llvm::isInt<28>(coefficient) ||
          loop.value_or(index.getDim()) != index.getDim())
        return std::nullopt;
      loop = index.getDim();
      step += coefficient * sign;
    }
  }
  if (step == 0)
    return std::nullopt;
  if (step > 0)
    return BorderTest{branch, {*loop, step, 0 - rest}, true};
  return BorderTest{branch, {*loop, -step, rest + 1}, false};
}

static void decide(const BorderTest &test, bool isBefore) {
  scf::IfOp branch = test.branch;
  OpBuilder builder(branch);
  branch.getConditionMutable().assign(arith::ConstantOp::create(
      builder, branch.getLoc(),
      builder.getBoolAttr(isBefore == test.holdsBefore)));
}

/// Removes the branches whose border is outside the kernel's loops, and returns
/// those whose border may be inside, outermost first.
static SmallVector<BorderTest> findBorders(RewriterBase &rewriter,
                                           linalg::GenericOp kernel) {
  foldBranches(rewriter, kernel);
  tidyBody(rewriter, kernel);
  SmallVector<SizeExpr, 4> sizes = getDomain(kernel);
  SmallVector<BorderTest> tests;
  bool decided = false;
  kernel.walk<WalkOrder::PreOrder>([&](scf::IfOp branch) {
    std::optional<BorderTest> test = matchBorder(kernel, branch);
    if (!test)
      return;
    auto &[loop, step, limit] = test->border;
    bool isBefore = isKnownBelow((sizes[loop] - 1) * step, limit);
    if (!isBefore && !isKnownAtMost(limit, 0))
      return tests.push_back(*test);
    decide(*test, isBefore);
    decided = true;
  });
  if (decided)
    return findBorders(rewriter, kernel);
  return tests;
}

/// Unrolling decides such a branch, and leaves stores that a vector can join.
static bool isInUnrolledLoop(linalg::GenericOp kernel, const Border &border) {
  return border.loop > getLaneLoop(getLoopSizes(kernel)) &&
         border.limit.getConstant();
}

static SmallVector<BorderTest> findCuts(RewriterBase &rewriter,
                                        linalg::GenericOp kernel) {
  SmallVector<BorderTest> tests = findBorders(rewriter, kernel);
  // Upstream takes any slice of an empty axis to be out of bounds.
  if (llvm::is_contained(kernel.getStaticLoopRanges(), 0))
    return {};
  llvm::erase_if(tests, [&](const BorderTest &test) {
    return isInUnrolledLoop(kernel, test.border);
  });
  return tests;
}

/// A piece's offset often cancels the one that its branch took off.
static void restorePlainIndices(linalg::GenericOp piece) {
  auto loops = llvm::to_vector(piece.getBody()->getOps<linalg::IndexOp>());
  piece.walk([&](tensor::ExtractOp read) {
    for (OpOperand &index : read.getIndicesMutable()) {
      SizeExpr value = SizeExpr::get(index.get());
      for (Value loop : loops)
        if (value == SizeExpr::get(loop))
          index.set(loop);
    }
  });
}

void PieceWriter::writePiece(linalg::GenericOp piece,
                             ArrayRef<SizeExpr> offsets) {
  SmallVector<BorderTest> tests = findCuts(rewriter, piece);
  if (!tests.empty()) {
    writeHalves(piece, tests, llvm::to_vector<4>(offsets));
    return discardKernel(rewriter, piece);
  }
  restorePlainIndices(piece);
  chooseIndices(rewriter, piece);

  Location loc = piece.getLoc();
  rewriter.setInsertionPoint(piece);
  SmallVector<OpFoldResult> starts =
      llvm::map_to_vector(offsets, [&](const SizeExpr &offset) {
        return offset.materialize(rewriter, loc);
      });
  SmallVector<OpFoldResult> strides(starts.size(), rewriter.getIndexAttr(1));
  for (auto [whole, output, part] : llvm::zip_equal(
           results, piece.getOutputsMutable(), piece.getResults())) {
    auto empty = output.get().getDefiningOp<tensor::EmptyOp>();
    SmallVector<OpFoldResult> sizes = empty.getMixedSizes();
    rewriter.setInsertionPoint(piece);
    rewriter.replaceOpWithNewOp<tensor::ExtractSliceOp>(empty, whole, starts,
                                                        sizes, strides);
    rewriter.setInsertionPointAfter(piece);
    whole = tensor::InsertSliceOp::create(rewriter, loc, part, whole, starts,
                                          sizes, strides);
  }
}

void PieceWriter::writeHalves(linalg::GenericOp kernel,
                              ArrayRef<BorderTest> tests,
                              SmallVector<SizeExpr, 4> offsets) {
  const Border &border = tests.front().border;
  Location loc = kernel.getLoc();
  OpBuilder builder(kernel);
  SizeBuilder b(builder, loc);
  SmallVector<SizeExpr, 4> sizes = getDomain(kernel);
  SizeExpr length = sizes[border.loop];
  Size limit = max(b.get(border.limit.materialize(builder, loc)), 0);
  Size count = (limit + (border.step - 1)) / border.step;
  Size clamped = min(count, b.get(length.materialize(builder, loc)));
  SizeExpr cut = SizeExpr::get(toOpFoldResult(builder.getContext(), clamped));

  for (bool isBefore : {true, false}) {
    for (const BorderTest &test : tests)
      if (test.border == border)
        decide(test, isBefore);
    SizeExpr start = isBefore ? 0 : cut;
    sizes[border.loop] = isBefore ? cut : length - cut;
    offsets[border.loop] = offsets[border.loop] + start;
    if (sizes[border.loop] == 0)
      continue;
    Value shift = getValueOrCreateConstantIndexOp(
        builder, loc, start.materialize(builder, loc));
    auto remap = [&](OpBuilder &body, SmallVector<Value> &indices) {
      Value &index = indices[border.loop];
      index = body.createOrFold<arith::AddIOp>(loc, index, shift);
    };
    writePiece(reindexKernel(kernel, sizes, remap), offsets);
  }
}

void tx::splitAtBorders(RewriterBase &rewriter, linalg::GenericOp kernel) {
  if (!hasBranches(kernel))
    return;
  SmallVector<BorderTest> tests = findCuts(rewriter, kernel);
  if (tests.empty())
    return chooseIndices(rewriter, kernel);
  PieceWriter writer(rewriter, kernel);
  writer.writeHalves(kernel, tests,
                     SmallVector<SizeExpr, 4>(kernel.getNumLoops()));
  rewriter.replaceOp(kernel, writer.getResults());
}

size_t tx::simplifyBranches(RewriterBase &rewriter, linalg::GenericOp kernel) {
  return hasBranches(kernel) ? findCuts(rewriter, kernel).size() : 0;
}

/// Into how many loops unswitching turns `block`. Absent if a branch that is
/// not `atBorder` would stay.
static std::optional<double>
countPaths(linalg::GenericOp kernel, Block &block,
           const SmallPtrSetImpl<Operation *> &atBorder) {
  llvm::SmallMapVector<Value, double, 4> pathsByCondition;
  double paths = 1;
  for (Operation &op : block) {
    auto branch = dyn_cast<scf::IfOp>(op);
    bool isSwitched = branch && !atBorder.contains(branch);
    if (isSwitched && !isLaneInvariant(kernel, branch.getCondition()))
      return std::nullopt;
    double own = 0;
    for (Region &side : op.getRegions()) {
      std::optional<double> inner =
          side.empty() ? 1 : countPaths(kernel, side.front(), atBorder);
      if (!inner)
        return std::nullopt;
      own = isSwitched ? own + *inner : std::max(own, *inner);
    }
    double &most = branch ? pathsByCondition[branch.getCondition()] : paths;
    most = std::max(most, own);
  }
  for (double own : llvm::make_second_range(pathsByCondition))
    paths *= own;
  return paths;
}

/// Two borders of a loop that may come in either order make one more piece.
static double countPieces(ArrayRef<Border> borders) {
  double pieces = 1;
  for (auto [k, a] : llvm::enumerate(borders)) {
    ++pieces;
    for (const Border &b : borders.take_front(k))
      if (!isKnownAtMost(a.limit, b.limit) && !isKnownAtMost(b.limit, a.limit))
        ++pieces;
  }
  return pieces;
}

std::optional<double> tx::countVersions(RewriterBase &rewriter,
                                        linalg::GenericOp kernel) {
  SmallPtrSet<Operation *, 8> atBorder;
  SmallVector<SmallVector<Border, 2>> cuts(kernel.getNumLoops());
  for (const BorderTest &test : findBorders(rewriter, kernel)) {
    atBorder.insert(test.branch);
    SmallVector<Border, 2> &own = cuts[test.border.loop];
    if (!isInUnrolledLoop(kernel, test.border) &&
        !llvm::is_contained(own, test.border))
      own.push_back(test.border);
  }
  std::optional<double> versions =
      countPaths(kernel, *kernel.getBody(), atBorder);
  if (versions)
    for (ArrayRef<Border> own : cuts)
      *versions *= countPieces(own);
  return versions;
}

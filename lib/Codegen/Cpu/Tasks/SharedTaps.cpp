// Lets the windows of neighbouring iterations share their loads.

#include "SharedTaps.h"

#include "Codegen/Common/Access.h"
#include "Codegen/Common/Branches.h"
#include "Codegen/Common/Kernel.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace mlir::tx;

static Value skipClamps(Value index) {
  while (isa_and_nonnull<arith::MinSIOp, arith::MaxSIOp>(index.getDefiningOp()))
    index = index.getDefiningOp()->getOperand(0);
  return index;
}

/// Whether `to` reads at least as far past `from` as one step of the loop that
/// `along` follows moves it.
static bool reachesNextStep(memref::LoadOp from, memref::LoadOp to,
                            const AccessAnalysis &along) {
  if (from.getMemref() != to.getMemref())
    return false;
  bool reaches = false;
  for (auto [start, end] :
       llvm::zip_equal(from.getIndices(), to.getIndices())) {
    if (start == end)
      continue;
    LinearForm first = LinearForm::get(skipClamps(start));
    LinearForm second = LinearForm::get(skipClamps(end));
    Step step = along.getStep(skipClamps(start));
    reaches = first.terms == second.terms && step > 0 &&
              llvm::checkedSub(second.constant, first.constant) >= step;
    if (!reaches)
      return false;
  }
  return reaches;
}

bool tx::hasOverlappingTaps(linalg::GenericOp kernel, size_t loop) {
  Block &body = *kernel.getBody();
  if (body.getOps<scf::ForOp>().empty())
    return false;
  size_t count = kernel.getNumLoops();
  AccessAnalysis along(body, getDirection(count, loop));
  AccessAnalysis lanes(body,
                       getDirection(count, getLaneLoop(getLoopSizes(kernel))));
  auto visit = [&](scf::ForOp rows) {
    auto loads = rows.getOps<memref::LoadOp>();
    for (memref::LoadOp from : loads)
      if (lanes.getStride(from.getMemRefType(), from.getIndices()) == 1 &&
          llvm::any_of(loads, [&](memref::LoadOp to) {
            return reachesNextStep(from, to, along);
          }))
        return WalkResult::interrupt();
    return WalkResult::advance();
  };
  return kernel.walk(visit).wasInterrupted();
}

namespace {
class TapSharer {
public:
  TapSharer(scf::ParallelOp lanes, Value first, Value latest)
      : before(lanes.getLoc(), lanes), first(first),
        latest(getConstantIntValue(latest)) {}

  /// What can stand for the result of `op`, or null.
  Value simplify(Operation *op);

private:
  /// `scale * first + offset`, with a positive scale.
  using Form = std::pair<int64_t, int64_t>;

  std::optional<Form> match(Value index) const;
  Value materialize(Form form);
  /// Whether `index` is less than `limit + extra`, if that is known.
  std::optional<bool> isBelow(Value index, Value limit,
                              int64_t extra = 0) const;
  Value compare(arith::CmpIOp op);

  ImplicitLocOpBuilder before;
  Value first;
  std::optional<int64_t> latest;
  DenseMap<Form, Value> values;
};
} // namespace

std::optional<TapSharer::Form> TapSharer::match(Value index) const {
  LinearForm form = LinearForm::get(index);
  // Small numbers keep the bounds from overflow.
  if (form.terms.size() != 1 || form.terms.front().first != first ||
      form.terms.front().second <= 0 ||
      !llvm::isInt<16>(form.terms.front().second) ||
      !llvm::isInt<32>(form.constant))
    return std::nullopt;
  return Form(form.terms.front().second, form.constant);
}

Value TapSharer::materialize(Form form) {
  Value &value = values[form];
  if (value)
    return value;
  Value scaled = before.createOrFold<arith::MulIOp>(
      first, arith::ConstantIndexOp::create(before, form.first));
  return value = before.createOrFold<arith::AddIOp>(
             scaled, arith::ConstantIndexOp::create(before, form.second));
}

std::optional<bool> TapSharer::isBelow(Value index, Value limit,
                                       int64_t extra) const {
  std::optional<Form> form = match(index);
  std::optional<int64_t> bound = getConstantIntValue(limit);
  if (!form || !bound)
    return std::nullopt;
  int64_t scale = form->first;
  int64_t offset = form->second - extra;
  if (offset >= *bound)
    return false;
  if (latest && llvm::isInt<32>(*latest) && scale * *latest + offset < *bound)
    return true;
  return std::nullopt;
}

Value TapSharer::compare(arith::CmpIOp op) {
  bool asksBelow = op.getPredicate() == arith::CmpIPredicate::slt;
  if (!asksBelow && op.getPredicate() != arith::CmpIPredicate::sge)
    return {};
  std::optional<bool> below = isBelow(op.getLhs(), op.getRhs());
  if (!below)
    return {};
  return arith::ConstantOp::create(before,
                                   before.getBoolAttr(*below == asksBelow));
}

Value TapSharer::simplify(Operation *op) {
  if (auto test = dyn_cast<arith::CmpIOp>(op))
    return compare(test);
  if (isa<arith::AddIOp, arith::SubIOp, arith::MulIOp>(op)) {
    std::optional<Form> form = match(op->getResult(0));
    return form ? materialize(*form) : Value();
  }
  if (!isa<arith::MinSIOp, arith::MaxSIOp>(op))
    return {};
  // An index that only reaches the limit needs no clamp.
  bool isMin = isa<arith::MinSIOp>(op);
  std::optional<bool> below =
      isBelow(op->getOperand(0), op->getOperand(1), isMin ? 1 : 0);
  return below ? op->getOperand(*below == isMin ? 0 : 1) : Value();
}

void tx::shareTaps(scf::ParallelOp lanes, Value first, Value latest) {
  TapSharer sharer(lanes, first, latest);
  IRRewriter rewriter(lanes.getContext());
  lanes.walk([&](Operation *op) {
    if (Value simpler = sharer.simplify(op))
      rewriter.replaceOp(op, simpler);
  });
  foldBranches(rewriter, lanes);
}

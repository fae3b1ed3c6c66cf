// Reads through ops that only give their source other indices.

#include "Codegen/Common/Access.h"
#include "Codegen/Common/Kernel.h"
#include "Conversion/TxToLinalg/Annotations.h"
#include "Fusion.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tx;

namespace {
/// Builds the source indices of one read.
class ReadMapper {
public:
  using Indices = std::optional<SmallVector<Value>>;

  ReadMapper(tensor::ExtractOp read, bool mayDivide)
      : b(read.getLoc(), read), indices(read.getIndices()),
        kernel(getKernelOf(read)), mayDivide(mayDivide) {}

  Indices map(tensor::CastOp op);
  Indices map(tensor::ExtractSliceOp op);
  Indices map(tensor::ExpandShapeOp op);
  Indices map(tensor::CollapseShapeOp op);

  /// What would let a collapse be mapped further, after it could not be.
  std::optional<Factoring> wanted;

private:
  Value get(OpFoldResult value) {
    return getValueOrCreateConstantIndexOp(b, b.getLoc(), value);
  }
  Value get(int64_t value) { return get(b.getIndexAttr(value)); }
  Value multiplyAdd(Value index, Value factor, Value addend) {
    return b.createOrFold<arith::AddIOp>(
        b.createOrFold<arith::MulIOp>(index, factor), addend);
  }
  Value materialize(const LinearForm &form);
  bool isInnerInvariant(Value index);
  std::optional<std::pair<Value, Value>> divideExactly(Value index,
                                                       int64_t size);
  std::optional<std::pair<Value, Value>> divideByLoop(Value index,
                                                      const SizeExpr &size);

  ImplicitLocOpBuilder b;
  ValueRange indices;
  linalg::GenericOp kernel;
  /// In the inner loop, too.
  bool mayDivide;
};
} // namespace

ReadMapper::Indices ReadMapper::map(tensor::CastOp op) {
  // A size that the cast claims is worth keeping, unless it hides a producer.
  if (!op.getSource().getType().hasRank() ||
      (!tensor::canFoldIntoConsumerOp(op) && !op.getSource().getDefiningOp()))
    return std::nullopt;
  return llvm::to_vector(indices);
}

ReadMapper::Indices ReadMapper::map(tensor::ExtractSliceOp op) {
  llvm::SmallBitVector dropped = op.getDroppedDims();
  auto next = indices.begin();
  SmallVector<Value> source;
  for (auto [axis, offset, stride] :
       llvm::enumerate(op.getMixedOffsets(), op.getMixedStrides())) {
    Value start = get(offset);
    source.push_back(dropped[axis] ? start
                                   : multiplyAdd(*next++, get(stride), start));
  }
  return source;
}

ReadMapper::Indices ReadMapper::map(tensor::ExpandShapeOp op) {
  SmallVector<OpFoldResult> sizes = op.getMixedOutputShape();
  SmallVector<Value> source;
  for (const ReassociationIndices &group : op.getReassociationIndices()) {
    Value index = get(0);
    for (int64_t axis : group)
      if (!isOneInteger(sizes[axis]))
        index = multiplyAdd(index, get(sizes[axis]), indices[axis]);
    source.push_back(index);
  }
  return source;
}

Value ReadMapper::materialize(const LinearForm &form) {
  Value sum = get(form.constant);
  for (auto [term, coefficient] : form.terms)
    sum = multiplyAdd(term, get(coefficient), sum);
  return sum;
}

bool ReadMapper::isInnerInvariant(Value index) {
  ArrayRef<int64_t> sizes = getLoopSizes(kernel);
  return sizes.empty() ||
         AccessAnalysis(*kernel.getBody(),
                        getDirection(sizes.size(), getLaneLoop(sizes)))
             .isUniform(index);
}

/// The quotient and remainder of `index` by `size`, if the terms that `size`
/// does not divide are loop indices whose sum stays below it.
std::optional<std::pair<Value, Value>> ReadMapper::divideExactly(Value index,
                                                                 int64_t size) {
  // Keeps the sums below far from overflow.
  auto isSmall = [](int64_t number) { return llvm::isInt<28>(number); };
  LinearForm form = LinearForm::get(index);
  if (size <= 0 || !isSmall(size) || !isSmall(form.constant))
    return std::nullopt;

  LinearForm quotient;
  LinearForm remainder;
  Interval range;
  for (auto [term, coefficient] : form.terms) {
    if (coefficient % size == 0) {
      quotient.terms.push_back({term, coefficient / size});
      continue;
    }
    auto loop = term.getDefiningOp<linalg::IndexOp>();
    if (!loop || !isSmall(coefficient))
      return std::nullopt;
    int64_t trips = getLoopSizes(kernel)[loop.getDim()];
    if (!isSmall(trips))
      return std::nullopt;
    (coefficient < 0 ? range.min : range.max) += coefficient * (trips - 1);
    remainder.terms.push_back({term, coefficient});
  }
  quotient.constant = llvm::divideFloorSigned(form.constant + range.min, size);
  remainder.constant = form.constant - quotient.constant * size;
  if (remainder.constant + range.max >= size)
    return std::nullopt;
  Value whole = materialize(quotient);
  return std::pair(whole, materialize(remainder));
}

/// The same for any size, if the remainder is the index of a loop that long.
std::optional<std::pair<Value, Value>>
ReadMapper::divideByLoop(Value index, const SizeExpr &size) {
  wanted.reset();
  if (size == 1)
    return std::pair(index, get(0));
  SizeExpr whole = SizeExpr::get(index);
  for (auto loop : kernel.getBody()->getOps<linalg::IndexOp>()) {
    std::optional<SizeExpr> quotient =
        (whole - SizeExpr::get(loop.getResult())).divideExactly(size);
    if (!quotient)
      continue;
    std::optional<SizeExpr> outer =
        getDomain(kernel)[loop.getDim()].divideExactly(size);
    if (outer == SizeExpr(1))
      return std::pair<Value, Value>(get(quotient->materialize(b, b.getLoc())),
                                     loop);
    if (outer && outer->hasNoNegativeTerm())
      wanted = Factoring{loop.getDim(), *outer, size};
  }
  return std::nullopt;
}

/// Whether a kernel computes `tensor`, or what it is a reshape of.
static bool isComputed(Value tensor) {
  Operation *op = tensor.getDefiningOp();
  if (isa_and_nonnull<tensor::CastOp, tensor::ExpandShapeOp,
                      tensor::CollapseShapeOp>(op))
    return isComputed(op->getOperand(0));
  return isKernel(op) && !op->hasAttr(kStoredAttr);
}

ReadMapper::Indices ReadMapper::map(tensor::CollapseShapeOp op) {
  ArrayRef<int64_t> sizes = op.getSrcType().getShape();
  SmallVector<Value> source(sizes.size(), get(0));
  for (auto [group, collapsed] :
       llvm::zip_equal(op.getReassociationIndices(), indices)) {
    Value index = collapsed;
    SmallVector<int64_t, 2> axes = llvm::filter_to_vector<2>(
        group, [&](int64_t axis) { return sizes[axis] != 1; });
    for (; axes.size() > 1; axes.pop_back()) {
      int64_t axis = axes.back();
      if (auto parts = divideExactly(index, sizes[axis])) {
        std::tie(index, source[axis]) = *parts;
        continue;
      }
      // A stored source is better read through the view, which costs nothing.
      if (!isComputed(op.getSrc()) || sizes[axis] == 0)
        return std::nullopt;
      SizeExpr length = SizeExpr::getDim(op.getSrc(), axis);
      if (auto parts = divideByLoop(index, length)) {
        std::tie(index, source[axis]) = *parts;
        continue;
      }
      if (!mayDivide && !isInnerInvariant(index))
        return std::nullopt;
      OpBuilder outside(kernel);
      Value size = get(length.materialize(outside, b.getLoc()));
      source[axis] = b.createOrFold<arith::RemUIOp>(index, size);
      index = b.createOrFold<arith::DivUIOp>(index, size);
    }
    if (!axes.empty())
      source[axes.front()] = index;
  }
  return source;
}

/// Points `read` at the source of `view` if it can, and otherwise returns the
/// factoring that would help, if any.
template <typename ViewOp>
static std::optional<Factoring> redirect(RewriterBase &rewriter,
                                         tensor::ExtractOp read, ViewOp view,
                                         bool mayDivide = false) {
  ReadMapper mapper(read, mayDivide);
  ReadMapper::Indices source = mapper.map(view);
  if (!source)
    return mapper.wanted;
  rewriter.setInsertionPoint(read);
  rewriter.replaceOpWithNewOp<tensor::ExtractOp>(read, view->getOperand(0),
                                                 *source);
  return std::nullopt;
}

void tx::readThroughView(RewriterBase &rewriter, Operation *op) {
  llvm::TypeSwitch<Operation *>(op)
      .Case<tensor::CastOp, tensor::ExtractSliceOp, tensor::ExpandShapeOp,
            tensor::CollapseShapeOp>([&](auto view) {
        for (tensor::ExtractOp read : getKernelReads(view))
          redirect(rewriter, read, view);
      });
}

std::optional<Factoring> tx::readThroughCollapse(RewriterBase &rewriter,
                                                 tensor::ExtractOp read,
                                                 tensor::CollapseShapeOp view) {
  return redirect(rewriter, read, view);
}

void tx::divideThroughView(RewriterBase &rewriter,
                           tensor::CollapseShapeOp view) {
  auto producer = view.getSrc().getDefiningOp<linalg::GenericOp>();
  if (!isKernel(producer) || !producer->hasOneUse() || hasLoop(producer))
    return;
  SmallVector<tensor::ExtractOp> reads = getKernelReads(view);
  // Several reads, as a sampler's, would each divide.
  if (reads.size() == 1 && view->hasOneUse())
    redirect(rewriter, reads.front(), view, /*mayDivide=*/true);
}

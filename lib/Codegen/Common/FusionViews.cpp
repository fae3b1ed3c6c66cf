// Reads through ops that only give their source other indices.

#include "Fusion.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "tensor-opt/Codegen/Common/Access.h"
#include "tensor-opt/Codegen/Common/Kernel.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tx;

namespace {
/// Builds the source indices of one read.
class ReadMapper {
public:
  using Indices = std::optional<SmallVector<Value>>;

  explicit ReadMapper(tensor::ExtractOp read)
      : b(read.getLoc(), read), indices(read.getIndices()),
        kernel(getKernelOf(read)) {}

  Indices map(tensor::CastOp op);
  Indices map(tensor::ExtractSliceOp op);
  Indices map(tensor::ExpandShapeOp op);
  Indices map(tensor::CollapseShapeOp op);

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

  ImplicitLocOpBuilder b;
  ValueRange indices;
  linalg::GenericOp kernel;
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

ReadMapper::Indices ReadMapper::map(tensor::CollapseShapeOp op) {
  ArrayRef<int64_t> sizes = op.getSrcType().getShape();
  auto producer = op.getSrc().getDefiningOp<linalg::GenericOp>();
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
      if (!isKernel(producer) || sizes[axis] == 0 || !isInnerInvariant(index))
        return std::nullopt;
      OpBuilder outside(kernel);
      Value size = outside.createOrFold<tensor::DimOp>(
          b.getLoc(), producer.getOutputs().front(), axis);
      source[axis] = b.createOrFold<arith::RemUIOp>(index, size);
      index = b.createOrFold<arith::DivUIOp>(index, size);
    }
    if (!axes.empty())
      source[axes.front()] = index;
  }
  return source;
}

/// The one axis on which the piece is not the whole, if all is static there.
static std::optional<int64_t> getJoinedAxis(tensor::InsertSliceOp op) {
  RankedTensorType piece = op.getSourceType();
  if (piece.getRank() != op.getType().getRank() || !op.hasUnitStride())
    return std::nullopt;
  std::optional<int64_t> joined;
  for (auto [axis, offset, size, whole] :
       llvm::enumerate(op.getStaticOffsets(), op.getStaticSizes(),
                       op.getType().getShape())) {
    if (ShapedType::isDynamic(offset) || ShapedType::isDynamic(size))
      return std::nullopt;
    if (offset == 0 && size == whole)
      continue;
    if (joined)
      return std::nullopt;
    joined = static_cast<int64_t>(axis);
  }
  return joined;
}

/// Makes an insertion unnecessary, if each reader is known to read either the
/// piece or the rest.
static void readThroughInsertion(RewriterBase &rewriter,
                                 tensor::InsertSliceOp op) {
  std::optional<int64_t> axis = getJoinedAxis(op);
  SmallVector<tensor::ExtractOp> reads = getKernelReads(op);
  auto getIndex = [&](tensor::ExtractOp read) {
    return getConstantIntValue(read.getIndices()[*axis]);
  };
  if (!axis || op->getParentOfType<LoopLikeOpInterface>() ||
      !op.getResult().hasNUses(reads.size()) || !llvm::all_of(reads, getIndex))
    return;
  for (tensor::ExtractOp read : reads) {
    int64_t index = *getIndex(read) - op.getStaticOffset(*axis);
    SmallVector<Value> indices = read.getIndices();
    Value source = op.getDest();
    rewriter.setInsertionPoint(read);
    if (index >= 0 && index < op.getStaticSize(*axis)) {
      source = op.getSource();
      indices[*axis] =
          arith::ConstantIndexOp::create(rewriter, read.getLoc(), index);
    }
    rewriter.replaceOpWithNewOp<tensor::ExtractOp>(read, source, indices);
  }
}

void tx::readThroughView(RewriterBase &rewriter, Operation *op) {
  if (auto insertion = dyn_cast<tensor::InsertSliceOp>(op))
    return readThroughInsertion(rewriter, insertion);
  llvm::TypeSwitch<Operation *>(op)
      .Case<tensor::CastOp, tensor::ExtractSliceOp, tensor::ExpandShapeOp,
            tensor::CollapseShapeOp>([&](auto view) {
        for (tensor::ExtractOp read : getKernelReads(view)) {
          ReadMapper::Indices source = ReadMapper(read).map(view);
          if (!source)
            continue;
          rewriter.setInsertionPoint(read);
          rewriter.replaceOpWithNewOp<tensor::ExtractOp>(
              read, view->getOperand(0), *source);
        }
      });
}

#include "Kernel.h"

#include "Access.h"
#include "Branches.h"
#include "Bytes.h"
#include "Conversion/Pixels.h"
#include "Conversion/TxToLinalg/Annotations.h"
#include "TypicalSizes.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Remarks.h"

using namespace mlir;
using namespace mlir::tx;

static bool isPlainOp(Operation &op) {
  if (isa<scf::ForOp, scf::IfOp>(op))
    return llvm::none_of(op.getResultTypes(), llvm::IsaPred<ShapedType>) &&
           llvm::all_of(op.getRegions(), [](Region &region) {
             return llvm::all_of(region.getOps(), isPlainOp);
           });
  return op.getNumRegions() == 0 &&
         (isMemoryEffectFree(&op) || isa<memref::LoadOp>(op));
}

bool tx::hasKernelBody(linalg::GenericOp op) {
  return llvm::all_of(*op.getBody(), isPlainOp);
}

bool tx::isKernelWithInputs(linalg::GenericOp op) {
  auto isPlainOutput = [&](OpOperand &output) {
    return op.getMatchingIndexingMap(&output).isIdentity() &&
           !op.payloadUsesValueFromOperand(&output);
  };
  return op.getNumDpsInits() > 0 && op.isAllParallelLoops() &&
         llvm::all_of(op.getDpsInitsMutable(), isPlainOutput) &&
         !op->hasAttr(kProductAttr) && hasKernelBody(op);
}

bool tx::isKernel(Operation *op) {
  auto generic = dyn_cast_or_null<linalg::GenericOp>(op);
  return generic && generic.getInputs().empty() && isKernelWithInputs(generic);
}

ArrayRef<int64_t> tx::getLoopSizes(linalg::GenericOp kernel) {
  return cast<ShapedType>(kernel.getOutputs().front().getType()).getShape();
}

size_t tx::getLaneLoop(ArrayRef<int64_t> sizes) {
  size_t loop = sizes.size() - 1;
  for (int64_t unrolled = 1; loop > 0; --loop) {
    if (sizes[loop] <= 0 || sizes[loop] * unrolled > kMaxPixelChannels)
      break;
    unrolled *= sizes[loop];
  }
  return loop;
}

double tx::estimateIterations(ArrayRef<int64_t> sizes) {
  double iterations = 1;
  for (int64_t size : sizes)
    iterations *=
        static_cast<double>(ShapedType::isDynamic(size) ? kTypicalSize : size);
  return iterations;
}

static double estimateTrips(scf::ForOp loop) {
  // A block of a longer range ends early only once.
  Value end = loop.getUpperBound();
  Value limit = end;
  if (auto clamp = end.getDefiningOp<arith::MinSIOp>())
    std::tie(end, limit) = std::pair(clamp.getLhs(), clamp.getRhs());
  std::optional<Interval> length = boundDifference(loop.getLowerBound(), end);
  int64_t step =
      std::max<int64_t>(1, getConstantIntValue(loop.getStep()).value_or(1));
  // The taps of a window start anywhere, but end by a constant.
  double most = kTypicalSize;
  if (length)
    most = static_cast<double>(length->max);
  else if (std::optional<int64_t> last = getConstantIntValue(limit))
    most = std::min(most, static_cast<double>(*last));
  return std::max(1.0, most / static_cast<double>(step));
}

double tx::estimateRuns(Operation *op) {
  if (auto branch = dyn_cast<scf::IfOp>(op->getParentOp())) {
    auto known = branch->getAttrOfType<FloatAttr>(kShareAttr);
    double share = known ? known.getValueAsDouble() : 0.5;
    return estimateRuns(branch) *
           (op->getBlock() == branch.thenBlock() ? share : 1 - share);
  }
  auto loop = dyn_cast<scf::ForOp>(op->getParentOp());
  return loop ? estimateTrips(loop) * estimateRuns(loop) : 1;
}

int64_t tx::getOutputBytes(linalg::GenericOp kernel) {
  return getElementBytes(
      cast<MemRefType>(kernel.getOutputs().front().getType()));
}

int64_t tx::estimateWork(linalg::GenericOp kernel) {
  double work = 0;
  kernel.getBody()->walk([&](Operation *op) { work += estimateRuns(op); });
  // Far more than starts the threads is enough.
  return static_cast<int64_t>(std::min(work, 1e9));
}

bool tx::movesBranch(linalg::GenericOp kernel, size_t loop) {
  AccessAnalysis along(*kernel.getBody(),
                       getDirection(kernel.getNumLoops(), loop));
  auto check = [&](scf::IfOp branch) {
    return WalkResult(success(along.isUniform(branch.getCondition())));
  };
  return kernel.walk(check).wasInterrupted();
}

int64_t tx::countOps(Operation *kernel) {
  int64_t count = 0;
  kernel->getRegion(0).walk([&](Operation *) { ++count; });
  return count;
}

linalg::GenericOp tx::createKernel(
    OpBuilder &builder, Location loc, ValueRange outputs,
    function_ref<SmallVector<Value>(OpBuilder &, ValueRange)> buildElements) {
  auto type = cast<ShapedType>(outputs.front().getType());
  auto buildBody = [&](OpBuilder &body, Location, ValueRange) {
    SmallVector<Value> indices;
    for (int64_t loop : llvm::seq(type.getRank()))
      indices.push_back(linalg::IndexOp::create(body, loc, loop));
    linalg::YieldOp::create(body, loc, buildElements(body, indices));
  };
  SmallVector<AffineMap> maps(outputs.size(),
                              builder.getMultiDimIdentityMap(type.getRank()));
  SmallVector<utils::IteratorType> iterators(type.getRank(),
                                             utils::IteratorType::parallel);
  return linalg::GenericOp::create(
      builder, loc, isa<TensorType>(type) ? TypeRange(outputs) : TypeRange(),
      ValueRange(), outputs, maps, iterators, buildBody);
}

linalg::GenericOp tx::createCopyKernel(OpBuilder &builder, Location loc,
                                       Value source, Value target) {
  return createKernel(
      builder, loc, target,
      [&](OpBuilder &body, ValueRange indices) -> SmallVector<Value> {
        if (isa<TensorType>(source.getType()))
          return {tensor::ExtractOp::create(body, loc, source, indices)};
        return {memref::LoadOp::create(body, loc, source, indices)};
      });
}

Operation *tx::cloneAt(OpBuilder &builder, Operation &op, ValueRange indices,
                       IRMapping &mapping) {
  auto index = dyn_cast<linalg::IndexOp>(op);
  if (!index)
    return builder.clone(op, mapping);
  mapping.map(index.getResult(), indices[index.getDim()]);
  return nullptr;
}

Value tx::computeAt(OpBuilder &builder, Value value, linalg::GenericOp kernel,
                    ValueRange indices, IRMapping &mapping) {
  Operation *op = value.getDefiningOp();
  if (op && kernel->isProperAncestor(op) && !mapping.contains(value)) {
    for (Value operand : op->getOperands())
      computeAt(builder, operand, kernel, indices, mapping);
    cloneAt(builder, *op, indices, mapping);
  }
  return mapping.lookupOrDefault(value);
}

SmallVector<Value> tx::cloneIteration(OpBuilder &builder,
                                      linalg::GenericOp kernel,
                                      ValueRange indices,
                                      function_ref<void(Operation *)> onClone,
                                      ValueRange elements) {
  IRMapping mapping;
  mapping.map(kernel.getBody()->getArguments(), elements);
  for (Operation &op : kernel.getBody()->without_terminator()) {
    Operation *clone = cloneAt(builder, op, indices, mapping);
    if (!clone)
      continue;
    SmallVector<Value> folded;
    if (succeeded(builder.tryFold(clone, folded)) && !folded.empty()) {
      mapping.map(op.getResults(), folded);
      clone->erase();
    } else if (onClone) {
      clone->walk(onClone);
    }
  }
  return llvm::map_to_vector(
      kernel.getBody()->getTerminator()->getOperands(),
      [&](Value value) { return mapping.lookupOrDefault(value); });
}

void tx::emitIteration(OpBuilder &builder, Location loc,
                       linalg::GenericOp kernel, ValueRange indices,
                       function_ref<void(Operation *)> onClone) {
  for (auto [element, output] :
       llvm::zip_equal(cloneIteration(builder, kernel, indices, onClone),
                       kernel.getOutputs())) {
    auto store =
        memref::StoreOp::create(builder, loc, element, output, indices);
    if (onClone)
      onClone(store);
  }
}

void tx::inlineScalarKernel(linalg::GenericOp kernel) {
  OpBuilder builder(kernel);
  emitIteration(builder, kernel.getLoc(), kernel, {});
  kernel.erase();
}

void tx::remarkMissed(Operation *op, StringRef category, const Twine &reason) {
  remark::missed(op->getLoc(),
                 remark::RemarkOpts::name("declined").category(category))
      << reason.str();
}

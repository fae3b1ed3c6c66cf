// Updates a tensor in place where nothing else can see it.

#include "Updater.h"

#include "Reference/Shape.h"

#include "tensor-opt/Interpreter/Evaluate.h"

using namespace mlir;
using namespace mlir::tx;

/// Takes the dynamic entries from the front of `scalars`.
static SmallVector<int64_t> readList(ArrayRef<int64_t> statics,
                                     ArrayRef<Tensor> &scalars) {
  SmallVector<int64_t> entries(statics);
  for (int64_t &entry : entries)
    if (ShapedType::isDynamic(entry))
      entry = scalars.consume_front().getElements<int64_t>().front();
  return entries;
}

llvm::Expected<SmallVector<Tensor>> Updater::run(InsertSliceOp op,
                                                 ArrayRef<Tensor> operands) {
  const Tensor &input = operands[0];
  if (sharers.lookup(input.getData()).use_count() != 1) {
    llvm::Expected<SmallVector<Tensor>> results = evaluateOp(op, operands);
    if (!results)
      return results;
    auto owner = std::make_shared<Tensor>(results->front());
    sharers[owner->getData()] = owner;
    return SmallVector<Tensor>{
        {owner->getElementType(), owner->getShape(),
         std::shared_ptr<void>(owner, owner->getData())}};
  }
  ArrayRef<Tensor> scalars = operands.drop_front(2);
  SmallVector<int64_t> starts = readList(op.getStaticStarts(), scalars);
  SmallVector<int64_t> strides = readList(op.getStaticStrides(), scalars);
  if (llvm::Error error =
          ref::overwriteSlice(input, operands[1], starts, strides))
    return blameOp(op, std::move(error));
  if (llvm::Error error = checkTypes("result", input, op->getResultTypes()))
    return blameOp(op, std::move(error));
  return SmallVector<Tensor>{input};
}

// The buffers inside a row group, which shrink to a few rows for each thread.

#include "RowBuffers.h"

#include "Codegen/Common/BufferSizes.h"
#include "Schedule.h"
#include "TaskFrame.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tx;

void RowBuffers::add(ImplicitLocOpBuilder &b, Value buffer, int64_t slots,
                     Value workers) {
  SmallVector<Value> sizes = getBufferSizes(b, buffer);
  sizes[sharedLoops - 1] = arith::ConstantIndexOp::create(b, slots);
  auto [bytes, pitch] =
      allocateForThreads(b, cast<MemRefType>(buffer.getType()),
                         ArrayRef(sizes).drop_front(sharedLoops - 1), workers);
  addViews(b, buffer, {bytes, pitch, {sizes[sharedLoops - 1]}, {}});
}

void RowBuffers::addViews(ImplicitLocOpBuilder &b, Value buffer, Rows shared) {
  for (Operation *user : llvm::to_vector(buffer.getUsers()))
    if (auto view = dyn_cast<memref::ReinterpretCastOp>(user))
      addViews(b, view, shared);
  SmallVector<Value> sizes = getBufferSizes(b, buffer);
  llvm::append_range(shared.sizes, llvm::drop_begin(sizes, sharedLoops));
  rows[buffer] = std::move(shared);
}

void RowBuffers::bind(ImplicitLocOpBuilder &b, Value worker) {
  for (auto &[buffer, entry] : rows) {
    auto [shape, dynamicSizes] =
        decomposeMixedValues(getAsOpFoldResult(entry.sizes));
    entry.view = memref::ViewOp::create(
        b, MemRefType::get(shape, getElementTypeOrSelf(buffer)), entry.bytes,
        multiplyAll(b, {worker, entry.pitch}), dynamicSizes);
  }
}

void RowBuffers::redirect(OpOperand &buffer, MutableOperandRange indices,
                          Value slot) const {
  const auto *found = rows.find(buffer.get());
  if (found == rows.end())
    return;
  buffer.set(found->second.view);
  if (isRing) {
    ImplicitLocOpBuilder b(buffer.getOwner()->getLoc(), buffer.getOwner());
    slot = arith::RemUIOp::create(b, indices[sharedLoops - 1].get(),
                                  found->second.sizes.front());
  }
  indices[0].set(slot);
  indices.erase(1, sharedLoops - 1);
}

void RowBuffers::eraseOriginals() {
  // A view comes before its source.
  for (Value buffer : llvm::make_first_range(rows))
    buffer.getDefiningOp()->erase();
  rows.clear();
}

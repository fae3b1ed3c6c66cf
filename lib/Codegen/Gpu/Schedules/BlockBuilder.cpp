// Positions, branches and shared scalars for the schedules of whole blocks.

#include "BlockBuilder.h"

#include "Codegen/Common/BufferSizes.h"
#include "Codegen/Common/Kernel.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::tx;

BlockBuilder::BlockBuilder(Operation *op, StringRef kind, int64_t threads)
    : host(op->getLoc(), op), device(host, kind, threads),
      hostSizes(host, op->getLoc()), deviceSizes(device, op->getLoc()) {}

Shape BlockBuilder::getLoopSizes(linalg::GenericOp kernel) {
  return llvm::map_to_vector<4>(
      getBufferSizes(host, kernel.getOutputs().front()),
      [&](Value size) { return onHost(size); });
}

Size tx::countElements(ArrayRef<Size> sizes) {
  return llvm::accumulate(sizes, Size(1), std::multiplies());
}

Shape BlockBuilder::unflatten(Size index, ArrayRef<Size> sizes) {
  Shape position(sizes.size(), 0);
  size_t outermost =
      llvm::find_if(sizes, [](Size size) { return !size.is(1); }) -
      sizes.begin();
  for (size_t axis : llvm::reverse(llvm::seq(outermost, sizes.size()))) {
    Size size = onDevice(sizes[axis]);
    position[axis] = axis == outermost ? index : index % size;
    index = index / size;
  }
  return position;
}

void BlockBuilder::ifThen(Condition condition, function_ref<void()> body) {
  if (condition.is(true))
    return body();
  auto branch = scf::IfOp::create(device, deviceSizes.materialize(condition));
  OpBuilder::InsertionGuard guard(device);
  device.setInsertionPoint(branch.thenYield());
  body();
}

IRMapping BlockBuilder::cloneIteration(linalg::GenericOp kernel,
                                       ArrayRef<Size> position) {
  SmallVector<Value> indices = materializeAll(position);
  // Unfolded, so that each value has a clone of its own for `loadShared`.
  IRMapping iteration;
  for (Operation &op : kernel.getBody()->without_terminator())
    cloneAt(device, op, indices, iteration);
  return iteration;
}

void BlockBuilder::storeResults(linalg::GenericOp kernel,
                                ArrayRef<Size> position,
                                const IRMapping &iteration) {
  SmallVector<Value> indices = materializeAll(position);
  for (auto [element, output] :
       llvm::zip_equal(kernel.getBody()->getTerminator()->getOperands(),
                       kernel.getOutputs()))
    memref::StoreOp::create(device, iteration.lookupOrDefault(element), output,
                            indices);
}

static Type getSharedType(Type type) {
  if (type.isIndex())
    return IntegerType::get(type.getContext(), 64);
  return type.isInteger(1) ? IntegerType::get(type.getContext(), 8) : type;
}

int64_t BlockBuilder::getSharedBytes(Type type) {
  return llvm::divideCeil(getSharedType(type).getIntOrFloatBitWidth(), 8);
}

Value BlockBuilder::addShared(int64_t size, Type type) {
  return device.addSharedBuffer(size, getSharedType(type));
}

void BlockBuilder::storeShared(Value scalar, Value buffer, Size index) {
  Value word = getValueOrCreateCastToIndexLike(
      device, device.getLoc(), getSharedType(scalar.getType()), scalar);
  memref::StoreOp::create(device, word, buffer, materialize(index));
}

void BlockBuilder::loadShared(Value original, IRMapping &iteration,
                              Value buffer, Size index) {
  Value word = memref::LoadOp::create(device, buffer, materialize(index));
  Value scalar = getValueOrCreateCastToIndexLike(device, device.getLoc(),
                                                 original.getType(), word);
  iteration.lookup(original).replaceAllUsesWith(scalar);
  iteration.map(original, scalar);
}

// Turns the offsets and strides of the host's views into address arithmetic.

#include "Codegen/Common/BufferSizes.h"
#include "DeviceBody.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::tx;

namespace {
/// Where the elements of a view are in its allocation.
struct ViewLayout {
  Value offset;
  SmallVector<Value> strides;
};

class ViewFlattener {
public:
  explicit ViewFlattener(DeviceBody &body) : body(body), host(body.host) {}

  void flatten(Operation *op, ElementAccess access);
  void resolve(memref::DimOp dim);

private:
  const ViewLayout &getLayout(Value view);
  Value countElements(Value root);
  Value getFlatBuffer(Value view);

  DeviceBody &body;
  ImplicitLocOpBuilder &host;
  DenseMap<Value, ViewLayout> layouts;
  DenseMap<Value, Value> flatBuffers;
};
} // namespace

const ViewLayout &ViewFlattener::getLayout(Value view) {
  ViewLayout &layout = layouts[view];
  if (layout.offset)
    return layout;
  if (cast<MemRefType>(view.getType()).getLayout().isIdentity()) {
    SmallVector<Value> sizes = getBufferSizes(host, view);
    layout.offset = arith::ConstantIndexOp::create(host, 0);
    for (size_t axis : llvm::seq(sizes.size()))
      layout.strides.push_back(
          multiplyAll(host, ArrayRef(sizes).drop_front(axis + 1)));
    return layout;
  }
  auto parts = memref::ExtractStridedMetadataOp::create(host, view);
  layout.offset = getValueOrCreateConstantIndexOp(
      host, host.getLoc(), parts.getConstifiedMixedOffset());
  layout.strides = getValueOrCreateConstantIndexOp(
      host, host.getLoc(), parts.getConstifiedMixedStrides());
  return layout;
}

/// From the start of the allocation to the last element of `root`.
Value ViewFlattener::countElements(Value root) {
  SmallVector<Value> sizes = getBufferSizes(host, root);
  if (cast<MemRefType>(root.getType()).getLayout().isIdentity())
    return multiplyAll(host, sizes);
  const ViewLayout &layout = getLayout(root);
  Value zero = arith::ConstantIndexOp::create(host, 0);
  Value one = arith::ConstantIndexOp::create(host, 1);
  Value count = host.createOrFold<arith::AddIOp>(layout.offset, one);
  for (auto [size, stride] : llvm::zip_equal(sizes, layout.strides)) {
    Value span = host.createOrFold<arith::MulIOp>(
        host.createOrFold<arith::SubIOp>(size, one), stride);
    count = host.createOrFold<arith::AddIOp>(
        count, host.createOrFold<arith::MaxSIOp>(span, zero));
  }
  return count;
}

Value ViewFlattener::getFlatBuffer(Value view) {
  Value root = view;
  while (
      isa_and_nonnull<memref::CastOp, memref::CollapseShapeOp,
                      memref::ExpandShapeOp, memref::ReinterpretCastOp,
                      memref::SubViewOp, memref::TransposeOp,
                      memref::ExtractStridedMetadataOp>(root.getDefiningOp()) &&
      isa<MemRefType>(root.getDefiningOp()->getOperand(0).getType()))
    root = root.getDefiningOp()->getOperand(0);
  Value &flat = flatBuffers[root];
  if (flat)
    return flat;
  auto type = MemRefType::get(ShapedType::kDynamic, getElementTypeOrSelf(root));
  OpFoldResult size = countElements(root);
  OpFoldResult stride = host.getIndexAttr(1);
  return flat = memref::ReinterpretCastOp::create(
             host, type, root, host.getIndexAttr(0), ArrayRef(size),
             ArrayRef(stride));
}

void ViewFlattener::flatten(Operation *op, ElementAccess access) {
  Value view = body.computeOnHost(access.buffer.get());
  if (!view)
    return;
  ImplicitLocOpBuilder b(op->getLoc(), op);
  const ViewLayout &layout = getLayout(view);
  Value address = layout.offset;
  for (auto [index, stride] :
       llvm::zip_equal(OperandRange(access.indices), layout.strides))
    address = b.createOrFold<arith::AddIOp>(
        address, b.createOrFold<arith::MulIOp>(index, stride));
  access.buffer.set(getFlatBuffer(view));
  access.indices.assign(address);
}

void ViewFlattener::resolve(memref::DimOp dim) {
  Value view = body.computeOnHost(dim.getSource());
  if (!view)
    return;
  ImplicitLocOpBuilder b(dim.getLoc(), dim);
  Value result = arith::ConstantIndexOp::create(b, 0);
  for (auto [axis, size] : llvm::enumerate(getBufferSizes(host, view))) {
    Value isAsked = b.createOrFold<arith::CmpIOp>(
        arith::CmpIPredicate::eq, dim.getIndex(),
        arith::ConstantIndexOp::create(b, static_cast<int64_t>(axis)));
    result = b.createOrFold<arith::SelectOp>(isAsked, size, result);
  }
  dim.replaceAllUsesWith(result);
  dim.erase();
}

/// load(select(c, x, y)) -> if c then load(x) else load(y), since a device
/// function has no values that are buffers but its parameters.
static void branchOnBuffer(DeviceBody &body, memref::LoadOp load) {
  auto choice = load.getMemref().getDefiningOp<arith::SelectOp>();
  if (!choice || body.isFromHost(choice))
    return;
  ImplicitLocOpBuilder b(load.getLoc(), load);
  auto branch = scf::IfOp::create(b, load.getType(), choice.getCondition(),
                                  /*withElseRegion=*/true);
  for (auto [side, buffer] : llvm::zip_equal(
           branch->getRegions(), choice->getOperands().drop_front())) {
    b.setInsertionPointToStart(&side.front());
    auto part = memref::LoadOp::create(b, buffer, load.getIndices());
    scf::YieldOp::create(b, part.getResult());
    branchOnBuffer(body, part);
  }
  load.replaceAllUsesWith(branch.getResult(0));
  load.erase();
}

void tx::flattenViews(DeviceBody &body) {
  body.function.walk([&](memref::LoadOp load) { branchOnBuffer(body, load); });
  ViewFlattener flattener(body);
  body.function.walk([&](Operation *op) {
    if (std::optional<ElementAccess> access = ElementAccess::get(op))
      flattener.flatten(op, *access);
    else if (auto dim = dyn_cast<memref::DimOp>(op))
      flattener.resolve(dim);
  });
}

// Gives buffers of `i1` the element type that they have in memory.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "tensor-opt/Codegen/Passes.h"

namespace mlir::tx {
#define GEN_PASS_DEF_CPUWIDENBOOLEANSPASS
#include "tensor-opt/Codegen/Passes.h.inc"
} // namespace mlir::tx

using namespace mlir;

static bool holdsBooleans(ShapedType type) {
  return type.getElementType().isSignlessInteger(1);
}

static void widenLoad(memref::LoadOp load, Type byte) {
  ImplicitLocOpBuilder b(load.getLoc(), load->getNextNode());
  load.getResult().setType(byte);
  Value zero = arith::ConstantIntOp::create(b, byte, 0);
  auto isSet = arith::CmpIOp::create(b, arith::CmpIPredicate::ne, load, zero);
  load.getResult().replaceAllUsesExcept(isSet, isSet);
}

static void widenStore(memref::StoreOp store, Type byte) {
  ImplicitLocOpBuilder b(store.getLoc(), store);
  store.getValueMutable().set(
      arith::ExtUIOp::create(b, byte, store.getValue()));
}

static void widenGlobal(memref::GlobalOp global, Type byte) {
  Attribute values = global.getInitialValueAttr();
  if (auto dense = dyn_cast_or_null<DenseIntElementsAttr>(values))
    global.setInitialValueAttr(
        dense.mapValues(byte, [](const APInt &bit) { return bit.zext(8); }));
  else if (auto blob = dyn_cast_or_null<DenseResourceElementsAttr>(values))
    global.setInitialValueAttr(DenseResourceElementsAttr::get(
        blob.getType().clone(byte), blob.getRawHandle()));
}

namespace {
struct CpuWidenBooleansPass
    : tx::impl::CpuWidenBooleansPassBase<CpuWidenBooleansPass> {
  void runOnOperation() override {
    Type byte = IntegerType::get(&getContext(), 8);
    getOperation().walk([&](Operation *op) {
      if (auto load = dyn_cast<memref::LoadOp>(op);
          load && holdsBooleans(load.getMemRefType()))
        widenLoad(load, byte);
      else if (auto store = dyn_cast<memref::StoreOp>(op);
               store && holdsBooleans(store.getMemRefType()))
        widenStore(store, byte);
      else if (auto global = dyn_cast<memref::GlobalOp>(op);
               global && holdsBooleans(global.getType()))
        widenGlobal(global, byte);
    });

    AttrTypeReplacer replacer;
    replacer.addReplacement([&](BaseMemRefType type) -> Type {
      return holdsBooleans(type) ? type.cloneWith(std::nullopt, byte) : type;
    });
    replacer.recursivelyReplaceElementsIn(getOperation(), /*replaceAttrs=*/true,
                                          /*replaceLocs=*/false,
                                          /*replaceTypes=*/true);
  }
};
} // namespace

// What the steps that finish a device function have in common.

#include "DeviceBody.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tx;

static bool collectHostSlice(DeviceBody &body, Value value,
                             SetVector<Operation *> &slice) {
  Operation *op = value.getDefiningOp();
  if (body.isFromHost(value) || slice.contains(op))
    return true;
  if (!op || !isPure(op) ||
      !isa<arith::ArithDialect, memref::MemRefDialect>(op->getDialect()))
    return false;
  return llvm::all_of(op->getOperands(),
                      [&](Value operand) {
                        return collectHostSlice(body, operand, slice);
                      }) &&
         slice.insert(op);
}

Value DeviceBody::computeOnHost(Value value) {
  SetVector<Operation *> slice;
  if (!collectHostSlice(*this, value, slice))
    return {};
  IRMapping mapping;
  for (Operation *op : slice)
    host.clone(*op, mapping);
  return mapping.lookupOrDefault(value);
}

void DeviceBody::assume(Value condition) {
  assumptions = host.createOrFold<arith::AndIOp>(assumptions, condition);
}

std::optional<ElementAccess> ElementAccess::get(Operation *op) {
  return TypeSwitch<Operation *, std::optional<ElementAccess>>(op)
      .Case<memref::LoadOp, memref::StoreOp, memref::AtomicRMWOp>(
          [](auto access) {
            return ElementAccess{access.getMemrefMutable(),
                                 access.getIndicesMutable()};
          })
      .Case<vector::LoadOp, vector::StoreOp>([](auto access) {
        return ElementAccess{access.getBaseMutable(),
                             access.getIndicesMutable()};
      })
      .Default([](Operation *) { return std::nullopt; });
}

bool tx::isWrittenIn(gpu::GPUFuncOp function, Value buffer) {
  return llvm::any_of(buffer.getUsers(), [&](Operation *user) {
    return function->isAncestor(user) &&
           !isa<memref::LoadOp, vector::LoadOp>(user);
  });
}

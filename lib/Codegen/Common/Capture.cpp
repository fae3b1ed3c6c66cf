// Isolates the body of a function that was written with its caller's values.

#include "Capture.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

SmallVector<Value> tx::captureOuterValues(FunctionOpInterface function) {
  Region &body = function.getFunctionBody();
  SmallVector<Type> types(function.getArgumentTypes());
  SmallVector<Value> captured;
  IRMapping inner;
  auto builder = OpBuilder::atBlockBegin(&body.front());
  body.walk([&](Operation *op) {
    for (OpOperand &use : op->getOpOperands()) {
      Value value = use.get();
      if (body.isAncestor(value.getParentRegion()))
        continue;
      if (!inner.contains(value) && matchPattern(value, m_Constant())) {
        builder.clone(*value.getDefiningOp(), inner);
      } else if (!inner.contains(value)) {
        // The block of a `gpu.func` has more arguments after its parameters.
        inner.map(value, body.insertArgument(types.size(), value.getType(),
                                             value.getLoc()));
        types.push_back(value.getType());
        captured.push_back(value);
      }
      use.set(inner.lookup(value));
    }
  });
  function.setType(builder.getFunctionType(types, {}));
  return captured;
}

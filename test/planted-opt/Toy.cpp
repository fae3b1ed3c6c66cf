// A foreign op that joins the interpreter, and whose folds have planted faults.

#include "Planted.h"
#include "mlir/IR/Dialect.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "tensor-opt/Dialect/Tx/IR/Interfaces.h"

using namespace mlir;
using namespace mlir::tx;

namespace {

/// Drops the axes of size 1.
class SqueezeOp
    : public Op<SqueezeOp, OpTrait::OneOperand, OpTrait::OneResult,
                MemoryEffectOpInterface::Trait, EvaluateOpInterface::Trait> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SqueezeOp)
  using Op::Op;

  static StringRef getOperationName() { return "toy.squeeze"; }
  static ArrayRef<StringRef> getAttributeNames() { return {}; }
  void getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &) {}

  llvm::Expected<Tensor> evaluate(ArrayRef<Tensor> operands) {
    SmallVector<int64_t> shape(operands[0].getShape());
    llvm::erase(shape, 1);
    return operands[0].withShape(shape);
  }

  // squeeze(x) -> x (x is static, and has no axis of size 1)
  // Fault: it compares the numbers of elements, and so folds across ranks.
  OpFoldResult fold(ArrayRef<Attribute>) {
    auto from = cast<RankedTensorType>(getOperand().getType());
    auto to = cast<RankedTensorType>((*this)->getResult(0).getType());
    if (!from.hasStaticShape() || !to.hasStaticShape())
      return {};
    bool isIdentity = test::isFaulty()
                          ? from.getNumElements() == to.getNumElements()
                          : from == to;
    return isIdentity ? getOperand() : Value();
  }
};

struct ToyDialect : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ToyDialect)

  explicit ToyDialect(MLIRContext *context)
      : Dialect(getDialectNamespace(), context, TypeID::get<ToyDialect>()) {
    addOperations<SqueezeOp>();
    allowUnknownOperations();
  }

  static StringRef getDialectNamespace() { return "toy"; }
};

} // namespace

void tx::test::registerToyDialect(DialectRegistry &registry) {
  registry.insert<ToyDialect>();
}

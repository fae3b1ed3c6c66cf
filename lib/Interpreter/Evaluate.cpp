// Runs one op on the reference.

#include "tensor-opt/Interpreter/Evaluate.h"

#include "Dialect/Tx/IR/Blobs.h"
#include "Reference/Error.h"
#include "Reference/Index.h"
#include "Scalar.h"
#include "Support/Message.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "tensor-opt/Dialect/Tx/IR/Constants.h"
#include "tensor-opt/Dialect/Tx/IR/Tx.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/TypeSwitch.h"

#include <algorithm>
#include <new>

using llvm::Expected;

namespace mlir::tx {

using Results = Expected<SmallVector<Tensor>>;

static Results single(Expected<Tensor> result) {
  if (!result)
    return result.takeError();
  return SmallVector<Tensor>{*result};
}

static int64_t getIndex(const Tensor &scalar) {
  return scalar.getElements<int64_t>().front();
}

static Results require(const Tensor &condition, StringRef message) {
  if (condition.getElements<uint8_t>().front() == 0)
    return llvm::createStringError(message);
  return SmallVector<Tensor>();
}

static Expected<Tensor> getSize(const Tensor &input, int64_t axis) {
  if (axis < 0 || axis >= input.getRank())
    return ref::makeError("axis {} is out of range for rank {}", axis,
                          input.getRank());
  return Tensor::scalar(ElementType::I64, input.getShape()[axis]);
}

static Expected<Tensor> joinScalars(RankedTensorType type,
                                    ArrayRef<Tensor> scalars) {
  std::optional<ElementType> elementType = getElementType(type);
  if (!elementType)
    return ref::makeError("the interpreter has no values of type {}", type);
  Expected<Tensor> result = Tensor::allocate(*elementType, type.getShape());
  if (!result)
    return result;
  std::byte *next = result->getData();
  for (const Tensor &scalar : scalars)
    next = std::copy_n(scalar.getData(), scalar.getNumBytes(), next);
  return result;
}

/// Upstream makes these of branches, so the operands may differ in size.
static bool isChoice(Operation *op) {
  return isa<arith::SelectOp>(op) && op->getOperand(0).getType().isInteger();
}

static Results dispatch(Operation *op, ArrayRef<Tensor> operands) {
  if (Attribute constant; matchPattern(op, m_Constant(&constant)))
    return single(isa<DenseResourceElementsAttr>(constant)
                      ? viewTensor(constant)
                      : toTensor(constant));
  if (isChoice(op))
    return single(operands[operands[0].getElements<uint8_t>().front() ? 1 : 2]);
  return TypeSwitch<Operation *, Results>(op)
      .Case([&](EvaluateOpInterface evaluable) {
        return single(evaluable.evaluate(operands));
      })
      .Case([&](AssertOp check) {
        return require(operands[0],
                       formatMessage(check.getMessage(), [&](size_t k) {
                         return getIndex(operands[k + 1]);
                       }));
      })
      .Case([&](cf::AssertOp check) {
        return require(operands[0], check.getMsg());
      })
      .Case([&](tensor::CastOp) { return single(operands[0]); })
      .Case([&](tensor::DimOp) {
        return single(getSize(operands[0], getIndex(operands[1])));
      })
      .Case([&](tensor::ExtractOp) {
        return single(ref::extract(
            operands[0], llvm::map_to_vector(operands.drop_front(), getIndex)));
      })
      .Case([&](tensor::FromElementsOp join) {
        return single(joinScalars(join.getType(), operands));
      })
      .Default([&](Operation *) -> Results {
        if (isScalarOp(op))
          return evaluateScalarOp(op, operands);
        return ref::makeError("the interpreter cannot run this op");
      });
}

/// The reference's working memory, such as a sort's, is in containers.
static Results dispatchOrRunOut(Operation *op, ArrayRef<Tensor> operands) {
  try {
    return dispatch(op, operands);
  } catch (const std::bad_alloc &) {
    return ref::makeError("out of memory");
  }
}

bool canEvaluate(Operation *op) {
  auto isKnown = [](Type type) { return getElementType(type).has_value(); };
  return llvm::all_of(op->getOperandTypes(), isKnown) &&
         llvm::all_of(op->getResultTypes(), isKnown) &&
         (matchPattern(op, m_Constant()) || isScalarOp(op) || isChoice(op) ||
          isa<EvaluateOpInterface, AssertOp, cf::AssertOp, tensor::CastOp,
              tensor::DimOp, tensor::ExtractOp, tensor::FromElementsOp>(op));
}

llvm::Error checkTypes(StringRef role, ArrayRef<Tensor> values,
                       TypeRange types) {
  if (values.size() != types.size())
    return ref::makeError("the number of {}s is {}, not {}", role,
                          values.size(), types.size());
  for (auto [number, value, type] : llvm::enumerate(values, types))
    if (!hasType(value, type))
      return ref::makeError("{} {} is {}, which does not fit {}", role, number,
                            value.describeType(), type);
  return llvm::Error::success();
}

llvm::Error blameOp(Operation *op, llvm::Error error) {
  return ref::makeError("{}: {}", describeOp(op),
                        llvm::toString(std::move(error)));
}

Results evaluateOp(Operation *op, ArrayRef<Tensor> operands) {
  Results results = dispatchOrRunOut(op, operands);
  if (!results)
    return blameOp(op, results.takeError());
  if (llvm::Error error = checkTypes("result", *results, op->getResultTypes()))
    return blameOp(op, std::move(error));
  return results;
}

} // namespace mlir::tx

// Unpacks the operands of an `evaluate` method.

#ifndef TENSOR_OPT_LIB_DIALECT_TX_IR_OPERANDREADER_H
#define TENSOR_OPT_LIB_DIALECT_TX_IR_OPERANDREADER_H

#include "mlir/IR/BuiltinTypeInterfaces.h"
#include "mlir/IR/ValueRange.h"
#include "tensor-opt/Reference/Tensor.h"

namespace mlir::tx::detail {

/// Gives the values of an op's groups of scalar operands.
class OperandReader {
public:
  /// `operands` has a value for each operand of the op.
  explicit OperandReader(ArrayRef<Tensor> operands) : operands(operands) {}

  template <typename T>
  SmallVector<T> getScalars(OperandRange group) const {
    SmallVector<T> scalars;
    for (size_t k = 0; k < group.size(); ++k)
      scalars.push_back(
          operands[group.getBeginOperandIndex() + k].getElements<T>().front());
    return scalars;
  }

  /// `statics`, with the values of `group` in place of its dynamic entries.
  SmallVector<int64_t> getList(ArrayRef<int64_t> statics,
                               OperandRange group) const {
    SmallVector<int64_t> values = getScalars<int64_t>(group);
    const int64_t *next = values.begin();
    SmallVector<int64_t> list;
    for (int64_t entry : statics)
      list.push_back(ShapedType::isDynamic(entry) ? *next++ : entry);
    return list;
  }

private:
  ArrayRef<Tensor> operands;
};

} // namespace mlir::tx::detail

#endif // TENSOR_OPT_LIB_DIALECT_TX_IR_OPERANDREADER_H

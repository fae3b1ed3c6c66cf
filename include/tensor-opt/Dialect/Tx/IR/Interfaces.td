#ifndef TENSOR_OPT_DIALECT_TX_IR_INTERFACES_TD
#define TENSOR_OPT_DIALECT_TX_IR_INTERFACES_TD

include "mlir/IR/OpBase.td"

def Tx_ShapeRuleOpInterface : OpInterface<"ShapeRuleOpInterface"> {
  let cppNamespace = "::mlir::tx";
  let description = [{
    An op with one tensor result, whose sizes and whose requirements on sizes
    follow from one rule. The verifier, type inference, folders and lowering
    all run that rule, each with its own `SizeBuilder`.
  }];
  let methods = [
    InterfaceMethod<[{
        Returns the result's sizes, given `operands` in place of the op's own.
        Fails if a requirement is known not to hold.
      }],
      "::mlir::FailureOr<::mlir::tx::Shape>", "computeShape",
      (ins "::mlir::tx::SizeBuilder &":$builder, "::mlir::ValueRange":$operands),
      [{
        return ConcreteOp::inferShape(
            builder, typename ConcreteOp::Adaptor(operands, $_op));
      }]>
  ];
}

def Tx_EvaluateOpInterface : OpInterface<"EvaluateOpInterface"> {
  let cppNamespace = "::mlir::tx";
  let description = [{
    An op with one result that the interpreter can run. Ops of other dialects
    join through an external model.
  }];
  let methods = [
    InterfaceMethod<[{
        Computes the result from a value for each operand. Scalars are tensors
        of rank 0, and `index` is `i64`. An error's message gives the offending
        value; the caller adds the op's name and location.
      }],
      "::llvm::Expected<::mlir::tx::Tensor>", "evaluate",
      (ins "::llvm::ArrayRef<::mlir::tx::Tensor>":$operands)>
  ];
}

#endif // TENSOR_OPT_DIALECT_TX_IR_INTERFACES_TD

// Elementwise ops. Operands have equal sizes: broadcasts are explicit.

#ifndef TENSOR_OPT_DIALECT_TX_IR_MATHOPS_TD
#define TENSOR_OPT_DIALECT_TX_IR_MATHOPS_TD

include "tensor-opt/Dialect/Tx/IR/Base.td"

def Tx_Elementwise : NativeOpTrait<"SameSizeElementwise"> {
  let cppNamespace = "::mlir::tx";
}

// `function` names the op's meaning in the reference.
class Tx_ArithmeticOp<string mnemonic, string function, list<Trait> traits>
    : Tx_InferredOp<mnemonic, traits # [Tx_Elementwise, SameOperandsAndResultElementType]> {
  let ruleDefinitions = [{
    ::mlir::FailureOr<Shape> $cppClass::inferShape(SizeBuilder &b, Adaptor op) {
      return detail::inferCommonShape(b, op.getOperands());
    }
    ::llvm::Expected<Tensor> $cppClass::evaluate(::llvm::ArrayRef<Tensor> operands) {
      return ref::apply(ref::Arithmetic::}] # function # [{, operands);
    }
    ::mlir::OpFoldResult $cppClass::fold(FoldAdaptor adaptor) {
      return detail::foldArithmetic(*this, adaptor.getOperands());
    }
  }];
}

class Tx_UnaryOp<string mnemonic, string function, Type type, string title, string meaning>
    : Tx_ArithmeticOp<mnemonic, function, []> {
  let summary = title;
  let description = meaning # "\n\n```mlir\n%y = tx." # mnemonic # " %x : tensor<?x4x"
      # !if(!eq(type, Tx_BitsTensor), "i32", "f32") # ">\n```";
  let arguments = (ins type:$input);
  let results = (outs type:$result);
  let assemblyFormat = [{
    $input attr-dict `:` custom<UniformTypes>(type($result), type($input))
  }];
}

class Tx_BinaryOp<string mnemonic, string function, Type type, string title,
                  string meaning, list<Trait> traits = []>
    : Tx_ArithmeticOp<mnemonic, function, traits> {
  let summary = title;
  let description = meaning # "\n\n- C1: the operands have equal sizes.\n\n```mlir\n%y = tx."
      # mnemonic # " %a, %b : tensor<?x4x" # !if(!or(!eq(type, Tx_BitsTensor), !eq(type, Tx_IntegerTensor)), "i32", "f32")
      # ">\n```";
  let arguments = (ins type:$lhs, type:$rhs);
  let results = (outs type:$result);
  let assemblyFormat = [{
    $lhs `,` $rhs attr-dict `:` custom<UniformTypes>(type($result), type($lhs), type($rhs))
  }];
}

def Tx_NegOp : Tx_UnaryOp<"neg", "Neg", Tx_NumberTensor, "Negation", "Integers wrap.">;
def Tx_AbsOp : Tx_UnaryOp<"abs", "Abs", Tx_NumberTensor, "Absolute value",
    "The smallest signed integer stays as it is.">;
def Tx_SignOp : Tx_UnaryOp<"sign", "Sign", Tx_NumberTensor, "Sign, as -1, 0 or 1",
    "NaN and both zeros stay as they are.">;
def Tx_SqrtOp : Tx_UnaryOp<"sqrt", "Sqrt", Tx_FloatTensor, "Square root",
    "Correctly rounded. A negative number gives NaN.">;
def Tx_FloorOp : Tx_UnaryOp<"floor", "Floor", Tx_FloatTensor, "Rounds down",
    "NaN, infinities and both zeros stay as they are.">;
def Tx_CeilOp : Tx_UnaryOp<"ceil", "Ceil", Tx_FloatTensor, "Rounds up",
    "The result keeps the operand's sign, so -0.5 gives -0.">;
def Tx_RoundOp : Tx_UnaryOp<"round", "Round", Tx_FloatTensor, "Rounds to nearest, ties to even",
    "2.5 gives 2, and -0.5 gives -0.">;
def Tx_TruncOp : Tx_UnaryOp<"trunc", "Trunc", Tx_FloatTensor, "Rounds towards zero",
    "The result keeps the operand's sign, so -0.5 gives -0.">;
def Tx_NotOp : Tx_UnaryOp<"not", "Not", Tx_BitsTensor, "Bitwise not",
    "On `i1` this is logical not.">;

class Tx_FunctionOp<string mnemonic, string function, string title>
    : Tx_UnaryOp<mnemonic, function, Tx_FloatTensor, title, "C's `" # mnemonic
        # "`, in `f32` for the 16-bit floats. Its last bits may differ between devices.">;

def Tx_ExpOp : Tx_FunctionOp<"exp", "Exp", "Exponential">;
def Tx_Expm1Op : Tx_FunctionOp<"expm1", "Expm1", "Exponential, minus 1">;
def Tx_LogOp : Tx_FunctionOp<"log", "Log", "Natural logarithm">;
def Tx_Log1pOp : Tx_FunctionOp<"log1p", "Log1p", "Natural logarithm of 1 plus the operand">;
def Tx_Log2Op : Tx_FunctionOp<"log2", "Log2", "Binary logarithm, exact for a power of two">;
def Tx_ErfOp : Tx_FunctionOp<"erf", "Erf", "Error function">;
def Tx_SinOp : Tx_FunctionOp<"sin", "Sin", "Sine">;
def Tx_CosOp : Tx_FunctionOp<"cos", "Cos", "Cosine">;
def Tx_TanOp : Tx_FunctionOp<"tan", "Tan", "Tangent">;
def Tx_AsinOp : Tx_FunctionOp<"asin", "Asin", "Inverse sine">;
def Tx_AcosOp : Tx_FunctionOp<"acos", "Acos", "Inverse cosine">;
def Tx_AtanOp : Tx_FunctionOp<"atan", "Atan", "Inverse tangent">;
def Tx_SinhOp : Tx_FunctionOp<"sinh", "Sinh", "Hyperbolic sine">;
def Tx_CoshOp : Tx_FunctionOp<"cosh", "Cosh", "Hyperbolic cosine">;
def Tx_TanhOp : Tx_FunctionOp<"tanh", "Tanh", "Hyperbolic tangent">;
def Tx_AsinhOp : Tx_FunctionOp<"asinh", "Asinh", "Inverse hyperbolic sine">;
def Tx_AcoshOp : Tx_FunctionOp<"acosh", "Acosh", "Inverse hyperbolic cosine">;
def Tx_AtanhOp : Tx_FunctionOp<"atanh", "Atanh", "Inverse hyperbolic tangent">;

def Tx_AddOp : Tx_BinaryOp<"add", "Add", Tx_NumberTensor, "Sum", "Integers wrap.">;
def Tx_SubOp : Tx_BinaryOp<"sub", "Sub", Tx_NumberTensor, "Difference", "Integers wrap.">;
def Tx_MulOp : Tx_BinaryOp<"mul", "Mul", Tx_NumberTensor, "Product", "Integers wrap.">;
def Tx_DivOp : Tx_BinaryOp<"div", "Div", Tx_NumberTensor, "Quotient",
    "Integers round towards zero; `MIN / -1` wraps to `MIN`, and a zero divisor is an error.">;
def Tx_FloorDivOp : Tx_BinaryOp<"floor_div", "FloorDiv", Tx_NumberTensor, "Quotient, rounded down",
    "Floats give `floor(div(a, b))`, as in TensorFlow. For integers `MIN / -1` wraps to `MIN`, and a zero divisor is an error.">;
def Tx_RemOp : Tx_BinaryOp<"rem", "Rem", Tx_NumberTensor, "Remainder with the dividend's sign",
    "C's `%` and `fmod`. For integers `MIN % -1` is 0, and a zero divisor is an error.">;
def Tx_ModOp : Tx_BinaryOp<"mod", "Mod", Tx_NumberTensor, "Remainder with the divisor's sign",
    "`r = rem(a, b)`, plus `b` if `r` is not zero and their signs differ. An integer zero divisor is an error.">;
def Tx_PowOp : Tx_BinaryOp<"pow", "Pow", Tx_NumberTensor, "Power",
    "For floats C's `pow`, whose last bit may differ between devices. Integers wrap, and a negative exponent gives 0 unless the base is 1 or -1.">;
def Tx_MinOp : Tx_BinaryOp<"min", "Min", Tx_NumberTensor, "Minimum",
    "NaN if either operand is NaN. -0 is less than +0.">;
def Tx_MaxOp : Tx_BinaryOp<"max", "Max", Tx_NumberTensor, "Maximum",
    "NaN if either operand is NaN. -0 is less than +0.">;
def Tx_AndOp : Tx_BinaryOp<"and", "And", Tx_BitsTensor, "Bitwise and", "On `i1` this is logical and.">;
def Tx_OrOp : Tx_BinaryOp<"or", "Or", Tx_BitsTensor, "Bitwise or", "On `i1` this is logical or.">;
def Tx_XorOp : Tx_BinaryOp<"xor", "Xor", Tx_BitsTensor, "Bitwise exclusive or",
    "On `i1` this is logical exclusive or.">;
def Tx_ShlOp : Tx_BinaryOp<"shl", "Shl", Tx_IntegerTensor, "Left shift",
    "An amount outside `[0, width)` gives 0.">;
def Tx_ShrOp : Tx_BinaryOp<"shr", "Shr", Tx_IntegerTensor, "Right shift",
    "Signed integers keep their sign. An amount outside `[0, width)` shifts out every bit.">;

def Tx_CastOp : Tx_TensorOp<"cast", [Tx_Elementwise]> {
  let summary = "Converts the element type";
  let description = [{
    - Integer to integer wraps.
    - Float to integer rounds towards zero and saturates; NaN gives 0.
    - To a float rounds to nearest, ties to even. To `f16` or `bf16` it rounds
      to `f32` first, as the frameworks do.
    - To `i1` is `x != 0`, so NaN is true. From `i1` is 0 or 1.

    ```mlir
    %y = tx.cast %x : tensor<?x3xui8> -> tensor<?x3xf32>
    ```
  }];
  let arguments = (ins Tx_Tensor:$input);
  let results = (outs Tx_Tensor:$result);
  let assemblyFormat = "$input attr-dict `:` type($input) `->` type($result)";
}

def Tx_BitcastOp : Tx_TensorOp<"bitcast", [
  Tx_Elementwise, PredOpTrait<"both element types have the same width", CPred<[{
    ::mlir::getElementTypeOrSelf(getInput()).getIntOrFloatBitWidth() ==
    ::mlir::getElementTypeOrSelf(getResult()).getIntOrFloatBitWidth()}]>>
]> {
  let summary = "Reads each element's bits as another type";
  let description = [{
    Every bit is kept, those of a NaN too. Which NaN an arithmetic op gives may
    differ between devices, and this op shows it.

    - C1: the two element types have the same width.

    ```mlir
    %y = tx.bitcast %x : tensor<?x3xf32> -> tensor<?x3xi32>
    ```
  }];
  let arguments = (ins Tx_NumberTensor:$input);
  let results = (outs Tx_NumberTensor:$result);
  let assemblyFormat = "$input attr-dict `:` type($input) `->` type($result)";
}

def Tx_CompareOp : Tx_InferredOp<"compare", [Tx_Elementwise, SameOperandsElementType],
                                 "::mlir::IntegerType::get(context, 1)"> {
  let summary = "Compares elements";
  let description = [{
    A comparison with NaN is false, except for `ne`. The two zeros are equal,
    and false is less than true.

    - C1: the operands have equal sizes.

    ```mlir
    %y = tx.compare lt %a, %b : tensor<4xf32>, tensor<4xf32> -> tensor<4xi1>
    ```
  }];
  let arguments = (ins Tx_PredicateAttr:$predicate, Tx_Tensor:$lhs, Tx_Tensor:$rhs);
  let results = (outs Tx_BoolTensor:$result);
  let assemblyFormat = [{
    `` $predicate $lhs `,` $rhs attr-dict `:` type($lhs) `,` type($rhs) `->` type($result)
  }];
}

def Tx_SelectOp : Tx_InferredOp<"select", [
  Tx_Elementwise, AllElementTypesMatch<["on_true", "on_false", "result"]>
], "::mlir::getElementTypeOrSelf(op.getOnTrue())"> {
  let summary = "Chooses between two tensors, element by element";
  let description = [{
    `result[p] = condition[p] ? on_true[p] : on_false[p]`.

    - C1: the operands have equal sizes.

    ```mlir
    %y = tx.select %c, %a, %b : tensor<4xi1>, tensor<4xf32>
    ```
  }];
  let arguments = (ins Tx_BoolTensor:$condition, Tx_Tensor:$on_true, Tx_Tensor:$on_false);
  let results = (outs Tx_Tensor:$result);
  let assemblyFormat = [{
    $condition `,` $on_true `,` $on_false attr-dict `:` type($condition) `,`
    custom<UniformTypes>(type($result), type($on_true), type($on_false))
  }];
}

#endif // TENSOR_OPT_DIALECT_TX_IR_MATHOPS_TD

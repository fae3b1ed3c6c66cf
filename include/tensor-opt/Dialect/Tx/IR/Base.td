#ifndef TENSOR_OPT_DIALECT_TX_IR_BASE_TD
#define TENSOR_OPT_DIALECT_TX_IR_BASE_TD

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "tensor-opt/Dialect/Tx/IR/Interfaces.td"
include "tensor-opt/Reference/Modes.td"

def Tx_Dialect : Dialect {
  let name = "tx";
  let cppNamespace = "::mlir::tx";
  let summary = "Shape, index and sampling ops with exact semantics";
  let description = [{
    One op for each idea that TensorFlow, PyTorch and ONNX share. Where the
    frameworks differ, an attribute chooses.

    Ranks are static and any size may be dynamic. Lists in square brackets mix
    integers and `index` values. A result type may be more or less static than
    the operands imply; a size that it claims is checked at run time. No size
    or element count exceeds 2^59.

    Element types are `f16`, `bf16`, `f32`, `f64`, signed integers `i8` to
    `i64`, unsigned integers `ui8` to `ui64`, and the boolean `i1`.

    No op has undefined behaviour. The verifier checks each numbered constraint
    as far as types and attributes decide it, and the rest is checked at run
    time. A check belongs to its op: if a rewrite makes the op unnecessary, its
    error goes with it.

    An attribute that an op does not define is an error, unless its name has a
    dialect's prefix, as in `acme.note`, or starts with an underscore.

    In formulas `n` is an input size, `m` an output size and `i` an output
    index. `f32{...}` rounds to `f32` after every operation, left to right.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::tensor::TensorDialect"
  ];
  let hasCanonicalizer = 1;
  let hasConstantMaterializer = 1;
  let useDefaultAttributePrinterParser = 1;
}

def Tx_PadModeAttr : EnumAttr<Tx_Dialect, Tx_PadMode, "pad_mode">;
def Tx_PredicateAttr : EnumAttr<Tx_Dialect, Tx_Predicate, "predicate">;
def Tx_CombinerAttr : EnumAttr<Tx_Dialect, Tx_Combiner, "combiner">;
def Tx_OrderAttr : EnumAttr<Tx_Dialect, Tx_Order, "order">;
def Tx_KernelAttr : EnumAttr<Tx_Dialect, Tx_Kernel, "kernel">;
def Tx_CoordModeAttr : EnumAttr<Tx_Dialect, Tx_CoordMode, "coord">;
def Tx_CoordArithAttr : EnumAttr<Tx_Dialect, Tx_CoordArith, "arith">;
def Tx_RoundingAttr : EnumAttr<Tx_Dialect, Tx_Rounding, "rounding">;
def Tx_UpperTapAttr : EnumAttr<Tx_Dialect, Tx_UpperTap, "upper_tap">;
def Tx_GridPaddingAttr : EnumAttr<Tx_Dialect, Tx_GridPadding, "padding">;

// An axis or a count. Its getter is signed, like the sizes that it meets.
def Tx_IntAttr : TypedSignlessIntegerAttrBase<
    I64, "int64_t", "64-bit signless integer attribute"> {
  let convertFromStorage = "$_self.getValue().getSExtValue()";
}

def Tx_Float : AnyTypeOf<[F16, BF16, F32, F64], "float">;
def Tx_Integer : AnyTypeOf<[I8, I16, I32, I64, UI8, UI16, UI32, UI64], "integer">;
def Tx_Number : AnyTypeOf<[Tx_Float, Tx_Integer], "number">;
def Tx_Element : AnyTypeOf<[Tx_Number, I1], "number or boolean">;

class Tx_TensorOf<list<Type> elements> : RankedTensorOf<elements, [
  CPred<"!::llvm::cast<::mlir::RankedTensorType>($_self).getEncoding()">
]>;
def Tx_Tensor : Tx_TensorOf<[Tx_Element]>;
def Tx_FloatTensor : Tx_TensorOf<[Tx_Float]>;
def Tx_NumberTensor : Tx_TensorOf<[Tx_Number]>;
def Tx_IntegerTensor : Tx_TensorOf<[Tx_Integer]>;
def Tx_BitsTensor : Tx_TensorOf<[Tx_Integer, I1]>;
def Tx_BoolTensor : Tx_TensorOf<[I1]>;
def Tx_IndexTensor : Tx_TensorOf<[I32, I64]>;
def Tx_PositionTensor : Tx_TensorOf<[I64]>;

def Tx_NoUnknownAttributes : NativeOpTrait<"NoUnknownAttributes"> {
  let cppNamespace = "::mlir::tx";
}

class Tx_Op<string mnemonic, list<Trait> traits = []>
    : Op<Tx_Dialect, mnemonic, traits # [Tx_NoUnknownAttributes]>;

// What is generated for a list that mixes integers and values.
class Tx_MixedList<string name> {
  code getter = [{
    ::llvm::SmallVector<::mlir::OpFoldResult> getMixed}] # name # [{() {
      return ::mlir::getMixedValues(getStatic}] # name # [{(), get}] # name # [{(),
                                    getContext());
    }
  }];
  code inliner = "setStatic" # name # "(detail::inlineConstants(getStatic" # name
      # "(), get" # name # "Mutable()));";
}

// An op that computes one tensor. Its `inferShape` is its verifier too, and it
// is speculatable only if it says so, since most ops can fail.
class Tx_TensorOp<string mnemonic, list<Trait> traits = []>
    : Tx_Op<mnemonic, traits # [
  NoMemoryEffect, Tx_ShapeRuleOpInterface,
  DeclareOpInterfaceMethods<Tx_EvaluateOpInterface>,
  DeclareOpInterfaceMethods<ReifyRankedShapedTypeOpInterface, ["reifyResultShapes"]>
]> {
  list<string> mixedLists = [];
  code declarations = "";
  code inferenceDefinitions = "";
  code ruleDefinitions = "";

  let hasFolder = 1;
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    static ::mlir::FailureOr<Shape> inferShape(SizeBuilder &b, Adaptor op);
  }] # !interleave(!foreach(name, mixedLists, Tx_MixedList<name>.getter), "")
     # !if(!empty(mixedLists), "", [{
    /// Moves the constant values of the lists into their attributes.
    void inlineConstantEntries();
  }]) # declarations;
  let extraClassDefinition = [{
    ::llvm::LogicalResult $cppClass::verify() {
      return detail::verifyShapeRule(*this);
    }
    ::llvm::LogicalResult $cppClass::reifyResultShapes(
        ::mlir::OpBuilder &builder, ::mlir::ReifiedRankedShapedTypeDims &shapes) {
      return detail::reifyShapeRule(*this, builder, shapes);
    }
  }] # !if(!empty(mixedLists), "", "void $cppClass::inlineConstantEntries() {"
      # !interleave(!foreach(name, mixedLists, Tx_MixedList<name>.inliner), "") # "}")
     # inferenceDefinitions # ruleDefinitions;
}

// A tensor op whose result type follows from its operands and attributes.
class Tx_InferredOp<string mnemonic, list<Trait> traits = [],
                    code elementType = "::mlir::getElementTypeOrSelf(op.getOperands()[0])">
    : Tx_TensorOp<mnemonic, traits # [InferTypeOpAdaptorWithIsCompatible]> {
  let inferenceDefinitions = [{
    ::llvm::LogicalResult $cppClass::inferReturnTypes(
        ::mlir::MLIRContext *context, std::optional<::mlir::Location> location,
        Adaptor op, ::llvm::SmallVectorImpl<::mlir::Type> &types) {
      return detail::inferTensorType(
          getOperationName(), location, }] # elementType # [{,
          [&](SizeBuilder &b) { return inferShape(b, op); }, types);
    }
    bool $cppClass::isCompatibleReturnTypes(::mlir::TypeRange lhs,
                                            ::mlir::TypeRange rhs) {
      return detail::areCompatibleTypes(lhs, rhs);
    }
  }];
}

// An op that gives positions in its operands.
class Tx_PositionOp<string mnemonic, list<Trait> traits = []>
    : Tx_InferredOp<mnemonic, traits, "::mlir::IntegerType::get(context, 64)"> {
  let results = (outs Tx_PositionTensor:$result);
}

// An op that gives a row for each thing that it finds. Only its operands'
// values tell how many, so it has no shape rule, and its first size is dynamic.
class Tx_SearchOp<string mnemonic, list<Trait> traits = []>
    : Tx_Op<mnemonic, traits # [
  NoMemoryEffect, InferTypeOpAdaptor, DeclareOpInterfaceMethods<Tx_EvaluateOpInterface>
]> {
  let results = (outs Tx_PositionTensor:$result);
  let hasCanonicalizeMethod = 1;
  let extraClassDeclaration = [{
    /// States the requirements on the operands, and returns a row's length.
    static ::mlir::FailureOr<int64_t> inferRowLength(SizeBuilder &b, Adaptor op);
  }];
}

#endif // TENSOR_OPT_DIALECT_TX_IR_BASE_TD

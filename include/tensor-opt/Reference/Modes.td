// The choices on which frameworks differ, shared by the reference and the ops.

#ifndef TENSOR_OPT_REFERENCE_MODES_TD
#define TENSOR_OPT_REFERENCE_MODES_TD

include "mlir/IR/EnumAttr.td"

class Tx_Mode<string name, string summary, list<EnumCase> cases>
    : I32Enum<name, summary, cases> {
  let cppNamespace = "::mlir::tx";
}

def Tx_PadMode : Tx_Mode<"PadMode", "what a pad puts outside its input", [
  I32EnumCase<"Constant", 0, "constant">,
  I32EnumCase<"Edge", 1, "edge">,
  I32EnumCase<"Reflect", 2, "reflect">,
  I32EnumCase<"Symmetric", 3, "symmetric">,
  I32EnumCase<"Wrap", 4, "wrap">
]>;

def Tx_Predicate : Tx_Mode<"Predicate", "comparison", [
  I32EnumCase<"Eq", 0, "eq">,
  I32EnumCase<"Ne", 1, "ne">,
  I32EnumCase<"Lt", 2, "lt">,
  I32EnumCase<"Le", 3, "le">,
  I32EnumCase<"Gt", 4, "gt">,
  I32EnumCase<"Ge", 5, "ge">
]>;

def Tx_Combiner : Tx_Mode<"Combiner", "how two elements become one", [
  I32EnumCase<"Sum", 0, "sum">,
  I32EnumCase<"Prod", 1, "prod">,
  I32EnumCase<"Min", 2, "min">,
  I32EnumCase<"Max", 3, "max">,
  I32EnumCase<"Replace", 4, "replace">
]>;

def Tx_Order : Tx_Mode<"Order", "which end of the values comes first", [
  I32EnumCase<"Smallest", 0, "smallest">,
  I32EnumCase<"Largest", 1, "largest">
]>;

def Tx_Kernel : Tx_Mode<"Kernel", "interpolation kernel", [
  I32EnumCase<"Nearest", 0, "nearest">,
  I32EnumCase<"Linear", 1, "linear">,
  I32EnumCase<"Cubic", 2, "cubic">,
  I32EnumCase<"Lanczos1", 3, "lanczos1">,
  I32EnumCase<"Lanczos3", 4, "lanczos3">,
  I32EnumCase<"Lanczos5", 5, "lanczos5">,
  I32EnumCase<"Gaussian", 6, "gaussian">,
  I32EnumCase<"Box", 7, "box">,
  I32EnumCase<"Mitchell", 8, "mitchell">,
  I32EnumCase<"Area", 9, "area">,
  I32EnumCase<"Average", 10, "average">
]>;

def Tx_CoordMode : Tx_Mode<"CoordMode", "map from output index to source coordinate", [
  I32EnumCase<"Asymmetric", 0, "asymmetric">,
  I32EnumCase<"HalfPixel", 1, "half_pixel">,
  I32EnumCase<"PytorchHalfPixel", 2, "pytorch_half_pixel">,
  I32EnumCase<"TfHalfPixelForNn", 3, "tf_half_pixel_for_nn">,
  I32EnumCase<"HalfPixelSymmetric", 4, "half_pixel_symmetric">,
  I32EnumCase<"AlignCorners", 5, "align_corners">,
  I32EnumCase<"TfCropAndResize", 6, "tf_crop_and_resize">,
  I32EnumCase<"HalfPixelCornerRatio", 7, "half_pixel_corner_ratio">,
  I32EnumCase<"TfScaleAndTranslate", 8, "tf_scale_and_translate">
]>;

def Tx_CoordArith : Tx_Mode<"CoordArith", "float32 order of a resize coordinate", [
  I32EnumCase<"Mul", 0, "mul">,
  I32EnumCase<"Div", 1, "div">
]>;

def Tx_Rounding : Tx_Mode<"Rounding", "choice of the nearest pixel", [
  I32EnumCase<"Floor", 0, "floor">,
  I32EnumCase<"Ceil", 1, "ceil">,
  I32EnumCase<"HalfDown", 2, "half_down">,
  I32EnumCase<"HalfUp", 3, "half_up">
]>;

def Tx_UpperTap : Tx_Mode<"UpperTap", "second pixel of a linear blend", [
  I32EnumCase<"Next", 0, "next">,
  I32EnumCase<"Ceil", 1, "ceil">
]>;

def Tx_GridPadding : Tx_Mode<"GridPadding", "what a grid sample reads outside its input", [
  I32EnumCase<"Zeros", 0, "zeros">,
  I32EnumCase<"Border", 1, "border">,
  I32EnumCase<"Reflection", 2, "reflection">
]>;

#endif // TENSOR_OPT_REFERENCE_MODES_TD

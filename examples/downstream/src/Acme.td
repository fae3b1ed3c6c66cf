#ifndef ACME_TD
#define ACME_TD

include "tensor-opt/Dialect/Tx/IR/Base.td"

def Acme_Dialect : Dialect {
  let name = "acme";
  let cppNamespace = "::acme";
  let summary = "The ops of an example compiler";
}

def Acme_Image : RankedTensorOf<[Tx_Element], [HasAnyRankOfPred<[3]>], "image">;

def Acme_RotateOp : Op<Acme_Dialect, "rotate", [
  Pure, InferTypeOpAdaptor, DeclareOpInterfaceMethods<Tx_EvaluateOpInterface>
]> {
  let summary = "Turns an image counterclockwise";
  let description = [{
    The image has rows, columns and channels. With `w` columns, each quarter
    turn gives `result[i, j, c] = image[j, w - 1 - i, c]`, as NumPy's `rot90`
    does.

    ```mlir
    %y = acme.rotate %x by 1 : tensor<2x5x3xui8> -> tensor<5x2x3xui8>
    ```
  }];
  let arguments = (ins Acme_Image:$image,
      ConfinedAttr<I32Attr, [IntMinValue<0>, IntMaxValue<3>]>:$turns);
  let results = (outs Acme_Image:$result);
  let assemblyFormat = [{
    $image `by` $turns attr-dict `:` type($image) `->` type($result)
  }];
  let hasCanonicalizer = 1;
}

#endif // ACME_TD

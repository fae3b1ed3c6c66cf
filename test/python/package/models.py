"""Small models for the package's tests."""

import numpy as np
import onnx.parser
import tensor_opt

GATHER = """
func.func @main(%table: tensor<?x2xf32> {tx.name = "table"},
                %rows: tensor<?xi64> {tx.name = "rows"}) -> (tensor<?x2xf32> {tx.name = "y"}) {
  %y = tx.gather %table[%rows] axis 0 : tensor<?x2xf32>, tensor<?xi64> -> tensor<?x2xf32>
  return %y : tensor<?x2xf32>
}
"""
TABLE = np.arange(6, dtype="f4").reshape(3, 2)
ROWS = np.array([2, 0])

# NumPy's names, and MLIR's.
TYPES = {
    "bool": "i1",
    **{f"int{bits}": f"i{bits}" for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": f"ui{bits}" for bits in (8, 16, 32, 64)},
    **{f"float{bits}": f"f{bits}" for bits in (16, 32, 64)},
    "bfloat16": "bf16",
}


class DlpackOnly:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **keywords):
        return self.array.__dlpack__(**keywords)


def unaligned(array):
    copy = np.zeros(array.nbytes + 1, "u1")[1:].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


def read_only(array):
    view = array.view()
    view.flags.writeable = False
    return view


def resident_peak():
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) * 1024 for line in status if line.startswith("VmHWM"))


def compile_text(text, device="cpu", **keywords):
    return tensor_opt.compile(tensor_opt.Module.parse(text), device, **keywords)


def identity(types, device="interpreter"):
    """A model that returns its inputs."""
    names = [f"%x{number}" for number in range(len(types))]
    inputs = ", ".join(f"{name}: {type_}" for name, type_ in zip(names, types, strict=True))
    results = ", ".join(types)
    body = f"return {', '.join(names)} : {results}" if types else "return"
    return compile_text(f"func.func @main({inputs}) -> ({results}) {{ {body} }}", device)


def parse_onnx(graph):
    return onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": 20]> g {graph}')


def gather_onnx():
    return parse_onnx(
        "(float[N, 2] table, int64[K] rows) => (float[K, 2] y) { [pick] y = Gather(table, rows) }"
    )


def unsqueeze_onnx():
    """The value of `axes` decides where the axis goes."""
    return parse_onnx("(float[N, M] x, int64[1] axes) => (float[] y) { y = Unsqueeze(x, axes) }")

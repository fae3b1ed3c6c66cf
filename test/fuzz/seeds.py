"""`seeds.py FOLDER` writes the first inputs of each fuzz target, all taken from our tests."""

import hashlib
import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tensor_opt
from PIL import Image
from tensor_opt import _core

ROOT = Path(__file__).resolve().parents[2]
TEST = ROOT / "test"
TENSOR_OPT = Path(os.environ.get("TX_BIN_DIR", ROOT / "build" / "bin"), "tensor-opt")
# Small inputs run faster, and a mutation of one more often hits what matters.
MAX_SIZE = 8192
MODELS_PER_TEST = 5
IMPORTER_TESTS = {
    "onnx_import": "control_flow functions layer_refusals layers properties refusals",
    "tensorflow_import": "control_flow edges layers ops refusals",
    "torch_import": "layers programs sweep",
}


def save(target, data):
    if len(data) <= MAX_SIZE:
        folder = Path(sys.argv[1], target)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / hashlib.sha1(data).hexdigest()).write_bytes(data)


def split_torch_graph(text):
    """A graph for each node, whose operands become inputs. So none needs weights."""
    graph = json.loads(text)
    traced = {entry["name"]: [entry] for entry in graph["inputs"]}
    for node in graph["nodes"]:
        inputs = {}

        def to_input(entry, inputs=inputs):
            if entry.get("node") not in traced:
                return entry
            name = f"{entry['node']}_{entry.get('result', 0)}"
            inputs[name] = {**traced[entry["node"]][entry.get("result", 0)], "name": name}
            return {"node": name}

        is_nested = node["op"].startswith("higher_order.")
        alone = json.loads(json.dumps(node), object_hook=to_input)
        outputs = [{"node": node["name"], "result": k} for k in range(len(node["results"]))]
        part = {"inputs": list(inputs.values()), "nodes": [alone], "outputs": outputs}
        yield node.get("overload", node["op"]), graph if is_nested else {**graph, **part}
        traced[node["name"]] = node["results"]


class Recorder:
    """A pytest plugin that stands in for `_core.Source`, and saves the models that tests make."""

    def __init__(self):
        self.source, self.read = _core.Source, _core.Source.read
        self.left = 0
        self.torch_counts = {}

    def pytest_runtest_setup(self):
        self.left = MODELS_PER_TEST

    def create(self, format, data, name):
        if format == _core.Format.TORCH:
            for op, graph in split_torch_graph(data):
                self.torch_counts[op] = self.torch_counts.get(op, 0) + 1
                if self.torch_counts[op] <= MODELS_PER_TEST:
                    save("torch", json.dumps(graph).encode())
            pytest.skip("exporting is slow")
        save(format.name.lower(), data)
        self.left -= 1
        if self.left <= 0:
            pytest.skip("enough models")
        return self.source.create(format, data, name)


def save_imported_models():
    for target, name in ("onnx", "model.onnx"), ("graphdef", "model.pb"):
        for path in TEST.glob(f"cases/*/{name}"):
            save(target, path.read_bytes())
    files = [
        str(TEST / "python" / folder / f"test_{name}.py")
        for folder, names in IMPORTER_TESTS.items()
        for name in names.split()
    ]
    recorder = _core.Source = Recorder()
    status = pytest.main(["-q", "--device=interpreter", "-k", "not damaged", *files], [recorder])
    _core.Source = recorder.source
    if status != pytest.ExitCode.OK:
        sys.exit("the tests that make the models have failed")


def save_programs():
    """Each function with `tx` ops: as written, in the generic form, and as bytecode."""
    for path in sorted(TEST.rglob("*.mlir")):
        text = re.sub(r"^\s*//.*\n", "", path.read_text(), flags=re.MULTILINE)
        resources = "".join(re.findall(r"^\{-#.*?#-\}", text, flags=re.MULTILINE | re.DOTALL))
        functions = [
            function + resources * ("dense_resource" in function)
            for function in re.findall(r"^func\.func .*?^\}\n", text, re.MULTILINE | re.DOTALL)
            # Upstream's parser of this op allocates for each element that its type claims.
            if re.search(r'[ "]tx\.', function) and "tensor.from_elements" not in function
        ]
        for function in functions:
            save("mlir", function.encode())
        if not path.is_relative_to(TEST / "Dialect" / "Tx") or not functions:
            continue
        command = [TENSOR_OPT, "--split-input-file", "--mlir-print-op-generic"]
        joined = "// -----\n".join(functions[::4]).encode()
        generic = subprocess.run(command, input=joined, capture_output=True, check=False).stdout
        for module in filter(bytes.strip, generic.split(b"// -----\n")):
            save("mlir", module)
            archive = tensor_opt.Module.parse(module.decode()).__getstate__()["archive"]
            # The bytecode has its length before it.
            start = archive.index(b"ML\xefR")
            length = int.from_bytes(archive[start - 8 : start], "little")
            save("bytecode", archive[start : start + length])
    for path in TEST.glob("python/bytecode/v*/*.mlirbc"):
        save("bytecode", path.read_bytes())


def save_archives():
    text = "func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> { return %x : tensor<2xf32> }"
    module = tensor_opt.Module.parse(text)
    save("archive", module.__getstate__()["archive"])
    for options in {"shapes": {"arg0": [2]}}, {"bindings": {"arg0": np.ones(2, "f4")}}:
        model = tensor_opt.compile(module, "interpreter", **options)
        save("archive", model.__getstate__()["archive"])


def save_arrays():
    arrays = [array for path in TEST.glob("cases/*/data.npz") for array in np.load(path).values()]
    for array in {(array.dtype, array.ndim): array for array in arrays}.values():
        swapped = array.astype(array.dtype.newbyteorder())
        for version, form in enumerate([array, np.asfortranarray(array), swapped], 1):
            file = io.BytesIO()
            np.lib.format.write_array(file, form, (version, 0))
            save("npy", file.getvalue())


def save_images():
    pixels = Image.fromarray(np.random.default_rng(0).integers(0, 256, (9, 17, 4), np.uint8))
    exif = Image.Exif()
    exif[0x0112] = 6
    forms = [("png", mode, {}) for mode in ("1", "L", "LA", "P", "RGB", "RGBA")]
    forms += [("png", "P", {"transparency": 1}), ("png", "I;16", {"compress_level": 0})]
    for mode in "L", "RGB", "CMYK":
        forms += [("jpeg", mode, {"subsampling": 0}), ("jpeg", mode, {"progressive": True})]
    for format, mode, options in forms:
        image = pixels.convert("L").convert(mode) if mode == "I;16" else pixels.convert(mode)
        file = io.BytesIO()
        image.save(file, format, exif=exif, **options)
        save("image", file.getvalue())


if __name__ == "__main__":
    save_arrays()
    save_images()
    save_archives()
    save_programs()
    save_imported_models()

"""Stock MLIR and IREE as devices, which run our linalg with the flags of docs/embedding.md."""

import os
import re
import shlex
import subprocess
import sys
import tempfile
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import tensor_opt
from harness import BIN_DIR, ROOT, optimize

TYPE = r"tensor<[^>]*>|\b(?:index|i\d+|b?f\d+)\b"


def get_documented_flags(start):
    """The flags of the command in the manual that begins with `start`."""
    manual = (ROOT / "docs/embedding.md").read_text().replace("\\\n", " ")
    (command,) = re.findall(rf"^{re.escape(start)} .*", manual, re.MULTILINE)
    return [word for word in shlex.split(command) if word.startswith("--")]


def _get_llvm_folder():
    site = (BIN_DIR.parent / "test/lit.site.cfg.py").read_text()
    return Path(re.search(r'llvm_tools_dir = r?"(.*)"', site)[1]).parent


def _call(*command, data):
    done = subprocess.run(command, input=data, capture_output=True, check=False)
    assert done.returncode == 0, f"{command[0]} failed: {done.stderr.decode()[:4000]}"
    return done.stdout


def _get_dtypes(text):
    """Those of the results, which lose their signs in the conversion."""
    module = tensor_opt.Module.parse(text, "model.mlir")
    return [np.dtype(info.dtype) for info in tensor_opt.compile(module, "interpreter").results]


def _get_signature(lowered):
    """The types of the arguments, and those of the results."""
    signature = re.search(r"func\.func @main\((.*)\{$", lowered, re.MULTILINE)[1]
    return [re.findall(TYPE, side) for side in re.sub(r"\{[^}]*\}", "", signature).split("->")]


def _split(mlir_type):
    """The sizes and the element type."""
    match = re.fullmatch(r"(?:tensor<)?((?:[?\d]+x)*)(\w+)>?", mlir_type)
    return match[1].split("x")[:-1], match[2]


class _Driver:
    """Writes `@drive`, which calls `@main` on the bytes of stdin. To stdout go the rank, sizes
    and elements of each result."""

    def __init__(self, lowered, inputs, dtypes):
        takes, gives = _get_signature(lowered)
        self._lines = []
        arguments = [self._read(*pair) for pair in zip(inputs, takes, strict=True)]
        results = [f"%result{k}" for k in range(len(gives))]
        self._lines.append(
            f"{', '.join(results)} = func.call @main({', '.join(arguments)})"
            f" : ({', '.join(takes)}) -> ({', '.join(gives)})"
        )
        for result in zip(results, gives, dtypes, strict=True):
            self._write(*result)
        self.text = "\n".join(
            [
                "func.func private @read(i32, index, index) -> index",
                "func.func private @write(i32, index, index) -> index",
                "func.func @drive() {",
                *self._lines,
                "return\n}\n",
            ]
        )

    def _define(self, op):
        name = f"%{len(self._lines)}"
        self._lines.append(f"{name} = {op}")
        return name

    def _index(self, number):
        return self._define(f"arith.constant {number} : index")

    def _transfer(self, function, buffer, buffer_type, count):
        file = self._define(f"arith.constant {int(function == 'write')} : i32")
        start = self._define(
            f"memref.extract_aligned_pointer_as_index {buffer} : {buffer_type} -> index"
        )
        self._define(
            f"func.call @{function}({file}, {start}, {count}) : (i32, index, index) -> index"
        )

    def _read(self, array, mlir_type):
        static = "x".join([*map(str, array.shape), _split(mlir_type)[1]])
        buffer = self._define(f"memref.alloc() : memref<{static}>")
        self._transfer("read", buffer, f"memref<{static}>", self._index(array.nbytes))
        if not mlir_type.startswith("tensor"):
            return self._define(f"memref.load {buffer}[] : memref<{static}>")
        tensor = self._define(
            f"bufferization.to_tensor {buffer} restrict : memref<{static}> to tensor<{static}>"
        )
        return self._define(f"tensor.cast {tensor} : tensor<{static}> to {mlir_type}")

    def _write_elements(self, tensor, mlir_type, count):
        buffer_type = mlir_type.replace("tensor", "memref")
        buffer = self._define(
            f"bufferization.to_buffer {tensor} read_only : {mlir_type} to {buffer_type}"
        )
        self._transfer("write", buffer, buffer_type, count)

    def _write(self, value, mlir_type, dtype):
        if not mlir_type.startswith("tensor"):
            mlir_type = f"tensor<{mlir_type}>"
            value = self._define(f"tensor.from_elements {value} : {mlir_type}")
        rank = len(_split(mlir_type)[0])
        words, count = [self._index(rank)], self._index(dtype.itemsize)
        for axis in range(rank):
            words.append(self._define(f"tensor.dim {value}, {self._index(axis)} : {mlir_type}"))
            count = self._define(f"arith.muli {count}, {words[-1]} : index")
        header_type = f"tensor<{len(words)}xindex>"
        header = self._define(f"tensor.from_elements {', '.join(words)} : {header_type}")
        self._write_elements(header, header_type, self._index(8 * len(words)))
        self._write_elements(value, mlir_type, count)


@dataclass(frozen=True)
class Stock:
    """`mlir-opt` and `mlir-runner`. With `verifies`, an access out of bounds is an error."""

    checks: str = "assert"
    verifies: bool = False

    def __str__(self):
        return "stock" if self.checks == "assert" else f"stock-{self.checks}"

    def takes(self, test, is_long):
        return zlib.crc32(test.encode()) % (4 if is_long else 32) == 0

    def _compile(self, text, inputs, dtypes):
        lowered = optimize(text, f"--convert-tx-to-linalg=checks={self.checks}")
        driver = _Driver(lowered, inputs, dtypes).text
        lowered = lowered.replace("func.func @main(", f"{driver}func.func @main(")
        flags = get_documented_flags("mlir-opt linalg.mlir")
        if self.verifies:
            after_loops = flags.index("--convert-linalg-to-loops") + 1
            flags.insert(after_loops, "--generate-runtime-verification")
        return _call(_get_llvm_folder() / "bin/mlir-opt", *flags, data=lowered.encode())

    def run(self, text, inputs):
        """The results of the function `main` of `text`."""
        dtypes, llvm = _get_dtypes(text), _get_llvm_folder()
        with tempfile.TemporaryDirectory() as name:
            code, given, got = (Path(name, file) for file in ("llvm.mlir", "in", "out"))
            code.write_bytes(self._compile(text, inputs, dtypes))
            given.write_bytes(b"".join(x.tobytes() for x in inputs))
            command = ["stdbuf", "-oL", llvm / "bin/mlir-runner", code, "-e=drive"]
            command += ["--entry-point-result=void"]
            command += [f"--shared-libs={llvm}/lib/libmlir_c_runner_utils.so"]
            quiet = os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"}
            with given.open("rb") as stdin, got.open("wb") as stdout:
                done = subprocess.run(
                    command, stdin=stdin, stdout=stdout, stderr=subprocess.PIPE, env=quiet
                )
            if done.returncode:
                message = got.read_text(errors="replace")
                assert message, f"mlir-runner failed: {done.stderr.decode()}"
                raise tensor_opt.Error(message)
            with got.open("rb") as file:
                return [_read_result(file, dtype) for dtype in dtypes]


def _read_result(file, dtype):
    (rank,) = np.fromfile(file, np.int64, 1)
    shape = np.fromfile(file, np.int64, rank)
    return np.frombuffer(file.read(shape.prod() * dtype.itemsize), dtype).reshape(shape)


@dataclass(frozen=True)
class Iree:
    """The tools in IREE's wheels. Results must be tensors. With `aligns`, buffers keep IREE's
    default alignment, which the manual turns off for the sake of dynamic sizes."""

    checks: str = "assert"
    aligns: bool = False

    def __str__(self):
        return "iree" if self.checks == "assert" else f"iree-{self.checks}"

    def run(self, text, inputs):
        """The results of the function `main` of `text`."""
        dtypes, tools = _get_dtypes(text), Path(sys.executable).parent
        lowered = optimize(text, f"--convert-tx-to-linalg=checks={self.checks}")
        flags = get_documented_flags("iree-compile linalg.mlir")
        if self.aligns:
            flags.remove("--iree-stream-resource-min-offset-alignment=1")
        with tempfile.TemporaryDirectory() as name:
            code = Path(name, "model.vmfb")
            _call(tools / "iree-compile", "-", *flags, "-o", code, data=lowered.encode())
            command = [tools / "iree-run-module", f"--module={code}", "--function=main"]
            takes, _ = _get_signature(lowered)
            for k, (x, mlir_type) in enumerate(zip(inputs, takes, strict=True)):
                np.save(f"{name}/in{k}.npy", x)
                value = f"@{name}/in{k}.npy" if mlir_type.startswith("tensor") else x.item()
                command.append(f"--input={value}")
            command += [f"--output=@{name}/out{k}.npy" for k in range(len(dtypes))]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            assert 0 <= done.returncode < 128, f"iree-run-module crashed: {done.stderr}"
            if done.returncode:
                raise tensor_opt.Error(done.stderr)
            return [np.load(f"{name}/out{k}.npy").view(dtype) for k, dtype in enumerate(dtypes)]


STOCK = Stock()

"""The released interface, as one line for each thing that a user may rely on.

An addition only adds lines. `python -m interface` writes them to `released.txt`.
"""

import inspect
import json
import re
import subprocess
from pathlib import Path

import tensor_opt
from harness import BIN_DIR, ROOT
from tensor_opt import onnx_backend

RELEASED = Path(__file__).with_name("released.txt")
BUILD_DIR = BIN_DIR.parent
C_HEADERS = "Compiler.h", "Dialect.h", "Library.h", "Runtime.h", "Tensor.h"
C_ARCHIVES = "libTxCAPI.a", "libTxCAPIDialect.a", "libTxLibraryAbi.a"
GROWING_STRUCTS = {"TxLibrary"}
SPECIAL_METHODS = {"__call__", "__dlpack__", "__dlpack_device__", "__str__"}


def _output(*command, text=""):
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def describe_function(name, function):
    parameters = inspect.signature(function).parameters.values()
    required = [p.name for p in parameters if p.default is p.empty and "VAR" not in p.kind.name]
    yield f"{name} requires ({', '.join(required)})"
    for position, parameter in enumerate(parameters):
        plain = parameter.replace(annotation=parameter.empty)
        place = f" at {position}" if "POSITIONAL" in parameter.kind.name else ""
        yield f"{name} takes {plain}{place}"


def _describe_class(name, cls):
    if issubclass(cls, tuple):
        yield f"{name} unpacks to {', '.join(cls._fields)}"
    for member in vars(cls):
        if not member.startswith("_") or member in SPECIAL_METHODS:
            yield from _describe_object(f"{name}.{member}", getattr(cls, member))


def _describe_object(name, value):
    yield name
    if inspect.isclass(value):
        yield from _describe_class(name, value)
    elif inspect.isroutine(value):
        yield from describe_function(name, value)


def list_python():
    yield from ("tensor_opt.__version__",) * hasattr(tensor_opt, "__version__")
    for module in tensor_opt, onnx_backend:
        for name in module.__all__:
            yield from _describe_object(f"{module.__name__}.{name}", getattr(module, name))


def describe_c(source, *flags):
    """Our declarations in `source`, with their types and without the names of parameters."""
    command = "clang-22", *flags, "-xc", "-fsyntax-only", "-Xclang", "-ast-dump=json", "-"
    for node in json.loads(_output(*command, text=source))["inner"]:
        name, kind, parts = node.get("name", ""), node["kind"], node.get("inner", [])
        if not re.match("[tT]x|mlirTx|mlir.*__tx__", name):
            continue
        if kind in ("FunctionDecl", "TypedefDecl"):
            yield f"{name}: {node['type']['qualType']}"
        fields = [part for part in parts if part["kind"] == "FieldDecl"]
        for position, field in enumerate(fields):
            yield f"{name}.{field['name']} at {position}: {field['type']['qualType']}"
        if fields and name not in GROWING_STRUCTS:
            yield f"{name} has {len(fields)} fields"
        for case in (part for part in parts if part["kind"] == "EnumConstantDecl"):
            yield f"{case['name']} = {case['inner'][0]['value']}"


def list_c():
    mlir = re.search(r"^MLIR_DIR:\w+=(.*)", (BUILD_DIR / "CMakeCache.txt").read_text(), re.M)[1]
    source = "".join(f'#include "tensor-opt-c/{header}"\n' for header in C_HEADERS)
    yield from describe_c(source, f"-I{ROOT}/include", f"-I{mlir}/../../../include")
    symbols = _output("nm", *(BUILD_DIR / "lib" / archive for archive in C_ARCHIVES))
    for name in re.findall(r" T ((?:tx|mlir)\w+)$", symbols, re.M):
        yield f"{name} is defined"


def list_headers():
    for path in (ROOT / "include").rglob("*"):
        if path.suffix in (".h", ".td") and path.name != "Gpu.h":
            yield str(path.relative_to(ROOT / "include"))


def describe_help(text):
    """Each flag of `--help` with its values, and each pass with its options and theirs."""
    outer = last = None
    for indent, word in re.findall(r"^( +)(--?[\w-]+|=[\w-]+)", text, re.M):
        if word.startswith("="):
            yield f"{last}{word}"
            continue
        # Passes are indented by 6 and their options by 8.
        outer = outer if len(indent) > 6 else word
        last = f"{outer} {word}" if len(indent) > 6 else word
        yield last


def list_flags():
    for tool in "tensor-compile", "tensor-opt", "tensor-run", "tensor-translate":
        text = _output(BIN_DIR / tool, "--help")
        # The rest is LLVM's and MLIR's own.
        ours = {"tensor-opt": "--(convert-)?tx-", "tensor-translate": "(?!--mlir-|--help)"}
        for flag in describe_help(text):
            if re.match(ours.get(tool, "(?!--help)"), flag):
                yield f"{tool} {flag}"


def list_variables():
    for path in *(ROOT / "lib").rglob("*.cpp"), *(ROOT / "python").rglob("*.py"):
        yield from re.findall(r'(?:getenv|environ\.get)\("(TX_\w+)"', path.read_text())


PARTS = {
    "c": list_c,
    "flag": list_flags,
    "header": list_headers,
    "python": list_python,
    "variable": list_variables,
}


def get_current(part):
    return {f"{part} {line}" for line in PARTS[part]()}


def get_released(part):
    return {line for line in RELEASED.read_text().splitlines() if line.startswith(f"{part} ")}

"""Other CMake projects use an installed and then moved prefix, or add the checkout to theirs."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import BIN_DIR, ROOT

BUILD_DIR = BIN_DIR.resolve().parent
CACHE = dict(re.findall(r"^(\w+):\w+=(.*)$", (BUILD_DIR / "CMakeCache.txt").read_text(), re.M))
LIBRARIES = ["Dialect", "Transforms", "Conversions", "Codegen", "InitAll", "Importers"]
LIBRARIES += ["Interpreter", "Check", "Compiler", "CAPI", "DialectCAPI"]
# find_library takes this for an answer.
NO_LLD = {"TX_LLD_ELF": "OFF"}

ROTATION = """
func.func @main(%x: tensor<?x?x3xf32>) -> tensor<?x?x3xf32> {
  %y = acme.rotate %x by 3 : tensor<?x?x3xf32> -> tensor<?x?x3xf32>
  return %y : tensor<?x?x3xf32>
}
"""


def run(*command, fails=False, **options):
    done = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False, **options
    )
    assert bool(done.returncode) == fails, done.stdout
    return done.stdout


def configure(source, folder, fails=False, **settings):
    """With the compilers and the linker of the build that is being tested."""
    inherited = "CMAKE_C_COMPILER", "CMAKE_CXX_COMPILER", "CMAKE_EXE_LINKER_FLAGS"
    settings = {name: CACHE[name] for name in inherited} | settings
    flags = [f"-D{name}={value}" for name, value in settings.items()]
    return run("cmake", "-GNinja", "-S", source, "-B", folder, *flags, fails=fails)


def build(folder, *targets):
    return run("cmake", "--build", folder, "--parallel", "2", "--target", *targets)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    run("cmake", "--install", BUILD_DIR, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved prefix")


@pytest.fixture(scope="module")
def projects(tmp_path_factory):
    folder = tmp_path_factory.mktemp("projects")
    for name in "consumer", "parent":
        shutil.copytree(Path(__file__).parent / name, folder / name)
    shutil.copytree(ROOT / "examples" / "downstream", folder / "downstream")
    return folder


@pytest.fixture(scope="module")
def consume(prefix, projects):
    """Configures the consumer again, in one folder, so that MLIR's checks run once."""

    def consume(components, fails=False, **settings):
        defaults = {"VERSION": "", "TX_LLD_ELF": "NOTFOUND", "TX_LINK_SHARED_MLIR": "ON"}
        folder = projects / "consumer-build"
        output = configure(
            projects / "consumer",
            folder,
            fails,
            CMAKE_PREFIX_PATH=prefix,
            COMPONENTS=";".join(components),
            **defaults | {"MLIR_DIR": ""} | settings,
        )
        return " ".join(output.split()) if fails else folder

    return consume


def test_downstream_example(prefix, projects, tmp_path):
    configure(projects / "downstream", tmp_path, CMAKE_PREFIX_PATH=prefix)
    assert re.search(r"Passed: 3 \(100", build(tmp_path, "check-acme"))

    lowering = "--convert-acme-to-tx", "-o", "model.mlir"
    run(tmp_path / "acme-opt", *lowering, input=ROTATION, cwd=tmp_path)
    image = np.arange(30, dtype=np.float32).reshape(2, 5, 3)
    np.save(tmp_path / "x.npy", image)
    run(prefix / "bin/tensor-compile", "model.mlir", "-o", "model.so", cwd=tmp_path, env={})
    for model in "model.mlir", "model.so":
        files = "--input", "x.npy", "--output", f"{model}.npy"
        run(prefix / "bin/tensor-run", model, *files, cwd=tmp_path, env={})
        np.testing.assert_array_equal(np.load(tmp_path / f"{model}.npy"), np.rot90(image, 3))


def test_every_tool_is_installed_and_starts(prefix):
    tools = sorted(folder.name for folder in (ROOT / "tools").glob("tensor-*"))
    assert sorted(path.name for path in (prefix / "bin").iterdir()) == tools
    for tool in tools:
        assert CACHE["CMAKE_PROJECT_VERSION"] in run(prefix / "bin" / tool, "--version", env={})
    assert list(prefix.glob("lib*/TensorOptPlugin.so"))
    assert (prefix / "share/doc/tensor-opt/LICENSE").read_text() == (ROOT / "LICENSE").read_text()


def test_plugin_loads_into_stock_mlir_opt(prefix, tmp_path):
    (plugin,) = prefix.glob("lib*/TensorOptPlugin.so")
    flags = f"--load-dialect-plugin={plugin}", "--pass-pipeline=builtin.module(tx-simplify)"
    program = """func.func @main() -> tensor<3xi8> {
      %y = tx.iota [3] axis 0 : tensor<3xi8>
      return %y : tensor<3xi8>
    }"""
    mlir_opt = Path(CACHE["MLIR_DIR"]).parents[2] / "bin" / "mlir-opt"
    assert "dense<[0, 1, 2]>" in run(mlir_opt, *flags, input=program, cwd=tmp_path, env={})


def test_c_project_uses_the_dialect(prefix, tmp_path):
    source = shutil.copytree(Path(__file__).parent / "c_api", tmp_path / "source")
    shutil.copy(ROOT / "test" / "CAPI" / "dialect-test.c", source)
    configure(source, tmp_path, CMAKE_PREFIX_PATH=prefix)
    build(tmp_path, "dialect-test")
    cases = ROOT / "test" / "cases"
    models = "round_halves_to_even/model.onnx", "tf_invert_permutation_int64/model.pb"
    output = run(tmp_path / "dialect-test", *(cases / model for model in models), env={})
    assert "tx.invert_permutation" in output and "math.roundeven" in output


def test_nothing_refers_to_the_checkout(prefix):
    for path in prefix.rglob("*"):
        assert not path.is_symlink()
        if path.is_dir() or path.suffix == ".a":
            continue
        is_binary = path.read_bytes().startswith(b"\x7fELF")
        text = run("readelf", "--dynamic", path) if is_binary else path.read_text()
        for place in ROOT, BUILD_DIR, prefix.with_name("first"):
            assert f"{place}/" not in text, path


def test_headers_include_only_what_is_installed(prefix):
    folder = prefix / "include"
    texts = [path.read_text() for path in folder.rglob("*") if path.is_file()]
    included = set(re.findall(r'^#?include "(?!mlir|llvm)(.*)"', "\n".join(texts), re.M))
    assert "tensor-opt/Dialect/Tx/IR/Ops.h.inc" in included
    assert [name for name in included if not (folder / name).is_file()] == []


@pytest.mark.parametrize("shared", ["ON", pytest.param("OFF", marks=pytest.mark.long)])
def test_dialect_alone_needs_no_lld(consume, shared):
    folder = consume(["Dialect"], TX_LINK_SHARED_MLIR=shared, **NO_LLD)
    build(folder, "print-module")
    op = "tx.constant dense<7> : tensor<2xi8>"
    assert op in run(folder / "print-module", f"%c = {op}")
    needed = run("readelf", "--dynamic", folder / "print-module")
    assert ("libMLIR" in needed) == (shared == "ON")
    assert "zstd" not in needed


def test_each_component_links_alone(consume):
    folder = consume(LIBRARIES)
    build(folder, "link-components")
    for name in LIBRARIES:
        run(folder / f"link-{name}")


@pytest.mark.parametrize(
    ("component", "settings", "message"),
    [
        ("Compiler", NO_LLD, "Compiler needs lld's libraries"),
        ("Dialekt", {}, "no component Dialekt"),
        ("Dialect", {"VERSION": "99"}, 'compatible with requested version "99"'),
    ],
)
def test_refusal(consume, component, settings, message):
    assert message in consume([component], fails=True, **settings)


def test_other_mlir_is_refused(consume, tmp_path):
    (tmp_path / "MLIRConfig.cmake").write_text(
        "set(LLVM_VERSION_MAJOR 21)\nset(LLVM_VERSION_MINOR 1)\nset(LLVM_PACKAGE_VERSION 21.1.0)\n"
    )
    assert f"{tmp_path} is 21.1.0" in consume(["Dialect"], fails=True, MLIR_DIR=tmp_path)


def test_subdirectory_leaves_the_parent_alone(projects, tmp_path):
    settings = {"SOURCE": ROOT, "COMPONENTS": ";".join(LIBRARIES), "MLIR_DIR": CACHE["MLIR_DIR"]}
    configure(projects / "parent", tmp_path, **settings)
    assert not (tmp_path / "compile_commands.json").exists()
    for part in "docs", "python", "test":
        assert not (tmp_path / "tensor-opt" / part).exists()
    run("cmake", "--install", tmp_path, "--prefix", tmp_path / "prefix")
    assert not (tmp_path / "prefix").exists()

    commands = run("ninja", "-C", tmp_path, "-t", "commands", "print-module").splitlines()
    assert "++20" in next(line for line in commands if line.endswith("print-module.cpp"))
    assert "libTxDialect.a" in commands[-1] and "libMLIR" in commands[-1]


@pytest.mark.long
def test_downstream_example_with_a_subdirectory(projects, tmp_path):
    settings = {"ACME_TENSOR_OPT_SOURCE": ROOT, "MLIR_DIR": CACHE["MLIR_DIR"]}
    configure(projects / "downstream", tmp_path, **settings)
    assert re.search(r"Passed: 3 \(100", build(tmp_path, "check-acme"))

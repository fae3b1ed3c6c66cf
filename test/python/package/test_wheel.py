"""The package as pip installs it, in a new virtual environment outside the checkout."""

import fcntl
import importlib.metadata
import os
import platform
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import BIN_DIR, ROOT, assert_matches

from package.models import GATHER, ROWS, TABLE, gather_onnx

TOOLS = sorted(path.name for path in (ROOT / "tools").glob("tensor-*"))
EXTENSION = "tensor_opt/_core" + sysconfig.get_config_var("EXT_SUFFIX")
RUNTIME = re.compile(r"(ld-linux.*|lib(c|dl|gcc_s|m|pthread|stdc\+\+))\.so[.\d]*")
VERSION = re.search(r"TensorOpt VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
INPUTS = "--input=table.npy", "--input=rows.npy"
PIP = sys.executable, "-m", "pip", "--no-cache-dir"


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def make_once(factory, name, make):
    """A folder that `make` fills, which all of xdist's workers share."""
    base = factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / name
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            make(folder)
    return folder


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    def pack(folder):
        call(sys.executable, ROOT / "scripts" / "pack_wheel.py", BIN_DIR.parent, folder)

    (path,) = make_once(tmp_path_factory, "dist", pack).iterdir()
    return path


def get_site_packages(venv):
    return Path(sysconfig.get_path("platlib", vars={"platbase": venv}))


@pytest.fixture(scope="module", params=["packed", pytest.param("git", marks=pytest.mark.long)])
def venv(request, tmp_path_factory):
    def install(folder):
        call(sys.executable, "-m", "venv", "--without-pip", folder)
        pip_install = *PIP, "--python", folder / "bin" / "python", "install"
        if request.param == "git":
            subprocess.run([*pip_install, "--verbose", f"git+{ROOT.as_uri()}"], check=True)
            return
        # Our own NumPy, so that no index is needed.
        for path in Path(np.__file__).parents[1].glob("numpy*"):
            (get_site_packages(folder) / path.name).symlink_to(path)
        call(*pip_install, "--no-index", request.getfixturevalue("wheel"))

    return make_once(tmp_path_factory, f"{request.param} venv", install)


@pytest.fixture
def env(venv, tmp_path, monkeypatch):
    """All that a command sees: no compiler on the path, and no library path."""
    monkeypatch.chdir(tmp_path)
    onnx.save(gather_onnx(), "gather.onnx")
    np.save("table.npy", TABLE)
    np.save("rows.npy", ROWS)
    return {"PATH": str(venv / "bin"), "HOME": str(tmp_path)}


def get_mapped_libraries(maps):
    return {Path(path) for path in re.findall(r" (/.*\.so[.\d]*)$", maps, re.MULTILINE)}


def test_python_runs_a_model_with_no_other_llvm(venv, env):
    script = """if True:
        import pathlib, numpy as np
        pathlib.Path("before").write_text(open("/proc/self/maps").read())
        import tensor_opt
        model = tensor_opt.compile("gather.onnx")
        np.save("y.npy", model(np.load("table.npy"), np.load("rows.npy")))
        print(open("/proc/self/maps").read())"""
    mapped = get_mapped_libraries(call("python", "-c", script, env=env))
    assert_matches(np.load("y.npy"), TABLE[ROWS])
    assert get_site_packages(venv) / EXTENSION in mapped
    added = mapped - get_mapped_libraries(Path("before").read_text())
    assert [path for path in added if re.search("llvm|mlir", path.name, re.IGNORECASE)] == []


def test_binaries_need_only_the_runtimes(venv):
    extension = get_site_packages(venv) / EXTENSION
    for binary in extension, *(venv / "bin" / tool for tool in TOOLS):
        dynamic = call("readelf", "-d", binary)
        needed = re.findall(r"NEEDED.*\[(.*)\]", dynamic)
        assert needed and all(map(RUNTIME.fullmatch, needed)), (binary, needed)
        assert not re.search("RPATH|RUNPATH", dynamic)
    assert call("nm", "-Dj", "--defined-only", extension).split() == ["PyInit__core"]


def test_tools_import_rewrite_and_run_a_model(env):
    imported = call("tensor-translate", "--import-onnx", "gather.onnx", env=env)
    assert "tx.gather" in imported
    lowered = call("tensor-opt", "--convert-tx-to-linalg", "--cse", input=imported, env=env)
    assert "linalg.generic" in lowered and "tx.gather %" not in lowered
    call("tensor-compile", "gather.onnx", "-o", "gather.so", env=env)
    for model in "gather.onnx", "gather.so":
        call("tensor-run", model, *INPUTS, "--threads=2", f"--output={model}.npy", env=env)
        assert_matches(np.load(f"{model}.npy"), TABLE[ROWS])


def test_tools_have_the_back_ends(env):
    assert ".entry" in call("tensor-compile", "gather.onnx", "--device=cuda", "--emit=ptx", env=env)
    call("tensor-compile", "gather.onnx", "--triple=aarch64-linux-gnu", "-o", "arm.so", env=env)
    assert "AArch64" in call("readelf", "-h", "arm.so")


def test_there_is_one_version(env):
    script = """if True:
        import importlib.metadata, tensor_opt
        print(tensor_opt.__version__, importlib.metadata.version("tensor-opt"))"""
    assert call("python", "-c", script, env=env).split() == [VERSION, VERSION]
    for tool in TOOLS:
        assert call(tool, "--version", env=env).startswith(f"{tool} {VERSION}\n")


@pytest.mark.parametrize("tool", TOOLS)
def test_help_is_that_of_the_separate_tool(env, tool):
    assert call(tool, "--help", env=env) == call(BIN_DIR / tool, "--help")


@pytest.mark.parametrize("tool", TOOLS)
def test_another_tools_option_is_refused(env, tool):
    option = "--import-onnx" if tool == "tensor-run" else "--benchmark"
    done = subprocess.run([tool, option], capture_output=True, text=True, env=env)
    assert done.returncode == 1
    assert f"{tool}: Unknown command line argument '{option}'" in done.stderr


def test_a_tool_is_one_process_with_only_the_runtimes(venv, env):
    os.mkfifo("model.mlir")
    with subprocess.Popen(["tensor-translate", "--import-onnx", "model.mlir"], env=env) as process:
        # This returns once the tool has opened the other end.
        with open("model.mlir", "w"):
            status = Path("/proc", str(process.pid))
            binary = (status / "exe").readlink()
            mapped = get_mapped_libraries((status / "maps").read_text())
            process.terminate()
        assert process.wait() == -signal.SIGTERM
    assert binary == venv / "bin" / "tensor-opt"
    assert mapped and all(RUNTIME.fullmatch(path.name) for path in mapped), mapped


def test_a_link_to_a_tool_works_and_a_lone_copy_says_why_not(venv, env):
    Path("gather.mlir").write_text(GATHER)
    Path("run").symlink_to(venv / "bin" / "tensor-run")
    call("./run", "gather.mlir", *INPUTS, "--output=y.npy", env=env)
    assert_matches(np.load("y.npy"), TABLE[ROWS])

    shutil.copy(venv / "bin" / "tensor-run", ".")
    done = subprocess.run(["./tensor-run"], capture_output=True, text=True, env=env)
    assert done.returncode == 127
    assert f"{Path.cwd()}/tensor-opt: No such file" in done.stderr


def test_installed_files_are_these(venv):
    (package,) = importlib.metadata.distributions(
        name="tensor-opt", path=[str(get_site_packages(venv))]
    )
    names = {str(file) for file in package.files if file.hash}
    info = f"tensor_opt-{VERSION}.dist-info/"
    sources = (ROOT / "python").glob("tensor_opt/**/*.py")
    assert {name for name in names if not name.startswith(info)} == {
        *(str(path.relative_to(ROOT / "python")) for path in sources),
        *(f"../../../bin/{tool}" for tool in TOOLS),
        EXTENSION,
        "tensor_opt/_core.pyi",
        "tensor_opt/py.typed",
    }
    assert package.read_text("licenses/LICENSE") == (ROOT / "LICENSE").read_text()
    assert "Wenzel Jakob" in package.read_text("licenses/third-party/nanobind.txt")


def test_wheel_is_small_and_its_tag_is_true(wheel, tmp_path):
    assert wheel.stat().st_size < 100e6
    promised = re.fullmatch(rf".*-manylinux_2_(\d+)_{platform.machine()}\.whl", wheel.name)[1]
    with zipfile.ZipFile(wheel) as archive:
        assert [name for name in archive.namelist() if "__pycache__" in name] == []
        extension = archive.extract(EXTENSION, tmp_path)
    used = re.findall(r"GLIBC_2\.(\d+)", call("readelf", "-V", extension))
    assert max(map(int, used)) <= int(promised)


def test_sdist_has_every_source(tmp_path):
    script = "import sys, scikit_build_core.build as b; b.build_sdist(sys.argv[1])"
    call(sys.executable, "-c", script, tmp_path, cwd=ROOT)
    with tarfile.open(tmp_path / f"tensor_opt-{VERSION}.tar.gz") as archive:
        packed = {name.partition("/")[2] for name in archive.getnames()}
    listed = call("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    assert packed == {name for name in listed.split("\0") if (ROOT / name).is_file()} | {"PKG-INFO"}


@pytest.mark.parametrize(
    ("chosen", "compiler"), [({}, "Clang 22"), ({"CC": "gcc", "CXX": "g++"}, "GNU")]
)
def test_source_build_picks_a_compiler_and_names_missing_packages(tmp_path, chosen, compiler):
    env = {name: value for name, value in os.environ.items() if name not in ("CC", "CXX")}
    command = *PIP, "wheel", "--no-build-isolation", "--no-deps", ROOT, "--wheel-dir", tmp_path
    done = subprocess.run(
        [*command, "--config-settings=cmake.define.CMAKE_DISABLE_FIND_PACKAGE_MLIR=ON"],
        capture_output=True,
        text=True,
        env=env | chosen,
    )
    assert done.returncode == 1
    assert f"The CXX compiler identification is {compiler}" in done.stderr
    assert re.search("apt install .*libmlir-22-dev", done.stderr)

"""Packs a wheel from a build folder that has built tensor-opt-python and tensor-opt-multicall.

`pip wheel .` gives the same files, but compiles everything anew.
"""

import argparse
import os
import platform
import re
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from scikit_build_core.build import build_wheel

ROOT = Path(__file__).resolve().parents[1]
RUNTIME = re.compile(r"(ld-linux.*|lib(c|dl|gcc_s|m|pthread|rt|stdc\+\+))\.so\.\d+")
# Where each folder of CMake's component `python` goes in the wheel.
PLACES = {
    "tensor_opt": "tensor_opt",
    "bin": "${SKBUILD_SCRIPTS_DIR}",
    "licenses": "${SKBUILD_METADATA_DIR}/licenses",
}


def needs_only_runtimes(binary: Path) -> bool:
    dynamic = subprocess.check_output(["readelf", "-d", binary], text=True)
    return all(map(RUNTIME.fullmatch, re.findall(r"NEEDED.*\[(.*)\]", dynamic)))


def get_tag(binaries: list[Path]) -> str:
    """What needs only this system's runtimes also runs on systems with a later glibc."""
    library, version = platform.libc_ver()
    system = "linux"
    if library == "glibc" and all(map(needs_only_runtimes, binaries)):
        system = "manylinux_{}_{}".format(*version.split("."))
    python = "cp{}{}".format(*sys.version_info)
    return f"{python}-{python}{sys.abiflags}-{system}_{platform.machine()}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("output", type=Path, help="the folder for the wheel")
    arguments = parser.parse_args()
    output = arguments.output.resolve()

    with tempfile.TemporaryDirectory() as stage:
        install = ["cmake", "--install", arguments.build, "--component", "python", "--strip"]
        if subprocess.call([*install, "--prefix", stage], stdout=subprocess.DEVNULL):
            parser.error("build tensor-opt-python and tensor-opt-multicall first")
        extension = Path(stage, "tensor_opt", "_core" + sysconfig.get_config_var("EXT_SUFFIX"))
        if not extension.exists():
            parser.error(f"{arguments.build} has no extension for {sys.executable}")

        os.chdir(ROOT)
        os.environ["SKBUILD_WHEEL_FORCE_INCLUDE"] = ";".join(
            f"{stage}/{folder}={place}" for folder, place in PLACES.items()
        )
        settings: dict[str, list[str] | str] = {
            "wheel.cmake": "false",
            "wheel.platlib": "true",
            "wheel.tags": get_tag([extension, *Path(stage, "bin").iterdir()]),
        }
        print(output / build_wheel(str(output), settings))


if __name__ == "__main__":
    main()

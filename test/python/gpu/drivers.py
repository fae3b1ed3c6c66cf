"""What stands in for GPUs: the double of the CUDA driver, NVIDIA's assembler, and lavapipe."""

import ctypes
import os
import platform
import re
import subprocess
import sysconfig
import zlib
from pathlib import Path

from harness import BIN_DIR

GPUS = ("cuda", "vulkan")
DOUBLE = BIN_DIR.parent / "test" / "cuda-double" / "libcuda.so.1"
PTXAS = Path(sysconfig.get_path("purelib"), "nvidia", "cu13", "bin", "ptxas")
ARCHITECTURES = ("sm_75", "sm_90")


def install():
    """Makes this process and its children find the stand-ins, and no real GPU."""
    os.environ["VK_ICD_FILENAMES"] = f"/usr/share/vulkan/icd.d/lvp_icd.{platform.machine()}.json"
    os.environ["TX_VULKAN_VALIDATE"] = "1"
    os.environ.pop("CUDA_VISIBLE_DEVICES", None)
    folders = [str(DOUBLE.parent), os.environ.get("LD_LIBRARY_PATH")]
    os.environ["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, folders))
    # This process has read its search path already, but finds a loaded library by name.
    if DOUBLE.exists():
        ctypes.CDLL(str(DOUBLE))


def takes(gpu, test, spread):
    """Whether `test` is the one in `spread` that runs on `gpu` without --long."""
    return (zlib.crc32(test.encode()) + GPUS.index(gpu)) % spread == 0


def assemble(path, *options):
    """Requires that ptxas accepts a file for each architecture. Returns the most bytes spilled."""
    spills = [0]
    for architecture in ARCHITECTURES:
        command = [PTXAS, f"-arch={architecture}", "-v", *options, path, "-o", os.devnull]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        spills += map(int, re.findall(r"(\d+) bytes spill", done.stderr))
    return max(spills)

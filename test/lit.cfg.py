# ruff: noqa: F821 (lit provides `config`)
import os
import platform
import shlex
import subprocess
from pathlib import Path

import lit.formats

config.name = "tensor-opt"
config.test_format = lit.formats.ShTest()
config.suffixes = [".c", ".mlir", ".test", ".onnxtxt"]
config.excludes = ["Inputs", "cases", "python", "unit"]
config.test_source_root = os.path.join(config.tx_source_dir, "test")
config.test_exec_root = os.path.join(config.tx_binary_dir, "test")
config.environment["PATH"] = os.pathsep.join(
    [os.path.join(config.tx_binary_dir, "bin"), config.llvm_tools_dir, os.environ["PATH"]]
)

# Stand-ins for GPUs, as in python/gpu/drivers.py.
config.environment["LD_LIBRARY_PATH"] = os.pathsep.join(
    filter(None, [f"{config.test_exec_root}/cuda-double", os.environ.get("LD_LIBRARY_PATH")])
)
config.environment["VK_ICD_FILENAMES"] = (
    f"/usr/share/vulkan/icd.d/lvp_icd.{platform.machine()}.json"
)
config.environment["TX_VULKAN_VALIDATE"] = "1"

venv_python = Path(config.tx_source_dir, ".venv", "bin", "python")
python = str(venv_python) if venv_python.exists() else config.python
config.substitutions.append(("%python", shlex.quote(python)))
config.substitutions.append(("%source", shlex.quote(config.tx_source_dir)))
config.substitutions.append(("%binary", shlex.quote(config.tx_binary_dir)))
llvm_libs = Path(config.llvm_tools_dir).with_name("lib")
config.substitutions.append(("%llvm_libs", shlex.quote(str(llvm_libs))))

if config.tx_has_plugin:
    config.available_features.add("plugin")

for package in "onnx", "tensorflow":
    probe = f"import importlib.util, sys; sys.exit(importlib.util.find_spec('{package}') is None)"
    if subprocess.run([python, "-c", probe], check=False).returncode == 0:
        config.available_features.add(package)

"""The bundle's `__main__`. Python cannot load an extension from a zip file, so this unpacks it."""

import os
import subprocess
import sys
import tempfile
import zipfile

FOLDERS = "python", "scripts", "benchmarks", "test/python", "site-packages"

if __name__ == "__main__":
    if sys.version_info[:2] != (3, 12):
        sys.exit(f"error: the bundle needs Python 3.12, but this is {sys.version.split()[0]}")
    with tempfile.TemporaryDirectory() as root:
        with zipfile.ZipFile(sys.argv[0]) as bundle:
            bundle.extractall(root)
        paths = [*(f"{root}/{folder}" for folder in FOLDERS), os.environ.get("PYTHONPATH", "")]
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
        os.environ["TORCHINDUCTOR_CACHE_DIR"] = f"{root}/inductor"
        sys.exit(subprocess.call([sys.executable, "-uP", "-m", "gpu_check", *sys.argv[1:]]))

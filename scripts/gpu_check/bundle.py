"""Packs gpu-check.pyz in the folder where scripts/gpu-check has put its parts."""

import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LIMIT = 50 << 20
SOURCES = (
    "benchmarks/contest.py",
    "benchmarks/torch_workloads.py",
    "benchmarks/values.py",
    "python/tensor_opt/**/*.py",
    "scripts/gpu_check/*.py",
    "test/cases/*/model.*",
    "test/python/gpu/__init__.py",
    "test/python/gpu/network.py",
    "test/python/gpu/torch_checks.py",
    "test/python/harness.py",
)


def list_members(folder: Path) -> Iterator[tuple[Path, Path | str]]:
    yield Path(__file__).with_name("launcher.py"), "__main__.py"
    yield folder / "_core.so", "python/tensor_opt/_core.so"
    for base, patterns in (ROOT, SOURCES), (folder, ("records/*", "site-packages/**/*")):
        for pattern in patterns:
            for path in sorted(base.glob(pattern)):
                yield path, path.relative_to(base)


def pack(folder: Path) -> None:
    draft, target = folder / "draft.pyz", folder / "gpu-check.pyz"
    with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as bundle:
        for path, name in list_members(folder):
            # The records are compressed already.
            bundle.write(path, name, zipfile.ZIP_STORED if path.parent.name == "records" else None)
    size = draft.stat().st_size
    if size >= LIMIT:
        draft.unlink()
        sys.exit(f"error: the bundle would have {size / 2**20:.1f} MiB, not under {LIMIT >> 20}")
    print(f"{draft.replace(target)}: {size / 2**20:.1f} MiB")


if __name__ == "__main__":
    pack(Path(sys.argv[1]))

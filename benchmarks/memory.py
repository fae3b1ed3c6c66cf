"""Sets up glibc's allocator, and measures the peak memory of calls as Linux counts it."""

import ctypes
import gc
import re
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from contest import Call

LIBC = ctypes.CDLL(None)
# The parameters of `mallopt`.
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_MMAP_MAX = -1, -3, -4
# ONNX Runtime plans its memory in the first call, and allocates that plan in the second.
CALLS = 2


def keep_freed_memory() -> None:
    """Gives the peers without a pool what a caching allocator would: no fresh pages in a call."""
    LIBC.mallopt(M_MMAP_MAX, 0)
    LIBC.mallopt(M_TRIM_THRESHOLD, -1)


def _return_freed_memory() -> None:
    """Goes back to glibc's initial settings, under which a large block is unmapped when freed."""
    LIBC.mallopt(M_MMAP_MAX, 1 << 16)
    LIBC.mallopt(M_MMAP_THRESHOLD, 128 << 10)
    LIBC.mallopt(M_TRIM_THRESHOLD, 128 << 10)
    gc.collect()
    LIBC.malloc_trim(0)


def _read_megabytes(field: str) -> float:
    (kilobytes,) = re.findall(rf"{field}:\s*(\d+) kB", Path("/proc/self/status").read_text())
    return int(kilobytes) * 1024 / 1e6


def measure_peak_megabytes(name: str, call: Call) -> float:
    """How far resident memory rises. A contestant that has a pool must not have filled it yet."""
    _return_freed_memory()
    # Resets the high-water mark.
    Path("/proc/self/clear_refs").write_text("5")
    before = _read_megabytes("VmRSS")
    for _ in range(CALLS):
        result = np.asarray(call()).nbytes / 1e6
        LIBC.malloc_trim(0)
    peak = _read_megabytes("VmHWM") - before
    keep_freed_memory()
    if peak < result / 2 - 1:
        sys.exit(f"error: {name} made a result of {result:.1f} MB in memory that it already held")
    # The kernel counts pages in batches, and so can miss a small result.
    return max(peak, result)


def measure_resident_megabytes(prepare: Callable[[], Call]) -> float:
    """The peak during the calls, with all that `prepare` has left: libraries, code and weights."""
    before = _read_megabytes("VmRSS")
    call = prepare()
    gc.collect()
    LIBC.malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    for _ in range(CALLS + 1):
        call()
    return _read_megabytes("VmHWM") - before

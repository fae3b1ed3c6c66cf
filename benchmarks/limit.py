"""The limit of a workload: a threaded copy of the bytes that it must move."""

import numpy as np
import torch
from contest import Call

CACHE_LINE = 64


def _allocate(size: int) -> torch.Tensor:
    """NumPy asks for huge pages, as our runtime does, but does not align to a cache line."""
    block = np.ones(size + CACHE_LINE, np.uint8)
    return torch.from_numpy(block[-block.ctypes.data % CACHE_LINE :][:size])


def threaded_copy(moved_bytes: float) -> Call:
    """Reads half of the bytes and writes the other half, on PyTorch's threads."""
    source, target = (_allocate(int(moved_bytes) // 8 * 4).view(torch.float32) for _ in range(2))
    return lambda: target.copy_(source)

"""Variations on the workloads: odd sizes, and other layouts, modes and element types.

They show whether a gain holds for programs that nobody tuned for. Each takes a scale, which must
multiply the bytes of its inputs and result, and gives `(function, inputs)` in PyTorch.
"""

from collections.abc import Callable
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch_workloads import Workload
from values import TOLERANCE

LARGE_SCALE = 10


@dataclass
class Variation:
    make: Callable[[int], Workload]
    tolerance: float

    def __call__(self, scale: int, seed: int = 0) -> Workload:
        torch.manual_seed(seed)
        return self.make(scale)


VARIATIONS: dict[str, Variation] = {}


def variation(tolerance: float = TOLERANCE) -> Callable[[Callable[[int], Workload]], None]:
    def register(make: Callable[[int], Workload]) -> None:
        VARIATIONS[make.__name__] = Variation(make, tolerance)

    return register


@variation()
def resize_odd(scale: int) -> Workload:
    return (
        lambda x: F.interpolate(x, (211, 157), mode="bilinear", align_corners=True),
        (torch.randn(scale, 17, 131, 97),),
    )


@variation()
def channels_first_bytes(scale: int) -> Workload:
    return (
        lambda x: x.permute(0, 3, 1, 2).contiguous(),
        (torch.randint(256, (scale, 719, 1279, 3), dtype=torch.uint8),),
    )

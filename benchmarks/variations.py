"""Variations on the workloads: odd sizes, and other layouts, modes and element types.

They show whether a gain holds for programs that nobody tuned for. Each takes a scale, which must
multiply the bytes of its inputs and result, and gives `(function, inputs)` in PyTorch.
"""

from collections.abc import Callable
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch_workloads import Workload, smooth_flow
from torchvision import ops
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
def resize_odd_corners(scale: int) -> Workload:
    return (
        lambda x: F.interpolate(x, (211, 157), mode="bilinear", align_corners=True),
        (torch.randn(scale, 37, 131, 97),),
    )


@variation()
def resize_cubic_interleaved(scale: int) -> Workload:
    def run(x: torch.Tensor) -> torch.Tensor:
        resized = F.interpolate(x.permute(0, 3, 1, 2), (333, 517), mode="bicubic")
        return resized.permute(0, 2, 3, 1).contiguous()

    return run, (torch.rand(2 * scale, 481, 643, 3),)


@variation(tolerance=2**-10)
def resize_volume_half(scale: int) -> Workload:
    return (
        lambda x: F.interpolate(x, (45, 71, 83), mode="trilinear"),
        (torch.rand(scale, 5, 29, 53, 47).half(),),
    )


@variation()
def warp_cubic_border(scale: int) -> Workload:
    batch = 2 * scale
    identity = F.affine_grid(torch.eye(2, 3).expand(batch, 2, 3), [batch, 1, 187, 251], True)
    grid = identity + smooth_flow(batch, 187, 251, 0.1).permute(0, 2, 3, 1)
    return (
        lambda x, grid: F.grid_sample(x, grid, "bicubic", "border", align_corners=True),
        (torch.rand(batch, 5, 203, 277), grid.contiguous()),
    )


@variation()
def roi_align_adaptive(scale: int) -> Workload:
    count = 91 * scale
    image = torch.randint(scale, (count, 1)).float()
    corner = torch.rand(count, 2) * torch.tensor([700.0, 500.0])
    rois = torch.cat([image, corner, corner + 30 + torch.rand(count, 2) * 300], 1)
    return (
        lambda x, rois: ops.roi_align(x, rois, (9, 5), 0.0625),
        (torch.randn(scale, 100, 51, 67), rois),
    )


@variation()
def center_crop_bytes(scale: int) -> Workload:
    """Interleaved frames to a classifier's input."""

    def run(frames: torch.Tensor) -> torch.Tensor:
        x = frames.permute(0, 3, 1, 2).float()
        x = F.interpolate(x, (256, 341), mode="bilinear", antialias=True)
        return ((x[:, :, 16:240, 58:282] / 255 - 0.45) / 0.225).contiguous()

    return run, (torch.randint(256, (3 * scale, 599, 799, 3), dtype=torch.uint8),)


@variation()
def pixel_shuffle_shorts(scale: int) -> Workload:
    return (
        lambda x: F.pixel_shuffle(x, 3),
        (torch.randint(-999, 999, (scale, 27, 271, 353), dtype=torch.int16),),
    )


@variation()
def reflect_flip_doubles(scale: int) -> Workload:
    return (
        lambda x: F.pad(x.flip(3), (5, 7, 3, 2), mode="reflect"),
        (torch.randn(scale, 7, 301, 419, dtype=torch.float64),),
    )


@variation()
def segmentation_labels(scale: int) -> Workload:
    return (
        lambda x: F.interpolate(x, (375, 501), mode="bilinear").argmax(1),
        (torch.rand(scale, 21, 47, 63),),
    )


@variation()
def best_boxes(scale: int) -> Workload:
    def run(scores: torch.Tensor, boxes: torch.Tensor) -> torch.Tensor:
        best = scores.amax(2).topk(300, 1).indices
        return boxes.gather(1, best.unsqueeze(2).expand(-1, -1, 4))

    batch, count, classes = 2 * scale, 8401, 37
    # Distinct scores, since PyTorch breaks ties in no stated order.
    scores = torch.stack([torch.randperm(count * classes).float() for _ in range(batch)])
    return run, (scores.view(batch, count, classes), torch.rand(batch, count, 4))

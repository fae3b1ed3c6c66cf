"""Benchmark workloads written in PyTorch. `WORKLOADS[name]()` gives `(function, inputs)`."""

from collections.abc import Callable

import torch
import torch.nn.functional as F

Workload = tuple[Callable[..., torch.Tensor], tuple[torch.Tensor, ...]]
WORKLOADS: dict[str, Callable[[], Workload]] = {}


def workload(make: Callable[[], Workload]) -> Callable[[], Workload]:
    def seeded() -> Workload:
        torch.manual_seed(0)
        return make()

    WORKLOADS[make.__name__] = seeded
    return seeded


def smooth_flow(batch: int, height: int, width: int, amplitude: float) -> torch.Tensor:
    coarse = torch.randn(batch, 2, 6, 6) * amplitude
    return F.interpolate(coarse, (height, width), mode="bicubic")


@workload
def resize_linear() -> Workload:
    return (
        lambda x: F.interpolate(x, (150, 204), mode="bilinear"),
        (torch.randn(1, 128, 100, 136),),
    )


@workload
def grid_sample() -> Workload:
    identity = F.affine_grid(torch.eye(2, 3).expand(4, 2, 3), [4, 1, 128, 128], False)
    grid = identity + smooth_flow(4, 128, 128, 0.08).permute(0, 2, 3, 1)
    return (
        lambda x, grid: F.grid_sample(x, grid, align_corners=False),
        (torch.randn(4, 32, 128, 128), grid.contiguous()),
    )


@workload
def letterbox() -> Workload:
    """A 1080p BGR frame to a normalized, padded RGB network input."""
    mean = torch.tensor([0.485, 0.456, 0.406]).view(1, 3, 1, 1)
    std = torch.tensor([0.229, 0.224, 0.225]).view(1, 3, 1, 1)

    def run(frame: torch.Tensor) -> torch.Tensor:
        x = frame.flip(2).permute(2, 0, 1).unsqueeze(0).float() / 255
        x = F.interpolate(x, (378, 672), mode="bilinear")
        return F.pad((x - mean) / std, (0, 0, 147, 147), value=0.45).contiguous()

    return run, (torch.randint(256, (1080, 1920, 3), dtype=torch.uint8),)


@workload
def yolo_focus() -> Workload:
    def run(x: torch.Tensor) -> torch.Tensor:
        corners = x[..., ::2, ::2], x[..., 1::2, ::2], x[..., ::2, 1::2], x[..., 1::2, 1::2]
        return torch.cat(corners, 1)

    return run, (torch.rand(2, 3, 640, 640),)

"""The PyTorch workloads, with as many times their batch as it takes to fill a GPU."""

import math
from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch_workloads import READ_FRACTION, WORKLOADS, Workload

# Several times the L2 cache of any GPU.
BYTES_TO_MOVE = 400e6
# The work of nms is quadratic, and cuDNN samples at most 65535 images.
MOST_COPIES = {"nms": 1, "raft_lookup": 22}


def _letterbox_of_batch(seed: int) -> Workload:
    """The benchmark's own takes a single frame."""
    mean = torch.tensor([0.485, 0.456, 0.406]).view(1, 3, 1, 1)
    std = torch.tensor([0.229, 0.224, 0.225]).view(1, 3, 1, 1)

    def run(frames: torch.Tensor) -> torch.Tensor:
        x = frames.flip(3).permute(0, 3, 1, 2).float() / 255
        x = F.interpolate(x, (378, 672), mode="bilinear")
        return F.pad((x - mean) / std, (0, 0, 147, 147), value=0.45).contiguous()

    return run, (WORKLOADS["letterbox"](seed)[1][0].unsqueeze(0),)


def get_maker(name: str) -> Callable[[int], Workload]:
    return _letterbox_of_batch if name == "letterbox" else WORKLOADS[name]


def count_bytes(name: str, inputs: tuple[torch.Tensor, ...], result: torch.Tensor) -> float:
    """What a perfect kernel must read and write."""
    return READ_FRACTION.get(name, 1) * sum(x.nbytes for x in inputs) + result.nbytes


def count_copies(name: str) -> int:
    function, inputs = get_maker(name)(0)
    wanted = math.ceil(BYTES_TO_MOVE / count_bytes(name, inputs, function(*inputs)))
    return min(wanted, MOST_COPIES.get(name, wanted))


def enlarge(name: str, copies: int) -> Workload:
    """Each copy has data of its own, to which its indices point."""
    parts = [get_maker(name)(seed) for seed in range(copies)]
    for number, (_, inputs) in enumerate(parts):
        if name == "roi_align":
            inputs[1][:, 0] = number
        elif name == "gather_rows":
            inputs[1].add_(number * len(inputs[0]))
    return parts[0][0], tuple(map(torch.cat, zip(*(inputs for _, inputs in parts), strict=True)))

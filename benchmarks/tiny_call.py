"""Races a call on tiny inputs against one of eager PyTorch's cheapest ops."""

import timeit
from functools import partial

import tensor_opt
import torch
import torch_peers
from results import TinyCallRow
from timing import Settings, race

# One call is too short to time alone.
CALLS = 100


def race_tiny_call(name: str, settings: Settings) -> TinyCallRow:
    tensors = torch.rand(2, 3), torch.rand(2, 3)
    model = tensor_opt.compile(torch_peers.export((torch.add, tensors)), threads=settings.threads)
    torch.testing.assert_close(torch.from_numpy(model(*tensors)), torch.add(*tensors))
    calls = {
        "eager": partial(torch.add, *tensors),
        "NumPy arrays": partial(model, *(x.numpy() for x in tensors)),
        "PyTorch tensors": partial(model, *tensors),
    }
    times = race({k: partial(timeit.Timer(f).timeit, CALLS) for k, f in calls.items()}, settings)
    microseconds = {kind: 1000 * ms / CALLS for kind, ms in times.items()}
    return TinyCallRow(name, microseconds.pop("eager"), microseconds)

"""Makes Dynamo put torchvision's nms in the graphs that it hands to our backend.

Dynamo ends a graph at an op whose size depends on data, and a backend is called too late to ask
otherwise. Its global switch would change what other backends get, and exposes torchvision's claim
that nms keeps at least two boxes. So nms gets a shape rule that differs only while we are the
backend.
"""

import importlib

import torch
from torch._dynamo import symbolic_convert
from torch._library import fake_impl, simple_registry
from torch._library.utils import Kernel


def capture_nms(backend_name: str) -> None:
    try:
        importlib.import_module("torchvision")
    except (ImportError, RuntimeError):
        # Then the user's program cannot call it either.
        return
    rules = simple_registry.singleton.find("torchvision::nms").fake_impl.kernels
    original = rules[-1]

    def fake_nms(boxes: torch.Tensor, scores: torch.Tensor, threshold: float) -> torch.Tensor:
        tracer = getattr(symbolic_convert.tls, "current_tx", None)
        if tracer is None or getattr(tracer.output.compiler_fn, "__name__", "") != backend_name:
            return original(boxes, scores, threshold)  # type: ignore[no-any-return]
        count = fake_impl.allocate_size(torch.library.get_ctx()._shape_env)  # type: ignore[no-untyped-call]
        return boxes.new_empty(count, dtype=torch.int64)

    # The last rule counts. `register_fake` would accept one from torchvision alone.
    rules.append(Kernel(fake_nms, __name__))

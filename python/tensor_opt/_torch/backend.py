"""The `torch.compile` backend, which PyTorch finds by its entry point."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import fx
from torch._dynamo.backends.common import aot_autograd
from torch._export.utils import _special_op_to_preserve_cia
from torch._functorch._aot_autograd.utils import make_boxed_func
from torch.autograd import forward_ad
from torch.export.exported_program import _override_composite_implicit_decomp
from torch.utils._python_dispatch import _disable_current_modes
from torch.utils._pytree import tree_leaves

from tensor_opt._errors import Error
from tensor_opt._torch.capture import capture_nms
from tensor_opt._torch.nodes import op_name
from tensor_opt._torch.outline import log, outline
from tensor_opt._torch.prepare import SUPPORTED_OPS

capture_nms("tensor_opt")

# Tracing would turn each of these into dozens of ops.
KEPT_WHOLE = {
    getattr(torch.ops.aten, name.removeprefix("aten.")).vec: _special_op_to_preserve_cia
    for name in SUPPORTED_OPS
    if "upsample_" in name
}


def backend(module: fx.GraphModule, inputs: Sequence[Any], **options: object) -> Callable[..., Any]:
    if options:
        raise Error(f"the tensor_opt backend takes no mode or options, but got {options}")
    if _needs_gradients(module):
        log.info("leaving a graph to PyTorch: it needs gradients")
        return module.forward
    with _override_composite_implicit_decomp(KEPT_WHOLE):
        compiled = aot_autograd(fw_compiler=_compile)(module, inputs)

    def run(*arguments: object) -> Any:
        # Dynamo neither sees nor guards the tangents of forward-mode differentiation.
        may_have_tangents = forward_ad._current_level >= 0
        return (module.forward if may_have_tangents else compiled)(*arguments)

    return run


def _needs_gradients(module: fx.GraphModule) -> bool:
    """Whether a computed tensor has tangents or a history. A parameter under `no_grad` has none."""
    if any(op_name(node.target).endswith("._enter_dual_level") for node in module.graph.nodes):
        return True
    computed = (node for node in module.graph.nodes if node.op.startswith("call_"))
    values = tree_leaves([node.meta.get("example_value") for node in computed])
    return any(isinstance(value, torch.Tensor) and value.grad_fn is not None for value in values)


def _compile(module: fx.GraphModule, inputs: Sequence[Any]) -> Callable[..., Any]:
    # PyTorch calls this with fake tensors switched on, but a graph's constants are real.
    with _disable_current_modes():
        return make_boxed_func(outline(module).forward)

"""Races one layer against oneDNN, called as Inductor calls it: with packed weights and the ReLU."""

from functools import partial

import tensor_opt
import torch
from contest import OURS, Call
from layers import LAYERS, Layer
from results import LayerRow
from timing import Settings, race

ONEDNN = "oneDNN"
# Of the largest result, for sums of a few thousand terms in another order.
TOLERANCE = 1e-5


class ChannelsLast(torch.nn.Module):
    def __init__(self, layer: Layer) -> None:
        super().__init__()
        channels, pixel_axes = layer.shape[-1], len(layer.shape) - 2
        self.inner: torch.nn.Module = torch.nn.Linear(channels, layer.outputs)
        if pixel_axes:
            steps = layer.stride, layer.padding, layer.dilation, layer.groups
            convolution = getattr(torch.nn, f"Conv{pixel_axes}d")
            self.inner = convolution(channels, layer.outputs, layer.window, *steps)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.relu(self.inner(x.movedim(-1, 1))).movedim(1, -1)


def _bind_onednn(layer: Layer, module: ChannelsLast, x: torch.Tensor) -> Call:
    """The result has the channels on axis 1, though they are last in memory."""
    ops, (weight, bias) = torch.ops.mkldnn, module.parameters()
    relu: tuple[object, ...] = "relu", [], ""
    if x.dim() == 2:
        packed = ops._reorder_linear_weight(weight, len(x))
        return partial(ops._linear_pointwise.default, x, packed, bias, *relu)
    x = x.movedim(-1, 1)
    steps = [[step] * (x.dim() - 2) for step in (layer.padding, layer.stride, layer.dilation)]
    packed = ops._reorder_convolution_weight(weight, *steps, layer.groups, list(x.shape))
    return partial(ops._convolution_pointwise.default, x, packed, bias, *steps, layer.groups, *relu)


def race_layer(name: str, settings: Settings) -> LayerRow:
    layer = LAYERS[name]
    torch.manual_seed(0)
    module, x = ChannelsLast(layer), torch.randn(layer.shape)
    ours = tensor_opt.compile(torch.export.export(module, (x,)), threads=settings.threads)
    calls: dict[str, Call] = {
        OURS: partial(ours, x.numpy()),
        ONEDNN: _bind_onednn(layer, module, x),
    }

    expected = calls[ONEDNN]().movedim(1, -1)
    error = float((torch.from_numpy(calls[OURS]()) - expected).abs().max() / expected.max())
    if not error <= TOLERANCE:
        raise AssertionError(f"{name} differs from {ONEDNN} by {error:.1g} of the largest value")
    times = race(calls, settings)
    terms = next(module.parameters())[0].numel()
    return LayerRow(name, times[OURS], times[ONEDNN], 2 * terms * expected.numel(), error)

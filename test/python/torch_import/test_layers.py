"""What OpInfo leaves out of the layers: dynamic and empty sizes, siblings and refusals."""

import math

import pytest
import tensor_opt
import torch
import torch.nn.functional as F
from hypothesis import strategies as st
from tensor_opt import Error
from torch.export import Dim
from torchvision.ops import deform_conv2d

from torch_import.program import export

aten = torch.ops.aten
ANY = Dim.DYNAMIC
both_forms = pytest.mark.parametrize(
    "decompose", [False, pytest.param(True, marks=pytest.mark.long)]
)


def quarters(*shape):
    """Their products and sums are exact, and they often tie."""
    return torch.randint(-12, 13, shape) / 4


def check_any_size(compiled, sweep, function, least, **options):
    """For images of four channels, with at least `least` pixels each way."""
    program = compiled(
        function, quarters(2, 4, 13, 14), dynamic=[{0: ANY, 2: ANY, 3: ANY}], **options
    )

    @sweep(12)
    def _(draw):
        batch, pixels = draw(st.sampled_from([2, 1, 0])), st.integers(least, 16)
        program.check(quarters(batch, 4, draw(pixels), draw(pixels)), op_class="aten")


@both_forms
def test_convolutions(compiled, sweep, decompose):
    w, bias = quarters(4, 2, 3, 2), quarters(4)

    def run(x):
        return (
            F.conv2d(x, w, bias, (2, 1), (1, 2), (1, 2), groups=2),
            F.conv2d(x[:, :2], w, padding="same"),
            F.conv2d(x, w[:, :1], stride=2, groups=4),
            F.conv_transpose2d(x, w, bias, (2, 3), (3, 0), (1, 2), groups=2),
            F.conv1d(x[..., 0], w[..., 0], padding=1, groups=2),
        )

    check_any_size(compiled, sweep, run, 5, decompose=decompose)


def test_deformable_convolution(compiled):
    def run(x, offsets, mask, w, bias):
        options = {"stride": (2, 1), "padding": (1, 0), "dilation": (1, 2)}
        return (
            deform_conv2d(x, offsets, w, bias, mask=mask, **options),
            deform_conv2d(x[:, :2], offsets[:, :12], w, **options),
        )

    shapes = (2, 4, 5, 6), (2, 24, 3, 4), (2, 12, 3, 4), (6, 2, 3, 2), (6,)
    compiled(run, *(quarters(*shape) for shape in shapes)).check(op_class="aten")


@both_forms
def test_pools(compiled, sweep, decompose):
    def run(x):
        return (
            F.max_pool2d(x, 3, 2, 1, ceil_mode=True, return_indices=True),
            F.max_pool2d(x, (2, 3), dilation=(2, 1)),
            F.avg_pool2d(x, 3, 2, 1, ceil_mode=True),
            F.avg_pool2d(x, (2, 3), 2, (0, 1), ceil_mode=True, count_include_pad=False),
            F.avg_pool2d(x, 2, divisor_override=3),
            F.adaptive_avg_pool2d(x, 1),
        )

    check_any_size(compiled, sweep, run, 7, decompose=decompose)


def test_adaptive_pools(compiled, sweep):
    def run(x):
        return F.adaptive_max_pool2d(x, (3, 5), return_indices=True), F.adaptive_avg_pool2d(x, 3)

    check_any_size(compiled, sweep, run, 2)
    compiled(run, quarters(1, 2, 6, 15)).check(op_class="aten")


@both_forms
def test_norms(compiled, sweep, decompose):
    scale, bias, mean, variance = torch.rand(4, 4) + 0.5

    def run(x):
        last = x.permute(0, 2, 3, 1)
        return (
            F.batch_norm(x, mean, variance, scale, bias),
            F.instance_norm(x, mean, variance, use_input_stats=False),
            F.group_norm(x, 2, scale, bias),
            F.layer_norm(last, [4], scale, bias, 0.1),
            F.rms_norm(last, [4], scale),
        )

    check_any_size(compiled, sweep, run, 2, decompose=decompose)


@both_forms
def test_attention(compiled, decompose):
    def run(q, k, mask):
        attend, shared = F.scaled_dot_product_attention, k[:, :2]
        return (
            attend(q, k, k.flip(3), mask),
            attend(q, k, k, mask.float().log(), scale=0.3),
            attend(q, shared, shared, is_causal=True, enable_gqa=True),
            torch.einsum("bhqd,bhkd->bkqh", q, k),
        )

    def draw(rows, columns):
        mask = torch.rand(rows, columns) < 0.7
        mask[0] = False
        return quarters(2, 4, rows, 3), quarters(2, 4, columns, 3), mask

    dynamic = [{2: ANY}, {2: ANY}, [ANY, ANY]]
    program = compiled(run, *draw(5, 6), dynamic=dynamic, decompose=decompose)
    for sizes in (4, 9), (7, 2), (1, 1):
        program.check(*draw(*sizes), op_class="aten")


def test_transformer_layer(compiled):
    layer = torch.nn.TransformerEncoderLayer(8, 2, 16, batch_first=True).eval()
    padding = torch.tensor([[False, False, True], [False] * 3])
    layer.requires_grad_(False)
    compiled(lambda x: layer(x, src_key_padding_mask=padding), torch.rand(2, 3, 8)).check(
        op_class="aten"
    )


def test_sibling_layers(compiled):
    """Those that no OpInfo reaches as it is exported."""

    def run(x, v):
        return (
            aten.native_group_norm(x, v, None, 2, 4, 15, 2, 0.1),
            aten._native_batch_norm_legit(x, v, v, True, 0.1, 0.1),
            aten._native_batch_norm_legit_no_training(x, v, None, v, v, 0.1, 0.1),
            aten.convolution(x, x.transpose(0, 1), None, [2], [1], [1], True, [1], 1),
            aten._trilinear(x[0, :, 0], x[1], x[0, 0, 0], [1], [], [0, 1], [2]),
            aten.max_pool1d(x[0], [2]),
            aten.max_pool1d_with_indices(x[0], [2]),
            aten.max_pool3d(x, [2, 1, 2]),
            aten.max_pool3d_with_indices(x, [2]),
            torch.einsum("...ii,ij,j,k", x[..., :3], x[0, 0, :, :1], v, v[:0]),
        )

    compiled(run, quarters(2, 4, 3, 5), torch.rand(4)).check(op_class="aten")


def test_causal_attention_hides_an_infinite_key(compiled):
    q, k, v = quarters(1, 2, 3, 4), quarters(1, 2, 5, 4), quarters(1, 2, 5, 4)
    k[:, :, 4] = math.inf
    program = compiled(lambda *x: F.scaled_dot_product_attention(*x, is_causal=True), q, k, v)
    program.check(op_class="aten")


def test_maxima_that_are_not_finite(compiled):
    x = torch.tensor([[[-math.inf, -math.inf, 1, math.nan, math.inf, 2, math.inf]]])
    compiled(lambda x: F.max_pool1d(x, 2, 1, 1, return_indices=True), x).check()
    compiled(lambda x: F.adaptive_max_pool1d(x, 5, return_indices=True), x).check()


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x, v: F.batch_norm(x, v, v, training=True), "batch_norm.default with training"),
        (lambda x, v: F.instance_norm(x, v, v), "instance_norm.default with training"),
        (lambda x, v: F.scaled_dot_product_attention(x, x, x, dropout_p=0.5), "with dropout"),
        (lambda x, v: F.conv2d(x.long(), x.long()), "conv2d.default with integers: node 'conv2d'"),
    ],
)
def test_refusal(function, message):
    program = export(function, torch.rand(2, 3, 4, 4), torch.rand(3))
    with pytest.raises(Error, match=message):
        tensor_opt.compile(program, "interpreter")


def test_an_image_that_is_too_small(compiled):
    w = quarters(1, 1, 2)
    program = compiled(lambda x: F.conv1d(x, w), quarters(1, 1, 5), dynamic=[{2: Dim.AUTO}])
    for model in program.models:
        with pytest.raises(Error, match=r"at least|does not fit"):
            model(quarters(1, 1, 1))

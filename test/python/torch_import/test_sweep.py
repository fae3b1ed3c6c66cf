"""Hypothesis compares programs of dynamic sizes with eager PyTorch."""

import math

import pytest
import tensor_opt
import torch
import torch.nn.functional as F
from hypothesis import assume
from hypothesis import strategies as st
from tensor_opt import Error
from torch.export import Dim
from torchvision import ops

from torch_import.program import Compiled, assert_same, assert_within_levels, export

ANY = Dim.DYNAMIC
SPECIALS = [0.0, -0.0, 0.1, 0.5, 1.0, -1.0, 2.5, -3.0, 7.0, 1e30, math.inf, -math.inf, math.nan]


def sizes(draw, rank, low=2, high=9):
    return [draw(st.integers(low, high)) for _ in range(rank)]


def distinct(*shape):
    """No two elements are equal, so that a misplaced one shows."""
    count = math.prod(shape)
    return torch.randperm(count).view(shape) / max(count, 1)


def all_dynamic(*tensors):
    return [[ANY] * tensor.dim() for tensor in tensors]


def check_or_fail(program, *inputs, op_class="exact"):
    """What eager PyTorch refuses must be an error."""
    try:
        program.function(*inputs)
    except (RuntimeError, IndexError):
        for model in program.models:
            with pytest.raises(Error):
                model(*inputs)
    else:
        program.check(*inputs, op_class=op_class)


@pytest.mark.parametrize("decompose", [False, True])
def test_layouts(compiled, sweep, decompose):
    def layouts(x):
        n, h, w = x.shape
        return (
            x.flatten(1).unflatten(1, (w, -1)).movedim(0, -1),
            x.transpose(0, 2).reshape(-1, n).t(),
            x[:, 1:, ::2].flip(0, 2),
            x[-1, :-1].unsqueeze(1).expand(-1, 2, -1).repeat(2, 1, 1),
            torch.roll(x, (h // 2, -3), (1, 2)).tril(1),
            torch.cat([x, x.narrow(1, 1, h - 1).double()], 1),
            torch.stack(
                torch.meshgrid(torch.arange(h), torch.arange(w - 1, -1, -1), indexing="xy")
            ),
            F.pad(x, (1, w - 1), mode="reflect"),
            F.pad(x, (w, -1, 1, 2), value=0.5),
            F.pad(x, (2, 1), mode="circular"),
            x.slice_scatter(x[:, :1] * 2, 1, h - 1).select_scatter(x[0] + 1, 0, -1),
            x.new_full((h + w, 2), n),
            x.as_strided((n, w), (h * w, 1), 0),
        )

    x = distinct(4, 5, 6)
    program = compiled(layouts, x, dynamic=all_dynamic(x), decompose=decompose)

    @sweep(25)
    def _(draw):
        program.check(distinct(*sizes(draw, 3, low=3)))


def test_empty_and_unit_axes(compiled, sweep):
    def run(x, y):
        z = torch.cat([x, y]) * 2
        return z.sum(0), z.flip(0).cumsum(0), z[z > 3], z.t().flatten(), z.sort(0)[0]

    dynamic = [{0: Dim("n"), 1: Dim("w")}, {0: Dim("m"), 1: Dim("w")}]
    inputs = torch.ones(3, 5, dtype=torch.int32), torch.ones(4, 5, dtype=torch.int32)
    program = compiled(run, *inputs, dynamic=dynamic)

    @sweep(30)
    def _(draw):
        n, m, w = sizes(draw, 3, low=0, high=3)
        program.check(*(torch.randint(-5, 6, (k, w), dtype=torch.int32) for k in (n, m)))


def test_diagonals_windows_and_variances(compiled, sweep):
    def run(x):
        diagonals = [x.diagonal(offset, 2, 0) for offset in (0, 2, -1, -9)]
        return diagonals, x.unfold(1, 2, 3), torch.var_mean(x + 100, (0, 1)), x.std(-1, False)

    x = distinct(4, 5, 6)
    program = compiled(run, x, dynamic=[[Dim.AUTO, Dim.AUTO, None]])

    @sweep(15)
    def _(draw):
        program.check(distinct(*sizes(draw, 2, low=5), 6), op_class="aten")


def test_slices_at_run_time(compiled, sweep):
    def cut(x, bounds):
        start, end, index = bounds.tolist()
        return x[start:end], x[:, start:end:2], x.select(0, index)

    x = distinct(5, 6)
    program = compiled(cut, x, torch.tensor([1, 3, 0]), dynamic=[[ANY, ANY], None])

    @sweep(80)
    def _(draw):
        bounds = [draw(st.integers(-7, 7) | st.sampled_from([2**62, -(2**62)])) for _ in range(2)]
        bounds.append(draw(st.integers(-4, 4)))
        check_or_fail(program, distinct(*sizes(draw, 2, high=5)), torch.tensor(bounds))


def test_size_arithmetic(compiled, sweep):
    def compute(x):
        h, w = x.shape
        ratio = h / w
        integers = h + w, h - w, h * w, (h - 7) // w, (h - 7) % w, -h, h**2, abs(h - w), x.numel()
        rounded = math.floor(ratio * 3), math.ceil(ratio), math.trunc(-ratio), round(ratio * 2)
        extremes = torch.sym_max(h, w), torch.sym_min(h, 5), torch.sym_ite(h > w, h, 3 * w)
        tests = h == w, h != w, (h <= w) | (h >= 7), (h < 5) & (w > 3), torch.sym_not(h < w)
        floats = ratio, torch.sym_float(h) * 0.1, torch.sym_sqrt(h), torch.sym_sum([h, w, h])
        return integers, rounded, extremes, tests, floats, x * ratio

    x = distinct(4, 6)
    program = compiled(compute, x, dynamic=all_dynamic(x))

    @sweep(40)
    def _(draw):
        program.check(distinct(*sizes(draw, 2, high=12)))


MODES = [
    *((mode, rank, {}) for mode in ("nearest", "nearest-exact", "area") for rank in (1, 2, 3)),
    *(
        (mode, rank, {"align_corners": align, **more})
        for align in (False, True)
        for mode, rank, more in [
            ("linear", 1, {}),
            ("bilinear", 2, {}),
            ("trilinear", 3, {}),
            ("bicubic", 2, {}),
            ("bilinear", 2, {"antialias": True}),
            ("bicubic", 2, {"antialias": True}),
        ]
    ),
]


@pytest.mark.parametrize(("mode", "rank", "options"), MODES, ids=str)
def test_interpolate(compiled, sweep, mode, rank, options):
    def resize(x, like):
        targets = {"size": like.shape}, {"scale_factor": (1.3, 2.1, 0.7)[-rank:]}
        if (mode, rank) == ("area", 1):
            # Export fixes the output size of this op.
            targets = [{"size": 5}]
        return [F.interpolate(x, mode=mode, **target, **options) for target in targets]

    x, like = distinct(1, 2, *(7, 8, 9)[:rank]), torch.empty((4, 5, 6)[:rank])
    program = compiled(resize, x, like, dynamic=[[None, None] + [ANY] * rank, [ANY] * rank])

    @sweep(15)
    def _(draw):
        image = distinct(1, 2, *sizes(draw, rank, low=3, high=12))
        like = torch.empty(sizes(draw, rank, high=20))
        program.check(image, like, op_class="exact" if "nearest" in mode else "blend")


@pytest.mark.parametrize("channels_last", [False, True])
def test_nearest_ignores_a_scale_where_pytorch_does(compiled, channels_last):
    """An axis of 3 stays or doubles, and only the smaller output takes the other kernel."""

    def resize(*images):
        return [F.interpolate(x, scale_factor=(s, 1.0)) for x in images for s in (1.3, 2.3)]

    layout = torch.channels_last if channels_last else torch.contiguous_format
    images = [distinct(1, 4, 3, w).contiguous(memory_format=layout) for w in (122, 126)]
    compiled(resize, *images).check()


@pytest.mark.parametrize("antialias", [False, True])
@pytest.mark.parametrize(("mode", "levels"), [("bilinear", 1), ("bicubic", 2)])
def test_interpolate_uint8(compiled, sweep, mode, levels, antialias):
    def resize(x, like):
        return F.interpolate(x, like.shape, mode=mode, antialias=antialias)

    x, like = torch.zeros(1, 3, 8, 9, dtype=torch.uint8), torch.empty(4, 5)
    program = compiled(resize, x, like, dynamic=[[None, None, ANY, ANY], [ANY, ANY]])

    @sweep(15)
    def _(draw):
        image = torch.randint(256, (1, 3, *sizes(draw, 2, high=24)), dtype=torch.uint8)
        like = torch.empty(sizes(draw, 2, high=24))
        for model in program.models:
            assert_within_levels(model(image, like), resize(image, like), levels)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_16_bit_images_are_sampled_in_float32(device, dtype):
    def sample(x, grid):
        return F.interpolate(x, (7, 3), mode="bilinear"), F.grid_sample(x, grid, align_corners=True)

    inputs = distinct(1, 2, 4, 5).to(dtype), torch.rand(1, 3, 3, 2).to(dtype)
    expected = [y.to(dtype) for y in sample(*(x.float() for x in inputs))]
    assert_same(tensor_opt.compile(export(sample, *inputs), device)(*inputs), expected, "blend")


@pytest.mark.parametrize("rank", [2, 3])
@pytest.mark.parametrize("align", [False, True])
def test_affine_warp(compiled, sweep, rank, align):
    def warp(x, theta):
        grid = F.affine_grid(theta, [2, 2, *(7, 1, 4)[:rank]], align_corners=align)
        return grid, F.grid_sample(x, grid, padding_mode="reflection", align_corners=align)

    def make(extent):
        return distinct(2, 2, *extent), torch.rand(2, rank, rank + 1)

    program = compiled(warp, *make((4, 5, 6)[:rank]), dynamic=[[None, None] + [ANY] * rank, None])

    @sweep(10)
    def _(draw):
        program.check(*make(sizes(draw, rank)), op_class="blend")


def test_detection(compiled, sweep):
    def detect(image, boxes, scores):
        chosen = torch.where(scores > 0.3)[0]
        kept = chosen[ops.nms(boxes[chosen], scores[chosen], 0.2)]
        rois = F.pad(boxes[kept], (1, 0))
        pooled = [ops.roi_align(image, rois, (2, 3), 0.5, *how) for how in [(2, True), (-1, False)]]
        return kept, pooled, scores[chosen].topk(torch.sym_min(3, chosen.shape[0]))[0]

    def make(count, height, width):
        corners = torch.randint(12, (count, 2)).float()
        boxes = torch.cat([corners, corners + torch.randint(7, (count, 2))], 1)
        return distinct(1, 2, height, width), boxes, distinct(count)

    count = Dim("count")
    program = compiled(detect, *make(9, 7, 8), dynamic=[{2: ANY, 3: ANY}, {0: count}, {0: count}])

    @sweep(30)
    def _(draw):
        program.check(*make(draw(st.integers(0, 20)), *sizes(draw, 2)), op_class="blend")


@pytest.mark.parametrize("decompose", [False, True])
def test_nms_may_keep_one_box_or_none(compiled, decompose):
    def best(boxes, scores):
        kept = ops.nms(boxes, scores, 0.5)
        return kept, boxes[kept[:2]], scores[kept[:100]] * 2, kept[1:] + kept[:-1]

    def make(count):
        return torch.tensor([0.0, 0, 2, 2]).repeat(count, 1), distinct(count)

    dynamic = [{0: Dim("count")}] * 2
    program = compiled(best, *make(5), dynamic=dynamic, decompose=decompose)
    for count in (0, 1, 3):
        program.check(*make(count))


def test_nms_threshold_is_a_double(compiled):
    """The IoU is 1/5 in float32, which exceeds 0.2."""
    boxes = torch.tensor([[0.0, 0, 3, 1], [2, 0, 5, 1]])
    compiled(lambda b, s: ops.nms(b, s, 0.2), boxes, torch.tensor([0.9, 0.8])).check()


def test_indexing(sweep, devices):
    """Reads and writes by any mix of slices, new axes, integers, index tensors and masks."""

    @sweep(10)
    def _(draw):
        shape = sizes(draw, draw(st.integers(1, 4)), high=4)
        keys, tensors = [], []
        for n in shape[: draw(st.integers(1, len(shape)))]:
            kind = draw(st.sampled_from(["tensor", "tensor", "mask", "slice", "int"]))
            if kind == "tensor":
                extent = draw(st.sampled_from([(1,), (2,), (3, 1), (1, 2), (3, 2)]))
                tensors.append(torch.randint(-n, n, extent))
            elif kind == "mask":
                tensors.append(torch.randperm(n) < 2)
            keys.append({"slice": slice(draw(st.integers(-2, 1)), None), "int": -1}.get(kind, kind))
            keys += [None] * draw(st.integers(0, 4).map(lambda k: k // 4))
        # Export cannot broadcast a mask's count with another size.
        assume("mask" not in keys or len(tensors) == 1)

        def access(x, *tensors):
            given = iter(tensors)
            key = tuple(next(given) if isinstance(k, str) else k for k in keys)
            filled, copied = x.clone(), torch.zeros_like(x)
            filled[key] = -1
            copied[key] = x[key]
            return x[key], filled, copied

        Compiled(access, distinct(*shape), *tensors, devices=devices[:1]).check()


def test_scatters(compiled, sweep):
    def scatter(x, index, source):
        reduced = [
            x.scatter_reduce(1, index, source, how, include_self=own)
            for how, own in [("amax", False), ("mean", False), ("prod", True)]
        ]
        added = x.index_put((index[:, :1] % 2, index), source, accumulate=True)
        return x.gather(1, index), x.scatter_add(1, index, source), reduced, added

    def make(rows, n, m, limit):
        values = torch.randint(-4, 5, (rows, n + m))
        return values[:, :n].clone(), torch.randint(limit, (rows, m)), values[:, n:].clone()

    inputs = make(3, 5, 4, 5)
    program = compiled(scatter, *inputs, dynamic=all_dynamic(*inputs))

    @sweep(30)
    def _(draw):
        rows, n, m = sizes(draw, 3)
        check_or_fail(program, *make(rows, n, m, n + draw(st.integers(0, 1))))


def test_reductions(compiled, sweep):
    def reduce(x):
        extremes = x.max(1), x.amin((0, 1)), x.argmax(), x.argmin(0, keepdim=True)
        counts = torch.unique(x.nan_to_num(0), return_inverse=True, return_counts=True)
        return extremes, counts, x.sort(descending=True, stable=True), (x > 1).any(0), x.nonzero()

    x = distinct(3, 4)
    program = compiled(reduce, x, dynamic=all_dynamic(x))

    @sweep(30)
    def _(draw):
        x = torch.randint(4, sizes(draw, 2)).float()
        program.check(x.masked_fill(torch.rand_like(x) < draw(st.sampled_from([0, 0.2])), math.nan))


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64, torch.float16, torch.bfloat16])
def test_arithmetic_on_special_values(compiled, dtype):
    def compute(a, b):
        divisions = a / b, a.div(b, rounding_mode="trunc"), a % b, a.fmod(b)
        return divisions, a.sign(), a + 0.1, a * 0.1, a / 0.1, a // 0.1, a % 0.1, a == 0.1

    # PyTorch's vectorized fmod overflows at 1e30 / 0.1, where its scalar one does not.
    values = torch.tensor([v for v in SPECIALS if v != 1e30], dtype=dtype)
    compiled(compute, *(v.clone() for v in torch.cartesian_prod(values, values).t())).check()


def test_floor_division_of_floats(compiled):
    values = torch.tensor([*SPECIALS[:9], *SPECIALS[10:], *(k / 10 for k in range(-12, 13))])
    compiled(torch.floor_divide, values[:, None].clone(), values).check()


def test_promotion(sweep, devices):
    types = [torch.bool, torch.uint8, torch.int8, torch.int64, torch.float16, torch.float64]

    @sweep(25)
    def _(draw):
        a, b = (
            (torch.rand(draw(st.sampled_from([(), (5,)]))) * 100).to(draw(st.sampled_from(types)))
            for _ in range(2)
        )
        number = draw(st.sampled_from([True, 3, 0.3]))

        def mix(a, b):
            chosen = (
                torch.where(a > number, a, b),
                torch.maximum(a, b),
                torch.stack([a.sum(), b.sum()]),
            )
            return (
                a + b,
                a * number,
                a / 3,
                a < b,
                a.type_as(b) if a.dtype != torch.float64 else a,
                chosen,
            )

        Compiled(mix, a, b, devices=devices[:1]).check(op_class="aten")

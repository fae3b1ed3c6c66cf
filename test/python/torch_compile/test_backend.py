"""What the backend takes, what it leaves, and that PyTorch cannot tell the difference."""

import sys

import pytest
import tensor_opt
import torch
import torch.nn.functional as F
from tensor_opt._torch.outline import outline
from torch.autograd import forward_ad
from torchvision import ops


def compiled(function, **options):
    return torch.compile(function, backend="tensor_opt", **options)


def double(x):
    return F.interpolate(x, scale_factor=2, mode="bilinear")


@pytest.fixture
def check(profiled):
    """Compares values and strides with eager's, and gives the ops that PyTorch still ran."""

    def compare(function, *inputs, runner=None):
        runner = runner or compiled(function)
        runner(*inputs)
        actual, ran = profiled(runner, *inputs)
        torch.testing.assert_close(actual, function(*inputs), check_stride=True)
        return {name.split("::")[-1] for name in ran}

    return compare


@pytest.fixture
def image():
    return torch.rand(2, 3, 6, 5, generator=torch.Generator().manual_seed(0))


def test_is_found_by_its_entry_point():
    assert "tensor_opt" in torch.compiler.list_backends()


def test_regions_surround_what_we_lack(check, image):
    weight = torch.rand(3, 3, 1, 1)

    def function(x):
        large = double(x)
        return double(F.conv2d(large, weight) + large).sigmoid()

    ran = check(function, image)
    assert "convolution" in ran
    assert not ran & {"upsample_bilinear2d", "add", "sigmoid"}


def test_layers_stay_with_pytorch(check, image):
    weight, vector = torch.rand(3, 3, 1, 1), torch.rand(3)

    def function(x):
        x = F.batch_norm(F.conv2d(double(x), weight), vector, vector + 1)
        # Two nearly equal values would have their rounding errors divided by almost nothing.
        x = F.layer_norm(F.avg_pool2d(F.max_pool2d(x, 2), 2), [2], eps=1)
        return F.scaled_dot_product_attention(x, x, x)

    ran = " ".join(check(function, image))
    assert "upsample" not in ran
    for layer in "convolution", "batch_norm", "max_pool", "avg_pool", "layer_norm", "attention":
        assert layer in ran


def test_a_region_must_gain(check, image):
    assert "relu" in check(lambda x: (x + 1).relu(), image)
    assert "relu" not in check(lambda x: (x * 2 + 1).relu(), image)


@pytest.mark.parametrize("mode", ["nearest", "nearest-exact", "bilinear", "bicubic"])
@pytest.mark.parametrize("dynamic", [False, True])
def test_resizes_arrive_whole(mode, dynamic, check, image):
    def function(x):
        return F.interpolate(x, (x.shape[2] + 3, 4), mode=mode)

    runner = compiled(function, dynamic=dynamic)
    for x in (image, torch.rand(2, 3, 9, 11)):
        ran = check(function, x, runner=runner)
        assert not [name for name in ran if "upsample" in name or "index" in name]


def test_sizes_that_depend_on_data(check):
    def function(boxes, scores):
        kept = ops.nms(boxes, scores, 0.3)
        return boxes[kept].flip(1), torch.cummax(scores[kept], 0)[0], kept.shape[0]

    runner = compiled(function)
    for count in (20, 7, 1, 0):
        corners = torch.rand(count, 2)
        boxes = torch.cat([corners, corners + 0.5], 1)
        assert "nms" not in check(function, boxes, torch.rand(count), runner=runner)


def test_other_backends_see_no_change():
    compiled(double)
    graphs = []

    def record(module, inputs):
        graphs.append(module.code)
        return module.forward

    function = torch.compile(lambda x: ops.nms(x * 2, x[:, 0], 0.5), backend=record)
    function(torch.rand(1, 4))
    assert graphs
    assert not any("ops.torchvision.nms" in code for code in graphs)


@pytest.mark.parametrize("order", [(0, 2, 3, 1), (3, 1, 0, 2)])
def test_strides_are_kept(order, check, image):
    def function(x):
        y = (x * 2 + 1).relu()
        return y, y.permute(order).view(-1)

    x = image.permute(order).contiguous().permute(torch.tensor(order).argsort().tolist())
    assert "relu" not in check(function, x)


def test_channels_last_resize(check, image):
    assert "upsample_bilinear2d" not in check(double, image.to(memory_format=torch.channels_last))


@pytest.mark.parametrize(
    ("shape", "layout"),
    [
        ((2, 1, 4, 4), torch.contiguous_format),
        ((2, 3, 1, 1), torch.contiguous_format),
        ((1, 3, 4, 4), torch.channels_last),
    ],
    ids=str,
)
def test_axes_of_size_1_keep_their_strides(shape, layout, check):
    weight = torch.rand(4, shape[1], 1, 1)

    def function(x):
        y = (x * 2 + 1).relu()
        # A view that fits only the layout that the convolution chose when it was traced.
        z = F.conv2d(y, weight)
        return y, (z if z.is_contiguous() else z.permute(0, 2, 3, 1)).view(-1)

    assert "relu" not in check(function, torch.rand(shape).to(memory_format=layout))


def test_inputs_with_gaps_and_overlaps(check, image):
    def function(x):
        return (x * 2 + 1).relu()

    for x in (image[:1].expand(4, -1, -1, -1), image[:, 1:, ::2], image.mT[..., 1:]):
        assert "relu" not in check(function, x)


def test_as_strided_sees_what_it_would_in_pytorch(check):
    def function(x):
        y = x[1:, ::2].slice_scatter(x[1:2, ::2] * 2 + 1, 0, 0, 1)
        return y.as_strided((2, 2), (4, 1))

    check(function, torch.rand(4, 4))


def test_a_refused_argument_costs_only_its_op(check, image):
    def function(x):
        largest, where = F.interpolate(x, scale_factor=2).max(1)
        return (largest.view(torch.int16).flip(0) + 1).relu(), where

    assert not check(function, image) & {"upsample_nearest2d", "max", "flip", "relu"}


def test_matrix_products_are_left_to_blas(check):
    def function(x):
        y = torch.baddbmm(x, x * 2, x + 1)
        return torch.dot(torch.mv(y[0] * 2, y[1, 0]), x[0, 0] + 1)

    assert check(function, torch.rand(2, 3, 3)) >= {"baddbmm", "mv", "dot"}


def test_a_chain_of_views_deeper_than_the_stack():
    graph = torch.fx.Graph()
    x = torch.rand(2, 3)
    node = graph.placeholder("x")
    node.meta["val"] = x
    aten = torch.ops.aten
    for op in [aten.alias] * sys.getrecursionlimit() + [aten.neg, aten.abs, aten.sqrt]:
        view, node = node, graph.call_function(op.default, (node,))
        node.meta["val"] = x
    graph.output((view, node))
    module = outline(torch.fx.GraphModule({}, graph))
    assert not module.graph.find_nodes(op="call_function", target=aten.sqrt.default)
    torch.testing.assert_close(module(x), (x, x.sqrt()))


def test_numbers_as_arguments(check, image):
    def function(x, scale, shift):
        return double(x).roll(shift, 2) * scale + shift

    runner = compiled(function, fullgraph=True)
    for numbers in [(0.5, 2), (1 / 3, 3), (-7.25, -4)]:
        assert "roll" not in check(function, image, *numbers, runner=runner)


@pytest.mark.parametrize(
    "mode", [torch.inference_mode, lambda: torch.autocast("cpu")], ids=["inference", "autocast"]
)
def test_modules_with_parameters(mode, check, image):
    module = torch.nn.Sequential(torch.nn.Conv2d(3, 3, 1), torch.nn.Upsample(scale_factor=2))
    with torch.no_grad(), mode():
        assert "upsample_nearest2d" not in check(module, image)


def test_pytorch_s_thread_count_applies(monkeypatch, image):
    counts = []
    make_options = tensor_opt._model.make_options

    def record(**options):
        counts.append(options["threads"])
        return make_options(**options)

    monkeypatch.setattr(tensor_opt._model, "make_options", record)
    runner, before = compiled(double), torch.get_num_threads()
    try:
        for count in (3, 1):
            torch.set_num_threads(count)
            runner(image)
    finally:
        torch.set_num_threads(before)
    assert counts == [3, 1]


def test_views_stay_views(image):
    def function(x):
        y = double(x)
        return y, y[:, 1], x[0]

    y, channel, first = compiled(function)(image)
    channel.zero_()
    assert not y[:, 1].any()
    assert first.data_ptr() == image.data_ptr()


def test_inputs_are_changed_in_place(image):
    def function(x):
        x[:, 0] = double(x)[:, 1, ::2, ::2]
        return x.sum(1)

    ours, theirs = image.clone(), image.clone()
    torch.testing.assert_close(compiled(function)(ours), function(theirs))
    torch.testing.assert_close(ours, theirs)


def test_random_numbers_keep_their_order(image):
    def function(x):
        late = torch.rand_like(double(F.max_pool2d(double(x), 2)))
        return late + double(torch.rand_like(x))

    results = []
    for run in (compiled(function), function):
        torch.manual_seed(1)
        results.append(run(image))
    torch.testing.assert_close(*results)


def test_gradients_are_left_to_pytorch(image, profiled):
    x = image.requires_grad_()
    runner = compiled(double)
    (expected,) = torch.autograd.grad(double(x).square().sum(), x)
    torch.testing.assert_close(torch.autograd.grad(runner(x).square().sum(), x)[0], expected)
    with torch.no_grad():
        runner(x)
        assert "aten::upsample_bilinear2d" not in profiled(runner, x)[1]


def test_tangents_are_left_to_pytorch(image):
    runner = compiled(double)
    runner(image)
    with forward_ad.dual_level():
        result = forward_ad.unpack_dual(runner(forward_ad.make_dual(image, image + 1)))
    torch.testing.assert_close(tuple(result), (double(image), double(image + 1)))
    inside = compiled(lambda x: torch.func.jvp(double, (x,), (x + 1,)))
    torch.testing.assert_close(inside(image), tuple(result))


def test_other_types_and_devices_are_left_to_pytorch(check, image):
    assert "mul" in check(lambda x: (x * 2 + 1).flip(0), image.to(torch.complex64))
    assert compiled(double)(image.to("meta")).is_meta


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.uint8])
def test_element_types(dtype, check, image):
    def function(x):
        y = F.interpolate(x, scale_factor=2)
        return y, y > 50

    assert "upsample_nearest2d" not in check(function, (image * 100).to(dtype))


def test_a_bad_index_is_an_error(image):
    runner = compiled(lambda x, i: double(x)[i])
    with pytest.raises(tensor_opt.Error, match="index 2 is out of range"):
        runner(image, torch.tensor([0, 2]))


def test_options_are_refused(image):
    with pytest.raises(Exception, match="takes no mode or options"):
        compiled(double, mode="max-autotune")(image)

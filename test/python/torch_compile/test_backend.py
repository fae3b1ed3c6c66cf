"""What the backend takes, what it leaves, and that PyTorch cannot tell the difference."""

import pytest
import tensor_opt
import torch
import torch.nn.functional as F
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

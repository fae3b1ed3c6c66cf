"""Five faults that other compilers had, each tested as a kind."""

import itertools
import subprocess

import numpy as np
import pytest
from harness import BIN_DIR, run_error
from sweep import draw, math_cases, sampling_cases, shape_cases
from sweep.draw import F32, INT64_MIN
from sweep.program import Case, Program, check

UNIT_SHAPES = [[], [1], [1, 1], [1, 1, 1]]


@pytest.fixture(params=["static", "dynamic"])
def is_dynamic(request):
    return lambda: request.param == "dynamic"


def reshape_chains(x):
    """Every chain of two reshapes of a single element between ranks 0 and 3."""
    for middle, last in itertools.product(UNIT_SHAPES, repeat=2):
        yield shape_cases.reshape_to(shape_cases.reshape_to(x, middle), last)


def test_reshape_between_unequal_ranks(is_dynamic, device):
    """IREE 5475: a folder compared the shapes of a reshape axis by axis, whatever their ranks."""
    inputs = [np.full(shape, 2.5, F32) for shape in UNIT_SHAPES]
    inputs.append(Case("tx.constant dense<2.5> : {result}", inputs[1]))
    check([case for x in inputs for case in reshape_chains(x)], is_dynamic, [device])


def test_reshape_to_rank_0_is_not_an_identity():
    program = Program([shape_cases.reshape_to(np.ones(1, F32), [])], is_dynamic=lambda: False)
    command = [BIN_DIR / "tensor-opt", "--canonicalize"]
    done = subprocess.run(command, input=program.text, capture_output=True, text=True, check=True)
    assert "tx.reshape %arg0 to [] : tensor<1xf32> -> tensor<f32>" in done.stdout


@pytest.mark.parametrize("n", [0, 1, 2, 5, 33])
def test_backward_slice_keeps_element_0(n, is_dynamic, device):
    """TVM 6829: a masked end lost element 0, since the whole axis backwards is [-1, -(n+1))."""
    x = np.arange(n, dtype=np.int32)
    whole_axis = [
        shape_cases.strided_slice_by(x, [(begin, end, -1)], **masks)
        for begin, end, masks in [
            (-1, -(n + 1), {}),
            (n, INT64_MIN, {}),
            (-1, 0, {"end_mask": 1}),
            (0, -1, {"begin_mask": 1, "end_mask": 1}),
        ]
    ]
    for case in whole_axis:
        np.testing.assert_array_equal(case.expected, x[::-1])
    others = [
        shape_cases.strided_slice_by(x, [(-1, end, stride)], end_mask=mask)
        for end, stride, mask in itertools.product([0, -n], [-1, -2], [0, 1])
    ]
    check(whole_axis + others, is_dynamic, [device])


@pytest.mark.parametrize("axes", [[1, 2], [2, 3]], ids=["nhwc", "nchw"])
def test_crop_at_integer_coordinates_reads_one_pixel(axes, is_dynamic, device, rng):
    """TVM 8431: `floor(x) + 1` for `ceil(x)` reads the neighbour, and past the last pixel."""
    pixels = draw.array(rng, (2, 9, 17, 3), F32)
    pixels[:, 1::2] = pixels[:, :, 1::2] = np.nan
    x = np.ascontiguousarray(np.moveaxis(pixels, [1, 2], axes))
    boxes = np.float32([[0, 0, 1, 1], [1, 1, 0, 0], [1, 1, 1, 1]])
    which = np.int32([0, 1, 1])
    cases = [
        sampling_cases.crop_and_resize_by(x, boxes, which, kernel, axes, sizes)
        for kernel in ("linear", "nearest")
        for sizes in ([5, 9], [2, 2], [1, 1])
    ]
    assert not any(np.isnan(case.expected).any() for case in cases)
    check(cases, is_dynamic, [device])


def test_invert_permutation_undoes_a_gather(is_dynamic, device, rng):
    """TVM 8277: the op was missing. Mask R-CNN restores the order of its boxes with it."""
    boxes, order = draw.array(rng, (37, 4), F32), rng.permutation(37).astype(np.int32)

    def gather(x, indices, expected):
        text = "tx.gather {x}[{i}] axis 0 : {x.type}, {i.type} -> {result}"
        return Case(text, expected, {"x": x, "i": indices})

    inverse = shape_cases.invert_permutation(order)
    restored = gather(gather(boxes, order, boxes[order]), inverse, boxes)
    check([inverse, restored], is_dynamic, [device])


@pytest.mark.parametrize("values", [[0, 0, 1], [0, 1, 3], [-1, 0, 1]])
@pytest.mark.parametrize("constant", [False, True], ids=["input", "constant"])
def test_non_permutation_is_an_error(values, constant, is_dynamic, device):
    x = np.int32(values)
    operand = Case(f"tx.constant dense<{values}> : {{result}}", x) if constant else x
    case = Case("tx.invert_permutation {x} : ({x.type}) -> {result}", x, {"x": operand})
    program = Program([case], is_dynamic)
    assert "tx.invert_permutation" in run_error(program.text, program.inputs, device)


@pytest.mark.parametrize("kernel", sampling_cases.KERNELS)
def test_grid_sample_keeps_each_image_with_its_grid(kernel, is_dynamic, device, rng):
    """tt-forge 953: a batch above 1 failed. Coordinates below 0 tell floor from truncation."""
    cases = []
    for batch, padding in zip([2, 3, 5], sampling_cases.PADDINGS, strict=True):
        x = draw.array(rng, (batch, 3, 4, 6), F32)
        grid = rng.uniform(-1.6, 1.6, (batch, 5, 9, 2)).astype(F32)
        cases.append(sampling_cases.grid_sample_by(x, grid, kernel, padding, False, [2, 3]))
    check(cases, is_dynamic, [device])


def test_floor_is_not_truncation(is_dynamic, device):
    """tt-forge 953 lacked floor too. A detour through an integer loses these values."""
    x = np.float32([-2.5, -1, -1e-30, -0.0, 0.99999994, 8388607.5, 3e9, -1e30, np.inf, np.nan])
    check([math_cases.unary("floor", x)], is_dynamic, [device])

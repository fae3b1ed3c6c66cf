"""The benchmark's workloads and torchvision's transforms give PyTorch's values."""

import pytest
import torch
from harness import assert_matches
from torch.export import Dim
from torch_workloads import WORKLOADS
from torchvision.transforms import InterpolationMode, v2

from torch_import.program import Compiled, assert_within_levels, ops_of, to_numpy

MOVES = "nms slice_reversed channels_last gather_rows yolo_focus swin_windows fpn_merge"


@pytest.mark.parametrize("name", WORKLOADS)
def test_workload(name, request, devices, supports):
    """They are large, so the interpreter and the decomposed graphs wait for --long."""
    function, inputs = WORKLOADS[name]()
    is_long = request.config.getoption("long")
    for decompose in (False, True) if is_long else (False,):
        chosen = devices if is_long else devices[-1:]
        program = Compiled(function, *inputs, devices=chosen, decompose=decompose)
        supports("pytorch", *ops_of(program.program))
        # PyTorch's decomposed affine_grid rounds otherwise than its kernel.
        expected = to_numpy((program.program.module() if decompose else function)(*inputs))
        for model in program.models:
            if name in MOVES.split():
                assert_matches(model(*inputs), expected)
            else:
                # The tolerance is for data in [0, 1].
                scale = max(abs(expected).max(), 1)
                assert_matches(model(*inputs) / scale, expected / scale, "blend")


def image(dtype, height=61, width=83):
    return v2.functional.to_dtype(
        torch.randint(256, (3, height, width), dtype=torch.uint8), dtype, True
    )


NORMALIZE = [v2.ToDtype(torch.float32, scale=True), v2.Normalize([0.5, 0.4, 0.3], [1.0, 1.1, 1.2])]
CLASSIFY = [v2.Resize(32, antialias=True), v2.CenterCrop(28)]
AUGMENT = [
    v2.functional.horizontal_flip,
    v2.Pad(3, padding_mode="reflect"),
    v2.Resize((40, 56), InterpolationMode.BICUBIC, antialias=False),
    lambda x: v2.functional.affine(x, 17.0, [2, -1], 1.1, [4.0, 0.0], InterpolationMode.BILINEAR),
]


@pytest.mark.parametrize("decompose", [False, True])
@pytest.mark.parametrize("steps", [CLASSIFY, AUGMENT], ids=["classify", "augment"])
def test_float_transforms(compiled, steps, decompose):
    pipeline = v2.Compose(steps + NORMALIZE)
    compiled(pipeline, image(torch.float32), decompose=decompose).check(op_class="blend")


@pytest.mark.parametrize(
    ("steps", "levels"), [(CLASSIFY, 1), (AUGMENT, 2)], ids=["classify", "augment"]
)
def test_uint8_transforms(compiled, steps, levels):
    x, pipeline, normalize = image(torch.uint8), v2.Compose(steps), v2.Compose(NORMALIZE)

    def run(x):
        y = pipeline(x)
        return y, normalize(y)

    for model in compiled(run, x).models:
        pixels, normalized = model(x)
        assert_within_levels(pixels, pipeline(x), levels)
        assert_matches(normalized, to_numpy(normalize(torch.from_numpy(pixels))), "aten")


def test_transforms_of_any_image_size(compiled):
    pipeline = v2.Compose([v2.Resize((32, 32), antialias=True), v2.CenterCrop(28), *NORMALIZE])
    program = compiled(pipeline, image(torch.float32), dynamic=[{1: Dim.AUTO, 2: Dim.AUTO}])
    for size in (40, 50), (20, 97):
        program.check(image(torch.float32, *size), op_class="blend")

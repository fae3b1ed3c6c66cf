"""The demo's programs do what their comments say, and the demo and the benchmark run."""

import math
import subprocess
import sys

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from harness import BIN_DIR, ROOT, run
from PIL import Image

SIZES = [(1, 1), (3, 900), (150, 97)]


def assert_rounds_from(actual, exact):
    """Each byte is the nearest to the real value, up to the float32 error of a coordinate."""
    assert actual.dtype == np.uint8
    np.testing.assert_allclose(actual, exact, rtol=0, atol=0.55)


def to_nchw(photo):
    return torch.from_numpy(photo).permute(2, 0, 1)[None].float()


def run_script(path, *arguments):
    command = [sys.executable, ROOT / path, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=600)


@pytest.fixture
def build_dir(tmp_path, monkeypatch):
    """The working folder: a build folder of its own, with the tools under test."""
    (tmp_path / "bin").symlink_to(BIN_DIR.resolve())
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(params=SIZES, ids=str)
def photo(request, rng):
    return rng.integers(256, size=(*request.param, 3), dtype=np.uint8)


def test_letterbox(photo, device):
    height, width = (math.ceil(512 * side / max(photo.shape[:2])) for side in photo.shape[:2])
    top, left = (512 - height) // 2, (512 - width) // 2
    x = F.interpolate(to_nchw(photo), (height, width), mode="bilinear")
    x = F.pad(x, (left, 512 - width - left, top, 512 - height - top), value=114)
    (actual,) = run(ROOT / "examples/letterbox.mlir", [photo], device)
    assert_rounds_from(actual, x[0].permute(1, 2, 0))


def test_crop_boxes(photo, device, rng):
    import tensorflow as tf

    boxes = rng.random((4, 4), np.float32)
    crops = tf.image.crop_and_resize(photo[None], boxes, [0] * 4, [256, 256]).numpy()
    (actual,) = run(ROOT / "examples/crop_boxes.mlir", [photo, boxes], device)
    assert_rounds_from(actual, np.vstack([np.hstack(crops[:2]), np.hstack(crops[2:])]))


def test_swirl(photo, device):
    height, width, _ = photo.shape
    y, x = torch.meshgrid(*[torch.linspace(-1, 1, 512, dtype=torch.float64)] * 2, indexing="ij")
    angle = 2 * torch.atan(0.5 * (1 - (x * x + y * y).clamp(max=1)) ** 2)
    grid = torch.view_as_real(torch.complex(x, y) * torch.exp(1j * angle))
    grid = grid[None] * min(height, width) / torch.tensor([width, height])
    exact = F.grid_sample(to_nchw(photo).double(), grid, "bilinear", "border", align_corners=False)
    (actual,) = run(ROOT / "examples/swirl.mlir", [photo], device)
    assert_rounds_from(actual, exact[0].permute(1, 2, 0))


def test_demo_on_a_tiny_translucent_photograph(build_dir):
    Image.new("LA", (3, 2), (90, 128)).save("my photo.png")
    done = run_script("examples/demo.py", "--build-dir=.", "my photo.png")
    assert done.returncode == 0, done.stderr
    assert "after --canonicalize" in done.stdout
    picture = np.asarray(Image.open("demo.png"))
    assert (picture == 90).all(axis=2).mean() > 0.5


def test_demo_on_a_broken_photograph(build_dir):
    (build_dir / "photo.jpg").write_text("not an image")
    done = run_script("examples/demo.py", "--build-dir=.", "photo.jpg")
    assert (done.returncode, done.stderr) == (
        1,
        "tensor-run: error: photo.jpg: not a PNG or JPEG image, but a text file\n",
    )
    assert not (build_dir / "demo.png").exists()


def test_benchmark_prints_a_row_and_its_targets():
    options = "--rounds=1", "--seconds=0.01", "--no-guests"
    done = run_script("benchmarks/race.py", "strided_slice", *options)
    assert done.returncode == 0, done.stderr
    (row,) = (line for line in done.stdout.splitlines() if line.startswith("| `strided_slice` |"))
    assert "XLA" in row
    assert float(row.split("|")[-2]) == 0
    assert "| `strided_slice`, of the limit |" in done.stdout

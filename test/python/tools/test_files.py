"""tensor-run reads and writes files as NumPy and Pillow do."""

import resource
import signal
from pathlib import Path

import numpy as np
import pytest
from harness import BFLOAT16, assert_matches, load
from PIL import Image, ImageOps

ELEMENTS = {"i1": np.dtype("?"), "bf16": BFLOAT16}
ELEMENTS |= {f"i{bits}": np.dtype(f"int{bits}") for bits in (8, 16, 32, 64)}
ELEMENTS |= {f"ui{bits}": np.dtype(f"uint{bits}") for bits in (8, 16, 32, 64)}
ELEMENTS |= {f"f{bits}": np.dtype(f"float{bits}") for bits in (16, 32, 64)}
RGB = "tensor<?x?x3xui8>"


def read(tool, path, type_):
    tool.succeeds(*tool.identity(type_), "--input", path, "--output=y.npy")
    return load("y.npy")


def noise(rng, *shape):
    return rng.integers(256, size=shape, dtype=np.uint8)


def gradient():
    y, x = np.mgrid[:40, :56]
    return np.dstack([3 * y + 20, 2 * x + 50, 200 - x - y]).astype(np.uint8)


@pytest.mark.parametrize("element", ELEMENTS)
def test_npy_keeps_every_element_type(tool, rng, element):
    x = rng.integers(-3, 4, size=(3, 5)).astype(ELEMENTS[element])
    np.save("x.npy", x)
    assert_matches(read(tool, "x.npy", f"tensor<?x5x{element}>"), x)


@pytest.mark.parametrize("shape", [(), (1,), (0,), (2, 0, 3), (2, 3, 1, 4)], ids=str)
@pytest.mark.parametrize(
    ("version", "order", "dtype"), [(1, "F", "<f4"), (2, "C", ">f4"), (3, "F", ">f4")]
)
def test_npy_in_every_layout(tool, rng, shape, version, order, dtype):
    x = np.asarray(rng.normal(size=shape), dtype, order)
    with open("x.npy", "wb") as file:
        np.lib.format.write_array(file, x, (version, 0))
    assert_matches(read(tool, "x.npy", f"tensor<{'?x' * len(shape)}f32>"), x.astype("f4"))


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA"])
@pytest.mark.parametrize(("channels", "wanted"), [(3, "RGB"), (4, "RGBA")])
def test_png_takes_the_declared_channels(tool, rng, mode, channels, wanted):
    Image.fromarray(noise(rng, 5, 7, 4)).convert(mode).save("x.png")
    expected = np.asarray(Image.open("x.png").convert("RGBA").convert(wanted))
    assert_matches(read(tool, "x.png", f"tensor<?x?x{channels}xui8>"), expected)


@pytest.mark.parametrize(
    ("sizes", "shape"), [("?x?", (5, 7)), ("?x?x?", (5, 7, 1)), ("?x5x7x1", (1, 5, 7, 1))]
)
def test_grey_image_takes_the_declared_rank(tool, rng, sizes, shape):
    pixels = noise(rng, 5, 7)
    Image.fromarray(pixels).save("X.PNG")
    assert_matches(read(tool, "X.PNG", f"tensor<{sizes}xui8>"), pixels.reshape(shape))


def test_16_bit_png(tool, rng):
    pixels = rng.integers(65536, size=(5, 7), dtype=np.uint16)
    Image.fromarray(pixels).save("x.png")
    assert_matches(read(tool, "x.png", "tensor<?x?xui16>"), pixels)
    assert_matches(read(tool, "x.png", "tensor<?x?xui8>"), (pixels >> 8).astype(np.uint8))


@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
@pytest.mark.parametrize("progressive", [False, True])
def test_jpeg(tool, mode, progressive):
    Image.fromarray(gradient()).convert(mode).save("x.jpeg", progressive=progressive)
    expected = np.asarray(Image.open("x.jpeg").convert("RGB"), int)
    # JPEG leaves the rounding of its transform and of its chroma to the decoder.
    np.testing.assert_allclose(read(tool, "x.jpeg", RGB), expected, atol=3)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(("name", "endian", "levels"), [("x.jpg", "<", 3), ("x.png", ">", 0)])
def test_exif_orientation(tool, orientation, name, endian, levels):
    exif = Image.Exif()
    exif.endian = endian
    exif.update({0x010F: "a camera", 0x0112: orientation})
    Image.fromarray(gradient()).save(name, exif=exif)
    expected = np.asarray(ImageOps.exif_transpose(Image.open(name)), int)
    np.testing.assert_allclose(read(tool, name, RGB), expected, atol=levels)


@pytest.mark.parametrize("shape", [(5, 7), (5, 7, 1), (5, 7, 2), (1, 5, 7, 3), (5, 7, 4)], ids=str)
def test_writes_png(tool, rng, shape):
    pixels = noise(rng, *shape)
    np.save("x.npy", pixels)
    model = tool.identity(f"tensor<{'?x' * len(shape)}ui8>")
    tool.succeeds(*model, "--input=x.npy", "--output=y.png")
    assert_matches(np.asarray(Image.open("y.png")), pixels.squeeze())


def test_writes_jpeg_under_an_awkward_name(tool):
    np.save("x.npy", gradient())
    Path("100% done").mkdir()
    tool.succeeds(*tool.identity(RGB), "--input=x.npy", "--output=100% done/y {0}.JPG")
    (path,) = Path("100% done").iterdir()
    assert (path.name, Image.open(path).format) == ("y {0}.JPG", "JPEG")
    np.testing.assert_allclose(np.asarray(Image.open(path), int), gradient(), atol=4)


@pytest.mark.parametrize("name", ["x.npy", "x.png", "x.jpg"])
def test_bad_input_files(tool, rng, name):
    command = *tool.identity(RGB), "--input", name, "--output=y.npy"
    assert tool.fails(*command) == f"{name}: No such file or directory"
    for junk in (b"", b"some other kind of file"):
        Path(name).write_bytes(junk)
        assert tool.fails(*command).startswith(f"{name}: not a ")
    pixels = noise(rng, 32, 32, 3)
    np.save(name, pixels) if name == "x.npy" else Image.fromarray(pixels).save(name)
    Path(name).write_bytes(Path(name).read_bytes()[:-100])
    assert tool.fails(*command).startswith(f"{name}: truncated")


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("b.png", "cannot write 2xf32 as an image"),
        ("b.txt", "unknown extension"),
        ("missing/b.npy", "cannot open its folder"),
        ("folder.npy", "exists, and is not a regular file"),
        ("./a.npy", "is given for two outputs"),
    ],
)
def test_one_bad_output_leaves_all_untouched(tool, second, message):
    np.save("x.npy", np.ones(2, "f4"))
    Path("a.npy").write_text("an earlier result")
    Path("folder.npy").mkdir()
    model = tool.identity("tensor<2xf32>", "tensor<2xf32>")
    error = tool.fails(*model, *["--input=x.npy"] * 2, "--output=a.npy", "--output", second)
    assert error.startswith(f"{second}: {message}")


def test_a_write_that_fails_midway_leaves_nothing(tool):
    def limit_file_size():
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGXFSZ])
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    np.save("x.npy", gradient())
    command = *tool.identity(RGB), "--input=x.npy", "--output=y.npy"
    assert tool.fails(*command, preexec_fn=limit_file_size) == "y.npy: File too large"

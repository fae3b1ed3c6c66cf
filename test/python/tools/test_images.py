"""PNG and JPEG files in forms that Pillow reads, but does not write."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from harness import assert_matches, load
from PIL import Image, ImageOps

GREY, RGB, PALETTE, GREY_ALPHA, RGBA = 0, 2, 3, 4, 6
CHANNELS = {GREY: 1, RGB: 3, PALETTE: 1, GREY_ALPHA: 2, RGBA: 4}
MODES = ["L", "LA", "RGB", "RGBA"]
# The first row and column of each pass of an interlaced file, and their steps.
PASSES = (
    (0, 0, 8, 8),
    (0, 4, 8, 8),
    (4, 0, 8, 4),
    (0, 2, 4, 4),
    (2, 0, 4, 2),
    (0, 1, 2, 2),
    (1, 0, 2, 1),
)


def write_png(samples, color, depth, interlaced, **chunks):
    def pack(row):
        bits = row.reshape(-1, 1) >> np.arange(depth)[::-1] & 1
        return b"\0" + np.packbits(bits).tobytes()

    parts = [samples[y::dy, x::dx] for y, x, dy, dx in PASSES] if interlaced else [samples]
    height, width, _ = samples.shape
    header = struct.pack(">IIBBBBB", width, height, depth, color, 0, 0, interlaced)
    pixels = zlib.compress(b"".join(pack(row) for part in parts for row in part))
    content = b"\x89PNG\r\n\x1a\n"
    for name, data in {"IHDR": header, **chunks, "IDAT": pixels, "IEND": b""}.items():
        body = name.encode() + data
        content += struct.pack(">I", len(data)) + body + struct.pack(">I", zlib.crc32(body))
    Path("x.png").write_bytes(content)


def read(tool, path, channels, element="ui8"):
    """The image once for each number of channels."""
    model = tool.identity(*(f"tensor<?x?x{count}x{element}>" for count in channels))
    files = [f"y{index}.npy" for index in range(len(channels))]
    tool.succeeds(*model, *[f"--input={path}"] * len(files), *(f"--output={f}" for f in files))
    return [load(file) for file in files]


@pytest.mark.parametrize("interlaced", [False, True])
@pytest.mark.parametrize(
    ("color", "depth"),
    [(color, 8) for color in (RGB, GREY_ALPHA, RGBA)]
    + [(color, depth) for color in (GREY, PALETTE) for depth in (1, 2, 4, 8)],
)
def test_png_of_up_to_8_bits(tool, rng, color, depth, interlaced):
    samples = rng.integers(2**depth, size=(11, 13, CHANNELS[color]))
    chunks = {}
    if color == PALETTE:
        chunks = {"PLTE": rng.bytes(3 * 2**depth), "tRNS": rng.bytes(2**depth - 1)}
    elif color in (GREY, RGB) and depth == 8:
        chunks = {"tRNS": samples[0, 0].astype(">u2").tobytes()}
    write_png(samples, color, depth, interlaced, **chunks)
    image = Image.open("x.png").convert("RGBA")
    *found, own = read(tool, "x.png", [1, 2, 3, 4, "?"])
    for mode, pixels in zip(MODES, found, strict=True):
        assert_matches(pixels, np.atleast_3d(image.convert(mode)))
    count = 4 if color == PALETTE else CHANNELS[color] + len(chunks)
    assert_matches(own, found[count - 1])


@pytest.mark.parametrize("interlaced", [False, True])
@pytest.mark.parametrize("color", [GREY, GREY_ALPHA, RGB, RGBA])
def test_png_of_16_bits(tool, rng, color, interlaced):
    samples = rng.integers(2**16, size=(11, 13, CHANNELS[color]), dtype=np.uint16)
    write_png(samples, color, 16, interlaced)
    own, grey = read(tool, "x.png", ["?", 1], "ui16")
    assert_matches(own, samples)
    luma = samples[..., :3] @ [0.299, 0.587, 0.114] if color & RGB else samples[..., 0]
    np.testing.assert_allclose(grey[..., 0], luma, atol=1)
    assert_matches(read(tool, "x.png", ["?"])[0], (samples >> 8).astype(np.uint8))


def test_orientation_of_another_type_and_after_a_prefix(tool, rng):
    exif = b"Exif\0\0MM\0*" + struct.pack(">IHHHIII", 8, 1, 0x0112, 4, 1, 6, 0)
    write_png(rng.integers(256, size=(3, 5, 3)), RGB, 8, False, eXIf=exif)
    expected = np.asarray(ImageOps.exif_transpose(Image.open("x.png")))
    assert expected.shape == (5, 3, 3)
    assert_matches(read(tool, "x.png", [3])[0], expected)


def test_content_decides_between_png_and_jpeg(tool, rng):
    pixels = rng.integers(256, size=(3, 5, 3), dtype=np.uint8)
    Image.fromarray(pixels).save("x.jpg", "PNG")
    assert_matches(read(tool, "x.jpg", [3])[0], pixels)


def test_png_with_swapped_channels_is_refused(tool):
    write_png(np.zeros((1, 1, 4), int), RGBA, 8, False, CgBI=bytes(4))
    assert "Apple's CgBI" in tool.fails(*tool.identity("tensor<?x?x4xui8>"), "--input=x.png")


@pytest.mark.parametrize(
    ("mode", "marker", "replacement", "message"),
    [
        ("RGB", b"\xc0", b"\xc9", "it has arithmetic coding"),
        ("RGB", b"\xc0", b"\xc3", "it has lossless or hierarchical coding"),
        ("RGB", b"\xc4", b"\xfe", "it has no Huffman tables"),
        ("CMYK", b"\xee", b"\xfe", "it does not say what its four channels are"),
    ],
)
def test_jpeg_that_stb_cannot_read(tool, mode, marker, replacement, message):
    Image.new(mode, (8, 8)).save("x.jpg")
    content = Path("x.jpg").read_bytes()
    Path("x.jpg").write_bytes(content.replace(b"\xff" + marker, b"\xff" + replacement))
    error = tool.fails(*tool.identity("tensor<?x?x3xui8>"), "--input=x.jpg")
    assert error.startswith(f"x.jpg: unsupported JPEG: {message}")

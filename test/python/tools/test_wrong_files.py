"""A file of another kind gets a message that says what it is."""

import bz2
import gzip
import io
import lzma
import pickle
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import onnx
import pytest
import tensor_opt
from PIL import Image

from .conftest import Tool

MODEL = onnx.parser.parse_model(
    '<ir_version: 8, opset_import: ["" : 17]> main (float[2] x) => (y) { y = Neg(x) }'
)
ONNX = MODEL.SerializeToString()
GRAPHDEF = b"\n\x10\n\x01x\x12\x0bPlaceholder"
POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"ab" * 32 + b"\nsize 99\n"


def written(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def image(format_):
    return written(lambda file: Image.new("RGB", (16, 16)).save(file, format_))


def write_zip(file):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("m.onnx", ONNX)


def write_tar(file):
    with tarfile.open(fileobj=file, mode="w") as archive:
        archive.addfile(tarfile.TarInfo("m.onnx"))


def checkpoint(**options):
    import torch

    return written(lambda file: torch.save({"w": torch.ones(2)}, file, **options))


def as_text(format_):
    return onnx.serialization.registry.get(format_).serialize_proto(MODEL)


KINDS = [
    ("an empty file", lambda: b""),
    ("a file that starts with zeros", lambda: bytes(5000)),
    ("a text file", lambda: b"404: Not Found"),
    ("a Git LFS pointer", lambda: POINTER),
    ("a web page", lambda: b'\n\n\n<!DOCTYPE html>\n<html lang="en">'),
    ("a gzip archive", lambda: gzip.compress(ONNX)),
    ("a bzip2 archive", lambda: bz2.compress(ONNX)),
    ("an xz archive", lambda: lzma.compress(ONNX)),
    ("a zip archive", lambda: written(write_zip)),
    ("a tar archive", lambda: written(write_tar)),
    ("a .npy array", lambda: written(lambda file: np.save(file, [1]))),
    ("a .npz archive", lambda: written(lambda file: np.savez_compressed(file, x=[1]))),
    ("a Python pickle", lambda: pickle.dumps(np.ones(2))),
    ("a PyTorch file", checkpoint),
    ("a PyTorch file", lambda: checkpoint(_use_new_zipfile_serialization=False)),
    ("an HDF5 file", lambda: b"\x89HDF\r\n\x1a\n\0\0\0\0"),
    ("a TensorFlow Lite model", lambda: b"\x1c\0\0\0TFL3\x14\0 \0"),
    ("an ONNX model", lambda: ONNX),
    ("an ONNX model", lambda: ONNX[:20]),
    ("an ONNX tensor", lambda: onnx.numpy_helper.from_array(np.ones(2)).SerializeToString()),
    ("a model in one of ONNX's text formats", lambda: as_text("textproto")),
    ("a model in one of ONNX's text formats", lambda: as_text("onnxtxt")),
    ("a model in one of ONNX's text formats", lambda: as_text("json")),
    ("a graph in text format", lambda: b'# frozen\r\nnode {\r\n  name: "x"\r\n}\r\n'),
    ("a PNG image", lambda: image("PNG")),
    ("a JPEG image", lambda: image("JPEG")),
    ("a WebP image", lambda: image("WEBP")),
    ("a TIFF image", lambda: image("TIFF")),
    ("a GIF image", lambda: image("GIF")),
    ("a BMP image", lambda: image("BMP")),
    ("a JPEG 2000 image", lambda: image("JPEG2000")),
    ("a HEIC image", lambda: b"\0\0\0\x18ftypheic\0\0\0\0mif1heic"),
]


@pytest.mark.parametrize(("kind", "make"), KINDS, ids=[kind for kind, _ in KINDS])
def test_each_kind_is_named(kind, make, tmp_path):
    expected = {"m.pb": "not a GraphDef, but ", "m.bin": ".onnx or .pb. This is "}
    for name, start in expected.items():
        (tmp_path / name).write_bytes(make())
        with pytest.raises(tensor_opt.Error) as caught:
            tensor_opt.import_model(tmp_path / name)
        assert start + kind in str(caught.value)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("m.mlir", "MLIR"),
        ("m.mlirbc", "MLIR"),
        ("m.onnx", "an ONNX model"),
        ("m.pb", "a GraphDef"),
        ("m.so", "a library"),
        ("x.npy", "a .npy file"),
        ("x.jpg", "a PNG or JPEG image"),
    ],
)
def test_each_reader_names_it(tool, name, expected):
    command = [*tool.identity("tensor<2xf32>"), "--input", name] if name[0] == "x" else [name]
    Path(name).write_bytes(POINTER)
    assert tool.fails(*command).startswith(f"{name}: not {expected}, but a Git LFS pointer")


@pytest.mark.parametrize(
    ("command", "content", "message"),
    [
        (["tensor-opt"], ONNX, "not MLIR, but an ONNX model"),
        (["tensor-opt"], GRAPHDEF, "not MLIR, but a GraphDef"),
        (["tensor-translate", "--import-onnx"], GRAPHDEF, "not an ONNX model, but a GraphDef"),
        (["tensor-translate", "--emit-object"], ONNX, "not MLIR, but an ONNX model"),
    ],
    ids=str,
)
def test_a_model_for_the_wrong_tool(tool, command, content, message):
    Path("m").write_bytes(content)
    assert Tool(command[0]).fails(*command[1:], "m") == f"m: {message}"


def test_folders(tool):
    Path("m").mkdir()
    assert tool.fails("m").endswith("This is a folder")
    Path("m/saved_model.pb").touch()
    assert "This is a SavedModel; freeze it" in tool.fails("m")


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.array([[1], [2, 3]], object), "the array holds Python objects"),
        (np.array(["cat"]), "the array holds strings ('<U3')"),
        (np.zeros(2, "c8"), "the array holds complex numbers ('<c8')"),
        (np.zeros(2, "M8[s]"), "the array holds dates or durations"),
        (np.zeros(2, [("a", "f4"), ("b", "i2")]), "the array is structured"),
    ],
    ids=["object", "text", "complex", "date", "structured"],
)
def test_arrays_that_are_no_tensors(tool, array, message):
    np.save("x.npy", array)
    assert tool.fails(*tool.identity("tensor<2xf32>"), "--input=x.npy").startswith(
        f"x.npy: {message}"
    )


def test_arrays_saved_one_after_another(tool):
    Path("x.npy").write_bytes(written(lambda file: np.save(file, np.ones(2, "f4"))) * 2)
    assert "holds several arrays" in tool.fails(*tool.identity("tensor<2xf32>"), "--input=x.npy")

"""Runs what test/python/gpu/recorder.py saved, on a GPU and in the interpreter."""

import io
import lzma
import pickle
import zipfile
from pathlib import Path
from typing import Any

import harness
import numpy as np

RECORDS: Path = harness.ROOT / "records"


NEGATE = """
func.func @main(%x: tensor<1000xf32>) -> tensor<1000xf32> {
  %y = tx.neg %x : tensor<1000xf32>
  return %y : tensor<1000xf32>
}"""


def start(device: str) -> None:
    """Raises the error of a device that can run nothing."""
    harness.run(NEGATE, [np.ones(1000, "f4")], device)


def load(path: Path) -> Any:
    return pickle.loads(lzma.decompress(path.read_bytes()))


def _run(record: Any, device: str) -> Any:
    """The results, or the message of the error."""
    model, count = record["model"], len(record["op_classes"])
    source = harness.ROOT / model if isinstance(model, Path) else model
    try:
        return harness.run(source, record["inputs"], device, count, record["options"])
    except harness.RunError as error:
        return str(error)


def check(device: str, path: Path) -> None:
    record = load(path)
    expected, actual = _run(record, "interpreter"), _run(record, device)
    if isinstance(expected, str):
        # Compiled code has its own words for some errors.
        expected = _run(record, "cpu")
    if isinstance(expected, str) or isinstance(actual, str):
        if not isinstance(expected, str) or not isinstance(actual, str) or actual != expected:
            said = [x if isinstance(x, str) else "no error" for x in (actual, expected)]
            raise AssertionError("got: {}\nexpected: {}".format(*said))
        return
    for k, op_class in enumerate(record["op_classes"]):
        try:
            harness.assert_matches(actual[k], expected[k], op_class)
        except AssertionError as error:
            raise AssertionError(f"result {k}: {error}") from None


def save(path: Path, archive: zipfile.ZipFile, folder: str) -> None:
    """Writes a record's program and inputs as tensor-run takes them."""
    record = load(path)
    if isinstance(model := record["model"], Path):
        archive.write(harness.ROOT / model, f"{folder}/{model.name}")
    else:
        archive.writestr(f"{folder}/model.mlir", model)
    for k, array in enumerate(record["inputs"]):
        np.save(stream := io.BytesIO(), array)
        archive.writestr(f"{folder}/input{k:03}.npy", stream.getvalue())

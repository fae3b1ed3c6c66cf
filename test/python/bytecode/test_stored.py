"""Files that each version of the dialect has written still mean what they did."""

import re

import numpy as np
import pytest
from harness import ROOT, assert_matches, optimize, run

from bytecode.store import FOLDER, get_current_version, get_version

STORED = sorted({path.with_suffix(".mlirbc") for path in FOLDER.glob("v*/*")})
each_file = pytest.mark.parametrize("path", STORED, ids=lambda p: f"{p.parent.name}/{p.stem}")


def read(path):
    return optimize("", "--mlir-print-op-generic", path)


@each_file
def test_reads_as_its_text(path):
    assert path.parent.name == f"v{get_version(path.read_bytes())}"
    assert read(path) == read(path.with_suffix(".mlir"))


@each_file
def test_gives_its_values(path):
    with np.load(path.with_suffix(".npz")) as arrays:
        inputs, expected = (
            [x for name, x in arrays.items() if name.startswith(kind)]
            for kind in ("input", "result")
        )
    results = run(path, inputs, "interpreter", len(expected))
    for result, stored in zip(results, expected, strict=True):
        assert_matches(result, stored, "function")


def test_current_version_has_files():
    assert FOLDER / f"v{get_current_version()}" in {path.parent for path in STORED}


def get_declared():
    """From the generated reference, which test/docs.test keeps equal to the .td files."""
    declared = set()
    for section in (ROOT / "docs" / "reference" / "dialect.md").read_text().split("\n### "):
        if op := re.match(r"`(tx\.\w+)`", section):
            names = re.findall(r"^<tr><td><code>(\w+)</code>", section, re.M)
            declared |= {op[1], *(f"{op[1]} {name}" for name in names)}
        elif attribute := re.search(r"^(#tx\.\w+)<$", section, re.M):
            cases = re.findall(r"^\* (\w+) \(`", section, re.M)
            declared |= {f"{attribute[1]}<{case}>" for case in cases}
    return declared


def get_stored():
    text = "".join(map(read, STORED))
    stored = {f"#tx.{name}<{case}>" for name, case in re.findall(r"#tx<(\w+) (\w+)>", text)}
    for op, properties in re.findall(r'"(tx\.\w+)"\([^)]*\)(?: <(\{.*\})>)?', text):
        names = re.findall(r"(?:^\{|, )([a-z_]+)(?= =|,|\}$)", properties)
        stored |= {op, *(f"{op} {name}" for name in names)}
    return stored


def test_every_op_attribute_and_case_is_stored():
    assert get_stored() == get_declared(), "see 'Changing the dialect' in docs/compatibility.md"

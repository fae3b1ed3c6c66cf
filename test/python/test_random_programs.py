"""The tests of random programs are in test/random-programs, which cannot import the harness."""

import subprocess

from harness import BIN_DIR, TOLERANCES

TYPES = {"f16": "float16", "bf16": "bfloat16", "f32": "float32", "f64": "float64"}


def test_their_tolerances_are_the_harness_own():
    listing = subprocess.check_output([BIN_DIR / "random-programs", "--tolerances"], text=True)
    theirs = {}
    for op_class, element, *errors in map(str.split, listing.splitlines()):
        theirs.setdefault(op_class, {})[TYPES[element]] = tuple(map(float.fromhex, errors))
    assert theirs == {name: TOLERANCES[name] for name in ("pow", "function", "sum", "blend")}

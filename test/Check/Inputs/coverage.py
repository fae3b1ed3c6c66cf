"""Usage: coverage.py PATTERNS FOLDER.

Checks the rewrites of the folder's tests. Fails on a wrong one, or if a pattern that the
file PATTERNS names has no application that passed.
"""

import re
import subprocess
import sys
from pathlib import Path

PASSES = {"canonicalize-*.mlir": "--canonicalize", "simplify-*.mlir": "--tx-simplify"}
PASSED_ROW = re.compile(r"^// +[1-9]\d* +\d+ +\d+  (.+)$", re.MULTILINE)


def passed_rules(test: Path, flag: str) -> set[str]:
    options = ["--split-input-file", "--allow-unregistered-dialect", "--tx-check-rewrites", flag]
    run = subprocess.run(
        ["tensor-opt", test, *options], capture_output=True, text=True, check=False
    )
    if run.returncode != 0:
        sys.exit(f"{test}:\n{run.stderr}")
    return set(PASSED_ROW.findall(run.stderr))


def main() -> None:
    missing = set(Path(sys.argv[1]).read_text().splitlines())
    if not missing:
        sys.exit("no pattern is listed")
    for glob, flag in PASSES.items():
        for test in sorted(Path(sys.argv[2]).glob(glob)):
            missing -= passed_rules(test, flag)
    if missing:
        sys.exit("never fired and passed its check: " + ", ".join(sorted(missing)))


if __name__ == "__main__":
    main()

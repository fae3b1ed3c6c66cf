"""Runs clang-tidy on the sources of a build folder.

Parsing MLIR's headers takes nine tenths of the time, so the files of one library, or of one
folder outside lib/, are first checked joined into one. Only if that has a finding, or two files use
one name, is each checked alone.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# A folder, the compiler's flags, and which of the folder's programs it is.
Group = tuple[Path, tuple[str, ...], int]


def find_folder(source: Path) -> Path:
    """Under lib/, a library's subfolders go with it."""
    if not source.is_relative_to(ROOT / "lib"):
        return source.parent
    return next(folder for folder in source.parents if (folder / "CMakeLists.txt").exists())


def is_batch(file: Path) -> bool:
    return file.parent.name == "Unity"


def read_commands(build: Path) -> Iterator[tuple[Path, str]]:
    """Each source and its compiler's command, which in a unity build is that of its batch."""
    entries = json.loads((build / "compile_commands.json").read_text())
    # CMake lists batches last to first, and the order of a target's sources can matter.
    entries.sort(key=lambda entry: entry["file"] if is_batch(Path(entry["file"])) else "")
    for entry in entries:
        file = Path(entry["file"])
        names = re.findall(r'#include "(.*)"', file.read_text()) if is_batch(file) else [file]
        for name in names:
            yield Path(name).resolve(), entry["command"]


def read_groups(build: Path, wanted: list[Path]) -> dict[Group, list[Path]]:
    groups: dict[Group, list[Path]] = defaultdict(list)
    mains: dict[tuple[Path, tuple[str, ...]], dict[Path, int]] = defaultdict(dict)
    for source, command in read_commands(build):
        if not any(source.is_relative_to(path) for path in wanted):
            continue
        # clang-tidy would walk all of the precompiled header.
        command = re.sub(r' (-Xclang )?-include.*cmake_pch\.hxx"? ', " ", command)
        words = shlex.split(command)
        key = find_folder(source), tuple(words[1 : words.index("-o")])
        has_main = re.search(r"^int main\(", source.read_text(), re.MULTILINE)
        group = groups[*key, mains[key].setdefault(source, len(mains[key])) if has_main else 0]
        if source not in group:
            group.append(source)
    return groups


def tidy(source: Path, parts: list[Path], group: Group) -> str | None:
    """The findings, if there are any. `source` holds the text of `parts`."""
    command = ["clang-tidy-22", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", str(source)]
    command += ["--", *sorted({f"-iquote{part.parent}" for part in parts}), *group[1]]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return done.stdout + done.stderr if done.returncode else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("paths", type=Path, nargs="+", help="the files and folders to check")
    parser.add_argument("--each", action="store_true", help="never join, to find missing includes")
    arguments = parser.parse_args()
    groups = read_groups(arguments.build, [path.resolve() for path in arguments.paths])
    if not groups:
        parser.error("the build compiles none of these paths")
    scratch = arguments.build / "lint"
    scratch.mkdir(exist_ok=True)

    def passes_joined(number: int, group: Group) -> bool:
        if arguments.each or len(groups[group]) == 1:
            return False
        joined = scratch / f"{number}-{group[0].name}{groups[group][0].suffix}"
        joined.write_text("\n".join(source.read_text() for source in groups[group]))
        if tidy(joined, groups[group], group) is None:
            return True
        print(f"{joined} has findings; checking its files one by one", flush=True)
        return False

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        passed = pool.map(passes_joined, range(len(groups)), groups)
        left = [group for group, has_passed in zip(groups, passed, strict=True) if not has_passed]
        jobs = [pool.submit(tidy, each, [each], group) for group in left for each in groups[group]]
        findings = [text for job in jobs if (text := job.result()) is not None]
    print(*findings, sep="\n", end="")
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main())

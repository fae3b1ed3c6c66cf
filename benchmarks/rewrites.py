"""Times the rewriting passes on long chains of view ops. `scripts/bench rewrites` starts it.

One seeded chain of reshapes, transposes, flips, slices and tiles is written twice: in `tx` for
tensor-opt, and op for op in `tosa` for stock mlir-opt. A figure is the pass's own time from
--mlir-timing, on one thread and without parsing, verifying or printing. The runs take turns over
several rounds, and the fastest of each counts.
"""

import argparse
import json
import math
import random
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

SHORT, LONG = 10_000, 100_000
MAX_GROWTH = 15
MAX_AGAINST_STOCK = 2
INPUT = [4, 8, 16, 4]
PASS_NAMES = {"--canonicalize": "Canonicalizer", "--tx-simplify": "SimplifyPass"}


@dataclass(frozen=True)
class Step:
    """One op. In its two spellings `{x}` stands for the input."""

    shape: list[int]
    tx: str
    tosa: str
    # The constant shapes that the tosa op takes after its input.
    tosa_shapes: tuple[list[int], ...] = ()


def draw_step(rng: random.Random, shape: list[int]) -> Step:
    rank = len(shape)
    axis = rng.randrange(rank)

    def on_axis(there: int, elsewhere: list[int]) -> list[int]:
        return [*elsewhere[:axis], there, *elsewhere[axis + 1 :]]

    zeros, ones = [0] * rank, [1] * rank
    kind = rng.choice(["reshape", "transpose", "flip", "halve or double"])
    if kind == "reshape":
        sizes = [2] * rng.randint(2, 4)
        while math.prod(sizes) < math.prod(shape):
            sizes[rng.randrange(len(sizes))] *= 2
        return Step(sizes, f"tx.reshape {{x}} to {sizes}", "tosa.reshape {x}", (sizes,))
    if kind == "transpose":
        order = rng.sample(range(rank), rank)
        return Step(
            [shape[k] for k in order],
            f"tx.transpose {{x}} {order}",
            f"tosa.transpose {{x}} {{perms = array<i32: {str(order)[1:-1]}>}}",
        )
    if kind == "flip":
        return Step(
            shape,
            f"tx.slice {{x}} {on_axis(shape[axis] - 1, zeros)} {shape} {on_axis(-1, ones)}",
            f"tosa.reverse {{x}} {{axis = {axis} : i32}}",
        )
    if math.prod(shape) >= math.prod(INPUT) and shape[axis] > 1:
        starts, sizes = on_axis(shape[axis] // 4, zeros), on_axis(shape[axis] // 2, shape)
        tx = f"tx.slice {{x}} {starts} {sizes} {ones}"
        return Step(sizes, tx, "tosa.slice {x}", (starts, sizes))
    multiples = on_axis(2, ones)
    sizes = on_axis(2 * shape[axis], shape)
    return Step(sizes, f"tx.tile {{x}} {multiples}", "tosa.tile {x}", (multiples,))


def draw_chain(length: int) -> list[Step]:
    rng = random.Random(0)
    chain = [draw_step(rng, INPUT)]
    while len(chain) < length:
        chain.append(draw_step(rng, chain[-1].shape))
    return chain


def tensor_type(shape: list[int]) -> str:
    return f"tensor<{'x'.join(map(str, shape))}xf32>"


def write_function(chain: list[Step], dialect: str) -> str:
    # Each constant shape is defined once, so that tosa does not pay for merging them.
    constants: dict[str, str] = {}
    lines = []
    source = tensor_type(INPUT)
    for k, step in enumerate(chain):
        result = tensor_type(step.shape)
        if dialect == "tx":
            op = f"{step.tx.replace('{x}', f'%{k}')} : {source} -> {result}"
        else:
            operands, types = [f"%{k}"], [source]
            for values in step.tosa_shapes:
                n = len(values)
                types.append(f"!tosa.shape<{n}>")
                value = f"{{values = dense<{values}> : tensor<{n}xindex>}} : () -> {types[-1]}"
                operands.append(constants.setdefault(value, f"%s{len(constants)}"))
            op = step.tosa.replace("{x}", ", ".join(operands))
            op += f" : ({', '.join(types)}) -> {result}"
        lines.append(f"%{k + 1} = {op}")
        source = result
    return "\n".join(
        [
            f"func.func @main(%0: {tensor_type(INPUT)}) -> {source} {{",
            *(f"{name} = tosa.const_shape {value}" for value, name in constants.items()),
            *lines,
            f"return %{len(chain)} : {source}",
            "}",
        ]
    )


@dataclass(frozen=True)
class Run:
    tool: Path
    flag: str
    dialect: str
    length: int

    def measure(self, folder: Path) -> tuple[float, int]:
        """The pass's time in seconds, and the number of ops that it leaves."""
        options = "--mlir-disable-threading --verify-each=false"
        timing = "--mlir-timing --mlir-output-format=json"
        source = folder / f"{self.dialect}-{self.length}.mlir"
        command = [str(self.tool), str(source), self.flag, *options.split(), *timing.split()]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            sys.exit(f"error: {self.tool.name} {self.flag} failed:\n{done.stderr[:2000]}")
        (seconds,) = (
            entry["wall"]["duration"]
            for entry in json.loads(done.stderr)
            if entry["name"].startswith(PASS_NAMES[self.flag])
        )
        return seconds, len(re.findall(r"= (?:tx|tosa)\.(?!const)", done.stdout))


def find_stock_tool(build_dir: Path) -> Path:
    """The mlir-opt of the MLIR that tensor-opt was built with."""
    cache = (build_dir / "CMakeCache.txt").read_text()
    (config_dir,) = re.findall(r"^MLIR_DIR:\w+=(.*)$", cache, re.MULTILINE)
    tool = Path(config_dir).resolve().parents[2] / "bin" / "mlir-opt"
    if not tool.exists():
        sys.exit(f"error: there is no {tool} to compare with")
    return tool


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench rewrites", description=__doc__)
    parser.add_argument("--build-dir", type=Path, required=True)
    parser.add_argument("--rounds", type=int, default=2)
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")

    tool = args.build_dir / "bin" / "tensor-opt"
    ours = {(flag, n): Run(tool, flag, "tx", n) for flag in PASS_NAMES for n in (SHORT, LONG)}
    stock = Run(find_stock_tool(args.build_dir), "--canonicalize", "tosa", LONG)
    results: dict[Run, list[tuple[float, int]]] = {run: [] for run in [*ours.values(), stock]}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for dialect, length in {(run.dialect, run.length) for run in results}:
            text = write_function(draw_chain(length), dialect)
            (folder / f"{dialect}-{length}.mlir").write_text(text)
        for _ in range(args.rounds):
            for run, measured in results.items():
                measured.append(run.measure(folder))

    print("| Pass | Ops | Ops left | Milliseconds | Microseconds per op |\n|---|---|---|---|---|")
    best = {}
    for run, measured in results.items():
        best[run], left = min(measured)
        print(
            f"| `{run.tool.name} {run.flag}` | {run.length:,} | {left:,} "
            f"| {1e3 * best[run]:.1f} | {1e6 * best[run] / run.length:.2f} |"
        )

    ratios = [
        (f"{flag}, {LONG:,} ops against {SHORT:,}", ours[flag, LONG], ours[flag, SHORT], MAX_GROWTH)
        for flag in PASS_NAMES
    ]
    ratios.append(
        ("--canonicalize against mlir-opt", ours["--canonicalize", LONG], stock, MAX_AGAINST_STOCK)
    )
    print()
    for label, run, baseline, limit in ratios:
        print(f"{label}: {best[run] / best[baseline]:.2f} times as long (limit {limit})")
    if any(best[run] > limit * best[baseline] for _, run, baseline, limit in ratios):
        sys.exit("error: a ratio is above its limit")


if __name__ == "__main__":
    main()

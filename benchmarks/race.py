"""Races `tensor_opt.compile` against its peers. `scripts/bench` sets up and starts it."""

import argparse
import multiprocessing
import os
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from memory import keep_freed_memory
from report import write_report
from results import Results, Row
from sections import SECTIONS
from timing import Settings, measure_foreign_load


def run_section(section: str, wanted: set[str], settings: Settings) -> list[Row]:
    # The frameworks chatter, and the standard output is for the report.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    keep_freed_memory()

    def choose(names: Sequence[str]) -> list[str]:
        return [name for name in names if section in wanted or name in wanted]

    rows = []
    for row in SECTIONS[section](choose, settings):
        print(row, flush=True)
        rows.append(row)
    return rows


def run_sections(wanted: set[str], settings: Settings) -> Results:
    results, missing = Results(), wanted - SECTIONS.keys()
    foreign_load = measure_foreign_load()
    for section in SECTIONS:
        if section in wanted or missing:
            # Inductor imports Triton, which crashes beside TensorFlow.
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                for row in process.submit(run_section, section, wanted, settings).result():
                    results.add(row)
                    missing.discard(row.name)
    if missing:
        names = ", ".join(sorted(missing))
        sys.exit(f"error: there is no section, workload, variation, layer or network {names}")
    results.foreign_load = foreign_load()
    return results


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    choices = f"a workload, a variation, a layer, a network or a section: {', '.join(SECTIONS)}"
    parser.add_argument("names", nargs="*", metavar="NAME", help=choices)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--seconds", type=float, default=0.08, help="for each turn")
    parser.add_argument("--no-guests", action="store_true", help="without OpenCV, IREE and TVM")
    parser.add_argument("--output", type=Path, help="a folder for the report and the plot")
    options = parser.parse_intermixed_args()
    if not (options.threads > 0 and options.rounds > 0 and options.seconds > 0):
        parser.error("--threads, --rounds and --seconds must be positive")
    if options.output:
        try:
            options.output.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            parser.error(f"--output: {error}")
    return options


def main() -> None:
    options = parse_options()
    settings = Settings(options.threads, options.rounds, options.seconds, not options.no_guests)
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ["TX_CACHE_DISABLE"] = "1"
    with tempfile.TemporaryDirectory() as empty_cache:
        os.environ["TORCHINDUCTOR_CACHE_DIR"] = empty_cache
        results = run_sections(set(options.names or SECTIONS), settings)
    report = write_report(results, settings)
    print(report, end="")
    if options.output:
        (options.output / "results.md").write_text(report)
        if results.workloads:
            # Only the dependency group `bench` has Matplotlib.
            from plot import draw_plot

            draw_plot(results.workloads, options.output / "results.svg")


if __name__ == "__main__":
    main()

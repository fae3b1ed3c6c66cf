"""Checks tensor-opt on this machine's GPU. Fails if a value is wrong or a check is left undone."""

import argparse
import importlib.util
import operator
import os
import time
import zipfile
from functools import partial
from pathlib import Path

from . import race, replay
from .workers import WorkerError, call_once, check_each

PARTS = "sweep", "torch", "race", "vulkan"
FAILURES_SHOWN = 5
# Each process has a context on the GPU, which takes about half a gigabyte of its memory.
MOST_JOBS = 12


class Report:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.failure_count = folder, 0
        (folder / "report.md").write_text("")
        (folder / "failures.zip").unlink(missing_ok=True)

    def say(self, line: object) -> None:
        print(line)
        with (self.folder / "report.md").open("a") as file:
            print(line, file=file)

    def fail(self, name: str, error: str, record: Path | None = None) -> None:
        """The archive is whole after each call, in case the run is cut short."""
        self.failure_count += 1
        if record is None or self.failure_count <= FAILURES_SHOWN:
            self.say(f"FAILED {name}: {error.strip()[-600:]}")
        with zipfile.ZipFile(self.folder / "failures.zip", "a", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(f"{name}/error.txt", error)
            if record:
                replay.save(record, archive, name)

    def count(self, errors: list[str | None], total: int) -> None:
        passed, undone = errors.count(None), total - len(errors)
        self.failure_count += undone
        self.say(f"{passed} of {total} passed, {len(errors) - passed} failed, {undone} not run")


def sweep(device: str, options: argparse.Namespace, report: Report) -> None:
    # Their names are hashes, so any prefix of them is a fair sample.
    paths = sorted(replay.RECORDS.iterdir())
    if options.tests:
        paths = [path for path in paths if options.tests in replay.load(path)["test"]]
    paths = paths[: options.programs]
    # Without a driver, each program would fail alike, and take a new process to do so.
    call_once(options.seconds, replay.start, device)
    errors = []
    check = partial(replay.check, device)
    for path, error in check_each(check, paths, options.jobs, options.seconds):
        errors.append(error)
        if error:
            report.fail(f"{device}-{path.name}", f"{error}\nin {replay.load(path)['test']}", path)
    report.count(errors, len(paths))


def check_torch(options: argparse.Namespace, report: Report) -> None:
    checks = importlib.import_module("gpu.torch_checks")
    found = [check for name, check in vars(checks).items() if name.startswith("check_")]
    if options.rehearse:
        report.say(f"Found {len(found)} checks, which need a real GPU")
        return
    errors = []
    for check, error in check_each(operator.call, found, options.jobs, options.seconds):
        errors.append(error)
        if error:
            report.fail(check.__name__, error)
    report.count(errors, len(found))


def race_workloads(options: argparse.Namespace, report: Report) -> None:
    from torch_workloads import WORKLOADS

    from .contestants import name_gpu

    names = options.workloads or list(WORKLOADS)
    if not importlib.util.find_spec("torchvision"):
        report.say("Leaving out roi_align and nms, which need torchvision")
        names = [name for name in names if name not in ("roi_align", "nms")]
    if not options.rehearse:
        report.say(call_once(options.seconds, name_gpu))
    # Most of a process's time is spent waiting for Inductor, so all start at once.
    jobs = options.jobs if options.rehearse else len(names)
    outcomes = dict(race.race(names, jobs, options.seconds, options.rehearse, options.kernels))
    rows = [outcome for outcome in outcomes.values() if isinstance(outcome, race.Row)]
    for line in race.HEADER, *rows, "", *race.summarize(rows):
        report.say(line)
    for name, outcome in outcomes.items():
        if isinstance(outcome, str):
            report.fail(name, outcome)
        elif not outcome.is_right:
            report.fail(name, f"off by up to {outcome.error:.2g}")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("gpu-check.pyz", description=__doc__)
    add = parser.add_argument
    add("--parts", nargs="+", choices=PARTS, default=PARTS[:3], help="by default all but vulkan")
    add("--workloads", nargs="+", metavar="NAME", help="race only these")
    add("--kernels", action="store_true", help="list our kernels of each workload, with times")
    add("--tests", metavar="TEXT", help="sweep only the tests with this in their name")
    add("--programs", type=int, metavar="N", help="sweep only a sample of this size")
    jobs = min(len(os.sched_getaffinity(0)), MOST_JOBS)
    add("--jobs", type=int, default=jobs, help="the number of processes")
    add("--seconds", type=float, default=90, help="the time after which a part starts no more")
    add("--output", type=Path, default="gpu-check", help="the folder for the report and failures")
    add("--rehearse", action="store_true", help="the driver is the double: time nothing")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    report = Report(options.output)
    os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
    os.environ["TX_CACHE_DISABLE"] = "1"
    if options.rehearse:
        report.say("A rehearsal: nothing here runs on a GPU")
    for part in options.parts:
        report.say(f"\n## {part}\n")
        start = time.monotonic()
        try:
            if part == "torch":
                check_torch(options, report)
            elif part == "race":
                race_workloads(options, report)
            else:
                sweep("cuda" if part == "sweep" else part, options, report)
        except (ImportError, WorkerError) as error:
            report.fail(part, str(error))
        print(f"This part took {time.monotonic() - start:.0f} s")
    return 1 if report.failure_count else 0


if __name__ == "__main__":
    raise SystemExit(main())

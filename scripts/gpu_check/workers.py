"""Processes that do the GPU's work. A fault there spoils a process for good, or hangs it."""

import multiprocessing
import queue
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from multiprocessing.connection import Connection
from typing import Any, TypeVar

Result = TypeVar("Result")
Item = TypeVar("Item")

# After so long, a check counts as hung. The first of a process imports PyTorch and starts CUDA.
CHECK_SECONDS = 120


class WorkerError(Exception):
    """The call raised, crashed or did not end. The next one gets a new process."""


def _serve(pipe: Connection) -> None:
    while True:
        function, arguments = pipe.recv()
        try:
            pipe.send((function(*arguments), None))
        except Exception:
            pipe.send((None, traceback.format_exc(-4)))


class Worker:
    def __init__(self) -> None:
        self._process: Any = None

    def call(self, seconds: float, function: Callable[..., Result], *arguments: object) -> Result:
        if self._process is None:
            context = multiprocessing.get_context("spawn")
            self._pipe, theirs = context.Pipe()
            self._process = context.Process(target=_serve, args=[theirs], daemon=True)
            self._process.start()
            theirs.close()
        result: Result
        try:
            self._pipe.send((function, arguments))
            error = f"no answer in {seconds:.0f} s"
            if self._pipe.poll(seconds):
                result, error = self._pipe.recv()
        except (EOFError, ConnectionError):
            self._process.join()
            error = f"the process ended with status {self._process.exitcode}"
        if error:
            self.close()
            raise WorkerError(error)
        return result

    def close(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.join()
            self._process = None


def call_once(seconds: float, function: Callable[..., Result], *arguments: object) -> Result:
    with closing(Worker()) as worker:
        return worker.call(seconds, function, *arguments)


def check_each(
    check: Callable[[Item], None], items: Sequence[Item], jobs: int, seconds: float
) -> Iterator[tuple[Item, str | None]]:
    """Yields each item that was started within `seconds`, with its error if it has one."""
    deadline = time.monotonic() + seconds
    idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
    for _ in range(jobs):
        idle.put(Worker())

    def attempt(item: Item) -> tuple[Item, str | None] | None:
        if time.monotonic() > deadline:
            return None
        worker = idle.get()
        try:
            worker.call(CHECK_SECONDS, check, item)
        except WorkerError as error:
            return item, str(error)
        finally:
            idle.put(worker)
        return item, None

    with ThreadPoolExecutor(jobs) as threads:
        yield from filter(None, threads.map(attempt, items))
    for _ in range(jobs):
        idle.get().close()

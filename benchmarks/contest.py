"""What a workload's contestants look like, whatever its framework."""

import re
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Call: TypeAlias = Callable[[], Any]

OURS = "tensor-opt"
INDUCTOR = "Inductor"


@dataclass
class Contestant:
    """Only the call is timed: not what `bind` converts beforehand, nor `read` afterwards."""

    bind: Callable[[Sequence[Array]], Call]
    read: Callable[[Any], Array] = np.asarray

    def run(self, inputs: Sequence[Array]) -> Array:
        return self.read(self.bind(inputs)())


@dataclass
class Contest:
    name: str
    inputs: list[Array]
    # Of the same shapes, from another seed. They are never timed.
    fresh_inputs: list[Array]
    # The frameworks' own. The first is the one in which the workload is written.
    peers: dict[str, Contestant]
    # Why a peer is missing.
    absences: dict[str, str]
    # Gives what `tensor_opt.compile` takes: static, or dynamic as a workload's `AXES` say.
    export: Callable[[Sequence[str] | None], object]
    # Writes the graph for another compiler into a folder, as .onnx or as StableHLO in .mlir.
    save: Callable[[Path], Path]


class UnavailableError(Exception):
    """Says why a contestant cannot run a workload."""


def summarize(message: str) -> str:
    """A compiler's first diagnostic, or else the last exception, or else the last line."""
    diagnostics = re.findall(r": error: (.+)", message)
    exceptions = re.findall(r"^[\w.]+Error: (.+)", message, re.MULTILINE)
    line = [*diagnostics, *reversed(exceptions), message.strip().rpartition("\n")[2]][0]
    return textwrap.shorten(line, 110, placeholder=" ...")

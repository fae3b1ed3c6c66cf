"""Compiles a model for another CPU, and runs it in a process of its own, under qemu if need be."""

import contextlib
import functools
import os
import platform
import struct
import subprocess
import tempfile
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import tensor_opt
from harness import BIN_DIR, ROOT


def _call(*command, data=b""):
    done = subprocess.run(command, input=data, capture_output=True, check=False)
    assert done.returncode == 0, f"{command[0]} failed: {done.stderr.decode()}"
    return done.stdout


def _build_runner(target):
    """Builds runner.cpp with the project's runtime, unless that is up to date."""
    runner = BIN_DIR.parent / "test" / f"runner-{target.machine}"
    parts = "Fork", "MemoryPool", "Runtime", "ThreadPool"
    sources = [Path(__file__).with_name("runner.cpp")]
    sources += [ROOT / f"lib/Runtime/{part}.cpp" for part in parts]
    headers = [
        header
        for folder in ("lib/Runtime", "include/tensor-opt-c")
        for header in (ROOT / folder).glob("*.h")
    ]
    newest = max(path.stat().st_mtime for path in sources + headers)
    if not runner.exists() or runner.stat().st_mtime < newest:
        # Another pytest process may be building it too.
        draft = runner.with_suffix(f".{os.getpid()}")
        flags = [f"--target={target.triple}", "-std=c++20", "-fuse-ld=lld"]
        flags += [f"-I{ROOT}/include", f"-I{ROOT}/lib"]
        unit = "".join(f'#include "{source}"\n' for source in sources)
        _call("clang++-22", *flags, "-xc++", "-", "-o", draft, data=unit.encode())
        draft.rename(runner)
    return runner


def _words(*numbers):
    return struct.pack(f"<{len(numbers)}q", *numbers)


class _Runner:
    """Speaks the protocol that runner.cpp describes."""

    def __init__(self, target):
        emulator = [f"qemu-{target.machine}", "-L", f"/usr/{target.triple}"]
        if target.machine == platform.machine():
            emulator = []
        self._process = subprocess.Popen(
            [*emulator, _build_runner(target)], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )

    def _receive(self, count):
        data = self._process.stdout.read(count)
        if len(data) < count:
            _get_runner.cache_clear()
            raise AssertionError(f"the runner ended with status {self._process.wait()}")
        return data

    def _receive_list(self, dtype):
        (length,) = struct.unpack("<q", self._receive(8))
        return np.frombuffer(self._receive(length * np.dtype(dtype).itemsize), dtype)

    def call(self, library, inputs, results):
        request = [_words(len(bytes(library))), bytes(library), _words(len(inputs))]
        for x in inputs:
            request += [_words(x.ndim, *x.shape, x.nbytes), x.tobytes()]
        request.append(_words(len(results)))
        request += [_words(len(info.shape), np.dtype(info.dtype).itemsize) for info in results]
        # If the runner has ended, the reply says so.
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.write(b"".join(request))
            self._process.stdin.flush()

        if error := self._receive_list("u1").tobytes():
            raise tensor_opt.Error(error.decode())
        arrays = []
        for info in results:
            shape = self._receive_list("i8")
            arrays.append(self._receive_list("u1").view(info.dtype).reshape(shape))
        return arrays


_get_runner = functools.cache(_Runner)


@dataclass(frozen=True)
class Target:
    """A device for `harness.run`. It gets one sweep test in `spread`, or in `long_spread`."""

    name: str
    machine: str
    options: str
    spread: int
    long_spread: int

    def __str__(self):
        return self.name

    @property
    def triple(self):
        return f"{self.machine}-linux-gnu"

    def takes(self, test, is_long):
        turn = zlib.adler32(self.name.encode()) + zlib.crc32(test.encode())
        return turn % (self.long_spread if is_long else self.spread) == 0

    def run(self, text, inputs):
        """The results of the function `main` of `text`."""
        module = tensor_opt.Module.parse(text, "model.mlir")
        results = tensor_opt.compile(module, "interpreter").results
        pipeline = f"--tx-cpu-pipeline=triple={self.triple} {self.options}"
        lowered = _call(BIN_DIR / "tensor-opt", pipeline, data=text.encode())
        with tempfile.TemporaryDirectory() as folder:
            code, library = Path(folder, "model.o"), Path(folder, "model.so")
            _call(BIN_DIR / "tensor-translate", "--emit-object", "-o", code, data=lowered)
            _call("ld.lld-22", "-shared", code, "-o", library)
            return _get_runner(self).call(library, inputs, results)


TARGETS = [Target("aarch64", "aarch64", "", 16, 1)]
if platform.machine() == "x86_64":
    TARGETS += [
        Target("sse2", "x86_64", "", 64, 4),
        Target("sse4", "x86_64", "cpu=x86-64-v2", 64, 4),
        Target("avx2", "x86_64", "cpu=x86-64-v3", 64, 4),
        # qemu lacks AVX-512, so LLVM splits its 16 lanes for AVX2.
        Target("wide", "x86_64", "cpu=x86-64-v3 vector-bits=512", 64, 4),
    ]

"""Builds and starts C programs, for this machine or another."""

import platform
import subprocess
from dataclasses import dataclass


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    return done.stdout


@dataclass(frozen=True)
class Machine:
    name: str

    def __str__(self):
        return self.name

    @property
    def triple(self):
        return f"{self.name}-linux-gnu"

    @property
    def option(self):
        return f"--triple={self.triple}"

    @property
    def cc(self):
        return "clang-22", f"--target={self.triple}", "-fuse-ld=lld"

    def launch(self, program, cpu=None):
        """The command that runs `program`, under qemu for another machine or a given CPU."""
        qemu = [f"qemu-{self.name}", "-cpu", cpu or "max"]
        if self.name != platform.machine():
            return [*qemu, "-L", f"/usr/{self.triple}", program]
        return [*qemu, program] if cpu else [program]


X86_64, AARCH64 = Machine("x86_64"), Machine("aarch64")

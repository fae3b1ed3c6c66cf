"""Runs the tools as a user would, in an empty folder."""

import subprocess
from pathlib import Path

import pytest
from harness import BIN_DIR


class Tool:
    def __init__(self, name):
        self.name = name

    def call(self, *arguments, **options):
        command = [BIN_DIR / self.name, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, timeout=600, **options)

    def succeeds(self, *arguments):
        done = self.call(*arguments)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    def fails(self, *arguments, **options):
        """The one message of a run that fails and leaves the folder as it was."""
        before = self.snapshot()
        done = self.call(*arguments, **options)
        assert (done.returncode, done.stdout) == (1, ""), done.stderr
        assert self.snapshot() == before
        first, *items = done.stderr.splitlines()
        assert first.startswith(f"{self.name}: error: ")
        assert all(item.startswith("  ") for item in items), done.stderr
        return done.stderr.removeprefix(f"{self.name}: error: ").rstrip()

    def identity(self, *types):
        """The arguments that interpret a new model, which returns its inputs."""
        names = [f"%x{number}" for number in range(len(types))]
        inputs = ", ".join(f"{name}: {type_}" for name, type_ in zip(names, types, strict=True))
        results = ", ".join(types)
        Path("m.mlir").write_text(
            f"func.func @main({inputs}) -> ({results}) {{ return {', '.join(names)} : {results} }}"
        )
        return "m.mlir", "--device=interpreter"

    @staticmethod
    def snapshot():
        return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.fixture
def tool(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Tool("tensor-run")


@pytest.fixture
def compiler(tool):
    return Tool("tensor-compile")

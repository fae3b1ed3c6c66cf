"""Follows a tutorial's steps, as its reader would at a terminal."""

import json
import os
import select
import shlex
import subprocess
from contextlib import ExitStack
from pathlib import Path

from harness import ROOT

from tutorial.page import is_excerpt, is_output

TIMEOUT = 3600


class Reader(ExitStack):
    """Works in `scratch/work`. The folder and the exported variables last from step to step."""

    def __init__(self, scratch, variables, long):
        super().__init__()
        self.scratch, self.long = scratch, long
        self.folder = scratch / "work"
        self.folder.mkdir()
        self.variables = variables
        self.python = self.replies = None
        # A file, since a pipe would block on a process that a step leaves running.
        self.log = self.enter_context((scratch / "log").open("ab"))
        self.unread = self.enter_context((scratch / "log").open(errors="replace"))

    def follow(self, step):
        where = f"line {step.line}:\n{step.code}"
        if step.action == "file":
            path = self.folder / step.marks["file"]
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(step.code)
            return
        if step.action == "excerpt":
            source = (ROOT / step.marks["excerpt"]).read_text()
            assert is_excerpt(step.code, source), f"{where}is not in {step.marks['excerpt']}"
            return
        status = self.run_shell(step) if step.action == "sh" else self.run_python(step)
        output = self.unread.read()
        assert (status != 0) == ("fails" in step.marks), f"{where}has status {status}:\n{output}"
        if step.output is not None:
            assert is_output(step.output, output), f"{where}prints:\n{output}not:\n{step.output}"

    def run_shell(self, step):
        code = step.marks.get("local", step.code)
        if not self.long:
            code = step.marks.get("quick", code)
        state = self.scratch / "state"
        save = f"/usr/bin/env -0 > {shlex.quote(str(state))}"
        status = subprocess.run(
            [
                "bash",
                "-euo",
                "pipefail",
                "-c",
                f"export PWD; trap {shlex.quote(save)} EXIT\n{code}",
            ],
            cwd=self.folder,
            env=self.variables,
            stdin=subprocess.DEVNULL,
            stdout=self.log,
            stderr=self.log,
            timeout=TIMEOUT,
        ).returncode
        self.variables = dict(entry.split("=", 1) for entry in state.read_text().split("\0")[:-1])
        self.folder = Path(self.variables["PWD"])
        return status

    def start_python(self):
        read_end, write_end = os.pipe()
        self.replies = self.enter_context(open(read_end))  # noqa: SIM115 (the stack closes it)
        self.python = subprocess.Popen(
            ["python", "-u", Path(__file__).with_name("interpreter.py"), str(write_end)],
            cwd=self.folder,
            env=self.variables,
            stdin=subprocess.PIPE,
            stdout=self.log,
            stderr=self.log,
            pass_fds=[write_end],
            text=True,
        )
        os.close(write_end)
        self.callback(self.python.kill)
        self.callback(self.python.communicate, timeout=60)

    def run_python(self, step):
        if not self.python:
            self.start_python()
        request = {
            "name": f"<block at line {step.line}>",
            "code": step.code,
            "fails": "fails" in step.marks,
            "folder": str(self.folder),
            "variables": self.variables,
        }
        print(json.dumps(request), file=self.python.stdin, flush=True)
        ready, _, _ = select.select([self.replies], [], [], TIMEOUT)
        reply = self.replies.readline() if ready else ""
        assert reply, f"line {step.line}: Python has ended or hangs:\n{self.unread.read()}"
        return int(reply)

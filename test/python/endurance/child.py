"""Runs a function of the tests in a process of its own, whose memory it can measure or cap."""

import contextlib
import json
import os
import resource
import subprocess
import sys
from pathlib import Path

MEGABYTE = 1 << 20


def call(function, *arguments, **environment):
    """Arguments and the result travel as JSON."""
    code = (
        f"import json, sys; from {function.__module__} import {function.__name__} as f;"
        "print(json.dumps(f(*json.loads(sys.argv[1]))))"
    )
    done = subprocess.run(
        [sys.executable, "-c", code, json.dumps(arguments)],
        cwd=Path(__file__).parents[1],
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1", **environment},
        capture_output=True,
        text=True,
        timeout=1800,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def read_status(field):
    """In bytes."""
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) * 1024 for line in status if line.startswith(field))


@contextlib.contextmanager
def room(megabytes):
    """Lets the address space grow by no more than this."""
    before = resource.getrlimit(resource.RLIMIT_AS)
    limit = read_status("VmSize") + int(megabytes * MEGABYTE)
    resource.setrlimit(resource.RLIMIT_AS, (limit, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, before)

"""Fixtures of the tests on GPUs."""

from collections import Counter

import pytest


@pytest.fixture
def count(tmp_path, monkeypatch):
    """Counts the driver's actions since it was last called."""
    path = tmp_path / "log"
    path.touch()
    monkeypatch.setenv("CUDA_DOUBLE_LOG", str(path))
    with path.open() as log:
        yield lambda: Counter(line.split()[0] for line in log.readlines())

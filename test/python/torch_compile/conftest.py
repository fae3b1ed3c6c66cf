"""What the tests of the torch.compile backend share."""

import logging
from collections import Counter

import pytest
import torch


@pytest.fixture(autouse=True)
def fresh_dynamo(caplog):
    """Also fails a test in which a region fell back to PyTorch."""
    torch._dynamo.reset()
    yield
    records = caplog.get_records("call")
    assert not [r for r in records if r.name == "tensor_opt" and r.levelno >= logging.WARNING]


@pytest.fixture
def profiled():
    """Calls a function, and counts the ops that PyTorch's dispatcher ran meanwhile."""

    def call(function, *inputs):
        with torch.autograd.profiler.profile() as profile:
            result = function(*inputs)
        return result, Counter(event.name for event in profile.function_events)

    return call

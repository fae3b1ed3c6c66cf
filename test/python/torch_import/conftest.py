"""Fixtures of the PyTorch importer's tests."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from torch_import.program import Compiled, ops_of


@pytest.fixture
def compiled(devices, supports):
    """Makes a `Compiled`, whose ops count for the support table."""

    def make(function, *inputs, **options):
        result = Compiled(function, *inputs, devices=devices, **options)
        supports("pytorch", *ops_of(result.program))
        return result

    return make


@pytest.fixture
def sweep(request):
    """`@sweep(count)` runs a function of `draw` under Hypothesis, at once."""

    def run(count):
        examples = count * (10 if request.config.getoption("long") else 1)
        options = settings(
            max_examples=examples,
            derandomize=True,
            deadline=None,
            database=None,
            suppress_health_check=list(HealthCheck),
        )
        return lambda test: options(given(st.data())(lambda data: test(data.draw)))()

    return run

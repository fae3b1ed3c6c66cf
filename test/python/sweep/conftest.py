"""The fixture through which the sweep's tests run their cases."""

import pytest

from sweep.program import check

CASES_PER_FUNCTION = 40


@pytest.fixture(params=["static", "dynamic"])
def sweep(request, rng, devices):
    """Checks what `draw_cases()` yields, with static sizes or with sizes left to run time."""
    rounds = 10 if request.config.getoption("long") else 1

    def check_all(draw_cases):
        cases = [case for _ in range(rounds) for case in draw_cases()]
        assert cases
        for start in range(0, len(cases), CASES_PER_FUNCTION):
            # Mostly dynamic, so that fully dynamic ops and mixed ones both occur.
            check(
                cases[start : start + CASES_PER_FUNCTION],
                lambda: request.param == "dynamic" and rng.random() < 0.8,
                devices,
                options=["--threads", "3"],
            )

    return check_all

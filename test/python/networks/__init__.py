"""Whole networks, from each frontend."""

from network_values import TOLERANCE, measure_error


def assert_close(actual, expected):
    """Each is an array, or a sequence of them. Several are a detector's, and compare as sets."""
    error = measure_error(actual, expected)
    assert error <= TOLERANCE, f"off by {error:.2g} of the largest value"

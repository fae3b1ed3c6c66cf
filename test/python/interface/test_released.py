"""Nothing that a release has offered is removed or changed."""

import pytest

from . import PARTS, describe_c, describe_function, get_current, get_released


@pytest.mark.parametrize("part", PARTS)
def test_all_that_was_released_is_still_there(part):
    released = get_released(part)
    assert released
    assert sorted(released - get_current(part)) == []


@pytest.mark.parametrize(
    ("later", "is_compatible"),
    [
        (lambda a, b=1, c=2, *, d=None, e=3: None, True),
        (lambda a, b=1, *, d=None, e: None, False),
        (lambda a, c=2, b=1, *, d=None: None, False),
        (lambda a, b=2, *, d=None: None, False),
        (lambda a, b=1: None, False),
    ],
)
def test_a_function_may_only_gain_optional_parameters(later, is_compatible):
    first = set(describe_function("f", lambda a, b=1, *, d=None: None))
    assert (first <= set(describe_function("f", later))) == is_compatible


@pytest.mark.parametrize(
    ("old", "new", "is_compatible"),
    [
        ("void txF(int a);", "void txF(int b); void txG(void);", True),
        ("void txF(int a);", "void txF(long a);", False),
        ("enum TxE { TxA = 0 };", "enum TxE { TxA = 0, TxB = 1 };", True),
        ("enum TxE { TxA = 0 };", "enum TxE { TxB = 0, TxA = 1 };", False),
        ("struct TxLibrary { int a; };", "struct TxLibrary { int a, b; };", True),
        ("struct TxLibrary { int a; };", "struct TxLibrary { int b, a; };", False),
        ("struct TxTensor { int a; };", "struct TxTensor { int a, b; };", False),
    ],
)
def test_c_may_only_gain_functions_cases_and_table_entries(old, new, is_compatible):
    assert (set(describe_c(old)) <= set(describe_c(new))) == is_compatible

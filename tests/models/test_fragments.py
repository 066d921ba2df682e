"""Helpers have no machine code of their own, and must work all the same."""

import pytest

from whytag.models.compiled import compiled, helper


@helper
def quotient(dividend, divisor):
    return dividend // divisor


@helper
def half(number):
    return quotient(number, 2)


@compiled
def halves(number, divisor):
    return half(number) + quotient(number, divisor)


@compiled
def quarter(number):
    return half(half(number))


def test_a_helper_serves_several_loops_and_other_helpers():
    assert (halves(12, 3), quarter(12)) == (10, 3)


def test_an_error_in_a_helper_reaches_python():
    with pytest.raises(ZeroDivisionError):
        halves(12, 0)

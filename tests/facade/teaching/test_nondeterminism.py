from itertools import count, islice

import pytest

import unanim as cp
from tests.facade.teaching.cases import are_safe


def place_queens(n):
    columns = []
    for _ in range(n):
        columns.append(cp.either(*range(n)))
        if not are_safe(columns):
            cp.fail()
    return columns


def test_six_queens_in_order():
    assert list(cp.all_values(place_queens, 6)) == [
        [1, 3, 5, 0, 2, 4],
        [2, 5, 1, 4, 0, 3],
        [3, 0, 4, 1, 5, 2],
        [4, 2, 0, 5, 3, 1],
    ]
    assert cp.one_value(place_queens, n=4) == [1, 3, 0, 2]


def test_no_value():
    assert cp.one_value(place_queens, 3, default=None) is None
    assert list(cp.all_values(cp.either)) == []
    with pytest.raises(cp.ModelError, match="every choice fails"):
        cp.one_value(place_queens, 3)


def test_values_come_lazily_and_side_effects_stay():
    calls = []

    def natural():
        calls.append(None)
        return next(number for number in count() if cp.either(True, False))

    values = cp.all_values(natural)
    assert not calls
    assert list(islice(values, 3)) == [0, 1, 2] and len(calls) == 3


def test_searches_nest_and_interleave():
    def solvable_size():
        n = cp.either(2, 3, 4, 5)
        return n, cp.one_value(place_queens, n)[0]

    first, second = cp.all_values(solvable_size), cp.all_values(solvable_size)
    assert list(zip(first, second, strict=True)) == [((4, 1), (4, 1)), ((5, 0), (5, 0))]


def test_except_exception_does_not_swallow_a_failure():
    def careless():
        value = cp.either(1, 2)
        try:
            return value if value == 2 else cp.fail()
        except Exception:
            return "swallowed"

    assert list(cp.all_values(careless)) == [2]


def test_mistakes():
    with pytest.raises(cp.ModelError, match="works only in a function"):
        cp.either(1, 2)
    with pytest.raises(cp.ModelError, match="expected a function"):
        cp.all_values([1])
    shrinking = [1, 2, 3]
    with pytest.raises(cp.ModelError, match="called afresh"):
        list(cp.all_values(lambda: shrinking.remove(cp.either(*shrinking))))
    with pytest.raises(ZeroDivisionError):
        cp.one_value(lambda: 1 // cp.either(0, 1))

"""Decompositions and checkers whose method only shows on more items than the rig draws."""

from itertools import combinations, product
from math import perm
from random import Random

import pytest

import unanim as cp
from tests.facade.doubles import Strict, lowered
from unanim.harness.oracle import brute_force

DECOMPOSING = Strict("native", decompose=True)


@pytest.mark.parametrize("length", [5, 6, 7])
def test_the_network_sorts_every_row_of_bits_and_so_every_row(length):
    m = cp.Model()
    values, ordered = m.int_vars(0, 1, length), m.int_vars(0, 1, length)
    m.add(cp.sort(values, ordered))
    found = sorted(result.values for result in m.solutions(backend=DECOMPOSING))
    assert found == [(*bits, *sorted(bits)) for bits in product((0, 1), repeat=length)]


def test_all_different_by_values_counts_as_by_pairs():
    m = cp.Model()
    x = m.int_vars([0, 0, 0, 3, 3, 3, 6, 6], [2, 2, 2, 5, 5, 5, 8, 8])
    different = m.bool_var()
    m.add(different == cp.all_different(x))
    expected = perm(3, 3) ** 2 * perm(3, 2)
    assert m.count(assume=different) == expected
    assert m.count(assume=~different) == 3**8 - expected


@pytest.mark.parametrize("seed", range(6))
def test_a_reservoir_as_a_cumulative_keeps_its_solutions(seed, monkeypatch):
    monkeypatch.setattr("unanim.catalogue.resources.reservoir.MOST_PAIRED", 0)
    random, m = Random(seed), cp.Model()
    times, room = m.int_vars(-1, 1, 4), m.int_var(-1, 3)
    changes = [random.choice([-2, -1, 1, 2]) for _ in times]
    m.add(cp.reservoir(times, changes, -1, room, present=[*m.bool_vars(2), True, True]))
    assert "cumulative" in [row.kind for row in lowered(m).rows]
    assert sorted(result.values for result in m.solutions()) == sorted(brute_force(m))


def test_the_sweep_finds_the_boxes_that_share_a_cell():
    random, verdicts = Random(0), set()
    for _ in range(500):
        boxes = [[random.randrange(limit) for limit in (7, 7, 4, 4)] for _ in range(6)]
        cells = [set(product(range(x, x + w), range(y, y + h))) for x, y, w, h in boxes]
        apart = all(one.isdisjoint(other) for one, other in combinations(cells, 2))
        assert cp.no_overlap_2d.check(*map(list, zip(*boxes, strict=True))) == apart, boxes
        verdicts.add(apart)
    assert verdicts == {False, True}


@pytest.mark.parametrize("ignoring", [(), (1,)])
def test_a_repeated_value_is_found_exactly_where_all_different_fails(ignoring, monkeypatch):
    monkeypatch.setattr("unanim.catalogue.values.distinct.MOST_PAIRED", 0)
    m = cp.Model()
    x, excused = m.int_vars(0, 2, 3), m.bool_var()
    m.add(excused | ~cp.all_different([x[0], x[1] + 1, 2 // x[2]], ignoring=ignoring))
    expected = set(brute_force(m))
    for values in product(range(3), range(3), range(3), range(2)):
        fixed = cp.all(each == value for each, value in zip(m.variables, values, strict=True))
        assert bool(m.solve("native", assume=fixed)) == (values in expected)


def test_a_negated_all_different_grows_with_its_items():
    m = cp.Model()
    m.add(~cp.all_different(m.int_vars(0, 10**6, 300)))
    assert len(lowered(m).lower) < 4 * 300

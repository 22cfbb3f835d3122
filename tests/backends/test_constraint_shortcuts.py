"""The python-constraint adapter skips work on long sums and among many variables."""

import operator
import random
from itertools import product

import pytest

import unanim as cp
from tests.support import require_backend


@pytest.mark.parametrize("seed", range(24))
def test_no_solution_is_lost_or_added(seed, monkeypatch):
    require_backend("constraint")
    monkeypatch.setattr("unanim.backends.constraint.branching.MOST_RANKED", 2)
    generator = random.Random(seed)
    relation = [operator.le, operator.ge, operator.eq][seed % 3]
    weights = [generator.choice([-2, -1, 1, 1, 2]) for _ in range(9)]
    bound = generator.randint(-3, 6)
    m = cp.Model()
    x, flag = m.int_vars(0, 1, 9), m.bool_var()
    holds = relation(x @ weights, bound)
    m.add(holds == flag if seed % 2 else holds & flag)
    expected = {
        (*values, truth)
        for values in product([0, 1], repeat=9)
        if (truth := int(relation(sum(map(operator.mul, values, weights)), bound))) or seed % 2
    }
    assert sorted(s.values for s in m.solutions(backend="constraint")) == sorted(expected)
    assert m.count(x[3:8], backend="constraint") == len({values[3:8] for values in expected})


def test_variable_is_not_denied_the_value_that_it_took_before_backtracking():
    require_backend("constraint")
    m = cp.Model()
    x, y, z = m.int_var(2, 4), m.int_var(3, 4), m.int_var(0, 1)
    m.add(cp.all_different([x, y]), cp.all_different([x, y - 2, z]))
    m.add(cp.argmax([-1, 0, -1, z]) >= 0)
    assert m.count(backend="constraint") == 4

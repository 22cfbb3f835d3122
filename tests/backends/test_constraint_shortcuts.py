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

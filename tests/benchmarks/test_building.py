from itertools import permutations, product

import numpy as np
import pytest

from tests.support import require_backend


@pytest.fixture
def building():
    require_backend("cpsat")
    from unanim.benchmarks import building

    return building


def solve(message, variables=(), maximise=False):
    from ortools.sat.python import cp_model

    model = cp_model.CpModel()
    model.proto.copy_from(message)
    if maximise:
        model.maximize(sum(map(model.get_int_var_from_proto_index, variables)))
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    assert solver.solve(model) == cp_model.OPTIMAL
    return [solver.value(model.get_int_var_from_proto_index(index)) for index in variables]


def test_both_sides_build_the_same_assignment(building):
    costs = np.random.RandomState(0).randint(1, 100, (5, 5))
    best = min(costs[range(5), tasks].sum() for tasks in permutations(range(5)))
    by_hand = building.builders.assignment(costs)
    for message in (building.load(building.assignment(costs)), by_hand.proto):
        assert costs.ravel() @ solve(message, range(25)) == best


def test_both_sides_build_the_same_inequalities(building):
    triples = [[0, 1, 0], [1, 0, 1], [0, 0, 1]]
    best = max(
        sum(values)
        for values in product(range(101), repeat=2)
        if all(values[a] + 2 * values[b] <= values[c] + 50 for a, b, c in triples)
    )
    by_hand = building.builders.inequalities(2, triples)
    for message in (building.load(building.inequalities(2, triples)), by_hand.proto):
        assert sum(solve(message, range(2), maximise=True)) == best


def test_every_case_is_measured(building):
    assert [row.case for row in building.measure(terms=3000, repeats=1)] == [
        "31 x 31 assignment",
        "999 times a + 2*b <= c + 50",
        "built-in sum of 300",
        "built-in sum of 3,000",
        "import",
    ]

from random import Random

import pytest

import unanim as cp
from unanim.harness.oracle import brute_force
from unanim.models import queens


@pytest.mark.parametrize("n", [22, 30])
def test_a_boolean_board_needs_little_search(n):
    result = queens.boolean_board(n).model.solve(backend="native")
    assert result and result.stats["failures"] < 200


def test_random_covers_with_side_constraints_agree_with_brute_force():
    outcomes = set()
    for seed in range(60):
        random = Random(seed)
        m = cp.Model()
        chosen, extra = m.bool_vars(9), m.int_var(0, 2)
        for _ in range(random.randint(3, 6)):
            m.add(chosen[random.sample(range(9), random.randint(3, 5))].sum() == 1)
        m.add(chosen @ [random.randint(0, 3) for _ in range(9)] == 2 * extra + 1)
        solvable = bool(brute_force(m))
        assert bool(m.solve(backend="native", seed=seed)) == solvable
        outcomes.add(solvable)
    assert outcomes == {True, False}

"""Search under assumptions, against brute force."""

import random

import pytest

from tests.backends.flat_oracle import brute_force
from tests.native.audit import load
from tests.native.audit_cases import dense_case
from unanim.native.kernel.literals import at_least, at_most, value_of, variable_of
from unanim.native.loading.builder import engine_variable
from unanim.native.search.base import EXHAUSTED, SOLUTION, UNFINISHED
from unanim.native.search.conflict_driven import REFUTED, ConflictDriven
from unanim.native.settings import Statistics


def holds(literal, solution):
    value = solution[(variable_of(literal) >> 1) - 1]
    return (-value if variable_of(literal) & 1 else value) >= value_of(literal)


def random_bounds(flat, chooser):
    return [
        chooser.choice([at_least, at_most])(
            engine_variable(variable), chooser.randint(flat.lower[variable], flat.upper[variable])
        )
        for variable in chooser.choices(range(len(flat.lower)), k=chooser.randint(0, 6))
    ]


@pytest.mark.parametrize("kind", ["linear", "all_different", "table", "cumulative", "element"])
def test_one_search_answers_many_sets_of_assumptions(kind):
    long_cores = 0
    for seed in range(15):
        flat, chooser = dense_case(kind, seed), random.Random(seed)
        solutions = set(brute_force(flat))
        search = ConflictDriven(load(flat), Statistics())
        for _ in range(20):
            assumed = random_bounds(flat, chooser)
            search.assume(assumed)
            while (outcome := search.run(50)) == UNFINISHED:
                pass
            if outcome == SOLUTION:
                solution = tuple(search.solution(len(flat.lower)))
                assert solution in solutions
                assert all(holds(literal, solution) for literal in assumed)
                continue
            assert outcome in (REFUTED, EXHAUSTED)
            core = search.core if outcome == REFUTED else []
            assert not any(all(holds(literal, each) for literal in core) for each in solutions)
            for literal in core:
                assert any(variable_of(a) == variable_of(literal) and a >= literal for a in assumed)
            long_cores += len(core) > 1
    assert long_cores

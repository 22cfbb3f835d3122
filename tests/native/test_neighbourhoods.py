import random
from itertools import product

import pytest

from tests.backends.flat_oracle import holds
from tests.native.audit_cases import planted_case
from unanim.backends.native import NativeBackend, problem_of
from unanim.native.analysis.costs import costs_of
from unanim.native.kernel.literals import at_least, at_most
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.problem import AT_MOST, EQUAL, NOT_EQUAL, Linear, Problem
from unanim.native.search.base import EXHAUSTED, SOLUTION
from unanim.native.settings import Settings
from unanim.native.solving.neighbourhoods.worker import NeighbourhoodWorker, Walk
from unanim.native.workers.incumbent import Incumbent


def test_neighbourhood_search_alone_sorts_out_an_assignment_with_a_declared_total():
    size = 16
    problem = Problem([0] * (size + 1), [size - 1] * size + [10_000])
    problem.add("all_different", variables=list(range(size)), offsets=[0] * size, strength="auto")
    problem.linears = [Linear(list(range(size + 1)), [*range(1, size + 1), -1], EQUAL, 0)]
    problem.objective = {size: 1}
    problem.costs = costs_of(problem, Settings())
    incumbent = Incumbent(problem, Settings())
    assert incumbent.offer({place: place for place in range(size)})
    worker = NeighbourhoodWorker(problem, Settings(), [])
    # By the rearrangement inequality, the reversed order is the best.
    best = sum((place + 1) * (size - 1 - place) for place in range(size))
    for _ in range(5000):
        if incumbent.objective > best:
            worker.step(incumbent, 1 << 20)
    assert incumbent.objective == best


@pytest.mark.parametrize("kind", sorted(NativeBackend.kinds - {"custom"}))
def test_a_walk_meets_only_solutions_and_leaves_nothing_learned_behind(kind):
    for seed in range(2):
        flat, planted = planted_case([kind], seed)
        problem = problem_of(flat)
        choices = random.Random(seed)
        problem.objective = {v: choices.choice([-2, 1, 3]) for v in range(len(planted))}
        problem.costs = costs_of(problem, Settings())
        incumbent = Incumbent(problem, Settings())
        assert incumbent.accept(list(planted))
        walk = Walk(problem, Settings(seed=seed))
        turns = 0
        while walk.choices and (turns < 100 or walk.choice is not None):
            turns += 1
            walk.advance(incumbent, 1 << 20)
            assert holds(flat, walk.solution)
        search = walk.search
        search.assume(fixing(search, planted))
        assert search.run(1 << 40) == SOLUTION
        assert search.solution(len(planted)) == list(planted)


def fixing(search, values):
    variables = [v for v in range(len(values)) if v not in search.builder.dropped]
    return [
        bound(search.builder.variable(variable), values[variable])
        for variable, bound in product(variables, [at_least, at_most])
    ]


def test_a_refutation_on_an_excursion_does_not_outlast_it():
    problem = Problem([0] * 5, [4] * 5)
    problem.linears = [Linear([a, b], [1, -1], NOT_EQUAL, 0) for a in range(5) for b in range(a)]
    problem.objective = {0: 1}
    search = Walk(problem, Settings()).search
    search.engine.propagate()
    search.engine.begin_excursion()
    for variable in range(5):
        search.domains.set_upper(search.builder.variable(variable), 3, NO_REASON)
    search.start_excursion()
    assert search.run(1 << 40) == EXHAUSTED
    search.end_excursion()
    assert search.engine.clauses.learned_count == 0
    assert search.run(1 << 40) == SOLUTION


def test_costs_are_found_behind_nested_totals():
    problem = Problem([0] * 6, [100, 60, 9, 9, 9, 9])
    problem.linears = [
        Linear([0, 1, 2], [-1, 1, 4], AT_MOST, 0),
        Linear([1, 3, 4], [1, -2, 3], EQUAL, 30),
        Linear([2, 5], [1, 1], AT_MOST, 12),
    ]
    problem.objective = {0: 2}
    assert costs_of(problem, Settings()) == {2: 8, 3: 4, 4: -6}

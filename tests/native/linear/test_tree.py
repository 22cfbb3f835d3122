"""Each part of branch and bound alone, since in a whole run another worker may finish first."""

import random

import pytest

from tests.backends.flat_cases import random_case
from tests.backends.flat_oracle import brute_force, cost
from tests.native.linear.cases import RandomProgram
from unanim.backends.native import problem_of
from unanim.native.loading.builder import Builder
from unanim.native.loading.load import add_constraints, finish
from unanim.native.lp.extraction import Extraction
from unanim.native.search.base import EXHAUSTED, SOLUTION
from unanim.native.search.conflict_driven import ConflictDriven
from unanim.native.search.depth_first import DepthFirst
from unanim.native.settings import Settings
from unanim.native.specialists.linear.tree.specialist import BranchAndBound
from unanim.native.workers.incumbent import Incumbent


def prepared(seed):
    """A problem, its program and its optimum, which is None if it has no solution."""
    case = RandomProgram(seed, 1 + seed % 4)
    if seed % 3 == 0:
        case.add_side_constraints()
    solutions = case.name_the_objective() if seed % 5 == 0 else brute_force(case.flat)
    problem = problem_of(case.flat)
    program = Extraction(problem, problem.index.plain(), False)
    return problem, program, min((cost(case.flat, item) for item in solutions), default=None)


def check_end(incumbent, optimum):
    assert (None if incumbent.solution is None else incumbent.objective) == optimum


@pytest.mark.parametrize("seed", range(120))
def test_tiny_steps_keep_true_bounds_and_reach_the_optimum(seed):
    problem, program, optimum = prepared(seed)
    worker = BranchAndBound(problem, program if seed % 4 else None, True, seed % 2 == 0)
    run_alone(worker, problem, optimum, seed % 7 < 4)


def run_alone(worker, problem, optimum, is_eager):
    incumbent = Incumbent(problem, Settings())
    incumbent.settings.is_eager = is_eager
    while not incumbent.is_proven():
        assert not worker.is_retired
        worker.step(incumbent, 30)
        assert optimum is None or incumbent.bound <= optimum
    check_end(incumbent, optimum)


@pytest.mark.parametrize(
    "kind",
    [
        "lookup",
        "element",
        "cardinality",
        "bin_packing",
        "inverse",
        "all_different",
        "table",
        "regular",
        "product",
        "linear",
    ],
)
def test_globals_relaxed_on_new_flags_keep_the_optimum(kind, seeds=range(12)):
    for seed in seeds:
        flat, draw = random_case(kind, seed), random.Random(seed)
        problem = problem_of(flat)
        problem.objective = {v: draw.choice([-5, -2, 1, 3]) for v in range(len(problem.lower))}
        optimum = min((problem.objective_of(list(x)) for x in brute_force(flat)), default=None)
        worker = BranchAndBound(problem, None, True, False)
        worker.adds_flags = True
        if problem.objective:
            run_alone(worker, problem, optimum, True)


@pytest.mark.parametrize("loop", [DepthFirst, ConflictDriven])
@pytest.mark.parametrize("seed", range(60))
def test_the_other_searches_stay_right_with_the_relaxation(seed, loop):
    problem, program, optimum = prepared(seed)
    incumbent = Incumbent(problem, Settings())
    learning = loop is ConflictDriven and max(map(abs, problem.objective_range())) < 2**36
    builder = Builder(problem, Settings(), learning)
    add_constraints(builder)
    BranchAndBound(problem, program, True, False).strengthen(builder, incumbent)
    finish(builder)
    search = (loop if learning else DepthFirst)(builder, incumbent.statistics)
    while (outcome := search.run(10_000)) != EXHAUSTED:
        if outcome == SOLUTION:
            assert incumbent.accept(search.solution(len(problem.lower)))
            search.demand_better(incumbent.objective)
    check_end(incumbent, optimum)

"""Each part of branch and bound alone, since in a whole run another worker may finish first."""

import random
from itertools import combinations

import pytest

from tests.backends.flat_cases import Builder as FlatBuilder
from tests.backends.flat_cases import random_case
from tests.backends.flat_oracle import brute_force, cost
from tests.native.linear.cases import RandomProgram
from unanim.backends.native import problem_of
from unanim.flat import AT_MOST, EQUAL
from unanim.native.loading.builder import Builder
from unanim.native.loading.load import add_constraints, finish, load
from unanim.native.lp.extraction import Extraction
from unanim.native.lp.simplex.dual import OPTIMAL
from unanim.native.lp.solver import Solver
from unanim.native.problem import Linear, Problem
from unanim.native.search.base import EXHAUSTED, SOLUTION
from unanim.native.search.conflict_driven import ConflictDriven
from unanim.native.search.depth_first import DepthFirst
from unanim.native.settings import Settings
from unanim.native.specialists.linear.tree.best_first import BestFirst
from unanim.native.specialists.linear.tree.specialist import PATIENCE, BranchAndBound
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


def medians(seed, size):
    """The problem of choosing two sites, and its optimum."""
    draw, case = random.Random(seed), FlatBuilder()
    costs = [[draw.randint(1, 99) for _ in range(size)] for _ in range(size)]
    used = case.variables(0, 1, size)
    case.linear(dict.fromkeys(used, 1), AT_MOST, 2)
    objective = {}
    for prices in costs:
        served = case.variables(0, 1, size)
        case.linear(dict.fromkeys(served, 1), EQUAL, 1)
        objective.update(zip(served, prices, strict=True))
        for way, site in zip(served, used, strict=True):
            case.linear({way: 1, site: -1}, AT_MOST, 0)
    case.minimize(objective)
    pairs = combinations(range(size), 2)
    return problem_of(case.flat), min(sum(min(c[a], c[b]) for c in costs) for a, b in pairs)


def test_rows_of_two_terms_wait_until_they_fail():
    problem, optimum = medians(0, 46)
    program = Extraction(problem, problem.index.plain(), False).program
    solver = Solver(program)
    assert solver.solve(1e30, 1 << 40) == OPTIMAL
    assert len(solver.rows) < program.height() // 2
    for row in problem.linears:
        assert sum(solver.value(v) * c for v, c in row.terms()) < row.bound + 1e-4
    assert solver.objective() <= optimum


@pytest.mark.parametrize("seed", range(6))
def test_a_hurried_dive_rounds_in_batches_and_ends_in_a_solution(seed):
    draw, case = random.Random(seed), FlatBuilder()
    sets = case.variables(0, 1, 40)
    for _ in range(60):
        case.linear(dict.fromkeys(draw.sample(sets, 4), -1), AT_MOST, -1)
    case.minimize({each: draw.randint(9, 11) for each in sets})
    problem = problem_of(case.flat)
    builder, incumbent = load(problem, Settings(), False), Incumbent(problem, Settings())
    solver = Solver(Extraction(problem, problem.index.plain(), False).program)
    search = BestFirst(builder, incumbent.statistics, solver)
    search.rounding.is_greedy, search.guide.is_diving = False, True
    pauses = 0
    while incumbent.solution is None:
        search.advance(incumbent, 1)
        pauses += search.relaxation.is_paused
    assert pauses > 0
    assert not search.relaxation.is_paused
    for row in problem.linears:
        assert any(incumbent.solution[variable] for variable in row.variables)


def test_it_keeps_its_share_while_a_linear_model_has_no_solution():
    draw, variables = random.Random(0), list(range(40))
    problem = Problem(lower=[0] * 40, upper=[1] * 40)
    for _ in range(5):
        weights = [draw.randrange(1, 100) for _ in variables]
        problem.linears.append(Linear(variables, weights, EQUAL, sum(weights) // 2))
    problem.objective = dict.fromkeys(variables, 1)
    worker, incumbent = BranchAndBound(problem, None, True, False), Incumbent(problem, Settings())
    worker.spent = PATIENCE
    worker.step(incumbent, 10_000)
    assert (incumbent.solution, worker.is_opening, worker.is_retired) == (None, False, False)
    assert worker.idle() == 0

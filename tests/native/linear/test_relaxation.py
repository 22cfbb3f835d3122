"""The linear relaxation, against brute force and independent solvers."""

import random

import numpy as np
import pytest

import unanim as cp
from tests.backends.flat_cases import Builder
from tests.backends.flat_oracle import brute_force, cost
from tests.native.audit import audit
from tests.native.linear.cases import RandomProgram, check_optimum
from unanim.backends.native import problem_of
from unanim.flat import AT_MOST, EQUAL
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.lp.extraction import program_of
from unanim.native.lp.relaxation import Relaxation, within_domains
from unanim.native.lp.solver import Solver
from unanim.native.settings import Settings
from unanim.native.specialists.linear.specialist import find_linear


@pytest.mark.parametrize("learning", [False, True])
@pytest.mark.parametrize("seed", range(60))
def test_optima_match_brute_force(seed, learning):
    program = RandomProgram(seed, 2 + seed % 4)
    if seed % 3 == 0:
        program.add_side_constraints()
    solutions = program.name_the_objective() if seed % 5 == 0 else brute_force(program.flat)
    check_optimum(program.flat, solutions, learning)


@pytest.mark.parametrize("learning", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_the_greatest_of_several_sums_is_minimised(seed, learning):
    chooser, builder = random.Random(seed), Builder()
    jobs, span = builder.variables(0, 1, 6), builder.variable(0, 24)
    for sign in (1, -1, chooser.choice([1, -1])):
        times = {job: sign * chooser.randint(1, 6) for job in jobs}
        builder.linear({**times, span: -1}, AT_MOST, min(sum(times.values()), 0))
    builder.minimize({span: 2})
    check_optimum(builder.flat, brute_force(builder.flat), learning)


def test_explanations_pass_the_audit():
    conflicts = 0
    for seed in range(60):
        program = RandomProgram(seed, 1 + seed % 3)
        if program.largest > 1000:
            continue
        if seed % 4 == 0:
            program.add_side_constraints()
        flat = program.flat
        solutions = program.name_the_objective() if seed % 2 else brute_force(flat)
        costs = sorted(cost(flat, solution) for solution in solutions)
        limit = costs[len(costs) // 8] if costs else 0

        def extend(builder, limit=limit):
            problem, domains, objective = builder.problem, builder.domains, builder.objective
            builder.require(
                domains.set_upper(objective, limit // builder.objective_scale, NO_REASON)
            )
            rows = program_of(problem, problem.index.plain(), problem.clauses)
            Relaxation(builder, Solver(within_domains(rows, domains, objective)), 1 << 40)

        kept = [solution for solution in solutions if cost(flat, solution) <= limit]
        conflicts += audit(flat, seed, extend, kept)
    assert conflicts > 50


def knapsacks(model, random):
    taken, weights = model.bool_vars(30), random.randint(1, 1000, (4, 30))
    model.add((taken * weights).sum(axis=1) <= weights.sum(axis=1) // 3)
    model.maximize((taken * random.randint(1, 1000, 30)).sum())


def set_cover(model, random):
    chosen = model.bool_vars(80)
    model.add(cp.any(chosen[random.choice(80, 8, replace=False)]) for _ in range(40))
    model.minimize((chosen * random.randint(1, 100, 80)).sum())


def assignment(model, random):
    given = model.bool_vars((14, 14))
    model.add(given.sum(axis=0) == 1, given.sum(axis=1) == 1)
    model.minimize((given * random.randint(1, 100, (14, 14))).sum())


def facility_location(model, random):
    served, is_open = model.bool_vars((14, 7)), model.bool_vars(7)
    model.add(served.sum(axis=1) == 1, served <= is_open)
    model.minimize((served * random.randint(1, 100, (14, 7))).sum() + 60 * is_open.sum())


@pytest.mark.parametrize("learning", [False, True])
@pytest.mark.parametrize("family", [knapsacks, set_cover, assignment, facility_location])
def test_classic_programs_match_cpsat_with_few_failures(family, learning):
    model = cp.Model()
    family(model, np.random.RandomState(0))
    result = model.solve(backend="native", options={"learning": learning})
    assert result.status == "optimal"
    assert result.objective == model.solve(backend="cpsat", workers=1).objective
    assert result.stats["failures"] < 500


def test_precedences_and_differences_get_no_relaxation():
    builder = Builder()
    first, second, gap, last = builder.variables(0, 20, 4)
    builder.linear({first: 1, second: -1}, AT_MOST, -3)
    builder.linear({last: 1, second: -1, gap: -1}, EQUAL, 0)
    builder.minimize({last: 1})
    assert find_linear(problem_of(builder.flat), Settings()) == []

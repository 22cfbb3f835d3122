"""The simplex method and its certificates, against HiGHS."""

import random

import highspy
import numpy as np
import pytest

from unanim.native.lp.certificate import Certificate
from unanim.native.lp.program import LinearProgram
from unanim.native.lp.simplex.breakpoints import INFINITE
from unanim.native.lp.simplex.dual import INFEASIBLE, OPTIMAL, Simplex
from unanim.native.lp.simplex.inverse import MAX_HEIGHT
from unanim.native.lp.solver import Solver
from unanim.native.lp.warm_start import WarmStart
from unanim.native.support.sorting import indices


def optimum_by_highs(costs, bounds, rows):
    """Each row is a dictionary of terms, and the least and greatest sum. None if infeasible."""
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    for cost, (lower, upper) in zip(costs, bounds, strict=True):
        highs.addCol(cost, lower, upper, 0, [], [])
    for terms, least, greatest in rows:
        weights = np.array(list(terms.values()), float)
        highs.addRow(least, greatest, len(terms), list(terms), weights)
    highs.run()
    is_solved = highs.getModelStatus() == highspy.HighsModelStatus.kOptimal
    return highs.getObjectiveValue() if is_solved else None


@pytest.mark.parametrize("seed", range(9))
def test_rows_columns_and_bounds_may_change_between_solves(seed):
    draw, simplex = random.Random(seed), Simplex()
    # Idle rows decide whether the basis is an inverse, factors, or one and then the other.
    for _ in range([0, MAX_HEIGHT - 10, MAX_HEIGHT][seed % 3]):
        simplex.add_row(-1.0, 1.0)
    variables, costs, bounds, rows = [], [], [], {}
    for _ in range(40):
        for _ in range(1 if variables else 12):
            costs.append(draw.uniform(-3, 20))
            bounds.append((0.0, 2.0))
            variables.append(simplex.add_column(costs[-1]))
            for row in draw.sample(list(rows), min(3, len(rows))):
                rows[row][0][len(costs) - 1] = 1.0
                simplex.add_entry(row, variables[-1], 1.0)
            simplex.set_bounds(variables[-1], *bounds[-1])
        terms = {c: draw.choice([-1.0, 1.0, 1.0, 3.0]) for c in draw.sample(range(len(costs)), 6)}
        limits = draw.choice([(1.0, 50.0), (2.0, 50.0), (1.0, 3.0), (2.0, 2.0)])
        row = simplex.add_row(*limits)
        rows[row] = (terms, *limits)
        for column, weight in terms.items():
            simplex.add_entry(row, variables[column], weight)
        column = draw.randrange(len(costs))
        bounds[column] = draw.choice([(0.0, 1.0), (0.0, 0.0), (1.0, 1.0)])
        simplex.set_bounds(variables[column], *bounds[column])
        expected = optimum_by_highs(costs, bounds, rows.values())
        assert simplex.solve(INFINITE, 10**9) == (INFEASIBLE if expected is None else OPTIMAL)
        if expected is None:
            continue
        column = max(range(len(costs)), key=lambda each: simplex.values[variables[each]] % 1)
        without = [*bounds[:column], (0.0, 0.0), *bounds[column + 1 :]]
        probed = optimum_by_highs(costs, without, rows.values())
        estimate = simplex.probe(variables[column], 0.0, 0.0, 1e6, 70)
        assert estimate == pytest.approx(1e6 if probed is None else probed)
        assert simplex.objective == pytest.approx(expected)
        for row in [row for row in rows if not simplex.is_tight(row)][: draw.randrange(2)]:
            simplex.remove_row(row)
            del rows[row]


@pytest.mark.parametrize("seed", range(10))
def test_warm_solves_are_certified(seed):
    draw, program, rows = random.Random(seed), LinearProgram(), []
    width = 25 + 5 * seed if seed else 200
    costs = [draw.choice([-30, -7, -1, 0, 1, 1, 12]) for _ in range(width)]
    for column, cost in enumerate(costs):
        program.add_column(column, 0, 4, cost)
    for _ in range(width * 3 // 5):
        terms = {c: draw.choice([-9, -1, 1, 1, 4, 20]) for c in draw.sample(range(width), 6)}
        bound, is_equation = 2 * sum(terms.values()), draw.random() < 0.25
        # A repeated row makes some bases singular.
        for _ in range(draw.choice([1, 1, 1, 2])):
            rows.append((terms, bound if is_equation else -highspy.kHighsInf, bound))
            for column, weight in terms.items():
                program.add_entry(column, weight)
            program.end_row(bound, is_equation)
    solver = Solver(program)
    lower, upper = program.lower[:], program.upper[:]
    for _ in range(10 if seed else 2):
        for column in range(width):
            value = draw.randint(1, 3)
            lower[column], upper[column] = (value, value) if draw.random() < 0.2 else (0, 4)
            solver.set_bounds(column, lower[column], upper[column])
        expected = optimum_by_highs(costs, list(zip(lower, upper, strict=True)), rows)
        outcome, certificate = solver.solve(INFINITE, 10**9), Certificate(solver)
        certificate.round_multipliers(outcome, 0.0)
        certificate.add_up()
        excess = certificate.excess(lower, upper)
        if expected is None:
            assert (outcome, certificate.scale) == (INFEASIBLE, 0)
            assert excess > 0
            continue
        assert outcome == OPTIMAL
        assert expected - 0.01 <= excess / certificate.scale <= expected + 1e-6
        rest = Solver(program.reduced(lower, upper, indices(program.height())), solver)
        assert rest.solve(INFINITE, 10**9) == OPTIMAL
        # Its coefficients may have been tightened.
        assert rest.objective() >= expected - 0.02


@pytest.mark.parametrize("height", [60, MAX_HEIGHT + 20])
def test_a_warm_start_brings_back_its_optimum_and_its_cuts(height):
    draw, program, rows = random.Random(height), LinearProgram(), []
    costs = [draw.randint(-99, -50) for _ in range(80)]
    for column, cost in enumerate(costs):
        program.add_column(column, 0, 4, cost)
    for _ in range(height):
        terms = {column: draw.randint(1, 9) for column in draw.sample(range(80), 6)}
        rows.append((terms, -highspy.kHighsInf, 25))
        for column, weight in terms.items():
            program.add_entry(column, weight)
        program.end_row(25, False)
    program.cuts = height // 2
    solver = Solver(program)
    assert solver.solve(INFINITE, 10**9) == OPTIMAL
    start, values = WarmStart(solver), [solver.value(column) for column in range(80)]

    for column in range(0, 80, 2):
        solver.set_bounds(column, 0, 0)
    assert solver.solve(INFINITE, 10**9) == OPTIMAL
    for row in range(program.first_cut(), height):
        if not solver.simplex.is_tight(solver.places[row]):
            solver.deactivate(row)

    start.resume()
    for column in range(80):
        solver.set_bounds(column, 0, 4)
    solver.simplex.prepare()
    assert [solver.value(column) for column in range(80)] == pytest.approx(values, abs=1e-6)
    assert solver.solve(INFINITE, 0) == OPTIMAL
    expected = optimum_by_highs(costs, [(0, 4)] * 80, rows)
    assert solver.objective() == pytest.approx(expected, abs=0.02)

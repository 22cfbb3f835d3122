"""Each family of cuts keeps every solution that brute force finds, and cuts off some points."""

import random
from itertools import product

import pytest

from tests.backends.flat_cases import Builder
from tests.backends.flat_oracle import brute_force
from tests.native.linear.cases import RandomProgram
from unanim.backends.native import problem_of
from unanim.flat import AT_MOST, EQUAL
from unanim.native.loading.builder import engine_variable
from unanim.native.loading.load import load
from unanim.native.lp.cuts.aggregation import Aggregator
from unanim.native.lp.cuts.implications import Implications
from unanim.native.lp.cuts.pool import Candidates
from unanim.native.lp.cuts.sums import Point
from unanim.native.lp.extraction import program_of
from unanim.native.lp.relaxation import Relaxation, within_domains
from unanim.native.lp.solver import Solver
from unanim.native.settings import Settings


def knapsacks(seed):
    case = RandomProgram(seed, 1 + seed % 3)
    return case.flat, brute_force(case.flat)


def lots(seed):
    """Three periods. Some set-ups are negated, and amounts need not count from 0."""
    draw, builder = random.Random(seed), Builder()
    low, unit = draw.choice([0, 0, -2, 3]), draw.choice([1, 1, 2])
    made, ready = builder.variables(low, low + 5, 3), builder.variables(0, 1, 3)
    stocks, demands = builder.variables(0, 6, 3), [draw.randint(0, 3) for _ in made]
    costs = {stock: draw.randint(1, 3) for stock in stocks}
    for week, demand in enumerate(demands):
        before = {stocks[week - 1]: 1} if week else {}
        builder.linear({made[week]: unit, stocks[week]: -1, **before}, EQUAL, demand + unit * low)
        most, sign = draw.randint(3, 5), draw.choice([1, 1, -1])
        builder.linear({made[week]: 1, ready[week]: -sign * most}, AT_MOST, low + most * (sign < 0))
        costs[ready[week]] = sign * draw.randint(3, 12)
    builder.linear(dict.fromkeys(made[:2], 1), AT_MOST, 2 * low + draw.randint(3, 7))
    builder.minimize(costs)
    solutions = []
    for amounts, setups in product(product(range(6), repeat=3), product((0, 1), repeat=3)):
        left = [unit * sum(amounts[:end]) - sum(demands[:end]) for end in (1, 2, 3)]
        if min(left) >= 0 and max(left) <= 6:
            solutions.append([low + amount for amount in amounts] + list(setups) + left)
    rows = problem_of(builder.flat).linears
    return builder.flat, [
        values
        for values in solutions
        if all(row.holds_for(sum(values[v] * c for v, c in row.terms())) for row in rows)
    ]


def conflicts(seed):
    draw, builder = random.Random(seed), Builder()
    literals = [draw.choice([v, v, ~v]) for v in builder.variables(0, 1, 8)]
    for _ in range(16):
        builder.clause([~literal for literal in draw.sample(literals, 2)])
    builder.minimize({max(v, ~v): draw.randint(4, 6) * (1 if v < 0 else -1) for v in literals})
    return builder.flat, brute_force(builder.flat)


def gomory(aggregator, implications):
    aggregator.round_tableau(10**9)


def aggregated(aggregator, implications):
    for row in range(aggregator.point.program.height()):
        aggregator.round_rows(row)


def covers(aggregator, implications):
    total, knapsack = aggregator.total, aggregator.knapsack
    for row, sign in product(range(aggregator.point.program.height()), (1, -1)):
        total.reset(0)
        total.add_row(row, 1)
        if knapsack.load(total, sign, True) and knapsack.cover():
            aggregator.candidates.offer(knapsack.cut)


def paths(aggregator, implications):
    for row, sign in product(range(aggregator.point.program.height()), (1, -1)):
        aggregator.follow_path(row, sign)


def implied(aggregator, implications):
    implications.separate(aggregator.candidates, 10**9)


@pytest.mark.parametrize(
    ("family", "model", "least_length"),
    [
        (gomory, knapsacks, 3),
        (gomory, lots, 3),
        (aggregated, knapsacks, 3),
        (aggregated, lots, 3),
        (covers, knapsacks, 3),
        (covers, lots, 2),
        (paths, lots, 3),
        (implied, knapsacks, 2),
        (implied, conflicts, 3),
    ],
)
def test_cuts_keep_every_solution(family, model, least_length, seeds=range(30)):
    found = 0
    for seed in seeds:
        flat, solutions = model(seed)
        problem = problem_of(flat)
        builder = load(problem, Settings(), False)
        if not solutions:
            continue
        program = program_of(problem, problem.index.plain(), problem.clauses)
        program = within_domains(program, builder.domains, builder.objective)
        relaxation = Relaxation(builder, Solver(program), 1 << 60)
        implications = Implications(builder.engine, relaxation)
        points = [{engine_variable(v): x for v, x in enumerate(values)} for values in solutions]
        for _round in range(3):
            builder.engine.propagate()
            assert relaxation.is_solved()
            candidates = Candidates(Point(relaxation.solver))
            family(Aggregator(candidates, builder.random), implications)
            for cut in candidates.cuts:
                variables = [relaxation.program.variables[column] for column in cut.columns]
                terms = list(zip(variables, cut.coefficients, strict=True))
                assert all(sum(x[v] * c for v, c in terms) <= cut.bound for x in points), seed
                found += len(terms) >= least_length
            candidates.activate_best(1000)
            relaxation.solve_again()
    assert found >= 8

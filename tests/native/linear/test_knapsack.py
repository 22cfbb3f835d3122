"""The dynamic programme for one row, against brute force and the textbook table."""

import numpy as np
import pytest

import unanim as cp
from tests.backends.flat_cases import Builder
from tests.backends.flat_oracle import brute_force, cost
from tests.native.linear.cases import RandomProgram, check_optimum
from unanim.backends.native import problem_of
from unanim.flat import AT_MOST
from unanim.native.lp.extraction import program_of
from unanim.native.settings import Settings
from unanim.native.specialists.linear.knapsack.cardinality import cardinality_bound

IMPOSSIBLE = -(10**15)
PROFITS = {
    "uncorrelated": lambda weights, random: random.randint(1, 300, len(weights)),
    "weak": lambda weights, random: np.maximum(weights + random.randint(-30, 31, len(weights)), 1),
    "strong": lambda weights, random: weights + 30,
    "inverse": lambda weights, random: np.maximum(weights - 30, 1),
    "subset sum": lambda weights, random: weights,
    "ceiling": lambda weights, random: 3 * -(-weights // 3),
}


def best_by_table(weights, profits, capacity):
    """For each weight up to the capacity, the best profit at exactly that weight (Bellman)."""
    table = np.full(capacity + 1, IMPOSSIBLE)
    table[0] = 0
    for weight, profit in zip(weights, profits, strict=True):
        if weight <= capacity:
            table[weight:] = np.maximum(table[weight:], table[: capacity + 1 - weight] + profit)
    return table


@pytest.mark.parametrize("seed", range(60))
def test_one_row_needs_no_search(seed):
    flat = RandomProgram(seed, 1).flat
    stats = check_optimum(flat, brute_force(flat))
    assert stats["nodes"] == 0


@pytest.mark.parametrize("learning", [False, True])
@pytest.mark.parametrize("seed", range(30))
def test_one_row_with_side_constraints(seed, learning):
    program = RandomProgram(seed, 1)
    program.add_side_constraints()
    solutions = program.name_the_objective() if seed % 2 else brute_force(program.flat)
    check_optimum(program.flat, solutions, learning)


@pytest.mark.parametrize("seed", range(30))
def test_one_row_without_an_objective(seed):
    flat = RandomProgram(seed, 1).flat
    flat.objective = None
    check_optimum(flat, brute_force(flat))


@pytest.mark.parametrize("seed", range(40))
def test_the_cardinality_bound_is_a_bound(seed):
    flat = RandomProgram(seed, 1).flat
    problem = problem_of(flat)
    bound = cardinality_bound(program_of(problem, problem.linears, []), 0, Settings())
    assert all(bound <= cost(flat, solution) for solution in brute_force(flat))


def test_the_cardinality_bound_is_tight_when_profits_follow_weights():
    program = Builder()
    weights = dict(zip(program.variables(0, 1, 6), [3, 4, 5, 6, 7, 8], strict=True))
    program.linear(weights, AT_MOST, 16)
    program.minimize({item: -weight - 100 for item, weight in weights.items()})
    problem = problem_of(program.flat)
    assert cardinality_bound(program_of(problem, problem.linears, []), 0, Settings()) == -316


@pytest.mark.parametrize("form", ["packing", "covering", "equation", "named totals"])
@pytest.mark.parametrize("kind", PROFITS)
@pytest.mark.parametrize(("count", "copies"), [(90, 1), (25, 5)])
def test_larger_knapsacks_match_the_table(count, copies, kind, form):
    random = np.random.RandomState(count + len(kind) + len(form))
    weights = random.randint(1, 300, count)
    profits = PROFITS[kind](weights, random)
    capacity = int(copies * weights.sum() * random.uniform(0.1, 0.6))
    table = best_by_table(weights.repeat(copies), profits.repeat(copies), capacity)
    model = cp.Model()
    taken = model.int_vars(0, copies, count)
    weight, profit = (taken * weights).sum(), (taken * profits).sum()
    if form == "covering":
        model.add(weight >= copies * weights.sum() - capacity)
        model.minimize(profit)
        expected = copies * profits.sum() - table.max()
    elif form == "named totals":
        load, total = model.int_var(0, capacity), model.int_var(0, 10**6)
        model.add(load == weight, total == profit)
        model.maximize(total)
        expected = table.max()
    else:
        model.add(weight == capacity if form == "equation" else weight <= capacity)
        model.maximize(profit)
        expected = table[-1] if form == "equation" else table.max()
    result = model.solve(backend="native")
    assert (result.status, result.objective, result.stats["nodes"]) == ("optimal", expected, 0)


def test_even_weights_never_sum_to_an_odd_number():
    model = cp.Model()
    taken = model.bool_vars(60)
    model.add((taken * range(1000, 1120, 2)).sum() + model.int_var(0, 0) == 30_001)
    assert model.solve(backend="native").status == "infeasible"

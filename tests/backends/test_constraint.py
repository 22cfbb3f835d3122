"""The python-constraint adapter leaves the search to the library, and spares it the auxiliaries."""

import operator
import random
from itertools import product

import constraint as library
import pytest

import unanim as cp
from unanim.harness.oracle import brute_force


@pytest.fixture
def problems(monkeypatch):
    """Each problem that the library is asked to solve."""
    made = []

    class Problem(library.Problem):
        def __init__(self, solver):
            super().__init__(solver)
            made.append(self)

    monkeypatch.setattr(library, "Problem", Problem)
    return made


def test_solutions_come_in_the_order_of_the_same_model_written_by_hand():
    problem = library.Problem(library.BacktrackingSolver())
    problem.addVariables(range(5), range(6, -1, -1))
    problem.addConstraint(library.MaxSumConstraint(11, [1, 2, 1]), [2, 3, 4])
    problem.addConstraint(lambda a, b: a < b, [1, 3])
    problem.addConstraint(library.AllDifferentConstraint())
    m = cp.Model()
    x = m.int_vars(0, 6, 5)
    m.add(x[2] + 2 * x[3] + x[4] <= 11, x[1] < x[3], cp.all_different(x))
    by_hand = [tuple(map(found.get, range(5))) for found in problem.getSolutions()]
    assert [found.values for found in m.solutions(backend="constraint")] == by_hand


def test_the_solver_and_the_constraints_are_the_librarys(problems):
    m = cp.Model()
    x = m.int_vars(1, 9, 4)
    m.add(cp.all_different(x), x[:3].sum() == 9, x[1:].sum() <= 12, x[0] * x[1] > 4)
    assert m.count(backend="constraint") == len(brute_force(m))
    [problem] = problems
    assert type(problem.getSolver()) is library.BacktrackingSolver
    _, *posted = (getattr(each, "_inner", each) for each, _ in problem._constraints)
    kinds = {type(each).__name__.removesuffix("Constraint") for each in posted}
    assert kinds == {"AllDifferent", "ExactSum", "MaxSum", "Function"}


@pytest.mark.parametrize("goal", ["count", "minimize"])
@pytest.mark.parametrize(
    "term",
    [
        lambda x, y, z: (x * 10**6 + y) * (z * 10**6 - x),
        lambda x, y, z: (x * 10**9 + y) // (z + 4) % 1_000_003,
        lambda x, y, z: cp.if_then_else(x < y, 10**9 * z, -(10**8) * y),
        lambda x, y, z: cp.max(0, 10**9 * x - y) + abs(10**9 * z - 1),
        lambda x, y, z: cp.element([x * 10**9, y, z, x * y], abs(z)),
        lambda x, y, z: 10**9 * ((x < y) & (y < z) | (x + z == 1)) + x,
    ],
)
def test_auxiliaries_are_never_listed(problems, term, goal):
    m = cp.Model()
    x, y, z = m.int_vars(-3, 3, 3)
    value = term(x, y, z)
    m.add((x + y >= 1) | ((x != z) & (y <= z)))
    if goal == "count":
        m.add(value >= 2)
        assert m.count(backend="constraint") == len(brute_force(m))
    else:
        m.minimize(value)
        best = min(m.checker().objective([*found]) for found in brute_force(m))
        assert m.solve("constraint").objective == best
    assert {variable for problem in problems for variable in problem._variables} == {0, 1, 2}


def test_a_wide_variable_that_follows_from_others_needs_no_list():
    m = cp.Model()
    x, (total, peak) = m.int_vars(0, 3, 3), m.int_vars(0, 10**15, 2)
    m.add(total == x @ [10**9, 10**6, 1], total >= 2_000_001, peak >= x * 10**7 + total)
    m.minimize(peak)
    assert m.solve("constraint").objective == 22_000_001


def test_a_count_on_a_defined_variable_has_no_repeats():
    m = cp.Model()
    x, total = m.int_vars(0, 3, 3), m.int_var(0, 99)
    m.add(total == x.sum())
    assert m.count([total], backend="constraint") == 10


@pytest.mark.parametrize(
    ("count", "high", "message"),
    [
        (2, 10**18, r"over 0\.\.1,000,000,000,000,000,000 has more than the limit of 200,000"),
        (2, 200_000, "limit of 200,000"),
        (60, 199_999, "over 10,000,000 values"),
        (5_001, 1, "over 5,000 variables"),
    ],
)
def test_what_cannot_be_listed_is_refused(count, high, message):
    m = cp.Model()
    x = m.int_vars(0, high, count)
    m.add(x[:-1] != x[1:])
    with pytest.raises(cp.UnsupportedError, match=f"{message}.*another back end"):
        m.solve("constraint")


def test_sums_that_empty_a_domain_make_the_model_infeasible():
    m = cp.Model()
    x = m.int_vars(0, 5, 4)
    m.add(x[:3].sum() <= 1, x[:3].sum() >= 9, x[1:].sum() == 7)
    assert m.solve("constraint").status == "infeasible"


@pytest.mark.parametrize("seed", range(24))
def test_long_sums_of_either_sign_keep_all_solutions(seed):
    generator = random.Random(seed)
    relation = [operator.le, operator.ge, operator.eq][seed % 3]
    weights = [generator.choice([-2, -1, 1, 1, 2]) for _ in range(6)]
    bound = generator.randint(-3, 6)
    m = cp.Model()
    x, flag = m.int_vars(-1, 1, 6), m.bool_var()
    holds = relation(x @ weights, bound)
    m.add(holds == flag if seed % 2 else holds & flag)
    expected = {
        (*values, truth)
        for values in product([-1, 0, 1], repeat=6)
        if (truth := int(relation(sum(map(operator.mul, values, weights)), bound))) or seed % 2
    }
    assert sorted(s.values for s in m.solutions(backend="constraint")) == sorted(expected)
    assert m.count(x[2:5], backend="constraint") == len({values[2:5] for values in expected})


def test_long_rows_that_are_tested_whole_keep_all_solutions(monkeypatch):
    monkeypatch.setattr("unanim.backends.constraint.translation.MOST_PAIRED", 0)
    monkeypatch.setattr("unanim.backends.constraint.translation.MOST_SUM_STEPS", 0)
    m = cp.Model()
    x = m.int_vars(0, 4, 5)
    m.add(cp.all_different(x + range(5)), x @ [1, -2, 3, 1, -1] == 4, x[1:].sum() <= 9)
    m.add(cp.element(x, x[0]) + 1 >= x[4])
    assert {found.values for found in m.solutions(backend="constraint")} == set(brute_force(m))

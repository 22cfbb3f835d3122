import pytest

from tests.backends.flat_cases import random_case
from tests.backends.flat_oracle import brute_force as flat_solutions
from tests.native.test_aliases import named_problem
from tests.native.test_search import brute_force
from unanim.backends.native import problem_of
from unanim.native.lp.implied import add_implied
from unanim.native.lp.linearising import Linearisation
from unanim.native.problem import EQUAL, NOT_EQUAL, Linear, Problem


def implied_rows(problem):
    linearisation = Linearisation(problem, False)
    add_implied(linearisation, [], 1000)
    return linearisation.rows


def count_checked_rows(problem, solutions):
    problem.objective = dict.fromkeys(range(len(problem.lower)), 1)
    rows = implied_rows(problem)
    for row in rows:
        for values in solutions:
            terms = zip(row.variables, row.coefficients, strict=True)
            assert row.holds_for(sum(values[variable] * weight for variable, weight in terms))
    return len(rows) if solutions else 0


@pytest.mark.parametrize("kind", ["maximum", "minimum", "absolute", "product", "linear"])
def test_the_rows_of_functions_and_guards_hold_in_every_solution(kind):
    cases = [random_case(kind, seed) for seed in range(40)]
    assert sum(count_checked_rows(problem_of(flat), flat_solutions(flat)) for flat in cases) > 10


def test_the_rows_of_named_values_hold_in_every_solution():
    problems = map(named_problem, range(25))
    assert sum(count_checked_rows(problem, brute_force(problem)) for problem in problems) > 50


def test_a_variable_whose_values_all_have_names_is_their_weighted_sum():
    problem = Problem([2, 0, 0, 0], [4, 1, 1, 1])
    for value, literal in ((2, 1), (3, ~2), (4, 3)):
        problem.linears.append(Linear([0], [1], EQUAL, value, literal))
        problem.linears.append(Linear([0], [1], NOT_EQUAL, value, ~literal))
    assert count_checked_rows(problem, brute_force(problem)) == 2
    assert [row.relation for row in implied_rows(problem)] == [EQUAL, EQUAL]

from itertools import product

import pytest

from tests.backends.flat_cases import random_case
from tests.backends.flat_oracle import brute_force, domains
from unanim.backends.native import problem_of
from unanim.native.lp.linearising import Linearisation

EXACT_KINDS = [
    "linear",
    "product",
    "lookup",
    "element",
    "cardinality",
    "bin_packing",
    "inverse",
    "all_different",
    "table",
    "forbidden_table",
    "regular",
]


def fits(rows, values):
    return all(row.holds_for(sum(values[v] * factor for v, factor in row.terms())) for row in rows)


@pytest.mark.parametrize("may_add_booleans", [True, False])
@pytest.mark.parametrize("kind", EXACT_KINDS)
def test_rows_admit_every_solution_and_where_they_say_so_no_other(kind, may_add_booleans):
    exact = 0
    for seed in range(25):
        flat = random_case(kind, seed)
        problem = problem_of(flat)
        linearisation = Linearisation(problem, may_add_booleans)
        is_exact = sum(map(linearisation.add_row, problem.rows)) == len(problem.rows)
        for row in problem.linears:
            linearisation.add_linear(row)
        is_exact &= not problem.clauses and (may_add_booleans or not problem.linears)
        exact += is_exact
        solutions = set(map(tuple, brute_force(flat)))
        for values in product(*domains(flat)) if is_exact else solutions:
            extended = linearisation.extend(list(values))
            assert fits(linearisation.rows, extended) == (values in solutions), seed
    assert exact > 5 or not may_add_booleans

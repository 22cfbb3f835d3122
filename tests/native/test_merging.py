"""Variables that stand for each other, in the places that limit what may replace them."""

import random

import pytest

from tests.backends.flat_cases import Builder, check_against_brute_force
from tests.backends.flat_oracle import brute_force, cost
from unanim.backends.native import NativeBackend, problem_of
from unanim.flat import EQUAL, SearchAdvice
from unanim.native.analysis.merging import Merging
from unanim.native.settings import Settings
from unanim.native.solving.enumerator import Enumerator
from unanim.native.solving.prover import Prover


def shifted_index(seed):
    """An index, and a shifted copy of it that only a constraint's own variable can be."""
    choices, builder = random.Random(seed), Builder()
    shift = choices.choice([-1, 1, 2])
    first = 0 if shift < 0 else 2
    index = builder.variable(first, first + 2)
    result, item = builder.variable(0, 3), builder.variable(-1, 2)
    copy = builder.variable(first - shift - seed % 2, first + 2 - shift)
    builder.linear({index: 1, copy: -1}, EQUAL, shift)
    if seed % 3:
        builder.row("lookup", index=index, values=choices.choices(range(4), k=6), result=result)
    else:
        items = choices.choices([item, result, copy], k=6)
        builder.row("element", index=index, variables=items, result=result)
    builder.row("maximum", variables=[copy, result], offsets=[-3, -1], result=item)
    builder.minimize({copy: choices.choice([-3, 3]), result: 1})
    return builder.flat


def with_auxiliary_copy(flat):
    problem = problem_of(flat)
    problem.declared = 3
    return problem


@pytest.mark.parametrize("seed", range(18))
def test_a_shifted_index_is_merged_and_keeps_its_solutions(seed):
    flat = shifted_index(seed)
    flat.objective = None
    assert Merging(problem_of(flat)).images
    check_against_brute_force(NativeBackend(), flat, seed)


@pytest.mark.parametrize("seed", range(18))
def test_an_auxiliary_takes_the_place_of_the_variable_that_it_replaces(seed):
    flat = shifted_index(seed)
    problem, expected = with_auxiliary_copy(flat), brute_force(flat)
    reduced = Merging(problem).reduced
    assert reduced.lower[0] < reduced.upper[0]
    assert reduced.lower[3] == reduced.upper[3]
    enumerator = Enumerator(problem, Settings(), [0, 1, 2])
    assert sorted(map(tuple, enumerator.advance(True))) == [values[:3] for values in expected]
    prover = Prover(problem, Settings())
    prover.explore(prover.whole, None)
    values = prover.advance()
    assert tuple(values) in expected
    assert prover.original.objective_of(values) == cost(flat, values)


@pytest.mark.parametrize("seed", range(6))
def test_advice_on_a_replaced_variable_keeps_its_order(seed):
    flat = shifted_index(seed)
    flat.advice = [SearchAdvice([0, 1, 2], "input_order", "max")]
    enumerator = Enumerator(with_auxiliary_copy(flat), Settings(), [0, 1, 2])
    expected = [values[:3] for values in reversed(brute_force(flat))]
    assert list(map(tuple, enumerator.advance(True))) == expected


@pytest.mark.parametrize("pair", [(0, 1), (0, ~1), (~0, 1), (~0, ~1)])
def test_two_clauses_that_make_an_equivalence_are_merged(pair):
    builder = Builder()
    builder.variables(0, 1, 3)
    for clause in (pair, [~literal for literal in pair], [1, 2], [~2, 0, 1]):
        builder.clause(list(clause))
    assert len(Merging(problem_of(builder.flat)).reduced.clauses) == 2
    check_against_brute_force(NativeBackend(), builder.flat, 0)

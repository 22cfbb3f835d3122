"""Which variables get flags, and the holes that short rows carry."""

import pytest

from tests.backends.flat_cases import RandomRows, check_enumeration
from tests.backends.flat_oracle import brute_force
from tests.native.audit import audit
from unanim.backends.native import NativeBackend
from unanim.flat import AT_MOST, EQUAL, NO_SOURCE, NOT_EQUAL, Row
from unanim.native.kernel.engine import CONSISTENT
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.loading.builder import engine_variable
from unanim.native.loading.load import load
from unanim.native.problem import Advice, Linear, Problem
from unanim.native.settings import Settings


def reified(make, terms, bound):
    boolean = make.variable(0, 1)
    make.linear(terms, EQUAL, bound, boolean)
    make.linear(terms, NOT_EQUAL, bound, ~boolean)
    return boolean


def elements(make):
    """Any variable may be an item, the index and the result at once."""
    members = [make.among(make.random.sample(range(5), 4)) for _ in range(3)]
    indices = [make.variable(0, 3), make.among([0, 1, 3])]
    for index in indices:
        items = make.random.choices([*members, *members, *indices, make.constant(2)], k=4)
        result = make.random.choice([*members, *indices, make.constant(1)])
        arguments = {"index": index, "variables": items, "result": result}
        make.flat.rows.append(Row("element", arguments, NO_SOURCE))


def equalities(make):
    members = [make.among(make.random.sample(range(5), 3)) for _ in range(4)]
    pairs = [make.random.sample(members, 2) for _ in range(3)]
    tests = [reified(make, {x: 1, y: -1}, make.random.choice([0, 0, 1])) for x, y in pairs]
    make.clause(tests[:2])
    make.clause([tests[2], make.random.choice([tests[0], ~tests[0]])])


def wide_tests(make):
    values = make.random.choice([[0, 2, 3, 40, 99], list(range(90))])
    wide, narrow = make.among(values), make.variable(0, 2)
    tests = [reified(make, {wide: 1}, make.random.choice([0, 2, 40, values[-1]])) for _ in range(2)]
    tests.append(reified(make, {wide: 1, narrow: -1}, make.random.choice([0, 38])))
    make.clause([test ^ -make.random.randrange(2) for test in tests])
    make.linear({tests[0]: 1, tests[1]: 1, narrow: 1}, AT_MOST, 2)


def numbered_pairs(make):
    high, low = make.variable(-1, 2), make.variable(0, 2)
    number = make.among(make.random.sample(range(-8, 9), 10))
    make.linear({high: make.random.choice([3, -4]), low: 1, number: -1}, EQUAL, 0)


def tables_of_pairs(make):
    members = [make.among(make.random.sample(range(-1, 4), size)) for size in (2, 3, 4, 4)]
    for _ in range(3):
        count, cells = make.random.randint(4, 24), [*range(-1, 4)] * 4 + [None]
        rows = [make.random.choices(cells, k=2) for _ in range(count)]
        arguments = {"variables": make.random.choices(members, k=2), "rows": rows}
        make.flat.rows.append(Row("table", arguments, NO_SOURCE))


def wide_disequations(make):
    members = [make.among([0, *make.random.sample(range(1, 5), 2), 300]) for _ in range(3)]
    pairs = [make.random.sample(members, 2) for _ in range(2)]
    weights = [{x: 1, y: make.random.choice([-1, -1, 2])} for x, y in pairs]
    make.clause([~reified(make, terms, make.random.randrange(3)) for terms in weights])


def long_disequations(make):
    members = [*make.variables(0, 1, 4), make.variable(-1, 1)]
    sums = [{each: make.random.choice([1, 1, -1, 2]) for each in members} for _ in range(2)]
    make.linear(sums[0], NOT_EQUAL, make.random.randrange(4))
    make.clause([~reified(make, sums[1], make.random.randrange(4)), members[0]])


SHAPES = [elements, equalities, wide_tests, numbered_pairs, tables_of_pairs]


@pytest.mark.parametrize("shape", [*SHAPES, wide_disequations, long_disequations])
def test_solutions_and_explanations_agree_with_brute_force(shape):
    for seed in range(20):
        make = RandomRows(seed)
        shape(make)
        audit(make.flat, seed)
        expected, everything = brute_force(make.flat), list(range(make.flat.declared))
        for learning in True, False:
            options = {"learning": learning}
            check_enumeration(NativeBackend(), make.flat, expected, everything, options=options)


def left_after(problem, fixed, variable):
    builder = load(problem, Settings(), True)
    domains = builder.domains
    for each, value in fixed.items():
        assert domains.fix(engine_variable(each), value, NO_REASON)
    assert builder.engine.propagate() == CONSISTENT
    return [v for v in problem.domain(variable) if domains.contains(engine_variable(variable), v)]


def test_an_element_passes_holes_between_its_items_index_and_result():
    problem = Problem([0] * 5, [2, 4, 4, 4, 4])
    problem.values = {1: [0, 1, 4], 2: [0, 2, 4], 4: [0, 1, 2, 4]}
    problem.add("element", index=0, variables=[1, 2, 3], result=4)
    assert left_after(problem, {4: 2}, 0) == [1, 2]
    assert left_after(problem, {3: 3}, 0) == [0, 1]
    assert left_after(problem, {0: 1}, 4) == [0, 2, 4]
    problem.lower[4] = problem.upper[4] = 1
    assert left_after(problem, {}, 0) == [0, 2]


def test_an_element_keeps_only_the_values_and_places_that_have_support():
    problem = Problem([0] * 5, [2, 6, 6, 6, 6])
    problem.values = {1: [0, 2, 6], 2: [1, 3, 5], 3: [0, 4, 6], 4: [0, 2, 4, 6]}
    problem.add("element", index=0, variables=[1, 2, 3], result=4)
    assert left_after(problem, {}, 0) == [0, 2]
    assert left_after(problem, {1: 6}, 4) == [0, 4, 6]


def test_the_number_of_a_pair_passes_holes():
    problem = Problem([0] * 3, [2, 2, 8])
    problem.values = {2: [0, 1, 2, 3, 5, 6, 7, 8]}
    problem.linears.append(Linear([0, 1, 2], [3, 1, -1], EQUAL, 0))
    assert left_after(problem, {1: 1}, 0) == [0, 2]


def test_a_guarded_equality_passes_holes():
    problem = Problem([0] * 4, [4, 4, 1, 1])
    problem.values = {0: [0, 1, 4], 1: [0, 1, 2, 4]}
    problem.linears.append(Linear([0, 1], [1, -1], EQUAL, 0, 2))
    problem.clauses.append([2, 3])
    assert left_after(problem, {3: 0}, 1) == [0, 1, 4]
    assert left_after(problem, {1: 2}, 3) == [1]


@pytest.mark.parametrize(("tested", "flags"), [(3, 0), (100, 500)])
def test_only_a_densely_tested_domain_gets_flags(tested, flags):
    problem = Problem([0] * (1 + tested), [499] + [1] * tested)
    for value in range(tested):
        problem.linears.append(Linear([0], [1], EQUAL, 4 * value, 1 + value))
        problem.linears.append(Linear([0], [1], NOT_EQUAL, 4 * value, ~(1 + value)))
    assert load(problem, Settings(), True).domains.flag_count == flags


def test_binding_advice_sees_the_holes_of_a_sparse_domain():
    problem = Problem([0], [500])
    problem.values = {0: [0, 7, 500]}
    assert load(problem, Settings(), True).domains.flag_count == 0
    problem.advice = [Advice([0], "first_fail", "min")]
    assert load(problem, Settings(), False).domains.size(engine_variable(0)) == 3

import random
from itertools import permutations

import pytest

from tests.backends.flat_cases import Builder, run
from tests.backends.flat_oracle import brute_force, holds
from tests.native.audit import audit_search, load, wake_filters
from unanim.backend import Goal
from unanim.backends.native import NativeBackend
from unanim.flat import AT_MOST, EQUAL
from unanim.native.search.base import EXHAUSTED, SOLUTION
from unanim.native.search.depth_first import DepthFirst
from unanim.native.settings import Statistics

both_loops = pytest.mark.parametrize("learning", [False, True])


def all_different(builder, variables, offsets=None, strength="auto"):
    offsets = offsets or [0] * len(variables)
    builder.row("all_different", variables=list(variables), offsets=offsets, strength=strength)


def count(flat, learning):
    everything = list(range(flat.declared))
    options = {"learning": learning}
    return run(NativeBackend(), flat, goal=Goal.COUNT, distinct_on=everything, options=options)[1]


def in_an_interval(builder):
    all_different(builder, builder.variables(1, 30, 31))


def beside_wide_variables(builder):
    all_different(builder, builder.variables(0, 10**9, 5) + builder.variables(-70, 0, 72))


def in_a_set(builder):
    evens = range(0, 40, 2)
    all_different(builder, builder.variables(0, 50, 5) + [builder.among(evens) for _ in range(21)])


def in_a_sparse_set(builder):
    millions = range(0, 20 * 10**6, 10**6)
    crowd = [builder.among(millions) for _ in range(21)]
    all_different(builder, [builder.variable(0, 10**9), *crowd])


def in_a_set_at_domain_strength(builder):
    crowd = [builder.among(range(0, 10_000, 500)) for _ in range(21)]
    all_different(builder, crowd, strength="domain")


def in_a_huge_interval(builder):
    all_different(builder, builder.variables(1, 20_000, 20_001))


def after_propagation(builder):
    variables, limit = builder.variables(0, 1000, 25), builder.variable(0, 1000)
    all_different(builder, variables)
    builder.row("maximum", variables=variables, offsets=[0] * 25, result=limit)
    builder.linear({limit: 1}, AT_MOST, 23)


def with_exceptions(builder):
    variables = builder.variables(0, 20, 5) + builder.variables(1, 20, 21)
    builder.row("all_different_except", variables=variables, ignored=[0])


def with_counts(builder):
    variables = builder.variables(0, 9, 21) + builder.variables(0, 14, 5)
    counts = builder.variables(0, 2, 15)
    builder.row("cardinality", variables=variables, values=list(range(15)), counts=counts)


def with_counts_to_reach(builder):
    variables = builder.variables(0, 14, 19) + builder.variables(10, 14, 20)
    counts = builder.variables(2, 39, 10) + builder.variables(0, 39, 5)
    builder.row("cardinality", variables=variables, values=list(range(15)), counts=counts)


def in_an_inverse(builder):
    forward = builder.variables(0, 14, 16) + builder.variables(0, 29, 14)
    builder.row("inverse", forward=forward, backward=builder.variables(0, 29, 30))


def in_bins(builder):
    sizes = [51 + item % 9 for item in range(21)]
    loads = builder.variables(0, 100, 20)
    builder.row("bin_packing", bins=builder.variables(0, 19, 21), sizes=sizes, loads=loads)


def in_bins_with_odd_room(builder):
    loads = builder.variables(0, 21, 10)
    builder.row(
        "bin_packing", bins=builder.variables(0, 9, 41), sizes=[4, 6] * 20 + [2], loads=loads
    )


def in_a_frame(builder):
    sides = [builder.constant(2)] * 26
    xs, ys = builder.variables(0, 8, 26), builder.variables(0, 8, 26)
    builder.row("no_overlap_2d", xs=xs, ys=ys, widths=sides, heights=sides)


PIGEONHOLES = [in_an_interval, beside_wide_variables, in_a_set, in_a_sparse_set, after_propagation]
PIGEONHOLES += [with_exceptions, with_counts, with_counts_to_reach, in_an_inverse, in_bins]
PIGEONHOLES += [in_bins_with_odd_room, in_a_frame, in_a_set_at_domain_strength, in_a_huge_interval]


@both_loops
@pytest.mark.parametrize("write", PIGEONHOLES)
def test_pigeonholes_are_refuted_without_search(write, learning):
    builder = Builder()
    write(builder)
    assert not load(builder.flat, learning).feasible


@both_loops
def test_a_small_pigeonhole_behind_free_variables_is_refuted_soon(learning):
    builder = Builder()
    builder.variables(0, 1, 40)
    all_different(builder, builder.variables(0, 5, 7) + builder.variables(0, 20, 2))
    finished = count(builder.flat, learning)
    assert finished.count == 0
    assert finished.stats["failures"] < 50_000


@both_loops
def test_the_least_maximum_of_distinct_values_is_proven(learning):
    builder = Builder()
    variables, top = builder.variables(1, 200, 25), builder.variable(0, 200)
    all_different(builder, variables)
    builder.row("maximum", variables=variables, offsets=[0] * 25, result=top)
    builder.minimize({top: 1})
    found, finished = run(NativeBackend(), builder.flat, options={"learning": learning})
    assert (found[-1][top], finished.exhausted) == (25, True)


def queens(size, strength):
    builder = Builder()
    rows = builder.variables(0, size - 1, size)
    for slope in (0, 1, -1):
        all_different(builder, rows, [slope * column for column in range(size)], strength)
    return builder.flat


@both_loops
@pytest.mark.parametrize("strength", ["auto", "value", "bounds", "domain"])
def test_every_strength_counts_the_queens(strength, learning):
    assert count(queens(7, strength), learning).count == 40


def test_filters_that_do_not_pay_are_seldom_run():
    plain, automatic = (count(queens(9, strength), False) for strength in ("value", "auto"))
    assert automatic.stats["propagations"] < 1.05 * plain.stats["propagations"]


@both_loops
@pytest.mark.parametrize("strength", ["auto", "bounds", "domain"])
@pytest.mark.parametrize("base", [-(2**62), 2**36, 2**62 - 10**7])
def test_far_and_sparse_values(base, strength, learning):
    builder = Builder()
    values = [base + step for step in (0, 1, 10**5, 10**6, 10**6 + 1)]
    variables = [builder.among(values[:size]) for size in (2, 3, 3, 5, 5)]
    all_different(builder, variables, strength=strength)
    assert count(builder.flat, learning).count == len(brute_force(builder.flat)) == 8


@pytest.mark.parametrize("strength", ["bounds", "domain"])
def test_learning_keeps_a_planted_permutation_of_many_words(strength):
    chooser, builder, size = random.Random(1), Builder(), 70
    planted = chooser.sample(range(size), size)
    variables = [builder.variable(max(value - 3, 0), min(value + 3, size - 1)) for value in planted]
    all_different(builder, variables, strength=strength)
    for _ in range(14):
        terms = {variable: chooser.randint(1, 9) for variable in chooser.sample(variables, 9)}
        builder.linear(terms, EQUAL, sum(planted[v] * weight for v, weight in terms.items()))
    assert audit_search(builder.flat, [tuple(planted)], 60).failures > 20


@both_loops
def test_inverse_lists_every_permutation(learning):
    builder = Builder()
    builder.row("inverse", forward=builder.variables(0, 4, 5), backward=builder.variables(0, 4, 5))
    settings = {"distinct_on": list(range(10)), "options": {"learning": learning}}
    found, _ = run(NativeBackend(), builder.flat, goal=Goal.ENUMERATE, **settings)
    assert sorted(solution[:5] for solution in found) == list(permutations(range(5)))
    assert all(holds(builder.flat, solution) for solution in found)


@pytest.mark.parametrize("top", [7, 700])
def test_small_groups_keep_every_solution_once_their_filters_wake(top):
    builder = Builder()
    variables = builder.variables(0, 3, 3) + [builder.among([1, 2, top]) for _ in range(2)]
    all_different(builder, variables)
    loaded = load(builder.flat, learning=False)
    search, found = DepthFirst(loaded, Statistics()), []
    while (outcome := search.run(20)) != EXHAUSTED:
        wake_filters(loaded)
        if outcome == SOLUTION:
            found.append(tuple(search.solution(5)))
    assert sorted(found) == brute_force(builder.flat)

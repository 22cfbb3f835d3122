"""Counting arguments, against brute force."""

import numpy as np
import pytest

import unanim as cp
from tests.native.cores.cases import Sums, lowered, weighted_case
from unanim.native.settings import Settings
from unanim.native.specialists.counting.argument import Argument
from unanim.native.specialists.counting.families import families_of, opposed_pairs


def argued(problem, assumed=(), detailed=True, by_parts=False):
    argument = Argument(problem, set(assumed), Settings())
    if by_parts:
        argument.pairs = opposed_pairs(families_of(argument.facts.rows))
    while not argument.is_finished() and (detailed or not argument.is_detailed):
        argument.advance(1 << 16 if detailed else 1)
    return argument


@pytest.mark.parametrize("by_parts", [False, True])
def test_a_core_has_no_solution(by_parts):
    cores = 0
    for seed in range(200):
        case, truths = Sums(seed), {}
        for _ in range(7):
            (constraint, truth), switch = case.rule(), case.model.bool_var()
            case.model.add(cp.implies(switch, constraint))
            truths[switch.id] = truth
        assumed = [id if case.random.random() < 0.85 else ~id for id in truths]
        core = argued(lowered(case.model)[0], assumed, by_parts=by_parts).core
        if core is not None:
            assert set(core) <= set(assumed)
            assert not np.all([truths[id] for id in core], axis=0).any(), seed
            cores += 1
    assert cores > 20


def test_a_bound_never_passes_the_optimum():
    tight = 0
    for seed in range(150):
        problem, constant, optimum = weighted_case(seed)
        argument = argued(problem)
        if optimum is not None:
            assert argument.core is None and argument.bound + constant <= optimum, seed
            tight += argument.bound + constant == optimum
    assert tight > 50


def roster(form, nurses, days, cover, contract):
    model = cp.Model()
    if form == "booleans":
        work = model.bool_vars((nurses, days, 3))
        model.add(work.sum(2) <= 1, work.sum(0) >= cover, work.sum((1, 2)) <= contract)
        return model
    shift = model.int_vars(0, 3, (nurses, days))
    model.add((shift > 0).sum(1) <= contract)
    if form == "counts":
        model.add(cp.count(shift, value, axis=0) >= cover for value in (1, 2, 3))
    else:
        model.add(cp.cardinality(day, [1, 2, 3], cover) for day in shift.T)
    return model


@pytest.mark.parametrize("form", ["booleans", "counts", "cardinality"])
def test_the_totals_alone_show_that_demand_exceeds_supply(form):
    assert argued(lowered(roster(form, 41, 14, 10, 10))[0], detailed=False).core == []
    assert argued(lowered(roster(form, 42, 14, 10, 10))[0], detailed=False).core is None
    assert roster(form, 8, 7, 2, 5).solve("native").status == "infeasible"


@pytest.mark.parametrize("form", ["booleans", "counts", "cardinality"])
def test_where_the_count_is_exact_its_point_is_a_roster(form):
    model = roster(form, 7, 7, 2, 6)
    point = argued(lowered(model)[0]).point
    assert model.check([point[variable.id] for variable in model.variables])


def test_rows_that_could_overflow_are_left_out():
    model = cp.Model()
    x = model.int_vars(0, 2**59, 4)
    model.add(x.sum() >= 2**60, x.sum() <= 2**60)
    assert argued(lowered(model)[0]).core is None


def test_one_short_day_is_found_in_a_large_roster():
    model = cp.Model()
    work = model.bool_vars((60, 30, 3))
    model.add(work.sum(2) <= 1, work.sum(0) >= 10, work.sum((1, 2)) <= 25, work[:31, 27] == 0)
    assert argued(lowered(model)[0], detailed=False).core == []

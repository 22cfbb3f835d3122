"""Sums of rules that fail."""

from fractions import Fraction
from random import Random

import numpy as np
import pandas as pd
import pytest

import unanim as cp
from unanim.explaining.shortages.rows import NO_MEMBER, Limit, Relaxation, Row, Units
from unanim.explaining.shortages.search import find_shortage
from unanim.explaining.shortages.shortage import added_up
from unanim.harness.fuzzing.cases import make_case
from unanim.harness.oracle import brute_force
from unanim.harness.runs import RunSettings
from unanim.modelling.rules import members_of

HOURS = pd.Series({"early": 7.5, "night": 10.25}).rename_axis("shift")


def shortage_of(model):
    members = members_of(model._problem)
    return find_shortage(model._problem.table, members, range(len(members)), 60)


def ward(nurses, days, need, contract):
    model = cp.Model()
    work = model.bool_vars({"nurse": nurses, "day": days, "shift": HOURS.index}, "work")
    model.add(work.sum("shift") <= 1, name="one shift")
    model.add(work.sel(shift="night").shift("day") + work.sel(shift="early") <= 1, name="rest")
    model.add(work.sum("nurse") >= need, name="cover")
    model.add((work * HOURS).sum(["day", "shift"]) <= contract, name="contract")
    return model, work


def test_a_large_model_is_explained_by_its_sum_and_repaired():
    model, work = ward(30, 42, 6, 140)
    why = model.explain("native", time_limit=20)
    assert why.to_dict()["shortage"] == {
        "needs": {"cover": 42 * 6 * 17.75},
        "allows": {"contract": 30 * 140},
        "shortfall": 273,
        "unit": "contract",
    }
    lines = str(why).splitlines()
    assert len(lines) <= 10 and "cover needs 4,473; contract allows 4,200 (273 short" in lines[1]
    [repair] = why.repairs
    missing = np.maximum(6 - repair.result[work.sum("nurse")].to_numpy(), 0).sum()
    assert repair.total == missing >= repair.at_least == 27
    assert model.subset(c for c in model.constraints if c.name != "cover").check(
        repair.result.values
    )


def test_a_shortage_on_one_day_is_found_among_the_rest():
    model, work = ward(30, 42, 3, 400)
    model.add(work.sel(nurse=list(range(5, 30)), day=20).sum("shift") == 0, name="leave")
    why = model.explain("native", repairs=False)
    assert str(why.shortage).startswith("cover needs 6; one shift allows 5, given leave (1 short")
    assert why.minimal and {member.labels.get("day", 20) for member in why.conflict} == {20}


def test_every_back_end_is_told_a_shortage_that_it_could_not_prove(each_backend):
    model = cp.Model()
    shift = model.choice_vars(["am", "pm", "off"], {"nurse": 50, "day": 42})
    for name in ("am", "pm"):
        model.add((shift == name).sum("nurse") >= 20, name="cover")
    model.add((shift == "off").sum("day") >= 9, name="days off")
    model.add((shift == "am") | (shift != "am"), name="padding")
    shortage = model.explain(each_backend, repairs=False).shortage
    assert (shortage.shortfall, sum(shortage.needs.values())) == (30, 40 * 42 + 50 * 9)


def test_globals_that_count_take_part():
    model = cp.Model()
    x = model.bool_vars((4, 5))
    model.add([cp.at_least(row, 3) for row in x], name="demand")
    model.add([cp.at_most(column, 2) for column in x.T], name="supply")
    assert str(model.explain().shortage).startswith("demand needs 12; supply allows 10 (2 short")


def test_a_chain_of_comparisons_is_no_shortage():
    model = cp.Model()
    x, y = model.int_vars(0, 9, 2)
    model.add(x < y, y < x)
    assert model.explain().shortage is None


def test_weights_that_prove_nothing_are_rejected():
    bounds = [Limit(0, NO_MEMBER, 0)] * 2, [Limit(1, NO_MEMBER, 1)] * 2
    rows = [Row({0: -1, 1: -1}, -2, NO_MEMBER), Row({0: 1, 1: 1}, 1, NO_MEMBER)]
    relaxation = Relaxation(rows, *bounds)
    assert added_up(relaxation, {0: Fraction(1), 1: Fraction(1)}, [], Units(), None).shortfall == 1
    assert added_up(relaxation, {0: Fraction(1), 1: Fraction(2)}, [], Units(), None) is None


def test_a_shortage_is_always_true_and_its_floors_hold():
    found = 0
    for seed in range(90):
        random, model = Random(seed), cp.Model()
        x = [model.int_var(random.randint(-1, 0), random.randint(1, 3)) for _ in range(5)]
        for _ in range(random.randint(2, 6)):
            terms = [
                random.choice([v, v, v == 1, v >= 1])
                for v in random.sample(x, random.randint(1, 4))
            ]
            total = cp.sum([random.choice([1, 1, 2, 0.5, -1]) * term for term in terms])
            limit = random.choice([0, 1, 2.5, 4])
            sides = [total <= limit, total >= limit, total > limit, total == limit, limit > total]
            model.add(random.choice(sides), name=random.choice("abc"))
        if (shortage := shortage_of(model)) is None:
            continue
        found += 1
        core = model.subset([])
        core.add([member.expression for member in shortage.weights])
        assert not brute_force(core), seed
        for rule in {member.rule for member in shortage.weights}:
            soft = model.subset(c for c in model.constraints if c.name != rule.name)
            eased = [c.expression for c in model.constraints if c.name == rule.name]
            soft.prefer(eased, per="unit")
            result = soft.solve("native")
            assert not result or result.objective >= shortage.least_easing(rule) - 1e-9, seed
    assert found > 10


@pytest.mark.parametrize("first", [0, 100])
def test_a_model_with_a_solution_has_no_shortage(first):
    for number in range(first, first + 100):
        case = make_case(3, number, RunSettings())
        assert not (case.solutions and shortage_of(case.model)), number

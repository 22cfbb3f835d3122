"""An infinite limit means no limit, wherever a limit is taken."""

import itertools
from math import inf

import numpy as np
import pandas as pd
import pytest

import unanim as cp

ROADS = [[0, 10, 20, 30], [10, 0, 12, 22], [20, 12, 0, 11], [30, 22, 11, 0]]

RULES = {
    "scalar": (lambda x: [x[0] <= inf, x[1] > -inf, np.inf > x[2] / 2], lambda p: True),
    "undefined side": (lambda x: 6 // x[0] <= inf, lambda p: p[0] != 0),
    "list": (lambda x: x <= [1, inf, 0], lambda p: p[0] <= 1 and p[2] <= 0),
    "reflected": (lambda x: np.array([-inf, 0.5, -inf]) <= x, lambda p: p[1] >= 1),
    "array": (lambda x: x < inf, lambda p: True),
    "one against many": (lambda x: x[0] <= [inf, 1], lambda p: p[0] <= 1),
    "at_most": (lambda x: cp.at_most(x > 0, inf), lambda p: True),
    "cumulative": (lambda x: cp.cumulative(x, 2, [1, 2, 3], inf), lambda p: True),
    "sliding_sum": (
        lambda x: cp.sliding_sum(x, 2, 1, inf),
        lambda p: p[0] + p[1] >= 1 and p[1] + p[2] >= 1,
    ),
    "reservoir": (
        lambda x: cp.reservoir(x, [2, 3, -1], 0, inf),
        lambda p: p[2] >= min(p[:2]),
    ),
    "bin_packing": (
        lambda x: cp.bin_packing(x, [2, 3, 4], [inf, 3], at_most=True),
        lambda p: set(p) <= {0, 1} and np.dot(p, [2, 3, 4]) <= 3,
    ),
}


@pytest.mark.parametrize("name", RULES)
def test_in_constraints(name):
    state, holds = RULES[name]
    model = cp.Model()
    model.add(state(model.int_vars(-1, 2, 3)))
    found = {each.values for each in model.solutions(limit=inf, time_limit=inf)}
    assert found == set(filter(holds, itertools.product(range(-1, 3), repeat=3)))


def test_in_labelled_data_and_soft_rules():
    model = cp.Model()
    hours = model.int_vars(0, 9, {"nurse": ["Ann", "Bob"]})
    model.prefer(hours <= pd.Series({"Bob": inf, "Ann": 4}), weight=2, per="unit")
    model.maximize(hours.sum())
    assert model.solve()[hours].to_dict() == {"Ann": 4, "Bob": 9}


@pytest.mark.parametrize("rule", ["x == inf", "x >= inf", "x + inf", "x <= [inf, None]"])
def test_infinity_is_no_value(rule):
    with pytest.raises(cp.ModelError):
        eval(rule, {"x": cp.Model().int_var(0, 9), "inf": inf})


def test_in_a_schedule(each_backend):
    model = cp.Model()
    plan = cp.Schedule(model, 30)
    saw = plan.resource("saw", unavailable=[(-inf, 2), (9, inf)])
    yard = plan.resource("yard", inf, unavailable=[(0, 3), (3, 30, 5)])
    a = plan.task("a", 3, on={saw: 1, yard: 7}, release=-inf, deadline=inf)
    b = plan.task("b", 2, on={saw: 1, yard: 7})
    c = plan.task("c", 4, on={yard: 7})
    model.add(a.before(b, max_delay=inf), a.before(c, delay=-inf, max_delay=0))
    starts = [a.start, b.start, c.start]
    found = {tuple(each[starts]) for each in model.solutions(backend=each_backend)}
    assert found == {
        (first, second, third)
        for first, second, third in itertools.product(range(3, 30), repeat=3)
        if first + 3 <= second <= 7 and third <= first + 3
    }


def test_in_a_fleet(each_backend):
    model = cp.Model()
    fleet = cp.Fleet(model, ROADS, 2)
    fleet.carry([0, 5, 5, 5], [inf, 4])
    times = fleet.keep_times([0, -inf, 0, 0], [inf, inf, inf, 30])
    model.add(times.start[1] >= 5000)
    model.minimize(fleet.distance)
    if each_backend == "constraint":
        pytest.skip("it lists domains")
    result = model.solve(each_backend)
    assert (result.status, fleet.routes(result)) == ("optimal", [[0, 3, 2, 1, 0], []])


def test_in_runs():
    model = cp.Model()
    model.minimize(model.int_var(1, 3))
    assert model.explain(time_limit=inf).status == "feasible"
    assert model.propagate(time_limit=inf)
    assert model.trace(limit=inf, time_limit=inf).result.objective == 1
    assert next(cp.solve_many([model], time_limit=inf)).objective == 1

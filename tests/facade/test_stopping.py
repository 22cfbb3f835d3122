"""The rules that end an optimisation early, and what a search without a solution leaves."""

import pickle
import time
from random import Random

import pytest

import unanim as cp
from tests.support import require_backend
from unanim.backend import Backend, Finished, Found
from unanim.support.clock import Clock

NEVER = 60
"""A time limit that only a faulty rule would reach."""


class Scripted(Backend):
    """Gives some values of one variable, with bounds. Then it is silent but for a later bound."""

    def __init__(self, steps, later=None, heeds_clock=True):
        super().__init__()
        self.steps, self.later, self.heeds_clock, self.given = steps, later, heeds_clock, 0

    def version(self):
        return "scripted"

    def run(self, flat, request):
        clock = Clock(request.deadline)
        for value, bound in self.steps:
            self.given += 1
            yield Found([[value]], bound)
        request.progress.bound = lambda: self.later
        while self.heeds_clock and clock.remaining() > 0:
            time.sleep(0.002)
        yield Finished(False)


def single(sense="minimize", factor=1):
    model = cp.Model()
    getattr(model, sense)(factor * model.int_var(-200, 200))
    return model


@pytest.mark.parametrize(
    ("rule", "given"),
    [({"gap": 0.2}, 2), ({"gap": 0.1}, 3), ({"gap": 0.099}, 4), ({"absolute_gap": 10}, 3)],
)
def test_a_gap_ends_the_search_just_when_it_is_reached(rule, given):
    backend = Scripted([(150, None), (110, 90), (100, 90), (95, 90), (94, 90)], heeds_clock=False)
    result = single().solve(backend, **rule)
    assert (backend.given, result.status, result.bound) == (given, "feasible", 90)
    assert result.stats["stopped"] == next(iter(rule))
    assert result.gap == (result.objective - 90) / result.objective


def test_a_gap_is_in_the_objectives_own_units():
    # The flat objective is -x.
    result = single("maximize", 0.5).solve(
        Scripted([(100, -110)]), absolute_gap=5, time_limit=NEVER
    )
    assert (result.objective, result.bound, result.stats["stopped"]) == (50, 55, "absolute_gap")


def test_a_bound_that_rises_in_silence_counts_and_is_kept():
    result = single().solve(Scripted([(100, 0)], later=99), gap=0.01, time_limit=NEVER)
    assert (result.status, result.bound, result.stats["stopped"]) == ("feasible", 99, "gap")


def test_no_gap_rests_on_a_guess_or_on_an_objective_of_zero():
    model = single()
    assert model.solve(Scripted([(0, -1)]), gap=9, time_limit=0.05).stats["stopped"] == "time_limit"
    model.mark_guess("it is made up")
    assert model.solve(Scripted([(9, 8)]), gap=9, time_limit=0.05).stats["stopped"] == "time_limit"


def test_patience_waits_for_a_first_solution_and_not_for_the_caller():
    result = single().solve(Scripted([]), patience=0, time_limit=0.05)
    assert (result.status, result.stats["stopped"]) == ("unknown", "time_limit")
    stream = single().improving(Scripted([(3, None), (2, None), (1, None)]), patience=0.3)
    assert [time.sleep(0.35) or each.objective for each in stream] == [3, 2, 1]
    assert stream.result.stats["stopped"] == "patience"


def split(real=False, items=34):
    """Any choice is a solution, good ones are rare, and no bound passes 1,000 for ages."""
    model, random = cp.Model(), Random(1)
    take = model.bool_vars(items)
    misses = []
    for _ in range(5):
        weights = [random.randrange(100) for _ in range(items)]
        miss = model.real_var(0, 3000) if real else model.int_var(0, 3000)
        model.add(abs(take @ weights - sum(weights) // 2) <= miss)
        misses.append(miss)
    model.minimize(cp.sum(misses) + 1000)
    return model


SOLVERS = [
    ("native", 1, False),
    ("auto", 1, False),
    ("auto", 2, False),
    ("cpsat", 1, False),
    ("native", 1, True),
    ("cpsat", 1, True),
]


@pytest.mark.parametrize(
    ("backend", "workers", "real"), [*SOLVERS, ("minizinc", 1, False), ("constraint", 1, False)]
)
def test_patience_stops_every_back_end(backend, workers, real):
    require_backend(backend)
    stream = split(real).improving(backend, workers=workers, patience=0.3, time_limit=NEVER)
    objectives = [each.objective for each in stream]
    result = stream.result
    assert (result.status, result.stats["stopped"]) == ("feasible", "patience")
    assert (
        objectives == sorted(set(objectives), reverse=True) and objectives[-1] == result.objective
    )
    assert result.stats["solve_s"] < NEVER / 2


@pytest.mark.parametrize(("backend", "workers", "real"), SOLVERS)
def test_a_gap_stops_every_back_end_that_has_bounds(backend, workers, real):
    require_backend(backend)
    result = split(real).solve(backend, workers=workers, gap=0.05, time_limit=NEVER)
    assert (result.status, result.stats["stopped"]) == ("feasible", "gap")
    assert result.gap <= 0.05 and result.stats["solve_s"] < NEVER / 2


@pytest.mark.parametrize("name", ["highs", "scip"])
def test_a_long_run_over_reals_tells_its_solutions_as_they_come(name):
    import numpy as np

    from unanim.backends.reals.highs import Highs
    from unanim.backends.reals.matrix import Matrix
    from unanim.backends.reals.or_tools import or_tools
    from unanim.backends.reals.runner import outcomes
    from unanim.backends.reals.sparse import Rows
    from unanim.backends.reals.tasks import End, Task

    weights = np.random.default_rng(0).integers(1, 100, (3, 14)).astype(float)
    rows = Rows.of_lengths([14] * 3, [*range(14)] * 3, weights.ravel())
    limits = np.full(3, -np.inf), weights.sum(1) / 2
    box = np.zeros(14), np.ones(14), np.ones(14, bool)
    cost = -weights.mean(0) - 7
    solver = Highs({}) if name == "highs" else or_tools
    *running, last = outcomes(solver, Task(Matrix(rows, *limits, *box, cost)), np.inf, True)
    points = np.indices([2] * 14).reshape(14, -1).T
    best = (points[(points @ weights.T <= limits[1]).all(1)] @ cost).min()
    costs = [each.point @ cost for each in running if each.point is not None]
    assert len(costs) > 1 and costs == sorted(costs, reverse=True)
    assert last.end is End.OPTIMAL and last.point @ cost == pytest.approx(best)
    assert all(each.bound <= best + 1e-6 for each in running)


def test_a_proof_is_no_stop():
    result = single().solve("native", gap=0, patience=NEVER)
    assert (result.status, result.gap, result.stats["stopped"]) == ("optimal", 0, None)


@pytest.mark.parametrize("rule", [{"gap": 0.05}, {"patience": 0.2}])
def test_each_priority_is_stopped_in_turn(rule):
    model = split()
    spare = model.int_var(0, 9)
    model.maximize(spare, priority=-1)
    model.minimize(model.int_var(3, 9), priority=1)
    result = model.solve("native", time_limit=NEVER, **rule)
    assert (result.status, result.stats["stopped"]) == ("feasible", next(iter(rule)))
    assert result.objectives[::2] == (3, 9) and result.stats["solve_s"] < NEVER / 2


def test_many_models_take_the_rules():
    results = cp.solve_many([split(), single()], "native", workers=1, gap=0.05, time_limit=NEVER)
    assert [result.stats["stopped"] for result in results] == ["gap", None]


@pytest.mark.parametrize(
    "ask",
    [
        lambda m: m.solve(gap=-1),
        lambda m: m.solve(gap="1%"),
        lambda m: m.solve(patience=float("nan")),
        lambda m: m.count(gap=0.1),
        lambda m: m.solutions(patience=1),
        lambda m: m.count(optimal=True, absolute_gap=1),
        lambda m: list(m.pareto(maximize=m.variables, gap=0.1)),
        lambda m: m.explain(patience=1),
    ],
)
def test_a_wrong_or_pointless_rule_is_refused(ask):
    with pytest.raises(cp.ModelError, match=r"gap|patience"):
        ask(single())


class Near(Backend):
    def __init__(self, values):
        super().__init__()
        self.values = values

    def version(self):
        return "near"

    def run(self, flat, request):
        yield Finished(False, nearest=self.values)


def test_the_nearest_attempt_is_told_in_the_users_terms():
    model = cp.Model()
    work = model.bool_vars({"nurse": ["Ann", "Bob"], "day": ["Mon", "Tue"]}, "work")
    model.add(work.sum("nurse") >= 1, name="cover")
    model.add(7.5 * work.sum("day") <= 10, name="hours")
    model.add(work["Ann", "Mon"] != work["Ann", "Tue"], name="change")
    result = model.solve(Near([1, 1, 0, 0]))
    [many] = cp.solve_many([model], Near([1, 1, 0, 0]), workers=1)
    for attempt in (result.nearest, many.nearest):
        assert not result and attempt[work].loc["Ann"].all()
        table = attempt.to_frame()
        assert table.rule.tolist() == ["hours", "change"]
        assert (table.nurse[0], table.amount[0]) == ("Ann", 5)
    assert "1 of 2: nurse=Ann by 5" in str(pickle.loads(pickle.dumps(result)).nearest)
    model.minimize(work.sum(), priority=1)
    model.minimize(work["Ann", "Mon"])
    assert len(model.solve(Near([0, 0, 0, 0])).nearest.broken) == 3


def test_an_attempt_that_breaks_nothing_is_a_solution():
    result = single().solve(Near([5]))
    assert (result.status, result.objective, result.nearest) == ("feasible", 5, None)

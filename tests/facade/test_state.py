"""Reading a model never changes it, and a call that fails leaves it as it was."""

import os
import pickle
import random
import sys
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest

import unanim as cp

POINTS = int(os.environ.get("UNANIM_TEST_INTERRUPTS", "90"))
PACKAGE = str(Path(cp.__file__).parent)
ROADS = [[0, 4, 7, 9], [4, 0, 5, 8], [7, 5, 0, 3], [9, 8, 3, 0]]


def schedule(model, made):
    def task(name, *arguments, **options):
        return lambda: made["plan"].task(name, *arguments, **options) and None

    yield lambda: made.update(plan=cp.Schedule(model, 30))
    yield lambda: made["plan"].resource("saw", unavailable=[(3, 5)])
    yield lambda: made["plan"].resource("oven", setup={("a", "b"): 2, ("b", "a"): 4}, initial="a")
    yield task("cut", 3, on="saw", release=1)
    yield lambda: model.minimize(made["plan"].makespan)
    yield task("bake", modes={"oven": 4, "saw": 6}, kind="b")
    yield lambda: model.solve("native")
    yield task("dry", 2, on="oven", kind="a", deadline=20, optional=True)
    yield lambda: model.prefer(made["plan"].tasks["dry"].present, weight=5)
    yield lambda: model.add(made["plan"].chain(made["plan"].tasks.values()))
    yield lambda: (str(model), model.copy())
    yield lambda: model.solve("native")


def fleet(model, made):
    yield lambda: made.update(fleet=cp.Fleet(model, ROADS, 2, optional=[False, False, False, True]))
    yield lambda: made["fleet"].carry([0, 3, 4, 2], 6)
    yield lambda: model.minimize(made["fleet"].distance + 20 * ~made["fleet"].visited[3])
    yield lambda: made["fleet"].keep_times(0, [50, 6, 20, 12])
    yield lambda: model.solve("native")


def roster(model, made):
    days = {"nurse": ["Ann", "Bob"], "day": range(3)}
    yield lambda: made.update(shift=model.choice_vars(["off", "day", "night"], days, "shift"))
    yield lambda: made.update(extra=model.int_var(values=[0, 2, 5]))
    yield lambda: model.add((made["shift"] == "day").sum("nurse") >= 1, name="cover")
    yield lambda: model.prefer((made["shift"] != "off").sum("day") <= 1, per="unit", priority=1)
    yield lambda: model.maximize(made["extra"] + (made["shift"] == "night").sum())
    yield lambda: model.solve("native")
    yield lambda: model.count(optimal=True, backend="native")


class Fault:
    """Raises before the given line that our modules run. Compiled ones run no lines."""

    def __init__(self, line=None, error=None):
        self.lines, self._line, self._error = 0, line, error

    def during(self, step):
        earlier = sys.gettrace()
        sys.settrace(self._trace)
        try:
            step()
        finally:
            sys.settrace(earlier)

    def _trace(self, frame, event, _):
        if not frame.f_code.co_filename.startswith(PACKAGE):
            return None
        if event == "line":
            self.lines += 1
            if self.lines == self._line:
                raise self._error
        return self._trace


State = namedtuple("State", "model parts names")


def said(model, made):
    parts = [repr(each) for each in made.values() if isinstance(each, cp.Schedule | cp.Fleet)]
    return State((model.to_python(), str(model)), parts, list(made))


def answer(model):
    result = model.solve("native")
    return result.status, result.objectives


@pytest.mark.parametrize("story", [schedule, fleet, roster])
# What a tracer raises in a generator that is being dropped can only be printed.
@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_a_fault_at_any_line_leaves_the_model_as_it_was(story):
    # The first round has the imports.
    for _ in range(2):
        model, made, states, lengths = cp.Model(), {}, [], []
        for step in story(model, made):
            states.append(said(model, made))
            counter = Fault()
            counter.during(step)
            lengths.append(counter.lines)
    states.append(said(model, made))
    expected, draw = answer(model), random.Random(story.__name__)
    assert expected[0] == "optimal"

    for _ in range(-(-POINTS // 3)):
        model, made = cp.Model(), {}
        struck = draw.randrange(len(lengths))
        error = draw.choice([KeyboardInterrupt, RuntimeError])
        for number, step in enumerate(story(model, made)):
            if number == struck:
                with suppress(error):
                    Fault(draw.randint(1, lengths[number]), error).during(step)
                now = said(model, made)
                # A fault as a call returns finds its work done, and may lose what it gives.
                before, after = states[number : number + 2]
                if before.model != now.model == after.model and now.names != after.names:
                    break
                if now == after:
                    continue
                assert now == before
            step()
        else:
            assert said(model, made) == states[-1]
            assert answer(model) == expected


@pytest.mark.parametrize("story", [schedule, fleet, roster])
def test_threads_solve_one_model_at_once(story):
    models = cp.Model(), cp.Model()
    for model in models:
        for step in story(model, {}):
            step()
        model.bool_var()
    alone = models[0].solve("native")
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            results = list(pool.map(models[1].solve, ["native"] * 8))
    finally:
        sys.setswitchinterval(interval)
    assert {(each.status, each.values) for each in results} == {(alone.status, alone.values)}


def one_saw(**options):
    model = cp.Model()
    plan = cp.Schedule(model, 100)
    plan.resource("saw", **options)
    return model, plan, partial(plan.task, on="saw")


def test_reading_in_between_makes_no_difference():
    texts = []
    for reads in ([], [str, repr, cp.Model.copy, cp.Model.solve, cp.Model.to_minizinc]):
        model, _, task = one_saw()
        for name in "abc":
            model.add(task(name, 2).start >= 1)
            for read in reads:
                read(model)
        texts.append(str(model))
    assert texts[0] == texts[1]


def test_a_solve_that_raises_keeps_the_resources():
    model, plan, task = one_saw(unavailable=[(50, sys.maxsize)])
    task("a", 5), task("b", 5)
    model.minimize(plan.makespan)
    with pytest.raises(cp.ModelError):
        model.solve(seed=-1)
    assert model.solve().objective == 10


def test_a_refused_task_leaves_nothing():
    model, plan, task = one_saw(setup={("a", "b"): 1, ("b", "a"): 1, ("a", "c"): 1, ("c", "a"): 1})
    task("a", 1)
    before = said(model, {0: plan})
    with pytest.raises(cp.ModelError, match="2\\*\\*62"):
        task("b", 2**62, optional=True)
    assert said(model, {0: plan}) == before
    task("c", 1)


def test_a_refused_fleet_rule_leaves_nothing():
    model = cp.Model()
    vans = cp.Fleet(model, ROADS, 2)
    before = said(model, {})
    with pytest.raises(cp.ModelError, match="2\\*\\*62"):
        vans.carry([0, 1, 1, 1], 2**62)
    assert said(model, {}) == before
    vans.carry([0, 1, 1, 1], 2)


def test_the_makespan_follows_later_tasks(each_backend):
    model, plan, task = one_saw()
    span = plan.makespan
    model.minimize(span)
    assert model.solve(each_backend).objective == 0
    task("a", 2)
    early, variant = model.solve(each_backend), model.copy()
    task("rush", 5)
    result = model.solve(each_backend)
    assert (result.objective, result[span], result[plan.makespan + 1]) == (7, 7, 8)
    assert (early[span], early[plan.makespan], variant.solve(each_backend).objective) == (2, 2, 2)


@pytest.mark.parametrize("pickled", [False, True])
def test_the_makespan_follows_wherever_it_stands(pickled, tmp_path):
    model, plan, task = one_saw()
    task("a", 2)
    span = plan.makespan
    model.add(span / 2 <= 4.5, name="limit")
    model.prefer(span / 2 <= 1.5, per="unit", priority=1)
    model.maximize(span)
    if pickled:
        model, plan, span = pickle.loads(pickle.dumps((model, plan, span)))
    plan.task("b", 5, on="saw")
    result = model.solve()
    assert result.objectives == (2.0, 7)
    assert result.violations["amount"].tolist() == [2.0]
    assert pickle.loads(pickle.dumps(result)).objectives == (2.0, 7)
    assert model.solve(assume=span <= 6).status == "infeasible"
    assert model.explain(assume=span >= 10).repairs[0].total in (0.5, 1)
    assert [each[span] for each in model.pareto(minimize=span)] == [7, 8, 9]
    model.save(tmp_path / "plan.json")
    assert cp.load(tmp_path / "plan.json").solve().objectives == (2.0, 7)


def test_one_schedule_may_wait_for_another():
    model, first, task = one_saw()
    second = cp.Schedule(model, 100)
    second.task("pack", first.makespan, release=first.makespan)
    model.minimize(second.makespan)
    task("a", 2), task("b", 3)
    assert model.solve().objective == 10
    with pytest.raises(cp.ModelError, match="includes its own end"):
        task("sweep", 1, release=first.makespan)


def test_a_lazy_search_ignores_later_variables():
    model = cp.Model()
    x = model.int_var(0, 2)
    front = model.pareto(minimize=x, maximize=x)
    next(front)
    model.add(model.int_var(0, 9) == 5)
    assert [each.values for each in front] == [(1,), (2,)]

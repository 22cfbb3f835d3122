import itertools
import pickle
import re
from collections import Counter

import pandas as pd
import pytest

import unanim as cp
from tests.facade.scheduling.cases import Workshop, runs_in


@pytest.mark.parametrize("seed", range(8))
def test_solutions_are_exactly_the_schedules(each_backend, seed):
    workshop = Workshop(seed, horizon=4)
    model, plan = workshop.build()
    found = [runs_in(plan, result) for result in model.solutions(backend=each_backend)]
    assert Counter(found) == Counter(workshop.schedules())


@pytest.mark.parametrize("seed", range(8, 48))
def test_counts_and_optima_match_brute_force(seed):
    workshop = Workshop(seed)
    schedules = workshop.schedules()
    model, plan = workshop.build()
    assert model.count(backend="native") == len(schedules)
    model.minimize(cp.sum(task.end + 4 * ~task.present for task in plan.tasks.values()))
    costs = [sum(run[2] if run else 4 for run in runs) for runs in schedules]
    assert model.solve(backend="native").objective == min(costs, default=None)


def test_a_task_between_two_others_saves_their_setup(each_backend):
    model = cp.Model()
    plan = cp.Schedule(model, 30)
    kinds = ["white", "grey", "black"]
    plan.resource("booth", setup=pd.DataFrame([[0, 1, 9], [1, 0, 1], [9, 1, 0]], kinds, kinds))
    tasks = [plan.task(kind, 2, on="booth", optional=kind == "grey") for kind in kinds]
    model.minimize(plan.makespan)
    assert model.solve(backend=each_backend).objective == 8
    model.add(~tasks[1].present)
    assert model.solve(backend=each_backend).objective == 13


def test_setups_reach_native_with_nothing_for_a_pair_of_tasks(capsys):
    model = cp.Model()
    plan = cp.Schedule(model, 30_000)
    pairs = itertools.permutations(range(10), 2)
    plan.resource("oven", setup={(a, b): 1 + (7 * a + b) % 29 for a, b in pairs})
    for number in range(300):
        plan.task(number, 1 + number % 19, on="oven", kind=number % 10)
    model.minimize(plan.makespan)
    assert next(model.improving("native", log=True))
    (count,) = re.findall(r"([\d,]+) variables after lowering", "".join(capsys.readouterr()))
    assert int(count.replace(",", "")) < 5 * 300


def test_an_outage_may_begin_before_time_zero():
    model = cp.Model()
    plan = cp.Schedule(model, 10)
    plan.resource("saw", setup=1, initial="pine", unavailable=[(-9, -7), (-5, 3)])
    start = plan.task("cut", 2, on="saw").start
    assert sorted(result[start] for result in model.solutions()) == [3, 4, 5, 6, 7, 8]


def test_durations_demands_and_capacities_may_be_variables(each_backend):
    model = cp.Model()
    plan = cp.Schedule(model, 7)
    hired, hands = model.int_var(0, 9), model.int_var(1, 4)
    crew = plan.resource("crew", hired, unavailable=[(0, 1), (1, 4, 1)])
    plan.task("dig", 12 // hands, on={crew: hands})
    plan.task("fence", modes={"quick": cp.Mode(hands, crew), "slow": cp.Mode(9)})
    model.minimize(hired)
    # With three, two dig from 1 to 7, and the third is free for the fence from 4.
    assert model.solve(backend=each_backend).objective == 3


def test_an_absent_task_has_no_times_whatever_its_duration(each_backend):
    model = cp.Model()
    length, wanted = model.int_var(1, 2), model.bool_var()
    task = cp.Schedule(model, 3).task("t", length, present=wanted, release=1)
    found = [
        tuple(result[[wanted, length, task.start, task.duration, task.end]])
        for result in model.solutions(backend=each_backend)
    ]
    absent = [(0, 1, 0, 0, 0), (0, 2, 0, 0, 0)]
    assert sorted(found) == [*absent, (1, 1, 1, 1, 2), (1, 1, 2, 1, 3), (1, 2, 1, 2, 3)]


def test_a_resource_follows_the_tasks_that_come_after_solving():
    model = cp.Model()
    plan = cp.Schedule(model, 20)
    plan.resource("saw", setup=2)
    for count in (1, 2, 3):
        plan.task(count, 3, on="saw")
        model.minimize(plan.makespan)
        assert model.solve(backend="native").objective == 5 * count - 2
    (rule,) = [each for each in model.constraints if each.name == "resource saw"]
    assert rule.file == __file__


def test_a_schedule_survives_saving_printing_and_pickling(tmp_path):
    workshop = Workshop(3)
    count = len(workshop.schedules())
    assert count > 0
    workshop.build()[0].save(tmp_path / "model.json")
    names = {"cp": cp}
    exec(workshop.build()[0].to_python(), names)
    model, plan = pickle.loads(pickle.dumps(workshop.build()))
    for other in (cp.load(tmp_path / "model.json"), names["model"], model):
        assert other.count(backend="native") == count
    assert workshop.allows(runs_in(plan, model.solve(backend="native")))


TIMES = {("a", "b"): 1, ("b", "a"): 5}


@pytest.mark.parametrize(
    "setup",
    [
        TIMES,
        {"a": {"b": 1}, "b": {"a": 5}},
        pd.Series(TIMES),
        pd.DataFrame([[0.0, 5.0], [1.0, 0.0]], index=["b", "a"], columns=["b", "a"]),
        pd.DataFrame([[5, 0], [0, 1]], index=["b", "a"], columns=["a", "b"]),
    ],
)
def test_setup_times_are_read_by_label(setup):
    model = cp.Model()
    plan = cp.Schedule(model, 20)
    plan.resource("saw", setup=setup)
    b, a = (plan.task(name, 2, on="saw") for name in "ba")
    model.minimize(plan.makespan)
    assert model.solve(backend="native")[[a.start, b.start]] == [0, 3]


MISTAKES = {
    "plan.task('old', 1)": "already a task named 'old'",
    "plan.task('t')": "either a duration or `modes`",
    "plan.task('t', -1)": "duration of task 't' cannot be negative",
    "plan.task('t', 1.5)": "duration of task 't': 1.5 is not an integer",
    "plan.task('t', model.int_var(-1, 1))": "can be -1",
    "plan.task('t', cp.Model().int_var(0, 1))": "model",
    "plan.task('t', modes={'saw': float('nan')})": "task 't' in mode 'saw' is missing",
    "plan.task('t', modes={})": "no modes",
    "plan.task('t', modes=['saw'])": "dict or a Series",
    "plan.task('t', 1, on='drill')": "'drill', which is no resource; there are 'saw', 'crew'",
    "plan.task('t', 1, on=['crew', 'crew'])": "'crew' twice",
    "plan.task('t', 1, on=cp.Schedule(model, 5).resource('saw'))": "another schedule",
    "plan.task('t', 1, on='saw', kind='c')": "no set-up time from 'a' to 'c'",
    "plan.task('t', 1, on={'saw': 2}, kind='a')": "must take 1",
    "plan.task('t', 1, kind=float('nan'))": "kind of task 't'",
    "plan.task('t', 1, optional=model.bool_var())": "use `present=`",
    "plan.task('t', 1, deadline='noon')": "deadline of task 't'",
    "plan.resource('saw')": "already a resource",
    "plan.resource('r', 2, setup=1)": "capacity must be 1",
    "plan.resource('r', initial='a')": "no `setup`",
    "plan.resource('r', setup=[[0, 1], [1, 0]])": "a number, dict or DataFrame",
    "plan.resource('r', setup={'a': 1})": "pair of kinds",
    "plan.resource('r', unavailable=(3, 5))": "in a list",
    "plan.resource('r', unavailable=[(5, 3)])": "ends at 3, before its start at 5",
    "old.before(7)": "task.end <= time",
    "old.uses('swa')": "no resource named 'swa'",
    "cp.Schedule(9, model)": "needs its model first",
    "cp.Schedule(model, float('inf'))": "surely long enough",
}


@pytest.mark.parametrize(("code", "message"), MISTAKES.items())
def test_a_mistake_is_named_and_leaves_the_schedule_as_it_was(code, message):
    model = cp.Model()
    plan = cp.Schedule(model, 9)
    plan.resource("saw", setup=TIMES)
    plan.resource("crew", 2)
    old = plan.task("old", 1, on="saw", kind="a")
    with pytest.raises(cp.ModelError) as raised:
        eval(code, {"cp": cp, "model": model, "plan": plan, "old": old})
    assert message in str(raised.value)
    assert (list(plan.tasks), list(plan.resources)) == (["old"], ["saw", "crew"])


def test_an_explanation_blames_rules_and_never_a_tasks_definition():
    model = cp.Model()
    plan = cp.Schedule(model, 50)
    plan.resource("saw", setup=2)
    plan.resource("file")
    plan.task("a", 5, on="saw", deadline=9)
    plan.task("b", modes={"saw": 4, "file": 30}, deadline=10)
    text = str(model.explain("native"))
    assert 'drop deadlines or "resource saw" (1 rule)' in text
    assert "definitions" not in text


def test_a_task_whose_duration_could_be_negative_needs_no_setup_at_zero(each_backend):
    m = cp.Model()
    duration = m.int_var(-2, 2)
    m.add(cp.setup_times([1, 0], [duration, 2], [[4]], [0, 0]))
    assert [r[duration] for r in m.solutions(backend=each_backend)] == [0]


@pytest.mark.parametrize("optional", [False, True])
def test_a_task_that_fits_no_open_period_is_named(optional):
    m = cp.Model()
    plan = cp.Schedule(m, horizon=12)
    mill = plan.resource("mill", calendar=cp.Calendar([(0, 4)], every=6))
    plan.task("short", 4, on=mill)
    plan.task("long", 5, on=mill, optional=optional)
    assert m.count() == 2 * optional
    names = [member.name for member in m.explain().conflict]
    assert names == ["task long fits no open period without a pause"] * (not optional)


def test_a_machine_with_setups_may_have_only_tasks_that_need_none():
    m = cp.Model()
    plan = cp.Schedule(m, horizon=12)
    mill, saw = plan.resource("mill", setup=2), plan.resource("saw", setup=2)
    for name in "abc":
        plan.task(name, modes={mill: 3, saw: 4}, setup=False)
    m.minimize(plan.makespan)
    assert m.solve("native", options={"eager": True}).objective == 6

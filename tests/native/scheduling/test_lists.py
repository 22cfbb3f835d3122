"""List scheduling alone, on factories that are small and tight."""

from itertools import product

import pytest

import unanim as cp
from tests.facade.scheduling.factories import FEATURES, Factory
from tests.native.local.test_evaluator import lowered
from tests.native.scheduling.test_flexible import tree_optimum
from unanim.backends.native.translation import problem_of
from unanim.benchmarks.peers.dispatching import dispatched, jobs_of
from unanim.benchmarks.plans import shop
from unanim.native.analysis.merging import Merging
from unanim.native.settings import Settings
from unanim.native.specialists.scheduling.annealing.specialist import ListScheduler
from unanim.native.specialists.scheduling.finder import find_scheduler
from unanim.native.specialists.scheduling.reading.shop import Reading
from unanim.native.specialists.scheduling.specialist import Scheduler
from unanim.native.workers.incumbent import Incumbent

MIXES = [("calendars",), ("crew",), ("stock",), ("calendars", "setters", "neighbours"), FEATURES]


@pytest.mark.parametrize("features", MIXES, ids="+".join)
def test_it_finds_schedules_and_mostly_the_best(features):
    cases = solved = optimal = 0
    for seed in range(16):
        factory = Factory(seed, features)
        if not (schedules := factory.schedules()):
            continue
        model, plan = factory.build()
        model.minimize(factory.objective(plan))
        problem, settings = problem_of(lowered(model)), Settings(None, seed)
        worker, incumbent = (
            ListScheduler(Reading(problem, settings), 3, True),
            Incumbent(problem, settings),
        )
        for _ in range(40):
            if not worker.is_retired:
                worker.step(incumbent, 10_000)
        cases += 1
        if incumbent.solution is not None:
            solved += 1
            values = dict(zip(model.variables, incumbent.solution, strict=False))
            cost = model.solve(assume=[each == value for each, value in values.items()]).objective
            optimal += cost == min(map(factory.cost, schedules))
    assert solved >= 0.8 * cases > 0 and optimal >= 0.6 * cases, (cases, solved, optimal)


def test_its_first_lists_match_a_dispatcher_that_leaves_no_machine_idle():
    plant = shop.make(rule="tardiness", jobs=30, machines=12)
    ends = [steps[-1].end for steps in dispatched(plant, jobs_of(plant.choices))]
    lateness = zip(ends, plant.due_dates.tolist(), strict=True)
    expected = sum(weight * max(end - due, 0) for end, (due, weight) in lateness)
    problem, settings = problem_of(lowered(plant.build().model)), Settings()
    search = ListScheduler(Reading(problem, settings), 360, True)._read().lists
    while search.is_dispatching():
        search.dispatch()
    assert search.best.violation == 0 and 0 < search.best.objective <= expected


def test_bounds_are_raised_and_never_pass_the_optimum():
    raised = 0
    for features, seed in product(MIXES, range(12)):
        factory = Factory(seed, features)
        model, plan = factory.build()
        model.minimize(factory.objective(plan) if seed % 2 else plan.makespan)
        problem = problem_of(lowered(model))
        incumbent, optimum = Incumbent(problem, Settings()), tree_optimum(problem, [])
        least, workers = incumbent.bound, find_scheduler(problem, Settings())
        if optimum is not None and isinstance(workers[0], Scheduler):
            workers[0].step(incumbent, 1)
            assert incumbent.bound <= optimum == tree_optimum(problem, workers[:1]), seed
            raised += incumbent.bound > least
    assert raised >= 4


def test_an_order_that_is_late_even_alone_gives_a_bound():
    """Ten steps of work, in the periods 2 to 6, 12 to 16 and 22 to 26, end at 24."""
    model = cp.Model()
    plan = cp.Schedule(model, 40)
    plan.resource("saw", unavailable=[(0, 2), (6, 12), (16, 22), (26, 32)])
    for order, (work, due) in enumerate([(10, 14), (1, 40), (1, 40)]):
        plan.task(order, work, on="saw", pauses=True, due=due, weight=3)
    model.minimize(plan.tardiness())
    problem = problem_of(lowered(model))
    incumbent = Incumbent(problem, Settings())
    find_scheduler(problem, Settings())[0].step(incumbent, 1)
    assert incumbent.bound == 3 * (24 - 14)


def test_a_time_that_tasks_wait_for_is_placed_with_them():
    model = cp.Model()
    starts, review = model.int_vars(0, 50, 4), model.int_var(0, 50)
    model.add(cp.no_overlap(starts, [3, 1, 4, 2]))
    model.add(starts[:2] + 4 <= review, review + 2 <= starts[2:])
    model.minimize(starts.sum())
    problem = problem_of(lowered(model))
    worker, incumbent = find_scheduler(problem, Settings())[-1], Incumbent(problem, Settings())
    for _ in range(10):
        worker.step(incumbent, 10_000)
    assert (incumbent.objective, incumbent.refusals) == (0 + 1 + 7 + 9, 0)


RULES_THAT_NEED_WAITS = {
    "two jobs in progress": lambda starts, ends: cp.cumulative(starts, ends - starts, 1, 2),
    "starts on the hour": lambda starts, ends: starts % 4 == 0,
    "equal ends": lambda starts, ends: ends[:-1:2] == ends[1::2],
}


@pytest.mark.parametrize("rule", RULES_THAT_NEED_WAITS)
def test_it_keeps_rules_that_make_jobs_wait(rule):
    model = cp.Model()
    plan = cp.Schedule(model, 600)
    shifts = cp.Calendar([(0, 16)], every=24)
    machines = [plan.resource(name, calendar=shifts, setup=1) for name in "abcd"]
    jobs = [
        [
            plan.task((job, step), 2 + job % 3, on=machines[(job + step) % 4], pauses=True)
            for step in range(3)
        ]
        for job in range(6)
    ]
    model.add(map(plan.chain, jobs))
    starts, ends = cp.array([job[0].start for job in jobs]), cp.array([job[2].end for job in jobs])
    model.add(RULES_THAT_NEED_WAITS[rule](starts, ends))
    model.minimize(ends.sum())
    problem, settings = Merging(problem_of(lowered(model))).reduced, Settings()
    rounds = ListScheduler(Reading(problem, settings), 18, True)._read()
    rounds.run(1)
    while rounds.lists.best.violation > 0 and rounds.work() < 3_000_000:
        rounds.run(10_000)
    activities, best = rounds.lists.serial.activities, rounds.lists.best
    times = {each.start: int(best.starts()[each.number]) for each in activities}
    assert Incumbent(problem, settings).offer(times)


@pytest.mark.parametrize(("point", "makespan"), [("start", 5), ("end", 7)])
def test_tasks_that_share_a_time_may_both_have_setups(point, makespan):
    """The mill needs a set-up of 1 before its task, and again before the spare."""
    model = cp.Model()
    plan = cp.Schedule(model, 30)
    shifts = cp.Calendar([(0, 10)], every=12)
    saw = plan.resource("saw", calendar=shifts, setup=1)
    mill = plan.resource("mill", calendar=shifts, setup=1, initial="oak")
    cut = plan.task("cut", 3, on=saw, kind="oak", pauses=True)
    shape = plan.task("shape", 2, on=mill, kind="pine", pauses=True)
    spare = plan.task("spare", modes={saw: 9, mill: 1}, kind="oak", pauses=True)
    model.add(getattr(cut, point) == shape.start, shape.before(spare))
    model.minimize(plan.makespan)
    problem, settings = Merging(problem_of(lowered(model))).reduced, Settings()
    worker = ListScheduler(Reading(problem, settings), 3, True)
    incumbent = Incumbent(problem, settings)
    for _ in range(10):
        worker.step(incumbent, 10_000)
    assert model.solve("native", options={"eager": True}).objective == makespan

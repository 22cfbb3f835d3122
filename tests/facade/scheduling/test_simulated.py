"""Dates, lateness, tables of operations and re-planning, against plain enumeration."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import combinations, product
from zoneinfo import ZoneInfo

import pandas as pd
import pytest

import unanim as cp


def solutions(model, values, backend):
    return Counter(tuple(result[values]) for result in model.solutions(backend=backend))


def are_apart(spans):
    return all(a[1] <= b[0] or b[1] <= a[0] for a, b in combinations(spans, 2))


@pytest.mark.parametrize("pauses", [False, True])
def test_shifts_holidays_and_a_change_of_clocks(each_backend, pauses):
    """On Sunday the clocks skip from 1:00 to 2:00, and Monday is a holiday."""
    zone = ZoneInfo("Europe/London")
    first = datetime(2027, 3, 27, 22, tzinfo=UTC)
    hours = [(first + timedelta(hours=step)).astimezone(zone) for step in range(54)]
    is_open = [
        (time.day == 27 and time.hour == 23) or (time.day in (28, 30) and time.hour < 4)
        for time in hours
    ]
    expected = []
    for start in (step for step in range(54) if is_open[step]):
        working = [step for step in range(start, 54) if is_open[step]][:3]
        if len(working) == 3 and (pauses or working[-1] == start + 2):
            expected.append((start, working[-1] + 1))
    model = cp.Model()
    plan = cp.Schedule(model, "54h", start=hours[0], step="1h")
    shifts = {"Sat": "23:00-4:00", "Mon-Tue": "0:00-4:00"}
    plan.resource("mill", calendar=cp.Calendar(shifts, holidays=["2027-03-29"]))
    task = plan.task("block", "3h", on="mill", pauses=pauses)
    assert solutions(model, [task.start, task.end], each_backend) == Counter(expected)


def test_a_crew_of_overlapping_shifts(each_backend):
    model = cp.Model()
    plan = cp.Schedule(model, 6)
    plan.resource("crew", {cp.Calendar([(0, 4)]): 1, cp.Calendar([(2, 6)]): 2})
    starts = [plan.task(need, 2, on={"crew": need}).start for need in (1, 2)]
    expected = [
        (a, b)
        for a, b in product(range(5), repeat=2)
        if all((a <= t < a + 2) + 2 * (b <= t < b + 2) <= (t < 4) + 2 * (t >= 2) for t in range(6))
    ]
    assert solutions(model, starts, each_backend) == Counter(expected)


def test_lateness_by_task_and_by_job(each_backend):
    model = cp.Model()
    plan = cp.Schedule(model, 4)
    a = plan.task("a", 1, due=2, weight=3, job="j", optional=True)
    b = plan.task("b", 2, job="j")
    job, hours = plan.job("j", due=3, weight=2), cp.Calendar([(0, 2), (3, 4)])
    values = [a.end, b.end, job.end, a.tardiness(), a.earliness(), job.tardiness(), job.earliness()]
    values += [plan.tardiness(), plan.tardiness(hours), plan.earliness(hours)]

    def open_steps(first, last):
        return sum(step != 2 for step in range(first, last))

    expected = []
    for x, y in product(range(5), range(2, 5)):
        end, own = max(x, y), x or 2
        plain = [max(own - 2, 0), max(2 - own, 0), max(end - 3, 0), max(3 - end, 0)]
        late = 3 * open_steps(2, own) + 2 * open_steps(3, end)
        early = 3 * open_steps(own, 2) + 2 * open_steps(end, 3)
        expected.append((x, y, end, *plain, 3 * plain[0] + 2 * plain[2], late, early))
    assert solutions(model, values, each_backend) == Counter(expected)


@pytest.mark.parametrize("rule", ["plain", "no-wait", "blocking", "one order"])
def test_a_flow_shop_from_a_table(each_backend, rule):
    model = cp.Model()
    plan = cp.Schedule(model, 5)
    plan.resource("saw"), plan.resource("drill")
    rows = [(0, 1, "saw", 1), (0, 2, "drill", 2), (1, 1, "saw", 1), (1, 2, "drill", 1)]
    tasks = plan.tasks_from(
        pd.DataFrame(rows, columns=["job", "step", "machine", "duration"]),
        max_delay=0 if rule == "no-wait" else None,
        blocking=rule == "blocking",
    )
    if rule == "one order":
        model.add(plan.same_order(["saw", "drill"]))
    expected = [
        (a, b, c, d)
        for a, b, c, d in product(range(5), range(4), range(5), range(5))
        if a < b and c < d and a != c and are_apart([(b, b + 2), (d, d + 1)])
        if rule != "no-wait" or (b, d) == (a + 1, c + 1)
        if rule != "blocking" or are_apart([(a, b), (c, d)])
        if rule != "one order" or (a < c) == (b < d)
    ]
    assert solutions(model, [t.start for t in tasks.values()], each_backend) == Counter(expected)


@pytest.mark.parametrize("pauses", [False, True])
def test_a_new_plan_after_a_breakdown(each_backend, pauses):
    """At time 1, `a` is under way on `m`, which then stands still until 2."""
    model = cp.Model()
    plan = cp.Schedule(model, 5)
    plan.resource("m"), plan.resource("n")
    a = plan.task("a", 2, on="m", pauses=pauses)
    b = plan.task("b", modes={"m": 1, "n": 2})
    earlier = plan.to_frame(model.solve(assume=[a.start == 0, b.start == 2, b.uses("m")]))
    rush = plan.task("rush", 1, on="n")
    changes = plan.replan(earlier, now=1, unavailable={"m": [(1, 2)]})
    expected = []
    for span, start, is_moved, other in product(
        [(0, 3)] if pauses else [(2, 4), (3, 5)], range(1, 5), (False, True), range(1, 5)
    ):
        if is_moved:
            fits = start <= 3 and are_apart([(start, start + 2), (other, other + 1)])
        else:
            fits = are_apart([span, (start, start + 1)]) and start != 1
        if fits:
            expected.append((*span, start, other, is_moved, span[0] + abs(start - 2)))
    values = [a.start, a.end, b.start, rush.start, *changes]
    assert solutions(model, values, each_backend) == Counter(expected)

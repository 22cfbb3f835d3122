"""The ways to ask about a model."""

from typing import Any

import unanim as cp
from unanim.benchmarks.features.feature import (
    BACKENDS,
    CPMPY,
    NO_BACKEND,
    Family,
    Trial,
    expect,
)
from unanim.benchmarks.features.libraries import Library
from unanim.harness.verdict import Answer, RunStatus

FEATURES = Family()


def numerals(m: Library, count: int) -> Any:
    """The digits of any number below the count."""
    digits = m.integers(0, 9, 5)
    m.model.add(sum(digit * 10**place for place, digit in enumerate(digits)) < count)
    return digits


def chain(m: Library, length: int) -> Any:
    """Neighbours differ, and no sum of three is large; 0, 1, 0, 1 ... is a solution."""
    x = m.integers(0, 9, length)
    for k in range(length - 2):
        m.model.add(x[k] != x[k + 1])
        m.model.add(x[k] + x[k + 1] + x[k + 2] <= 20)
    return x


def _pair(m: Library, total: int) -> Library:
    x = m.integers(0, 9, 2)
    m.model.add([x[0] < x[1], x[0] + x[1] == total])
    return m


@FEATURES.add("solve and read", 100, "variables", *BACKENDS, CPMPY)
def _solve(t: Trial) -> Answer:
    with t.timed():
        x = chain(m := t.library(), t.size)
        answer = m.solve()
        if answer.has_solution:
            expect(len(m.values(x)), t.size)
    return answer


@FEATURES.add("tiny solves", 10, "models", "native", "cpsat", "constraint", CPMPY)
def _tiny(t: Trial) -> None:
    with t.timed():
        for total in t.numbers(1, 17, t.size):
            expect(_pair(t.library(), total).solve().status, RunStatus.FEASIBLE)


@FEATURES.add("count", 300, "solutions", *BACKENDS, CPMPY)
def _count(t: Trial) -> Answer:
    numerals(m := t.library(), t.size)
    with t.timed():
        return m.count()


@FEATURES.add("solutions with values", 300, "solutions", *BACKENDS, CPMPY)
def _solutions(t: Trial) -> Answer:
    digits = numerals(m := t.library(), t.size)
    found: list[Any] = []
    with t.timed():
        return m.each(digits, found.append)


@FEATURES.add("projected count", 20, "solutions", *BACKENDS)
def _projection(t: Trial) -> Answer:
    digits = numerals(m := t.unanim(), t.size)
    m.model.add(m.integers(0, 3, 2).sum() >= digits[0] - 5)
    with t.timed():
        return m.count(digits)


@FEATURES.add("check", 500, "variables", NO_BACKEND, CPMPY)
def _check(t: Trial) -> None:
    x = chain(m := t.library(), t.size)
    with t.timed():
        expect(m.check(x, [k % 2 for k in range(t.size)]), True)


@FEATURES.add("prefer", 20, "rules", "native", "cpsat", CPMPY)
def _prefer(t: Trial) -> Answer:
    """For CPMpy, the weighted sum is written by hand."""
    weights = t.numbers(1, 9, t.size)
    with t.timed():
        m = t.library()
        x = m.booleans((t.size // 2, 2))
        m.model.add(x.sum(axis=1) <= 1)
        if t.solver == CPMPY:
            m.model.minimize(
                m.functions.sum([w * ~b for w, b in zip(weights, x.flat, strict=True)])
            )
        else:
            m.model.prefer(x.ravel(), weights)
        return m.solve()


@FEATURES.add("pareto", 3, "points", *BACKENDS[:3])
def _pareto(t: Trial) -> Answer:
    m = t.unanim()
    x, y = m.integers(0, t.size, 2)
    m.model.add(x + y >= t.size - 1)
    with t.timed():
        return Answer.counted(len(list(m.model.pareto([x, y], **m.settings))))


@FEATURES.add("explain", 50, "constraints", *BACKENDS[:3], CPMPY)
def _explain(t: Trial) -> Answer:
    x = chain(m := t.library(), t.size // 2)
    for k in range(3):
        m.model.add(x[k] >= 7)
    with t.timed():
        size = m.conflict()
    if size is None:
        return Answer(RunStatus.UNKNOWN)
    expect(size, 4)
    return Answer(RunStatus.INFEASIBLE)


@FEATURES.add("tasks", 10, "tasks", *BACKENDS, squared="pairs")
def _tasks(t: Trial) -> Answer:
    durations, machines = t.numbers(1, 9, t.size, 2), t.numbers(0, 3, t.size)
    with t.timed():
        m = t.unanim()
        plan = cp.Schedule(m.model, horizon=10 * t.size)
        shop = [plan.resource(f"machine {number}") for number in range(5)]
        tasks = [
            plan.task(number, modes={shop[machine]: one, shop[machine + 1]: other})
            for number, (machine, (one, other)) in enumerate(zip(machines, durations, strict=True))
        ]
        m.model.add(plan.chain(tasks[first : first + 5]) for first in range(0, t.size, 5))
        answer = m.solve()
        if answer.has_solution:
            expect(len(plan.to_frame(m.result)), t.size)
    return answer


@FEATURES.add("routes", 5, "places", "native", "cpsat", "minizinc", squared="distances")
def _routes(t: Trial) -> Answer:
    distances, demands = t.numbers(1, 99, t.size, t.size), t.numbers(1, 5, t.size - 1)
    with t.timed():
        m = t.unanim()
        fleet = cp.Fleet(m.model, distances, 3)
        fleet.carry([0, *demands], capacity=2 * t.size)
        answer = m.solve()
        if answer.has_solution:
            expect(len({place for route in fleet.routes(m.result) for place in route}), t.size)
    return answer


@FEATURES.add("linear program", 200, "reals", "native", "cpsat")
def _linear_program(t: Trial) -> None:
    """An even path, whose neighbours add up to at most 1.5."""
    with t.timed():
        m = t.unanim()
        x = m.model.real_vars(0, None, t.size)
        m.model.add(x[:-1] + x[1:] <= 1.5)
        m.model.maximize(x.sum())
        expect(round(m.model.solve(**m.settings).objective or 0, 3), 0.75 * t.size)


@FEATURES.add("square roots", 10, "reals", "native")
def _square_roots(t: Trial) -> None:
    with t.timed():
        m = t.unanim()
        x = m.model.real_vars(0, t.size, t.size)
        m.model.add(x * x == range(1, t.size + 1))
        expect(round(m.model.solve(**m.settings)[x[-1]] ** 2, 3), t.size)


@FEATURES.add("solve_many", 30, "models", "native")
def _solve_many(t: Trial) -> None:
    with t.timed():
        models = (_pair(t.unanim(), total).model for total in t.numbers(1, 17, t.size))
        expect(sum(map(bool, cp.solve_many(models, t.solver, workers=1))), t.size)


@FEATURES.add("propagate", 100, "variables")
def _propagate(t: Trial) -> None:
    m = t.unanim()
    x = m.integers(0, 9, t.size)
    m.model.add(x[0] == 0, x[:-1] + x[1:] == 9)
    with t.timed():
        expect(m.model.propagate().solved, True)


@FEATURES.add("trace as a page", 50, "solutions")
def _trace(t: Trial) -> None:
    numerals(m := t.unanim(), t.size)
    with t.timed():
        m.model.trace(all_solutions=True).to_html()


@FEATURES.add("all_values", 500, "values")
def _all_values(t: Trial) -> None:
    def triple() -> list[int]:
        return [cp.either(*range(count)) for count in (t.size // 100, 10, 10)]

    with t.timed():
        expect(len(list(cp.all_values(triple))), t.size // 100 * 100)


@FEATURES.add("compare", 100, "solutions")
def _compare(t: Trial) -> None:
    numerals(m := t.unanim(), t.size)
    with t.timed():
        report = cp.compare(m.model, ["native", "constraint"], count=True, reproducers=t.folder)
    expect(report.agree, True)

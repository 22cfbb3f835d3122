"""Each global constraint or function: posting one, and finding a solution."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from unanim.benchmarks.features.feature import BACKENDS, CPMPY, Family, Trial
from unanim.benchmarks.features.libraries import SAME_IN_CPMPY, Library
from unanim.harness.verdict import Answer

FEATURES = Family()

Arguments = Callable[[Library, int, Trial], Sequence[Any]]
NO_TWO_ONES = [(0, 0, 0), (0, 1, 1), (0, 2, 0), (1, 0, 0), (1, 2, 0)]


def _solve(
    name: str, arguments: Arguments, equals: Callable[[int], int] | None, t: Trial
) -> Answer:
    m = t.library()
    given = arguments(m, t.size, t)
    with t.timed():
        call = getattr(m.functions, name)(*given)
        m.model.add(call if equals is None else call == equals(t.size))
        return m.solve()


def _add(
    name: str,
    size: int,
    arguments: Arguments,
    equals: Callable[[int], int] | None = None,
    unit: str = "variables",
    squared: str = "",
) -> None:
    """A function `equals` some value."""
    peers = [CPMPY] if name in SAME_IN_CPMPY or name == "cumulative" else []
    work = partial(_solve, name, arguments, equals)
    FEATURES.add(name, size, unit, *BACKENDS, *peers, squared=squared)(work)


def _digits(m: Library, n: int, t: Trial) -> list[Any]:
    return [m.integers(0, 9, n)]


def _nodes(m: Library, n: int, t: Trial) -> list[Any]:
    return [m.integers(0, n - 1, n)]


def _tasks(m: Library, n: int, t: Trial) -> list[Any]:
    return [m.integers(0, 10 * n, n), t.numbers(1, 9, n)]


def _boxes(m: Library, n: int, t: Trial) -> list[Any]:
    return [*m.integers(0, 2 * n, (2, n)), *t.numbers(1, 5, 2, n)]


def _diagram(m: Library, n: int, t: Trial) -> list[Any]:
    """A tree of random words. CPMpy takes exponential time on a diagram whose paths merge."""
    arcs = {
        (f"{word[:place]}", value, f"{word[: place + 1]}" if place < 4 else "end"): None
        for word in t.numbers(0, 9, n, 5)
        for place, value in enumerate(word)
    }
    return [m.integers(0, 9, 5), list(arcs)]


def _costly_word(m: Library, n: int, t: Trial) -> list[Any]:
    transitions = [(*transition, transition[1]) for transition in NO_TWO_ONES]
    return [m.integers(0, 2, n), transitions, 0, [0, 1], m.integer(0, n)]


def _knapsack(m: Library, n: int, t: Trial) -> list[Any]:
    totals = m.integer(0, 4 * n), m.integer(3 * n, 20 * n)
    return [m.integers(0, 2, n), *t.numbers(1, 9, 2, n), *totals]


def _half(n: int) -> int:
    return n // 2


_add("all_different", 15, _nodes, squared="values")
_add("all_equal", 100, _digits)
_add("among", 50, lambda m, n, t: [m.integers(0, 9, n), [2, 3, 5]], _half)
_add("argmax", 30, _digits, _half)
_add("argmin", 30, _digits, _half)
_add("at_least", 100, lambda m, n, t: [m.booleans(n), n // 2])
_add("at_most", 100, lambda m, n, t: [m.booleans(n), n // 2])
_add("exactly", 100, lambda m, n, t: [m.booleans(n), n // 2])
_add(
    "bin_packing",
    20,
    lambda m, n, t: [m.integers(0, 4, n), t.numbers(1, 9, n), m.integers(0, 2 * n, 5)],
)
_add("cardinality", 30, lambda m, n, t: [m.integers(0, 4, n), [0, 1, 2], [n // 5] * 3])
_add("channel", 50, lambda m, n, t: [m.integer(0, n - 1), m.booleans(n)])
_add("circuit", 6, _nodes, squared="values")
_add("subcircuit", 6, _nodes, squared="values")
_add("routes", 5, _nodes, squared="values")
_add("inverse", 6, lambda m, n, t: list(m.integers(0, n - 1, (2, n))), squared="values")
_add("elements", 20, lambda m, n, t: list(m.integers(0, n - 1, (3, n))), squared="values")
_add(
    "lookups",
    20,
    lambda m, n, t: [t.numbers(0, 9, n, n), range(n), range(n), *m.integers(0, n - 1, (2, n))],
    squared="values",
)
_add("cost_regular", 20, _costly_word)
_add("regular", 30, lambda m, n, t: [m.integers(0, 2, n), NO_TWO_ONES, 0, [0, 1]])
_add("mdd", 20, _diagram, unit="words")
_add("count", 50, lambda m, n, t: [m.integers(0, 9, n), 3], _half)
_add("count_distinct", 20, _digits, lambda n: 4)
_add(
    "cumulative",
    10,
    lambda m, n, t: [*_tasks(m, n, t), t.numbers(1, 3, n), 5],
    unit="tasks",
    squared="pairs",
)
_add("no_overlap", 10, _tasks, unit="tasks", squared="pairs")
_add(
    "setup_times",
    3,
    lambda m, n, t: [*_tasks(m, n, t), t.numbers(1, 2, n, n)],
    unit="tasks",
    squared="set-up times",
)
_add(
    "changeovers",
    3,
    lambda m, n, t: [m.integers(0, n, n), m.integers(0, 2, n), t.numbers(1, 2, n, n)],
    unit="tasks",
    squared="pairs",
)
_add(
    "on_calendar",
    10,
    lambda m, n, t: [m.integers(0, 20, n), m.integers(0, 20, n), 9, [(0, 8), (12, 20)]],
    unit="tasks",
)
_add(
    "working_time",
    10,
    lambda m, n, t: [m.integers(0, 3 * n, 1)[0], [(3 * k, 3 * k + 2) for k in range(n)]],
    lambda n: n,
    unit="periods",
)
_add("no_overlap_2d", 5, _boxes, unit="boxes", squared="pairs")
_add(
    "reservoir",
    5,
    lambda m, n, t: [m.integers(0, n, n), [2, -1] * (n // 2) + [1] * (n % 2), 0, n],
    unit="events",
    squared="pairs",
)
_add("increasing", 100, _digits)
_add("decreasing", 100, _digits)
_add("sort", 3, lambda m, n, t: list(m.integers(0, 9, (2, n))), squared="pairs")
_add("element", 50, lambda m, n, t: [m.integers(0, 9, n), m.integer(0, n - 1)], lambda n: 7)
_add("member", 200, lambda m, n, t: [m.integer(0, 9 * n), t.numbers(0, 9 * n, n)], unit="values")
_add("knapsack", 50, _knapsack, unit="items")
_add("lex_less", 30, lambda m, n, t: list(m.integers(0, 9, (2, n))))
_add("lex_chain", 5, lambda m, n, t: [m.integers(0, 9, (n, 5))], unit="rows")
_add("max", 100, _digits, lambda n: 7)
_add("min", 100, _digits, lambda n: 7)
_add("sliding_sum", 50, lambda m, n, t: [m.integers(0, 9, n), 5, 10, 20])
_add("table", 300, lambda m, n, t: [m.integers(0, 19, 4), t.numbers(0, 19, n, 4)], unit="rows")
_add(
    "predicate",
    300,
    lambda m, n, t: [lambda a, b: a % 7 == b, [m.integer(1, n), m.integer(0, 9)]],
    unit="values",
)
_add("value_precedence", 20, lambda m, n, t: [m.integers(0, 4, n), [4, 3, 2, 1]])
_add("xor", 100, lambda m, n, t: [m.booleans(n)])


@FEATURES.add("negated all_different", 6, "variables", *BACKENDS, CPMPY, squared="pairs")
def _negated(t: Trial) -> Answer:
    m = t.library()
    (values,) = _nodes(m, t.size, t)
    with t.timed():
        m.model.add(~m.functions.all_different(values))
        return m.solve()

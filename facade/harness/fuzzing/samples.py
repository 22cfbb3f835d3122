"""One sampler for each global constraint and function, for the fuzzer and the test rig alike."""

import operator
from typing import Any

import unanim as cp
from unanim.harness.fuzzing.draw import CONSTRAINTS, FUNCTIONS, Draw, constraint, function

__all__ = ["CONSTRAINTS", "FUNCTIONS"]


@function
def count(draw: Draw) -> cp.Expr:
    *items, value = draw.integers(draw.length(4) + 1, -1, 2)
    return cp.count(items, value if draw.flip() else draw.constant(-1, 2))


@function
def element(draw: Draw) -> cp.Expr:
    length = draw.length(4, 1)
    index = draw.integer(-1, length)
    return cp.element(
        draw.integers(length) if draw.flip() else draw.constants(length, -4, 4), index
    )


@function
def min_(draw: Draw) -> cp.Expr:
    return cp.min(_shifted(draw, draw.length(3, 1)))


@function
def max_(draw: Draw) -> cp.Expr:
    return cp.max(_shifted(draw, draw.length(3, 1)))


@constraint
def all_different(draw: Draw) -> cp.BoolExpr:
    strength: Any = draw.random.choice(["auto", "auto", "value", "bounds", "domain"])
    items = _shifted(draw, draw.length(5))
    return cp.all_different(items, ignoring=_ignored(draw), strength=strength)


@constraint
def all_equal(draw: Draw) -> cp.BoolExpr:
    return cp.all_equal(draw.integers(draw.length(4), -1, 2), ignoring=_ignored(draw))


@function
def count_distinct(draw: Draw) -> cp.Expr:
    items = draw.integers(draw.length(4), -1, 2)
    spread = draw.random.choice([1, 1, 20])
    return cp.count_distinct([spread * item for item in items], ignoring=_ignored(draw))


@constraint
def member(draw: Draw) -> cp.BoolExpr:
    value, length = draw.integer(-3, 4), draw.length(4)
    if draw.flip(0.1):
        return cp.member(value, range(*draw.constants(2, -3, 4)))
    return cp.member(
        value, draw.integers(length) if draw.flip(0.3) else draw.constants(length, -3, 4)
    )


@function
def among(draw: Draw) -> cp.Expr:
    return cp.among(draw.integers(draw.length(4)), draw.constants(draw.length(3), -2, 3))


@constraint
def cardinality(draw: Draw) -> cp.BoolExpr:
    values = draw.random.sample(range(-1, 3), draw.length(3))
    counts = [draw.integer(0, 2) if draw.flip(0.4) else draw.constant(0, 2) for _ in values]
    items = draw.integers(draw.length(4), -1, 2)
    return cp.cardinality(items, values, counts, closed=draw.flip(0.3))


@constraint
def at_most(draw: Draw) -> cp.BoolExpr:
    return cp.at_most(draw.booleans(draw.length(4)), _size(draw))


@constraint
def at_least(draw: Draw) -> cp.BoolExpr:
    return cp.at_least(draw.booleans(draw.length(4)), _size(draw))


@constraint
def exactly(draw: Draw) -> cp.BoolExpr:
    return cp.exactly(draw.booleans(draw.length(4)), _size(draw))


@constraint
def xor(draw: Draw) -> cp.BoolExpr:
    return cp.xor(draw.booleans(draw.length(5)))


@function
def argmin(draw: Draw) -> cp.Expr:
    return cp.argmin(_shifted(draw, draw.length(4, 1)))


@function
def argmax(draw: Draw) -> cp.Expr:
    return cp.argmax(_shifted(draw, draw.length(4, 1)))


@constraint
def increasing(draw: Draw) -> cp.BoolExpr:
    return cp.increasing(_shifted(draw, draw.length(4)), strict=draw.flip())


@constraint
def decreasing(draw: Draw) -> cp.BoolExpr:
    return cp.decreasing(_shifted(draw, draw.length(4)), strict=draw.flip())


@constraint
def sort(draw: Draw) -> cp.BoolExpr:
    length = draw.length(3)
    both = draw.integers(2 * length, -1, 1)
    return cp.sort(both[:length], both[length:])


@constraint
def value_precedence(draw: Draw) -> cp.BoolExpr:
    values = draw.random.sample(range(-1, 3), draw.length(3))
    return cp.value_precedence(draw.integers(draw.length(4), -1, 2), values)


@constraint
def lex_chain(draw: Draw) -> cp.BoolExpr:
    rows, width = draw.length(3), draw.length(2)
    items = draw.integers(rows * width, 0, 1)
    return cp.lex_chain([items[row::rows] for row in range(rows)], strict=draw.flip())


@constraint
def channel(draw: Draw) -> cp.BoolExpr:
    length = draw.length(4)
    return cp.channel(draw.integer(-1, length), draw.booleans(length))


@constraint
def predicate(draw: Draw) -> cp.BoolExpr:
    weights, modulus = draw.constants(draw.length(3), 1, 4), draw.constant(2, 4)
    wanted = draw.flip()
    return cp.predicate(
        lambda *values: (sum(map(operator.mul, weights, values)) % modulus == 0) == wanted,
        [
            item if item.upper - item.lower < 20 else item % 5
            for item in draw.integers(len(weights))
        ],
    )


@constraint
def regular(draw: Draw) -> cp.BoolExpr:
    items = draw.integers(draw.length(5), -1, 1)
    if draw.flip(0.3):
        atoms = ["0", "1", "-1", "[0 1]", "(1|0 -1)", "(0 1*)"]
        repeats = ["", "*", "*", "+", "?", "{2}", "{1,3}"]
        parts = [draw.random.choice(atoms) + draw.random.choice(repeats) for _ in range(3)]
        return cp.regular(items, " ".join(parts))
    transitions, accepting = _automaton(draw)
    return cp.regular(items, [*transitions, *_automaton(draw)[0][: draw.flip()]], 0, accepting)


@constraint
def cost_regular(draw: Draw) -> cp.BoolExpr:
    transitions, accepting = _automaton(draw)
    priced = [(*transition, draw.constant(-1, 2)) for transition in transitions]
    *items, cost = draw.integers(draw.length(4) + 1, -1, 1)
    return cp.cost_regular(items, priced, 0, accepting, cost + draw.constant(0, 2))


@constraint
def mdd(draw: Draw) -> cp.BoolExpr:
    length = draw.length(4)
    arcs = [
        ((depth, node), value, (depth + 1, draw.constant(0, 1)))
        for depth in range(length)
        for node in range(2)
        for value in draw.constants(draw.length(3, 1), -1, 1)
    ]
    return cp.mdd(draw.integers(length, -1, 1), arcs)


@constraint
def sliding_sum(draw: Draw) -> cp.BoolExpr:
    lower, upper = draw.constant(-2, 1), _size(draw)
    return cp.sliding_sum(draw.integers(draw.length(5), -1, 1), draw.constant(1, 3), lower, upper)


@constraint
def bin_packing(draw: Draw) -> cp.BoolExpr:
    items, bins = draw.length(3), draw.length(3)
    sizes = draw.constants(items, 0, 2)
    places = draw.integers(items, 0, max(bins - 1, 0))
    if draw.flip():
        return cp.bin_packing(places, sizes, _sizes(draw, bins), at_most=True)
    draw.room = max(draw.room, 16)
    return cp.bin_packing(places, sizes, draw.integers(bins, 0, sum(sizes)))


@constraint
def knapsack(draw: Draw) -> cp.BoolExpr:
    weight, profit, *counts = draw.integers(draw.length(3) + 2, -1, 2)
    weights, profits = draw.constants(len(counts), 0, 2), draw.constants(len(counts), -1, 2)
    return cp.knapsack(counts, weights, profits, weight + 1, profit)


@constraint
def no_overlap_2d(draw: Draw) -> cp.BoolExpr:
    boxes = draw.length(3)
    widths, heights, present = _sizes(draw, boxes), _sizes(draw, boxes), _presence(draw, boxes)
    places = draw.integers(2 * boxes, -1, 3)
    return cp.no_overlap_2d(places[:boxes], places[boxes:], widths, heights, present=present)


@constraint
def reservoir(draw: Draw) -> cp.BoolExpr:
    events = draw.length(4)
    changes = [
        draw.integer(-1, 1) if draw.flip(0.2) else draw.constant(-2, 2) for _ in range(events)
    ]
    lower, upper, present = draw.constant(-2, 0), _size(draw), _presence(draw, events)
    return cp.reservoir(draw.integers(events, -1, 2), changes, lower, upper, present=present)


@constraint
def subcircuit(draw: Draw) -> cp.BoolExpr:
    nodes = draw.length(5)
    return cp.subcircuit(draw.integers(nodes, 0, nodes - 1))


@constraint
def routes(draw: Draw) -> cp.BoolExpr:
    nodes = draw.length(5, 1)
    depot = draw.constant(0, nodes - 1)
    successors = draw.integers(nodes - 1, 0, nodes - 1)
    successors.insert(depot, draw.integer(0, nodes - 1) if draw.flip(0.2) else cp.constant(depot))
    return cp.routes(successors, depot)


@constraint
def table(draw: Draw) -> cp.BoolExpr:
    width = draw.length(3)
    rows = [
        [None if draw.flip(0.15) else value for value in draw.constants(width, -1, 2)]
        for _ in range(draw.length(8))
    ]
    return cp.table(draw.integers(width, -1, 2), rows, forbidden=draw.flip(0.3))


@constraint
def circuit(draw: Draw) -> cp.BoolExpr:
    nodes = draw.length(4)
    return cp.circuit(draw.integers(nodes, 0, nodes - 1))


@constraint
def elements(draw: Draw) -> cp.BoolExpr:
    length, count = draw.length(3, 1), draw.length(2)
    return cp.elements(
        draw.integers(length, 0, 2), draw.integers(count, -1, length), draw.integers(count, 0, 2)
    )


@constraint
def lookups(draw: Draw) -> cp.BoolExpr:
    count = draw.length(2)
    table = [draw.constants(2, -1, 2) for _ in range(2)]
    rows, columns = draw.constants(count, 0, 1), draw.constants(3, 0, 1)
    return cp.lookups(
        table, rows, columns, draw.integers(count, -1, 3), draw.integers(count, -1, 2)
    )


@constraint
def inverse(draw: Draw) -> cp.BoolExpr:
    length = draw.length(3)
    both = draw.integers(2 * length, 0, length - 1)
    return cp.inverse(both[:length], both[length:])


@constraint
def lex_less(draw: Draw) -> cp.BoolExpr:
    items = draw.integers(draw.length(6), -1, 1)
    middle = len(items) // 2
    return cp.lex_less(items[:middle], items[middle:], strict=draw.flip())


@constraint
def no_overlap(draw: Draw) -> cp.BoolExpr:
    tasks = draw.length(3)
    durations, present = _sizes(draw, tasks), _presence(draw, tasks)
    return cp.no_overlap(draw.integers(tasks, -1, 4), durations, present=present)


@constraint
def setup_times(draw: Draw) -> cp.BoolExpr:
    tasks = draw.length(4)
    # Long set-ups beside short tasks make it pay to put a task between two others.
    times = [[draw.constant(0, 2) ** 2 for _ in range(3)] for _ in range(3)]
    kinds = [None if draw.flip(0.15) else draw.constant(0, 2) for _ in range(tasks)]
    durations = _sizes(draw, tasks) if draw.flip(0.5) else [1] * tasks
    starts = draw.integers(tasks, -1, 4)
    return cp.setup_times(starts, durations, times, kinds, present=_presence(draw, tasks))


@constraint
def changeovers(draw: Draw) -> cp.BoolExpr:
    tasks = draw.length(3)
    width = draw.random.choice([1, 3])
    table = [draw.constants(width, 0, 1) for _ in range(3)]
    starts = draw.integers(tasks, -1, 3)
    values = [draw.integer(0, 1) if draw.flip(0.7) else 0 for _ in range(tasks)]
    return cp.changeovers(
        starts,
        values,
        table,
        draw.constants(tasks, 0, 2),
        first=draw.constant(0, 1),
        backward=draw.flip(0.3),
        present=_presence(draw, tasks),
    )


def _periods(draw: Draw) -> list[tuple[int, int]]:
    return [(time, time + 1) for time in range(-1, 5) if draw.flip(0.65)]


@function
def working_time(draw: Draw) -> cp.Expr:
    return cp.working_time(draw.integer(-2, 5), _periods(draw))


@constraint
def on_calendar(draw: Draw) -> cp.BoolExpr:
    tasks = draw.constant(1, 2) if draw.flip(0.95) else 0
    times = draw.integers(2 * tasks, -1, 4)
    pauses = draw.flip(0.7)
    return cp.on_calendar(
        times[:tasks],
        times[tasks:],
        _sizes(draw, tasks),
        _periods(draw),
        pauses=pauses,
        waits=pauses and draw.flip(),
        present=_presence(draw, tasks),
    )


@constraint
def cumulative(draw: Draw) -> cp.BoolExpr:
    tasks = draw.length(4)
    durations, demands, present = _sizes(draw, tasks), _sizes(draw, tasks), _presence(draw, tasks)
    capacity = draw.integer(0, 4) if draw.flip(0.3) else draw.constant(1, 4)
    starts = draw.integers(tasks, -1, 3)
    return cp.cumulative(starts, durations, demands, capacity, present=present)


def _shifted(draw: Draw, length: int) -> list[cp.Expr]:
    """Items with offsets, which some rows take as views."""
    items = draw.integers(length, -1, max(length - 1, 2))
    return [item + draw.constant(-2, 2) if draw.flip(0.3) else item for item in items]


def _ignored(draw: Draw) -> list[int]:
    return draw.constants(draw.random.choice([0, 0, 0, 1, 1, 2]), -1, 2)


def _automaton(draw: Draw) -> tuple[list[tuple[int, int, int]], list[int]]:
    """Deterministic transitions from state 0, and the accepting states."""
    states = draw.constant(1, 3)
    transitions = [
        (state, value, draw.constant(0, states - 1))
        for state in range(states)
        for value in draw.random.sample(range(-1, 2), draw.length(3, 1))
    ]
    return transitions, [state for state in range(states) if draw.flip(0.7)]


def _size(draw: Draw) -> cp.Expr | int:
    """Mostly a constant, as durations and demands are in real models."""
    return draw.integer(0, 2) if draw.flip(0.2) else draw.length(3)


def _sizes(draw: Draw, length: int) -> list[cp.Expr | int]:
    return [_size(draw) for _ in range(length)]


def _presence(draw: Draw, length: int) -> list[cp.BoolExpr | bool] | None:
    if draw.flip(0.7):
        return None
    return [draw.boolean() if draw.flip(0.6) else True for _ in range(length)]

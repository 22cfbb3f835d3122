"""One sampler for each global constraint and function, for the fuzzer and the test rig alike."""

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
def minimum(draw: Draw) -> cp.Expr:
    return cp.min(_shifted(draw, draw.length(3, 1)))


@function
def maximum(draw: Draw) -> cp.Expr:
    return cp.max(_shifted(draw, draw.length(3, 1)))


@constraint
def all_different(draw: Draw) -> cp.BoolExpr:
    strength: Any = draw.random.choice(["auto", "auto", "value", "bounds", "domain"])
    return cp.all_different(_shifted(draw, draw.length(5)), strength=strength)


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


def _sizes(draw: Draw, length: int) -> list[cp.Expr | int]:
    """Mostly constants, as durations and demands are in real models."""
    return [draw.integer(0, 2) if draw.flip(0.2) else draw.length(3) for _ in range(length)]


def _presence(draw: Draw, length: int) -> list[cp.BoolExpr | bool] | None:
    if draw.flip(0.7):
        return None
    return [draw.boolean() if draw.flip(0.6) else True for _ in range(length)]

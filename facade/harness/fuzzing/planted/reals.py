"""Equations and curves over real variables.

The planted values are quarters, so that sums and products of them are exact in floats.
"""

from collections.abc import Callable
from typing import Any

import unanim as cp
from unanim.harness.fuzzing.planted.plant import Plant, lone_shape

MARGIN = 0.01
TERMS: list[Callable[[Any, Any], Any]] = [
    lambda a, b: a * b,
    lambda a, b: a**2 - b,
    lambda a, b: a**3 + b,
    lambda a, b: a / (b + 0.125),
    lambda a, b: (a + 0.125) ** -2 + b,
    lambda a, b: abs(a - b),
    lambda a, b: cp.max(a, b),
    lambda a, b: cp.sqrt(a + 5) - b,
    lambda a, b: cp.exp(a) + b,
    lambda a, b: cp.log(a + 5) * b,
    lambda a, b: cp.sin(2 * a) + cp.cos(b),
]


@lone_shape
def equations(plant: Plant) -> cp.Expr | None:
    """A linear system that may be singular, or with switches a mixed-integer program."""
    is_program = plant.flip()
    unknowns = _reals(plant, plant.size(2, 7), is_program)
    for _ in range(plant.number(1, len(unknowns) + 1)):
        row = cp.sum(plant.number(-6, 6) / 2 * each for each in plant.some(unknowns, 2, 4))
        (plant.pick(plant.pin, plant.cap) if is_program else plant.pin)(row)
    if not is_program:
        return None
    switches = plant.booleans([plant.value(each) > 0 for each in unknowns]).flat
    plant.add(on | (each <= 0) for on, each in zip(switches, unknowns, strict=True))
    return cp.sum(plant.number(-8, 8) / 4 * each for each in unknowns + switches)


@lone_shape
def curves(plant: Plant) -> cp.Expr | None:
    unknowns = _reals(plant, 2 + plant.flip(0.2), True)
    unknowns += plant.integers(-2, 3, plant.numbers(plant.flip(0.3), -2, 3)).flat

    def term() -> Any:
        return plant.pick(-1, 1) * plant.pick(*TERMS)(*plant.pick(unknowns[:2], unknowns[:-3:-1]))

    for _ in range(plant.number(1, 3)):
        curve = term()
        limit = plant.value(curve)
        below, above = curve <= limit + MARGIN, curve >= limit - MARGIN
        plant.add(plant.pick(below, below & above, below | (unknowns[0] >= 3)))
    return plant.pick(term(), unknowns[0], None)


def _reals(plant: Plant, count: int, is_bounded: bool) -> list[Any]:
    low, high = (-plant.number(3, 4), plant.number(3, 4)) if is_bounded else (None, None)
    variables = plant.model.real_vars(low, high, count, plant.name("r"))
    plant.values += [quarters / 4 for quarters in plant.numbers(count, -12, 12)]
    return variables.flat

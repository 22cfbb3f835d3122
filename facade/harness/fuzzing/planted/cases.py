"""Puts shapes together with side constraints, an objective and a hint."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from random import Random
from typing import Any, get_args

import unanim as cp
from unanim.harness.fuzzing.draw import Draw
from unanim.harness.fuzzing.planted.plant import COMBINABLE, SHAPES, Plant
from unanim.harness.oracle import brute_force
from unanim.harness.verdict import Solution
from unanim.model import ValueOrder, VariableOrder

SCALES = (0.05, 0.4, 0.8, 1, 1, 1, 1, 1.4)
BRUTE_FORCE_SCALE = 0.1
MAX_TRIED_VALUES = 30_000


@dataclass(frozen=True)
class PlantedCase:
    model: cp.Model
    solution: Solution | None
    """The planted one or, where brute force can tell, the best."""
    solver_seed: int
    is_squeezed: bool
    """Whether to solve it again, with the best known value as a limit."""


def make_planted_case(seed: int, number: int, shape: str) -> PlantedCase:
    """The same on every machine, whichever cases were made before."""
    random = Random(f"{seed}/{number}/{shape}")
    others = random.choice([0] * 8 + [1, 2]) if shape in COMBINABLE else 0
    shapes = [shape, *random.choices(sorted(COMBINABLE), k=others)]
    scale = random.choice(SCALES) / len(shapes)
    model, solution = planted_model(random, shapes, scale)
    if scale < BRUTE_FORCE_SCALE:
        with suppress(cp.UnsupportedError):
            solution = best_of(model, sorted(brute_force(model, MAX_TRIED_VALUES)))
    return PlantedCase(model, solution, random.randrange(1000), random.random() < 0.25)


def best_of(model: cp.Model, solutions: Sequence[Solution]) -> Solution | None:
    checker, choose = model.checker(), max if model.sense == "maximize" else min
    return choose(solutions, key=lambda each: checker.objective([*each]) or 0, default=None)


def planted_model(
    random: Random, shapes: Sequence[str], scale: float
) -> tuple[cp.Model, Solution | None]:
    """A model of one part for each shape, and its solution unless it asks for more on purpose."""
    plant = Plant(random, scale)
    if shapes[0] in COMBINABLE:
        costs = [_part(plant, name) for name in shapes]
        _set_objective(plant, [cost for cost in costs if cost is not None])
        _guide(plant)
    elif (cost := SHAPES[shapes[0]](plant)) is not None:
        plant.model.minimize(cost)
    if complaint := plant.model.checker().complaint([plant.values]):
        raise AssertionError(f"the planted solution of {' and '.join(shapes)} fails: {complaint}")
    plant.add(plant.unmet)
    return plant.model, None if plant.unmet else tuple(plant.values)


def _part(plant: Plant, shape: str) -> cp.Expr | None:
    earlier, plant.decisions = plant.decisions, []
    cost = SHAPES[shape](plant)
    # The parts stay independent, unless a side constraint links them.
    plant.decisions += earlier if plant.flip(0.3) else []
    for _ in range(plant.pick(0, 0, 0, 1, 1, 2, 5)):
        plant.pick(*SIDE_CONSTRAINTS)(plant)
    return cost


def _weighted_sum(plant: Plant, most: int = 6) -> cp.Expr:
    return cp.sum(plant.number(-4, 6) * each for each in plant.some(plant.decisions, 2, most))


def _comparison(plant: Plant) -> cp.BoolExpr:
    """It may be true or false in the planted solution."""
    one, other = plant.random.choices(plant.decisions, k=2)
    value = plant.number(one.lower, one.upper)
    return plant.pick(one == value, one <= value, one < other, one == other, one + value < other)


def _true(plant: Plant, constraint: cp.BoolExpr) -> cp.BoolExpr:
    return constraint if plant.value(constraint) else ~constraint


def _clause(plant: Plant) -> None:
    others = [_comparison(plant) for _ in range(plant.number(0, 2))]
    plant.add(cp.any([*others, _true(plant, _comparison(plant))]))


def _distinct(plant: Plant) -> None:
    members = {plant.value(each): each for each in plant.some(plant.decisions, 2, 6)}
    plant.add(cp.all_different([*members.values()]))


def _product(plant: Plant) -> None:
    one, other = plant.random.choices(plant.decisions, k=2)
    plant.pick(plant.cap, plant.floor)(one * other)


@cp.propagator
def _apart(one: Any, other: Any, *, gap: int) -> None:
    if one.fixed:
        other.keep(value for value in other if abs(value - one.value) >= gap)


def _own_propagator(plant: Plant) -> None:
    narrow = [each for each in plant.decisions if each.upper - each.lower < 40]
    for one, other in pairwise(plant.some(narrow, 2, 3)):
        plant.add(_apart(one, other, gap=abs(plant.value(one - other))))


def _unrelated(plant: Plant) -> None:
    one, other = plant.integers(0, 3, [2, 1])
    plant.add(one * other >= 2)


def _any_global(plant: Plant) -> None:
    """One of the small models' samplers, on variables of this one that have few values."""
    draw = Draw(plant.random, room=0)
    draw.model = plant.model
    draw.adopt([each for each in plant.some(plant.decisions, 6, 6) if each.upper - each.lower < 9])
    constraint = draw.any_constraint()
    new = plant.model.variables[len(plant.values) :]
    plant.values += [plant.random.choice(variable.domain) for variable in new]
    plant.add(_true(plant, constraint))


SIDE_CONSTRAINTS: list[Callable[[Plant], object]] = [
    lambda plant: plant.cap(_weighted_sum(plant, plant.pick(3, 20))),
    lambda plant: plant.pin(_weighted_sum(plant, 3)),
    lambda plant: plant.pin(plant.pick(*plant.decisions)),
    lambda plant: plant.soft_rules.append((_comparison(plant), plant.number(1, 20))),
    _clause,
    _clause,
    _distinct,
    _product,
    _own_propagator,
    _unrelated,
    _any_global,
]


def _set_objective(plant: Plant, costs: list[cp.Expr]) -> None:
    model = plant.model
    for rule, weight in plant.soft_rules:
        model.prefer(rule, weight)
    if plant.flip(0.12):
        costs.append(plant.pick(_weighted_sum(plant), 7 * _comparison(plant)))
    if not costs:
        return
    cost = cp.max(costs) if len(costs) > 1 and plant.flip(0.2) else cp.sum(costs)
    form = plant.pick(*["plain"] * 6, "negated", "scaled", "named", "bounded", "budget")
    if form == "budget":
        cut = plant.pick(0, 0, 1 + abs(plant.value(cost)) // 8)
        plant.demand(cost <= plant.value(cost) - cut)
    elif form == "negated":
        model.maximize(plant.number(-5, 5) - cost)
    elif form == "scaled":
        model.minimize(plant.pick(2, 3, 1000) * cost + plant.number(-5, 5))
    elif form == "bounded":
        limit = plant.integer(cost.lower, cost.upper, plant.value(cost))
        model.add(cost <= limit)
        model.minimize(limit)
    else:
        model.minimize(plant.named(cost) if form == "named" else cost)


def _guide(plant: Plant) -> None:
    """Perhaps advice, or a hint that is right, partial or wrong."""
    variables = plant.model.variables
    if plant.flip(0.04):
        orders = plant.pick(*get_args(VariableOrder)), plant.pick(*get_args(ValueOrder))
        plant.model.branch(plant.some(variables, 1, 6), *orders)
    if plant.flip(0.3):
        kept, changed = plant.pick((1, 0), (1, 0), (0.5, 0), (1, 0.1), (0.5, 1))
        hint = {
            each: plant.random.choice(each.domain) if plant.flip(changed) else value
            for each, value in zip(variables, plant.values, strict=True)
            if plant.flip(kept)
        }
        plant.model.hint(hint)

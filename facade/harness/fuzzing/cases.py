"""Makes a random model from a seed and a number, with its solutions by brute force."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random
from typing import get_args

import unanim as cp
from unanim.evaluator import Evaluator
from unanim.harness.fuzzing import shapes
from unanim.harness.fuzzing.draw import CONSTRAINTS, FUNCTIONS, Draw
from unanim.harness.fuzzing.wide import WideArithmetic
from unanim.harness.oracle import brute_force
from unanim.harness.runs import RunSettings
from unanim.harness.verdict import Solution
from unanim.model import ValueOrder, VariableOrder

MAX_TRIED_VALUES = 60_000
MAX_LISTED = 300
COUNT_CHANCE = 0.25
INFEASIBLE_CHANCE = 0.25
"""How often a model without solutions is kept; most random ones are dull."""
USES: list[Callable[[Draw, cp.BoolExpr], cp.BoolExpr]] = [
    lambda draw, held: held,
    lambda draw, held: ~held,
    lambda draw, held: held == draw.boolean(),
    lambda draw, held: draw.boolean() | (held if draw.flip() else ~held),
]


@dataclass(frozen=True)
class Case:
    model: cp.Model
    solutions: set[Solution]
    questions: list[RunSettings]


def make_case(seed: int, number: int, limits: RunSettings) -> Case:
    """The same on every machine, whichever cases were made before."""
    random = Random(f"{seed}/{number}")
    arithmetic = [_nested, _tied, _nested, _wide][number // 5 % 4]
    style = [_one_entry, arithmetic, _one_entry, _network, _shaped][number % 5]
    while True:
        try:
            draw = style(random, number // 5 * 2 + number % 5 // 2)
            solutions = brute_force(draw.model, MAX_TRIED_VALUES)
        except (cp.ModelError, cp.UnsupportedError):
            # Its numbers or its search space grew too large.
            continue
        if solutions or draw.flip(INFEASIBLE_CHANCE):
            break
    model = draw.model
    ids = range(len(model.variables))
    if draw.flip(0.1):
        orders = random.choice(get_args(VariableOrder)), random.choice(get_args(ValueOrder))
        model.branch(random.sample(model.variables, draw.length(len(ids))), *orders)
    solve = replace(limits, seed=random.randrange(1000))
    if len(solutions) > MAX_LISTED:
        return Case(model, solutions, [solve])
    on = tuple(sorted(random.sample(ids, draw.length(len(ids))))) if draw.flip(0.25) else None
    listing = replace(solve, on=on, listing=True)
    if draw.flip(COUNT_CHANCE):
        return Case(model, solutions, [solve, replace(listing, count=True)])
    return Case(model, solutions, [listing if model.objective is None else solve])


def _one_entry(random: Random, turn: int) -> Draw:
    """Each entry of the vocabulary in turn: posted, negated, reified and under a condition."""
    draw = Draw(random, depth=random.choice([0, 0, 1]))
    names = [*CONSTRAINTS, *FUNCTIONS]
    rounds, place = divmod(turn, len(names))
    use = USES[rounds % len(USES)]
    # Room is held back for the variables that the use and the comparison add.
    draw.room /= 4
    held = (
        CONSTRAINTS[names[place]](draw)
        if place < len(CONSTRAINTS)
        else FUNCTIONS[names[place]](draw)
    )
    draw.room = max(draw.room * 4, 4)
    draw.model.add(use(draw, held if isinstance(held, cp.BoolExpr) else draw.compared(held)))
    draw.model.add(draw.comparison() for _ in range(random.choice([0, 0, 1, 2])))
    return _with_objective(draw)


def _nested(random: Random, turn: int) -> Draw:
    draw = Draw(random, depth=random.randint(1, 3), room=200)
    for _ in range(random.randint(1, 3)):
        draw.model.add(random.choice(USES)(draw, _anything(draw)))
    return _with_objective(draw)


def _tied(random: Random, turn: int) -> Draw:
    """Equations between a function and its own arguments, which presolving merges."""
    draw = Draw(random, room=150)
    result = draw.any_function()
    if draw.flip(0.3):
        draw.model.add(draw.any_constraint())
    sides: list[cp.Expr] = [*draw.model.variables] or [draw.variable(-2, 3)]
    for left in [result, *random.choices([result, *sides], k=draw.flip(0.3))]:
        first, second = random.choices([1, 1, 1, -1, -1, 2, -2, 3], k=2)
        draw.model.add(first * left == second * random.choice(sides) + draw.constant(-2, 2))
    return _with_objective(draw)


def _wide(random: Random, turn: int) -> Draw:
    draw = Draw(random)
    wide = WideArithmetic(draw)
    draw.model.add(wide.comparison() for _ in range(draw.constant(1, 3)))
    if draw.flip():
        draw.model.minimize(random.choice([-1, 1]) * wide.term(1))
    return draw


def _network(random: Random, turn: int) -> Draw:
    """More variables, and many constraints that each rule something out: this needs search."""
    draw = Draw(random, depth=random.choice([0, 0, 1]), room=12)
    growth = random.randint(3, 8)
    survivors: list[list[int]] = [[]]
    for step in range(growth + 8):
        if step < growth and len(survivors) < 60:
            draw.room = max(draw.room, 1) * 3
        elif len(survivors) < 6:
            break
        held = _anything(draw)
        for new in draw.model.variables[len(survivors[0]) :]:
            survivors = [[*old, value] for old in survivors for value in new.domain]
        evaluator = Evaluator([held])
        sides: tuple[list[list[int]], list[list[int]]] = [], []
        for assignment in survivors:
            sides[bool(evaluator.values(assignment)[0])].append(assignment)
        holds = bool(sides[True]) and (
            len(sides[True]) < len(survivors) * 0.8 or draw.flip() or not sides[False]
        )
        draw.model.add(held if holds else ~held)
        survivors = sides[holds]
    draw.model.add(_anything(draw) for _ in range(draw.flip(0.3)))
    return _with_objective(draw)


def _shaped(random: Random, turn: int) -> Draw:
    """A classic problem, often with side constraints."""
    draw = Draw(random, depth=random.choice([0, 1]))
    objective = random.choice(shapes.SHAPES)(draw)
    draw.room = 2
    draw.model.add(_anything(draw) for _ in range(random.choice([0, 0, 1, 1, 2])))
    if draw.flip(0.15):
        return _with_objective(draw)
    if draw.flip(0.15):
        objective += draw.integer()
    if draw.flip(0.8):
        draw.model.minimize(objective)
    else:
        draw.model.maximize(-objective if draw.flip() else objective)
    return draw


def _anything(draw: Draw) -> cp.BoolExpr:
    return draw.any_constraint() if draw.flip(0.6) else draw.compared(draw.any_function())


def _with_objective(draw: Draw) -> Draw:
    if draw.flip(0.4):
        optimise = draw.model.minimize if draw.flip() else draw.model.maximize
        variables = draw.model.variables
        weighted = cp.sum([draw.constant(-4, 4) * variable for variable in variables])
        optimise(weighted if draw.flip() else draw.any_function())
    return draw

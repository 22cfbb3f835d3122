"""Draws random arguments for a constraint, keeping the model small enough for brute force."""

from collections.abc import Callable
from random import Random
from typing import Any, TypeVar

import unanim as cp
from unanim.expressions.relations import RELATIONS

Sampler = TypeVar("Sampler", bound=Callable[["Draw"], Any])
Node = TypeVar("Node", bound=cp.Expr)

CONSTRAINTS: dict[str, Callable[["Draw"], cp.BoolExpr]] = {}
FUNCTIONS: dict[str, Callable[["Draw"], cp.Expr]] = {}
WIDEST_DOMAIN = 6
NESTING_CHANCE = 0.2
REUSE_CHANCES = (0.12, 0.12, 0.6)
"""Some models share their few variables among all arguments, which solvers easily overlook."""


def constraint(sampler: Sampler) -> Sampler:
    """Register a function that draws a random instance of a constraint."""
    CONSTRAINTS[sampler.__name__.rstrip("_")] = sampler
    return sampler


def function(sampler: Sampler) -> Sampler:
    """Register a function that draws a random integer expression."""
    FUNCTIONS[sampler.__name__.rstrip("_")] = sampler
    return sampler


class Draw:
    """Makes variables in `model` until their domains' sizes multiply to `room`, then reuses them.

    Arguments may be expressions nested up to `depth` levels.
    """

    def __init__(self, random: Random, depth: int = 0, room: float = 400) -> None:
        self.model = cp.Model()
        self.random = random
        self.depth = depth
        self.room = room
        self._reuse_chance = random.choice(REUSE_CHANCES)
        self._integers: list[cp.Expr] = []
        self._booleans: list[cp.BoolExpr] = []

    def flip(self, chance: float = 0.5) -> bool:
        return self.random.random() < chance

    def length(self, most: int, least: int = 0) -> int:
        """The longer ones are likelier."""
        return max(self.constants(2, least, most))

    def constant(self, low: int, high: int) -> int:
        return self.random.randint(low, high)

    def constants(self, count: int, low: int, high: int) -> list[int]:
        return [self.constant(low, high) for _ in range(count)]

    def integer(self, low: int = -2, high: int = 3) -> cp.Expr:
        """A variable, constant or expression, mostly but not always within the range."""
        return self._integer(low, high, self.room ** (2 / 3))

    def integers(self, count: int, low: int = -2, high: int = 3) -> list[cp.Expr]:
        return [self._integer(low, high, self.room ** (1 / left)) for left in range(count, 0, -1)]

    def boolean(self) -> cp.BoolExpr:
        if self.depth and self.flip(2 * NESTING_CHANCE):
            return self._nested(self.comparison if self.flip() else self.any_constraint)
        if self.flip(0.06):
            return cp.constant(self.flip())
        if self.room >= 2 and not (self._booleans and self.flip(0.2)):
            self.room /= 2
            self._booleans.append(self.model.bool_var(self._name()))
            chosen = self._booleans[-1]
        elif self._booleans and self.flip():
            chosen = self.random.choice(self._booleans)
        else:
            chosen = self.comparison()
        return ~chosen if self.flip(0.25) else chosen

    def booleans(self, count: int) -> list[cp.BoolExpr]:
        return [self.boolean() for _ in range(count)]

    def variable(self, low: int, high: int, size: int = WIDEST_DOMAIN) -> cp.IntVar:
        """A new variable with at most `size` values, perhaps with holes or a stray value."""
        size = min(size, high - low + 1)
        if self.flip(0.25):
            values = self.random.sample(range(low, high + 1), max(size - self.flip(), 1))
        else:
            start = self.constant(low, high - size + 1)
            values = list(range(start, start + size))
        if self.flip(0.12):
            distance = self.random.choice([1, 1, 1, 2, 70])
            values[self.random.randrange(len(values))] = self.random.choice(
                [low - distance, high + distance]
            )
        variable = self.model.int_var(values=values, name=self._name())
        self.room /= len(values)
        self._integers.append(variable)
        return variable

    def adopt(self, variables: list[cp.Expr]) -> None:
        """Let later arguments use these variables of the model."""
        self._integers += variables

    def relation(self) -> Callable[[Any, Any], Any]:
        return self.random.choice(RELATIONS)

    def comparison(self) -> cp.BoolExpr:
        return self.compared(self.integer())

    def compared(self, expression: cp.Expr) -> cp.BoolExpr:
        """A comparison with something in the expression's range, so that it can go either way."""
        middle = self.constant(expression.lower, expression.upper)
        other = middle if self.flip() else self.integer(middle - 2, middle + 2)
        comparison: cp.BoolExpr = self.relation()(expression, other)
        return comparison

    def any_constraint(self) -> cp.BoolExpr:
        return self.random.choice(list(CONSTRAINTS.values()))(self)

    def any_function(self) -> cp.Expr:
        return self.random.choice(list(FUNCTIONS.values()))(self)

    def _nested(self, sampler: Callable[[], Node]) -> Node:
        self.depth -= 1
        try:
            return sampler()
        finally:
            self.depth += 1

    def _integer(self, low: int, high: int, share: float) -> cp.Expr:
        if self.depth and self.flip(NESTING_CHANCE):
            return self._nested(self.any_function if self.flip(0.7) else self.boolean)
        if self.flip(0.1):
            return cp.constant(self.constant(low, high))
        fitting = [old for old in self._integers if old.lower <= high and old.upper >= low]
        if self.room >= 2 and not (fitting and self.flip(self._reuse_chance)):
            return self.variable(low, high, max(2, min(round(share), WIDEST_DOMAIN)))
        if fitting:
            return self.random.choice(fitting)
        if not self._integers:
            return cp.constant(self.constant(low, high))
        old = self.random.choice(self._integers)
        return old + (low - old.lower) if self.flip() else (low + old.upper) - old

    def _name(self) -> str:
        return f"x{len(self._integers) + len(self._booleans)}"

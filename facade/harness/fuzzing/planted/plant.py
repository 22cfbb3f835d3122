"""A model under construction, with a value for each variable that its constraints must allow."""

from collections.abc import Callable, Iterable, Sequence
from random import Random
from typing import Any, TypeVar

import numpy as np

import unanim as cp
from unanim.evaluator import Evaluator

Item = TypeVar("Item")
Shape = Callable[["Plant"], cp.Expr | None]
"""Posts a problem, and returns its usual objective, to be minimised, if it has one."""

SHAPES: dict[str, Shape] = {}
COMBINABLE: set[str] = set()


def lone_shape(build: Shape) -> Shape:
    """Register a shape that gets no other parts, side constraints or hints."""
    SHAPES[build.__name__] = build
    return build


def shape(build: Shape) -> Shape:
    COMBINABLE.add(build.__name__)
    return lone_shape(build)


class Plant:
    """`scale` runs from 0, which suits brute force, to 1, which takes a real search."""

    def __init__(self, random: Random, scale: float) -> None:
        self.model = cp.Model()
        self.random = random
        self.scale = scale
        self.values: list[Any] = []
        """The planted solution, in the order of the model's variables."""
        self.decisions: list[cp.Expr] = []
        """What side constraints may speak of."""
        self.soft_rules: list[tuple[Any, int]] = []
        """With their weights."""
        self.unmet: list[cp.BoolExpr] = []
        """Constraints that ask for more than the planted solution gives; they are added last."""

    def flip(self, chance: float = 0.5) -> bool:
        return self.random.random() < chance

    def number(self, low: int, high: int) -> int:
        return self.random.randint(low, high)

    def numbers(self, count: int, low: int, high: int) -> list[int]:
        return self.random.choices(range(low, high + 1), k=count)

    def pick(self, *options: Item) -> Item:
        return self.random.choice(options)

    def shuffled(self, items: Iterable[Item]) -> list[Item]:
        pool = list(items)
        return self.random.sample(pool, len(pool))

    def some(self, items: Sequence[Item], low: int, high: int) -> list[Item]:
        return self.random.sample(items, min(self.number(low, high), len(items)))

    def size(self, least: int, most: int) -> int:
        return round(least + (most - least) * self.scale * self.random.uniform(0.7, 1))

    def slack(self, most: int = 3) -> int:
        """Often none, since a bound that is off by one shows only where a limit is met."""
        return self.pick(0, self.number(0, most))

    def name(self, stem: str) -> str:
        return f"{stem}{len(self.values)}"

    def integers(self, low: Any, high: Any, values: Any) -> cp.Array:
        """New variables, in the shape of their planted values."""
        variables = self.model.int_vars(low, high, np.shape(values), self.name("x"))
        return self._planted(variables, values)

    def booleans(self, values: Any) -> cp.Array:
        return self._planted(self.model.bool_vars(np.shape(values), self.name("b")), values)

    def integer(self, low: int, high: int, value: int) -> cp.Expr:
        variable: cp.Expr = self.integers(low, high, [value])[0]
        return variable

    def boolean(self, value: bool) -> cp.BoolExpr:
        variable: cp.BoolExpr = self.booleans([value])[0]
        return variable

    def named(self, expression: cp.Expr) -> cp.Expr:
        """A new variable that equals the expression."""
        variable = self.integer(expression.lower, expression.upper, self.value(expression))
        self.model.add(variable == expression)
        return variable

    def value(self, expression: cp.Expr) -> Any:
        return Evaluator([expression]).values(self.values)[0]

    def add(self, *constraints: object) -> None:
        self.model.add(*constraints)

    def demand(self, constraint: cp.BoolExpr) -> None:
        """Add a constraint that the planted solution may break."""
        if self.value(constraint):
            self.add(constraint)
        else:
            self.unmet.append(constraint)

    def cap(self, expression: cp.Expr, slack: int = 3) -> None:
        self.add(expression <= self.value(expression) + self.slack(slack))

    def floor(self, expression: cp.Expr, slack: int = 3) -> None:
        self.add(expression >= self.value(expression) - self.slack(slack))

    def pin(self, expression: cp.Expr) -> None:
        self.add(expression == self.value(expression))

    def complete(self, plan: Iterable[cp.BoolExpr]) -> None:
        """Plant the variables that a `Schedule` or a `Fleet` has made, given the whole plan.

        A solver fills them in, but the evaluator has checked what it gives.
        """
        known = [
            each == value for each, value in zip(self.model.variables, self.values, strict=False)
        ]
        result = self.model.solve("native", assume=[*known, *plan])
        if not result:
            raise cp.BackendError("native finds no solution that follows the planted plan")
        self.values = list(result.values)

    def _planted(self, variables: cp.Array, values: Any) -> cp.Array:
        self.values += np.ravel(values).astype(int).tolist()
        self.decisions += variables.flat
        return variables

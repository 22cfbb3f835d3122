"""Arithmetic on a few huge values, where solvers overflow or round."""

import operator
from collections.abc import Callable
from typing import Any

import unanim as cp
from unanim.evaluator import Evaluator
from unanim.harness.fuzzing.draw import Draw

BITS = (0, 0, 15, 16, 24, 29, 30, 31, 32, 40, 53, 58)
"""Near the ends of 32-bit integers and of their products, and of the integers in floats."""
OPERATIONS: list[Callable[[Any, Any], cp.Expr]] = [
    operator.add,
    operator.sub,
    operator.mul,
    operator.floordiv,
    operator.mod,
    lambda left, right: abs(left - right),
    lambda left, right: cp.max([left, right]),
    lambda left, right: cp.min([left, right]),
]


class WideArithmetic:
    def __init__(self, draw: Draw) -> None:
        self.draw = draw
        # Back ends refuse numbers from different sizes on, so each model has a ceiling.
        self.bits = BITS[: draw.constant(3, len(BITS))]
        self.variables = [self._variable(f"w{place}") for place in range(draw.constant(2, 4))]
        self.sample = [draw.random.choice(variable.domain) for variable in self.variables]

    def comparison(self) -> cp.BoolExpr:
        """A close call for the sample assignment."""
        draw = self.draw
        term = self.term(draw.constant(1, 2))
        [value] = Evaluator([term]).values(self.sample)
        held: cp.BoolExpr = draw.relation()(term, (value or 0) + draw.random.choice([0, 0, -1, 1]))
        return held if draw.flip(0.7) else held | (self.variables[0] == self.sample[0])

    def term(self, depth: int) -> cp.Expr:
        draw = self.draw
        if depth == 0:
            return draw.random.choice(self.variables)
        left = self.term(depth - 1)
        right = self._number() if draw.flip(0.3) else self.term(draw.constant(0, depth - 1))
        if draw.flip(0.15):
            chooser = self.term(0)
            return cp.element([left, right, self._number()], chooser - chooser.lower)
        return draw.random.choice(OPERATIONS)(left, right)

    def _number(self) -> int:
        choose = self.draw.random.choice
        return (choose([-1, 1, 1]) << choose(self.bits)) + self.draw.constant(-3, 3)

    def _variable(self, name: str) -> cp.IntVar:
        model = self.draw.model
        if self.draw.flip(0.3):
            return model.int_var(values=[self._number() for _ in range(3)], name=name)
        low = self._number()
        return model.int_var(low, low + self.draw.constant(1, 4), name=name)

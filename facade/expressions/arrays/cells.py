"""The flat tables of cells behind arrays; an array picks from one by position.

Variables, constants, linear sums and comparisons of those stay NumPy arrays through any number of
operations. Any other cell is a scalar expression.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from unanim.expressions.arrays.axes import ABSENT, Integers
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.nodes import BoolConstant, Comparison, Constant
from unanim.expressions.numbers import LIMIT, bounds_reach
from unanim.expressions.variables import VariableTable, variable_sums
from unanim.support.sizes import check_terms

_FASTER_AS_LIST = 150
# For small arrays, making these anew would cost more than the work on them.
_FEW = 1024
_ONES = np.ones((_FEW, 1), np.int64)
_ONES.flags.writeable = False


class Cells:
    boolean = False

    def expressions(self, positions: Integers) -> list[Expr]:
        """The cells at a flat array of positions."""
        raise NotImplementedError

    def expression(self, position: int) -> Expr:
        return self.expressions(np.array([position]))[0]

    def linear(self, positions: Integers) -> Sums | None:
        """Those cells as linear sums, if they are such."""
        return None


class Variables(Cells):
    """A position is a variable's id. No value is further from 0 than `reach`."""

    def __init__(self, table: VariableTable, reach: int, boolean: bool) -> None:
        self.table = table
        self.reach = reach
        self.boolean = boolean

    def expressions(self, positions: Integers) -> list[Expr]:
        return self.table.variables(positions.tolist())

    def expression(self, position: int) -> Expr:
        return self.table.variable(position)

    def linear(self, positions: Integers) -> Sums:
        count = len(positions)
        parts = (
            positions[:, None],
            _ONES[:count] if count <= _FEW else np.ones((count, 1), np.int64),
        )
        return Sums(self.table, parts, np.zeros(count, np.int64), self.reach or 1)

    def times(self, positions: Integers, factors: Sums) -> Sums | None:
        """Those cells, each with a constant as its coefficient; None if that passes the limit."""
        parts, reach = (positions[:, None], factors.constants[:, None]), self.reach or 1
        if reach * factors.reach > LIMIT:
            return None
        return Sums(self.table, parts, np.zeros(len(positions), np.int64), reach * factors.reach)


class Constants(Cells):
    def __init__(self, values: Integers, boolean: bool) -> None:
        self.values = values
        self.boolean = boolean

    def expressions(self, positions: Integers) -> list[Expr]:
        values = self.values[positions].tolist()
        if self.boolean:
            return [BoolConstant(value == 1) for value in values]
        return [Constant(value) for value in values]

    def linear(self, positions: Integers) -> Sums:
        return constant_sums(self.values[positions])


def constant_sums(values: Integers) -> Sums:
    none = np.empty((len(values), 0), np.int64)
    return Sums(None, (none, none), values, reach_of(values))


def reach_of(values: Integers) -> int:
    """The furthest that any lies from 0, which must be within the limit."""
    is_long = len(values) > _FASTER_AS_LIST
    # A reduction takes several times as long to start as these do.
    ends = (values.take([values.argmin(), values.argmax()]) if is_long else values).tolist()
    return bounds_reach(ends, ends)


class Sums(Cells):
    """Each cell is `sum(coefficient * variable) + constant`, with equally many terms.

    No coefficient or partial sum is further from 0 than `reach`, so NumPy cannot wrap. `parts` is
    a pair of matrices (ids, coefficients), or a list of the `parts` of two summands, which are
    joined only on demand so that a long chain of additions takes linear time.
    """

    def __init__(
        self,
        table: VariableTable | None,
        parts: Any,
        constants: Integers,
        reach: int,
        width: int = 0,
    ) -> None:
        self.table = table
        self.parts = parts
        self.constants = constants
        self.reach = reach
        self.width: int = width if isinstance(parts, list) else parts[0].shape[1]

    def terms(self) -> tuple[Integers, Integers]:
        if isinstance(self.parts, list):
            stack = [self.parts]
            leaves: list[tuple[Integers, Integers]] = []
            while stack:
                part = stack.pop()
                if isinstance(part, list):
                    stack += part[::-1]
                else:
                    leaves.append(part)
            self.parts = tuple(np.concatenate(side, axis=1) for side in zip(*leaves, strict=True))
        ids, coefficients = self.parts
        return ids, coefficients

    def expressions(self, positions: Integers) -> list[Expr]:
        constants = self.constants[positions].tolist()
        if self.table is None:
            return [Constant(constant) for constant in constants]
        check_terms(len(positions), self.width)
        ids, coefficients = self.terms()
        rows = ids.take(positions, 0).tolist(), coefficients.take(positions, 0).tolist()
        return variable_sums(self.table, *rows, constants)

    def linear(self, positions: Integers) -> Sums:
        count = len(self.constants)
        if len(positions) == count and positions.tobytes() == np.arange(count).tobytes():
            return self
        check_terms(len(positions), self.width)
        ids, coefficients = self.terms()
        parts = (ids.take(positions, 0), coefficients.take(positions, 0))
        return Sums(self.table, parts, self.constants[positions], self.reach)

    def __reduce__(self) -> tuple[Any, ...]:
        return Sums, (self.table, self.terms(), self.constants, self.reach)


class Tests(Cells):
    """Each cell is `sum relation 0`."""

    boolean = True

    def __init__(self, sums: Sums, relation: int) -> None:
        self.sums = sums
        self.relation = relation

    def expressions(self, positions: Integers) -> list[Expr]:
        zero = Constant(0)
        return [Comparison(left, self.relation, zero) for left in self.sums.expressions(positions)]


class Scalars(Cells):
    def __init__(self, items: list[Expr], boolean: bool) -> None:
        self.items = items
        self.boolean = boolean

    def expressions(self, positions: Integers) -> list[Expr]:
        return [self.items[position] for position in positions.tolist()]

    def expression(self, position: int) -> Expr:
        return self.items[position]


class Padded(Cells):
    """Other cells, and one constant at the position `ABSENT`."""

    def __init__(self, inner: Cells, fill: Expr) -> None:
        self.inner = inner
        self.fill = fill
        self.boolean = inner.boolean and isinstance(fill, BoolExpr)

    def expressions(self, positions: Integers) -> list[Expr]:
        items = iter(self.inner.expressions(positions[positions != ABSENT]))
        return [self.fill if position == ABSENT else next(items) for position in positions.tolist()]

    def linear(self, positions: Integers) -> Sums | None:
        inside = positions != ABSENT
        sums = (
            self.inner.linear(np.where(inside, positions, positions.max(initial=ABSENT)))
            if inside.any()
            else None
        )
        if sums is None:
            return None
        ids, coefficients = sums.terms()
        constants = np.where(inside, sums.constants, self.fill.lower)
        reach = max(sums.reach, abs(self.fill.lower))
        return Sums(sums.table, (ids, coefficients * inside[:, None]), constants, reach)

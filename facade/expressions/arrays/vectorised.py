"""Linear operations on whole tables of cells. None means that scalar nodes must do instead."""

import operator
from collections.abc import Callable
from typing import Any, cast

import numpy as np

from unanim.expressions.arrays.axes import Integers
from unanim.expressions.arrays.cells import Cells, Sums, Tests
from unanim.expressions.base import BoolExpr
from unanim.expressions.nodes import common_owner
from unanim.expressions.numbers import LIMIT
from unanim.expressions.relations import RELATIONS
from unanim.expressions.variables import LinearBlock, VariableTable
from unanim.support.sizes import check_terms

VECTORISED = {operator.add, operator.sub, operator.mul, *RELATIONS}
_FEW_NUMBERS = 10_000
# Python itself keeps one object for each integer up to this.
_LARGEST_SHARED = 256


def combine(operation: Callable[[Any, Any], Any], left: Sums, right: Sums) -> Cells | None:
    if operation is operator.mul:
        return _product(left, right) if right.table is None else _product(right, left)
    table = cast("VariableTable | None", common_owner(left.table, right.table))
    reach, width = left.reach + right.reach, left.width + right.width
    if not _fits(table, reach, width):
        return None
    check_terms(len(left.constants), width)
    if operation is not operator.add:
        ids, coefficients = right.terms()
        right = Sums(right.table, (ids, -coefficients), -right.constants, right.reach)
    parts = [left.parts, right.parts]
    if not left.width or not right.width:
        parts = left.parts if left.width else right.parts
    sums = Sums(table, parts, left.constants + right.constants, reach, width)
    return Tests(sums, RELATIONS.index(operation)) if operation in RELATIONS else sums


def _fits(table: VariableTable | None, reach: int, width: int) -> bool:
    """In a recurrence such as `x = x + x`, the terms double; scalar nodes share them instead."""
    return reach <= LIMIT and (table is None or width <= 8 * len(table.lower) + 256)


def _product(sums: Sums, factors: Sums) -> Sums | None:
    reach = sums.reach * factors.reach
    if factors.table is not None or reach > LIMIT:
        return None
    ids, coefficients = sums.terms()
    parts = (ids, coefficients * factors.constants[:, None])
    return Sums(sums.table, parts, sums.constants * factors.constants, reach)


def add_up(sums: Sums, groups: int, length: int) -> Sums | None:
    """The total of each of `groups` runs of `length` cells."""
    if not _fits(sums.table, sums.reach * length, sums.width * length):
        return None
    (ids, coefficients), shape = sums.terms(), (groups, length * sums.width)
    parts = ids.reshape(shape), coefficients.reshape(shape)
    constants = sums.constants.reshape(groups, length).sum(axis=1)
    return Sums(sums.table, parts, constants, sums.reach * length)


def block(tests: Tests, positions: Integers) -> BoolExpr | None:
    """One node that holds if all these comparisons do."""
    sums = tests.sums.linear(positions)
    if sums.table is None:
        return None
    ids, coefficients = sums.terms()
    terms = _listed(ids.ravel()), _listed(coefficients.ravel())
    return LinearBlock(sums.table, *terms, tests.relation, (-sums.constants).tolist())


def _listed(numbers: Integers) -> list[int]:
    """As `tolist`, but a large number that recurs is one object, which saves most of the memory."""
    if len(numbers) > _FEW_NUMBERS:
        first, last = int(numbers.min()), int(numbers.max())
        if first == last:
            return [first] * len(numbers)
        if last > _LARGEST_SHARED and 2 * (last - first) < len(numbers):
            numbers = np.arange(first, last + 1, dtype=object).take(numbers - first)
    return cast("list[int]", numbers.tolist())

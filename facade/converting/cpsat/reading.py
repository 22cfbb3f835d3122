"""Reads the variables, sums and clauses of a `CpModelProto`, of which there may be millions.

This module is compiled, and makes nodes directly: CP-SAT has already validated the proto.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final, final

from unanim.catalogue.values.membership import member
from unanim.errors import ModelError
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.nodes import BoolConstant, Comparison, Constant, Junction, Negation, Sum
from unanim.expressions.relations import EQ, GE, LE, NE
from unanim.expressions.variables import VariableSum, VariableTable, linear_bounds

TRUE: Final = BoolConstant(True)
FALSE: Final = BoolConstant(False)
_ONE: Final = Constant(1)
# A larger domain with holes is kept as its bounds, and a constraint for each gap.
_MOST_LISTED: Final = 20_000


def listed(domain: list[int]) -> list[int] | None:
    """The values of a domain, which is a flat list of closed ranges; None if they are too many."""
    values: list[int] = []
    for place in range(0, len(domain), 2):
        if len(values) + domain[place + 1] - domain[place] > max(_MOST_LISTED, len(domain)):
            return None
        values.extend(range(domain[place], domain[place + 1] + 1))
    return values


def within(value: Expr, domain: list[int]) -> BoolExpr:
    """The domain's ends may be far beyond our range, where they stand for infinity."""
    if not domain or domain[0] > value.upper or domain[-1] < value.lower:
        return FALSE
    if domain[0] == domain[-1]:
        return Comparison(value, EQ, Constant(domain[0]))
    if len(domain) > 4:
        values = listed(domain)
        if values is not None:
            return member(value, [v for v in values if value.lower <= v <= value.upper])
    tests: list[BoolExpr] = []
    if domain[0] > value.lower:
        tests.append(Comparison(value, GE, Constant(domain[0])))
    if domain[-1] < value.upper:
        tests.append(Comparison(value, LE, Constant(domain[-1])))
    for place in range(2, len(domain), 2):
        below, above = max(domain[place - 1], value.lower - 1), min(domain[place], value.upper + 1)
        if above - below == 2:
            tests.append(Comparison(value, NE, Constant(below + 1)))
        elif above - below > 2:
            sides: list[BoolExpr] = [
                Comparison(value, LE, Constant(below)),
                Comparison(value, GE, Constant(above)),
            ]
            tests.append(Junction(False, sides))
    return conjunction(tests)


def conjunction(members: list[BoolExpr]) -> BoolExpr:
    return TRUE if not members else members[0] if len(members) == 1 else Junction(True, members)


@final
class Task:
    """An interval, as the constraints over it see it."""

    def __init__(self, start: Expr, size: Expr, present: BoolExpr) -> None:
        self.start = start
        self.size = size
        self.present = present


@final
class Reader:
    """Declares the proto's variables in an empty table, so that their indices are our ids."""

    def __init__(self, proto: Any, table: VariableTable) -> None:
        self.table = table
        self.variables: list[Expr] = []
        self.constraints: list[BoolExpr] = []
        self.origins: list[Any] = []
        self._protos = proto.constraints
        self._tasks: dict[int, Task] = {}
        # A literal's reference is its index here: the negations are in reverse, at the end.
        self._literals: list[BoolExpr] = []
        negations: list[BoolExpr] = []
        for variable in proto.variables:
            ours = self._declare(variable.domain[:], variable.name)
            self.variables.append(ours)
            if isinstance(ours, BoolExpr):
                self._literals.append(ours)
                negations.append(Negation(ours))
            else:
                self._literals.append(TRUE if ours.lower else FALSE)
                negations.append(FALSE if ours.lower else TRUE)
        negations.reverse()
        self._literals.extend(negations)

    def _declare(self, domain: list[int], name: str) -> Expr:
        lower, upper = domain[0], domain[-1]
        values = listed(domain) if len(domain) > 2 else None
        is_boolean = lower == 0 and upper == 1
        variable: Expr = self.table.declare_one(lower, upper, values, name or None, is_boolean)
        if len(domain) > 2 and values is None:
            self.post(within(variable, domain), "", f"variables[{variable.id}]")
        return variable

    def post(self, constraint: BoolExpr, name: str, place: str) -> None:
        self.constraints.append(constraint)
        self.origins.append((name or None, place, 0, None))

    def read_constraints(self, read_global: Callable[[Reader, str, Any, bool], BoolExpr]) -> None:
        """`read_global` gets the kind, its message, and whether it must always hold."""
        for index, proto in enumerate(self._protos):
            kind = proto.WhichOneof("constraint")
            enforcement: list[int] = proto.enforcement_literal[:]
            try:
                body = self._basic(kind, proto, index)
                if body is None:
                    body = read_global(self, kind, getattr(proto, kind), not enforcement)
            except ModelError as error:
                raise ModelError(f"cannot convert constraints[{index}], {kind}: {error}") from None
            if body is TRUE:
                continue
            if enforcement:
                members = [self._literals[~reference] for reference in enforcement]
                members.append(body)
                body = Junction(False, members)
            self.post(body, proto.name, f"constraints[{index}]")

    def _basic(self, kind: str | None, proto: Any, index: int) -> BoolExpr | None:
        if kind is None:
            return TRUE
        if kind == "linear":
            linear = proto.linear
            return within(self.total(linear.vars[:], linear.coeffs[:], 0), linear.domain[:])
        if kind == "bool_or":
            return Junction(False, self.literals(proto.bool_or.literals[:]))
        if kind == "bool_and":
            return conjunction(self.literals(proto.bool_and.literals[:]))
        if kind == "exactly_one":
            return self.one_of(self.literals(proto.exactly_one.literals[:]), EQ)
        if kind == "at_most_one":
            return self.one_of(self.literals(proto.at_most_one.literals[:]), LE)
        return self._interval(proto.interval, index) if kind == "interval" else None

    def _interval(self, interval: Any, index: int) -> BoolExpr:
        task, end = self.task(index), self.affine(interval.end)
        tests: list[BoolExpr] = []
        if not _is_shifted(end, task.start, task.size):
            tests.append(Comparison(Sum([task.start, task.size]), EQ, end))
        if task.size.lower < 0:
            tests.append(Comparison(task.size, GE, Constant(0)))
        return conjunction(tests)

    def task(self, index: int) -> Task:
        task = self._tasks.get(index)
        if task is None:
            proto = self._protos[index]
            interval = proto.interval
            present = conjunction(self.literals(proto.enforcement_literal[:]))
            task = Task(self.affine(interval.start), self.affine(interval.size), present)
            self._tasks[index] = task
        return task

    def one_of(self, literals: list[BoolExpr], relation: int) -> BoolExpr:
        terms: list[Expr] = list(literals)
        return Comparison(Sum(terms), relation, _ONE)

    def literals(self, references: list[int]) -> list[BoolExpr]:
        return [self._literals[reference] for reference in references]

    def total(self, ids: list[int], weights: list[int], offset: int) -> Expr:
        if not ids:
            return Constant(offset)
        if len(ids) == 1 and weights[0] == 1 and offset == 0:
            return self.variables[ids[0]]
        low, high = linear_bounds(self.table.lower, self.table.upper, ids, weights)
        return VariableSum(self.table, ids, weights, offset, low + offset, high + offset)

    def affine(self, proto: Any) -> Expr:
        """From a `LinearExpressionProto`."""
        ids: list[int] = proto.vars[:]
        return self.total(ids, proto.coeffs[:], proto.offset) if ids else Constant(proto.offset)

    def affines(self, protos: Any) -> list[Expr]:
        return [self.affine(proto) for proto in protos[:]]


def _is_shifted(end: Expr, start: Expr, size: Expr) -> bool:
    """Whether the end is written as the start's variable plus a constant size."""
    return (
        isinstance(end, VariableSum)
        and size.lower == size.upper == end.constant
        and end.ids == [start.id]
        and end.coefficients == [1]
    )

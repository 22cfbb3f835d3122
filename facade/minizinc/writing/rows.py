"""Writes what has no MiniZinc notation: lowered, and then row by row over the user's names."""

from __future__ import annotations

from collections.abc import Iterator

from unanim.backend import Backend, Events, Request
from unanim.errors import UnsupportedError
from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.nodes import Comparison
from unanim.expressions.numbers import LIMIT
from unanim.expressions.relations import EQ
from unanim.expressions.traversal import variable_ids
from unanim.expressions.variables import IntVar, VariableTable
from unanim.flat import AT_MOST, EQUAL, UNGUARDED, FlatModel, Row
from unanim.lowering.lower import Lowering
from unanim.minizinc.writing.expressions import ATOM, total
from unanim.minizinc.writing.names import AUXILIARY, Names, domain
from unanim.minizinc.writing.portable import PortableWriter
from unanim.support.clock import Clock


class _Target(Backend):
    """Tells lowering which rows to keep whole."""

    takes_reals = True

    def version(self) -> str:
        return "MiniZinc source"

    def accepts(self, row: Row, flat: FlatModel) -> bool:
        return PortableWriter.accepts(row, flat)

    def run(self, flat: FlatModel, request: Request) -> Events:
        raise NotImplementedError


class RowWriter(PortableWriter):
    """Every auxiliary has just one value in a solution, so counts stay the same."""

    largest = LIMIT
    prefix = AUXILIARY

    def __init__(
        self, table: VariableTable, names: Names, constraints: list[BoolExpr], costs: list[Expr]
    ) -> None:
        roots: list[Expr] = [*constraints, *costs]
        if table.reals and not table.reals.keys().isdisjoint(variable_ids(roots)):
            raise UnsupportedError(
                "real variables cannot be exported inside a global or a deeply nested expression: "
                "give that part a variable of its own"
            )
        lowering = Lowering(table, _Target(), True, lambda: None)
        # Unlike an objective's slack, a variable that equals the cost suits either sense.
        totals = [
            IntVar(
                None, lowering.builder.new_variable(cost.lower, cost.upper), cost.lower, cost.upper
            )
            for cost in costs
        ]
        ties = [Comparison(each, EQ, cost) for each, cost in zip(totals, costs, strict=True)]
        lowering.post([*constraints, *ties])
        super().__init__(lowering.flat, None, "MiniZinc", Clock(None))
        self._integers.update(enumerate(names.of_variable))
        self._booleans.update({id: names.of_variable[id] for id in names.booleans})
        self.constraints += self._narrowed(table, names)
        self.add_model()
        self.costs = [self.integer(each.id) for each in totals]
        """What stands for each of the given costs."""

    def _narrowed(self, table: VariableTable, names: Names) -> Iterator[str]:
        flat = self.flat
        for id, name in enumerate(names.of_variable):
            now = flat.lower[id], flat.upper[id], flat.values.get(id)
            if now != (table.lower[id], table.upper[id], table.values.get(id)):
                yield f"constraint {name} in {domain(*now)};"

    def _sum(self, variables: list[int], coefficients: list[int]) -> str:
        terms = zip(coefficients, map(self.integer, variables), strict=True)
        return total([(weight, (name, ATOM)) for weight, name in terms], 0)[0]

    def linear(
        self,
        variables: list[int],
        coefficients: list[int],
        relation: int,
        bound: int,
        guard: int,
        equivalent: bool = False,
    ) -> None:
        symbol = "<=" if relation == AT_MOST else "=" if relation == EQUAL else "!="
        text = f"{self._sum(variables, coefficients)} {symbol} {bound}"
        if guard != UNGUARDED:
            text = f"{self.boolean(guard)} {'<->' if equivalent else '->'} {text}"
        self.constraints.append(f"constraint {text};")

    def shifted(self, variable: int, offset: int) -> str:
        return total([(1, (self.integer(variable), ATOM))], offset)[0]

"""A flat model as guarded linear rows and smooth functions over floats."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from math import inf
from typing import TYPE_CHECKING, Any

from unanim.errors import UnsupportedError
from unanim.flat import AT_MOST, EQUAL, NO_SOURCE, UNGUARDED, FlatModel, Objective, Row
from unanim.lowering.real_tables import Function, Number, RealTables
from unanim.native.reals.intervals import down, up
from unanim.native.reals.network import RelationNetwork
from unanim.native.reals.relations import Box, Curve, Exponential, Power, Product, Sine, Sum
from unanim.support.clock import Clock
from unanim.support.tables import clause_rows, domain, linear_rows, truth, variable_of

if TYPE_CHECKING:
    from unanim.backends.reals.matrix import Relaxer

MOST_VALUES = 1000
"""The largest domain that gets a Boolean for each value."""
_MOST_UNLISTED_TESTS = 2
"""A variable that is compared with no more values than this needs no Boolean for each value."""
_WIDEST_FACTOR = 2**20
LARGEST_INTEGER = 2**53


def tables_of(flat: FlatModel) -> RealTables:
    """Without real variables, they hold only the objective."""
    if flat.reals is not None:
        tables: RealTables = flat.reals
        return tables
    objective = flat.objective or Objective([], [])
    return RealTables({}, cost=dict(zip(objective.variables, objective.coefficients, strict=True)))


def is_listable(flat: FlatModel, variable: int) -> bool:
    return len(domain(flat, variable)[: MOST_VALUES + 1]) <= MOST_VALUES


class Program:
    """The flat model's variables keep their numbers, and further ones follow."""

    def __init__(self, flat: FlatModel, clock: Clock) -> None:
        self._flat = flat
        tables = tables_of(flat)
        self.declared = flat.declared
        self.is_integer = flat.reals is None
        _check_integers(flat.lower, flat.upper, flat.linears.coefficients, flat.linears.bounds)
        self.appraise, self.curved = tables.appraise, tables.curved
        self.lower, self.upper = list(map(float, flat.lower)), list(map(float, flat.upper))
        self.whole = [True] * len(flat.lower)
        for variable, (low, high) in tables.bounds.items():
            self.lower[variable], self.upper[variable] = float(low), float(high)
            self.whole[variable] = False
        self.cost = {variable: float(weight) for variable, weight in tables.cost.items()}
        self.offset = float(tables.offset)
        self.sums: list[Sum] = []
        self.sources: list[int] = []
        """Of each sum."""
        self.functions: list[Function] = []
        self._flags: dict[int, dict[int, int]] = {}
        for row in clock.paced(tables.rows):
            self._add(row.terms.items(), row.lower, row.upper, row.guard)
            self._attribute(row.source)
        for function in clock.paced(tables.functions):
            self._function(function)
        for variable, values in clock.paced(flat.values.items()):
            self._keep_within(variable, values)
        self._list_tested_variables(clock)
        self._attribute(NO_SOURCE)
        for other in clock.paced(flat.rows):
            self._row(other)
            self._attribute(other.source)
        for linear, source in zip(
            clock.paced(linear_rows(flat)), flat.linears.sources, strict=True
        ):
            self._linear(*linear)
            self._attribute(source)
        for clause, source in zip(
            clock.paced(clause_rows(flat)), flat.clauses.sources, strict=True
        ):
            self._clause(clause)
            self._attribute(source)

    @cached_property
    def relaxer(self) -> Relaxer:
        from unanim.backends.reals.matrix import Relaxer

        return Relaxer(self.sums, (self.lower, self.upper), self.whole, self.cost)

    @cached_property
    def curves(self) -> list[Curve]:
        return list(map(_curve, self.functions))

    @cached_property
    def _network(self) -> tuple[RelationNetwork, Sum]:
        cutoff = Sum(list(self.cost), list(self.cost.values()), (-inf, inf), UNGUARDED)
        return RelationNetwork([cutoff, *self.sums, *self.curves], self.whole), cutoff

    def widened(self, lower: list[float], upper: list[float]) -> tuple[list[float], list[float]]:
        """A real bound such as 0.1 is itself rounded."""
        return (
            [
                end if whole else end and down(end)
                for end, whole in zip(lower, self.whole, strict=True)
            ],
            [
                end if whole else end and up(end)
                for end, whole in zip(upper, self.whole, strict=True)
            ],
        )

    def narrowed(self, lower: list[float], upper: list[float], cutoff: float = inf) -> Box | None:
        """A box with all solutions within these bounds that cost at most the cutoff, if any can."""
        network, row = self._network
        row.high = up(up(cutoff) - down(self.offset)) if cutoff < inf else inf
        return network.narrow(lower, upper)

    def solution(self, point: Sequence[float]) -> list[Any]:
        """The values of the declared variables, within their bounds."""
        cells = zip(point[: self.declared], self.lower, self.upper, self.whole, strict=False)
        return [
            round(value) if whole else float(min(max(value, low), high)) + 0.0
            for value, low, high, whole in cells
        ]

    def _attribute(self, source: int) -> None:
        """The sums that were added last came from that constraint."""
        self.sources += [source] * (len(self.sums) - len(self.sources))

    def _variable(self, lower: float, upper: float, whole: bool = True) -> int:
        self.lower.append(lower)
        self.upper.append(upper)
        self.whole.append(whole)
        return len(self.whole) - 1

    def _add(
        self, terms: Iterable[tuple[int, Number]], low: Number, high: Number, guard: int = UNGUARDED
    ) -> None:
        merged: dict[int, Any] = {}
        for variable, weight in terms:
            merged[variable] = merged[variable] + weight if variable in merged else weight
        variables = [variable for variable, weight in merged.items() if weight]
        weights = [float(merged[variable]) for variable in variables]
        self.sums.append(Sum(variables, weights, (float(low), float(high)), guard))

    def _clause(self, literals: list[int]) -> None:
        kept = [literal for literal in literals if literal != ~UNGUARDED]
        terms = [(variable_of(literal), 1 if literal >= 0 else -1) for literal in kept]
        self._add(terms, 1 - sum(literal < 0 for literal in kept), inf)

    def _flags_of(self, variable: int) -> dict[int, int]:
        """A Boolean for each value. Rows over these relax far more tightly than guarded ones."""
        if variable not in self._flags:
            least = self._flat.lower[variable]
            flags = {value: self._variable(0.0, 1.0) for value in domain(self._flat, variable)}
            self._flags[variable] = flags
            self._add(((flag, 1) for flag in flags.values()), 1, 1)
            steps = [(flag, least - value) for value, flag in flags.items()]
            self._add([(variable, 1), *steps], least, least)
        return self._flags[variable]

    def _keep_within(self, variable: int, values: list[int]) -> None:
        if len(values) <= MOST_VALUES:
            self._flags_of(variable)
            return
        for below, above in pairwise(values):
            if above > below + 1:
                self._apart([(variable, 1)], below, above, UNGUARDED)

    def _apart(self, terms: list[tuple[int, int]], below: int, above: int, guard: int) -> None:
        lower, upper = self._flat.lower, self._flat.upper
        ends = [sorted([weight * lower[v], weight * upper[v]]) for v, weight in terms]
        if sum(low for low, _ in ends) > below:
            self._add(terms, above, inf, guard)
            return
        if sum(high for _, high in ends) < above:
            self._add(terms, -inf, below, guard)
            return
        first = self._variable(0.0, 1.0)
        second = ~first if guard == UNGUARDED else self._variable(0.0, 1.0)
        if guard != UNGUARDED:
            self._clause([~guard, first, second])
        self._add(terms, -inf, below, first)
        self._add(terms, above, inf, second)

    def _list_tested_variables(self, clock: Clock) -> None:
        table, tested = self._flat.linears, defaultdict(set)
        for row, (first, end) in clock.paced(enumerate(pairwise(table.starts)), 4096):
            if end - first == 1 and table.relations[row] != AT_MOST:
                tested[table.variables[first]].add(table.bounds[row])
        for variable, values in clock.paced(tested.items()):
            if len(values) > _MOST_UNLISTED_TESTS and is_listable(self._flat, variable):
                self._flags_of(variable)

    def _linear(
        self, variables: list[int], weights: list[int], relation: int, bound: int, guard: int
    ) -> None:
        if relation != AT_MOST and weights in ([1], [-1]) and variables[0] in self._flags:
            flag = self._flags[variables[0]].get(bound * weights[0])
            if relation == EQUAL:
                self._clause([~guard] if flag is None else [~guard, flag])
            elif flag is not None:
                self._clause([~guard, ~flag])
        elif relation in (AT_MOST, EQUAL):
            limits = float(bound) if relation == EQUAL else -inf, float(bound)
            self.sums.append(Sum(variables, list(map(float, weights)), limits, guard))
        else:
            self._apart(list(zip(variables, weights, strict=True)), bound - 1, bound + 1, guard)

    def _row(self, row: Row) -> None:
        given = row.arguments
        if row.kind == "product":
            self._function(Function("product", given["result"], (given["left"], given["right"])))
            return
        takers = defaultdict(list)
        for variable, offset in zip(given["variables"], given["offsets"], strict=True):
            for value, flag in self._flags_of(variable).items():
                takers[value + offset].append((flag, 1))
        for flags in takers.values():
            if len(flags) > 1:
                self._add(flags, -inf, 1)

    def _function(self, function: Function) -> None:
        """A product with a small integer is linear in that integer's bits."""
        operands = function.operands * 2 if function.exponent == 2 else function.operands
        width, factor = min(
            (self.upper[each] - self.lower[each] if self.whole[each] else inf, each)
            for each in operands
        )
        guard = function.guard
        if (
            len(operands) == 1
            or width >= _WIDEST_FACTOR
            or (guard != UNGUARDED and not truth(self._flat, guard))
        ):
            self.functions.append(function)
            return
        other, least = sum(operands) - factor, self.lower[factor]
        steps = [2**place for place in range(int(width).bit_length())]
        bits = [self._variable(0.0, 1.0) for _ in steps]
        ends = min(self.lower[other], 0.0), max(self.upper[other], 0.0)
        shares = [self._variable(*ends, whole=self.is_integer) for _ in steps]
        self._add([(factor, -1), *zip(bits, steps, strict=True)], -least, -least)
        self._add([(function.result, -1), (other, least), *zip(shares, steps, strict=True)], 0, 0)
        for bit, share in zip(bits, shares, strict=True):
            self._add([(share, 1), (other, -1)], 0, 0, bit)
            self._add([(share, 1)], 0, 0, ~bit)


def _check_integers(*lists: list[int]) -> None:
    if any(max(map(abs, integers), default=0) > LARGEST_INTEGER for integers in lists):
        raise UnsupportedError("a solver in floating point holds integers only within ±2**53")


def _curve(function: Function) -> Curve:
    variables, guard = [function.result, *function.operands], function.guard
    if function.kind == "power":
        return Power(variables, guard, function.exponent)
    if function.kind in ("sin", "cos"):
        return Sine(variables, guard, int(function.kind == "cos"))
    return (Product if function.kind == "product" else Exponential)(variables, guard)

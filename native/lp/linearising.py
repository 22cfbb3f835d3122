"""Writes constraints as unguarded linear rows that every solution satisfies."""

from collections.abc import Sequence
from typing import Final, final

from unanim.native.lp.layers import Layers, layers_of
from unanim.native.problem import Problem
from unanim.native.rows.base import Row
from unanim.native.rows.functions import Absolute, Element, Extremum, Lookup, Product
from unanim.native.rows.linear import (
    AT_MOST,
    EQUAL,
    NOT_EQUAL,
    UNGUARDED,
    Linear,
    Terms,
    linear_of,
    linear_of_clause,
)
from unanim.native.rows.resources import BinPacking
from unanim.native.rows.values import (
    AllDifferent,
    Cardinality,
    ForbiddenTable,
    Inverse,
    Regular,
    Table,
)

MAX_VALUES: Final = 64
"""The most values of a variable that gets a Boolean for each."""
MAX_PATHS: Final = 256
"""Without new Booleans, the most ways into a layer of an automaton that are spelled out."""


@final
class Linearisation:
    """A *flag* is a literal that is true when a variable has one value. Rows on values need them.

    New variables are numbered after the problem's variables. If there may be none, only variables
    that are Booleans themselves have flags.
    """

    def __init__(self, problem: Problem, may_add_booleans: bool) -> None:
        self.problem = problem
        self.may_add_booleans = may_add_booleans
        self.lower = list(problem.lower)
        self.upper = list(problem.upper)
        self.rows: list[Linear] = []
        self.flags: dict[int, dict[int, int]] = {}
        """For a variable, the Boolean of each value. The caller ties these to the variable."""
        self.named_values: dict[int, dict[int, int]] = {}
        """The problem's own literals that serve as flags, if any are needed."""
        self.triggers: list[tuple[int, Linear]] = []
        """Any other new Boolean is true just when one of its rows here fails."""
        self.excesses: dict[int, tuple[int, int]] = {}
        """For a new integer, the variable and the sign whose positive part it is."""

    def new_variable(self, upper: int) -> int:
        self.lower.append(0)
        self.upper.append(upper)
        return len(self.lower) - 1

    def new_excess(self, variable: int, sign: int) -> int:
        """A new variable that is at least 0, and at least `sign * variable`."""
        excess = self.new_variable(max(self.greatest([(variable, sign)]), 0))
        self.excesses[excess] = (variable, sign)
        self.add([(variable, sign), (excess, -1)], AT_MOST, 0)
        return excess

    def domain(self, variable: int) -> Sequence[int]:
        is_new = variable >= len(self.problem.lower)
        return range(self.upper[variable] + 1) if is_new else self.problem.domain(variable)

    def _is_boolean(self, variable: int) -> bool:
        return self.lower[variable] >= 0 and self.upper[variable] <= 1

    def can_flag(self, variables: list[int]) -> bool:
        for variable in variables:
            is_narrow = (
                self.may_add_booleans and len(self.domain(variable)[: MAX_VALUES + 1]) <= MAX_VALUES
            )
            if not (is_narrow or self._is_boolean(variable)):
                return False
        return True

    def flags_of(self, variable: int) -> dict[int, int]:
        values = self.domain(variable)
        if self._is_boolean(variable):
            return {value: variable if value else ~variable for value in values}
        flags = self.flags.setdefault(variable, {})
        names = self.named_values.get(variable, {})
        for value in values:
            if value not in flags:
                flags[value] = names[value] if value in names else self.new_variable(1)
        return flags

    def extend(self, solution: list[int]) -> list[int]:
        """The solution, with the values of the new variables."""
        values = solution + [0] * (len(self.lower) - len(solution))
        for excess, (variable, sign) in self.excesses.items():
            values[excess] = max(sign * values[variable], 0)
        for variable, flags in self.flags.items():
            values[flags[values[variable]]] = 1
        for boolean, row in self.triggers:
            if sum([values[variable] * factor for variable, factor in row.terms()]) > row.bound:
                values[boolean] = 1
        return values

    def greatest(self, terms: Terms) -> int:
        total = 0
        for variable, coefficient in terms:
            total += coefficient * (self.upper if coefficient > 0 else self.lower)[variable]
        return total

    def add(self, terms: Terms, relation: int, bound: int) -> None:
        self.rows.append(linear_of(terms, relation, bound))

    def add_linear(self, row: Linear) -> None:
        """A disequation needs flags or a new Boolean, and without them adds nothing."""
        guards = [] if row.guard == UNGUARDED else [row.guard]
        if row.is_plain():
            self.rows.append(row)
        elif len(row.variables) == 1 and row.variables[0] in self.flags:
            flags = self.flags_of(row.variables[0]).items()
            factor = row.coefficients[0]
            barred = [(flag, 1) for value, flag in flags if not row.holds_for(factor * value)]
            self._add_guarded(guards, barred, 0, 1)
        elif row.relation != NOT_EQUAL:
            self._add_guarded(guards, row.terms(), row.bound)
            if row.relation == EQUAL:
                self._add_guarded(guards, row.terms(-1), -row.bound)
        elif not guards and row.is_difference() and self.can_flag(row.variables):
            self._add_distinct(row.variables, [0, row.coefficients[0] * row.bound])
        elif self.may_add_booleans:
            is_below = self.new_variable(1)
            self.triggers.append((is_below, linear_of(row.terms(-1), AT_MOST, -row.bound)))
            self._add_guarded([*guards, is_below], row.terms(), row.bound - 1)
            self._add_guarded([*guards, ~is_below], row.terms(-1), -row.bound - 1)

    def _add_guarded(self, guards: list[int], terms: Terms, bound: int, excess: int = 0) -> None:
        """If all guards hold, `sum <= bound`. The sum passes the bound by at most `excess`."""
        excess = excess or self.greatest(terms) - bound
        if excess > 0:
            reliefs = [(guard, excess) for guard in guards]
            self.add(terms + reliefs, AT_MOST, bound + excess * len(guards))

    def add_row(self, row: Row) -> bool:
        """False if the rows, if any, say less than it does.

        The result of a maximum, a minimum or an absolute value may still pass its true value.
        """
        if isinstance(row, Extremum):
            self._add_extremum(row)
        elif isinstance(row, Absolute):
            for sign in (1, -1):
                self.add([(row.operand, sign), (row.result, -1)], AT_MOST, 0)
        elif isinstance(row, Product):
            return self._add_product(row)
        elif isinstance(row, Lookup) and self.can_flag([row.index]):
            terms = [(flag, row.values[index]) for index, flag in self.flags_of(row.index).items()]
            self.add([*terms, (row.result, -1)], EQUAL, 0)
        elif isinstance(row, Element) and self.can_flag([row.index]):
            for index, flag in self.flags_of(row.index).items():
                self._add_choice(flag, row.variables[index], 1, row.result)
        elif isinstance(row, Cardinality) and self.can_flag(row.variables):
            self._add_totals(row.variables, [1] * len(row.variables), row.values, row.counts)
        elif isinstance(row, BinPacking) and self.can_flag(row.bins):
            self._add_totals(row.bins, row.sizes, list(range(len(row.loads))), row.loads)
        elif isinstance(row, Inverse) and self.can_flag(row.forward + row.backward):
            self._add_inverse(row)
        elif isinstance(row, AllDifferent) and self.can_flag(row.variables):
            self._add_distinct(row.variables, row.offsets)
        elif isinstance(row, ForbiddenTable) and self.can_flag(row.variables):
            self._add_forbidden(row)
        elif isinstance(row, (Table, Regular)) and self.can_flag(row.variables):
            layers = layers_of(self.problem, row)
            return layers is not None and self._add_layers(row.variables, layers)
        else:
            return False
        return True

    def _add_totals(
        self, variables: list[int], sizes: list[int], values: list[int], totals: list[int]
    ) -> None:
        every = list(zip(map(self.flags_of, variables), sizes, strict=True))
        for value, total in zip(values, totals, strict=True):
            terms = [(flags[value], size) for flags, size in every if value in flags]
            self.add([*terms, (total, -1)], EQUAL, 0)

    def _add_inverse(self, row: Inverse) -> None:
        pairs: dict[tuple[int, int], Terms] = {}
        for place in range(len(row.forward)):
            for value, flag in self.flags_of(row.forward[place]).items():
                pairs.setdefault((place, value), []).append((flag, 1))
            for value, flag in self.flags_of(row.backward[place]).items():
                pairs.setdefault((value, place), []).append((flag, -1))
        for terms in pairs.values():
            self.add(terms, EQUAL, 0)

    def _add_extremum(self, row: Extremum) -> None:
        result, sign = row.result, row.sign()
        operands = list(zip(row.variables, row.offsets, strict=True))
        for variable, offset in operands:
            self.add([(variable, sign), (result, -sign)], AT_MOST, -sign * offset)
        # Its distance from its least value is at most the sum of the operands' distances.
        least = -self.greatest([(result, -sign)])
        if self.upper[result] - self.lower[result] == 1 and all(
            -self.greatest([(variable, -sign)]) + sign * offset >= least
            for variable, offset in operands
        ):
            shift = sum([sign * offset - least for _, offset in operands])
            terms = [(variable, -sign) for variable, _ in operands]
            self.add([*terms, (result, sign)], AT_MOST, least + shift)

    def _add_product(self, row: Product) -> bool:
        """McCormick (1976): `(left - a) * (right - b)` has a known sign at each corner `a`, `b`.

        That is exact if a factor has two values, and otherwise each of its values gets a row.
        """
        left, right = sorted([row.left, row.right], key=self._span)
        for a, one in ((self.lower[left], 1), (self.upper[left], -1)):
            for b, two in ((self.lower[right], 1), (self.upper[right], -1)):
                sign = one * two
                terms = [(left, sign * b), (right, sign * a), (row.result, -sign)]
                self.add(terms, AT_MOST, sign * a * b)
        if self._span(left) > 1 and self.can_flag([left]):
            for value, flag in self.flags_of(left).items():
                self._add_choice(flag, right, value, row.result)
        return self._span(left) <= 1 or self.can_flag([left])

    def _span(self, variable: int) -> int:
        return self.upper[variable] - self.lower[variable]

    def _add_choice(self, flag: int, variable: int, factor: int, result: int) -> None:
        for sign in (1, -1):
            self._add_guarded([flag], [(variable, sign * factor), (result, -sign)], 0)

    def _add_distinct(self, variables: list[int], offsets: list[int]) -> None:
        takers: dict[int, Terms] = {}
        for variable, offset in zip(variables, offsets, strict=True):
            for value, flag in self.flags_of(variable).items():
                takers.setdefault(value + offset, []).append((flag, 1))
        for terms in takers.values():
            if len(terms) > 1:
                self.add(terms, AT_MOST, 1)

    def _add_forbidden(self, row: ForbiddenTable) -> None:
        every = [self.flags_of(variable) for variable in row.variables]
        for cells in row.rows:
            pairs = [(every[place], cell) for place, cell in enumerate(cells) if cell is not None]
            if all(value in flags for flags, value in pairs):
                self.rows.append(linear_of_clause([~flags[value] for flags, value in pairs]))

    def _add_layers(self, variables: list[int], layers: Layers) -> bool:
        """A path is a list of literals that lead to a state. After it, some arc has to follow."""
        paths: dict[int, list[list[int]]] = {0: [[]]}
        for variable, arcs in zip(variables, layers, strict=True):
            flags = self.flags_of(variable)
            following: dict[int, list[list[int]]] = {}
            for state, ways in paths.items():
                targets = arcs.get(state, {})
                for path in self._joined(ways):
                    if len(targets) < len(flags):
                        options = [flags[value] for value in targets]
                        self.rows.append(linear_of_clause([~each for each in path] + options))
                    for value, target in targets.items():
                        step = [flags[value]] if len(targets) > 1 else []
                        following.setdefault(target, []).append(path + step)
            paths = following
            if not self.may_add_booleans and sum(map(len, paths.values())) > MAX_PATHS:
                return False
        return True

    def _joined(self, paths: list[list[int]]) -> list[list[int]]:
        """Several paths into one state set a Boolean, from which one path goes on."""
        if len(paths) <= 2 or not self.may_add_booleans:
            return paths
        is_reached = self.new_variable(1)
        for path in paths:
            elsewhere = [~literal for literal in path]
            self.triggers.append((is_reached, linear_of_clause(elsewhere)))
            self.rows.append(linear_of_clause([*elsewhere, is_reached]))
        return [[is_reached]]

"""A problem as rows whose totals must stay within limits, some of which derive a variable."""

from typing import Final, final

from librt.vecs import append, pop, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.local.evaluation.containers import Ranks
from unanim.native.local.evaluation.functions import Function
from unanim.native.support.buffers import filled, integers

FREE: Final = 1 << 61
"""A limit that no total reaches."""
INDEX_BITS: Final = 28
INDEX_MASK: Final = (1 << INDEX_BITS) - 1
MAX_COEFFICIENT: Final = 1 << (62 - INDEX_BITS)

CHECK: Final = 0
"""The total must lie within the limits."""
EXCLUDE: Final = 1
"""The total must lie outside them."""
TEST: Final = 2
"""The output says whether the total lies within them."""
FIT: Final = 3
"""The output, which is a term, takes the value that brings the total up to `most`."""
ANCHOR: Final = 4
"""Never evaluated. Rows may depend on its output in place of all the variables of a list."""


def packed(index: i64, number: i64) -> i64:
    """A variable or a row, and a coefficient, in one word."""
    return number * (INDEX_MASK + 1) + index


def index_of(word: i64) -> i64:
    return word & INDEX_MASK


def number_of(word: i64) -> i64:
    return word >> INDEX_BITS


@final
class Tally:
    """Each member adds its size to the total of the row `base + offset + its value`."""

    def __init__(self, members: list[int], offsets: list[int], sizes: list[int]) -> None:
        self.members = integers(members)
        self.offsets = integers(offsets)
        self.sizes = integers(sizes)
        self.base: i64 = 0
        self.first_row: i64 = 0
        self.end_row: i64 = 0
        self.is_distinct = False
        """Whether it says that the members themselves differ."""


@final
class Node:
    """How a row is judged. The rows of a tally that derive nothing share one."""

    def __init__(self, kind: i64, least: i64, most: i64, step: i64) -> None:
        self.kind = kind
        self.least = least
        self.most = most
        self.step = step
        """A usual change of the total. Each violation includes it, so none is nearly free."""
        self.output: i64 = NONE
        self.coefficient: i64 = 0
        """That of the output. For a test it is 1, or -1 if the output is the negation."""
        self.level: i64 = 0
        """Above that of every row that it depends on; 0 for a plain sum that derives nothing."""
        self.function: Function | None = None
        """Its value is a part of the total."""
        self.tally: Tally | None = None


@final
class Graph:
    """Its first variables are the problem's. Those that no row derives are *decisions*."""

    def __init__(self, lower: list[int], upper: list[int]) -> None:
        self.size: i64 = len(lower)
        """The number of the problem's variables."""
        self.lower = integers(lower)
        self.upper = integers(upper)
        self.holes = vec[Ranks | None]([None] * len(lower))
        """The values of each variable that has holes."""
        self.costs = filled(len(lower), 0)
        self.definitions = filled(len(lower), NONE)
        """The row that derives each variable."""
        self.nodes = vec[Node]()
        self.starts = filled(1, 0)
        self.terms = vec[i64]()
        """Packed variables and coefficients, by row; 0 marks a variable that is no summand."""
        self.tallies: list[Tally] = []
        self.groups: dict[int, list[int]] = {}
        """For a decision that stands for a one-of group, the Boolean of each value, or NONE."""
        self.arrays: list[tuple[list[int], list[int]]] = []
        """The shapes and variables of the problem's arrays, and of those that its groups form."""
        self.circuits: list[list[int]] = []
        self.is_needed = vec[bool]()
        """If it was read for some given variables, whether each matters to a check or a cost."""
        self.left_out: i64 = 0
        """How many constraints it lacks."""

    def add_variable(self, lower: i64, upper: i64) -> i64:
        self.lower = append(self.lower, lower)
        self.upper = append(self.upper, upper)
        self.holes = append(self.holes, None)
        self.costs = append(self.costs, 0)
        self.definitions = append(self.definitions, NONE)
        return len(self.lower) - 1

    def add_term(self, variable: i64, coefficient: i64) -> None:
        """To the row that the next `add_row` ends."""
        self.terms = append(self.terms, packed(variable, coefficient))

    def drop_term(self) -> None:
        self.terms, _term = pop(self.terms)

    def add_row(self, node: Node) -> i64:
        function = node.function
        if function is not None:
            for variable in function.inputs:
                self.add_term(variable, 0)
        self.nodes = append(self.nodes, node)
        self.starts = append(self.starts, len(self.terms))
        return len(self.nodes) - 1

    def define(self, variable: i64, row: i64, coefficient: i64) -> None:
        node = self.nodes[row]
        if node.kind == CHECK:
            node.kind = FIT
        node.output = variable
        node.coefficient = coefficient
        self.definitions[variable] = row

    def sum_range(self, start: i64, end: i64, skipped: i64) -> tuple[i64, i64]:
        """The least and the greatest sum of some terms, without those of one variable."""
        least: i64 = 0
        greatest: i64 = 0
        for place in range(start, end):
            variable = index_of(self.terms[place])
            if variable != skipped:
                at_lower = number_of(self.terms[place]) * self.lower[variable]
                at_upper = number_of(self.terms[place]) * self.upper[variable]
                least += min(at_lower, at_upper)
                greatest += max(at_lower, at_upper)
        return least, greatest

    def is_open(self, variable: i64) -> bool:
        return self.lower[variable] < self.upper[variable]

    def is_decision(self, variable: i64) -> bool:
        return self.definitions[variable] == NONE and self.is_open(variable)

    def is_value_test(self, row: i64) -> bool:
        """Whether the row's output says that one variable has one value."""
        node = self.nodes[row]
        is_short = self.starts[row + 1] - self.starts[row] == 2
        is_unit = is_short and abs(number_of(self.terms[self.starts[row]])) == 1
        return is_unit and node.kind == TEST and node.least == node.most

    def allows(self, variable: i64, value: i64) -> bool:
        if value < self.lower[variable] or value > self.upper[variable]:
            return False
        return self.nearest(variable, value) == value

    def nearest(self, variable: i64, value: i64) -> i64:
        """A value of the domain that is near this one."""
        ranks = self.holes[variable]
        if ranks is not None:
            return ranks.values[ranks.nearest(value)]
        return max(self.lower[variable], min(value, self.upper[variable]))

    def decisions_in(self, values: dict[int, int]) -> dict[int, int]:
        """What some values of the problem's variables say about the decisions."""
        found = {
            variable: int(self.nearest(variable, max(-FREE, min(value, FREE))))
            for variable, value in values.items()
            if self.is_decision(variable)
        }
        for variable, value in values.items():
            row = self.definitions[variable]
            if row != NONE and value == int(self.nodes[row].coefficient > 0):
                term = self.terms[self.starts[row]]
                if self.is_value_test(row) and self.is_decision(index_of(term)):
                    named = self.nearest(index_of(term), self.nodes[row].most * number_of(term))
                    found.setdefault(index_of(term), named)
        for variable, members in self.groups.items():
            is_given = all(member == NONE or member in values for member in members)
            if variable not in found and is_given and self.allows(variable, len(members)):
                found[variable] = len(members)
        return found

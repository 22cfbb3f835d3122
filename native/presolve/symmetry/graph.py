"""Draws a problem as a graph whose automorphisms are symmetries of its variables and values.

A variable is *nominal* if its values are only names: nothing adds or orders them. Each of its
values is a vertex, and so can be moved. Variables that are compared with one another form a
*family*, whose values must move together.
"""

from typing import Final, final

from unanim.native.presolve.symmetry.automorphisms import LabelledGraph
from unanim.native.problem import AT_MOST, UNGUARDED, Linear, Problem
from unanim.native.rows.base import DATA, LITERALS, Row
from unanim.native.rows.functions import Element, Indexed, Lookup
from unanim.native.rows.resources import BinPacking
from unanim.native.rows.values import AllDifferent, Cardinality, Tuples
from unanim.native.settings import Settings
from unanim.native.support.buffers import Stack, integers
from unanim.native.support.union_find import UnionFind

MAX_NOMINAL_SPAN: Final = 256
MAX_NOMINAL_VALUES: Final = 50_000
MOST_TUPLES: Final = 64
"""A longer table is drawn as one vertex, which keeps its values in place."""

ITEM_LISTS: Final = {
    "all_different": ("variables", "offsets"),
    "all_different_except": ("variables",),
    "maximum": ("variables", "offsets"),
    "minimum": ("variables", "offsets"),
    "parity": ("literals",),
    "no_overlap": ("starts", "durations", "present"),
    "cumulative": ("starts", "durations", "demands", "present"),
    "no_overlap_2d": ("xs", "ys", "widths", "heights"),
    "reservoir": ("times", "changes", "present"),
}
"""The arguments that have an entry for each of a row's items, if those can come in any order."""


@final
class Drawing:
    """The first vertices are the `places`: each free variable, followed by its nominal values."""

    def __init__(self, problem: Problem, settings: Settings) -> None:
        self.problem = problem
        self.colours: list[int] = []
        self.edges = Stack()
        self.numbers: dict[object, int] = {}
        """Of colours and labels, by what they mean."""
        self.shared: dict[object, int] = {}
        """The vertices that are made on first use."""
        self.families = UnionFind(len(problem.lower))
        self.ordinal = self._ordinal_families()
        self.vertices = [0] * len(problem.lower)
        self.places: list[tuple[int, int | None]] = []
        self._draw_variables()
        for clause in problem.clauses:
            settings.pace(len(clause))
            vertex = self._vertex("clause")
            for literal in clause:
                self._link_literal(vertex, literal, "")
        for linear in problem.linears:
            settings.pace(len(linear.variables))
            self._draw_linear(linear)
        for row in problem.rows:
            settings.pace(len(row.scope()))
            self._draw_row(row)

    def graph(self) -> LabelledGraph:
        return LabelledGraph(self.colours, self.edges)

    def is_nominal(self, variable: int) -> bool:
        return self.families.root(variable) not in self.ordinal

    def _ordinal_families(self) -> set[int]:
        problem = self.problem
        ordinal = list(problem.objective)
        for linear in problem.linears:
            if _compares_names(linear):
                self._join(linear.variables)
            else:
                ordinal += linear.variables
        for row in problem.rows:
            named = _named_arguments(row)
            if isinstance(row, Element):
                self._join([*row.variables, row.result])
            elif named and not isinstance(row, (Tuples, Lookup)):
                self._join(row.variables_in(named[0]))
            for name in row.roles:
                ordinal += [] if name in named else row.variables_in(name)
        roots = {
            int(self.families.root(variable))
            for variable in ordinal
            if not problem.is_fixed(variable)
        }
        values = 0
        for variable in range(len(problem.lower)):
            if not problem.is_fixed(variable) and self.families.root(variable) not in roots:
                is_small = problem.span(variable) < MAX_NOMINAL_SPAN and values < MAX_NOMINAL_VALUES
                if is_small and not problem.is_boolean(variable):
                    values += problem.span(variable)
                else:
                    roots.add(self.families.root(variable))
        return roots

    def _join(self, variables: list[int]) -> None:
        """Constants are shared by unrelated rows, so they belong to no family."""
        self.families.join(integers([v for v in variables if not self.problem.is_fixed(v)]))

    def _draw_variables(self) -> None:
        problem = self.problem
        advised = [variable for advice in problem.advice for variable in advice.variables]
        for variable in dict.fromkeys([*advised, *range(len(problem.lower))]):
            if problem.is_fixed(variable):
                continue
            self.places.append((variable, None))
            if self.is_nominal(variable):
                self.vertices[variable] = self._vertex("nominal")
                for value in problem.domain(variable):
                    self.places.append((variable, value))
                    self.shared[variable, value] = self._vertex("nominal value")
            else:
                holes = tuple(problem.domain(variable)) if variable in problem.values else ()
                bounds = (problem.lower[variable], problem.upper[variable])
                cost = problem.objective.get(variable, 0)
                self.vertices[variable] = self._vertex(("ordinal", bounds, holes, cost))
        for vertex, (variable, name) in enumerate(self.places):
            if name is not None:
                self._link(vertex, self.vertices[variable], "value")
                self._link(vertex, self._name(variable, name), "name")
        for variable in range(len(problem.lower)):
            if problem.is_fixed(variable):
                self.vertices[variable] = self._constant(problem.lower[variable])

    def _number(self, meaning: object) -> int:
        return self.numbers.setdefault(meaning, len(self.numbers))

    def _vertex(self, colour: object) -> int:
        self.colours.append(self._number(colour))
        return len(self.colours) - 1

    def _link(self, first: int, second: int, label: object) -> None:
        self.edges.push_pair(first, second)
        self.edges.push(self._number(label))

    def _link_literal(self, vertex: int, literal: int, label: object) -> None:
        self._link(vertex, self.vertices[max(literal, ~literal)], (label, literal >= 0))

    def _shared(self, key: object, colour: object) -> int:
        if key not in self.shared:
            self.shared[key] = self._vertex(colour)
        return self.shared[key]

    def _constant(self, value: int) -> int:
        return self._shared(value, ("constant", value))

    def _name(self, variable: int, value: int) -> int:
        """The vertex of a value in the variable's family."""
        if self.problem.is_fixed(variable) or not self.is_nominal(variable):
            return self._constant(value)
        return self._shared(("name", int(self.families.root(variable)), value), "name")

    def _link_value(self, vertex: int, variable: int, value: int, label: object) -> None:
        """Link to the statement `variable = value`."""
        if (variable, value) in self.shared:
            self._link(vertex, self.shared[variable, value], label)
        elif self.is_nominal(variable) and not self.problem.is_fixed(variable):
            self._link(vertex, self.vertices[variable], (label, "never"))
        else:
            self._link(vertex, self.vertices[variable], (label, value))

    def _link_member(self, vertex: int, variable: int, relative: int, label: object) -> None:
        """Link to a variable, or to a constant as a value in the family of `relative`."""
        if self.problem.is_fixed(variable):
            self._link(vertex, self._name(relative, self.problem.lower[variable]), label)
        else:
            self._link(vertex, self.vertices[variable], label)

    def _free_one(self, variables: list[int]) -> int:
        return next((v for v in variables if not self.problem.is_fixed(v)), variables[0])

    def _draw_linear(self, row: Linear) -> None:
        if not _compares_names(row):
            is_turned = row.relation != AT_MOST and (row.bound or sum(row.coefficients)) < 0
            sign = -1 if is_turned else 1
            vertex = self._vertex(("sum", row.relation, sign * row.bound))
            for variable, coefficient in row.terms(sign):
                self._link(vertex, self.vertices[variable], coefficient)
        elif len(row.variables) == 1:
            vertex = self._vertex(("test", row.relation))
            self._link_value(vertex, row.variables[0], row.coefficients[0] * row.bound, "tested")
        else:
            vertex = self._vertex(("comparison", row.relation))
            for variable in row.variables:
                self._link_member(vertex, variable, self._free_one(row.variables), "compared")
        if row.guard != UNGUARDED:
            self._link_literal(vertex, row.guard, "guard")

    def _draw_row(self, row: Row) -> None:
        named = _named_arguments(row)
        if not named:
            self._draw_by_roles(row)
            return
        vertex = self._vertex(row.kind)
        if isinstance(row, Tuples):
            for cells in row.rows:
                item = self._item(vertex, "tuple")
                for variable, cell in zip(row.variables, cells, strict=True):
                    if cell is not None:
                        self._link_value(item, variable, cell, "cell")
        elif isinstance(row, Indexed):
            self._draw_indexed(vertex, row)
        elif isinstance(row, BinPacking):
            self._draw_totals(vertex, row.bins, row.sizes, dict(enumerate(row.loads)))
        else:
            members = row.variables_in("variables")
            counts = (
                dict(zip(row.values, row.counts, strict=True))
                if isinstance(row, Cardinality)
                else {}
            )
            self._draw_totals(vertex, members, [1] * len(members), counts)

    def _item(self, vertex: int, colour: object) -> int:
        item = self._vertex(colour)
        self._link(vertex, item, "item")
        return item

    def _draw_indexed(self, vertex: int, row: Indexed) -> None:
        relative = self._free_one(
            [row.result, *row.variables] if isinstance(row, Element) else [row.result]
        )
        self._link_member(vertex, row.result, relative, "result")
        for place in self.problem.domain(row.index):
            item = self._item(vertex, "entry")
            self._link_value(item, row.index, place, "index")
            if isinstance(row, Element):
                self._link_member(item, row.variables[place], relative, "entry")
            elif isinstance(row, Lookup):
                self._link(item, self._name(relative, row.values[place]), "entry")

    def _draw_totals(
        self, vertex: int, members: list[int], sizes: list[int], totals: dict[int, int]
    ) -> None:
        """Members of one family, and for some values the total size of those that take it."""
        relative = self._free_one(members)
        for member, size in zip(members, sizes, strict=True):
            self._link_member(vertex, member, relative, size)
        for value, total in totals.items():
            item = self._item(vertex, "total")
            self._link(item, self._name(relative, value), "counted")
            self._link(item, self.vertices[total], "total")

    def _draw_by_roles(self, row: Row) -> None:
        arguments = row.arguments()
        lists = ITEM_LISTS.get(row.kind, ())
        data = [
            _frozen(arguments[name])
            for name, role in row.roles.items()
            if role == DATA and name not in lists
        ]
        vertex = self._vertex((row.kind, *data))
        items = [self._item(vertex, "item") for _entry in arguments[lists[0]]] if lists else []
        for name, role in row.roles.items():
            if role == DATA and name not in lists:
                continue
            entries = [arguments[name]] if isinstance(arguments[name], int) else arguments[name]
            for place, entry in enumerate(entries):
                source = items[place] if name in lists else vertex
                is_factor = row.kind == "product" and name != "result"
                label = name if name in lists else "factor" if is_factor else (name, place)
                if role == LITERALS:
                    self._link_literal(source, entry, label)
                else:
                    self._link(
                        source,
                        self._constant(entry) if role == DATA else self.vertices[entry],
                        label,
                    )


def _compares_names(row: Linear) -> bool:
    """Whether it is `x = v` or `x = y`, or the opposite of one."""
    if row.relation == AT_MOST or abs(row.coefficients[0]) != 1:
        return False
    return len(row.variables) == 1 or (row.is_difference() and row.bound == 0)


def _named_arguments(row: Row) -> tuple[str, ...]:
    """Those whose variables the row only compares with values, or with one another."""
    if isinstance(row, (Element, Lookup)):
        entries = row.variables if isinstance(row, Element) else row.values
        return ("index", "variables", "result") if len(entries) <= MAX_NOMINAL_SPAN else ()
    if isinstance(row, BinPacking):
        return ("bins",) if row.bins else ()
    is_short = isinstance(row, Tuples) and len(row.rows) <= MOST_TUPLES
    is_plain = isinstance(row, AllDifferent) and row.is_unshifted()
    is_counted = isinstance(row, Cardinality) and len(row.variables) > 0
    return ("variables",) if is_short or is_plain or is_counted else ()


def _frozen(data: object) -> object:
    """A key that is equal only for equal data. Large data must be the same object."""
    if isinstance(data, (list, tuple)) and len(data) <= MAX_NOMINAL_SPAN:
        return tuple([_frozen(entry) for entry in data])
    return data if data is None or isinstance(data, (int, str)) else ("object", id(data))

"""Writes a flat model as text, in the part of the language that MiniZinc and FlatZinc share.

Every name is generated, so none of the user's text enters the model.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise
from typing import ClassVar

from unanim.flat import AT_MOST, EQUAL, NOT_EQUAL, UNGUARDED, FlatModel, Row
from unanim.support.clock import Clock
from unanim.support.tables import (
    LinearRow,
    Task,
    boxes_have_area,
    clause_rows,
    domain,
    has_wildcards,
    is_fixed,
    linear_rows,
    occupying_tasks,
    require_range,
    truth,
)

RELATIONS = {AT_MOST: "le", EQUAL: "eq", NOT_EQUAL: "ne"}
STRENGTHS = {"bounds": " :: bounds", "domain": " :: domain"}
MOST_LISTED = 10_000
"""The widest range of values for which a constraint may keep something per value."""


def array(items: Iterable[object]) -> str:
    return f"[{','.join(map(str, items))}]"


def value_set(values: Iterable[int]) -> str:
    return f"{{{','.join(map(str, sorted(values)))}}}"


def span(flat: FlatModel, variables: Sequence[int]) -> range:
    return range(min(flat.lower[v] for v in variables), max(flat.upper[v] for v in variables) + 1)


def is_narrow(flat: FlatModel, variables: Sequence[int]) -> bool:
    values = span(flat, variables)
    return values.stop - values.start <= MOST_LISTED


def _are_opposite(first: LinearRow, second: LinearRow) -> bool:
    """Whether the two rows together say that the first one's guard equals its comparison."""
    variables, coefficients, relation, bound, guard = first
    if guard != ~second[4] or variables != second[0]:
        return False
    if relation == AT_MOST:
        return second[1:4] == ([-c for c in coefficients], AT_MOST, -bound - 1)
    return second[1:4] == (coefficients, EQUAL + NOT_EQUAL - relation, bound)


class Writer(ABC):
    """Each row kind is written by the method of its name. Variables are declared on first use."""

    kinds: ClassVar[frozenset[str]] = frozenset(
        {
            "absolute",
            "all_different",
            "bin_packing",
            "cardinality",
            "circuit",
            "cumulative",
            "element",
            "inverse",
            "lex",
            "lookup",
            "maximum",
            "minimum",
            "no_overlap",
            "no_overlap_2d",
            "parity",
            "product",
            "quotient",
            "regular",
            "remainder",
            "table",
        }
    )
    suffix: ClassVar[str]
    largest: ClassVar[int]
    hides_unreported: ClassVar[bool] = False
    hidden_annotation: ClassVar[str] = ""
    prefix = "v"
    """How the names of the variables that it declares begin."""

    @classmethod
    def accepts(cls, row: Row, flat: FlatModel) -> bool:
        match row.kind:
            case "quotient" | "remainder":
                # MiniZinc rounds towards zero, which is Python's rounding only from zero upwards.
                return flat.lower[int(row.arguments["dividend"])] >= 0
            case "table":
                return not has_wildcards(row)
            case "regular" | "cardinality":
                return is_narrow(flat, row.arguments["variables"])
            case "no_overlap" | "cumulative":
                # Solvers disagree about tasks of zero length.
                return all(flat.lower[task.duration] > 0 for task in occupying_tasks(flat, row))
            case "no_overlap_2d":
                return boxes_have_area(flat, row)
        return row.kind in cls.kinds

    def __init__(
        self, flat: FlatModel, visible: Sequence[int] | None, solver: str, clock: Clock
    ) -> None:
        self.flat = flat
        self.visible = set(visible or ())
        self.hidden = "" if visible is None else self.hidden_annotation
        self.solver = solver
        self.clock = clock
        self.started = clock.elapsed()
        self.preamble: dict[str, None] = {}
        self.declarations: list[str] = []
        self.constraints: list[str] = []
        self.order_literals: list[str] = []
        """Booleans of our making that say which of two tasks runs first."""
        self._integers: dict[int, str] = {}
        self._booleans: dict[int, str] = {}
        self._equalities: dict[tuple[int, int], str] = {}

    def text(self, reported: Sequence[str], solve: str) -> str:
        lines = chain(self.preamble, self.declarations, [self.output(reported)], self.constraints)
        return "\n".join(chain(lines, [solve, ""]))

    def check(self, numbers: Sequence[int], what: str = "a constant") -> None:
        require_range(numbers, self.largest, what, self.solver)

    def numbers(self, numbers: Sequence[int]) -> str:
        self.check(numbers)
        return array(numbers)

    def post(self, name: str, *arguments: object, annotation: str = "") -> None:
        self.constraints.append(f"constraint {name}({','.join(map(str, arguments))}){annotation};")

    def equate(self, boolean: str, integer: str) -> None:
        self.post("bool2int", boolean, integer)

    def declare(self, values: str, visible: bool = False) -> str:
        self.clock.check()
        name = f"{self.prefix}{len(self.declarations)}"
        self.declarations.append(f"var {values}: {name}{'' if visible else self.hidden};")
        return name

    def declare_range(self, low: int, high: int, what: str) -> str:
        self.check([low, high], what)
        return self.declare(f"{low}..{high}")

    def integer(self, variable: int) -> str:
        name = self._integers.get(variable)
        if name is None:
            low, high = self.flat.lower[variable], self.flat.upper[variable]
            values = self.flat.values.get(variable)
            if low == high:
                name = str(low)
            else:
                text = value_set(values) if values else f"{low}..{high}"
                name = self.declare(text, variable in self.visible)
                if variable in self._booleans:
                    self.equate(self._booleans[variable], name)
            self._integers[variable] = name
        return name

    def integers(self, variables: Iterable[int]) -> str:
        return f"[{','.join(map(self.integer, variables))}]"

    def boolean(self, literal: int) -> str:
        if literal not in self._booleans:
            if (value := truth(self.flat, literal)) is not None:
                return str(value).lower()
            name = self._booleans[literal] = self.declare("bool", literal in self.visible)
            if literal < 0:
                self.post("bool_not", self.boolean(~literal), name)
            elif literal in self._integers:
                self.equate(name, self._integers[literal])
        return self._booleans[literal]

    def booleans(self, literals: Iterable[int]) -> str:
        return array(map(self.boolean, literals))

    def demand(self, task: Task) -> str:
        return "1" if task.demand is None else self.integer(task.demand)

    def has_value(self, variable: int, value: int) -> str:
        if (variable, value) not in self._equalities:
            name = self._equalities[variable, value] = self.declare("bool")
            self.post("int_eq_reif", self.integer(variable), value, name)
        return self._equalities[variable, value]

    def forbid(self, variables: Sequence[int], values: Sequence[int]) -> None:
        self.post("bool_clause", "[]", array(map(self.has_value, variables, values)))

    def add_model(self) -> None:
        flat = self.flat
        self.check(flat.lower + flat.upper, "a variable or sub-expression")
        self.check(flat.linears.coefficients, "a coefficient")
        self.check(flat.linears.bounds, "the constant side of a comparison")
        merged = False
        for row, following in self.clock.paced(pairwise(chain(linear_rows(flat), [None]))):
            if merged or row is None:
                merged = False
            elif merged := following is not None and _are_opposite(row, following):
                self.linear(*(following if following and row[4] < 0 else row), equivalent=True)
            else:
                self.linear(*row)
        for literals in self.clock.paced(clause_rows(flat)):
            positive = self.booleans(literal for literal in literals if literal >= 0)
            negative = self.booleans(~literal for literal in literals if literal < 0)
            self.post("bool_clause", positive, negative)
        for other in flat.rows:
            self.clock.check()
            if other.kind not in ("no_overlap", "cumulative"):
                getattr(self, other.kind)(**other.arguments)
            elif tasks := occupying_tasks(flat, other):
                self.resource(tasks, other.arguments.get("capacity"))

    def linear(
        self,
        variables: list[int],
        coefficients: list[int],
        relation: int,
        bound: int,
        guard: int,
        equivalent: bool = False,
    ) -> None:
        if equivalent and relation == NOT_EQUAL:
            relation, guard = EQUAL, ~guard
        name = RELATIONS[relation]
        if coefficients == [1]:
            name, arguments = f"int_{name}", f"{self.integer(variables[0])},{bound}"
        elif coefficients == [-1]:
            name, arguments = f"int_{name}", f"{-bound},{self.integer(variables[0])}"
        else:
            name = f"int_lin_{name}"
            arguments = f"{array(coefficients)},{self.integers(variables)},{bound}"
            self.check_sum(variables, coefficients)
        if equivalent:
            self.post(f"{name}_reif", arguments, self.boolean(guard))
        elif guard == UNGUARDED or truth(self.flat, guard):
            is_view = relation == EQUAL and len(variables) == 2 and is_narrow(self.flat, variables)
            self.post(name, arguments, annotation=" :: domain" if is_view else "")
        elif truth(self.flat, guard) is None:
            self.post_implied(self.boolean(guard), name, arguments)

    def total(self, variables: list[int], coefficients: list[int]) -> str:
        """A variable that equals the objective."""
        if coefficients == [1] and not is_fixed(self.flat, variables[0]):
            return self.integer(variables[0])
        total = self.declare_range(*self.sum_bounds(variables, coefficients), "the objective")
        terms = array([*map(self.integer, variables), total])
        self.post("int_lin_eq", self.numbers([*coefficients, -1]), terms, 0)
        return total

    def sum_bounds(self, variables: list[int], coefficients: list[int]) -> tuple[int, int]:
        lower, upper = self.flat.lower, self.flat.upper
        terms = list(zip(variables, coefficients, strict=True))
        return (
            sum(c * (lower if c > 0 else upper)[v] for v, c in terms),
            sum(c * (upper if c > 0 else lower)[v] for v, c in terms),
        )

    def product(self, left: int, right: int, result: int) -> None:
        self.post("int_times", *map(self.integer, (left, right, result)))

    def quotient(self, dividend: int, divisor: int, result: int) -> None:
        self.post("int_div", *map(self.integer, (dividend, divisor, result)))

    def remainder(self, dividend: int, divisor: int, result: int) -> None:
        self.post("int_mod", *map(self.integer, (dividend, divisor, result)))

    def absolute(self, operand: int, result: int) -> None:
        self.post("int_abs", self.integer(operand), self.integer(result))

    def maximum(self, variables: list[int], offsets: list[int], result: int) -> None:
        terms = array(map(self.shifted, variables, offsets))
        self.post("array_int_maximum", self.integer(result), terms)

    def minimum(self, variables: list[int], offsets: list[int], result: int) -> None:
        terms = array(map(self.shifted, variables, offsets))
        self.post("array_int_minimum", self.integer(result), terms)

    def element(self, index: int, variables: list[int], result: int) -> None:
        place, entries = self.shifted(index, 1), self.integers(variables)
        self.post("array_var_int_element", place, entries, self.integer(result))

    def lookup(self, index: int, values: list[int], result: int) -> None:
        place, entries = self.shifted(index, 1), self.numbers(values)
        self.post("array_int_element", place, entries, self.integer(result))

    def parity(self, literals: list[int]) -> None:
        self.post("array_bool_xor", self.booleans(literals))

    def regular(
        self,
        variables: list[int],
        transitions: list[tuple[int, int, int]],
        start: int,
        accepting: list[int],
    ) -> None:
        """MiniZinc counts states and symbols from 1; state 0 rejects."""
        values = span(self.flat, variables)
        states = 1 + max([start, *accepting, *(max(state, to) for state, _, to in transitions)])
        targets = [0] * (states * len(values))
        for state, value, target in transitions:
            if value in values:
                targets[state * len(values) + value - values.start] = target + 1
        symbols = array(self.shifted(variable, 1 - values.start) for variable in variables)
        moves = self.matrix(targets, len(values))
        final = value_set({state + 1 for state in accepting})
        self.post_global("regular", symbols, states, len(values), moves, start + 1, final)

    def table(self, variables: list[int], rows: list[list[int]]) -> None:
        lower, upper = self.flat.lower, self.flat.upper
        cells = [
            cell
            for row in self.clock.paced(rows)
            if all(lower[v] <= cell <= upper[v] for v, cell in zip(variables, row, strict=True))
            for cell in row
        ]
        if cells:
            self.post_global("table", self.integers(variables), self.matrix(cells, len(variables)))
        else:
            self.post("bool_eq", "false", "true")

    def cardinality(self, variables: list[int], values: list[int], counts: list[int]) -> None:
        arguments = self.integers(variables), self.numbers(values), self.integers(counts)
        self.post_global("global_cardinality", *arguments)

    def lex(self, left: list[int], right: list[int], strict: bool) -> None:
        name = "lex_less" if strict else "lex_lesseq"
        self.post_global(name, self.integers(left), self.integers(right))

    def shifted(self, variable: int, offset: int) -> str:
        """A variable that equals `variable + offset`, holes included."""
        flat = self.flat
        low, high = flat.lower[variable] + offset, flat.upper[variable] + offset
        self.check([low, high, offset], "a variable or sub-expression")
        if offset == 0:
            return self.integer(variable)
        if low == high:
            return str(low)
        holes = variable in flat.values
        name = self.declare(
            value_set(v + offset for v in domain(flat, variable)) if holes else f"{low}..{high}"
        )
        annotation = " :: domain" if is_narrow(flat, [variable]) else ""
        terms = f"[{name},{self.integer(variable)}]"
        self.post("int_lin_eq", "[1,-1]", terms, offset, annotation=annotation)
        return name

    @abstractmethod
    def check_sum(self, variables: list[int], coefficients: list[int]) -> None:
        """Refuse a sum that the solver could not add up exactly."""

    @abstractmethod
    def post_implied(self, guard: str, name: str, arguments: str) -> None: ...

    @abstractmethod
    def post_global(self, name: str, *arguments: object, annotation: str = "") -> None:
        """Post a constraint of MiniZinc's library, by its name there."""

    @abstractmethod
    def matrix(self, cells: list[int], width: int) -> str: ...

    @abstractmethod
    def resource(self, tasks: list[Task], capacity: int | None) -> None:
        """A `cumulative` row or, without a capacity, a `no_overlap` row."""

    @abstractmethod
    def output(self, reported: Sequence[str]) -> str:
        """The declaration of `solution`, the one array that the solver prints."""

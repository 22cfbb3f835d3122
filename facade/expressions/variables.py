"""A model's variables, and the nodes that refer to many of them by id."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any, final

from unanim.expressions.base import BoolExpr, Expr
from unanim.expressions.nodes import Comparison, Constant, RealExpr, Recipe
from unanim.expressions.numbers import times


@final
class VariableTable:
    """The domains and labels of a model's variables, by id."""

    def __init__(self) -> None:
        self.lower: list[int] = []
        self.upper: list[int] = []
        # The sorted values of each variable whose domain has holes.
        self.values: dict[int, list[int]] = {}
        # One entry for each declaration: its first id, and its name, shape and type.
        self.starts: list[int] = []
        self.declarations: list[tuple[str | None, Any, bool]] = []
        # The code of each named value; and for each declaration of choices, their values by code.
        self.codes: dict[Any, int] = {}
        self.choices: dict[int, dict[int, Any]] = {}
        # The bounds of each real variable, which may be infinite. Its integer bounds are 0.
        self.reals: dict[int, tuple[float, float]] = {}
        # A table that copies of a model share stays as it is; each of them extends its own heir.
        self.is_shared = False
        self.ancestors: list[VariableTable] = []
        # The `Translator` of a model that was converted from another library.
        self.translator: Any = None
        self._objects: list[Expr | None] = []

    def extended(self) -> VariableTable:
        """An heir: it has these very variables, and takes more without changing this table."""
        labels = (self.starts[:], self.declarations[:], dict(self.codes), dict(self.choices))
        heritage = (False, [*self.ancestors, self], self.translator)
        return _table(self.lower, self.upper, dict(self.values), labels, dict(self.reals), heritage)

    def declare(
        self, lower: list[int], upper: list[int], name: str | None, shape: Any, boolean: bool
    ) -> int:
        """Add a variable or an array of them, and return the first id."""
        start = len(self.lower)
        self.starts.append(start)
        self.declarations.append((name, shape, boolean))
        self.lower.extend(lower)
        self.upper.extend(upper)
        absent: list[Expr | None] = [None]
        self._objects.extend(absent * len(lower))
        return start

    def declare_one(
        self, lower: int, upper: int, holes: list[int] | None, name: str | None, boolean: bool
    ) -> Any:
        """Add a variable and return it or, if interrupted, add none."""
        declarations = len(self.starts)
        try:
            id = self.declare([lower], [upper], name, (), boolean)
            if holes:
                self.values[id] = holes
            return self.variable(id)
        except BaseException:
            self.truncate(declarations)
            raise

    def truncate(self, declarations: int) -> None:
        """Take back all but so many declarations, also one that was cut short."""
        if len(self.starts) <= declarations:
            return
        size = self.starts[declarations]
        del self.starts[declarations:], self.declarations[declarations:]
        del self.lower[size:], self.upper[size:], self._objects[size:]
        self.values = {id: values for id, values in self.values.items() if id < size}
        self.reals = {id: bounds for id, bounds in self.reals.items() if id < size}
        self.choices = {at: named for at, named in self.choices.items() if at < declarations}
        in_use = {code for named in self.choices.values() for code in named}
        self.codes = {value: code for value, code in self.codes.items() if code in in_use}

    def variable(self, id: int) -> Expr:
        """The one object that stands for a variable, made on first use."""
        variable = self._objects[id]
        if variable is None:
            if self.ancestors and id < len(self.ancestors[-1].lower):
                variable = self._declarer(id).variable(id)
            elif self.declarations[self._declaration_of(id)][2]:
                variable = BoolVar(self, id)
            elif self.reals and id in self.reals:
                variable = RealVar(self, id)
            else:
                variable = IntVar(self, id, self.lower[id], self.upper[id])
            self._objects[id] = variable
        return variable

    def _declarer(self, id: int) -> VariableTable:
        for ancestor in self.ancestors:
            if id < len(ancestor.lower):
                return ancestor
        return self

    def variables(self, ids: list[int]) -> list[Expr]:
        return [self.variable(id) for id in ids]

    def domain(self, id: int) -> Sequence[int]:
        values = self.values.get(id)
        return range(self.lower[id], self.upper[id] + 1) if values is None else tuple(values)

    def named_values(self, id: int) -> dict[int, Any]:
        return self.choices.get(self._declaration_of(id), {})

    def label(self, id: int) -> str:
        position = self._declaration_of(id)
        name, shape, _ = self.declarations[position]
        if name is None:
            return f"_v{id}"
        rest = id - self.starts[position]
        if hasattr(shape, "subscript"):
            return f"{name}[{shape.subscript(rest)}]"
        indices: list[str] = []
        for length in reversed(shape):
            indices.insert(0, str(rest % length))
            rest //= length
        return f"{name}[{', '.join(indices)}]" if indices else name

    def _declaration_of(self, id: int) -> int:
        last = len(self.starts) - 1
        return last if id >= self.starts[last] else bisect_right(self.starts, id) - 1

    def __reduce__(self) -> tuple[Any, ...]:
        labels = (self.starts, self.declarations, self.codes, self.choices)
        heritage = (self.is_shared, self.ancestors, self.translator)
        return _table, (self.lower, self.upper, self.values, labels, self.reals, heritage)


def _table(
    lower: Any, upper: Any, values: Any, labels: Any, reals: Any, heritage: Any
) -> VariableTable:
    table = VariableTable()
    table.declare(lower, upper, None, (), False)
    table.values, table.reals = values, reals
    table.starts, table.declarations, table.codes, table.choices = labels
    table.is_shared, table.ancestors, table.translator = heritage
    return table


def _variable(table: VariableTable, id: int) -> Expr:
    return table.variable(id)


def table_of(node: Expr) -> VariableTable:
    table = node.owner
    assert isinstance(table, VariableTable)
    return table


@final
class IntVar(Expr):
    """An integer variable. An auxiliary one has no owner."""

    def __init__(self, owner: object, id: int, lower: int, upper: int) -> None:
        super().__init__(lower, upper, owner, 0, 0)
        self.id = id

    @property
    def name(self) -> str:
        return label(self.owner, self.id)

    @property
    def domain(self) -> Sequence[int]:
        """Its possible values, in rising order."""
        return table_of(self).domain(self.id)

    def recipe(self, operands: list[Any]) -> Recipe:
        return _variable, (self.owner, self.id)


@final
class BoolVar(BoolExpr):
    """A Boolean variable. An auxiliary one has no owner."""

    def __init__(self, owner: object, id: int) -> None:
        super().__init__(0, 1, owner, 0, 0)
        self.id = id

    @property
    def name(self) -> str:
        return label(self.owner, self.id)

    @property
    def domain(self) -> Sequence[int]:
        return range(2)

    def recipe(self, operands: list[Any]) -> Recipe:
        return _variable, (self.owner, self.id)


@final
class RealVar(RealExpr):
    """A real variable. `place` is its position among all the model's variables."""

    def __init__(self, table: VariableTable, place: int) -> None:
        super().__init__("variable", [], [], 0)
        self.owner = table
        self.continuous = True
        # It has no `id`, so that nothing can take it for an integer variable.
        self.place = place

    @property
    def name(self) -> str:
        return label(self.owner, self.place)

    @property
    def bounds(self) -> tuple[float, float]:
        return table_of(self).reals[self.place]

    def recipe(self, operands: list[Any]) -> Recipe:
        return _variable, (self.owner, self.place)


def possible_values(node: Expr) -> Sequence[int]:
    """A declared variable's domain; for anything else, all values between its bounds."""
    if node.id >= 0 and node.owner is not None:
        return table_of(node).domain(node.id)
    return range(node.lower, node.upper + 1)


def label(owner: object, id: int) -> str:
    return owner.label(id) if isinstance(owner, VariableTable) else f"_v{id}"


@final
class VariableSum(Expr):
    """`sum(coefficient * variable) + constant`, as an array's cells are."""

    def __init__(
        self, owner: object, ids: list[int], weights: list[int], constant: int, low: int, high: int
    ) -> None:
        super().__init__(low, high, owner, 1, 0)
        self.ids = ids
        self.coefficients = weights
        self.constant = constant

    def recipe(self, operands: list[Any]) -> Recipe:
        terms = (self.ids, self.coefficients, self.constant)
        return VariableSum, (self.owner, *terms, self.lower, self.upper)


def linear_bounds(
    lower: list[int], upper: list[int], ids: list[int], coefficients: list[int]
) -> tuple[int, int]:
    low = high = 0
    for position in range(len(ids)):
        id, coefficient = ids[position], coefficients[position]
        if coefficient > 0:
            low += times(coefficient, lower[id])
            high += times(coefficient, upper[id])
        else:
            low += times(coefficient, upper[id])
            high += times(coefficient, lower[id])
    return low, high


def variable_sums(
    table: VariableTable, ids: list[list[int]], coefficients: list[list[int]], constants: list[int]
) -> list[Expr]:
    """One node for each row of terms."""
    rows = range(len(ids))
    return [_variable_sum(table, ids[row], coefficients[row], constants[row]) for row in rows]


def _variable_sum(table: VariableTable, ids: list[int], weights: list[int], shift: int) -> Expr:
    if 0 in weights:
        # The rows of an array are padded to one length.
        ids = [ids[place] for place in range(len(ids)) if weights[place]]
        weights = [weight for weight in weights if weight]
    low, high = linear_bounds(table.lower, table.upper, ids, weights)
    return VariableSum(table, ids, weights, shift, low + shift, high + shift)


@final
class LinearBlock(BoolExpr):
    """Holds if every row has `sum(coefficient * variable) relation bound`."""

    def __init__(
        self,
        table: VariableTable,
        ids: list[int],
        coefficients: list[int],
        relation: int,
        bounds: list[int],
    ) -> None:
        super().__init__(0, 1, table, 1, 1)
        # Row after row, each of `width` terms.
        self.ids = ids
        self.coefficients = coefficients
        self.relation = relation
        self.bounds = bounds
        self.width = len(ids) // len(bounds) if bounds else 0

    def row(self, row: int) -> BoolExpr:
        """A row as a comparison of its own."""
        start, end = row * self.width, (row + 1) * self.width
        total = _variable_sum(table_of(self), self.ids[start:end], self.coefficients[start:end], 0)
        return Comparison(total, self.relation, Constant(self.bounds[row]))

    def rows(self) -> list[BoolExpr]:
        return [self.row(row) for row in range(len(self.bounds))]

    def recipe(self, operands: list[Any]) -> Recipe:
        return LinearBlock, (self.owner, self.ids, self.coefficients, self.relation, self.bounds)

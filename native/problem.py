"""The engine's input. It has the meaning of the flat model in docs/flat-model.md.

Here a variable is an index into `lower` and `upper`, and a literal is a variable over 0..1 or its
complement `~variable`.
"""

from typing import Any, Final, final

from mypy_extensions import i64

AT_MOST: Final = 0
EQUAL: Final = 1
NOT_EQUAL: Final = 2

UNGUARDED: Final = 1 << 40
MAX_FACTOR: Final = 1 << 30

# Presolve replaces variables, and goes by an argument's name to tell them from plain numbers.
VARIABLE_ARGUMENTS: Final = frozenset(
    {"variables", "result", "left", "right", "operand", "dividend", "divisor", "index", "counts"}
    | {"forward", "backward", "successors", "starts", "durations", "demands", "capacity"}
    | {"xs", "ys", "widths", "heights", "bins", "loads"}
)
LITERAL_ARGUMENTS: Final = ("literals", "present")
DATA_ARGUMENTS: Final = frozenset(
    {"offsets", "values", "strength", "ignored", "strict", "sizes"}
    | {"rows", "transitions", "start", "accepting", "prune"}
)


def times(first: int, second: int) -> int:
    """Their product. Compiled, `*` makes objects of both factors as soon as one is negative."""
    if -MAX_FACTOR < first < MAX_FACTOR and -MAX_FACTOR < second < MAX_FACTOR:
        left: i64 = first
        right: i64 = second
        return left * right
    return first * second


@final
class Linear:
    """`guard => sum(coefficient * variable) relation bound`, with no variable twice."""

    def __init__(
        self,
        variables: list[int],
        coefficients: list[int],
        relation: int,
        bound: int,
        guard: int = UNGUARDED,
    ) -> None:
        self.variables = variables
        self.coefficients = coefficients
        self.relation = relation
        self.bound = bound
        self.guard = guard

    def holds_for(self, total: int) -> bool:
        if self.relation == AT_MOST:
            return total <= self.bound
        return (total == self.bound) == (self.relation == EQUAL)


@final
class Row:
    """A function or global constraint, with its arguments by name."""

    def __init__(self, kind: str, arguments: dict[str, Any]) -> None:
        self.kind = kind
        self.arguments = arguments

    def variables_in(self, name: str) -> list[int]:
        argument = self.arguments[name]
        if name in DATA_ARGUMENTS:
            return []
        if name in LITERAL_ARGUMENTS:
            return [max(literal, ~literal) for literal in argument]
        if name not in VARIABLE_ARGUMENTS:
            raise LookupError(
                f"the argument {name!r} of {self.kind} is in none of native/problem.py's "
                "VARIABLE_ARGUMENTS, LITERAL_ARGUMENTS and DATA_ARGUMENTS"
            )
        return [argument] if isinstance(argument, int) else list(argument)

    def scope(self) -> list[int]:
        return [variable for name in self.arguments for variable in self.variables_in(name)]


@final
class Advice:
    """Branch on `variables`, by the named variable order and value order."""

    def __init__(self, variables: list[int], variable_order: str, value_order: str) -> None:
        self.variables = variables
        self.variable_order = variable_order
        self.value_order = value_order


@final
class Problem:
    """Variables, constraints and perhaps an objective. Solving never changes a problem."""

    def __init__(self, lower: list[int], upper: list[int]) -> None:
        self.lower = lower
        self.upper = upper
        self.declared = len(lower)
        """The variables from here on are auxiliary, and are branched on last."""
        self.values: dict[int, list[int]] = {}
        """The sorted values of each variable that has holes."""
        self.linears: list[Linear] = []
        self.clauses: list[list[int]] = []
        self.rows: list[Row] = []
        self.objective: dict[int, int] = {}
        """The coefficient of each variable in the sum to minimise."""
        self.costs: dict[int, int] = {}
        """The terms behind the objective's totals, if presolve has looked for them."""
        self.advice: list[Advice] = []
        self.is_advice_binding = True
        """Whether the advice decides which solution comes first, or is only worth a try."""
        self.restarts = ("luby", 64, 1.0)
        """The kind of the sequence of runs, its scale in conflicts, and a geometric base."""

    def add(self, kind: str, **arguments: Any) -> None:
        self.rows.append(Row(kind, arguments))

    def add_linear_table(
        self,
        starts: list[int],
        variables: list[int],
        coefficients: list[int],
        relations: list[int],
        bounds: list[int],
        guards: list[int],
    ) -> None:
        """Add many rows; the terms of row `i` lie between `starts[i]` and `starts[i + 1]`."""
        for row in range(len(bounds)):
            start = starts[row]
            end = starts[row + 1]
            self.linears.append(
                Linear(
                    variables[start:end],
                    coefficients[start:end],
                    relations[row],
                    bounds[row],
                    guards[row],
                )
            )

    def rows_of(self, kind: str) -> list[dict[str, Any]]:
        """The arguments of each row of one kind."""
        return [row.arguments for row in self.rows if row.kind == kind]

    def value_range(self, variables: list[int], offsets: list[int]) -> tuple[int, int]:
        """The least and the greatest value of any variable plus its offset."""
        places = range(len(variables))
        lows = [self.lower[variables[place]] + offsets[place] for place in places]
        highs = [self.upper[variables[place]] + offsets[place] for place in places]
        return min(lows, default=0), max(highs, default=0)

    def scopes(self) -> list[list[int]]:
        """The variables of each constraint."""
        scopes = [row.scope() for row in self.rows]
        for linear in self.linears:
            guard = [] if linear.guard == UNGUARDED else [max(linear.guard, ~linear.guard)]
            scopes.append(linear.variables + guard)
        for clause in self.clauses:
            scopes.append([max(literal, ~literal) for literal in clause])
        return scopes

    def with_bounds(self, lower: list[int], upper: list[int]) -> "Problem":
        """A problem that shares this one's constraints."""
        other = Problem(lower, upper)
        other.declared = self.declared
        other.values = self.values
        other.linears = self.linears
        other.clauses = self.clauses
        other.rows = self.rows
        other.objective = self.objective
        other.costs = self.costs
        other.restarts = self.restarts
        other.advice = self.advice
        other.is_advice_binding = self.is_advice_binding
        return other

    def objective_of(self, solution: list[int]) -> int:
        total = 0
        for variable, coefficient in self.objective.items():
            total += times(coefficient, solution[variable])
        return total

    def sum_range(self, variables: list[int], coefficients: list[int]) -> tuple[int, int]:
        """The least and the greatest value of a linear sum."""
        least = 0
        greatest = 0
        for place in range(len(variables)):
            at_lower = times(coefficients[place], self.lower[variables[place]])
            at_upper = times(coefficients[place], self.upper[variables[place]])
            least += min(at_lower, at_upper)
            greatest += max(at_lower, at_upper)
        return least, greatest

    def objective_range(self) -> tuple[int, int]:
        return self.sum_range(list(self.objective), list(self.objective.values()))

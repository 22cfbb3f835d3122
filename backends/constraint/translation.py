"""States a flat model in python-constraint's own constraints."""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from operator import eq, le, mul, ne
from typing import Any

import constraint as library

from unanim.backend import Request
from unanim.backends.constraint import checks
from unanim.backends.constraint.checks import Bounds, Check, Linear
from unanim.backends.constraint.definitions import Definitions
from unanim.backends.constraint.functions import Function, copy_of
from unanim.errors import UnsupportedError
from unanim.flat import AT_MOST, EQUAL, NOT_EQUAL, UNGUARDED, FlatModel
from unanim.support.clock import Clock
from unanim.support.tables import domain, is_fixed, occupying_tasks

MOST_VALUES = 200_000
"""In one domain. Hiding one value takes the library time linear in their number."""
MOST_ENTRIES = 10_000_000
"""In all domains and scopes together."""
MOST_VARIABLES = 5_000
"""At each depth the library saves the state of every later domain."""
MOST_PAIRED = 200
MOST_SUM_STEPS = 5_000_000
"""Its sums are quadratic in terms and in values, and cannot be interrupted."""

_COMPARISONS = {AT_MOST: le, EQUAL: eq, NOT_EQUAL: ne}


class _Sum(library.Constraint):  # type: ignore[misc]
    """The library's sums raise an error if an earlier one has emptied a domain."""

    def __init__(self, inner: Any, clock: Clock) -> None:
        self._inner, self._clock = inner, clock

    def preProcess(self, variables: list[int], domains: dict[int, Any], *others: object) -> None:
        self._clock.check()
        if all(domains[variable] for variable in variables):
            self._inner.preProcess(variables, domains, *others)

    def __call__(self, *arguments: object) -> object:
        self._clock.check()
        return self._inner(*arguments)


def _refuse(reason: str) -> UnsupportedError:
    return UnsupportedError(f"{reason}; tighten the model, or use another back end such as native")


class Translation:
    """The domains and constraints for the library, over the variables that nothing defines."""

    def __init__(self, flat: FlatModel, request: Request, clock: Clock) -> None:
        self._flat, self._clock = flat, clock
        self.domains: dict[int, list[int]] = {}
        self.constraints: list[tuple[Any, list[int]]] = []
        self.is_refuted = False
        self.lower, self.upper = list(flat.lower), list(flat.upper)
        """Bounds under the assignment that was last evaluated."""
        self._entries = 0

        distinct, whole = self._globals()
        in_globals = {v for variables, _ in distinct + whole for v in variables}
        self.definitions = definitions = Definitions(flat, request, in_globals, clock)
        for row in definitions.linears:
            self._add_linear(row)
        for variables, offsets in distinct:
            self._add_all_different(variables, offsets)
        for check in whole + definitions.checks:
            self._add(check)
        lower, upper = list(flat.lower), list(flat.upper)
        for variable, _, bounds in clock.paced(definitions.in_order):
            low, high = bounds(lower, upper)
            lower[variable], upper[variable] = flat.lower[variable], flat.upper[variable]
            if variable in flat.values or low < lower[variable] or high > upper[variable]:
                self._add_domain_of(variable)

    def _globals(self) -> tuple[list[tuple[list[int], list[int]]], list[Check]]:
        """The variables and offsets that must differ, and the tests of all other global rows."""
        distinct, whole = [], []
        for row in self._clock.paced(self._flat.rows):
            arguments = row.arguments
            match row.kind:
                case "all_different":
                    distinct.append((arguments["variables"], arguments["offsets"]))
                case "circuit" | "subcircuit":
                    successors = arguments["successors"]
                    distinct.append((successors, [0] * len(successors)))
                    whole.append(checks.no_subtour(successors, row.kind == "subcircuit"))
                case "cumulative":
                    tasks = occupying_tasks(self._flat, row)
                    whole.append(checks.cumulative(tasks, arguments["capacity"]))
                case "table" | "forbidden_table" | "regular":
                    whole.append(getattr(checks, row.kind)(**arguments))
        return distinct, whole

    def list_domains(self, variables: Sequence[int]) -> None:
        flat = self._flat
        self._entries += len(variables)
        for variable in variables:
            if variable not in self.domains:
                low, high = flat.lower[variable], flat.upper[variable]
                size = len(flat.values.get(variable, ())) or high - low + 1
                if size > MOST_VALUES:
                    raise _refuse(
                        f"python-constraint lists every value of a variable, and one over {low:,}"
                        f"..{high:,} has more than the limit of {MOST_VALUES:,}"
                    )
                self._entries += size
                if self._entries <= MOST_ENTRIES:
                    self.domains[variable] = list(domain(flat, variable))
        if self._entries > MOST_ENTRIES:
            raise _refuse(
                f"python-constraint would list over {MOST_ENTRIES:,} values and arguments"
            )
        if len(self.domains) > MOST_VARIABLES:
            raise _refuse(f"python-constraint would search over {MOST_VARIABLES:,} variables")

    def evaluate(
        self, scope: Sequence[int], values: Iterable[Any], steps: Sequence[Function]
    ) -> bool:
        """Set `lower` and `upper`; False if a defined variable is sure to leave its bounds."""
        self._clock.check()
        lower, upper, least, most = self.lower, self.upper, self._flat.lower, self._flat.upper
        unassigned = library.Unassigned
        for variable, value in zip(scope, values, strict=True):
            if value is unassigned:
                lower[variable], upper[variable] = least[variable], most[variable]
            else:
                lower[variable] = upper[variable] = value
        for variable, _, bounds in steps:
            low, high = bounds(lower, upper)
            lower[variable] = low = low if low > least[variable] else least[variable]
            upper[variable] = high = high if high < most[variable] else most[variable]
            if low > high:
                return False
        return True

    def _add_function(self, holds: Callable[..., bool], scope: list[int], is_partial: bool) -> None:
        self.list_domains(scope)
        if not scope:
            # To the library, an empty scope means all variables.
            self.is_refuted |= not holds()
        elif len(scope) == 1:
            # Its own filtering of a domain takes quadratic time.
            self.domains[scope[0]] = list(filter(holds, self.domains[scope[0]]))
        else:
            self.constraints.append((library.FunctionConstraint(holds, not is_partial), scope))

    def _add(self, check: Check | Linear) -> None:
        scope, steps = self.definitions.expand(check.variables)
        elements = [step for step in steps if step.result in self.definitions.elements]
        if len(elements) == 1 and len(scope) > 3:
            [(result, (index, *items), _)] = elements
            if index in scope and len(items) <= MOST_PAIRED:
                # Forward checking waits for all variables but one, so each item gets a constraint.
                for place in domain(self._flat, index):
                    self._add_case(check, index, place, copy_of(items[place], result))
                return
        self._add_function(self._predicate(check, scope, steps), scope, is_partial=len(scope) > 2)

    def _add_case(self, check: Check | Linear, index: int, place: int, item: Function) -> None:
        scope, steps = self.definitions.expand([index, *check.variables], instead=item)
        holds, position = self._predicate(check, scope, steps), scope.index(index)
        self._add_function(
            lambda *values: values[position] != place or holds(*values), scope, is_partial=True
        )

    def _predicate(
        self, check: Check | Linear, scope: list[int], steps: list[Function]
    ) -> Callable[..., bool]:
        evaluate, may_hold, lower, upper = self.evaluate, check.may_hold, self.lower, self.upper
        self._entries += len(steps)
        return lambda *values: evaluate(scope, values, steps) and may_hold(lower, upper)

    def _add_domain_of(self, variable: int) -> None:
        """A defined variable keeps to its domain; `evaluate` tests the bounds."""
        allowed = set(self._flat.values.get(variable, ()))

        def may_hold(lower: Bounds, upper: Bounds) -> bool:
            return not allowed or lower[variable] < upper[variable] or lower[variable] in allowed

        self._add(Check([variable], may_hold))

    def _add_linear(self, row: Linear) -> None:
        flat, check_time = self._flat, self._clock.check
        row = self.definitions.substituted(row)
        if row.guard != UNGUARDED or any(v in self.definitions for v, _ in row.terms):
            self._add(row)
            return
        check_time()
        terms = {v: coefficient for v, coefficient in row.terms if not is_fixed(flat, v)}
        scope, coefficients = list(terms), list(terms.values())
        bound = row.bound - sum(c * flat.lower[v] for v, c in row.terms if v not in terms)
        compare = _COMPARISONS[row.relation]

        def holds(*values: int) -> bool:
            check_time()
            return bool(compare(sum(map(mul, coefficients, values)), bound))

        if len(scope) <= 2 or row.relation == NOT_EQUAL:
            # Unlike the library's sums, a function is checked forward whatever the signs.
            self._add_function(holds, scope, is_partial=False)
            return
        self.list_domains(scope)
        if sum(len(scope) + len(self.domains[v]) ** 2 for v in scope) > MOST_SUM_STEPS:
            self._add(row)
        else:
            kind = (
                library.MaxSumConstraint if row.relation == AT_MOST else library.ExactSumConstraint
            )
            self.constraints.append((_Sum(kind(bound, coefficients), self._clock), scope))

    def _add_all_different(self, variables: list[int], offsets: list[int]) -> None:
        flat = self._flat
        terms = list(zip(variables, offsets, strict=True))
        if len(set(terms)) < len(terms):
            self.is_refuted = True
            return
        free = [(v, offset) for v, offset in terms if not is_fixed(flat, v)]
        if len({offset for _, offset in free}) <= 1 and not any(
            v in self.definitions for v, _ in free
        ):
            taken = {flat.lower[v] + offset for v, offset in terms if is_fixed(flat, v)}
            self.is_refuted |= len(taken) + len(free) < len(terms)
            self.list_domains(scope := [variable for variable, _ in free])
            for v, offset in self._clock.paced(free):
                self.domains[v] = [
                    value for value in self.domains[v] if value + offset not in taken
                ]
            if len(scope) > 1:
                self.constraints.append((library.AllDifferentConstraint(), scope))
        elif len(terms) > MOST_PAIRED:
            self._add(checks.all_different(variables, offsets))
        else:
            for (a, shift_a), (b, shift_b) in combinations(terms, 2):
                if a != b:
                    self._add_linear(Linear(((a, 1), (b, -1)), NOT_EQUAL, shift_b - shift_a))

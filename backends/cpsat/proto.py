"""Fills CP-SAT's model message, with as few calls into its bindings as possible."""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain, groupby, islice
from operator import countOf, getitem, itemgetter
from typing import Any

from ortools.sat.python import cp_model_helper as sat

from unanim.flat import AT_MOST, EQUAL, NOT_EQUAL, UNGUARDED, FlatModel
from unanim.support.clock import Clock
from unanim.support.tables import LinearRow, is_fixed

NO_LOWER, NO_UPPER = -(2**63), 2**63 - 1
BEYOND_SUMS = 2**62 + 1
BLOCK = 512


def _intervals(values: Sequence[int]) -> list[int]:
    """Sorted values as CP-SAT's list of first and last values of each run."""
    ends = [values[0], values[0]]
    for value in values[1:]:
        if value == ends[-1] + 1:
            ends[-1] = value
        else:
            ends += (value, value)
    return ends


def _allowed_sums(relation: int, bound: int) -> list[int]:
    if not -BEYOND_SUMS <= bound <= BEYOND_SUMS:
        bound = BEYOND_SUMS if bound > 0 else -BEYOND_SUMS
    if relation == AT_MOST:
        return [NO_LOWER, bound]
    if relation == EQUAL:
        return [bound, bound]
    return [NO_LOWER, bound - 1, bound + 1, NO_UPPER]


class Proto:
    """A model message whose first variables are those of the flat model, under the same ids.

    A flat literal is also a CP-SAT literal. Rows are written into one scratch message that is then
    copied in: reaching a field through the bindings costs more than filling it.
    """

    def __init__(self, flat: FlatModel, clock: Clock, message: Any = None) -> None:
        self.flat = flat
        self.clock = clock
        self.message: Any = message or sat.CpModelProto()
        self.constraints = self.message.constraints
        self.literals: dict[int, dict[int, int]] = {}
        """For each variable, the literals that its values have been given."""

    def copy(self) -> "Proto":
        message = sat.CpModelProto()
        message.copy_from(self.message)
        return Proto(self.flat, self.clock, message)

    def add_flat_variables(self) -> None:
        flat, append = self.flat, self.message.variables.append
        domains: Iterable[Sequence[int]] = zip(flat.lower, flat.upper, strict=True)
        if flat.values:
            holed = {v: _intervals(values) for v, values in self.clock.paced(flat.values.items())}
            domains = (holed.get(variable, bounds) for variable, bounds in enumerate(domains))
        scratch = sat.IntegerVariableProto()
        ends = scratch.domain
        for domain, run in groupby(domains):
            self.clock.check()
            ends.clear()
            ends.extend(domain)
            if (count := countOf(run, domain)) == 1:
                append(scratch)
            else:
                self._add_copies(scratch, count)

    def _add_copies(self, variable: Any, count: int) -> None:
        blocks, rest = divmod(count, BLOCK)
        self.message.variables.extend([variable] * rest)
        if blocks:
            block = sat.CpModelProto()
            block.variables.extend([variable] * BLOCK)
            for _ in range(blocks):
                self.message.merge_from(block)

    def new_variable(self, low: int, high: int) -> int:
        variables = self.message.variables
        variables.add().domain.extend((low, high))
        return len(variables) - 1

    def new_literals(self, count: int) -> range:
        first, boolean = len(self.message.variables), sat.IntegerVariableProto()
        boolean.domain.extend((0, 1))
        self._add_copies(boolean, count)
        return range(first, first + count)

    def add_linears(self, rows: Iterable[LinearRow]) -> None:
        scratch: Any = sat.ConstraintProto()
        linear, guards, append = (
            scratch.linear,
            scratch.enforcement_literal,
            self.constraints.append,
        )
        variable_field, coefficient_field, sum_field = linear.vars, linear.coeffs, linear.domain
        clear_variables, set_variables = variable_field.clear, variable_field.extend
        last_coefficients: list[int] = []
        last_relation, last_bound, last_guard = -1, 0, UNGUARDED
        for variables, coefficients, relation, bound, guard in self.clock.paced(rows):
            clear_variables()
            set_variables(variables)
            if coefficients != last_coefficients:
                coefficient_field.clear()
                coefficient_field.extend(last_coefficients := coefficients)
            if bound != last_bound or relation != last_relation:
                sum_field.clear()
                sum_field.extend(_allowed_sums(last_relation := relation, last_bound := bound))
            if guard != last_guard:
                guards.clear()
                if (last_guard := guard) != UNGUARDED:
                    guards.append(guard)
            append(scratch)

    def add_lists(self, kind: str, lists: Iterable[list[int]]) -> None:
        """Constraints that are just literals: `bool_or`, `at_most_one` or `exactly_one`."""
        scratch = sat.ConstraintProto()
        field, append = getattr(scratch, kind).literals, self.constraints.append
        for literals in self.clock.paced(lists):
            field.clear()
            field.extend(literals)
            append(scratch)

    def add_circuit(self, leaving: list[dict[int, int]]) -> None:
        """For each node, the literal of the arc to each head; a loop skips the node."""
        circuit = self.constraints.add().circuit
        for tail, arcs in enumerate(leaving):
            circuit.tails.extend([tail] * len(arcs))
            circuit.heads.extend(list(arcs))
            circuit.literals.extend(list(arcs.values()))

    def add_hint(self, values: dict[int, int]) -> None:
        if values:
            self.message.solution_hint.vars.extend(list(values))
            self.message.solution_hint.values.extend(list(values.values()))

    def set_term(self, expression: Any, variable: int, offset: int = 0, sign: int = 1) -> None:
        """Make `expression` stand for `sign * (variable + offset)`."""
        if variable < len(self.flat.lower) and is_fixed(self.flat, variable):
            offset += self.flat.lower[variable]
        else:
            expression.vars.append(variable)
            expression.coeffs.append(sign)
        if offset:
            expression.offset = sign * offset

    def add_terms(self, expressions: Any, variables: Iterable[int]) -> None:
        self.add_shifted_terms(expressions, ((variable, 0) for variable in variables))

    def add_shifted_terms(
        self, expressions: Any, terms: Iterable[tuple[int, int]], sign: int = 1
    ) -> None:
        for variable, offset in self.clock.paced(terms):
            self.set_term(expressions.add(), variable, offset, sign)

    def add_table(self, variables: list[int], rows: Iterable[Sequence[int]]) -> Any:
        table = self.constraints.add().table
        self.add_terms(table.exprs, variables)
        lower, upper = self.flat.lower, self.flat.upper
        rest = iter(rows)
        while kept := list(islice(rest, 4096)):
            self.clock.check()
            for column, variable in enumerate(variables):
                cells = set(map(itemgetter(column), kept))
                if outside := {c for c in cells if not lower[variable] <= c <= upper[variable]}:
                    kept = [row for row in kept if row[column] not in outside]
            table.values.extend(list(chain.from_iterable(kept)))
        return table

    def value_literals(self, variable: int, values: Collection[int]) -> dict[int, int]:
        """For each value, a literal that is true exactly if the variable takes it."""
        known = self.literals.setdefault(variable, {})
        missing = [value for value in values if value not in known]
        made = dict(zip(missing, self.new_literals(len(missing)), strict=True))
        for relation in (EQUAL, NOT_EQUAL):
            self.add_linears(
                ([variable], [1], relation, value, literal if relation == EQUAL else ~literal)
                for value, literal in made.items()
            )
        known |= made
        return {value: known[value] for value in values}

    def forbid(self, variables: list[int], rows: Collection[Sequence[int]]) -> None:
        """As clauses: CP-SAT's negated table still counts values that presolve has removed."""
        columns = [
            self.value_literals(variable, sorted(set(map(itemgetter(column), rows))))
            for column, variable in enumerate(variables)
        ]
        self.add_lists(
            "bool_or", ([~literal for literal in map(getitem, columns, row)] for row in rows)
        )

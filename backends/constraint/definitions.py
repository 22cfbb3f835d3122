"""Finds the variables that follow from others, so that the library need not search over them.

Lowering names sub-expressions by auxiliary variables. Forward checking does not see through those,
and their domains may be too wide to list, so they are put back into the constraints that use them.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from graphlib import TopologicalSorter

from unanim.backend import Goal, Request
from unanim.backends.constraint import functions
from unanim.backends.constraint.checks import Check, Linear, element_cases
from unanim.backends.constraint.functions import Function
from unanim.flat import AT_MOST, EQUAL, NOT_EQUAL, UNGUARDED, FlatModel
from unanim.support.clock import Clock
from unanim.support.tables import clause_rows, is_fixed, linear_rows, objective_of, variable_of


def _negation(row: Linear) -> Linear:
    """The row that makes this one's guard equivalent to its comparison."""
    if row.relation == AT_MOST:
        return Linear(tuple((v, -c) for v, c in row.terms), AT_MOST, -row.bound - 1, ~row.guard)
    return Linear(row.terms, NOT_EQUAL if row.relation == EQUAL else EQUAL, row.bound, ~row.guard)


def _with_unit_coefficient(row: Linear) -> list[int]:
    return [variable for variable, coefficient in row.terms if abs(coefficient) == 1]


class Definitions:
    """Splits linear rows, clauses and functions into acyclic definitions and the rest."""

    def __init__(
        self, flat: FlatModel, request: Request, in_globals: set[int], clock: Clock
    ) -> None:
        self._flat, self._clock = flat, clock
        self._functions: dict[int, Function] = {}
        self._operands: set[int] = set()
        self._equations: dict[int, Linear] = {}
        rows = [
            Linear(tuple(sorted(zip(variables, coefficients, strict=True))), *head)
            for variables, coefficients, *head in clock.paced(linear_rows(flat))
        ]
        rows += map(Linear.of_clause, clock.paced(clause_rows(flat)))
        self.linears = dict.fromkeys(rows)
        """The linear rows and clauses that define nothing."""
        self.checks: list[Check] = []
        """The same for functions."""
        self.elements: dict[int, Function] = {}
        """The definitions whose operands are an index and the items that it chooses from."""

        not_monotone = set(in_globals)
        for row in clock.paced(flat.rows):
            if row.kind in functions.BY_KIND:
                function = functions.BY_KIND[row.kind](**row.arguments)
                not_monotone.update(function.operands, [function.result])
                if self._define(function):
                    if row.kind == "element":
                        self.elements[function.result] = function
                elif row.kind == "element":
                    self.checks += element_cases(**row.arguments)
                else:
                    self.checks.append(function.as_check())
        self._define_reified(rows)
        self._define_gates()
        self._define_by_cases(rows)
        self._define_by_equations(rows)
        self._define_monotone(rows, request, not_monotone.union(request.distinct_on))

        graph = {result: function.operands for result, function in self._functions.items()}
        order = clock.paced(TopologicalSorter(graph).static_order())
        self.in_order = [self._functions[v] for v in order if v in graph]
        """Each definition comes after those of its operands."""
        self._places = {function.result: place for place, function in enumerate(self.in_order)}

    def __contains__(self, variable: int) -> bool:
        return variable in self._functions

    def _reached(self, variables: Iterable[int], instead: Function | None = None) -> set[int]:
        reached = set(variables)
        waiting = list(reached)
        while waiting:
            if function := self._function(waiting.pop(), instead):
                waiting += (fresh := set(function.operands) - reached)
                reached |= fresh
        return reached

    def _function(self, variable: int, instead: Function | None) -> Function | None:
        return instead if instead and instead.result == variable else self._functions.get(variable)

    def expand(
        self, variables: Iterable[int], instead: Function | None = None
    ) -> tuple[list[int], list[Function]]:
        """The free variables that these depend on, and the definitions between, in order.

        `instead` replaces the definition of its result, and has some of the same operands.
        """
        self._clock.check()
        reached = self._reached(variables, instead)
        free = sorted(v for v in reached if v not in self and not is_fixed(self._flat, v))
        defined = sorted(filter(self.__contains__, reached), key=self._places.__getitem__)
        return free, [step for v in defined if (step := self._function(v, instead))]

    def substituted(self, row: Linear) -> Linear:
        """The row, in which variables that an equation defines give way to its other terms."""
        if not any(variable in self._equations for variable, _ in row.terms):
            return row
        terms: Counter[int] = Counter()
        bound = row.bound
        for variable, coefficient in row.terms:
            terms[variable] += coefficient
            if equation := self._equations.get(variable):
                factor = coefficient * dict(equation.terms)[variable]
                terms.subtract({v: factor * c for v, c in equation.terms})
                bound -= factor * equation.bound
        return row._replace(terms=tuple(term for term in terms.items() if term[1]), bound=bound)

    def _define(self, function: Function, replaced: Iterable[Linear] = ()) -> bool:
        self._clock.check()
        result, operands, _ = function
        if result in self or is_fixed(self._flat, result) or result in operands:
            return False
        if result in self._operands and result in self._reached(operands):
            return False
        self._functions[result] = function
        self._operands.update(operands)
        for row in replaced:
            self.linears.pop(row, None)
        return True

    def _define_equivalence(self, literal: int, implied: list[Linear], converse: Linear) -> None:
        variable = variable_of(literal)
        rows = [*implied, converse]
        if all(row in self.linears and row.variables.count(variable) == 1 for row in rows):
            self._define(functions.preferring_boolean(implied, variable, int(literal >= 0)), rows)

    def _define_reified(self, rows: list[Linear]) -> None:
        for row in self._clock.paced(rows):
            if row.guard != UNGUARDED:
                self._define_equivalence(row.guard, [row], _negation(row))

    def _define_gates(self) -> None:
        """A clause's newest literal, where it also excludes each of the others."""
        for clause in self._clock.paced(clause_rows(self._flat)):
            gate = max(clause, key=variable_of, default=0)
            if clause and variable_of(gate) >= self._flat.declared:
                implied = [Linear.of_clause([~gate, ~other]) for other in clause if other != gate]
                self._define_equivalence(gate, implied, Linear.of_clause(clause))

    def _define_by_cases(self, rows: list[Linear]) -> None:
        cases: dict[tuple[int, int], Linear] = {}
        for row in self._clock.paced(rows):
            if row.relation == EQUAL and row.guard != UNGUARDED and row in self.linears:
                for variable in self._unknowns(row):
                    cases[row.guard, variable] = row
                    other = cases.get((~row.guard, variable))
                    if not other or other not in self.linears or variable == variable_of(row.guard):
                        continue
                    if self._define(functions.by_cases(row, other, variable), [row, other]):
                        break

    def _define_by_equations(self, rows: list[Linear]) -> None:
        for row in self._clock.paced(rows):
            if row.relation == EQUAL and row.guard == UNGUARDED:
                for variable in self._unknowns(row):
                    if self._define(functions.solved_for(row, variable), [row]):
                        self._equations[variable] = row
                        break

    def _unknowns(self, equation: Linear) -> Iterator[int]:
        """What to solve it for: an auxiliary, or a variable that is wider than all the others."""
        flat = self._flat
        widths = {v: flat.upper[v] - flat.lower[v] for v, _ in equation.terms if v not in self}
        *narrower, widest = sorted([0, *widths.values()])
        for variable in reversed(_with_unit_coefficient(equation)):
            if variable in widths and (
                variable >= flat.declared or widths[variable] == widest > max(narrower)
            ):
                yield variable

    def _define_monotone(self, rows: list[Linear], request: Request, excluded: set[int]) -> None:
        """A variable of inequalities alone may as well go as far one way as they let it.

        That covers half-reified comparisons, slack variables and a makespan.
        """
        flat, objective = self._flat, objective_of(self._flat, request)
        costs = (
            dict(zip(objective.variables, objective.coefficients, strict=True)) if objective else {}
        )
        candidates = set(range(flat.declared, len(flat.lower)))
        if request.goal is Goal.SOLVE and len(costs) == 1:
            candidates.update(costs)
        candidates -= excluded
        limits: defaultdict[tuple[int, int], list[Linear]] = defaultdict(list)
        for row in self._clock.paced(rows):
            if row.guard != UNGUARDED:
                limits[variable_of(row.guard), 1 if row.guard >= 0 else -1].append(row)
            for variable, coefficient in row.terms:
                if row.relation != AT_MOST or variable == variable_of(row.guard):
                    candidates.discard(variable)
                limits[variable, 1 if coefficient > 0 else -1].append(row)
        for variable in self._clock.paced(sorted(candidates - flat.values.keys())):
            signs = [sign for sign in (1, -1) if sign * costs.get(variable, 0) <= 0]
            ways = [way for s in signs for way in self._furthest(variable, s, limits[variable, s])]
            # Lowering makes an auxiliary after the variables that it stands for.
            ways.sort(key=lambda way: max(way[0].operands, default=-1))
            for way in ways:
                if self._define(*way):
                    break

    def _furthest(
        self, variable: int, sign: int, limits: Sequence[Linear]
    ) -> Iterator[tuple[Function, Sequence[Linear]]]:
        """Its definition, if there is one, with the rows that then always hold."""
        low, high = self._flat.lower[variable], self._flat.upper[variable]
        if all(r.guard == UNGUARDED and variable in _with_unit_coefficient(r) for r in limits):
            end = high if sign > 0 else low
            yield functions.preferring_integer(limits, variable, end, sign), limits
        elif (low, high) == (0, 1):
            guarded = [row for row in limits if variable_of(row.guard) == variable]
            yield functions.preferring_boolean(limits, variable, int(sign > 0)), guarded

"""The constraints and costs that depend on nothing but the tasks' modes."""

from typing import Final, final

from unanim.native.problem import EQUAL, Linear
from unanim.native.rows.linear import linear_of_clause
from unanim.native.specialists.scheduling.choices.operations import Operation, Operations, Way

MAX_CLASHES: Final = 1 << 20
MAX_TOTAL: Final = 1 << 40


@final
class Budget:
    """The amounts of the chosen ways add up to at most `limit`."""

    def __init__(self, amounts: dict[Way, int], limit: int) -> None:
        self.amounts = amounts
        self.limit = limit


@final
class Couplings:
    def __init__(self, operations: Operations) -> None:
        self.root = operations.root
        self.owners: dict[int, list[Operation]] = {}
        """For a variable, the operations each of whose ways fix it."""
        for operation in operations.by_start.values():
            operations.pace(operation)
            ways = operation.ways
            for variable in ways[0].case.bounds:
                is_owned = all(way.case.is_fixed(variable) for way in ways)
                if is_owned and variable not in operations.by_start:
                    self.owners.setdefault(variable, []).append(operation)
        self.budgets: list[Budget] = []
        self.clashes: dict[Way, set[Way]] = {}
        """For a way, those of other operations that it rules out."""
        if self.owners:
            self._read_rows(operations)
            self._find_clashes(operations)

    def amounts(self, variables: list[int], coefficients: list[int]) -> dict[Way, int]:
        """What each way adds to a sum."""
        amounts: dict[Way, int] = {}
        for term in range(len(variables)):
            if variables[term] in self.owners:
                for way in self.owners[variables[term]][0].ways:
                    amount = coefficients[term] * way.case.lower(variables[term])
                    amounts[way] = amounts.get(way, 0) + amount
        return amounts

    def _read_rows(self, operations: Operations) -> None:
        for row in operations.other_linears:
            operations.settings.pace(len(row.variables))
            if self._joins_operations([each for each in row.variables if not self._is_loose(each)]):
                self._add_budget(row, 1)
                if row.relation == EQUAL:
                    self._add_budget(row, -1)
        for clause in operations.conditionals.other_clauses:
            row = linear_of_clause(clause)
            if self._joins_operations(row.variables):
                self._add_budget(row, 1)

    def _is_loose(self, variable: int) -> bool:
        """Whether it is a flag that no way decides. A budget takes its most lenient value."""
        return variable not in self.owners and self.root.problem.is_boolean(variable)

    def _joins_operations(self, variables: list[int]) -> bool:
        first: Operation | None = None
        is_joint = False
        for variable in variables:
            if variable in self.owners:
                first = first or self.owners[variable][0]
                is_joint = is_joint or first not in self.owners[variable]
            elif not self.root.is_fixed(variable):
                return False
        return is_joint

    def _add_budget(self, row: Linear, sign: int) -> None:
        coefficients = [sign * coefficient for coefficient in row.coefficients]
        limit = sign * row.bound
        for term in range(len(coefficients)):
            variable = row.variables[term]
            if variable not in self.owners:
                ends = [self.root.lower(variable), self.root.upper(variable)]
                limit -= min([coefficients[term] * end for end in ends])
        amounts = self.amounts(row.variables, coefficients)
        can_bind = sum([max(amount, 0) for amount in amounts.values()]) > limit
        if can_bind and abs(limit) + sum([abs(each) for each in amounts.values()]) <= MAX_TOTAL:
            self.budgets.append(Budget(amounts, limit))

    def _find_clashes(self, operations: Operations) -> None:
        work = 0
        for operation in operations.by_start.values():
            operations.pace(operation)
            for way in operation.ways:
                for variable, (lower, upper) in way.case.bounds.items():
                    for other in self.owners.get(variable, []):
                        if other is operation:
                            continue
                        work += len(other.ways)
                        if work > MAX_CLASHES:
                            return
                        for rival in other.ways:
                            if not lower <= rival.case.lower(variable) <= upper:
                                self.clashes.setdefault(way, set()).add(rival)
                                self.clashes.setdefault(rival, set()).add(way)

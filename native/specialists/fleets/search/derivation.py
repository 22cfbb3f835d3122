"""Orders a problem's rows into formulas that follow from the routes."""

from typing import Final, final

from unanim.native.problem import AT_MOST, EQUAL, UNGUARDED, Linear
from unanim.native.rows.base import Row
from unanim.native.specialists.fleets.reading.dimensions import NOTHING
from unanim.native.specialists.fleets.reading.fleet import Fleet
from unanim.native.specialists.fleets.search.formulas import (
    Comparison,
    Disjunction,
    Extremum,
    Formula,
    Pick,
    Shifted,
    Sum,
)

MAX_ROUNDS: Final = 12


@final
class Derivation:
    """Starts from the successors and the dimensions. A row with one unknown variable defines it,
    and one with none is a check. What remains, and what the fleet already keeps, is left out.
    """

    def __init__(self, fleet: Fleet) -> None:
        problem = fleet.circuit.problem
        self.problem = problem
        self.known = [
            problem.lower[item] == problem.upper[item] for item in range(len(problem.lower))
        ]
        self.formulas: list[Formula] = []
        """Each comes after those that define its inputs."""
        self.may_overflow: set[int] = set()
        """Outputs whose bounds are tighter than their formulas' range."""
        self.tested: dict[int, Linear] = {}
        kept_rows: set[Linear] = set()
        kept_clauses: set[int] = set()
        for variable in fleet.circuit.successors:
            self.known[variable] = True
        for dimension in fleet.dimensions:
            kept_rows.update(dimension.rows)
            kept_clauses.update(dimension.clauses)
            for variable in dimension.variables + dimension.sources:
                if variable != NOTHING:
                    self.known[variable] = True
        successors = set(fleet.circuit.successors)
        arrays = [dimension.variables for dimension in fleet.dimensions]
        totals = [
            {dimension.variables[end] for end in fleet.vehicles.ends}
            for dimension in fleet.dimensions
            if dimension.is_exact
        ]
        self.linears = [
            row
            for row in problem.linears
            if row not in kept_rows and not _is_balance(row, totals, fleet)
        ]
        self.clauses = [
            problem.clauses[number]
            for number in range(len(problem.clauses))
            if number not in kept_clauses
        ]
        self.rows = [
            row
            for row in problem.rows
            if row.arguments().get("successors") != fleet.circuit.successors
            and not self._is_kept(row, successors, arrays)
        ]
        self._derive()

    def is_complete(self) -> bool:
        return not (self.linears or self.clauses or self.rows)

    def _is_kept(self, row: Row, successors: set[int], arrays: list[list[int]]) -> bool:
        arguments = row.arguments()
        if row.kind == "all_different":
            return successors.issuperset(arguments["variables"]) and not any(arguments["offsets"])
        return (
            row.kind == "element"
            and self.known[arguments["result"]]
            and arguments["index"] in successors
            and arguments["variables"] in arrays
        )

    def _derive(self) -> None:
        for _round in range(MAX_ROUNDS):
            before = len(self.formulas)
            self.rows = [row for row in self.rows if not self._take_function(row)]
            self.linears = [row for row in self.linears if not self._take_linear(row)]
            if len(self.formulas) == before:
                self.clauses = [item for item in self.clauses if not self._take_clause(item)]
            if len(self.formulas) == before:
                self._raise_costs()
            if len(self.formulas) == before:
                break

    def _add(self, formula: Formula, least: int = 0, greatest: int = 0) -> bool:
        output = formula.output
        self.formulas.append(formula)
        if output >= 0:
            self.known[output] = True
            if least < self.problem.lower[output] or greatest > self.problem.upper[output]:
                self.may_overflow.add(output)
        return True

    def _unknown(self, variables: list[int]) -> list[int]:
        return [variable for variable in variables if not self.known[variable]]

    def _take_linear(self, row: Linear) -> bool:
        unknown = self._unknown(row.variables)
        guard = max(row.guard, ~row.guard)
        if row.guard != UNGUARDED and not self.known[guard]:
            # A declared guard may be free to stay false, unless the row has an opposite.
            if unknown or (guard < self.problem.declared and len(row.variables) > 1):
                return False
            self.tested[row.guard] = row
            return self._add(Comparison(row, True))
        if not unknown:
            return self._is_opposite_of_test(row) or self._add(Comparison(row, False))
        is_definition = len(unknown) == 1 and row.relation == EQUAL and row.guard == UNGUARDED
        if not is_definition or abs(row.coefficients[row.variables.index(unknown[0])]) != 1:
            return False
        formula = Sum(row, unknown[0])
        least, greatest = self.problem.sum_range(formula.inputs, list(formula.weights))
        return self._add(formula, least + formula.constant, greatest + formula.constant)

    def _is_opposite_of_test(self, row: Linear) -> bool:
        test = self.tested.get(~row.guard)
        if test is None or test.variables != row.variables:
            return False
        if test.relation == AT_MOST and row.relation == AT_MOST:
            negated = [-coefficient for coefficient in test.coefficients]
            return row.coefficients == negated and row.bound == -test.bound - 1
        is_same = row.coefficients == test.coefficients and row.bound == test.bound
        return is_same and AT_MOST not in (row.relation, test.relation)

    def _take_clause(self, clause: list[int]) -> bool:
        unknown = [literal for literal in clause if not self.known[max(literal, ~literal)]]
        if not unknown:
            return self._add(Disjunction(clause, None))
        # Lowering writes `literal => any of these` first, for the literal of a disjunction.
        is_auxiliary = max(clause[0], ~clause[0]) >= self.problem.declared
        if unknown == clause[:1] and is_auxiliary and len(clause) > 2:
            return self._add(Disjunction(clause[1:], ~clause[0]))
        return False

    def _take_function(self, row: Row) -> bool:
        arguments = row.arguments()
        if row.kind not in ("lookup", "element", "maximum", "minimum", "absolute"):
            return False
        result: int = arguments["result"]
        inputs = [item for name in arguments if name != "result" for item in row.variables_in(name)]
        if self.known[result] or self._unknown(inputs):
            return False
        lower = self.problem.lower[result]
        if row.kind == "lookup" or row.kind == "element":
            items = arguments["values" if row.kind == "lookup" else "variables"]
            pick = Pick(arguments["index"], items, row.kind == "element", result)
            return self._add(pick, lower, lower)
        if row.kind == "absolute":
            terms = [(inputs[0], 1, 0), (inputs[0], -1, 0)]
        else:
            terms = [(inputs[term], 1, arguments["offsets"][term]) for term in range(len(inputs))]
        ranges = [self.problem.sum_range([variable], [sign]) for variable, sign, _ in terms]
        lows = [ranges[term][0] + terms[term][2] for term in range(len(terms))]
        highs = [ranges[term][1] + terms[term][2] for term in range(len(terms))]
        parts: list[Formula] = [Shifted(variable, sign, offset) for variable, sign, offset in terms]
        if row.kind == "minimum":
            return self._add(Extremum(parts, -1, result), min(lows), min(highs))
        return self._add(Extremum(parts, 1, result), max(lows), max(highs))

    def _raise_costs(self) -> None:
        """A variable that rows only push up, such as a makespan, is as low as they allow."""
        pushes: dict[int, list[Linear]] = {}
        for row in self.linears:
            unknown = self._unknown(row.variables)
            is_push = row.relation == AT_MOST and row.guard == UNGUARDED and len(unknown) == 1
            if is_push and row.coefficients[row.variables.index(unknown[0])] == -1:
                pushes.setdefault(unknown[0], []).append(row)
        taken: set[Linear] = set()
        for variable, rows in pushes.items():
            lower = self.problem.lower[variable]
            parts: list[Formula] = [Sum(row, variable) for row in rows]
            parts.append(Shifted(rows[0].variables[rows[0].variables[0] == variable], 0, lower))
            self._add(Extremum(parts, 1, variable), lower, self.problem.upper[variable] + 1)
            taken.update(rows)
        self.linears = [row for row in self.linears if row not in taken]


def _is_balance(row: Linear, totals: list[set[int]], fleet: Fleet) -> bool:
    """Whether it says what all vehicles carry together, which models add as an implied row."""
    if row.relation != EQUAL or row.guard != UNGUARDED:
        return False
    terms = zip(row.variables, row.coefficients, strict=True)
    others = {variable: weight for variable, weight in terms if variable not in fleet.circuit.legs}
    return set(others) in totals and len(set(others.values())) == 1

"""Reads linear rows and clauses."""

from typing import final

from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.local.evaluation.functions import clipped
from unanim.native.local.evaluation.graph import CHECK, EXCLUDE, MAX_COEFFICIENT, Node
from unanim.native.local.reading.writer import Writer
from unanim.native.problem import Problem
from unanim.native.rows.linear import AT_MOST, EQUAL, NOT_EQUAL, UNGUARDED, Linear
from unanim.native.settings import Settings


@final
class SumReader:
    def __init__(self, problem: Problem, settings: Settings, writer: Writer) -> None:
        self.problem = problem
        self.settings = settings
        self.writer = writer
        self.graph = writer.graph

    def read_linears(self, taken: set[Linear]) -> None:
        """All but those that are `taken` care of."""
        writer = self.writer
        for test in self.problem.index.reifications():
            row = test.row
            self.settings.pace(len(row.variables))
            if writer.fits(row.variables, row.coefficients):
                writer.begin_sum(row.variables, row.coefficients, NONE)
                writer.end_test(clipped(row.bound), row.relation == EQUAL, test.literal)
                taken.add(row)
                taken.add(test.opposite)
        linears = self.problem.linears
        number = 0
        while number < len(linears):
            row = linears[number]
            number += 1
            self.settings.pace(len(row.variables))
            if taken and row in taken:
                continue
            if not writer.fits(row.variables, row.coefficients):
                self.graph.left_out += 1
            elif row.guard == UNGUARDED:
                self._read_unguarded(row)
            elif number < len(linears) and self._read_conditional(row, linears[number]):
                number += 1
            else:
                self._read_guarded(row)

    def _read_unguarded(self, row: Linear) -> None:
        writer = self.writer
        writer.begin_sum(row.variables, row.coefficients, NONE)
        bound = clipped(row.bound) - writer.constant
        if row.relation == NOT_EQUAL:
            self.graph.add_row(Node(EXCLUDE, bound, bound, 1))
            return
        least, greatest = writer.pending_range()
        if greatest <= bound and (row.relation == AT_MOST or least == bound):
            writer.drop_pending()
        elif row.relation == AT_MOST:
            writer.end_at_most(clipped(row.bound))
        else:
            writer.equations.push(self.graph.add_row(Node(CHECK, bound, bound, writer.step)))

    def _read_guarded(self, row: Linear) -> None:
        """A large coefficient on the guard keeps the distance of an inequality in sight."""
        writer = self.writer
        writer.begin_sum(row.variables, row.coefficients, NONE)
        bound = clipped(row.bound)
        reach = writer.pending_range()[1] + writer.constant - bound
        is_own_term = max(row.guard, ~row.guard) in row.variables
        if row.relation == AT_MOST and reach <= 0:
            writer.drop_pending()
            return
        if row.relation == AT_MOST and reach < MAX_COEFFICIENT and not is_own_term:
            bound += reach
        else:
            holds = self.graph.add_variable(0, 1)
            literal = ~holds if row.relation == NOT_EQUAL else holds
            writer.end_test(bound, row.relation != AT_MOST, literal)
            writer.begin_literals([holds], -1)
            reach = 1
            bound = 0
        writer.add_literal(row.guard, reach)
        writer.guards.push(row.guard)
        writer.end_at_most(bound)

    def _read_conditional(self, first: Linear, second: Linear) -> bool:
        """Lowering writes `if_then_else` as two equations in a row, with opposite guards."""
        if second.guard != ~first.guard or first.relation != EQUAL or second.relation != EQUAL:
            return False
        writer = self.writer
        result = max(first.variables)
        rows = [second, first] if first.guard >= 0 else [first, second]
        for row in rows:
            if result not in row.variables or abs(row.coefficient_of(result)) != 1:
                return False
            if abs(row.bound) >= MAX_COEFFICIENT or not writer.fits(
                row.variables, row.coefficients
            ):
                return False
        branches: list[int] = []
        for row in rows:
            sign = row.coefficient_of(result)
            writer.begin_sum(row.variables, [-sign * each for each in row.coefficients], result)
            writer.constant += sign * row.bound
            branches.append(writer.end_as_variable())
        writer.add_element(max(first.guard, ~first.guard), branches, result)
        return True

    def read_clauses(self) -> None:
        """A clause is a test if one of its literals excludes each of the others."""
        pairs: dict[int, list[int]] = {}
        for clause in self.problem.clauses:
            self.settings.pace(2)
            if len(clause) == 2:
                pairs[_pair(clause[0], clause[1])] = clause
        for clause in self.problem.clauses:
            self.settings.pace(len(clause))
            if len(clause) != 2 and not (len(clause) > 2 and self._read_gate(clause, pairs)):
                self._read_clause(clause)
        for clause in pairs.values():
            self.settings.pace(2)
            self._read_clause(clause)

    def _read_gate(self, clause: list[int], pairs: dict[int, list[int]]) -> bool:
        for literal in clause if pairs else []:
            if self.graph.is_open(max(literal, ~literal)) and _excludes_all(literal, clause, pairs):
                others = [other for other in clause if other != literal]
                for other in others:
                    pairs.pop(_pair(~literal, ~other), None)
                self.writer.begin_literals(others, 1)
                self.writer.end_test(0, False, literal)
                return True
        return False

    def _read_clause(self, clause: list[int]) -> None:
        writer = self.writer
        writer.begin_literals(clause, -1)
        if writer.pending_range()[1] + writer.constant <= -1:
            writer.drop_pending()
        else:
            writer.end_at_most(-1)


def _pair(first: i64, second: i64) -> i64:
    return min(first, second) * (1 << 30) + max(first, second)


def _excludes_all(literal: int, clause: list[int], pairs: dict[int, list[int]]) -> bool:
    for other in clause:
        if other != literal and _pair(~literal, ~other) not in pairs:
            return False
    return True

"""Looks for a weighted sum of rows that cannot hold, or that bounds the objective."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.problem import Problem
from unanim.native.settings import Settings
from unanim.native.structure.counting.facts import Fact, Facts, totals
from unanim.native.structure.linear.certificate import Certificate
from unanim.native.structure.linear.program import MAX_MAGNITUDE, Program
from unanim.native.structure.linear.relaxation import WHOLE
from unanim.native.structure.linear.simplex.dual import (
    ABANDONED,
    INFINITE,
    OPTIMAL,
    UNSOLVED,
    Simplex,
)

WORK_PER_TERM: Final = 40
MAX_ROWS: Final = 20_000


@final
class Relaxed:
    """Some facts as a linear program. Those that could overflow are left out."""

    def __init__(self, facts: Facts, rows: list[Fact], costs: dict[int, int]) -> None:
        self.facts = facts
        self.program = Program()
        self.places: dict[int, int] = {}
        """The program's number for each column in use."""
        self.rows = [row for row in rows if self._is_modest(row.terms, row.bound)]
        self.has_costs = self._is_modest(costs, 0)
        if self.has_costs:
            for column, cost in costs.items():
                self._place(column, cost)
        for row in self.rows:
            for column, coefficient in row.terms.items():
                if coefficient != 0:
                    self.program.add_entry(self._place(column, 0), coefficient)
            self.program.end_row(row.bound, row.is_equation)
        self.simplex = Simplex(self.program)

    def _is_modest(self, terms: dict[int, int], bound: int) -> bool:
        columns = self.facts.columns
        magnitude = abs(bound)
        for column, coefficient in terms.items():
            reach = max(max(columns.upper[column], -columns.lower[column]), 1)
            magnitude += abs(coefficient) * reach
        return float(magnitude) <= MAX_MAGNITUDE

    def _place(self, column: int, cost: int) -> i64:
        if column not in self.places:
            columns = self.facts.columns
            lower, upper = columns.lower[column], columns.upper[column]
            self.places[column] = self.program.add_column(NONE, lower, upper, cost)
        return self.places[column]

    def point(self) -> dict[int, int]:
        """After an optimal solve, the problem's variables whose values are whole."""
        columns = self.facts.columns
        whole: dict[int, int] = {}
        for column, place in self.places.items():
            value = self.simplex.value(place)
            if abs(value - round(value)) < WHOLE:
                whole[column] = round(value)
        point: dict[int, int] = {}
        for variable in range(len(columns.problem.lower)):
            terms = columns.terms([variable], [1])
            if all(column in whole for column in terms):
                point[variable] = sum([factor * whole[column] for column, factor in terms.items()])
        return point

    def causes(self, certificate: Certificate) -> list[int]:
        causes: list[int] = []
        for pair in range(0, certificate.multiples.size, 2):
            causes += self.rows[certificate.multiples.items[pair]].causes
        for column, place in self.places.items():
            if certificate.coefficients[place] > 0:
                causes += self.facts.lower_causes.get(column, [])
            elif certificate.coefficients[place] < 0:
                causes += self.facts.upper_causes.get(column, [])
        return list(dict.fromkeys(causes))


@final
class Argument:
    """Solves two linear programs: one over the totals of rows that look alike, which is small at
    any scale, and then one over the rows themselves. Only their exact certificates are believed.
    """

    def __init__(self, problem: Problem, assumed: set[int], settings: Settings) -> None:
        facts = self.facts = Facts(problem, assumed, settings)
        self.costs = facts.columns.terms(list(problem.objective), list(problem.objective.values()))
        self.core: list[int] | None = None
        """Assumptions that cannot all hold, once some are found."""
        self.bound: int | None = None
        """A lower bound on the objective, under all of the assumptions."""
        self.point: dict[int, int] | None = None
        """If the rows can hold, values at which they do. Where the count is tight, search seldom
        finds them, and for flows they are a whole solution."""
        self.relaxed: Relaxed | None = Relaxed(facts, totals(facts.rows), self.costs)
        self.is_detailed = False

    def is_finished(self) -> bool:
        return self.relaxed is None

    def advance(self, work: i64) -> i64:
        """Do about so much work, and give what was really done."""
        relaxed = self.relaxed
        assert relaxed is not None
        outcome = relaxed.simplex.solve(INFINITE, work)
        done = relaxed.simplex.take_work()
        if outcome == UNSOLVED:
            return done
        if outcome != ABANDONED:
            self._conclude(relaxed, outcome)
        if outcome == OPTIMAL and self.is_detailed:
            self.point = relaxed.point()
        self.relaxed = None
        if self.core is None and not self.is_detailed and len(self.facts.rows) <= MAX_ROWS:
            self.relaxed = Relaxed(self.facts, self.facts.rows, self.costs)
            self.is_detailed = True
        return done + WORK_PER_TERM * self.facts.size

    def _conclude(self, relaxed: Relaxed, outcome: i64) -> None:
        program = relaxed.program
        certificate = Certificate(program)
        certificate.round_multipliers(relaxed.simplex, outcome, program.objective_magnitude())
        certificate.add_up()
        excess = certificate.excess(program.lower, program.upper)
        if certificate.scale == 0:
            if excess > 0:
                self.core = relaxed.causes(certificate)
        elif relaxed.has_costs:
            least = int(-(-excess // certificate.scale))
            self.bound = least if self.bound is None else max(self.bound, least)

"""Looks for a weighted sum of rows that cannot hold, or that bounds the objective."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.lp.certificate import Certificate
from unanim.native.lp.program import MAX_MAGNITUDE, LinearProgram
from unanim.native.lp.simplex.breakpoints import INFINITE
from unanim.native.lp.simplex.dual import ABANDONED, UNSOLVED
from unanim.native.lp.solver import WHOLE, Solver
from unanim.native.problem import Problem
from unanim.native.settings import Settings
from unanim.native.specialists.counting.facts import Fact, Facts
from unanim.native.specialists.counting.families import (
    LARGEST_PART,
    families_of,
    opposed_pairs,
    small_parts,
    total_of,
)

WORK_PER_TERM: Final = 40


@final
class Relaxed:
    """Some facts as a linear program. Those that could overflow are left out."""

    def __init__(self, facts: Facts, rows: list[Fact], costs: dict[int, int]) -> None:
        self.facts = facts
        self.program = LinearProgram()
        self.places: dict[int, int] = {}
        """The program's number for each column in use."""
        self.rows = [row for row in rows if self._is_modest(row.terms, row.bound)]
        self.has_costs = len(costs) > 0 and self._is_modest(costs, 0)
        if self.has_costs:
            for column, cost in costs.items():
                self._place(column, cost)
        for row in self.rows:
            for column, coefficient in row.terms.items():
                if coefficient != 0:
                    self.program.add_entry(self._place(column, 0), coefficient)
            self.program.end_row(row.bound, row.is_equation)
        self.solver = Solver(self.program)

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
            value = self.solver.value(place)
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
    """Solves linear programs, and believes only their exact certificates.

    The first is over the totals of families of rows, and is small at any scale. The last is over
    the rows themselves. If that is large, parts that two families make, such as one day's demands
    and limits, come before it.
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
        families = families_of(facts.rows)
        self.relaxed: Relaxed | None = Relaxed(facts, list(map(total_of, families)), self.costs)
        self.pairs = opposed_pairs(families) if len(facts.rows) > LARGEST_PART else []
        self.parts: list[list[Fact]] = []
        self.is_detailed = False
        self.own_work = WORK_PER_TERM * facts.size

    def is_finished(self) -> bool:
        return self.relaxed is None

    def advance(self, work: i64) -> i64:
        """Do about so much work, and give what was really done."""
        done: i64 = 0
        while self.relaxed is not None and done < work:
            relaxed = self.relaxed
            outcome = relaxed.solver.solve(INFINITE, work - done)
            if outcome != UNSOLVED:
                if outcome != ABANDONED:
                    self._conclude(relaxed, outcome)
                self.relaxed = None if self.core is not None else self._next_program()
            done += relaxed.solver.simplex.take_work() + self.own_work
            self.own_work = 0
        return done

    def _next_program(self) -> Relaxed | None:
        facts = self.facts
        while self.pairs and not self.parts:
            facts.settings.checkpoint()
            self.parts = small_parts(self.pairs.pop())
            self.own_work += WORK_PER_TERM * facts.size
        if self.parts:
            relaxed = Relaxed(facts, self.parts.pop(), {})
        elif not self.is_detailed:
            relaxed = Relaxed(facts, facts.rows, self.costs)
            self.is_detailed = True
        else:
            return None
        self.own_work += WORK_PER_TERM * len(relaxed.program.columns)
        return relaxed

    def _conclude(self, relaxed: Relaxed, outcome: i64) -> None:
        program = relaxed.program
        certificate = Certificate(relaxed.solver)
        certificate.round_multipliers(outcome, program.objective_magnitude())
        certificate.add_up()
        excess = certificate.excess(program.lower, program.upper)
        if certificate.scale == 0:
            if excess > 0:
                self.core = relaxed.causes(certificate)
            return
        if self.is_detailed:
            self.point = relaxed.point()
        if relaxed.has_costs:
            least = int(-(-excess // certificate.scale))
            self.bound = least if self.bound is None else max(self.bound, least)

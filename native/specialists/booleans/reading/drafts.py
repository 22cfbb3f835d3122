"""Linear rows over integers, while they are being rewritten."""

from typing import Final, final

from unanim.native.lp.linearising import Linearisation
from unanim.native.settings import Settings

NO_VARIABLE: Final = -1
ITEMS_PER_VISIT: Final = 32


@final
class Side:
    """`sum <= bound`, or with a slack variable `sum <= bound + step * (its distance from base)`."""

    def __init__(self, bound: int) -> None:
        self.bound = bound
        self.slack = NO_VARIABLE
        self.base = 0
        self.direction = 1
        self.span = 0
        self.step = 1
        self.cost = 0


@final
class Draft:
    """`over` limits the sum, and `under` its negation."""

    def __init__(self, terms: dict[int, int], low: int | None, high: int | None) -> None:
        self.terms = terms
        self.under = None if low is None else Side(-low)
        self.over = None if high is None else Side(high)

    def add_constant(self, constant: int) -> None:
        if self.over is not None:
            self.over.bound -= constant
        if self.under is not None:
            self.under.bound += constant

    def is_equation(self) -> bool:
        over = self.over
        under = self.under
        return over is not None and under is not None and over.bound == -under.bound


@final
class Drafts:
    """Variables, rows and an objective. Variables beyond the problem's own are new Booleans."""

    def __init__(self, linearisation: Linearisation, settings: Settings) -> None:
        problem = linearisation.problem
        self.linearisation = linearisation
        self.settings = settings
        self.lower = lower = linearisation.lower
        self.upper = upper = linearisation.upper
        self.rows: list[Draft] = []
        self.holders: dict[int, list[Draft]] = {}
        """For each variable, the rows that hold it or once did."""
        self.constant = 0
        self.costs: dict[int, int] = {}
        for variable, cost in problem.objective.items():
            if lower[variable] == upper[variable]:
                self.constant += cost * lower[variable]
            else:
                self.costs[variable] = cost

    def visit(self) -> None:
        """Note a small piece of work, so that a long pass can be interrupted."""
        self.settings.pace(ITEMS_PER_VISIT)

    def span(self, variable: int) -> int:
        return self.upper[variable] - self.lower[variable]

    def add(self, terms: list[tuple[int, int]], low: int | None, high: int | None) -> Draft:
        """A row from pairs of a variable and its coefficient."""
        self.visit()
        row = Draft({}, low, high)
        for variable, coefficient in terms:
            self._add_term(row, variable, coefficient)
        self.rows.append(row)
        return row

    def _add_term(self, row: Draft, variable: int, coefficient: int) -> None:
        if self.lower[variable] == self.upper[variable]:
            row.add_constant(coefficient * self.lower[variable])
        elif variable in row.terms:
            row.terms[variable] += coefficient
            if row.terms[variable] == 0:
                del row.terms[variable]
        elif coefficient != 0:
            row.terms[variable] = coefficient
            self.holders.setdefault(variable, []).append(row)

    def rows_with(self, variable: int) -> list[Draft]:
        self.visit()
        rows = [
            row for row in dict.fromkeys(self.holders.get(variable, [])) if variable in row.terms
        ]
        self.holders[variable] = rows
        return rows

    def substitute(self, variable: int, terms: list[tuple[int, int]], constant: int) -> None:
        """Replace a variable by a sum, in all rows and in the objective."""
        for row in self.rows_with(variable):
            factor = row.terms.pop(variable)
            row.add_constant(factor * constant)
            for other, coefficient in terms:
                self._add_term(row, other, factor * coefficient)
        cost = self.costs.pop(variable, 0)
        self.constant += cost * constant
        if cost != 0:
            for other, coefficient in terms:
                if self.span(other) == 0:
                    self.constant += cost * coefficient * self.lower[other]
                else:
                    self.costs[other] = self.costs.get(other, 0) + cost * coefficient

    def drop_idle_sides(self, row: Draft) -> None:
        """Forget the limits that the variables' bounds imply; with both gone, the terms too."""
        self.visit()
        terms = list(row.terms.items())
        if row.over is not None and self.linearisation.greatest(terms) <= row.over.bound:
            row.over = None
        if row.under is not None and self.linearisation.greatest(negated(terms)) <= row.under.bound:
            row.under = None
        if row.over is None and row.under is None:
            row.terms = {}


def negated(terms: list[tuple[int, int]]) -> list[tuple[int, int]]:
    return [(variable, -coefficient) for variable, coefficient in terms]

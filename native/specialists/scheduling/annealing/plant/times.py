"""Rewrites sums over the activities' own times and the variables that their options decide."""

from typing import Final, final

from librt.vecs import append

from unanim.native.kernel.literals import NONE
from unanim.native.problem import AT_MOST, EQUAL, Linear
from unanim.native.rows.resources import Reservoir
from unanim.native.specialists.scheduling.reading.activities import POINTS
from unanim.native.specialists.scheduling.reading.tasks import Tasks

MAX_TERMS: Final = 8
MAX_LAG: Final = 1 << 38


@final
class Form:
    def __init__(self, constant: int) -> None:
        self.constant = constant
        self.terms: dict[int, int] = {}

    def add(self, variable: int, coefficient: int) -> None:
        total = self.terms.pop(variable, 0) + coefficient
        if total != 0:
            self.terms[variable] = total


@final
class Side:
    """What one activity adds to a sum: some of its times, and a number for each option."""

    def __init__(self, activity: int, options: int) -> None:
        self.activity = activity
        self.points: dict[int, int] = {}
        """The coefficient of each."""
        self.offsets = [0] * options

    def slot(self, coefficient: int) -> int:
        """That of its one time, if it has just one and with this coefficient; or else `NONE`."""
        for point in self.points:
            if len(self.points) == 1 and self.points[point] == coefficient:
                return POINTS * self.activity + point
        return NONE


@final
class Times:
    def __init__(self, tasks: Tasks) -> None:
        self.tasks = tasks
        self.problem = tasks.problem
        self.slots = tasks.plant.slots
        self.owners = dict(tasks.owners)
        """Also the sizes that nothing defines, to which each option gives its least value."""
        self.forms: dict[int, Form] = {}
        """For each variable that an equation defines, such as the end of a task."""
        self.definitions: dict[int, Linear] = {}
        """Each comes after those that it builds on."""
        self._rows: dict[int, list[Linear]] = {}
        """The short unguarded rows of each variable that is not known at first."""
        self._waiting: list[Linear] = []

    def is_known(self, variable: int) -> bool:
        tasks = self.tasks
        return (
            variable in self.slots
            or variable in self.forms
            or variable in self.owners
            or variable in tasks.plant.setups
            or self.problem.is_fixed(variable)
        )

    def resolve(self) -> None:
        """A size that nothing defines is least. A time that a start waits for is a milestone."""
        tasks = self.tasks
        rows = [row for row in self.problem.index.plain() if len(row.variables) <= MAX_TERMS]
        for row in rows:
            for variable in row.variables:
                if not self.is_known(variable):
                    self._rows.setdefault(variable, []).append(row)
        self._waiting = rows[:]
        self._follow(False)
        for activity in range(len(tasks.sizes)):
            for size in tasks.sizes[activity]:
                if not self.is_known(size):
                    self.owners[size] = [activity]
                    self._waiting += self._rows.get(size, [])
                    self._follow(False)
        for stock in self.problem.index.rows_of(Reservoir):
            for time in stock.times:
                if not self.is_known(time):
                    tasks.add_milestone(time)
        self._waiting = rows[:]
        self._follow(True)
        self._note_values()

    def _note_values(self) -> None:
        for variable, owners in self.owners.items():
            for owner in owners:
                for option in self.tasks.plant.activities[owner].options:
                    value = option.case.lower(variable)
                    option.values = append(append(option.values, variable), value)
                    if len(owners) > 1:
                        option.shared = append(append(option.shared, variable), value)

    def _follow(self, finds_milestones: bool) -> None:
        while self._waiting:
            row = self._waiting.pop()
            self.tasks.settings.pace(len(row.variables))
            unknown = [(each, weight) for each, weight in row.terms() if not self.is_known(each)]
            if len(unknown) != 1 or abs(unknown[0][1]) != 1:
                continue
            variable, weight = unknown[0]
            others = [(each, -weight * factor) for each, factor in row.terms() if each != variable]
            form = self.form_of(others, weight * row.bound)
            if form is None or len(form.terms) > MAX_TERMS:
                continue
            signs = [factor for each, factor in form.terms.items() if each in self.slots]
            if row.relation == EQUAL and signs:
                self.forms[variable] = form
                self.definitions[variable] = row
            elif finds_milestones and row.relation == AT_MOST and weight == 1 and signs == [1]:
                self.tasks.add_milestone(variable)
            else:
                continue
            self._waiting += self._rows[variable]

    def form_of(self, terms: list[tuple[int, int]], constant: int) -> Form | None:
        """None if some variable is not known."""
        form = Form(constant)
        for variable, coefficient in terms:
            known = self.forms.get(variable)
            if known is not None:
                form.constant += coefficient * known.constant
                for inner, factor in known.terms.items():
                    form.add(inner, coefficient * factor)
            elif variable not in self.slots and self.problem.is_fixed(variable):
                form.constant += coefficient * self.problem.lower[variable]
            elif self.is_known(variable):
                form.add(variable, coefficient)
            else:
                return None
        return form

    def sides_of(self, form: Form) -> list[Side] | None:
        """The first has the constant too. None if a number is too large, or a set-up is in it."""
        sides: dict[int, Side] = {}
        for variable, coefficient in form.terms.items():
            if variable in self.slots:
                points = self._side(sides, self.slots[variable] // POINTS).points
                point = self.slots[variable] % POINTS
                points[point] = points.get(point, 0) + coefficient
        for variable, coefficient in form.terms.items():
            if variable not in self.slots:
                owners = self.owners.get(variable)
                if owners is None:
                    return None
                side = self._side(
                    sides, next((each for each in owners if each in sides), owners[0])
                )
                for option in self.tasks.plant.activities[side.activity].options:
                    side.offsets[option.place] += coefficient * option.case.lower(variable)
        found = list(sides.values())
        if found:
            found[0].offsets = [offset + form.constant for offset in found[0].offsets]
        for side in found:
            if max(max(side.offsets), -min(side.offsets)) > MAX_LAG:
                return None
        return found

    def time_of(self, variables: list[int]) -> list[Side] | None:
        """The sides of their sum."""
        form = self.form_of([(variable, 1) for variable in variables], 0)
        return None if form is None else self.sides_of(form)

    def _side(self, sides: dict[int, Side], activity: int) -> Side:
        if activity not in sides:
            sides[activity] = Side(activity, len(self.tasks.plant.activities[activity].options))
        return sides[activity]

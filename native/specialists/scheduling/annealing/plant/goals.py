"""Reads the objective, as far as it can, as a weighted sum of the latest of some times."""

from typing import Final, final

from unanim.native.kernel.literals import NONE
from unanim.native.problem import EQUAL
from unanim.native.rows.functions import Maximum
from unanim.native.specialists.scheduling.annealing.plant.times import MAX_LAG, Times
from unanim.native.specialists.scheduling.reading.activities import Goal

MAX_DEPTH: Final = 4


@final
class GoalReader:
    def __init__(self, times: Times) -> None:
        self.times = times
        self.problem = problem = times.problem
        self.below: dict[int, list[tuple[list[tuple[int, int]], int]]] = {}
        """For a variable, sums that it is no less than, each as terms and a constant."""
        for maximum in problem.index.rows_of(Maximum):
            sums = self.below.setdefault(maximum.result, [])
            for variable, offset in zip(maximum.variables, maximum.offsets, strict=True):
                sums.append(([(variable, 1)], offset))
        for row in problem.index.plain():
            for variable, weight in row.terms() if len(row.variables) <= 3 else []:
                bounds_it = weight == -1 or (weight == 1 and row.relation == EQUAL)
                if bounds_it and not times.is_known(variable):
                    terms = [term for term in row.terms(-weight) if term[0] != variable]
                    self.below.setdefault(variable, []).append((terms, weight * row.bound))

    def read(self) -> None:
        problem = self.problem
        for variable, weight in (problem.costs or problem.objective).items():
            goal = Goal(float(weight), max(-MAX_LAG, min(problem.lower[variable], MAX_LAG)))
            if weight > 0:
                self._follow(goal, [(variable, 1)], 0, [])
            if goal.ends:
                self.times.tasks.plant.goals.append(goal)

    def _follow(
        self, goal: Goal, terms: list[tuple[int, int]], constant: int, path: list[int]
    ) -> None:
        times = self.times
        times.tasks.settings.pace(16)
        form = times.form_of(terms, constant)
        if form is not None:
            sides = times.sides_of(form) or []
            if len(sides) == 1 and sides[0].slot(1) != NONE:
                goal.ends.append((sides[0].slot(1), sides[0].offsets))
        elif len(terms) == 1 and terms[0][1] == 1 and len(path) < MAX_DEPTH:
            variable = terms[0][0]
            for inner, offset in [] if variable in path else self.below.get(variable, []):
                self._follow(goal, inner, constant + offset, [*path, variable])

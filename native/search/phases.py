"""The value that conflict-driven search prefers for each variable."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.domains import Domains
from unanim.native.kernel.literals import TRUE, at_least, at_most, value_of, variable_of
from unanim.native.kernel.trail import ENTRY
from unanim.native.loading.builder import Builder, engine_variable
from unanim.native.support.buffers import filled, padded

UNKNOWN: Final = -(1 << 62)
SERIES: Final = 16


@final
class Phases:
    """Last values (Pipatsrisawat and Darwiche 2007). Each run starts from those of the best
    solution (Demirović, Chu and Stuckey 2018). Until there is one, every second series of runs
    keeps to the longest branch without a conflict (Biere and Fleury 2020).

    Ruling out one value of many propagates little. So once a hint or a solution has guided a whole
    series in vain, every second series is *bold*: it sets each flag that it branches on.
    """

    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self.domains: Domains = builder.domains
        self.values = filled(len(builder.domains.roles), UNKNOWN)
        """Indexed by `variable >> 1`."""
        self.best = filled(0, UNKNOWN)
        """The values for the best solution, if there is one."""
        self.is_saving = True
        self.longest_branch: i64 = 0
        self.is_bold = False
        self.runs_since_solution: i64 = 0
        self.prefer_low_costs()

    def prefer_low_costs(self) -> None:
        """After `follow`, this keeps the next solution from being barely better (Nadel 2019)."""
        problem = self.builder.problem
        for variable, coefficient in (problem.costs | problem.objective).items():
            index = engine_variable(variable) >> 1
            self.values[index] = (problem.lower if coefficient > 0 else problem.upper)[variable]
            if len(self.best) > 0:
                self.best[index] = self.values[index]

    def prefer(self, hint: dict[int, int]) -> None:
        problem = self.builder.problem
        for variable, value in hint.items():
            if problem.lower[variable] <= value <= problem.upper[variable]:
                self.values[engine_variable(variable) >> 1] = value

    def grow(self) -> None:
        self.values = padded(self.values, len(self.domains.roles), UNKNOWN)

    def start_run(self, number: i64) -> None:
        best = self.best
        is_even = (number // SERIES) & 1 == 0
        self.is_saving = len(best) > 0 or is_even
        self.runs_since_solution += 1
        self.is_bold = is_even and self.runs_since_solution > SERIES
        if number % SERIES == 0:
            self.longest_branch = 0
        for index in range(len(best)):
            self.values[index] = best[index]
        self.domains.work += len(best) >> 1

    def note_conflict(self) -> None:
        if len(self.best) == 0:
            end = self.domains.end_of_level(self.domains.level - 1)
            if end > self.longest_branch:
                self.longest_branch = end
                self._save(0, end)

    def note_backjump(self, level: i64) -> None:
        if self.is_saving:
            self._save(self.domains.end_of_level(level), self.domains.end)

    def _save(self, first: i64, end: i64) -> None:
        domains = self.domains
        for entry in range(first, end, ENTRY):
            variable = domains.variable_at(entry)
            if domains.is_fixed(variable):
                self.values[variable >> 1] = domains.lower(variable & -2)

    def follow(self, solution: list[int]) -> None:
        """Keep to these values until the next run."""
        self.is_saving = self.is_bold = False
        self.runs_since_solution = 0
        for variable in range(len(solution)):
            self.values[engine_variable(variable) >> 1] = solution[variable]
        # The engine's own Booleans guard differences, which the solution satisfies or not.
        differences = self.builder.engine.differences
        self.domains.work += len(differences.sources)
        first_own = engine_variable(len(solution))
        for edge in range(0, len(differences.sources), 2):
            guard = differences.guards[edge]
            source = differences.sources[edge]
            target = differences.target(edge)
            if guard == TRUE or variable_of(guard) < first_own or max(source, target) >= first_own:
                continue
            if self._signed_value(source) + differences.weights[edge] <= self._signed_value(target):
                value = value_of(guard)
                self.values[variable_of(guard) >> 1] = -value if variable_of(guard) & 1 else value
        self.best = self.values[:]

    def _signed_value(self, variable: i64) -> i64:
        return -self.values[variable >> 1] if variable & 1 else self.values[variable >> 1]

    def is_known(self, variable: i64) -> bool:
        return self.values[variable >> 1] != UNKNOWN

    def decision(self, variable: i64, pivot: i64) -> i64:
        """A literal that takes a free variable toward its phase, splitting at `pivot` if it can."""
        domains = self.domains
        index = variable >> 1
        if domains.is_flag(variable):
            phase = self.values[domains.partners[index] >> 1]
            is_taken = self.is_bold or phase == domains.origins[index] or phase == UNKNOWN
            return at_least(variable, 1) if is_taken else at_most(variable, 0)
        phase = self.values[index]
        lower = domains.lower(variable)
        upper = domains.upper(variable)
        if lower < pivot <= upper:
            return at_least(variable, pivot) if phase >= pivot else at_most(variable, pivot - 1)
        if phase <= lower:
            return at_most(variable, lower)
        if phase >= upper:
            return at_least(variable, upper)
        if domains.is_tracked(variable) and domains.contains(variable, phase):
            return domains.equals(variable, phase)
        return at_most(variable, phase)

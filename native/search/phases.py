"""The value that conflict-driven search prefers for each variable."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.domains import Domains
from unanim.native.kernel.literals import TRUE, at_least, at_most, value_of, variable_of
from unanim.native.loading.builder import Builder, engine_variable
from unanim.native.support.buffers import filled

UNKNOWN: Final = -(1 << 62)


@final
class Phases:
    """Last values (Pipatsrisawat and Darwiche 2007) until there is a solution; then its values
    (Demirović, Chu and Stuckey 2018).
    """

    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self.domains: Domains = builder.domains
        self.values = filled(len(builder.domains.roles), UNKNOWN)
        """Indexed by `variable >> 1`."""
        self.follows_solution = False
        for variable, coefficient in (builder.problem.costs | builder.problem.objective).items():
            bounds = builder.problem.lower if coefficient > 0 else builder.problem.upper
            self.values[engine_variable(variable) >> 1] = bounds[variable]

    def prefer(self, hint: dict[int, int]) -> None:
        problem = self.builder.problem
        for variable, value in hint.items():
            if problem.lower[variable] <= value <= problem.upper[variable]:
                self.values[engine_variable(variable) >> 1] = value

    def save(self, variable: i64) -> None:
        if self.domains.is_fixed(variable):
            self.values[variable >> 1] = self.domains.lower(variable & -2)

    def follow(self, solution: list[int]) -> None:
        self.follows_solution = True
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
            is_taken = phase == domains.origins[index] or phase == UNKNOWN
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

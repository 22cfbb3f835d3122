"""Core-guided search: OLL (Andres et al. 2012) for integer terms, with stratification, hardening
and delayed sums (Gange, Berg, Demirović and Stuckey 2020).
"""

from collections.abc import Iterator
from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.literals import (
    MAX_LITERAL_VALUE,
    TRUE,
    at_most,
    negation,
    value_of,
    variable_of,
)
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.loading.builder import engine_variable
from unanim.native.loading.load import load
from unanim.native.search.base import EXHAUSTED, SOLUTION, UNFINISHED
from unanim.native.search.conflict_driven import REFUTED, ConflictDriven
from unanim.native.workers.incumbent import Incumbent

STEP: Final = 1 << 15
"""The work between two chances to give up the turn."""
UNLIMITED: Final = 1 << 62
SHRINKING_FAILURES: Final = 20
LONGEST_SHRUNK: Final = 64
EXHAUSTING_FAILURES: Final = 100


@final
class Term:
    """Costs `weight` for each unit by which a signed variable exceeds `base`."""

    def __init__(self, variable: i64, weight: int, base: i64) -> None:
        self.variable = variable
        self.weight = weight
        self.base = base
        self.is_delayed = False
        """Whether it sits out until the other terms have no core left."""


@final
class CoreGuided:
    """The objective is never below `bound` plus the costs of the terms.

    Search assumes that no term costs anything. A core shows that one of its terms must, so they
    give up some weight to a new term for their sum, which starts above zero.
    """

    def __init__(self, incumbent: Incumbent, costs: dict[int, int], constant: int) -> None:
        problem = incumbent.problem.with_bounds(incumbent.problem.lower, incumbent.problem.upper)
        # A propagated objective would make every core depend on all of the terms.
        problem.objective = {}
        problem.advice = []
        problem.costs = costs
        self.incumbent = incumbent
        self.search = ConflictDriven(load(problem, incumbent.settings, True), incumbent.statistics)
        self.domains = self.search.domains
        self.bound = constant
        self.terms: dict[int, Term] = {}
        """By signed variable."""
        for variable, cost in costs.items():
            signed = engine_variable(variable) if cost > 0 else engine_variable(variable) ^ 1
            term = self.terms[signed] = Term(signed, abs(cost), self.domains.lower(signed))
            self.bound += term.weight * int(term.base)
        self.outcome: i64 = UNFINISHED
        self.core: list[int] = []
        self.improvements = 0

    def steps(self) -> Iterator[None]:
        """Pauses after every `STEP` or so of work, and ends when no core is left."""
        least_weight = self._next_stratum()
        while self._settle():
            assumed = [
                int(at_most(term.variable, term.base))
                for term in self.terms.values()
                if term.weight >= least_weight and not term.is_delayed
            ]
            yield from self._solve(assumed, UNLIMITED)
            if self.outcome == REFUTED:
                yield from self._shrink()
                yield from self._exhaust(self._relax())
            elif not self._release():
                if least_weight == 1 and self.outcome == SOLUTION:
                    return
                least_weight = self._next_stratum(least_weight)
        self.incumbent.prove()

    def _next_stratum(self, least_weight: int | None = None) -> int:
        """Weights down to half of the next one join together."""
        weights = [term.weight for term in self.terms.values()]
        lighter = [weight for weight in weights if least_weight is None or weight < least_weight]
        return max(lighter) // 2 + 1 if lighter else 1

    def _release(self) -> bool:
        delayed = [term for term in self.terms.values() if term.is_delayed]
        for term in delayed:
            term.is_delayed = False
        return len(delayed) > 0

    def _settle(self) -> bool:
        """Count what the root knows, and forbid what costs too much; False once all is proven."""
        search = self.search
        domains = self.domains
        search.assume([])
        if search.is_exhausted or not search.builder.feasible:
            return False
        domains.work += 30 * len(self.terms)
        for term in self.terms.values():
            self.bound += term.weight * int(domains.lower(term.variable) - term.base)
            term.base = domains.lower(term.variable)
        self.incumbent.raise_bound(self.bound)
        if self.incumbent.is_proven():
            return False
        gap = self.incumbent.objective - 1 - self.bound
        for term in list(self.terms.values()):
            highest = int(term.base) + gap // term.weight
            if highest < domains.upper(term.variable) and not domains.set_upper(
                term.variable, highest, NO_REASON
            ):
                return False
            if domains.upper(term.variable) == term.base:
                del self.terms[term.variable]
        return True

    def _solve(self, assumed: list[int], failures: int) -> Iterator[None]:
        """Leaves the result in `outcome`, which is `UNFINISHED` after so many failures."""
        search = self.search
        incumbent = self.incumbent
        search.assume(assumed)
        if incumbent.solution is not None and self.improvements < incumbent.improvements:
            self.improvements = incumbent.improvements
            search.phases.follow(incumbent.solution)
        while True:
            before = search.statistics.failures
            self.outcome = search.run(STEP)
            failures -= search.statistics.failures - before
            if self.outcome == SOLUTION:
                incumbent.accept(search.solution(len(incumbent.problem.lower)))
            yield None
            if self.outcome != UNFINISHED or failures <= 0:
                return

    def _shrink(self) -> Iterator[None]:
        """Assume the core alone, the other way round; then try it without each literal."""
        core = self.search.core
        while len(core) > 2:
            yield from self._solve(core, SHRINKING_FAILURES)
            if self.outcome != REFUTED or len(self.search.core) == len(core):
                break
            core = self.search.core
        untried = list(core) if len(core) <= LONGEST_SHRUNK else []
        while untried and len(core) > 1 and self.outcome != EXHAUSTED:
            spared = variable_of(untried.pop())
            rest = [literal for literal in core if variable_of(literal) != spared]
            if len(rest) < len(core):
                yield from self._solve(rest, SHRINKING_FAILURES)
                if self.outcome == REFUTED:
                    core = self.search.core
        self.core = core

    def _relax(self) -> Term | None:
        """Learn the core, and give the term whose base it raises."""
        search = self.search
        builder = search.builder
        domains = self.domains
        search.assume([])
        builder.add_clause([negation(literal) for literal in self.core])
        members = [self.terms[variable_of(literal) ^ 1] for literal in self.core]
        if len(members) == 1:
            return members[0]
        weight = min([member.weight for member in members])
        least = min(
            [
                int(1 - value_of(self.core[place]) - members[place].base)
                for place in range(len(members))
            ]
        )
        most = sum([int(domains.upper(member.variable) - member.base) for member in members])
        most = min(most, (self.incumbent.objective - 1 - self.bound) // weight)
        if most < least:
            builder.require(False)
            return None
        total = search.new_variable(least, most)
        variables: list[int] = [member.variable for member in members]
        bases = sum([int(member.base) for member in members])
        builder.add_sum_at_most(TRUE, [*variables, total ^ 1], [1] * (len(members) + 1), bases)
        for member in members:
            member.weight -= weight
            if member.weight == 0:
                del self.terms[member.variable]
        term = self.terms[total] = Term(total, weight, 0)
        term.is_delayed = True
        return term

    def _exhaust(self, term: Term | None) -> Iterator[None]:
        """Raise one term's lower bound, by growing strides, while that is easy."""
        search = self.search
        domains = self.domains
        stride = 1
        while term is not None and stride > 0 and search.builder.feasible:
            search.assume([])
            goal = int(domains.lower(term.variable)) + stride - 1
            if search.is_exhausted or (goal >= domains.upper(term.variable) and stride == 1):
                return
            self.outcome = UNFINISHED
            if goal < domains.upper(term.variable):
                yield from self._solve([at_most(term.variable, goal)], EXHAUSTING_FAILURES)
            stride = 2 * stride if self.outcome == REFUTED else stride // 4


def fits_sums(incumbent: Incumbent, costs: dict[int, int]) -> bool:
    """Whether the variable for any sum of terms can be written in literals."""
    problem = incumbent.problem
    least, greatest = problem.sum_range(list(costs), list(costs.values()))
    return greatest - least <= MAX_LITERAL_VALUE

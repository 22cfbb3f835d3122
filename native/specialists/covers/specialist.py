"""Branches on an exact cover as Knuth's Algorithm X does: within the group with fewest options.

Taken one by one, all Booleans look alike to first-fail, and setting one false prunes nothing.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.domains import Domains
from unanim.native.kernel.literals import NONE
from unanim.native.loading.builder import Builder
from unanim.native.problem import EQUAL, Linear, Problem
from unanim.native.search.branching import Brancher
from unanim.native.settings import Settings
from unanim.native.specialists.covers.choices import is_choice
from unanim.native.support.randomness import Random
from unanim.native.workers.incumbent import Incumbent
from unanim.native.workers.roles import EXACT
from unanim.native.workers.worker import Specialist

MOST_SCANNED: Final = 1 << 16
"""One choice compares only as many open groups as have about this many members."""


@final
class FewestOptions(Brancher):
    """Sets a random open member of that group true."""

    def __init__(self, domains: Domains, groups: vec[vec[i64]], random: Random) -> None:
        super().__init__(domains)
        self.groups = groups
        self.random = random
        self.first_open_cell = domains.new_cell(0)

    def choose(self) -> bool:
        domains = self.domains
        groups = self.groups
        best: i64 = NONE
        fewest: i64 = 1 << 62
        scanned: i64 = 0
        number = domains.cells[self.first_open_cell]
        while number < len(groups) and fewest > 2 and (best == NONE or scanned < MOST_SCANNED):
            count = domains.count_free(groups[number])
            scanned += len(groups[number])
            if 0 < count < fewest:
                if best == NONE:
                    domains.set_cell(self.first_open_cell, number)
                best = number
                fewest = count
            number += 1
        domains.work += scanned >> 1
        if best == NONE:
            return False
        rank = self.random.below(fewest)
        for member in groups[best]:
            if not domains.is_fixed(member):
                if rank == 0:
                    return self.propose_at_least(member, 1)
                rank -= 1
        return False


@final
class ExactCover(Specialist):
    """It takes no turns of its own."""

    def __init__(self, groups: list[Linear]) -> None:
        super().__init__("exact cover", EXACT, 0)
        self.is_retired = True
        self.groups = groups

    def covered_rows(self) -> list[object]:
        return [*self.groups]

    def needs_all_solutions(self) -> bool:
        return False

    def strengthen(self, builder: Builder, incumbent: Incumbent) -> None:
        groups = vec[vec[i64]]([builder.variables(group.variables) for group in self.groups])
        builder.branchers.append(FewestOptions(builder.domains, groups, builder.random))


def find_exact_cover(problem: Problem, settings: Settings) -> list[Specialist]:
    """It suits a problem without an objective, most of whose variables are in such groups."""
    if problem.objective or not problem.linears:
        return []
    groups = [row for row in problem.index.plain() if is_choice(problem, row, EQUAL)]
    covered = {each for group in groups for each in group.variables if each < problem.declared}
    return [ExactCover(groups)] if 2 * len(covered) > problem.declared else []

"""How much work the linear relaxation may take from a search."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.domains import Domains

INCOME_SHIFT: Final = 4
"""A relaxation that achieves nothing still gets a sixteenth of the work of the rest."""
RUNS_PER_PRUNING: Final = 8
UNHELPFUL_SURCHARGE: Final = 8
"""Until a run has achieved something, each costs this many times more."""


@final
class Allowance:
    """An account of counted work. Pruning earns more runs; raising the bound pays for its own."""

    def __init__(self, domains: Domains, credit: i64) -> None:
        self.domains = domains
        self.limit = credit
        self.credit = credit
        self.seen = domains.work
        self.usual_cost: i64 = 0
        self.has_finished = False
        self.has_helped = False

    def is_useful(self) -> bool:
        """False while solved relaxations have shown nothing that propagation did not know."""
        return self.has_helped or not self.has_finished

    def begin_run(self) -> bool:
        """Whether a run is affordable now."""
        income = (self.domains.work - self.seen) >> INCOME_SHIFT
        self.seen += income << INCOME_SHIFT
        self.credit = min(self.credit + income, self.limit)
        return self.credit > 0

    def end_run(self, is_finished: bool, has_pruned: bool, has_raised: bool) -> None:
        cost = self.domains.work - self.seen
        self.charge(cost)
        self.usual_cost += (cost - self.usual_cost) >> 3
        self.has_helped = self.has_helped or has_pruned or has_raised
        if not is_finished:
            return
        self.has_finished = True
        if has_pruned:
            self.credit += cost + RUNS_PER_PRUNING * self.usual_cost
        elif has_raised:
            self.credit += cost
        elif not self.has_helped:
            self.credit -= UNHELPFUL_SURCHARGE * cost

    def charge(self, work: i64) -> None:
        self.credit -= work
        self.seen += work

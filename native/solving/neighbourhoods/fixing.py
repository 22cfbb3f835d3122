"""Confines a search to the surroundings of a solution."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.kernel.engine import CONSISTENT, PAUSED
from unanim.native.kernel.literals import TRUE
from unanim.native.kernel.randomness import Random
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.loading.builder import Builder, engine_variable
from unanim.native.solving.incumbent import SLICE
from unanim.native.solving.neighbourhoods.orders import Orders
from unanim.native.solving.neighbourhoods.sequences import kept_precedences, resources_of

MAX_REFUSALS: Final = 20
"""After so many values that cannot be kept, the rest stay free."""
MAX_KICKS: Final = 4


@final
class Fixing:
    """Values are kept one at a time under propagation and the objective's limit, so that variables
    which others determine, such as totals, are not pinned to their old values.
    """

    def __init__(self, builder: Builder, random: Random) -> None:
        self.builder = builder
        self.domains = builder.domains
        self.random = random
        self.resources = resources_of(builder.problem)
        self.starts = {start for resource in self.resources for start in resource["starts"]}

    def keep(self, orders: Orders, size: i64, solution: list[int], limit: i64) -> bool:
        """Free the first `size` of the order; False if propagation alone leaves nothing."""
        builder = self.builder
        domains = self.domains
        if not self.settle():
            return False
        builder.engine.begin_excursion()
        if not (domains.set_upper(builder.objective, limit, NO_REASON) and self.settle()):
            return False
        order = orders.order
        has_starts = len(self.starts) > 0
        refusals: i64 = 0
        domains.work += 2 * len(order)
        for place in range(size, len(order)):
            variable = order[place]
            is_start = has_starts and variable in self.starts
            if not is_start and not self._try(engine_variable(variable), solution[variable]):
                refusals += 1
                if refusals == MAX_REFUSALS:
                    break
        return not has_starts or self._keep_sequences(orders, size, solution)

    def kick(self, orders: Orders, size: i64, solution: list[int]) -> bool:
        """Give a freed variable another value at random; False if none takes one."""
        domains = self.domains
        kicks: i64 = 0
        for place in range(size):
            variable = engine_variable(orders.order[place])
            if domains.is_fixed(variable):
                continue
            lower = domains.lower(variable)
            upper = domains.upper(variable)
            value = domains.value_from(variable, lower + self.random.below(upper - lower + 1))
            if value == solution[orders.order[place]]:
                value = upper if value == lower else lower
            if self._try(variable, value):
                return True
            kicks += 1
            if kicks == MAX_KICKS:
                break
        return False

    def _keep_sequences(self, orders: Orders, size: i64, solution: list[int]) -> bool:
        kept = {start for start in self.starts if orders.places[start] >= size}
        differences = self.builder.engine.differences
        for resource in self.resources:
            self.domains.work += 200 * len(resource["starts"])
            for before, delay, after in kept_precedences(resource, solution, kept):
                source = engine_variable(before)
                if not differences.add(TRUE, source, delay, engine_variable(after)):
                    return False
        return self.settle()

    def _try(self, variable: i64, value: i64) -> bool:
        """False if the attempt failed and was taken back."""
        domains = self.domains
        if domains.is_fixed(variable) or not domains.contains(variable, value):
            return True
        domains.work += 20
        domains.open_level()
        if domains.fix(variable, value, NO_REASON) and self.settle():
            return True
        self.builder.engine.backtrack(domains.level - 1)
        return False

    def settle(self) -> bool:
        engine = self.builder.engine
        state = engine.propagate()
        while state == PAUSED:
            self.builder.settings.checkpoint()
            engine.pause_at = self.domains.work + SLICE
            state = engine.propagate()
        return state == CONSISTENT

"""Confines a search to the surroundings of a solution."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.engine import CONSISTENT, PAUSED
from unanim.native.kernel.literals import NONE, TRUE
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.loading.builder import Builder, engine_variable
from unanim.native.settings import SLICE
from unanim.native.solving.neighbourhoods.orders import Orders
from unanim.native.solving.neighbourhoods.sequences import TaskSet
from unanim.native.support.buffers import integers
from unanim.native.support.randomness import Random

MAX_REFUSALS: Final = 20
"""After so many values that cannot be kept, the rest stay free."""
MAX_KICKS: Final = 4


def _signed_value(variable: i64, solution: list[int]) -> i64:
    value: i64 = solution[(variable >> 1) - 1]
    return -value if variable & 1 else value


@final
class Fixing:
    """Values are kept one at a time under propagation and the objective's limit, so that variables
    which others determine, such as totals, are not pinned to their old values.
    """

    def __init__(self, builder: Builder, random: Random) -> None:
        self.builder = builder
        self.domains = builder.domains
        self.random = random
        self.terms = vec[i64]()
        """Signed so that less is better."""
        self.weights = vec[float]()
        for variable, cost in builder.problem.costs.items():
            if variable not in builder.dropped:
                self.terms = append(self.terms, engine_variable(variable) ^ int(cost < 0))
                self.weights = append(self.weights, float(abs(cost)))
        tasks = self.tasks = TaskSet(builder.problem)
        self.is_start = vec[bool]([v in tasks.choices for v in range(len(builder.problem.lower))])

    def keep(self, orders: Orders, size: i64, solution: list[int], limit: i64) -> bool:
        """Free the first `size` of the order; False if propagation alone leaves nothing."""
        builder = self.builder
        domains = self.domains
        if not self.settle():
            return False
        builder.engine.begin_excursion()
        if not (domains.set_upper(builder.objective, limit, NO_REASON) and self.settle()):
            return False
        if orders.tasks is None:
            self._keep_values(orders.order, size, solution)
        else:
            kept = [each for start in orders.order[size:] for each in self.tasks.choices[start]]
            self._keep_values(integers(kept), 0, solution)
        return len(self.tasks.choices) == 0 or self._keep_sequences(orders, size, solution)

    def _keep_values(self, order: vec[i64], first: i64, solution: list[int]) -> None:
        """In batches, which give what single steps would, but wake each propagator only once."""
        domains = self.domains
        refusals: i64 = 0
        batch = len(order) >> 2
        while first < len(order) and refusals < MAX_REFUSALS:
            end = min(first + max(batch, 1), len(order))
            domains.work += 20 + 4 * (end - first)
            domains.open_level()
            for place in range(first, end):
                variable = order[place]
                value: i64 = solution[variable]
                if not self.is_start[variable] and domains.contains(
                    engine_variable(variable), value
                ):
                    domains.fix(engine_variable(variable), value, NO_REASON)
            if self.settle():
                first = end
                batch = min(batch + (batch >> 2) + 1, (len(order) - first + 1) >> 1)
                continue
            self.builder.engine.backtrack(domains.level - 1)
            if end == first + 1:
                first = end
                refusals += 1
            batch >>= 2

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

    def aim(self, solution: list[int]) -> bool:
        """Demand that one term of the objective improves; False if none is found that can."""
        domains = self.domains
        terms = self.terms
        domains.work += 4 * len(terms)
        for _attempt in range(MAX_KICKS):
            target: i64 = NONE
            total = 0.0
            for place in range(len(terms)):
                room = _signed_value(terms[place], solution) - domains.lower(terms[place])
                if room > 0 and not domains.is_fixed(terms[place]):
                    weight = self.weights[place] * float(room)
                    total += weight
                    if self.random.fraction() * total <= weight:
                        target = terms[place]
            if target == NONE:
                return False
            domains.open_level()
            ceiling = _signed_value(target, solution) - 1
            if domains.set_upper(target, ceiling, NO_REASON) and self.settle():
                return True
            self.builder.engine.backtrack(domains.level - 1)
        return False

    def _keep_sequences(self, orders: Orders, size: i64, solution: list[int]) -> bool:
        kept = {start for start in self.tasks.choices if orders.places[start] >= size}
        differences = self.builder.engine.differences
        for resource in self.tasks.resources:
            self.domains.work += 200 * len(resource.starts)
            for before, delay, after in self.tasks.precedences(resource, solution, kept):
                source = engine_variable(before)
                if not differences.add(TRUE, source, delay, engine_variable(after)):
                    return False
        return self.settle()

    def _try(self, variable: i64, value: i64) -> bool:
        """False if the attempt failed and was taken back."""
        domains = self.domains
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

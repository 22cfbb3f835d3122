"""Two permutations that undo each other."""

from typing import final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.engine import Engine
from unanim.native.kernel.losses import Losses
from unanim.native.kernel.premises import Premises
from unanim.native.kernel.propagator import CHEAP, Propagator
from unanim.native.loading.builder import Builder, check_pairs
from unanim.native.propagators.distinct.all_different import MAX_FLOW_PAIRS, SMALL_GROUP
from unanim.native.propagators.distinct.value_flow import ValueFlow
from unanim.native.support.buffers import filled


@final
class Inverse(Propagator):
    """`forward[i] = j` exactly when `backward[j] = i`; `variables` are both lists in a row.

    As strong as those equivalences, in constant time for each lost value.
    """

    def __init__(self, engine: Engine, variables: vec[i64]) -> None:
        super().__init__(engine.domains, CHEAP, 4)
        self.variables = variables
        self.size: i64 = len(variables) >> 1
        self.losses = Losses(engine)
        engine.add(self)
        for variable in variables:
            self.losses.watch(engine, self, variable, 0, self.size - 1)

    def notify(self, tag: i64, gain: i64) -> bool:
        return self.losses.note(tag)

    def cancel(self) -> None:
        self.losses.cancel()

    def propagate(self) -> bool:
        domains = self.domains
        variables = self.variables
        size = self.size
        losses = self.losses
        while losses.waiting.size > 0:
            member = losses.take()
            index = member % size
            other_side = size - member + index
            variable = variables[member]
            if domains.is_fixed(variable):
                partner = variables[other_side + domains.lower(variable)]
                if not domains.fix(partner, index, domains.fixing_reason(variable)):
                    return False
            for place in range(losses.values.size):
                value = losses.values.items[place]
                reason = self.lazy_reason(member * size + value)
                if not domains.remove(variables[other_side + value], index, reason):
                    return False
        return True

    def explain(self, premises: Premises, detail: i64, value: i64, entry: i64) -> None:
        premises.add_lacks(self.variables[detail // self.size], detail % self.size)


def post_inverse(builder: Builder, forward: list[int], backward: list[int]) -> None:
    check_pairs("inverse", 2 * len(forward), len(forward))
    variables = builder.variables(forward + backward)
    for variable in variables:
        builder.domains.track(variable)
    Inverse(builder.engine, variables)
    size = len(forward)
    if size > 3 and size * size <= MAX_FLOW_PAIRS:
        flow = ValueFlow(builder.domains, variables[:size], filled(size, 0), 0, size)
        builder.add_filter(flow, size > SMALL_GROUP)

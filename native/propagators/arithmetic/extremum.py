"""Maximum, minimum and absolute value."""

from typing import final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.engine import Engine
from unanim.native.kernel.literals import NONE, TRUE
from unanim.native.kernel.premises import Premises
from unanim.native.kernel.propagator import LINEAR, Propagator
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.loading.builder import Builder
from unanim.native.support.buffers import integers


@final
class ReachesMaximum(Propagator):
    """Some `variable + offset` is at least `result`; differences keep all of them at most that.

    Together they are bounds-consistent. Linear time.
    """

    def __init__(self, engine: Engine, variables: vec[i64], offsets: vec[i64], result: i64) -> None:
        super().__init__(engine.domains, LINEAR, 4 + len(variables))
        self.variables = variables
        self.offsets = offsets
        self.result = result
        engine.add(self)
        engine.watch_lower(result, self)
        for variable in variables:
            engine.watch_lower(variable ^ 1, self)

    def propagate(self) -> bool:
        domains = self.domains
        size = len(self.variables)
        needed = domains.lower(self.result)
        highest = needed - 1
        candidates: i64 = 0
        candidate: i64 = NONE
        for place in range(size):
            upper = domains.upper(self.variables[place]) + self.offsets[place]
            if upper >= needed:
                highest = max(highest, upper)
                candidates += 1
                candidate = place
        if not domains.set_upper(self.result, highest, self.lazy_reason(size)):
            return False
        return candidates > 1 or domains.set_lower(
            self.variables[candidate], needed - self.offsets[candidate], self.lazy_reason(candidate)
        )

    def explain(self, premises: Premises, detail: i64, value: i64, entry: i64) -> None:
        size = len(self.variables)
        ceiling = -value
        if detail < size:
            ceiling = value + self.offsets[detail] - 1
            for place in range(size):
                if place != detail:
                    upper = self.domains.upper_before(self.variables[place], entry)
                    ceiling = max(ceiling, upper + self.offsets[place])
            premises.add_lower(self.result, ceiling + 1)
        for place in range(size):
            if place != detail:
                premises.add_upper(self.variables[place], ceiling - self.offsets[place])


def add_maximum(builder: Builder, variables: vec[i64], offsets: vec[i64], result: i64) -> None:
    for place in range(len(variables)):
        builder.add_difference(TRUE, variables[place], offsets[place], result)
    ReachesMaximum(builder.engine, variables, offsets, result)


def post_maximum(builder: Builder, variables: list[int], offsets: list[int], result: int) -> None:
    add_maximum(builder, builder.variables(variables), integers(offsets), builder.variable(result))


def post_minimum(builder: Builder, variables: list[int], offsets: list[int], result: int) -> None:
    negated = vec[i64]([builder.variable(variable) ^ 1 for variable in variables])
    opposite = vec[i64]([-offset for offset in offsets])
    add_maximum(builder, negated, opposite, builder.variable(result) ^ 1)


def post_absolute(builder: Builder, operand: int, result: int) -> None:
    signed = builder.variable(operand)
    builder.require(builder.domains.set_lower(builder.variable(result), 0, NO_REASON))
    add_maximum(builder, vec[i64]([signed, signed ^ 1]), vec[i64]([0, 0]), builder.variable(result))

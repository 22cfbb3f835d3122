"""Exclusive or."""

from typing import final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.engine import Engine
from unanim.native.kernel.premises import Premises
from unanim.native.kernel.propagator import CHEAP, Propagator
from unanim.native.loading.builder import Builder


@final
class Parity(Propagator):
    """The sum of some distinct Booleans is `remainder` modulo 2.

    Domain-consistent. It counts the fixings, and takes linear time once one Boolean is left.
    """

    def __init__(self, engine: Engine, variables: vec[i64], remainder: i64) -> None:
        super().__init__(engine.domains, CHEAP, 4 + len(variables))
        self.variables = variables
        self.remainder = remainder
        self.free_cell = engine.domains.new_cell(len(variables))
        engine.add(self)
        for variable in variables:
            engine.watch_fixing(variable, self, 0)

    def notify(self, tag: i64, gain: i64) -> bool:
        free = self.domains.cells[self.free_cell] - 1
        self.domains.set_cell(self.free_cell, free)
        return free == 1

    def propagate(self) -> bool:
        domains = self.domains
        variables = self.variables
        if domains.cells[self.free_cell] > 1:
            return True
        last: i64 = 0
        total = self.remainder
        for place in range(len(variables)):
            total ^= domains.lower(variables[place])
            if not domains.is_fixed(variables[place]):
                last = place
        value = total ^ domains.lower(variables[last])
        return domains.fix(variables[last], value, self.lazy_reason(last))

    def explain(self, premises: Premises, detail: i64, value: i64, entry: i64) -> None:
        for place in range(len(self.variables)):
            if place != detail:
                premises.add_fixed(self.variables[place])


def post_parity(builder: Builder, literals: list[int]) -> None:
    domains = builder.domains
    remainder: i64 = 1
    odd: set[int] = set()
    for literal in literals:
        variable = builder.variable(max(literal, ~literal))
        if literal < 0:
            remainder ^= 1
        if domains.is_fixed(variable):
            remainder ^= domains.lower(variable)
        else:
            odd ^= {variable}
    if odd:
        Parity(builder.engine, vec[i64](sorted(odd)), remainder)
    else:
        builder.require(remainder == 0)

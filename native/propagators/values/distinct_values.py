"""All-different at value strength."""

from typing import final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.engine import Engine
from unanim.native.kernel.propagator import CHEAP, Propagator
from unanim.native.support.buffers import Stack


@final
class DistinctValues(Propagator):
    """`variable + offset` differs for all members: a fixed one's value leaves the others.

    As strong as the pairwise disequalities, in linear space and linear time for each fixing.
    Values in `ignored` may repeat.
    """

    def __init__(
        self,
        engine: Engine,
        variables: vec[i64],
        offsets: vec[i64],
        ignored: set[int] | None = None,
    ) -> None:
        super().__init__(engine.domains, CHEAP, 4)
        self.variables = variables
        self.offsets = offsets
        self.ignored = ignored
        self.fixed = Stack()
        engine.add(self)
        for member in range(len(variables)):
            if engine.domains.is_fixed(variables[member]):
                self.fixed.push(member)
            else:
                engine.watch_fixing(variables[member], self, member)

    def notify(self, tag: i64, gain: i64) -> bool:
        self.fixed.push(tag)
        return True

    def cancel(self) -> None:
        self.fixed.clear()

    def propagate(self) -> bool:
        domains = self.domains
        variables = self.variables
        offsets = self.offsets
        while self.fixed.size > 0:
            member = self.fixed.pop()
            taken = domains.lower(variables[member]) + offsets[member]
            if self.ignored is not None and taken in self.ignored:
                continue
            reason = domains.fixing_reason(variables[member])
            domains.work += 2 * len(variables)
            for other in range(len(variables)):
                if other != member and not domains.remove(
                    variables[other], taken - offsets[other], reason
                ):
                    return False
        return True

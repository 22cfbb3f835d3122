"""Tells a propagator which values its variables have lost."""

from typing import final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.engine import Engine
from unanim.native.kernel.propagator import Propagator
from unanim.native.support.bits import WORD, bits_below, lowest_bit
from unanim.native.support.buffers import Stack


@final
class Losses:
    """A reversible copy of each member's domain as last seen, and the members that have changed.

    The propagator passes on its `notify` and `cancel`. Tracking is optional.
    """

    def __init__(self, engine: Engine) -> None:
        self.domains = engine.domains
        self.variables = vec[i64]()
        self.firsts = vec[i64]()
        self.first_cells = vec[i64]()
        self.end_cells = vec[i64]()
        self.is_waiting = vec[bool]()
        self.waiting = Stack()
        self.values = Stack()
        """What the member last taken has lost."""

    def watch(
        self, engine: Engine, propagator: Propagator, variable: i64, first: i64, last: i64
    ) -> None:
        """Add a member. It starts as changed, and as last seen with all of `first..last`."""
        domains = self.domains
        member = len(self.variables)
        self.variables = append(self.variables, variable)
        self.firsts = append(self.firsts, first)
        self.first_cells = append(self.first_cells, len(domains.cells))
        for start in range(first, last + 1, WORD):
            domains.new_cell(bits_below(min(last - start + 1, WORD)))
        self.end_cells = append(self.end_cells, len(domains.cells))
        self.is_waiting = append(self.is_waiting, False)
        self.note(member)
        if not domains.is_fixed(variable):
            engine.watch_domain(variable, propagator, member)

    def note(self, member: i64) -> bool:
        if not self.is_waiting[member]:
            self.is_waiting[member] = True
            self.waiting.push(member)
        return True

    def cancel(self) -> None:
        while self.waiting.size > 0:
            self.is_waiting[self.waiting.pop()] = False

    def take(self) -> i64:
        """A waiting member; its lost values are then in `values`."""
        member = self.waiting.pop()
        self.is_waiting[member] = False
        self.catch_up(member)
        return member

    def catch_up(self, member: i64) -> None:
        domains = self.domains
        variable = self.variables[member]
        first = self.firsts[member]
        values = self.values
        values.clear()
        for cell in range(self.first_cells[member], self.end_cells[member]):
            seen = domains.cells[cell]
            gone = seen & ~domains.word_from(variable, first)
            if gone != 0:
                domains.set_cell(cell, seen ^ gone)
            while gone != 0:
                values.push(first + lowest_bit(gone))
                gone &= gone - 1
            first += WORD
        domains.work += 4 + 3 * values.size

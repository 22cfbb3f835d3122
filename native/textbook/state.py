"""The variables of textbook search."""

from collections.abc import Sequence
from typing import final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.domains import MAX_FLAGS, MAX_TRACKED_SPAN
from unanim.native.kernel.engine import Engine
from unanim.native.kernel.literals import NONE
from unanim.native.loading.builder import engine_variable
from unanim.native.propagators.custom import values_of
from unanim.native.settings import Statistics
from unanim.native.textbook.network import ARC, Observer
from unanim.native.textbook.relation import Coding


def index_of(variable: i64) -> i64:
    """The network's name for a variable of the engine."""
    return (variable >> 1) - 1


@final
class State:
    """The variables of the search, over codes, and which of them it has assigned."""

    def __init__(self, codings: list[Coding], inference: i64, observer: Observer | None) -> None:
        self.engine = Engine(True)
        domains = self.domains = self.engine.domains
        self.codings = vec[Coding](codings)
        self.inference = inference
        self.observer = observer
        self.statistics = Statistics()
        self.failed: i64 = NONE
        """The constraint that found the latest conflict, unless a clause did."""
        self.removals: i64 = 0
        self.first_cell: i64 = len(domains.cells)
        unassigned: i64 = 0
        for coding in codings:
            domains.new_variable(0, coding.size - 1)
            domains.new_cell(i64(coding.size == 1))
            unassigned += i64(coding.size > 1)
        self.unassigned_cell = domains.new_cell(unassigned)
        for index in range(len(codings)):
            size = codings[index].size
            if 1 < size <= MAX_TRACKED_SPAN and domains.flag_count + size <= MAX_FLAGS:
                domains.add_bitset(engine_variable(index))
                domains.flag(engine_variable(index))

    def is_open(self, variable: i64) -> bool:
        """Arc consistency takes a last value as assigned; weaker inference waits for search."""
        if self.inference == ARC:
            return not self.domains.is_fixed(variable)
        return self.domains.cells[self.first_cell + index_of(variable)] == 0

    def mark_assigned(self, variable: i64) -> None:
        self.domains.set_cell(self.first_cell + index_of(variable), 1)
        self.domains.set_cell(self.unassigned_cell, self.domains.cells[self.unassigned_cell] - 1)

    def is_complete(self) -> bool:
        return self.domains.cells[self.unassigned_cell] == 0

    def coding(self, variable: i64) -> Coding:
        return self.codings[index_of(variable)]

    def values(self, index: int) -> Sequence[int]:
        """What is left of a variable of the network."""
        codes = values_of(self.domains, engine_variable(index))
        values = self.codings[index].values
        if isinstance(codes, range):
            return values[codes[0] : codes[-1] + 1]
        return tuple([values[code] for code in codes])

    def all_values(self) -> list[Sequence[int]]:
        return [self.values(index) for index in range(len(self.codings))]

    def note_loss(self, variable: i64, first: i64, last: i64, constraint: i64) -> None:
        self.removals += last - first + 1
        if self.observer is not None:
            coding = self.coding(variable)
            self.observer.pruned(
                index_of(variable), coding.value(first), coding.value(last), constraint
            )

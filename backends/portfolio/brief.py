"""What each of the engines that share a run is told about it."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from time import monotonic
from typing import Any

from unanim.flat import FlatModel
from unanim.support.clock import Clock

# Generous estimates of an engine's process.
BASE_BYTES = 100 << 20
BYTES_PER_ITEM = 500


@dataclass(frozen=True)
class Brief:
    flat: FlatModel
    learning: bool | None
    seed: int
    hint: Mapping[int, int]
    distinct_on: Sequence[int]
    clock: Clock

    def affordable(self, processes: int) -> int:
        """How many of so many further engines the memory has room for."""
        from unanim.parallel.resources import affordable

        flat = self.flat
        items = len(flat.lower) + len(flat.linears.variables) + len(flat.clauses.literals)
        size = BASE_BYTES + BYTES_PER_ITEM * items
        # Looking at the memory would hold up the start of a small run.
        return processes if processes * size < 2 * BASE_BYTES else affordable(processes, size)

    def __getstate__(self) -> dict[str, Any]:
        """Another machine has another clock."""
        return {**vars(self), "clock": self.clock.remaining()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, clock=Clock(monotonic() + state["clock"]))


def without_advice(flat: FlatModel) -> FlatModel:
    free = copy(flat)
    free.advice, free.suggestions = [], []
    return free

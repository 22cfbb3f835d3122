"""What each of the engines that share a run is told about it."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from time import monotonic
from typing import Any

from unanim.backend import Log
from unanim.flat import FlatModel
from unanim.native.settings import Settings
from unanim.parallel.resources import affordable
from unanim.support.clock import Clock

# Generous estimates of an engine's process.
BASE_BYTES = 100 << 20
BYTES_PER_ITEM = 500


@dataclass(frozen=True)
class Job:
    flat: FlatModel
    learning: bool | None
    is_eager: bool
    seed: int
    hint: Mapping[int, int]
    distinct_on: Sequence[int]
    clock: Clock

    def settings(self, log: Log | None = None) -> Settings:
        settings = Settings(self.learning, self.seed, dict(self.hint), self.clock.check)
        settings.is_eager, settings.logger = self.is_eager, log
        return settings

    def affordable(self, processes: int) -> int:
        """How many of so many further engines the memory has room for."""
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

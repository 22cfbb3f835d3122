"""The settings and the counters of one run."""

from collections.abc import Callable
from typing import final


def carry_on() -> None:
    """The checkpoint of a run without a time limit."""


@final
class Settings:
    def __init__(
        self,
        learning: bool | None = None,
        seed: int = 0,
        hint: dict[int, int] | None = None,
        checkpoint: Callable[[], None] = carry_on,
    ) -> None:
        self.learning = learning
        """Search only with clause learning, or only depth first. With None, the engine chooses."""
        self.seed = seed
        self.hint = hint or {}
        self.checkpoint = checkpoint
        """Called every few milliseconds; it stops the run by raising. Compiled code sees no
        signals, so Ctrl-C arrives here if this is an interpreted function."""


@final
class Statistics:
    def __init__(self) -> None:
        self.nodes = 0
        self.failures = 0
        self.backjumps = 0
        self.restarts = 0
        self.propagations = 0

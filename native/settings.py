"""The settings and the counters of one run."""

from collections.abc import Callable
from typing import Any, Final, final

from mypy_extensions import i64

ITEMS_PER_CHECKPOINT: Final = 16_384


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
        self.unchecked_items: i64 = 0
        self.tables: dict[object, Any] = {}
        """The bitsets of tables, which all engines of the run share."""

    def pace(self, items: i64) -> None:
        """Note that a long pass has read so many terms or the like; now and then, a checkpoint."""
        self.unchecked_items += items
        if self.unchecked_items >= ITEMS_PER_CHECKPOINT:
            self.unchecked_items = 0
            self.checkpoint()


@final
class Statistics:
    def __init__(self) -> None:
        self.nodes = 0
        self.failures = 0
        self.backjumps = 0
        self.restarts = 0
        self.propagations = 0

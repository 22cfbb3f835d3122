"""The settings and the counters of one run."""

from collections.abc import Callable
from typing import Any, Final, final

from mypy_extensions import i64

ITEMS_PER_CHECKPOINT: Final = 16_384
SLICE: Final = 1 << 20
"""The most work between two checkpoints; a few milliseconds."""

# Which workers a member of a portfolio favours.
BALANCED: Final = "balanced"
IMPROVING: Final = "improving"
PROVING: Final = "learning"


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
        self.is_eager = False
        """Whether all workers start at once and take equal, short turns, as fuzzing needs."""
        self.focus = BALANCED
        self.logger: Callable[[str], None] | None = None
        self.unchecked_items: i64 = 0
        self.tables: dict[object, Any] = {}
        """The bitsets of tables, which all engines of the run share."""

    def with_hint(self, hint: dict[int, int]) -> "Settings":
        other = Settings(self.learning, self.seed, hint, self.checkpoint)
        other.is_eager = self.is_eager
        other.focus = self.focus
        other.logger = self.logger
        return other

    def log(self, message: str) -> None:
        """Tell the user, if asked to, what was recognised or why a method does not run."""
        if self.logger is not None:
            self.logger(message)

    def delay(self, work: i64) -> i64:
        """So much work before a costly step, or none in eager mode."""
        return i64(0) if self.is_eager else work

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

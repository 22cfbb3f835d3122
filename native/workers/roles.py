"""The kinds of worker, and the limits within which the effort policy moves the share of each.

Shares are relative to that of learning search, which is always 1.
"""

from typing import Final, final


@final
class Role:
    def __init__(self, delay: float, peak: float, floor: float, late: float = 0.0) -> None:
        self.delay = delay
        """How many head starts pass before its first turn, which spares easy models its set-up."""
        self.peak = peak
        """Its share just after progress."""
        self.floor = floor
        """Its share when it has long made none."""
        self.late = late
        """What a heuristic's floor gains in a long run, where a proof grows unlikely."""

    def is_heuristic(self) -> bool:
        return self.late > 0


LEARNING: Final = Role(1.0, 1.0, 1.0)
"""It shows no progress until a proof is complete, so its share does not fade."""
DEPTH_FIRST: Final = Role(0.0, 1.5, 0.03)
"""It solves most easy models before learning has loaded. After that its share follows its pace."""
STRONG_DEPTH_FIRST: Final = Role(0.0, 8.0, 8.0)
"""Depth-first search with reasoning that learning lacks, such as the bound of a tour."""
EXACT: Final = Role(1.0, 24.0, 0.25)
"""A complete method that covers the model, or nearly, and so can finish the job alone."""
LOOSE_EXACT: Final = Role(1.0, 2.0, EXACT.floor)
"""The same while its bound is far from the best solution, where others may do better."""
BLOCKS: Final = Role(4.0, EXACT.peak, EXACT.floor)
"""An exact method whose set-up takes some thirty loads in one turn; local search goes first."""
LATE_BLOCKS: Final = Role(32.0, EXACT.peak, EXACT.floor)
"""The same where other searches mostly win: without an objective, or on a program of amounts."""
EXPERT: Final = Role(0.0, 64.0, 0.12, 0.4)
"""A heuristic for the model's own kind. Its floor is what a job shop's proof can spare."""
LOCAL: Final = Role(2.0, 16.0, 0.03, 1.0)
"""A local search for any model. One descent of the tree is cheaper than reading the model."""
NEIGHBOURHOODS: Final = Role(5.0, 4.0, 0.03, 1.0)
"""It loads an engine of its own, which pays only if learning does not soon finish."""
BOUNDING: Final = Role(0.5, 1.0, 0.015)
"""A relaxation of a part of the model, which is often of no use at all."""
LATE_BOUNDING: Final = Role(8.0, BOUNDING.peak, BOUNDING.floor)
"""The same for a small part, if its set-up reads the whole; that took a tenth of short runs."""
CORES: Final = Role(5.0, 4.0, 0.015)
"""Like neighbourhoods it loads an engine, and like a relaxation it often fails."""

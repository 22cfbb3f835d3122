"""The size of a large neighbourhood, which follows what the search can exhaust."""

from typing import Final, final

GROWTH: Final = 1.12


@final
class AdaptiveSize:
    """It shrinks twice as fast as it grows, so that two searches in three run to their end.

    With `haste`, the first steps are longer, which soon corrects a poor first size.
    """

    def __init__(self, first: float, least: float, most: float, haste: float = 0.0) -> None:
        self.value = first
        self.least = least
        self.most = most
        self.haste = haste
        self.searches = 0

    def note(self, was_exhausted: bool) -> None:
        self.searches += 1
        growth = GROWTH + self.haste / self.searches
        value = self.value * growth if was_exhausted else self.value / (growth * growth)
        self.value = min(max(value, self.least), self.most)

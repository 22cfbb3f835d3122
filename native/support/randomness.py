"""Random numbers that are the same compiled and interpreted."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

STATE_MASK: Final = (1 << 48) - 1


@final
class Random:
    """The 48-bit linear congruential generator of POSIX `drand48`."""

    def __init__(self, seed: int) -> None:
        self.state: i64 = (seed * 0x9E3779B97F4B + 0x330E) & STATE_MASK

    def below(self, limit: i64) -> i64:
        """A number in `range(limit)`; at most 2**31 - 1."""
        self.state = (self.state * 0x5DEECE66D + 11) & STATE_MASK
        return ((self.state >> 17) * min(limit, 1 << 31)) >> 31

    def fraction(self) -> float:
        return float(self.below(1 << 31)) / 2147483648.0

    def shuffle(self, items: vec[i64]) -> None:
        for place in range(1, len(items)):
            other = self.below(place + 1)
            item = items[place]
            items[place] = items[other]
            items[other] = item

    def weighted(self, weights: list[float]) -> int:
        """The place of a weight, with a chance in proportion to it."""
        ticket = self.fraction() * sum(weights)
        for place in range(len(weights) - 1):
            ticket -= weights[place]
            if ticket < 0:
                return place
        return len(weights) - 1

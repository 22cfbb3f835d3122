"""The weights by which a search tells which broken rows matter most."""

from typing import Final, final

from mypy_extensions import i64

from unanim.native.support.buffers import Members, floats

MAX_WEIGHT: Final = 1e12


@final
class Weights:
    """One for each row, of at least 1. They may change only between moves."""

    def __init__(self, height: i64) -> None:
        self.values = floats(height, 1.0)
        self.raised = Members(height)
        """The rows whose weights are above 1."""

    def add(self, row: i64, amount: float) -> None:
        self.values[row] = min(self.values[row] + amount, MAX_WEIGHT)
        self.raised.set(row, True)

    def fade(self, factor: float) -> i64:
        """Scale them down, or with 0 reset them. Returns the work done."""
        raised = self.raised
        work = 2 * raised.size
        for place in range(raised.size - 1, -1, -1):
            row = raised.items[place]
            self.values[row] = max(self.values[row] * factor, 1.0)
            raised.set(row, self.values[row] > 1.0)
        return work

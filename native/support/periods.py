"""Converts between the clock and working time."""

from typing import Final, final

from librt.vecs import append
from mypy_extensions import i64

from unanim.native.support.buffers import filled, integers

FAR: Final = 1 << 60


@final
class Periods:
    """Open periods in order, none empty and no two adjacent. Their steps are *units*, from 0."""

    def __init__(self, opens: list[int], closes: list[int]) -> None:
        self.opens = integers(opens)
        self.closes = integers(closes)
        self.size: i64 = len(opens)
        self.totals = filled(1, 0)
        """The units before each period, and in all."""
        for period in range(self.size):
            length = self.closes[period] - self.opens[period]
            self.totals = append(self.totals, self.totals[period] + length)
        self.recent: i64 = 0
        """The period that was last found. Most questions are about it, or the next."""

    def period_from(self, time: i64) -> i64:
        """The first that closes after the time; `size` if none does."""
        closes = self.closes
        low: i64 = 0
        high = self.size
        recent = self.recent
        if recent < high and time < closes[recent]:
            if recent == 0 or closes[recent - 1] <= time:
                return recent
            high = recent
        elif recent + 1 < high and time < closes[recent + 1]:
            low = high = recent + 1
        while low < high:
            middle = (low + high) >> 1
            if closes[middle] <= time:
                low = middle + 1
            else:
                high = middle
        self.recent = low
        return low

    def units_before(self, time: i64) -> i64:
        period = self.period_from(time)
        if period == self.size:
            return self.totals[period]
        return self.totals[period] + max(time - self.opens[period], 0)

    def time_of(self, unit: i64) -> i64:
        """When a unit starts; `-FAR` or `FAR` if there is no such unit."""
        totals = self.totals
        if unit < 0:
            return -FAR
        if unit >= totals[self.size]:
            return FAR
        low: i64 = 0
        high = self.size
        if self.recent < high and totals[self.recent] <= unit:
            low = self.recent
            if unit < totals[min(low + 2, high)]:
                high = min(low + 2, high)
        while high - low > 1:
            middle = (low + high) >> 1
            if totals[middle] <= unit:
                low = middle
            else:
                high = middle
        return self.opens[low] + unit - totals[low]

    def finish(self, time: i64, work: i64) -> i64:
        """When some work ends that starts as soon as it can."""
        return self.time_of(self.units_before(time) + work - 1) + 1

    def first_fit(self, time: i64, length: i64) -> i64:
        """The first start from the time on at which so much is open at a stretch; or `FAR`."""
        for period in range(self.period_from(time), self.size):
            start = max(time, self.opens[period])
            if start + length <= self.closes[period]:
                return start
        return FAR

    def last_fit(self, time: i64, length: i64) -> i64:
        """The last such start up to the time; or `-FAR`."""
        for period in range(min(self.period_from(time), self.size - 1), -1, -1):
            start = min(time, self.closes[period] - length)
            if start >= self.opens[period]:
                return start
        return -FAR

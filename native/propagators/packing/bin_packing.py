"""Bin packing: the loads, their total, and bounds on what can still be packed."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.errors import LimitError
from unanim.native.kernel.domains import Domains
from unanim.native.kernel.literals import TRUE
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.loading.builder import Builder, check_pairs
from unanim.native.propagators.filters import Filter, gain_among
from unanim.native.propagators.packing.loads import Loads
from unanim.native.propagators.packing.subset_sums import SubsetSums
from unanim.native.support.buffers import Stack
from unanim.native.support.sorting import indices

MAX_THRESHOLDS: Final = 32
MAX_TOTAL: Final = 1 << 61


@final
class PackingBound(Filter):
    """Fails if the loose items cannot fit the room that is left in the bins.

    If `f` rises and `f(a) + f(b) <= f(a + b)`, the items' `f(size)` cannot sum to more than the
    bins' `f(room)` (Fekete and Schepers 2001). For some item sizes as threshold, it tries the
    number of times that the threshold fits, and the function behind Martello and Toth's bound L2.
    """

    def __init__(self, domains: Domains, packing: Loads) -> None:
        super().__init__(domains, MAX_THRESHOLDS * (len(packing.items) + len(packing.loads)))
        self.packing = packing
        self.loose = Stack()
        self.rooms = Stack()

    def propagate(self) -> bool:
        domains = self.domains
        packing = self.packing
        loose = self.loose
        rooms = self.rooms
        loose.clear()
        rooms.clear()
        for number in range(len(packing.loads)):
            rooms.push(domains.upper(packing.loads[number]))
        for item in range(len(packing.items)):
            variable = packing.items[item]
            if domains.is_fixed(variable):
                rooms.items[domains.lower(variable)] -= packing.sizes[item]
            else:
                loose.push(packing.sizes[item])
        widest: i64 = 0
        for number in range(rooms.size):
            rooms.items[number] = max(rooms.items[number], 0)
            widest = max(widest, rooms.items[number])
        domains.work += 2 * (len(packing.items) + rooms.size)
        threshold: i64 = 0
        for place in range(loose.size - 1, -1, -1):
            is_sampled = place % (1 + loose.size // MAX_THRESHOLDS) == 0 or threshold == 0
            if is_sampled and loose.items[place] != threshold:
                threshold = loose.items[place]
                if self._overflows(threshold, widest):
                    self.note_gain(gain_among(loose.size), loose.size, len(packing.items))
                    return domains.fail(self._reason())
        return True

    def _overflows(self, threshold: i64, widest: i64) -> bool:
        self.domains.work += 3 * (self.loose.size + self.rooms.size)
        if count_fits(self.loose, threshold) > count_fits(self.rooms, threshold):
            return True
        return 2 * threshold <= widest and (
            rounded_total(self.loose, threshold, widest)
            > rounded_total(self.rooms, threshold, widest)
        )

    def _reason(self) -> i64:
        domains = self.domains
        packing = self.packing
        domains.begin_reason()
        for load in packing.loads:
            domains.because_upper(load, domains.upper(load))
        for variable in packing.items:
            if domains.is_fixed(variable):
                domains.because_fixed(variable)
        return domains.end_reason()


def count_fits(sizes: Stack, threshold: i64) -> i64:
    items = sizes.items
    total: i64 = 0
    for place in range(sizes.size):
        total += items[place] // threshold
    return total


def rounded_total(sizes: Stack, threshold: i64, widest: i64) -> i64:
    """Sizes below the threshold count as nothing, and those that leave less, as a whole bin."""
    items = sizes.items
    total: i64 = 0
    for place in range(sizes.size):
        if items[place] > widest - threshold:
            total += widest
        elif items[place] >= threshold:
            total += items[place]
    return total


def post_bin_packing(builder: Builder, bins: list[int], sizes: list[int], loads: list[int]) -> None:
    domains = builder.domains
    total = sum(sizes)
    if total * max(len(loads), len(bins)) > MAX_TOTAL:
        raise LimitError(
            "the total size of the items, times their number or the bins', passes 2**61"
        )
    check_pairs("bin_packing", len(bins), len(loads))
    levels = builder.variables(loads)
    for level in levels:
        builder.require(domains.set_lower(level, 0, NO_REASON))
        builder.require(domains.set_upper(level, total, NO_REASON))
    if total == 0 or not builder.feasible:
        return
    order = sorted(range(len(bins)), key=sizes.__getitem__, reverse=True)
    items = builder.variables([bins[item] for item in order if sizes[item] > 0])
    weights = vec[i64]([sizes[item] for item in order if sizes[item] > 0])
    for item in items:
        domains.track(item)
    packing = Loads(builder.engine, items, weights, indices(len(loads)), levels)
    for sign in (1, -1):
        builder.add_sum_at_most(TRUE, list(levels), [sign] * len(loads), sign * total)
    builder.add_filter(SubsetSums(builder.domains, packing), True)
    builder.add_filter(PackingBound(builder.domains, packing), True)

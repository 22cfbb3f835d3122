"""A guard against pigeonholes in small all-differents."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.domains import Domains
from unanim.native.loading.distinct import TRACKED_SPAN
from unanim.native.propagators.distinct.hall_intervals import HallIntervals
from unanim.native.propagators.distinct.value_flow import ValueFlow
from unanim.native.propagators.filters import Filter
from unanim.native.propagators.values.distinct_words import Group

COST: Final = 2048


@final
class SmallGroups(Filter):
    """All small groups of a depth-first search as one filter, which only failures keep awake.

    Their own filters are made by its first run, so that an easy problem pays nothing for them.
    """

    def __init__(self, domains: Domains) -> None:
        super().__init__(domains, COST)
        self.groups: list[Group] = []
        self.filters = vec[Filter]()

    def propagate(self) -> bool:
        while self.groups:
            self.filters = append(self.filters, self._filter_for(self.groups.pop()))
        for member in self.filters:
            if not member.propagate():
                return False
        return True

    def _filter_for(self, group: Group) -> Filter:
        domains = self.domains
        variables = group.variables
        first: i64 = domains.root_lowers[variables[0]] + group.offsets[0]
        last = first
        for place in range(len(variables)):
            first = min(first, domains.root_lowers[variables[place]] + group.offsets[place])
            last = max(last, group.offsets[place] - domains.root_lowers[variables[place] ^ 1])
        if last - TRACKED_SPAN < first:
            return ValueFlow(domains, variables, group.offsets, first, last - first + 1)
        return HallIntervals(domains, variables, group.offsets)

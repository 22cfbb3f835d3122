"""Narrows an infeasible set of members down to a minimal one."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator
from time import monotonic

from unanim.errors import TimeLimitError
from unanim.explaining.oracle import Oracle, Outcome

FIRST_PATIENCE = 1.0
"""The seconds that one question may take before others get their turn."""
GROWTH = 4


class Effort:
    """Puts questions to an oracle until a deadline, and then raises `TimeLimitError`."""

    def __init__(self, oracle: Oracle, seconds: float) -> None:
        self.oracle = oracle
        self._deadline = monotonic() + seconds

    def remaining(self) -> float:
        left = self._deadline - monotonic()
        if left <= 0:
            raise TimeLimitError("time ran out")
        return left

    def attempt(self, members: Collection[int], patience: float) -> Outcome:
        return self.oracle.ask(members, min(patience, self.remaining()))

    def decide(self, members: Collection[int]) -> Outcome:
        patience = FIRST_PATIENCE if self.oracle.has_cores else math.inf
        while (outcome := self.attempt(members, patience)) == Outcome():
            patience *= GROWTH
        return outcome


def narrowed(
    effort: Effort, groups: list[list[int]], needed: list[list[int]]
) -> Iterator[list[int]]:
    """Ever smaller cores within these infeasible groups; in the end, no group can be spared.

    Runs of groups are left out, longer after each success and shorter after each failure. A hard
    question is put off, as a smaller core may make it easy or needless. `needed` gathers the
    groups that cannot be spared, so that a later call can go on from there.
    """
    known = {group[0] for group in needed}
    groups = [group for group in groups if group[0] not in known]
    patience, stride = FIRST_PATIENCE, 1
    while groups:
        put_off: list[list[int]] = []
        while groups:
            # Without any constraint there is a solution, so that need not be asked.
            stride = min(stride, len(groups) - (not needed and not put_off))
            if stride == 0:
                return
            kept, tried = groups[:-stride], groups[-stride:]
            asked = [member for group in (*needed, *put_off, *kept) for member in group]
            solution, core = effort.attempt(asked, patience)
            if core is not None:
                yield core
                groups, put_off = _meeting(kept, core), _meeting(put_off, core)
                stride *= 2
                continue
            if solution is not None and stride > 1:
                tried = [group for group in tried if effort.oracle.broken(group, solution)]
            if len(tried) == 1:
                (put_off if solution is None else needed).append(tried[0])
                groups = kept + [group for group in groups[-stride:] if group is not tried[0]]
            stride = max(stride // 2, 1)
        groups, patience = put_off, patience * GROWTH


def _meeting(groups: list[list[int]], core: list[int]) -> list[list[int]]:
    members = set(core)
    return [group for group in groups if not members.isdisjoint(group)]

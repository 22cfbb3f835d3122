"""Enumeration distinct on some variables, for solvers that can only enumerate on all.

Solutions that repeat a known projection are dropped. When a solver produces nothing else for about
as long as a fresh start would take, it is restarted with the known projections forbidden. The
search space is halved whenever that list gets long, so the cost of a restart stays bounded.
"""

from collections import Counter
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field

from unanim.backend import Events, Finished, Found, Goal, Request
from unanim.flat import FlatModel
from unanim.support.clock import OutOfTimeError
from unanim.support.tables import is_fixed

MOST_FORBIDDEN = 32


@dataclass
class Region:
    """A part of the search space, less the projections that were seen in it."""

    limits: list[tuple[int, int, int]] = field(default_factory=list)
    """Triples that mean `sign * variable <= bound`, as (sign, variable, bound)."""
    seen: set[tuple[int, ...]] = field(default_factory=set)

    def halves(self, variables: Sequence[int]) -> list["Region"]:
        columns = [sorted(set(column)) for column in zip(*self.seen, strict=True)]
        position = max(range(len(columns)), key=lambda position: len(columns[position]))
        pivot = columns[position][(len(columns[position]) - 1) // 2]
        below = {key for key in self.seen if key[position] <= pivot}
        return [
            Region([*self.limits, (-1, variables[position], -pivot - 1)], self.seen - below),
            Region([*self.limits, (1, variables[position], pivot)], below),
        ]


class Projection:
    """With `hides_unreported`, the solver itself never enumerates variables it does not report."""

    def __init__(self, flat: FlatModel, request: Request, hides_unreported: bool = False) -> None:
        self.declared = flat.declared
        self.counting = request.goal is Goal.COUNT
        self.on = [v for v in dict.fromkeys(request.distinct_on) if not is_fixed(flat, v)]
        self.reported = list(
            dict.fromkeys([*range(0 if self.counting else self.declared), *self.on])
        )
        """The variables whose values the solver's solutions must hold, in this order."""
        varying = sum(not is_fixed(flat, variable) for variable in self.reported)
        self.may_repeat = not hides_unreported or varying > len(self.on)

        places = {variable: place for place, variable in enumerate(self.reported)}
        key_places = [places[variable] for variable in self.on]
        self._key: Callable[[Sequence[int]], tuple[int, ...]] = (
            tuple
            if self.on == self.reported
            else lambda solution: tuple(map(solution.__getitem__, key_places))
        )
        if self.counting and not self.may_repeat:
            self.reported = []
        self._count = 0
        self._load_seconds = 0.0
        self._stats: Counter[str] = Counter()

    def enumerate(self, solve: Callable[[Region], Events], patience: int) -> Events:
        """Run `solve` on regions; a restart costs about as much as `patience` solutions."""
        regions = [Region()]
        with suppress(OutOfTimeError):
            while regions:
                region, known = regions[-1], len(regions[-1].seen)
                if (yield from self._explore(solve(region), region.seen, patience + known)):
                    regions.pop()
                elif len(region.seen) == known:
                    break
                elif len(region.seen) > MOST_FORBIDDEN:
                    regions[-1:] = region.halves(self.on)
        yield Finished(
            exhausted=not regions,
            count=self._count if self.counting else None,
            load_seconds=self._load_seconds,
            stats=dict(self._stats),
        )

    def _explore(
        self, events: Events, seen: set[tuple[int, ...]], patience: int
    ) -> Generator[Found, None, bool]:
        """Pass on the new solutions of one solver run; return whether there are no others."""
        self._stats["solver_runs"] += 1
        repeats = 0
        with closing(events):
            for event in events:
                if isinstance(event, Finished):
                    self._load_seconds += event.load_seconds
                    self._stats.update({k: v for k, v in event.stats.items() if isinstance(v, int)})
                    return event.exhausted
                fresh = []
                for solution in event.solutions:
                    if self.may_repeat:
                        key = self._key(solution)
                        repeats = repeats + 1 if key in seen else 0
                        seen.add(key)
                    if not repeats:
                        fresh.append(solution[: self.declared])
                self._count += len(fresh)
                if fresh and not self.counting:
                    yield Found(fresh)
                if not self.on or repeats > patience:
                    break
        return not self.on

"""Rules for tasks and boxes."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from itertools import accumulate

from unanim.backends.constraint.store import ConflictError, Rule, Store, places_of
from unanim.support.tables import Task, variable_of


def cumulative(tasks: list[Task], capacity: int | None) -> Rule:
    """Time-tabling: moves each task clear of the times that the others surely fill.

    Without a capacity, it is 1, and so is every demand.
    """

    def prune(store: Store) -> None:
        lower, upper = store.lower, store.upper
        changes: defaultdict[int, int] = defaultdict(int)
        movable, peak = [], 0
        for start, duration, demand, present in tasks:
            length, height = lower[duration], 1 if demand is None else lower[demand]
            if length and height and store.is_true(present):
                peak = max(peak, height)
                earliest, latest = lower[start], upper[start]
                if latest < earliest + length:
                    changes[latest] += height
                    changes[earliest + length] -= height
                if earliest < latest:
                    movable.append((start, length, height, earliest, latest))
        times = sorted(changes)
        loads = list(accumulate(map(changes.__getitem__, times)))
        peak, limit = max([peak, *loads]), 1 if capacity is None else upper[capacity]
        if peak > limit:
            raise ConflictError
        if capacity is not None:
            store.at_least(capacity, peak)
        # `loads[k]` lasts from `times[k]` to `times[k + 1]`, and the last is 0.
        for start, length, height, earliest, latest in store.clock.paced(movable):
            own, room = range(latest, earliest + length), limit - height
            k = max(bisect_right(times, earliest) - 1, 0)
            while k < len(times) and times[k] < earliest + length:
                if loads[k] > room and times[k] not in own:
                    earliest = times[k + 1]
                k += 1
            k = bisect_left(times, latest + length) - 1
            while k >= 0 and (k + 1 == len(times) or times[k + 1] > latest):
                if loads[k] > room and times[k] not in own:
                    latest = times[k] - length
                k -= 1
            store.narrow(start, earliest, latest)

    scope = [v for t in tasks for v in (t.start, t.duration, t.demand, variable_of(t.present))]
    return Rule((v for v in [*scope, capacity] if v is not None), prune, is_slow=True)


def no_overlap_2d(xs: list[int], ys: list[int], widths: list[int], heights: list[int]) -> Rule:
    """Of two boxes, one is left of or below the other; where one such way is left, takes it."""
    places = places_of(xs + ys + widths + heights)
    axes = (xs, widths), (ys, heights)

    def separate(store: Store, one: int, other: int) -> None:
        lower, upper = store.lower, store.upper
        ways: list[tuple[int, int, int]] = []
        for corners, sizes in axes:
            for first, second in ((one, other), (other, one)):
                if lower[corners[first]] + lower[sizes[first]] <= upper[corners[second]]:
                    if ways:
                        return
                    ways.append((corners[first], sizes[first], corners[second]))
        if not ways:
            raise ConflictError
        [(corner, size, beyond)] = ways
        store.at_least(beyond, lower[corner] + lower[size])
        store.at_most(corner, upper[beyond] - lower[size])
        store.at_most(size, upper[beyond] - lower[corner])

    def prune(store: Store) -> None:
        for box in {place % len(xs) for variable in store.changed for place in places[variable]}:
            store.clock.check()
            for other in range(len(xs)):
                if other != box:
                    separate(store, box, other)

    return Rule(places, prune, is_slow=True)

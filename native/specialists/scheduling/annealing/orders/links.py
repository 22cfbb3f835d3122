"""The arcs that no order changes: precedences, and those that lead to goals and deadlines."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.specialists.scheduling.annealing.orders.paths import UNREACHED
from unanim.native.specialists.scheduling.reading.activities import (
    END,
    INACTIVE,
    POINTS,
    START,
    Activity,
    Plant,
)
from unanim.native.support.buffers import integers

DEADLINE_WEIGHT: Final = 100.0
"""A step past a deadline costs so many times a step of all goals together."""


@final
class Link:
    """From start to start, with a lag for the option at each end.

    The last lag of each end is its least, which holds while no option is chosen.
    """

    def __init__(self, source: i64, target: i64, leaving: list[int], entering: list[int]) -> None:
        shift = max(entering)
        self.number: i64 = 0
        self.source = source
        self.target = target
        self.source_lags = _with_least([lag + shift for lag in leaving])
        self.target_lags = _with_least([lag - shift for lag in entering])

    def least(self, option: i64) -> i64:
        """Under an option of its source."""
        return self.source_lags[option] + self.target_lags[-1]


def _with_least(lags: list[int]) -> vec[i64]:
    return integers([max(lag, INACTIVE) for lag in [*lags, min(lags)]])


def _from_start(activity: Activity, slot: int, lags: list[int], sign: int) -> list[int]:
    factor = sign if slot % POINTS == END else 0
    return [lags[each.place] + factor * int(each.duration) for each in activity.options]


@final
class Links:
    """The nodes are the activities, then the origin of time, and then the goals."""

    def __init__(self, plant: Plant) -> None:
        activities = self.activities = plant.activities
        self.all: list[Link] = []
        self.outgoing: list[list[Link]] = [[] for _activity in activities]
        """Only those that lead to activities."""
        self.weights: list[float] = []
        self.floors: list[int] = []
        """Those of the goals."""
        for activity in activities:
            for arc in activity.outgoing:
                leaving = [int(lag) for lag in arc.source_lags]
                entering = [int(lag) for lag in arc.target_lags]
                leaving = _from_start(activity, arc.source_slot, leaving, 1)
                entering = _from_start(activities[arc.target], arc.target_slot, entering, -1)
                if max(entering) > UNREACHED:
                    self._add_precedence(Link(arc.source, arc.target, leaving, entering))
        for goal in plant.goals:
            ends: dict[int, list[int]] = {}
            for slot, offsets in goal.ends:
                lags = _from_start(activities[slot // POINTS], slot, offsets, 1)
                known = ends.get(slot // POINTS, lags)
                ends[slot // POINTS] = [max(a, b) for a, b in zip(lags, known, strict=True)]
            self._add_goal(goal.weight, goal.floor, self._undominated(ends))
        weight = DEADLINE_WEIGHT * (sum(self.weights) or 1.0)
        deadlines = {
            int(activity.number): [
                -int(min(each.latest[START], each.latest[END] - each.duration))
                for each in activity.options
            ]
            for activity in activities
        }
        for number, lags in self._undominated(deadlines).items():
            self._add_goal(weight, 0, {number: lags})
        for place in range(len(self.all)):
            self.all[place].number = place

    def _add_precedence(self, link: Link) -> None:
        for twin in self.outgoing[link.source]:
            if twin.target == link.target and twin.target_lags == link.target_lags:
                for place in range(len(link.source_lags)):
                    twin.source_lags[place] = max(twin.source_lags[place], link.source_lags[place])
                return
        self.outgoing[link.source].append(link)
        self.all.append(link)

    def _undominated(self, ends: dict[int, list[int]]) -> dict[int, list[int]]:
        """Less the activities whose successors always reach the goal later."""
        kept: dict[int, list[int]] = {}
        for number, lags in ends.items():
            is_dominated = False
            for link in self.outgoing[number]:
                if link.target in ends and link.least(-1) > 0:
                    rest = min(ends[link.target])
                    gains = [link.least(place) + rest - lags[place] for place in range(len(lags))]
                    is_dominated = is_dominated or min(gains) >= 0
            if not is_dominated:
                kept[number] = lags
        # Only on a positive cycle is each dominated by another.
        return kept or ends

    def _add_goal(self, weight: float, floor: int, ends: dict[int, list[int]]) -> None:
        node = len(self.activities) + 1 + len(self.weights)
        self.weights.append(weight)
        self.floors.append(floor)
        self.all += [Link(number, node, lags, [0]) for number, lags in ends.items()]

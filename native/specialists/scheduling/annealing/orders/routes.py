"""Covers the activities that may move with chains of precedences, such as the steps of a job."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.specialists.scheduling.annealing.lists.precedence import Precedence, usual_option
from unanim.native.specialists.scheduling.annealing.orders.graph import OrderGraph
from unanim.native.specialists.scheduling.annealing.orders.links import Link, Links
from unanim.native.support.buffers import filled

MAX_LENGTH: Final = 100
"""Insertion recurses along a route."""


@final
class Routes:
    def __init__(self, precedence: Precedence, links: Links, graph: OrderGraph) -> None:
        activities = precedence.plant.activities
        size = len(activities)
        self.all = vec[vec[i64]]()
        self.forward: list[Link | None] = [None] * size
        """By activity, the link to the next of its route."""
        self.backward: list[Link | None] = [None] * size
        """The link back from that one, if there is a maximum delay."""
        self.durations = vec[i64]([usual_option(each).duration for each in activities])
        self.mean_duration: i64 = max(sum([int(each) for each in self.durations]) // size, 1)
        self.roots = vec[i64]([graph.origin])
        """The nodes that no route leads to."""
        ranks = filled(size, 0)
        for rank in range(size):
            ranks[precedence.base[rank]] = rank
        is_taken = [each.is_pinned for each in activities]
        for first in precedence.base:
            route = vec[i64]()
            number = first
            while not is_taken[number] and len(route) < MAX_LENGTH:
                is_taken[number] = True
                route = append(route, number)
                for link in links.outgoing[number]:
                    is_onward = ranks[link.target] > ranks[number] and link.least(-1) >= 0
                    if is_onward and not is_taken[link.target]:
                        self._join(link, links)
                        number = link.target
                        break
            if len(route) > 0:
                self.all = append(self.all, route)
                self.roots = append(self.roots, first)
        self.is_line = self._is_line(graph)

    def rigid_part(self) -> float:
        """The part of the steps along routes that allow no wait."""
        steps = rigid = 0
        for forward, backward in zip(self.forward, self.backward, strict=True):
            if forward is not None:
                steps += 1
                if backward is not None:
                    rigid += (
                        forward.least(0) + backward.source_lags[-1] + backward.target_lags[0] >= 0
                    )
        return rigid / max(steps, 1)

    def _join(self, link: Link, links: Links) -> None:
        self.forward[link.source] = link
        for back in links.outgoing[link.target]:
            if back.target == link.source:
                self.backward[link.source] = back

    def _is_line(self, graph: OrderGraph) -> bool:
        """Whether all routes pass the same machines in turn, once each and with no choice."""
        found: set[tuple[int, ...]] = set()
        for route in self.all:
            machines: list[int] = []
            for number in route:
                if len(graph.activities[number].options) > 1:
                    return False
                machines += [int(each.machine) for each in graph.bookings_of(number, 0)]
            if len(set(machines)) < len(machines):
                return False
            found.add(tuple(machines))
        found.discard(())
        return len(found) == 1 and len(found.pop()) > 1

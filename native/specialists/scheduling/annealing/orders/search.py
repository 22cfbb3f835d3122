"""Moves on the orders of the machines: shifts on critical paths, and ruin and recreate."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.specialists.scheduling.annealing.lists.precedence import Precedence
from unanim.native.specialists.scheduling.annealing.orders.graph import Booking, OrderGraph
from unanim.native.specialists.scheduling.annealing.orders.insertion import Insertion
from unanim.native.specialists.scheduling.annealing.orders.links import Links
from unanim.native.specialists.scheduling.annealing.orders.routes import Routes
from unanim.native.specialists.scheduling.annealing.thermostat import Thermostat
from unanim.native.support.buffers import Stack, filled
from unanim.native.support.randomness import Random
from unanim.native.support.sorting import indices, sort_by_key

MAX_RUINED: Final = 6
MAX_OVERRUN: Final = 1 << 40
TRADE_DURATIONS: Final = 4
"""By so many mean durations one goal may lose what the others gain."""
WINDOW_PERCENT: Final = 30


@final
class OrderSearch:
    """A move changes the graph until `keep` or `undo`."""

    def __init__(self, precedence: Precedence, random: Random) -> None:
        links = Links(precedence.plant)
        graph = self.graph = OrderGraph(precedence.plant, links)
        self.routes = Routes(precedence, links, graph)
        self.insertion = Insertion(graph, self.routes)
        self.random = random
        self.heads = graph.heads
        self.least_weight = min(links.weights)
        self.goal_count: i64 = len(precedence.plant.goals)
        self.kept_times = filled(graph.size, 0)
        self.kept_cost = 0.0
        self.is_rebuilt = False
        """Whether the move has set all times anew."""
        self.chains = Stack()
        """The first and the last activity of each chain that is to be inserted."""
        self.path = Stack()
        self.marks = filled(len(self.routes.all), NONE)
        self.mark: i64 = 0
        self.own_work: i64 = 0

    def work(self) -> i64:
        return self.own_work + self.graph.work() + self.insertion.work

    def load(self, starts: vec[i64], chosen: vec[i64], keeps_line: bool) -> bool:
        """Take the orders of a schedule; in a line, all from its routes' first starts."""
        graph = self.graph
        size = len(starts)
        keys = starts[:]
        if keeps_line:
            for number in range(len(self.routes.all)):
                route = self.routes.all[number]
                for activity in route:
                    keys[activity] = starts[route[0]] * len(self.routes.all) + number
        order = indices(size)
        self.own_work += 20 * size + sort_by_key(order, size, keys)
        for place in range(size - 1, -1, -1):
            graph.remove(order[place])
        for activity in order:
            graph.choose(activity, chosen[activity])
            self.heads.potentials[activity] = starts[activity]
            for booking in graph.bookings_of(activity, chosen[activity]):
                graph.book(booking, graph.lengths[booking.machine] - 1)
        self.insertion.keeps_line = keeps_line
        is_bounded = self.heads.recompute(self.routes.roots)
        self.keep()
        return is_bounded

    def keep(self) -> None:
        self.graph.commit()
        self.kept_cost = self.heads.cost

    def undo(self) -> None:
        self.graph.rewind(0)
        self.heads.rewind(0, self.kept_cost)
        if self.is_rebuilt:
            _copy(self.kept_times, self.heads.times, 1)

    def shift(self, thermostat: Thermostat) -> bool:
        """Move one activity of a critical path on its machine, or to another. Whether it pays."""
        graph = self.graph
        random = self.random
        self.is_rebuilt = False
        self._trace_critical_path()
        if self.path.size == 0:
            return False
        step = self.path.items[random.below(self.path.size)]
        if step < 0:
            moved = ~step
            self._reassign(moved)
        else:
            booking = graph.bookings[step]
            distance: i64 = 1
            while random.below(4) == 0:
                distance += 1
            target = max(booking.place - distance, 1)
            if distance > 1 and random.below(2) == 0:
                booking = graph.at(booking.machine, booking.place - 1)
                target = min(booking.place + distance, graph.lengths[booking.machine] - 2)
            moved = booking.node
            self._cancel(booking)
            self._book(booking, target)
        is_acyclic = self.heads.revise(graph.tails, moved)
        return is_acyclic and thermostat.accepts(self.heads.cost - self.kept_cost)

    def _trace_critical_path(self) -> None:
        """Note its bookings that wait for their machines, and its activities that have a choice."""
        graph = self.graph
        heads = self.heads
        self.path.clear()
        node: i64 = NONE
        for _attempt in range(4 * len(graph.goals)):
            node = graph.goals[self.random.below(len(graph.goals))]
            self.own_work += 4
            if heads.times[node] > heads.floors[node]:
                break
        for _step in range(graph.size):
            arc = heads.tight_arc(graph.tails, node)
            self.own_work += 6
            if node < graph.origin and len(graph.activities[node].options) > 1:
                self.path.push(~node)
            if arc == NONE or graph.tails.targets[arc] == graph.origin:
                break
            if graph.entered[arc] != NONE:
                self.path.push(graph.entered[arc])
            node = graph.tails.targets[arc]

    def _reassign(self, activity: i64) -> None:
        """It starts on its new machines at some time between being ready and its present start."""
        graph = self.graph
        heads = self.heads
        options = graph.activities[activity].options
        old = graph.chosen[activity]
        option = (old + 1 + self.random.below(len(options) - 1)) % len(options)
        if options[option].is_absent or options[old].is_absent:
            return
        for booking in graph.bookings_of(activity, old):
            self._cancel(booking)
        graph.choose(activity, option)
        arc = heads.tight_arc(graph.tails, activity)
        time = heads.floors[activity]
        if arc != NONE:
            time = heads.times[graph.tails.targets[arc]] + graph.tails.lags[arc]
        time += self.random.below(max(heads.times[activity] - time, 0) + options[old].duration + 1)
        for booking in graph.bookings_of(activity, option):
            place = graph.lengths[booking.machine] - 1
            while place > 1 and heads.times[graph.at(booking.machine, place - 1).node] >= time:
                place -= 1
                self.own_work += 2
            self._book(booking, place)
        heads.touch(activity, time)
        for link in graph.links[activity]:
            heads.touch(link.target, max(heads.times[link.target], time + 1))

    def _cancel(self, booking: Booking) -> None:
        later = self.graph.at(booking.machine, booking.place + 1).node
        self.graph.cancel(booking)
        self.heads.touch(later, self.heads.times[later])

    def _book(self, booking: Booking, place: i64) -> None:
        graph = self.graph
        times = self.heads.times
        earlier = graph.at(booking.machine, place - 1).node
        later = graph.at(booking.machine, place).node
        graph.book(booking, place)
        turn = max(times[booking.node], times[earlier] + 1)
        self.heads.touch(
            booking.node, turn if later == graph.origin else min(turn, times[later] - 1)
        )
        self.heads.touch(later, times[later])

    def rebuild(self, thermostat: Thermostat) -> bool:
        """Take out some chains and insert them again (Ruiz and Stützle 2007). Whether it pays."""
        graph = self.graph
        heads = self.heads
        insertion = self.insertion
        self.is_rebuilt = True
        _copy(heads.times, self.kept_times, 1)
        _copy(heads.times, heads.potentials, 1)
        for goal in graph.goals:
            graph.tails.floors[goal] = -heads.times[goal]
        allowance = thermostat.allowance(self.least_weight * float(self.routes.mean_duration))
        most = i64(min(allowance / self.least_weight, float(MAX_OVERRUN)))
        if self.goal_count > 1:
            most += self.random.below(TRADE_DURATIONS * self.routes.mean_duration)
        self._ruin()
        is_whole = heads.recompute(self.routes.roots)
        for at in range(0, self.chains.size, 2):
            if not is_whole:
                break
            _copy(heads.times, heads.potentials, 1)
            _copy(heads.times, graph.tails.potentials, -1)
            self.own_work += graph.size
            is_whole = graph.tails.recompute(graph.goals) and insertion.insert(
                self.chains.items[at], self.chains.items[at + 1], most
            )
        rise = heads.cost - self.kept_cost
        is_accepted = is_whole and rise <= allowance
        if rise > 0.0 or not is_whole:
            thermostat.note_rise(is_accepted)
        return is_accepted

    def _ruin(self) -> None:
        """Take out whole routes, or their parts in a window of time."""
        random = self.random
        routes = self.routes.all
        times = self.heads.times
        centre = routes[random.below(len(routes))]
        focus = centre[random.below(len(centre))]
        count = min(1 + random.below(MAX_RUINED), len(routes))
        is_window = random.below(100) < WINDOW_PERCENT and not self.insertion.keeps_line
        is_near = is_window or random.below(2) == 0
        reach = self.routes.mean_duration * (1 + random.below(len(centre)))
        self.chains.clear()
        self.insertion.barred = NONE
        self.mark += 1
        for _attempt in range(8 * len(routes)):
            number = random.below(len(routes))
            first: i64 = NONE
            last: i64 = NONE
            for activity in routes[number]:
                if abs(times[activity] - times[focus]) <= reach or not is_near:
                    first = activity if first == NONE else first
                    last = activity
            self.own_work += 4 + 2 * len(routes[number])
            if first != NONE and self.marks[number] != self.mark:
                self.marks[number] = self.mark
                self._take_out(
                    routes[number], first if is_window else NONE, last if is_window else NONE
                )
                if self.chains.size >= 2 * count * (1 + i64(is_window)):
                    return

    def _take_out(self, route: vec[i64], first: i64, last: i64) -> None:
        """Optional activities that are left out stay so, and end the chain."""
        graph = self.graph
        members = vec[i64]()
        for activity in route:
            if graph.activities[activity].options[graph.chosen[activity]].is_absent:
                if len(members) > 0:
                    break
            elif len(members) > 0 or activity == first or first == NONE:
                members = append(members, activity)
            if activity == last:
                break
        if len(members) == 0:
            return
        if self.chains.size == 0 and self.random.below(2) == 0:
            activity = members[self.random.below(len(members))]
            for booking in graph.bookings_of(activity, graph.chosen[activity]):
                self.insertion.barred = booking.number
                self.insertion.barred_before = graph.at(booking.machine, booking.place + 1).number
        self.chains.push_pair(members[0], members[-1])
        for activity in members:
            graph.remove(activity)


def _copy(source: vec[i64], target: vec[i64], factor: i64) -> None:
    for place in range(len(source)):
        target[place] = factor * source[place]

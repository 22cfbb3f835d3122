"""Simulated annealing in rounds, each with one sort of move, on lists or on machines' orders."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.specialists.scheduling.annealing.lists.search import ListSearch, Outcome
from unanim.native.specialists.scheduling.annealing.orders.rigid import (
    RigidSearch,
    has_room_for_table,
)
from unanim.native.specialists.scheduling.annealing.orders.search import OrderSearch
from unanim.native.specialists.scheduling.annealing.thermostat import Thermostat

# The sorts of move.
JOBS: Final = 0
ACTIVITIES: Final = 1
LINES: Final = 2
CHAINS: Final = 3
SHIFTS: Final = 4
PIECES: Final = 5

RATES: Final = [
    (0.08, 0.003),
    (0.08, 0.003),
    (0.2, 0.03),
    (0.2, 0.03),
    (0.15, 0.005),
    (0.012, 0.0012),
]
"""By sort, the shares of rises that are accepted as a round begins and ends."""
FIRST_LENGTH: Final = 10_000
"""The work of a first round, for each activity."""
MAX_SIZE: Final = 1000
"""Larger plants get no longer first rounds, so that every sort soon has a turn."""
GROWTH: Final = 1.5
MOST_CREDIT: Final = 4.0
LEAST_CREDIT: Final = 0.25
SECOND: Final = 0.25
"""The share of a sort that another is likely to outdo."""
MINOR: Final = 0.05
"""That of a list's moves, where the graph knows all that matters."""
BATCH: Final = 1 << 12


@final
class Sort:
    def __init__(self, kind: i64, share: float, length: i64, thermostat: Thermostat) -> None:
        self.kind = kind
        self.share = share
        """What the plant's structure suggests; `credit` follows the results."""
        self.credit = 1.0
        self.due = float(length) / share
        self.length = length
        self.thermostat = thermostat
        self.is_checked = False
        """Whether the graph has proved to leave out something that matters."""


@final
class Rounds:
    """Each round cools from the best schedule, and is longer than the last of its sort.

    The graph of the orders is a relaxation, so its schedules count once a list has repeated them.
    """

    def __init__(self, lists: ListSearch) -> None:
        self.lists = lists
        self.orders: OrderSearch | None = None
        self.rigid: RigidSearch | None = None
        self.sorts: list[Sort] = []
        self.sort: Sort | None = None
        self.round_end: i64 = 0
        self.has_gained = False
        self.record = 0.0
        """The graph's least cost in this round."""
        self.unjudged = vec[i64]()
        self.unjudged_options = vec[i64]()
        self.offset = 0.0
        """What the objective adds to the graph's cost."""
        self.best_line: Outcome | None = None

    def work(self) -> i64:
        orders = self.orders
        rigid = self.rigid
        work = self.lists.work() + (i64(0) if rigid is None else rigid.work)
        return work + (i64(0) if orders is None else orders.work())

    def run(self, work: i64) -> None:
        """It stops early at its first schedule."""
        lists = self.lists
        limit = self.work() + work
        is_first = lists.best is None
        while self.work() < limit and not (is_first and lists.best is not None):
            sort = self.sort
            if lists.is_dispatching():
                lists.dispatch()
            elif sort is None or self.work() >= self.round_end:
                self._judge()
                self._next_round()
            else:
                self._move(sort)
        self._judge()

    def _choose_sorts(self) -> None:
        precedence = self.lists.precedence
        plant = precedence.plant
        size = len(plant.activities)
        has_jobs = float(precedence.job_count > 1)
        shares = [has_jobs, 1.0, 0.0, 0.0, 0.0, 0.0]
        is_relaxed = any(not use.is_machine for use in plant.uses) or any(
            option.pauses or option.setup_periods is not None
            for activity in plant.activities
            for option in activity.options
        )
        has_clocks = any(arc.source_clock for each in plant.activities for arc in each.outgoing)
        has_machines = any(use.is_machine for use in plant.uses)
        if has_machines and not has_clocks and (precedence.has_cycles or not is_relaxed):
            orders = self.orders = OrderSearch(precedence, self.lists.random)
            self._share_among_orders(orders, shares)
            if not is_relaxed and len(self.lists.moves.waiters) == 0:
                shares[JOBS] *= MINOR
                shares[ACTIVITIES] = MINOR
        for kind in [PIECES, LINES, JOBS, CHAINS, SHIFTS, ACTIVITIES]:
            if shares[kind] > 0.0:
                thermostat = Thermostat(self.lists.random, RATES[kind][0], RATES[kind][1])
                length = FIRST_LENGTH * min(size, MAX_SIZE)
                self.sorts.append(Sort(kind, shares[kind], length, thermostat))

    def _share_among_orders(self, orders: OrderSearch, shares: list[float]) -> None:
        routes = orders.routes
        is_line = routes.is_line and orders.goal_count == 1
        shares[LINES] = float(is_line)
        shares[CHAINS] = SECOND if is_line else 1.0
        if not self.lists.precedence.has_cycles:
            shares[SHIFTS] = shares[CHAINS]
            if any(each.setups is not None for each in orders.graph.resources):
                # Insertion looks at one path, and is blind to the set-ups that it adds elsewhere.
                shares[CHAINS] = SECOND
        rigid_part = routes.rigid_part()
        if rigid_part > 0.5 and has_room_for_table(orders.graph, routes):
            self.rigid = RigidSearch(orders.graph, routes, orders.goal_count, orders.random)
            shares[PIECES] = 1.0
            if rigid_part == 1.0:
                shares[CHAINS] = SECOND

    def _next_round(self) -> None:
        last = self.sort
        if last is None:
            self._choose_sorts()
        else:
            credit = 2.0 * last.credit if self.has_gained else 0.6 * last.credit
            last.credit = max(LEAST_CREDIT, min(credit, MOST_CREDIT))
            last.length = i64(GROWTH * float(last.length))
            last.due += float(last.length) / (last.share * last.credit)
        sort = self.sort = min(self.sorts, key=lambda each: each.due)
        self.has_gained = False
        self.round_end = self.work() + sort.length
        if sort.kind <= ACTIVITIES:
            self.lists.begin(sort.kind == JOBS)
        elif not self._load(sort):
            self.round_end = 0

    def _load(self, sort: Sort) -> bool:
        orders = self.orders
        start = self.lists.best
        assert orders is not None and start is not None
        line = self.best_line
        is_loaded = orders.load(start.starts(), start.chosen, sort.kind == LINES)
        cost = orders.kept_cost + self.offset
        if sort.kind == LINES and line is not None and cost > float(line.objective):
            is_loaded = orders.load(line.starts(), line.chosen, True)
        self.record = orders.kept_cost
        if is_loaded:
            self._repeat(sort, orders.heads.times, orders.graph.chosen)
            self.offset = float(self.lists.objective) - self.record
            if sort.kind == PIECES and self.rigid is not None:
                self.rigid.load()
        return is_loaded

    def _move(self, sort: Sort) -> None:
        lists = self.lists
        orders = self.orders
        rigid = self.rigid
        thermostat = sort.thermostat
        thermostat.cool(1.0 - float(self.round_end - self.work()) / float(sort.length))
        until = self.work() + BATCH
        best = lists.best
        while self.work() < until:
            if orders is None or sort.kind <= ACTIVITIES:
                lists.try_move(thermostat)
            elif rigid is not None and sort.kind == PIECES:
                if rigid.move(thermostat, orders.least_weight) and rigid.cost < self.record:
                    self._note_record(rigid.cost, rigid.times(), rigid.chosen)
            elif orders.shift(thermostat) if sort.kind == SHIFTS else orders.rebuild(thermostat):
                self._keep(orders, sort)
            else:
                orders.undo()
        self.has_gained = self.has_gained or lists.best is not best

    def _keep(self, orders: OrderSearch, sort: Sort) -> None:
        heads = orders.heads
        if sort.is_checked:
            self._repeat(sort, heads.times, orders.graph.chosen)
            best = self.lists.best
            if best is not None and self.lists.violation > best.violation:
                orders.undo()
                return
        elif heads.cost < self.record:
            self._note_record(heads.cost, heads.times[:], orders.graph.chosen[:])
            orders.own_work += len(heads.times)
        orders.keep()

    def _note_record(self, cost: float, times: vec[i64], chosen: vec[i64]) -> None:
        self.record = cost
        self.unjudged = times
        self.unjudged_options = chosen

    def _judge(self) -> None:
        """See whether the graph's best schedule is as good as it seems."""
        sort = self.sort
        lists = self.lists
        if len(self.unjudged) == 0 or sort is None:
            return
        self._repeat(sort, self.unjudged, self.unjudged_options)
        self.unjudged = vec[i64]()
        best = lists.best
        is_dearer = float(lists.objective) > self.record + self.offset + 0.5
        if best is not None and (lists.violation > best.violation or is_dearer):
            sort.is_checked = True
            sort.share *= MINOR if sort.kind >= SHIFTS else 0.5
            self.round_end = 0
            for each in self.sorts:
                if each.kind <= ACTIVITIES and each.share < 1.0:
                    each.share = 1.0
                    each.due = min(each.due, sort.due)

    def _repeat(self, sort: Sort, starts: vec[i64], chosen: vec[i64]) -> None:
        lists = self.lists
        best = lists.best
        lists.repeat(starts, chosen)
        self.has_gained = self.has_gained or lists.best is not best
        line = self.best_line
        if sort.kind == LINES and (
            line is None or line.is_beaten_by(lists.violation, lists.objective)
        ):
            self.best_line = lists.outcome()

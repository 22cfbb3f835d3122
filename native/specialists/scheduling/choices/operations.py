"""The tasks of a problem, each with every way in which it can be done."""

from typing import Final, final

from unanim.native.problem import EQUAL, UNGUARDED, Linear, Problem
from unanim.native.settings import Settings
from unanim.native.specialists.scheduling.choices.cases import Case, Splitter
from unanim.native.specialists.scheduling.choices.links import Conditionals, Link, link_of
from unanim.native.specialists.scheduling.choices.requests import NOTHING, Request, Requests
from unanim.native.specialists.scheduling.precedences import MAX_GAP

ITEMS_PER_WAY: Final = 32


@final
class Holding:
    def __init__(self, resource: int, duration: int, demand: int, kind: int) -> None:
        self.resource = resource
        self.duration = duration
        self.demand = demand
        self.kind = kind


@final
class Way:
    """One case of a task, with the resources that it then surely holds."""

    def __init__(self, case: Case, requests: list[Request]) -> None:
        self.case = case
        self.holdings: list[Holding] = []
        self.duration = 0
        for request in requests:
            selector = request.selector
            if (
                selector != NOTHING
                and not case.lower(selector) == case.upper(selector) == request.value
            ):
                continue
            demand = 1 if request.demand == NOTHING else case.lower(request.demand)
            if request.duration == NOTHING:
                duration = min(min([case.gap(link, case) for link in request.links]), MAX_GAP)
            else:
                duration = case.lower(request.duration)
            if duration > 0 and demand > 0:
                self.holdings.append(Holding(request.resource, duration, demand, request.kind))
                self.duration = max(self.duration, duration)
        self.machine = NOTHING
        """The machine among its resources whose order and set-ups are followed."""
        self.slot = 0
        """Its place among the ways on that machine."""


@final
class Operation:
    def __init__(self, start: int, ways: list[Way]) -> None:
        self.start = start
        self.ways = ways
        self.links: list[Link] = []
        """Those that lead out of it, other than set-ups."""

    def decides(self, literal: int) -> bool:
        """Whether one of its ways makes the literal true."""
        return any(way.case.is_true(literal) for way in self.ways)


@final
class Operations:
    def __init__(
        self, problem: Problem, requests: Requests, conditionals: Conditionals, settings: Settings
    ) -> None:
        self.problem = problem
        self.settings = settings
        self.requests = requests
        self.conditionals = conditionals
        self.by_start: dict[int, Operation] = {}
        self.fixtures: list[Operation] = []
        """Tasks at fixed times, such as breaks."""
        self.root = Case(problem, [])
        self.links: list[Link] = []
        """The unconditional links into or out of a task."""
        self.other_linears: list[Linear] = []
        """The unguarded rows that are no such link."""
        self.anchors: dict[int, Request] = {}
        """For a start that only one mode has, its request, which now names the task's own start."""

    def read(self) -> bool:
        """False if the tasks cannot be told apart, or it would take too long."""
        problem = self.problem
        splitter = Splitter(self._without_orders(), self.settings)
        self.settings.checkpoint()
        if not splitter.is_feasible:
            return False
        self.root = Case(splitter.problem, [])
        self._anchor(splitter)
        grouped: dict[int, list[Request]] = {}
        for request in self.requests.all:
            if problem.lower[request.start] < problem.upper[request.start]:
                grouped.setdefault(request.start, []).append(request)
            elif request.selector == NOTHING:
                self.fixtures.append(Operation(request.start, [Way(self.root, [request])]))
        for start, requests in grouped.items():
            selectors = [request.selector for request in requests if request.selector != NOTHING]
            sizes = [request.duration for request in requests] + [
                request.demand for request in requests
            ]
            sizes = [size for size in sizes if size != NOTHING and not self.root.is_fixed(size)]
            ways = [Way(case, requests) for case in splitter.split(selectors, sizes)]
            ways = [way for way in ways if self._fits(way)]
            if not ways or splitter.is_over_budget():
                return False
            self.by_start[start] = Operation(start, ways)
            self.pace(self.by_start[start])
        self._read_links()
        return len(self.by_start) > 0

    def pace(self, operation: Operation) -> None:
        """Note that a long pass has dealt with it."""
        self.settings.pace(ITEMS_PER_WAY * len(operation.ways))

    def _fits(self, way: Way) -> bool:
        return all(each.demand <= self.requests.capacities[each.resource] for each in way.holdings)

    def _without_orders(self) -> Problem:
        """A choice then affects little but its own task, so trying it is quick."""
        problem = self.problem
        starts = {request.start for request in self.requests.all}
        relaxation = problem.with_bounds(problem.lower, problem.upper)
        relaxation.clauses = self.conditionals.other_clauses
        relaxation.linears = []
        for row in problem.linears:
            times = [each for each in row.variables if each in starts]
            if not times or (len(times) == 1 and not self._is_link(row, starts)):
                relaxation.linears.append(row)
        return relaxation

    def _is_link(self, row: Linear, starts: set[int]) -> bool:
        return len(row.variables) > 1 and link_of(self.problem, row, 1, starts) is not None

    def _anchor(self, splitter: Splitter) -> None:
        """A mode with a start of its own, which equals another while it is chosen, takes that."""
        ties = self.conditionals.ties
        if not ties:
            return
        ordered: set[int] = set()
        for linear in self.problem.linears:
            if linear.guard == UNGUARDED and len(linear.variables) > 1:
                ordered.update(linear.variables)
        for request in self.requests.all:
            own = request.start
            if request.selector == NOTHING or own in ordered or own not in ties:
                continue
            # The selector becomes an alternative of the moved links, so it has to be a literal.
            if not self.problem.is_boolean(request.selector):
                continue
            case = splitter.assume(request.selector, request.value)
            for guard, other in ties[own]:
                if case.is_true(guard) and (other in ordered or len(ties[other]) > len(ties[own])):
                    request.start = other
                    self.anchors[own] = request
                    break

    def _read_links(self) -> None:
        starts = set(self.by_start)
        for row in self.problem.index.plain():
            self.settings.pace(len(row.variables))
            links: list[Link] = []
            if not starts.isdisjoint(row.variables):
                for sign in [1, -1] if row.relation == EQUAL else [1]:
                    link = link_of(self.problem, row, sign, starts)
                    if link is not None and (link.before in starts or link.after in starts):
                        links.append(link)
            if len(links) == 2:
                # Of `end = start + duration`, the half that leads forward in time.
                forward = [link for link in links if link.longest_gap(self.problem) > 0]
                links = forward or [link for link in links if link.before in starts] or links
            if links:
                self._add_link(links[0])
            else:
                self.other_linears.append(row)

    def _add_link(self, link: Link) -> None:
        self.links.append(link)
        if link.before in self.by_start:
            self.by_start[link.before].links.append(link)

    def anchored(self, link: Link) -> Link:
        """The link between the tasks' own starts."""
        if link.before not in self.anchors and link.after not in self.anchors:
            return link
        moved = link.unless(link.alternatives[:])
        for time in [link.before, link.after]:
            request = self.anchors.get(time)
            if request is not None:
                moved.alternatives.append(
                    ~request.selector if request.value == 1 else request.selector
                )
                if time == link.before:
                    moved.before = request.start
                else:
                    moved.after = request.start
        return moved

"""Finds what each task may ask of each resource, however the resource is written."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.analysis.graph import CliqueCover, Graph
from unanim.native.kernel.literals import NONE
from unanim.native.problem import Problem
from unanim.native.rows.resources import Cumulative, NoOverlap2d, SetupTimes, TaskRow
from unanim.native.specialists.scheduling.network.precedences import MAX_GAP
from unanim.native.specialists.scheduling.network.resources import CLIQUE_WORK, capacity_of
from unanim.native.specialists.scheduling.reading.cases import MAX_SELECTOR_VALUES, Case
from unanim.native.specialists.scheduling.reading.links import Conditionals, Link
from unanim.native.support.changeovers import KindTable
from unanim.native.support.union_find import UnionFind

LEAST_DENSITY: Final = 0.75
"""Tasks with so many of their pairs disjoint are taken for a machine: the rest may be in order."""

Vertex = tuple[int, int, int]
"""A start, and the variable and value that put it on a machine."""


@final
class Request:
    """While `selector` has `value`, the task at `start` holds a resource."""

    def __init__(self, resource: int, start: int, selector: int, value: int) -> None:
        self.resource = resource
        self.start = start
        self.selector = selector
        """A variable, or `NONE` if there is no condition."""
        self.value = value
        self.duration: int = NONE
        """A variable; or `NONE` if the task lasts for the least gap of its `links`."""
        self.links: list[Link] = []
        self.demand: int = NONE
        """A variable, or `NONE` for one unit."""
        self.kind: int = NONE

    def applies_in(self, case: Case) -> bool:
        selector = self.selector
        return selector == NONE or case.lower(selector) == case.upper(selector) == self.value

    def duration_in(self, case: Case) -> int:
        if self.duration == NONE:
            return min(min([case.gap(link, case) for link in self.links]), MAX_GAP)
        return case.lower(self.duration)

    def demand_in(self, case: Case) -> int:
        return 1 if self.demand == NONE else case.lower(self.demand)


@final
class Requests:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.all: list[Request] = []
        self.capacities: list[int] = []
        self.rows: dict[int, TaskRow] = {}
        """For each resource that one row states."""
        self.doubtful: set[int] = set()
        """The resources that are only a guess, and so must give no bound."""
        self.setups: dict[int, KindTable] = {}
        """For each machine whose row has set-up times."""
        self.gathered: list[tuple[Link, Link]] = []
        """The disjunctions that the machines stand for."""
        for row in problem.rows:
            if isinstance(row, TaskRow):
                self._read_resource(row)
            elif isinstance(row, NoOverlap2d) and not self._read_lanes(
                row.xs, row.widths, row.ys, row.heights
            ):
                self._read_lanes(row.ys, row.heights, row.xs, row.widths)

    def _new_resource(self, capacity: int) -> int:
        self.capacities.append(capacity)
        return len(self.capacities) - 1

    def _read_resource(self, row: TaskRow) -> None:
        problem = self.problem
        present = row.present
        resource = self._new_resource(capacity_of(problem, row))
        self.rows[resource] = row
        if isinstance(row, SetupTimes):
            self.setups[resource] = KindTable(row.table)
        for task in range(len(present)):
            selector = max(present[task], ~present[task])
            value = 1 if present[task] >= 0 else 0
            if problem.lower[selector] <= value <= problem.upper[selector]:
                request = Request(resource, row.starts[task], self._if_open(selector), value)
                request.duration = row.durations[task]
                request.demand = row.demands[task] if isinstance(row, Cumulative) else NONE
                request.kind = row.kinds[task] if isinstance(row, SetupTimes) else NONE
                self.all.append(request)

    def _if_open(self, selector: int) -> int:
        return selector if self.problem.lower[selector] < self.problem.upper[selector] else NONE

    def _read_lanes(
        self, starts: list[int], durations: list[int], lanes: list[int], heights: list[int]
    ) -> bool:
        """Boxes of height 1 are tasks, and each row of the plane is a machine."""
        lower = self.problem.lower
        upper = self.problem.upper
        for box in range(len(starts)):
            is_thin = lower[heights[box]] == upper[heights[box]] == 1
            if not is_thin or upper[lanes[box]] - lower[lanes[box]] >= MAX_SELECTOR_VALUES:
                return False
        machines: dict[int, int] = {}
        for box in range(len(starts)):
            for lane in self._values_of(lanes[box]):
                if lane not in machines:
                    machines[lane] = self._new_resource(1)
                request = Request(machines[lane], starts[box], self._if_open(lanes[box]), lane)
                request.duration = durations[box]
                self.all.append(request)
        return True

    def _values_of(self, variable: int) -> list[int]:
        is_narrow = self.problem.span(variable) < MAX_SELECTOR_VALUES
        return list(self.problem.domain(variable)) if is_narrow else []

    def add_disjunctions(self, conditionals: Conditionals) -> None:
        """Gather into machines the disjunctions of tasks that share no machine yet."""
        if not conditionals.pairs:
            return
        held: dict[int, set[int]] = {}
        for request in self.all:
            if self.capacities[request.resource] == 1:
                held.setdefault(request.start, set()).add(request.resource)
        choosers = {request.start for request in self.all if request.selector != NONE}
        pairs: list[tuple[Link, Link]] = []
        for first, second in conditionals.pairs:
            if len(first.alternatives) > 2 or first in conditionals.boxes:
                continue
            before, after = first.before, first.after
            if before not in held or after not in held or held[before].isdisjoint(held[after]):
                pairs.append((first, second))
            elif first.alternatives or not (before in choosers or after in choosers):
                self.gathered.append((first, second))
        graph = _Disjunctions()
        owners = _Owners(conditionals, [first for first, _ in pairs])
        for first, second in pairs:
            edges = self._vertices(first, conditionals, owners)
            for one, other in edges:
                graph.join(one, other, first, second)
            if edges:
                self.gathered.append((first, second))
        for members, is_sure in graph.machines():
            resource = self._new_resource(1)
            if not is_sure:
                self.doubtful.add(resource)
            for member in members:
                start, selector, value = graph.vertices[member]
                request = Request(resource, start, selector, value)
                request.links = graph.links[member]
                self.all.append(request)

    def _vertices(
        self, link: Link, conditionals: Conditionals, owners: "_Owners"
    ) -> list[tuple[Vertex, Vertex]]:
        """The pairs of conditions, one for each task, under which the link has no alternative."""
        conditions = conditions_of(link, conditionals)
        if len(conditions) > 2:
            return []
        while len(conditions) < 2:
            conditions.append((NONE, 0))
        if owners.prefers_swapping(link, conditions[0][0], conditions[1][0]):
            conditions.reverse()
        own, own_value = conditions[0]
        other, other_value = conditions[1]
        if len(link.alternatives) == 1 and link.alternatives[0] in conditionals.differing:
            common = set(self._values_of(own)).intersection(self._values_of(other))
            return [
                (
                    (link.before, self._if_open(own), value),
                    (link.after, self._if_open(other), value),
                )
                for value in sorted(common)
            ]
        if any(alternative in conditionals.differing for alternative in link.alternatives):
            return []
        return [((link.before, own, own_value), (link.after, other, other_value))]


def conditions_of(link: Link, conditionals: Conditionals) -> list[tuple[int, int]]:
    """The variables, with their values, that make the alternatives false."""
    conditions: list[tuple[int, int]] = []
    for alternative in link.alternatives:
        if alternative in conditionals.differing:
            first, second = conditionals.differing[alternative]
            conditions += [(first, 0), (second, 0)]
        elif alternative in conditionals.values:
            conditions.append(conditionals.values[alternative])
        else:
            conditions.append((alternative, 0) if alternative >= 0 else (~alternative, 1))
    return conditions


@final
class _Owners:
    """A variable belongs to the task in whose disjunctions it is most often a condition."""

    def __init__(self, conditionals: Conditionals, links: list[Link]) -> None:
        self.counts: dict[tuple[int, int], int] = {}
        for link in links:
            for variable, _ in conditions_of(link, conditionals):
                for start in [link.before, link.after]:
                    self.counts[start, variable] = self.counts.get((start, variable), 0) + 1

    def prefers_swapping(self, link: Link, first: int, second: int) -> bool:
        counts = self.counts
        kept = counts.get((link.before, first), 0) + counts.get((link.after, second), 0)
        swapped = counts.get((link.before, second), 0) + counts.get((link.after, first), 0)
        if kept == swapped:
            return (link.before < link.after) != (first < second)
        return swapped > kept


@final
class _Disjunctions:
    def __init__(self) -> None:
        self.numbers: dict[Vertex, int] = {}
        self.vertices: list[Vertex] = []
        self.links: list[list[Link]] = []
        self.ends = vec[i64]()

    def join(self, one: Vertex, other: Vertex, forward: Link, backward: Link) -> None:
        self._attach(one, forward)
        self._attach(other, backward)

    def _attach(self, vertex: Vertex, link: Link) -> None:
        if vertex[1] == NONE:
            vertex = (vertex[0], NONE, 0)
        if vertex not in self.numbers:
            self.numbers[vertex] = len(self.vertices)
            self.vertices.append(vertex)
            self.links.append([])
        self.links[self.numbers[vertex]].append(link)
        self.ends = append(self.ends, self.numbers[vertex])

    def machines(self) -> list[tuple[list[int], bool]]:
        """Sets of vertices, each with whether it is a clique."""
        graph = Graph(len(self.vertices), self.ends)
        cover = CliqueCover(graph, CLIQUE_WORK)
        machines: list[tuple[list[int], bool]] = []
        connected = UnionFind(len(self.vertices))
        for edge in range(0, len(self.ends), 2):
            connected.join(self.ends[edge : edge + 2])
        for members in connected.sets():
            degrees = sum([len(graph.neighbours[member]) for member in members])
            complete = len(members) * (len(members) - 1)
            if float(degrees) >= LEAST_DENSITY * complete:
                machines.append((members, degrees == complete))
            else:
                for member in members:
                    cover.cover_edges_at(member, 2)
        return machines + [(clique, True) for clique in cover.cliques]

"""The scheduling relaxation of a problem: nodes in time, arcs, resources and costs."""

from typing import final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.problem import Problem
from unanim.native.specialists.scheduling.network.graph import (
    NEVER,
    Arc,
    Direction,
    mirrored,
    reverse,
    topological_order,
    without_cycles,
)
from unanim.native.specialists.scheduling.network.precedences import MAX_GAP, Precedences
from unanim.native.specialists.scheduling.network.resources import Resource
from unanim.native.support.buffers import filled


@final
class Use:
    """A task: it holds `demand` of a resource for `duration`, from `offset` after its node."""

    def __init__(self, node: i64, offset: i64, duration: i64, demand: i64) -> None:
        self.node = node
        self.offset = offset
        self.duration = duration
        self.demand = demand


@final
class TemporalNetwork:
    """Tasks that move together share a node, whose duration spans them all.

    A node with no freedom is *pinned*. It has no arcs, since releases and deadlines stand in.
    """

    def __init__(self, problem: Problem, resources: list[Resource]) -> None:
        precedences = Precedences(problem, resources)
        self.nodes = precedences.nodes
        self.offsets = precedences.offsets
        """A variable with a node is the node's start plus this."""
        self.durations = filled(precedences.node_count, 0)
        self.releases = filled(precedences.node_count, NEVER)
        self.deadlines = filled(precedences.node_count, -NEVER)
        """The latest starts."""
        self.capacities = [resource.capacity for resource in resources]
        self._start_nodes_with_tasks(resources)
        for variable in range(len(self.nodes)):
            node = self.nodes[variable]
            if node >= 0:
                lower = _cut(precedences.lower[variable] - self.offsets[variable])
                upper = _cut(precedences.upper[variable] - self.offsets[variable])
                self.releases[node] = max(self.releases[node], lower)
                self.deadlines[node] = min(self.deadlines[node], upper)
        self.uses = [self._uses_of(problem, resource) for resource in resources]
        self.size = len(self.durations)
        self.machines = {place for place in range(len(resources)) if resources[place].is_machine()}
        """The resources that take one task at a time."""

        arcs: list[Arc] = []
        for before, gap, after in precedences.arcs:
            source: i64 = self.nodes[before]
            if source != self.nodes[after]:
                lag = _cut(self.offsets[before] + gap - self.offsets[after])
                arcs.append(Arc(source, lag - self.durations[source], self.nodes[after]))
        arcs = without_cycles(self.durations, arcs)
        self.forward, self.backward = self._directions(arcs)
        self.pinned = [self.releases[node] == self.deadlines[node] for node in range(self.size)]
        free = [arc for arc in arcs if not (self.pinned[arc.source] or self.pinned[arc.target])]
        if len(free) < len(arcs):
            self.forward, self.backward = self._directions(free)

        self.weights: dict[int, int] = {}
        """The objective's coefficient of each node that has one."""
        for variable, coefficient in problem.objective.items():
            node = self.nodes[variable]
            if node >= 0:
                self.weights[node] = self.weights.get(node, 0) + coefficient
        self.goal = self._latest_costly_node()
        """The node that is most like a makespan, or `NONE`."""
        self.tails = filled(self.size, NEVER)
        """The least time from the end of each node to the start of the goal."""
        if self.goal != NONE:
            self.tails[self.goal] = -self.durations[self.goal]
            self.backward.push(self.tails)

    def _start_nodes_with_tasks(self, resources: list[Resource]) -> None:
        shifts: dict[int, int] = {}
        for resource in resources:
            for start in resource.starts:
                if self.offsets[start] < 0:
                    node = self.nodes[start]
                    shifts[node] = min(shifts.get(node, 0), self.offsets[start])
        if shifts:
            for variable in range(len(self.nodes)):
                self.offsets[variable] -= shifts.get(self.nodes[variable], 0)

    def _uses_of(self, problem: Problem, resource: Resource) -> list[Use]:
        uses: list[Use] = []
        for task in range(len(resource.starts)):
            start = resource.starts[task]
            node: i64 = self.nodes[start]
            offset = _cut(self.offsets[start])
            if problem.lower[start] == problem.upper[start]:
                # Unrelated tasks may share one constant.
                node = len(self.durations)
                offset = 0
                self.durations = append(self.durations, 0)
                self.releases = append(self.releases, problem.lower[start])
                self.deadlines = append(self.deadlines, problem.lower[start])
            self.durations[node] = max(self.durations[node], offset + _cut(resource.spans[task]))
            uses.append(Use(node, offset, _cut(resource.durations[task]), resource.demands[task]))
        return uses

    def _directions(self, arcs: list[Arc]) -> tuple[Direction, Direction]:
        """Also tightens the releases and deadlines along the arcs."""
        order = topological_order(self.size, arcs)
        forward = Direction(self.durations, self.releases, arcs, order)
        forward.push(self.releases)
        order = order[:]
        reverse(order)
        backward = Direction(self.durations, self.mirror(self.deadlines[:]), mirrored(arcs), order)
        backward.push(backward.releases)
        self.deadlines = self.mirror(backward.releases[:])
        return forward, backward

    def mirror(self, starts: vec[i64]) -> vec[i64]:
        """Turn starts, in place, into those of the other direction."""
        for node in range(self.size):
            starts[node] = -starts[node] - self.durations[node]
        return starts

    def _latest_costly_node(self) -> i64:
        goal: i64 = NONE
        for node in self.forward.order:
            is_later = goal == NONE or self.releases[node] >= self.releases[goal]
            if is_later and self.weights.get(node, 0) > 0:
                goal = node
        return goal

    def is_about_makespan(self) -> bool:
        """Whether the goal outweighs all other nodes, or no node has a cost."""
        total = sum([abs(weight) for weight in self.weights.values()])
        return total <= 2 * self.weights.get(self.goal, 0)

    def distances_from(self, node: i64) -> vec[i64]:
        """How much later than `node` each node starts at least."""
        distances = filled(self.size, NEVER)
        distances[node] = 0
        self.forward.push(distances)
        return distances

    def starts_in(self, solution: list[int]) -> vec[i64]:
        starts = self.releases[:]
        for variable in range(len(self.nodes)):
            if self.nodes[variable] >= 0:
                starts[self.nodes[variable]] = solution[variable] - self.offsets[variable]
        return starts


def _cut(gap: int) -> i64:
    return max(-MAX_GAP, min(gap, MAX_GAP))

"""Reads set-ups that are written as tasks of their own, with a circuit of predecessors."""

from typing import final

from unanim.native.kernel.literals import NONE
from unanim.native.problem import EQUAL, UNGUARDED, Problem
from unanim.native.rows.functions import Element, Indexed, Lookup
from unanim.native.rows.resources import TaskRow
from unanim.native.rows.values import Successors


@final
class Member:
    """If `present`, a set-up runs from `begin` to `start`, as long as its predecessor says."""

    def __init__(self, node: int, present: int, begin: int, start: int, times: list[int]) -> None:
        self.node = node
        self.present = present
        self.begin = begin
        self.start = start
        self.times = times


@final
class SetupCircuit:
    """All of its nodes are members but one, which comes before the first."""

    def __init__(self, predecessors: list[int], members: list[Member]) -> None:
        self.predecessors = predecessors
        self.members = members
        self.depot = min(set(range(len(predecessors))) - {member.node for member in members})
        self.derived = set(predecessors)
        """The variables that follow from the order of the members."""

    def table(self) -> tuple[tuple[int, ...], ...]:
        columns = {member.node: member.times for member in self.members}
        nodes = range(len(self.predecessors))
        return tuple(
            [tuple([columns[new][old] if new in columns else 0 for new in nodes]) for old in nodes]
        )

    def values(self, order: list[Member]) -> dict[int, int]:
        """Those of the predecessors, if these members are present in this order."""
        nodes = [self.depot] + [member.node for member in order]
        return {self.predecessors[nodes[place]]: nodes[place - 1] for place in range(len(nodes))}


def setup_circuits(problem: Problem) -> list[SetupCircuit]:
    index = problem.index
    readers: dict[int, list[Indexed]] = {}
    for indexed in index.rows_of(Indexed) if index.rows_of(Successors) else []:
        readers.setdefault(indexed.index, []).append(indexed)
    starts: dict[int, int] = {}
    for resource in index.rows_of(TaskRow) if readers else []:
        starts.update(zip(resource.durations, resource.starts, strict=True))
    circuits: list[SetupCircuit] = []
    for row in index.rows_of(Successors) if starts else []:
        nodes = row.scope()
        members: list[Member] = []
        results: list[int] = []
        for node in range(len(nodes)):
            own = readers.get(nodes[node], [])
            if any(isinstance(each, Element) for each in own):
                results += [each.result for each in own]
                members += _members(problem, node, own, starts, len(nodes))[:1]
        if len(members) == len(nodes) - 1 > 0:
            circuits.append(SetupCircuit(nodes, members))
            circuits[-1].derived.update(results)
    return circuits


def _members(
    problem: Problem, node: int, readers: list[Indexed], starts: dict[int, int], size: int
) -> list[Member]:
    """Look for `present => duration == times[node before]` and `begin + duration == start`."""
    found: list[Member] = []
    for lookup in readers:
        if not isinstance(lookup, Lookup) or len(lookup.values) != size:
            continue
        for tie in problem.index.linears_with(lookup.result):
            is_tie = tie.relation == EQUAL and tie.is_difference() and tie.bound == 0
            if is_tie and tie.guard != UNGUARDED:
                duration = sum(tie.variables) - lookup.result
                begin = starts.get(duration, NONE)
                start = NONE if begin == NONE else _sum_of(problem, begin, duration)
                if start != NONE:
                    found.append(Member(node, tie.guard, begin, start, lookup.values))
    return found


def _sum_of(problem: Problem, first: int, second: int) -> int:
    for row in problem.index.linears_with(second):
        is_equation = row.guard == UNGUARDED and row.relation == EQUAL and row.bound == 0
        if is_equation and len(row.variables) == 3 and first in row.variables:
            total = sum(row.variables) - first - second
            factors = {row.coefficient_of(first), row.coefficient_of(second)}
            if factors == {-row.coefficient_of(total)}:
                return total
    return NONE

"""Reads the unconditional precedences of a problem, and merges variables at fixed distances."""

from typing import Final, final

from unanim.native.problem import EQUAL, Linear, Problem
from unanim.native.rows.functions import Maximum
from unanim.native.rows.resources import TaskRow
from unanim.native.specialists.scheduling.network.resources import Resource

MAX_GAP: Final = 1 << 39
"""No two times are further apart, as they fit literals; so a wider gap can be cut to this."""


@final
class Precedences:
    """A relaxation of the problem in which each variable is the time of a node plus an offset."""

    def __init__(self, problem: Problem, resources: list[Resource]) -> None:
        self.lower = list(problem.lower)
        self.upper = list(problem.upper)
        self.arcs: list[tuple[int, int, int]] = []
        """Each is `(before, gap, after)`, for `before + gap <= after` on variables."""
        self.ties: dict[int, list[tuple[int, int]]] = {}
        """For a variable, the others that lie at a fixed distance from it, with that distance."""
        self.nodes = [-1] * len(problem.lower)
        self.offsets = [0] * len(problem.lower)
        self.node_count = 0
        self.durations: set[int] = set()
        for row in problem.index.rows_of(TaskRow):
            self.durations.update(row.durations)
        for maximum in problem.index.rows_of(Maximum):
            for variable, offset in zip(maximum.variables, maximum.offsets, strict=True):
                self.arcs.append((variable, offset, maximum.result))
        for linear in problem.index.plain():
            self._read_linear(problem, linear, 1)
            if linear.relation == EQUAL:
                self._read_linear(problem, linear, -1)
        for resource in resources:
            for start in resource.starts + resource.open_starts:
                self._place(start)
        for before, _, after in self.arcs:
            self._place(before)
            self._place(after)

    def _read_linear(self, problem: Problem, row: Linear, sign: int) -> None:
        """Read `sign * sum <= sign * bound`, with each duration at its most lenient value."""
        gap = -sign * row.bound
        before = after = -1
        is_tie = row.relation == EQUAL
        for term in range(len(row.variables)):
            variable = row.variables[term]
            coefficient = sign * row.coefficients[term]
            is_fixed = problem.lower[variable] == problem.upper[variable]
            if is_fixed or (variable in self.durations and coefficient > 0):
                gap += coefficient * problem.lower[variable]
                is_tie = is_tie and is_fixed
            elif coefficient == 1 and before < 0:
                before = variable
            elif coefficient == -1 and after < 0:
                after = variable
            else:
                return
        if before >= 0 and after >= 0:
            if is_tie and abs(gap) < MAX_GAP:
                self.ties.setdefault(before, []).append((after, gap))
            else:
                self.arcs.append((before, gap, after))
        elif before >= 0:
            self.upper[before] = min(self.upper[before], -gap)
        elif after >= 0:
            self.lower[after] = max(self.lower[after], gap)

    def _place(self, variable: int) -> None:
        if self.nodes[variable] >= 0:
            return
        self.nodes[variable] = self.node_count
        self.node_count += 1
        reached = [variable] if variable in self.ties else []
        while reached:
            known = reached.pop()
            for other, distance in self.ties.get(known, []):
                if self.nodes[other] < 0:
                    self.nodes[other] = self.nodes[known]
                    self.offsets[other] = self.offsets[known] + distance
                    reached.append(other)

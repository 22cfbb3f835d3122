"""Orders of the decision variables, from those to free first to those to keep."""

import math
from bisect import bisect_right
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.problem import Problem
from unanim.native.solving.neighbourhoods.sequences import TaskSet
from unanim.native.support.buffers import Stack, filled, padded_lists
from unanim.native.support.randomness import Random

AT_RANDOM: Final = 0
BY_CONSTRAINT: Final = 1
BY_COST: Final = 2
BY_POSITION: Final = 3
BY_VALUE: Final = 4
BY_VALUE_CLASS: Final = 5
BY_AXES: Final = 6
KINDS: Final = 7
# Kinds for the starts of tasks, among which `BY_VALUE` is a window of time.
BY_JOB: Final = 7
BY_MACHINE: Final = 8

MAX_CENTRES: Final = 3
MAX_ARRAYS: Final = 8


@final
class ConstraintGraph:
    """Which free variables share a constraint."""

    def __init__(self, problem: Problem) -> None:
        self.scopes = vec[vec[i64]]()
        self.scopes_of = padded_lists(vec[vec[i64]](), len(problem.lower))
        for scope in problem.index.occurrences().scopes:
            members = vec[i64]()
            for variable in scope:
                if problem.lower[variable] < problem.upper[variable]:
                    members = append(members, variable)
                    self.scopes_of[variable] = append(self.scopes_of[variable], len(self.scopes))
            self.scopes = append(self.scopes, members)


@final
class Orders:
    """Each draw leaves the chosen variables at the front of `order`, and the rest shuffled."""

    def __init__(
        self, problem: Problem, graph: ConstraintGraph, variables: list[int], random: Random
    ) -> None:
        self.problem = problem
        self.graph = graph
        self.random = random
        self.variables = vec[i64](variables)
        self.order = vec[i64](variables)
        self.places = filled(len(problem.lower), NONE)
        self.chosen: i64 = 0
        self.variable_marks = filled(len(problem.lower), 0)
        self.scope_marks = filled(len(graph.scopes), 0)
        self.draws: i64 = 0
        pool = set(variables)
        self.arrays = [
            (shape, cells)
            for shape, cells in problem.arrays
            if len(shape) > 1 and MAX_ARRAYS * len(pool.intersection(cells)) >= len(pool)
        ]
        """Those with axes to follow, and with a good part of the variables."""
        self.tasks: TaskSet | None = None
        """If the variables are its starts, other variables follow their tasks or are free."""
        self.frontier = Stack()
        self.work: i64 = 0
        """That of the latest draw."""

    def draw(self, kind: i64, size: i64, solution: list[int]) -> None:
        self.draws += 1
        self.chosen = 0
        self.work = 6 * len(self.order)
        self.random.shuffle(self.order)
        for place in range(len(self.order)):
            self.places[self.order[place]] = place
        if kind == BY_VALUE_CLASS:
            ranks: dict[int, int] = {}
            self._choose_least(
                [ranks.setdefault(solution[v], len(ranks)) for v in self.order], size
            )
        elif kind == BY_VALUE:
            centre = solution[self.order[0]]
            self._choose_least([abs(solution[variable] - centre) for variable in self.order], size)
        elif kind == BY_AXES:
            self._choose_box(size)
        elif self.tasks is not None and kind >= BY_JOB:
            self._choose_groups(self.tasks.jobs if kind == BY_JOB else self.tasks.machines, size)
        elif kind != AT_RANDOM:
            centres = 1 + self.random.below(MAX_CENTRES)
            for number in range(1, centres + 1):
                self._choose_around(kind, size * number // centres, solution)

    def _choose_around(self, kind: i64, size: i64, solution: list[int]) -> None:
        count = len(self.variables)
        first = self.random.below(count)
        if kind == BY_POSITION:
            for step in range(size - self.chosen):
                self._choose(self.variables[(first + step) % count])
        else:
            centre = self._costly_variable(solution) if kind == BY_COST else i64(NONE)
            self._walk_from(self.variables[first] if centre == NONE else centre, size)

    def _choose_groups(self, groups: list[list[int]], size: i64) -> None:
        for _group in groups:
            for variable in groups[self.random.below(len(groups))]:
                self.work += 4
                if self.chosen == size:
                    return
                self._choose(variable)

    def _choose_box(self, size: i64) -> None:
        """Some rows, or a stretch, on each axis of an array, such as three nurses in one week.

        Arrays of one shape give the same cells.
        """
        random = self.random
        shape = self.arrays[random.below(len(self.arrays))][0]
        layers = [cells for other, cells in self.arrays if other == shape]
        part = float(size) / float(len(self.variables))
        counts = list(shape)
        axes = vec[i64](range(len(shape)))
        self.random.shuffle(axes)
        for turn in range(len(axes)):
            length = shape[axes[turn]]
            own = part if turn == len(axes) - 1 else math.pow(part, random.below(3) / 2)
            counts[axes[turn]] = max(1, min(round(own * length), length))
            part *= length / counts[axes[turn]]
        box = [0]
        for length, count in zip(shape, counts, strict=True):
            places = vec[i64](range(length))
            first = random.below(length - count + 1)
            if random.below(2) == 0:
                self.random.shuffle(places)
            box = [cell * length + place for cell in box for place in places[first : first + count]]
        self.work += 10 * len(box) * len(layers)
        for cell in box:
            for cells in layers:
                if cells[cell] != NONE and self.chosen < size:
                    self._choose(cells[cell])

    def _choose(self, variable: i64) -> None:
        place = self.places[variable]
        if place >= self.chosen:
            displaced = self.order[self.chosen]
            self.order[place] = displaced
            self.places[displaced] = place
            self.order[self.chosen] = variable
            self.places[variable] = self.chosen
            self.chosen += 1

    def _choose_least(self, keys: list[int], size: i64) -> None:
        count = len(keys)
        self.work += 30 * count
        packed = sorted([keys[place] * count + place for place in range(count)])
        for variable in [self.order[item % count] for item in packed[:size]]:
            self._choose(variable)

    def _costly_variable(self, solution: list[int]) -> i64:
        """A term of the objective, drawn by how far it is from its best."""
        problem = self.problem
        totals: list[int] = []
        total = 0
        for variable, cost in problem.costs.items():
            best = problem.lower[variable] if cost > 0 else problem.upper[variable]
            total += cost * (solution[variable] - best)
            totals.append(total)
        self.work += 20 * len(totals)
        place = bisect_right(totals, int(self.random.fraction() * total))
        return list(problem.costs)[place] if place < len(totals) else NONE

    def _walk_from(self, centre: i64, size: i64) -> None:
        """Choose variables as a random walk through whole constraints reaches them."""
        frontier = self.frontier
        scopes = self.graph.scopes
        frontier.clear()
        self._reach(centre)
        while frontier.size > 0 and self.chosen < size:
            place = self.random.below(frontier.size)
            other = self.random.below(frontier.size)
            # A small constraint binds its variables more closely than a large one.
            if len(scopes[frontier.items[other]]) < len(scopes[frontier.items[place]]):
                place = other
            scope = scopes[frontier.items[place]]
            frontier.items[place] = frontier.items[frontier.size - 1]
            frontier.size -= 1
            self.random.shuffle(scope)
            self.work += 8 + 4 * len(scope)
            for variable in scope:
                if self.chosen < size and self.variable_marks[variable] != self.draws:
                    self._reach(variable)

    def _reach(self, variable: i64) -> None:
        self.variable_marks[variable] = self.draws
        self._choose(variable)
        scopes = self.graph.scopes_of[variable]
        self.work += 4 + 2 * len(scopes)
        for scope in scopes:
            if self.scope_marks[scope] != self.draws:
                self.scope_marks[scope] = self.draws
                self.frontier.push(scope)

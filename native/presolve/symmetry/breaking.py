"""Keeps, of the solutions that symmetries turn into one another, the first in one fixed order.

These are the lex-leader constraints of Crawford, Ginsberg, Luks and Roy (1996), for generators. For
swaps of rows they order the rows, and for swaps of values they are value precedence.
"""

from typing import Final, final

from unanim.native.presolve.cliques import exclusive_literals
from unanim.native.presolve.reduction import Reduction
from unanim.native.presolve.symmetry.automorphisms import find_generators
from unanim.native.presolve.symmetry.graph import Drawing
from unanim.native.problem import AT_MOST, EQUAL, NOT_EQUAL, Linear, Problem
from unanim.native.rows.values import Lex

LEAST_WORK: Final = 1 << 21
WORK_PER_EDGE: Final = 150
LONGEST_ORDER: Final = 128
"""Later places of a lexicographic order hardly ever decide it."""
LONGEST_CLAUSE: Final = 48
MAX_SORTING: Final = 50_000
"""The variables that are moved, at most, to make a solution the first of its kind."""


@final
class Symmetry:
    """From a solution it makes another, in which each moved variable has its source's value."""

    def __init__(self, drawing: Drawing, images: dict[int, int]) -> None:
        self.sources: dict[int, int] = {}
        self.names: dict[int, dict[int, int]] = {}
        """For a variable, what it calls those values of its source that change."""
        for vertex in sorted(images):
            if vertex < len(drawing.places):
                variable, value = drawing.places[vertex]
                self.sources[variable], name = drawing.places[images[vertex]]
                if value is not None and name is not None and name != value:
                    self.names.setdefault(variable, {})[name] = value

    def image_of(self, solution: list[int], variable: int) -> int:
        value = solution[self.sources[variable]]
        return self.names[variable].get(value, value) if variable in self.names else value


@final
class Breaking:
    """`problem` has the further rows, and Booleans for the values that they speak of.

    Solutions are compared variable by variable. True comes before false, and otherwise the lesser
    value comes first.
    """

    def __init__(self, reduction: Reduction) -> None:
        reduced = reduction.problem
        drawing = Drawing(reduced, reduction.settings)
        work = LEAST_WORK + WORK_PER_EDGE * drawing.edges.size // 3
        generators = find_generators(drawing.graph(), len(drawing.places), work, reduction.settings)
        self.symmetries = [Symmetry(drawing, images) for images in generators]
        problem = self.problem = reduced.with_bounds(reduced.lower[:], reduced.upper[:])
        problem.linears = reduced.linears[:]
        problem.rows = reduced.rows[:]
        problem.clauses = reduced.clauses[:]
        self.tests: dict[tuple[int, int], int] = {}
        self.groups: dict[int, set[int]] = {}
        """For a Boolean, names of the groups with it of which at most one is true."""
        for number, row in enumerate(reduced.index.plain() if generators else []):
            for literal in exclusive_literals(reduced, row):
                self.groups.setdefault(literal, set()).add(~number)
        for symmetry in self.symmetries:
            reduction.settings.pace(len(symmetry.sources))
            self._add_order(symmetry)
        reduction.note("symmetries", len(self.symmetries))

    def _add_order(self, symmetry: Symmetry) -> None:
        problem = self.problem
        pairs: dict[tuple[int, int], None] = {}
        for variable, source in symmetry.sources.items():
            if len(pairs) >= LONGEST_ORDER:
                break
            if variable in symmetry.names:
                old_names = {value: name for name, value in symmetry.names[variable].items()}
                compared = [
                    (self._test(source, old_names.get(value, value)), self._test(variable, value))
                    for value in problem.domain(variable)
                    if source != variable or value in old_names
                ]
            else:
                compared = [
                    (source, variable) if problem.is_boolean(variable) else (variable, source)
                ]
            for lesser, greater in compared:
                # The second place of a swap is reached only if the first has found the two equal.
                if (greater, lesser) not in pairs:
                    pairs[lesser, greater] = None
        left, right = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
        # Booleans that exclude each other are equal only if both are false, which `Lex` cannot see.
        place = 0
        while place < min(len(pairs), LONGEST_CLAUSE) and self._excludes(left[place], right[place]):
            problem.clauses.append([~left[place], *right[:place]])
            place += 1
        if place == len(pairs):
            return
        if len(pairs) == 1:
            problem.linears.append(Linear(left + right, [1, -1], AT_MOST, 0))
        else:
            problem.rows.append(Lex(left, right, False))

    def _excludes(self, first: int, second: int) -> bool:
        return not self.groups.get(first, set()).isdisjoint(self.groups.get(second, set()))

    def _test(self, variable: int, value: int) -> int:
        """A Boolean that is true exactly when the variable has the value."""
        problem = self.problem
        if (variable, value) not in self.tests:
            boolean = self.tests[variable, value] = len(problem.lower)
            self.groups[boolean] = {variable}
            problem.lower.append(0)
            problem.upper.append(1)
            problem.linears.append(Linear([variable], [1], EQUAL, value, boolean))
            problem.linears.append(Linear([variable], [1], NOT_EQUAL, value, ~boolean))
        return self.tests[variable, value]

    def leader_of(self, values: list[int]) -> list[int]:
        """Values for `problem`: a symmetric image of these, as early as simple sorting makes it."""
        values = values[:]
        moves = 0
        is_sorted = False
        while not is_sorted and moves < MAX_SORTING:
            is_sorted = True
            for symmetry in self.symmetries:
                moves += 1
                if _comes_earlier(self.problem, symmetry, values):
                    images = [symmetry.image_of(values, variable) for variable in symmetry.sources]
                    for variable, image in zip(symmetry.sources, images, strict=True):
                        values[variable] = image
                    moves += len(images)
                    is_sorted = False
        return values + [int(values[variable] == value) for variable, value in self.tests]


def _comes_earlier(problem: Problem, symmetry: Symmetry, values: list[int]) -> bool:
    """Whether the image of the values comes before them."""
    for variable in symmetry.sources:
        image = symmetry.image_of(values, variable)
        if image != values[variable]:
            return (image > values[variable]) == problem.is_boolean(variable)
    return False

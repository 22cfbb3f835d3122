"""Finds a colouring problem inside a problem."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.analysis.coverage import SideConstraints
from unanim.native.analysis.graph import Graph
from unanim.native.kernel.literals import NONE
from unanim.native.problem import AT_MOST, NOT_EQUAL, Linear, Problem
from unanim.native.rows.functions import Maximum
from unanim.native.rows.values import AllDifferent
from unanim.native.settings import Settings
from unanim.native.support.buffers import filled

MIN_EDGES: Final = 8
MAX_CLIQUE_EDGES: Final = 1 << 21
MAX_VALUE: Final = 1 << 30
MAX_EXPOSED: Final = 64
"""Renaming colours takes a row for each pair of the exposed vertices."""


@final
class Ceiling:
    """A variable of the objective that lies above others, each by its headroom at least."""

    def __init__(self, variable: int) -> None:
        self.variable = variable
        self.headrooms: dict[int, int] = {}
        self.rows: list[Linear] = []
        self.maximum: Maximum | None = None


@final
class Shape:
    """Vertices are variables that differ along edges; colour `c` is the value `first_value + c`.

    With an objective, `ceiling` is a term of it that is at least `headroom` above every vertex.
    """

    def __init__(
        self, problem: Problem, ends: list[int], covered: list[object], ceiling: Ceiling
    ) -> None:
        vertex_of: dict[int, int] = {}
        vertices = filled(len(problem.lower), NONE)
        vertex_ends = vec[i64](capacity=len(ends))
        for variable in ends:
            if vertices[variable] == NONE:
                vertices[variable] = vertex_of[variable] = len(vertex_of)
            vertex_ends = append(vertex_ends, vertices[variable])
        self.problem = problem
        self.vertex_of = vertex_of
        self.variables = list(vertex_of)
        self.graph = Graph(len(vertex_of), vertex_ends)
        self.first_value, last_value = problem.value_range(self.variables, [0] * len(vertex_of))
        self.colours = last_value - self.first_value + 1
        self.ceiling = ceiling.variable
        self.headroom = min([ceiling.headrooms.get(variable, 0) for variable in vertex_of])
        self.weight = problem.objective.get(self.ceiling, 0)
        self.least_rest = problem.objective_range()[0]
        """The least that the other terms of the objective add up to."""
        if self.ceiling != NONE:
            self.least_rest -= self.weight * problem.lower[self.ceiling]
        self.covered = covered + [row for row in ceiling.rows if row.bound == -self.headroom]
        maximum = ceiling.maximum
        if maximum is not None and self._is_over_all_vertices(maximum):
            self.covered.append(maximum)
        self.side = SideConstraints(problem, self.covered)
        touched = self.side.variables()
        self.exposed = [
            vertex
            for variable, vertex in vertex_of.items()
            if variable in touched
            or variable in problem.objective
            or problem.domain_size(variable) < self.colours
        ]
        """The vertices at which something beside the edges tells colours apart."""
        # A ceiling that is the maximum falls as colours are renamed, so nothing may hold it up.
        is_held_up = maximum is not None and (
            problem.lower[self.ceiling] > self.first_value + self.headroom
            or self.ceiling in problem.values
            or self.ceiling in touched
            or len(ceiling.rows) > 0
        )
        self.has_interchangeable_colours = not (self.exposed or is_held_up)
        """Whether renaming colours, so that the lowest are used, keeps a solution as good."""

    def _is_over_all_vertices(self, row: Maximum) -> bool:
        return self.vertex_of.keys() <= set(row.variables) and set(row.offsets) == {self.headroom}

    def objective_for(self, colours: int) -> int:
        if self.ceiling == NONE:
            return 0 if colours <= self.colours else 1
        return self.least_rest + self.weight * (self.first_value + colours - 1 + self.headroom)

    def colours_below(self, objective: int) -> int:
        """The most colours that a solution better than `objective` can use."""
        if self.ceiling == NONE:
            return self.colours
        top = (objective - 1 - self.least_rest) // self.weight
        return min(self.colours, top - self.headroom - self.first_value + 1)

    def is_bare(self) -> bool:
        """Whether so few vertices are exposed that the graph alone says most of what is hard."""
        return len(self.exposed) <= min(MAX_EXPOSED, len(self.variables) // 2)


def find_shape(problem: Problem, settings: Settings) -> Shape | None:
    """It leaves out the edges at variables that are not below the ceiling."""
    edges = [row for row in problem.index.differences(NOT_EQUAL) if row.bound == 0]
    # All-differents alone, with nothing to minimise, are puzzles that search does best.
    if len(edges) < MIN_EDGES and not (problem.objective and problem.index.rows_of(AllDifferent)):
        return None
    ceiling = _highest_ceiling(problem)
    if problem.objective and not ceiling.headrooms:
        return None
    ends: list[int] = []
    covered: list[object] = []
    is_vertex = [_is_vertex(problem, ceiling, variable) for variable in range(len(problem.lower))]
    for edge in edges:
        if is_vertex[edge.variables[0]] and is_vertex[edge.variables[1]]:
            ends += edge.variables
            covered.append(edge)
    for clique in [row for row in problem.index.rows_of(AllDifferent) if row.is_unshifted()]:
        members = clique.variables
        if len(ends) + len(members) ** 2 > 2 * MAX_CLIQUE_EDGES:
            settings.log(f"colouring does not run: there are over {MAX_CLIQUE_EDGES:,} edges")
            return None
        if all(is_vertex[member] for member in members):
            covered.append(clique)
            for place in range(len(members)):
                for earlier in range(place):
                    ends += (members[earlier], members[place])
    return Shape(problem, ends, covered, ceiling) if len(ends) >= 2 * MIN_EDGES else None


def _is_vertex(problem: Problem, ceiling: Ceiling, variable: int) -> bool:
    is_below = ceiling.variable == NONE or variable in ceiling.headrooms
    return is_below and variable != ceiling.variable and problem.magnitude(variable) <= MAX_VALUE


def _highest_ceiling(problem: Problem) -> Ceiling:
    """The cost that lies above the most variables, if it outweighs the rest of the objective."""
    ceilings: dict[int, Ceiling] = {}
    for maximum in problem.index.rows_of(Maximum):
        if problem.objective.get(maximum.result, 0) > 0 and maximum.result not in ceilings:
            ceiling = ceilings[maximum.result] = Ceiling(maximum.result)
            ceiling.headrooms.update(zip(maximum.variables, maximum.offsets, strict=True))
            ceiling.maximum = maximum
    for row in problem.index.differences(AT_MOST) if problem.objective else []:
        variable, above = row.variable_with(1), row.variable_with(-1)
        if problem.objective.get(above, 0) > 0:
            ceiling = ceilings.setdefault(above, Ceiling(above))
            ceiling.headrooms[variable] = -row.bound
            ceiling.rows.append(row)
    best = Ceiling(NONE)
    for ceiling in ceilings.values():
        if len(ceiling.headrooms) > len(best.headrooms):
            best = ceiling
    if best.variable == NONE:
        return best
    least, greatest = problem.objective_range()
    own = problem.objective[best.variable] * problem.span(best.variable)
    return best if 2 * own >= greatest - least else Ceiling(NONE)

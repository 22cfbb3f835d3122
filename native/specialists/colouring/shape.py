"""Finds a colouring problem inside a problem."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.analysis.graph import Graph
from unanim.native.kernel.literals import NONE
from unanim.native.problem import AT_MOST, UNGUARDED, Linear, Problem
from unanim.native.rows.base import Row
from unanim.native.rows.functions import Maximum
from unanim.native.rows.values import AllDifferent
from unanim.native.specialists.disequalities import is_disequality

MIN_EDGES: Final = 8
MAX_CLIQUE_EDGES: Final = 1 << 21
MAX_VALUE: Final = 1 << 30


@final
class Shape:
    """Vertices are variables that differ along edges; colour `c` is the value `first_value + c`.

    With an objective, it is `ceiling`, a variable that is at least `headroom` above every vertex.
    """

    def __init__(self, problem: Problem, ends: list[int], ceiling: int, headroom: int) -> None:
        vertex_of: dict[int, int] = {}
        vertex_ends = vec[i64](capacity=len(ends))
        for variable in ends:
            vertex_ends = append(vertex_ends, vertex_of.setdefault(variable, len(vertex_of)))
        self.problem = problem
        self.vertex_of = vertex_of
        self.variables = list(vertex_of)
        self.graph = Graph(len(vertex_of), vertex_ends)
        self.first_value = min([problem.lower[variable] for variable in vertex_of])
        self.colours = (
            max([problem.upper[variable] for variable in vertex_of]) - self.first_value + 1
        )
        self.ceiling = ceiling
        self.headroom = headroom

    def objective_for(self, colours: int) -> int:
        if self.ceiling == NONE:
            return 0 if colours <= self.colours else 1
        top = self.first_value + colours - 1 + self.headroom
        return self.problem.objective[self.ceiling] * top

    def colours_below(self, objective: int) -> int:
        """The most colours that a solution better than `objective` can use."""
        if self.ceiling == NONE:
            return self.colours
        top = (objective - 1) // self.problem.objective[self.ceiling]
        return min(self.colours, top - self.headroom - self.first_value + 1)

    def has_interchangeable_colours(self) -> bool:
        """Whether renaming colours, so that the lowest are used, keeps a solution as good."""
        problem = self.problem
        last_value = self.first_value + self.colours - 1
        for variable in self.variables:
            is_full = problem.lower[variable] == self.first_value and variable not in problem.values
            if not is_full or problem.upper[variable] != last_value:
                return False
        if problem.clauses or self.ceiling in problem.values:
            return False
        linears = [linear for linear in problem.linears if not _is_edge(linear)]
        rows = [row for row in problem.rows if not _is_clique(row)]
        if rows:
            return not linears and len(rows) == 1 and self._is_maximum_of_vertices(rows[0])
        return all(_headroom(linear, self.ceiling) == self.headroom for linear in linears)

    def _is_maximum_of_vertices(self, row: Row) -> bool:
        if not isinstance(row, Maximum) or row.result != self.ceiling:
            return False
        problem = self.problem
        is_unforced = problem.lower[self.ceiling] <= self.first_value + self.headroom
        covers_all = self.vertex_of.keys() <= set(row.variables)
        return is_unforced and covers_all and set(row.offsets) == {self.headroom}


def find_shape(problem: Problem) -> Shape | None:
    ceiling: int = NONE
    if problem.objective:
        ceiling = next(iter(problem.objective))
        if len(problem.objective) > 1 or problem.objective[ceiling] < 0:
            return None
    ends: list[int] = []
    for linear in problem.linears:
        if _is_edge(linear):
            ends += linear.variables
    # All-differents alone, with nothing to minimise, are puzzles that search does best.
    if ceiling == NONE and len(ends) < 2 * MIN_EDGES:
        return None
    if not ends and not problem.index.rows_of(AllDifferent):
        return None
    headrooms = _headrooms(problem, ceiling)
    if ceiling != NONE and not headrooms:
        return None
    for row in problem.index.rows_of(AllDifferent):
        if row.is_unshifted():
            members: list[int] = row.variables
            if len(ends) + len(members) ** 2 > 2 * MAX_CLIQUE_EDGES:
                return None
            for place in range(len(members)):
                for earlier in range(place):
                    ends += (members[earlier], members[place])
    if len(ends) < 2 * MIN_EDGES:
        return None
    vertices = set(ends)
    if ceiling != NONE and (ceiling in vertices or not vertices <= headrooms.keys()):
        return None
    if any(max(-problem.lower[item], problem.upper[item]) > MAX_VALUE for item in vertices):
        return None
    return Shape(problem, ends, ceiling, min([headrooms.get(item, 0) for item in vertices]))


def _headrooms(problem: Problem, ceiling: int) -> dict[int, int]:
    """How far `ceiling` is known to be above each variable."""
    headrooms: dict[int, int] = {}
    for row in problem.index.rows_of(Maximum):
        if row.result == ceiling:
            headrooms.update(zip(row.variables, row.offsets, strict=True))
    for linear in problem.linears:
        headroom = _headroom(linear, ceiling)
        if headroom is not None:
            headrooms[linear.variables[linear.coefficients.index(1)]] = headroom
    return headrooms


def _headroom(row: Linear, ceiling: int) -> int | None:
    """The constant of a row `variable + constant <= ceiling`."""
    if row.relation != AT_MOST or row.guard != UNGUARDED or len(row.variables) != 2:
        return None
    if row.coefficients[0] * row.coefficients[1] != -1:
        return None
    return -row.bound if row.variables[row.coefficients.index(-1)] == ceiling else None


def _is_edge(row: Linear) -> bool:
    return is_disequality(row) and row.bound == 0


def _is_clique(row: Row) -> bool:
    return isinstance(row, AllDifferent) and row.is_unshifted()

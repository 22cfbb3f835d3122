"""Gathers Booleans that exclude one another in pairs into rows that allow at most one."""

from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.analysis.graph import CliqueCover, Graph
from unanim.native.presolve.reduction import Reduction
from unanim.native.problem import AT_MOST, EQUAL, Linear, Problem
from unanim.native.rows.linear import linear_of

LONGEST_EXTENDED: Final = 32
"""A longer row would add too many edges to the graph."""
MAX_EDGES: Final = 1 << 19
LEAST_WORK: Final = 1 << 20
WORK_PER_EDGE: Final = 64


def with_cliques(reduction: Reduction) -> Problem:
    """The same problem with maximal cliques for its pairs, which a relaxation gains from.

    A clique that is also a clause becomes an equation.
    """
    problem = reduction.problem
    pairs = {
        number: [~each for each in row]
        for number, row in enumerate(problem.clauses)
        if len(row) == 2
    }
    short = [row for row in problem.index.plain() if len(row.variables) <= LONGEST_EXTENDED]
    groups = {row: group for row in short if (group := exclusive_literals(problem, row))}
    ends = vec[i64]()
    for group in [*pairs.values(), *groups.values()]:
        for place in range(len(group) if len(ends) < 2 * MAX_EDGES else 0):
            for earlier in range(place):
                ends = append(append(ends, _vertex(group[earlier])), _vertex(group[place]))
    graph = Graph(2 * len(problem.lower), ends)
    cover = CliqueCover(graph, LEAST_WORK + WORK_PER_EDGE * len(ends))
    for vertex in range(graph.size):
        reduction.settings.pace(len(graph.neighbours[vertex]))
        cover.cover_edges_at(vertex, 3)
    stated = {frozenset(group) for group in groups.values()}
    cliques = [[vertex >> 1 ^ -(vertex & 1) for vertex in clique] for clique in cover.cliques]
    cliques = [clique for clique in cliques if frozenset(clique) not in stated]
    if not cliques:
        return problem
    reduction.note("cliques", len(cliques))
    holders: dict[int, set[int]] = {}
    for number, clique in enumerate(cliques):
        for literal in clique:
            holders.setdefault(literal, set()).add(number)
    merged = problem.with_bounds(problem.lower, problem.upper)
    merged.linears = [
        row
        for row in problem.linears
        if row.relation == EQUAL or row not in groups or not _is_held(groups[row], holders)
    ]
    whole = {frozenset(clause) for clause in problem.clauses if len(clause) > 2}
    whole.intersection_update([frozenset(clique) for clique in cliques])
    merged.clauses = [
        clause
        for number, clause in enumerate(problem.clauses)
        if not (_is_held(pairs[number], holders) if number in pairs else frozenset(clause) in whole)
    ]
    for clique in cliques:
        relation = EQUAL if frozenset(clique) in whole else AT_MOST
        merged.linears.append(linear_of([(literal, 1) for literal in clique], relation, 1))
    return merged


def _vertex(literal: int) -> i64:
    return 2 * literal if literal >= 0 else 2 * ~literal + 1


def exclusive_literals(problem: Problem, row: Linear) -> list[int]:
    """The literals of a plain row that allows at most one of them, or else none."""
    literals: list[int] = []
    bound = row.bound
    for variable, weight in row.terms():
        if abs(weight) != 1 or not problem.is_boolean(variable):
            return []
        literals.append(variable if weight > 0 else ~variable)
        bound += int(weight < 0)
    return literals if bound == 1 else []


def _is_held(literals: list[int], holders: dict[int, set[int]]) -> bool:
    common = holders.get(literals[0], set())
    for literal in literals[1:]:
        common = common & holders.get(literal, set())
    return len(common) > 0

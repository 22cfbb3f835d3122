"""Tabulates what a tangle of short constraints says of the two variables that it joins.

Each of them reasons on bounds alone, whereas a table removes every value that has no partner
(Akgün and others 2018).
"""

from typing import Final

from mypy_extensions import i64

from unanim.native.loading.load import load, loading_work
from unanim.native.presolve.reduction import InfeasibleError, Reduction
from unanim.native.problem import UNGUARDED, Linear, Problem
from unanim.native.rows.functions import Function, Indexed
from unanim.native.rows.values import Table
from unanim.native.search.base import EXHAUSTED, UNFINISHED
from unanim.native.search.depth_first import DepthFirst
from unanim.native.settings import Settings, Statistics
from unanim.native.support.buffers import integers
from unanim.native.support.union_find import UnionFind

LONGEST_SCOPE: Final = 8
FEWEST_CONSTRAINTS: Final = 4
"""Fewer are mostly a definition and its test, which loading already writes as clauses."""
MOST_CONSTRAINTS: Final = 64
FEWEST_PAIRS: Final = 25
MAX_SPAN: Final = 256
WORK_PER_TANGLE: Final = 1 << 20
MAX_WORK: Final = 1 << 26
LOADING_WORK: Final = 1 << 15


def tabulate(reduction: Reduction) -> None:
    """The constraints stay, so that their other variables still get values."""
    problem = reduction.problem
    tables: list[Table] = []
    spent: i64 = 0
    # Most tangles give no table, so only those that do extend the budget.
    budget = WORK_PER_TANGLE + loading_work(problem)
    for ends, numbers in _tangles(problem):
        if spent >= min(budget, MAX_WORK):
            break
        reduction.settings.checkpoint()
        pairs, work = _pairs(_part(problem, ends, numbers), reduction.settings)
        spent += LOADING_WORK + work
        if pairs is None:
            continue
        if not pairs:
            raise InfeasibleError
        firsts, seconds = {pair[0] for pair in pairs}, {pair[1] for pair in pairs}
        # A table of most pairs would hardly ever remove a value.
        if 2 * len(pairs) <= len(firsts) * len(seconds):
            tables.append(Table(ends, pairs))
            budget += 2 * (LOADING_WORK + work)
    problem.rows += tables
    reduction.note("tables", len(tables))


def _tangles(problem: Problem) -> list[tuple[list[int], list[int]]]:
    """Pairs of variables, each with the numbers of the short constraints that lie between them."""
    scopes = [
        [variable for variable in scope if not problem.is_fixed(variable)]
        for scope in problem.index.occurrences().scopes
    ]
    is_short = [isinstance(row, Function) and not isinstance(row, Indexed) for row in problem.rows]
    is_short += [True] * (len(scopes) - len(is_short))
    shared = set(problem.objective)
    for number, scope in enumerate(scopes):
        if len(scope) > LONGEST_SCOPE or not is_short[number]:
            shared.update(scope)
    joined = UnionFind(len(problem.lower))
    insides = [[variable for variable in scope if variable not in shared] for scope in scopes]
    for inside in insides:
        joined.join(integers(inside))
    groups: dict[int, list[int]] = {}
    for number, inside in enumerate(insides):
        if inside:
            groups.setdefault(int(joined.root(inside[0])), []).append(number)
    tangles: list[tuple[list[int], list[int]]] = []
    for numbers in groups.values():
        if FEWEST_CONSTRAINTS <= len(numbers) <= MOST_CONSTRAINTS:
            ends = sorted({each for number in numbers for each in scopes[number]} & shared)
            if len(ends) == 2 and _suit_a_table(problem, ends[0], ends[1]):
                tangles.append((ends, numbers))
    return tangles


def _suit_a_table(problem: Problem, first: int, second: int) -> bool:
    spans = [problem.span(first), problem.span(second)]
    pairs = problem.domain_size(first) * problem.domain_size(second)
    return min(spans) > 1 and max(spans) < MAX_SPAN and pairs >= FEWEST_PAIRS


def _part(problem: Problem, ends: list[int], numbers: list[int]) -> Problem:
    """Those constraints alone, with the two ends as its first variables."""
    scopes = problem.index.occurrences().scopes
    variables = list(dict.fromkeys(ends + [each for number in numbers for each in scopes[number]]))
    places = {variable: place for place, variable in enumerate(variables)}

    def renamed(literal: int) -> int:
        if literal == UNGUARDED:
            return literal
        return places[literal] if literal >= 0 else ~places[~literal]

    part = Problem([problem.lower[v] for v in variables], [problem.upper[v] for v in variables])
    part.values = {places[v]: problem.values[v] for v in variables if v in problem.values}
    for number in numbers:
        place = number - len(problem.rows)
        if place < 0:
            part.rows.append(problem.rows[number].renamed(renamed, renamed))
        elif place < len(problem.linears):
            row = problem.linears[place]
            terms, guard = [places[variable] for variable in row.variables], renamed(row.guard)
            part.linears.append(Linear(terms, row.coefficients, row.relation, row.bound, guard))
        else:
            part.clauses.append(list(map(renamed, problem.clauses[place - len(problem.linears)])))
    return part


def _pairs(part: Problem, settings: Settings) -> tuple[list[list[int | None]] | None, i64]:
    """The values of its first two variables in all solutions, unless that takes long; the work."""
    search = DepthFirst(load(part, settings, False), Statistics(), [0, 1])
    domains = search.domains
    pairs: list[list[int | None]] = []
    while domains.work < WORK_PER_TANGLE:
        outcome = search.run(WORK_PER_TANGLE - domains.work)
        if outcome == EXHAUSTED:
            return pairs, domains.work
        if outcome != UNFINISHED:
            values = search.solution(2)
            pairs.append([values[0], values[1]])
            search.skip_completions()
    return None, domains.work

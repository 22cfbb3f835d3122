"""Reads a whole problem as a graph."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.local.evaluation.containers import Ranks
from unanim.native.local.evaluation.functions import LIMIT, Hole
from unanim.native.local.evaluation.graph import (
    CHECK,
    TEST,
    Graph,
    Node,
    index_of,
    number_of,
    packed,
)
from unanim.native.local.reading.constraints import ConstraintReader
from unanim.native.local.reading.definitions import (
    AUXILIARY_RESULT,
    AUXILIARY_TERM,
    DECLARED_RESULT,
    DECLARED_TERM,
    INTERNAL,
    SLACK,
    Definitions,
)
from unanim.native.local.reading.groups import Grouping
from unanim.native.local.reading.narrowing import narrow
from unanim.native.local.reading.restriction import restrict
from unanim.native.local.reading.slacks import Slacks
from unanim.native.local.reading.sums import SumReader
from unanim.native.local.reading.writer import Writer
from unanim.native.problem import Problem
from unanim.native.rows.linear import Linear
from unanim.native.settings import Settings
from unanim.native.support.buffers import Stack, falses, filled, padded

MAX_TERMS: Final = 1 << 25
"""With all that is built on them, so many take about 2 GB."""


def read_graph(
    problem: Problem, settings: Settings, given: list[int] | None = None
) -> Graph | None:
    """None if the problem is too large. A constraint whose numbers could overflow is left out.

    With `given`, those variables are decisions, and the graph has just what follows from them.
    """
    least, greatest = problem.objective_range()
    terms = sum([len(row.variables) for row in problem.linears]) + sum(map(len, problem.clauses))
    largest = max(-min(problem.lower, default=0), max(problem.upper, default=0))
    if terms > MAX_TERMS or max(largest, greatest - least, abs(least)) > LIMIT:
        settings.log("local search does not run: the model, or a number in it, is too large")
        return None
    graph = Reader(problem, settings, given).read()
    if graph is None:
        settings.log("local search does not run: the model's constraints are too long")
    elif graph.left_out > 0:
        settings.log(f"local search leaves out {graph.left_out} constraints that it cannot measure")
    return graph


@final
class Reader:
    def __init__(self, problem: Problem, settings: Settings, given: list[int] | None) -> None:
        self.problem = problem
        self.settings = settings
        self.given = given or []
        self.is_partial = given is not None
        self.graph = Graph(problem.lower, problem.upper)
        self.writer = Writer(self.graph)

    def read(self) -> Graph | None:
        problem = self.problem
        graph = self.graph
        settings = self.settings
        graph.arrays = list(problem.arrays)
        for variable, values in problem.values.items():
            graph.holes[variable] = Ranks(values)
        for variable, cost in problem.objective.items():
            if abs(cost) * max(-problem.lower[variable], problem.upper[variable]) > LIMIT:
                return None
            graph.costs[variable] = cost if abs(cost) <= LIMIT else 0
        held: set[Linear] = set()
        if not self.is_partial and problem.index.plain():
            narrow(problem, settings, self.writer)
            held = Grouping(problem, settings, self.writer).add_groups()
        constraints = ConstraintReader(problem, settings, self.writer)
        for row in problem.rows:
            before = len(graph.terms) + len(graph.nodes)
            graph.left_out += i64(not constraints.read(row))
            settings.pace(8 + len(graph.terms) + len(graph.nodes) - before)
            if before > MAX_TERMS:
                return None
        sums = SumReader(problem, settings, self.writer)
        sums.read_linears(held)
        sums.read_clauses()
        self._derive()
        return graph

    def _derive(self) -> None:
        graph = self.graph
        writer = self.writer
        is_kept = self._kept_decisions()
        ranks = filled(len(graph.lower), INTERNAL)
        candidates = self._candidates(is_kept, ranks)
        chosen = self._choose(candidates, ranks)
        if len(graph.terms) > 0:
            results = writer.results.size
            slacks = Slacks(writer, chosen, is_kept, self.settings)
            slacks.find(min(i64(self.problem.declared), graph.size))
            if slacks.found.size > 0:
                ranks = padded(ranks, len(graph.lower), INTERNAL)
                for at in range(0, slacks.found.size, 2):
                    chosen.push_pair(slacks.found.items[at], slacks.found.items[at + 1])
                    variable = index_of(graph.terms[slacks.found.items[at + 1]])
                    ranks[variable] = SLACK if variable < graph.size else INTERNAL
                for at in range(results, writer.results.size):
                    chosen.push(writer.results.items[at])
                chosen = self._choose(chosen, ranks)
        self._define(chosen)
        if self.is_partial:
            restrict(graph, chosen, self.given)
        self._share_nodes()

    def _share_nodes(self) -> None:
        """Like checks that stand together share a node, which then stays in the cache."""
        nodes = self.graph.nodes
        last = Node(CHECK, 0, 0, 0)
        for row in range(len(nodes) if len(self.graph.terms) > 0 else i64(0)):
            node = nodes[row]
            if node.kind == CHECK and node.function is None and node.tally is None:
                if node.least == last.least and node.most == last.most and node.step == last.step:
                    nodes[row] = last
                else:
                    last = node

    def _kept_decisions(self) -> vec[bool]:
        """Those that no sum may derive, as moves could then not keep them distinct."""
        is_kept = falses(len(self.graph.lower))
        for variable in self.given:
            is_kept[variable] = True
        for tally in self.graph.tallies:
            if tally.is_distinct and not self.is_partial:
                for member in tally.members:
                    is_kept[member] = member < self.problem.declared
        return is_kept

    def _candidates(self, is_kept: vec[bool], ranks: vec[i64]) -> Stack:
        graph = self.graph
        declared: i64 = self.problem.declared
        results = self.writer.results
        candidates = Stack()
        for variable in range(graph.size):
            ranks[variable] = DECLARED_TERM if variable < declared else AUXILIARY_TERM
        for at in range(0, results.size, 2):
            candidates.push_pair(results.items[at], results.items[at + 1])
            variable = index_of(graph.terms[results.items[at + 1]])
            if variable < graph.size:
                ranks[variable] = DECLARED_RESULT if variable < declared else AUXILIARY_RESULT
        for at in range(self.writer.equations.size):
            row = self.writer.equations.items[at]
            widest, ties = self._widest_term(row)
            is_short = graph.starts[row + 1] - graph.starts[row] <= 3
            for place in range(graph.starts[row], graph.starts[row + 1]):
                variable = index_of(graph.terms[place])
                is_wide = self._width(place) == widest and (ties == 1 or is_short)
                is_total = variable >= declared or graph.costs[variable] != 0
                is_total = is_total and graph.upper[variable] - graph.lower[variable] > 1
                is_lone = self._is_lone_sign(row, place)
                is_likely = (is_wide and (widest > 1 or is_lone)) or is_lone or is_total
                is_able = abs(number_of(graph.terms[place])) == 1 or (is_wide and ties == 1)
                is_open = not is_kept[variable] and ranks[variable] <= AUXILIARY_TERM
                if is_able and (self.is_partial or (is_open and is_likely)):
                    candidates.push_pair(row, place)
        return candidates

    def _width(self, place: i64) -> i64:
        least, greatest = self.graph.sum_range(place, place + 1, NONE)
        return greatest - least

    def _widest_term(self, row: i64) -> tuple[i64, i64]:
        """Its range, and how many terms have that."""
        widest: i64 = 0
        ties: i64 = 0
        for place in range(self.graph.starts[row], self.graph.starts[row + 1]):
            width = self._width(place)
            ties = 1 if width > widest else ties + i64(width == widest)
            widest = max(widest, width)
        return widest, ties

    def _is_lone_sign(self, row: i64, place: i64) -> bool:
        """Whether all other coefficients have the other sign, so that this term is their total."""
        graph = self.graph
        is_positive = number_of(graph.terms[place]) > 0
        for other in range(graph.starts[row], graph.starts[row + 1]):
            if other != place and (number_of(graph.terms[other]) > 0) == is_positive:
                return False
        return True

    def _choose(self, candidates: Stack, ranks: vec[i64]) -> Stack:
        if candidates.size == 0:
            return candidates
        definitions = Definitions(self.graph, candidates, ranks, self.settings)
        definitions.choose(self.given)
        return definitions.chosen

    def _define(self, chosen: Stack) -> None:
        graph = self.graph
        depths = filled(len(graph.lower), 0)
        for at in range(0, chosen.size, 2):
            row = chosen.items[at]
            node = graph.nodes[row]
            term = graph.terms[chosen.items[at + 1]]
            graph.define(index_of(term), row, number_of(term) or node.coefficient)
            node.level = self._level(row, depths)
            # The evaluator sets the flag of a value together with its variable.
            depths[index_of(term)] = node.level - i64(graph.is_value_test(row))
        for variable in self.problem.values:
            ranks = graph.holes[variable]
            if ranks is not None and graph.definitions[variable] != NONE and not self.is_partial:
                self.writer.add_check(Hole(variable, ranks), 1)
        for row in range(len(graph.nodes)):
            node = graph.nodes[row]
            if node.output == NONE and (node.function is not None or node.kind == TEST):
                node.level = self._level(row, depths)
                if node.kind == TEST:
                    self._compare_test(row, node)
                    chosen.push_pair(row, graph.starts[row + 1] - 1)

    def _level(self, row: i64, depths: vec[i64]) -> i64:
        depth: i64 = 0
        for place in range(self.graph.starts[row], self.graph.starts[row + 1]):
            depth = max(depth, depths[index_of(self.graph.terms[place])])
        return depth + 1

    def _compare_test(self, row: i64, node: Node) -> None:
        """A test that cannot derive its Boolean derives a new one, which must equal that."""
        graph = self.graph
        place = graph.starts[row + 1] - 1
        own = graph.add_variable(0, 1)
        graph.add_term(index_of(graph.terms[place]), 1)
        graph.add_term(own, -1)
        graph.add_row(Node(CHECK, 0, 0, 1))
        graph.terms[place] = packed(own, 0)
        graph.define(own, row, node.coefficient)

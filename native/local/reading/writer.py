"""Adds rows to a graph, and notes which variables they could derive."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.kernel.literals import NONE
from unanim.native.local.evaluation.functions import LIMIT, Element, Extremum, Function
from unanim.native.local.evaluation.graph import (
    ANCHOR,
    CHECK,
    FREE,
    MAX_COEFFICIENT,
    TEST,
    Graph,
    Node,
    Tally,
)
from unanim.native.support.buffers import Stack, integers

FAN_IN: Final = 6
"""A longer maximum is a tree of these, so that a change costs the logarithm of its length."""


@final
class Writer:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.results = Stack()
        """Pairs of a row and the place of the one term that it is meant to derive."""
        self.equations = Stack()
        """Rows that could derive any of their terms."""
        self.guards = Stack()
        """The literals that imply rows."""
        self.constant: i64 = 0
        """The part of the sum under way that its fixed variables give."""
        self.step: i64 = 1
        """Its largest coefficient."""
        self.items: dict[int, tuple[vec[i64], int, list[int]]] = {}

    def fits(self, variables: list[int], coefficients: list[int]) -> bool:
        """Whether the sum cannot overflow."""
        graph = self.graph
        magnitude = 0.0
        for place in range(len(variables)):
            if not -MAX_COEFFICIENT < coefficients[place] < MAX_COEFFICIENT:
                return False
            variable: i64 = variables[place]
            coefficient: i64 = coefficients[place]
            largest = max(-graph.lower[variable], graph.upper[variable])
            magnitude += float(abs(coefficient)) * float(largest)
        return magnitude < 0.999 * LIMIT

    def begin_sum(self, variables: list[int], coefficients: list[int], skipped: i64) -> None:
        """Write the terms of a sum that `fits`, without one variable and those that are fixed."""
        graph = self.graph
        self.constant = 0
        self.step = 1
        for place in range(len(variables)):
            variable: i64 = variables[place]
            coefficient: i64 = coefficients[place]
            if variable == skipped:
                continue
            if graph.is_open(variable):
                graph.add_term(variable, coefficient)
                self.step = max(self.step, abs(coefficient))
            else:
                self.constant += coefficient * graph.lower[variable]

    def begin_literals(self, literals: list[int], sign: i64) -> None:
        """Write the number of true literals, times a sign."""
        self.constant = 0
        self.step = 1
        for literal in literals:
            self.add_literal(literal, sign)

    def add_literal(self, literal: i64, coefficient: i64) -> None:
        graph = self.graph
        if literal < 0:
            self.constant += coefficient
            coefficient = -coefficient
        variable = max(literal, ~literal)
        if graph.is_open(variable):
            graph.add_term(variable, coefficient)
        else:
            self.constant += coefficient * graph.lower[variable]

    def pending_range(self) -> tuple[i64, i64]:
        """That of the terms of the row under way, without the constant."""
        graph = self.graph
        return graph.sum_range(graph.starts[len(graph.nodes)], len(graph.terms), NONE)

    def drop_pending(self) -> None:
        graph = self.graph
        while len(graph.terms) > graph.starts[len(graph.nodes)]:
            graph.drop_term()

    def end_at_most(self, bound: i64) -> i64:
        return self.graph.add_row(Node(CHECK, -FREE, bound - self.constant, self.step))

    def end_test(self, bound: i64, is_equation: bool, literal: i64) -> None:
        """End a sum with: the literal is true exactly when it is at most, or equals, the bound."""
        most = bound - self.constant
        node = Node(TEST, most if is_equation else i64(-FREE), most, self.step)
        node.coefficient = 1 if literal >= 0 else -1
        self.end_with_result(node, max(literal, ~literal), 0)

    def end_with_result(self, node: Node, result: i64, coefficient: i64) -> None:
        graph = self.graph
        self.results.push_pair(len(graph.nodes), len(graph.terms))
        graph.add_term(result, coefficient)
        graph.add_row(node)

    def end_as_variable(self) -> i64:
        """A new variable that equals the sum under way."""
        least, greatest = self.pending_range()
        result = self.graph.add_variable(least + self.constant, greatest + self.constant)
        self.end_with_result(Node(CHECK, -self.constant, -self.constant, self.step), result, -1)
        return result

    def add_result(self, function: Function, result: i64) -> None:
        node = Node(CHECK, 0, 0, 1)
        node.function = function
        self.end_with_result(node, result, -1)

    def add_check(self, function: Function, step: i64) -> None:
        """The function must give 0."""
        node = Node(CHECK, -FREE, 0, step)
        node.function = function
        self.graph.add_row(node)

    def add_anchor(self, variables: vec[i64]) -> i64:
        anchor = self.graph.add_variable(0, 1)
        for variable in variables:
            self.graph.add_term(variable, 0)
        self.end_with_result(Node(ANCHOR, -FREE, FREE, 1), anchor, 0)
        return anchor

    def add_element(self, index: int, variables: list[int], result: i64) -> None:
        """Rows over the same list share its copy and its anchor."""
        known = self.items.get(id(variables))
        if known is None:
            items = integers(variables)
            known = self.items[id(variables)] = (items, int(self.add_anchor(items)), variables)
        self.add_result(Element(index, known[0], known[1]), result)

    def add_extremum(
        self, variables: list[int], offsets: list[int], sign: i64, result: i64
    ) -> None:
        graph = self.graph
        while len(variables) > FAN_IN:
            parts: list[int] = []
            for start in range(0, len(variables), FAN_IN):
                part = Extremum(
                    variables[start : start + FAN_IN], offsets[start : start + FAN_IN], sign
                )
                parts.append(graph.add_variable(part.value(graph.lower), part.value(graph.upper)))
                self.add_result(part, parts[-1])
            variables = parts
            offsets = [0] * len(parts)
        self.add_result(Extremum(variables, offsets, sign), result)

    def add_tally(
        self,
        tally: Tally,
        first: i64,
        last: i64,
        most: i64,
        totals: dict[int, int],
    ) -> None:
        """A row for each value from `first` to `last`, which is at most `most`. For the values in
        `totals` it equals that variable instead, or with NONE is free.
        """
        graph = self.graph
        step: i64 = 1
        for size in tally.sizes:
            step = max(step, size)
        shared = Node(CHECK, -FREE, most, step)
        shared.tally = tally
        anchor = self.add_anchor(tally.members) if totals else i64(NONE)
        tally.first_row = len(graph.nodes)
        tally.base = tally.first_row - first
        graph.tallies.append(tally)
        for value in range(first, last + 1):
            total = totals.get(value) if totals else None
            if total is None:
                graph.nodes = append(graph.nodes, shared)
                graph.starts = append(graph.starts, len(graph.terms))
                continue
            node = Node(CHECK, -FREE, FREE, step) if total == NONE else Node(CHECK, 0, 0, step)
            node.tally = tally
            if total == NONE:
                graph.add_row(node)
            else:
                graph.add_term(anchor, 0)
                self.end_with_result(node, total, -1)
        tally.end_row = len(graph.nodes)

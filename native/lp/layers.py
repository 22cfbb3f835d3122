"""Unrolls a table or an automaton into a layered graph, with one layer for each variable."""

from typing import Final

from unanim.native.problem import Problem
from unanim.native.rows.values import Regular, Table

MAX_ARCS: Final = 4096

Layers = list[dict[int, dict[int, int]]]
"""For each layer, state and value, the next state. Paths begin at state 0, and none ends early."""


def layers_of(problem: Problem, row: Table | Regular) -> Layers | None:
    """None if the graph would be large.

    A state stands for a set: the automaton's one state, or the rows of the table that still fit.
    """
    moves: dict[tuple[int, int], int] = {}
    if isinstance(row, Regular):
        moves = {(source, value): target for source, value, target in row.transitions}
    elif len(row.rows) > MAX_ARCS:
        return None
    states = {frozenset([row.start] if isinstance(row, Regular) else range(len(row.rows))): 0}
    layers: Layers = []
    count = 0
    for place, variable in enumerate(row.variables):
        following: dict[frozenset[int], int] = {}
        layers.append({})
        for members, state in states.items():
            arcs = layers[place][state] = {}
            for value in problem.domain(variable):
                if isinstance(row, Regular):
                    after = [moves[each, value] for each in members if (each, value) in moves]
                else:
                    after = [each for each in members if row.rows[each][place] in (None, value)]
                if after:
                    arcs[value] = following.setdefault(frozenset(after), len(following))
            count += len(arcs)
            if count > MAX_ARCS:
                return None
        states = following
    ends = {
        state
        for members, state in states.items()
        if isinstance(row, Table) or not members.isdisjoint(row.accepting)
    }
    return _without_dead_ends(layers, ends)


def _without_dead_ends(layers: Layers, ends: set[int]) -> Layers:
    for layer in reversed(layers):
        for state, arcs in layer.items():
            layer[state] = {value: target for value, target in arcs.items() if target in ends}
        ends = {state for state, arcs in layer.items() if arcs}
    return layers

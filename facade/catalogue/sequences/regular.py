"""Sequences that an automaton accepts."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Iterator
from itertools import islice
from typing import Any

from unanim.catalogue import logic
from unanim.catalogue.context import Context
from unanim.catalogue.definition import GlobalConstraint
from unanim.catalogue.sequences.automata import (
    MOST_TRANSITIONS,
    Automaton,
    Transitions,
    deterministic,
)
from unanim.catalogue.sequences.table import table
from unanim.errors import ModelError
from unanim.expressions.arguments import is_many
from unanim.expressions.base import BoolExpr, Expr, Operand
from unanim.expressions.choices import Symbols
from unanim.expressions.nodes import as_expression
from unanim.expressions.numbers import integer
from unanim.expressions.variables import possible_values
from unanim.flat import Row
from unanim.support.sizes import check_size

States = tuple[int, ...]
Layer = list[tuple[int, ...]]


class Regular(GlobalConstraint):
    """The values are a word of an automaton, or match a regular expression.

    The transitions are `(state, value, next state)`, with any hashable states, and need not be
    deterministic. A regular expression stands alone in their place.
    """

    name = "regular"

    def __call__(
        self,
        values: object,
        transitions: str | Iterable[Any],
        start: Hashable = None,
        accepting: Iterable[Hashable] | None = None,
    ) -> BoolExpr:
        symbols = Symbols(values)
        items = symbols.flat
        if isinstance(transitions, str):
            if start is not None or accepting is not None:
                raise ModelError("a regular expression takes no start or accepting states")
            # Compiling its own expressions would slow every start.
            from unanim.catalogue.sequences.patterns import Pattern

            pattern = Pattern(
                transitions, lambda word: _code(symbols, word), lambda: _values(items)
            )
            return self.node(items, *pattern.automaton())
        moves = _read(symbols, transitions, "state, value, next state")
        return self.node(items, *deterministic(moves, *_ends(moves, start, accepting)))

    def check(
        self, values: list[int], transitions: Transitions, start: int, accepting: States
    ) -> bool:
        return _path(values, Automaton(transitions, start, accepting)) is not None

    def row(
        self,
        context: Context,
        values: list[Expr],
        transitions: Transitions,
        start: int,
        accepting: States,
    ) -> Row | None:
        if not values or not transitions or not accepting:
            return None
        return context.row(
            "regular",
            variables=context.variables(values),
            transitions=list(transitions),
            start=start,
            accepting=list(accepting),
        )

    def decompose(
        self,
        context: Context,
        values: list[Expr],
        transitions: Transitions,
        start: int,
        accepting: States,
    ) -> Iterator[BoolExpr]:
        return _unrolled(context, values, Automaton(transitions, start, accepting), None)


class CostRegular(GlobalConstraint):
    """As `regular`, and the costs of the transitions taken add up to `cost`.

    The transitions are `(state, value, next state, cost)`, and must be deterministic.
    """

    name = "cost_regular"

    def __call__(
        self,
        values: object,
        transitions: Iterable[Any],
        start: Hashable,
        accepting: Iterable[Hashable],
        cost: Operand,
    ) -> BoolExpr:
        symbols = Symbols(values)
        moves = list(dict.fromkeys(_read(symbols, transitions, "state, value, next state, cost")))
        if len({move[:2] for move in moves}) < len(moves):
            raise ModelError("`cost_regular` has two transitions from one state on one value")
        start, final = _ends(moves, start, accepting)
        states = dict.fromkeys([start, *(state for move in moves for state in move[:3:2])])
        number = {state: position for position, state in enumerate(states)}
        numbered = Transitions((number[a], v, number[b], integer(c)) for a, v, b, c in moves)
        ends = tuple(number[state] for state in states if state in final)
        return self.node(symbols.flat, numbered, 0, ends, as_expression(cost))

    def check(
        self, values: list[int], transitions: Transitions, start: int, accepting: States, cost: int
    ) -> bool:
        path = _path(values, Automaton(transitions, start, accepting))
        return path is not None and sum(transition[3] for transition in path) == cost

    def decompose(
        self,
        context: Context,
        values: list[Expr],
        transitions: Transitions,
        start: int,
        accepting: States,
        cost: Expr,
    ) -> Iterator[BoolExpr]:
        return _unrolled(context, values, Automaton(transitions, start, accepting), cost)


regular = Regular()
cost_regular = CostRegular()


def mdd(values: object, arcs: Iterable[Any], root: Hashable = None) -> BoolExpr:
    """The values label a path from the root of a decision diagram to a node that no arc leaves.

    The arcs are `(node, value, next node)`. The root is by default where the first arc starts.
    """
    symbols = Symbols(values)
    items, moves = symbols.flat, _read(symbols, arcs, "node, value, next node")
    if root is None and moves:
        root = moves[0][0]
    following: dict[Hashable, set[Hashable]] = {}
    for node, _, target in moves:
        following.setdefault(node, set()).add(target)
    layer = {root}
    for depth in range(len(items) + 1):
        if any((node in following) == (depth == len(items)) for node in layer):
            raise ModelError(f"every path of this `mdd` must have {len(items)} arcs, one per value")
        if depth < len(items):
            layer = set().union(*(following[node] for node in layer))
    return regular.node(items, *deterministic(moves, root, layer))


def _read(symbols: Symbols, transitions: Any, fields: str) -> list[Any]:
    if not is_many(transitions):
        raise ModelError(f"expected a list of ({fields}), not `{transitions!r:.80}`")
    moves, width = [], fields.count(",") + 1
    for transition in transitions:
        parts = tuple(islice(transition, width + 1)) if is_many(transition) else ()
        if len(parts) != width or not all(isinstance(p, Hashable) for p in parts):
            raise ModelError(f"expected ({fields}), not `{transition!r:.80}`")
        moves.append((parts[0], symbols.constant(parts[1]), *parts[2:]))
    return moves


def _ends(moves: list[Any], start: Hashable, accepting: Any) -> tuple[Hashable, set[Hashable]]:
    if start is None or not is_many(accepting):
        raise ModelError("an automaton needs a start state and a list of accepting states")
    check_size(accepting)
    final = set(accepting)
    states = {state for move in moves for state in move[:3:2]}
    if moves and start not in states:
        raise ModelError(f"the start state {start!r} is in no transition")
    for state in final - states - {start}:
        raise ModelError(f"the accepting state {state!r} is in no transition")
    return start, final


def _code(symbols: Symbols, word: str) -> int:
    is_number = not symbols.are_named and re.fullmatch(r"-?\d{1,19}", word)
    return symbols.constant(int(word) if is_number else symbols.named_like(word))


def _values(items: list[Expr]) -> set[int]:
    values: set[int] = set()
    for domain in set(map(possible_values, items)):
        values.update(domain[: MOST_TRANSITIONS + 1])
        if len(values) > MOST_TRANSITIONS:
            raise ModelError(f"`.` and `[^...]` can stand for at most {MOST_TRANSITIONS:,} values")
    return values


def _path(values: list[int], automaton: Automaton) -> Layer | None:
    """The transitions taken, if the word is accepted."""
    state, path = automaton.start, []
    for value in values:
        transition = automaton.transitions.leaving.get(state, {}).get(value)
        if transition is None:
            return None
        path.append(transition)
        state = transition[2]
    return path if state in automaton.accepting else None


def _layers(context: Context, values: list[Expr], automaton: Automaton) -> list[Layer]:
    """For each value, the transitions that lie on some accepting path."""
    layers: list[Layer] = []
    states, size = {automaton.start}, 0
    for value in values:
        leaving = (automaton.transitions.leaving.get(state, {}) for state in sorted(states))
        layers.append(
            [t for each in leaving for t in each.values() if value.lower <= t[1] <= value.upper]
        )
        states = {transition[2] for transition in layers[-1]}
        size += len(layers[-1])
        context.reserve(size)
    states = set(automaton.accepting)
    for layer in reversed(layers):
        layer[:] = [transition for transition in layer if transition[2] in states]
        states = {transition[0] for transition in layer}
    return layers


def _unrolled(
    context: Context, values: list[Expr], automaton: Automaton, cost: Expr | None
) -> Iterator[BoolExpr]:
    layers = _layers(context, values, automaton)
    if not (all(layers) if layers else automaton.start in automaton.accepting):
        yield logic.constant(False)
        return
    costs: list[Expr] = []
    if context.posted:
        # One table for each step propagates fully, but has no solution for a rejected word.
        state = logic.constant(automaton.start)
        for value, layer in zip(values, layers, strict=True):
            columns = list(zip(*layer, strict=True))[2:]
            target, *paid = (context.int_var(min(column), max(column)) for column in columns)
            yield table([state, value, target, *paid], layer)
            state = target
            costs += paid
    else:
        reached = {automaton.start: logic.constant(True)}
        for value, layer in zip(values, layers, strict=True):
            ways: dict[int, list[BoolExpr]] = {}
            for source, symbol, following, *price in layer:
                taken = context.boolean(reached.get(source, False) & (value == symbol))
                ways.setdefault(following, []).append(taken)
                costs += [amount * taken for amount in price]
            reached = {state: context.boolean(logic.any(ways[state])) for state in ways}
        yield logic.any(reached.values())
    if cost is not None:
        yield logic.sum(costs) == cost

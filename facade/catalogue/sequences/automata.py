"""Finite automata over integers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from functools import cached_property
from typing import NamedTuple

from unanim.errors import ModelError

MOST_TRANSITIONS = 200_000

# A value of None is a move that reads nothing.
Move = tuple[Hashable, int | None, Hashable]


class Transitions(tuple[tuple[int, ...], ...]):
    """Those of a deterministic automaton: state, value, next state and perhaps a cost."""

    @cached_property
    def leaving(self) -> dict[int, dict[int, tuple[int, ...]]]:
        by_state: dict[int, dict[int, tuple[int, ...]]] = {}
        for transition in self:
            by_state.setdefault(transition[0], {})[transition[1]] = transition
        return by_state


class Automaton(NamedTuple):
    transitions: Transitions
    start: int
    accepting: tuple[int, ...]


def check_size(transitions: int) -> None:
    if transitions > MOST_TRANSITIONS:
        raise ModelError(f"the automaton grows past the limit of {MOST_TRANSITIONS:,} transitions")


def deterministic(moves: list[Move], start: Hashable, accepting: set[Hashable]) -> Automaton:
    """The subset construction. States are numbered from 0 as they are reached."""
    leaving: dict[Hashable, dict[int | None, list[Hashable]]] = defaultdict(dict)
    for state, value, target in moves:
        leaving[state].setdefault(value, []).append(target)

    def closure(states: list[Hashable]) -> frozenset[Hashable]:
        reached, stack = set(states), states[:]
        while stack:
            new = set(leaving[stack.pop()].get(None, ())) - reached
            reached |= new
            stack += new
        return frozenset(reached)

    subsets = [closure([start])]
    numbers = {subsets[0]: 0}
    transitions: list[tuple[int, ...]] = []
    work = 0
    for number, subset in enumerate(subsets):
        targets: dict[int, list[Hashable]] = defaultdict(list)
        for state in subset:
            for value, states in leaving[state].items():
                if value is not None:
                    targets[value] += states
        for value in sorted(targets):
            following = closure(targets[value])
            if following not in numbers:
                numbers[following] = len(subsets)
                subsets.append(following)
            transitions.append((number, value, numbers[following]))
            # Large subsets cost time and memory as further transitions would.
            work += 1 + len(following) // 20
            if work > len(moves):
                check_size(work)
    final = tuple(number for number, subset in enumerate(subsets) if subset & accepting)
    return Automaton(Transitions(transitions), 0, final)

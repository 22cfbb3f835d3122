"""Finite automata over integers, and the regular expressions that describe them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import cached_property
from itertools import count
from typing import NamedTuple, NoReturn

from unanim.errors import ModelError

MOST_TRANSITIONS = 200_000
_DEEPEST_PATTERN = 100
_TOKEN = re.compile(r"\{[^{}]*\}|\[\^|[][()|*+?.{}]|[^][()|*+?.{}\s]+")
_REPEAT = re.compile(r"\{\s*(\d{1,9})\s*(,\s*(\d{0,9})\s*)?\}")
_RANGE = re.compile(r"(-?\d{1,19})-(-?\d{1,19})")
_COUNTS = {"*": (0, None), "+": (1, None), "?": (0, 1)}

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


def _check_size(transitions: int) -> None:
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
                _check_size(work)
    final = tuple(number for number, subset in enumerate(subsets) if subset & accepting)
    return Automaton(Transitions(transitions), 0, final)


# Adds moves that lead from a given state to a new one, and returns that.
Fragment = Callable[[int], int]


class Pattern:
    """Parses a regular expression into Thompson's automaton.

    `code` turns a word into a value, and `alphabet` lists the values that `.` can match.
    """

    def __init__(
        self, text: str, code: Callable[[str], int], alphabet: Callable[[], set[int]]
    ) -> None:
        self._text = text
        self._code = code
        self._alphabet = alphabet
        self._tokens = [found[0] for found in _TOKEN.finditer(text)][::-1]
        self._moves: list[Move] = []
        self._states = count(1)

    def automaton(self) -> Automaton:
        whole = self._alternatives(0)
        if self._tokens:
            self._fail("a `)` has no `(`")
        end = whole(0)
        return deterministic(self._moves, 0, {end})

    def _fail(self, reason: str) -> NoReturn:
        raise ModelError(f"in the regular expression {self._text!r:.200}, {reason}")

    def _next_is(self, *tokens: str) -> bool:
        return bool(self._tokens) and self._tokens[-1] in tokens

    def _joined(self, *states: int) -> int:
        """A new state that each of these leads to without reading."""
        new = next(self._states)
        self._moves += [(state, None, new) for state in states]
        _check_size(max(len(self._moves), new))
        return new

    def _alternatives(self, depth: int) -> Fragment:
        if depth > _DEEPEST_PATTERN:
            self._fail(f"parentheses nest more than {_DEEPEST_PATTERN} deep")
        branches: list[list[Fragment]] = [[]]
        while self._tokens and not self._next_is(")"):
            if self._next_is("|"):
                self._tokens.pop()
                branches.append([])
            else:
                branches[-1].append(self._repeated(self._atom(depth)))

        def build(start: int) -> int:
            ends = []
            for branch in branches:
                state = start
                for fragment in branch:
                    state = fragment(state)
                ends.append(state)
            return self._joined(*ends)

        return build

    def _atom(self, depth: int) -> Fragment:
        token = self._tokens.pop()
        if token == "(":
            inner = self._alternatives(depth + 1)
            if not self._tokens:
                self._fail("a `(` has no `)`")
            self._tokens.pop()
            return inner
        if token in ("[", "[^"):
            listed = self._listed()
            values = listed if token == "[" else self._alphabet() - listed
        else:
            values = self._alphabet() if token == "." else {self._value(token)}

        def build(start: int) -> int:
            end = self._joined()
            self._moves += [(start, value, end) for value in values]
            return end

        return build

    def _listed(self) -> set[int]:
        values: set[int] = set()
        while not self._next_is("]"):
            if not self._tokens:
                self._fail("a `[` has no `]`")
            word = self._tokens.pop()
            if ends := _RANGE.fullmatch(word):
                first, last = int(ends[1]), int(ends[2])
                if first > last:
                    self._fail(f"the range `{word}` is reversed")
                _check_size(len(values) + last - first)
                values.update(self._value(str(value)) for value in range(first, last + 1))
            else:
                values.add(self._value(word))
        self._tokens.pop()
        return values

    def _value(self, word: str) -> int:
        if word[0] in "[]()|*+?.{}":
            self._fail(f"`{word}` stands where a value should")
        try:
            return self._code(word)
        except ModelError as error:
            self._fail(f"`{word}` is no value ({error})")

    def _repeated(self, fragment: Fragment) -> Fragment:
        if not self._tokens or self._tokens[-1][0] not in "*+?{":
            return fragment
        least, most = self._counts(self._tokens.pop())

        def build(state: int) -> int:
            for _ in range(least):
                state = fragment(state)
            if most is None:
                loop = self._joined(state)
                self._moves.append((fragment(loop), None, loop))
                return self._joined(loop)
            ends = [state]
            for _ in range(most - least):
                ends.append(fragment(ends[-1]))
            return self._joined(*ends)

        return build

    def _counts(self, token: str) -> tuple[int, int | None]:
        if token in _COUNTS:
            return _COUNTS[token]
        found = _REPEAT.fullmatch(token)
        if not found or (found[3] and int(found[3]) < int(found[1])):
            self._fail(f"`{token}` is no count such as {{2}}, {{2,}} or {{2,5}}")
        least = int(found[1])
        return least, least if not found[2] else int(found[3]) if found[3] else None

"""The regular expressions that describe automata."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import count
from typing import NoReturn

from unanim.catalogue.sequences.automata import (
    Automaton,
    Move,
    check_size,
    deterministic,
)
from unanim.errors import ModelError

_DEEPEST_PATTERN = 100
_TOKEN = re.compile(r"\{[^{}]*\}|\[\^|[][()|*+?.{}]|[^][()|*+?.{}\s]+")
_REPEAT = re.compile(r"\{\s*(\d{1,9})\s*(,\s*(\d{0,9})\s*)?\}")
_RANGE = re.compile(r"(-?\d{1,19})-(-?\d{1,19})")
_COUNTS = {"*": (0, None), "+": (1, None), "?": (0, 1)}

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
        check_size(max(len(self._moves), new))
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
                check_size(len(values) + last - first)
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

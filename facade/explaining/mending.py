"""Looks for a solution one step from the last, and says where that fails.

Most questions of an explanation differ little from the one before, so this spares many calls of
a solver. It extends model rotation (Marques-Silva and Lynce 2011) to integers.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from time import monotonic

from unanim.evaluator import NONE_FOUND, Evaluator
from unanim.expressions.base import Expr
from unanim.expressions.traversal import variable_ids
from unanim.expressions.variables import VariableTable

VALUES_AT_EACH_END = 8
MOST_MOVES = 64
"""For one broken member."""


class Mender:
    """Members are named by their positions."""

    def __init__(self, table: VariableTable, expressions: list[Expr]) -> None:
        self.point = table.lower[:]
        """A value for each variable, which `mend` changes."""
        self._table = table
        self._expressions = expressions
        self._scopes = [variable_ids([expression]) for expression in expressions]
        self._users: dict[int, list[int]] = defaultdict(list)
        for member, scope in enumerate(self._scopes):
            for id in scope:
                self._users[id].append(member)

    def mend(self, members: list[int], deadline: float) -> int | None:
        """Make each hold in turn, and keep those that do. Gives the first that it could not."""
        values = self._evaluator(members).values(self.point)
        holding = {member for member, holds in zip(members, values, strict=True) if holds}
        for member in members:
            if member not in holding:
                if monotonic() >= deadline or not self._satisfy(member, holding):
                    return member
                holding.add(member)
        return None

    def around(self, member: int, members: list[int]) -> list[int]:
        """Those of the members that have no variables but this one's and its neighbours'."""
        neighbours = {user for id in self._scopes[member] for user in self._users[id]}
        near = {id for user in neighbours.intersection(members) for id in self._scopes[user]}
        return [each for each in members if near.issuperset(self._scopes[each])]

    def _satisfy(self, member: int, holding: set[int]) -> bool:
        point, wanted = self.point, self._evaluator([member])
        if wanted.first_violation([point]) == NONE_FOUND:
            return True
        for id, value in islice(self._moves(member), MOST_MOVES):
            old, point[id] = point[id], value
            if wanted.first_violation([point]) == NONE_FOUND:
                kept = self._evaluator([user for user in self._users[id] if user in holding])
                if kept.first_violation([point]) == NONE_FOUND:
                    return True
            point[id] = old
        return False

    def _moves(self, member: int) -> Iterator[tuple[int, int]]:
        # The last variable is the likeliest to be free of the members that are mended already.
        for id in reversed(self._scopes[member]):
            domain = self._table.domain(id)
            ends = dict.fromkeys([*domain[:VALUES_AT_EACH_END], *domain[-VALUES_AT_EACH_END:]])
            yield from ((id, value) for value in ends if value != self.point[id])

    def _evaluator(self, members: list[int]) -> Evaluator:
        return Evaluator([self._expressions[member] for member in members])

"""Narrows a box by many relations, until none of them has much effect."""

from typing import Final, final

from unanim.native.reals.relations import ALWAYS, Box, Relation

# A cycle such as `x >= 2 * y, y >= 2 * x + 1` would never come to rest.
_REVISIONS_EACH: Final = 60
_MOST_EXTRA_REVISIONS: Final = 200_000


@final
class RelationNetwork:
    def __init__(self, relations: list[Relation], whole: list[bool]) -> None:
        self._relations = relations
        self._whole = whole
        self._users: list[list[int]] = [[] for _ in whole]
        for position in range(len(relations)):
            guard = relations[position].guard
            for variable in relations[position].variables:
                self._users[variable].append(position)
            if guard != ALWAYS:
                self._users[guard if guard >= 0 else ~guard].append(position)

    def narrow(self, lower: list[float], upper: list[float]) -> Box | None:
        """A box within these bounds that has all their solutions; None if they have none."""
        box = Box(lower[:], upper[:], self._whole)
        count = len(self._relations)
        queue, waiting = list(range(count)), [True] * count
        most = count + min(count * _REVISIONS_EACH, _MOST_EXTRA_REVISIONS)
        head = 0
        while head < len(queue) and head < most:
            position = queue[head]
            head += 1
            waiting[position] = False
            if not self._relations[position].revise(box):
                return None
            while box.changed:
                for user in self._users[box.changed.pop()]:
                    if not waiting[user]:
                        waiting[user] = True
                        queue.append(user)
        return box

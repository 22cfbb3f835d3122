"""The values still open to each variable, narrowed by rules and restored on backtracking.

python-constraint keeps a domain as a list of its values. Here it is two bounds, and a tuple only
once it has holes, so that a sum or product with a huge range costs nothing.
"""

from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Callable, Iterable, Sequence

from unanim.flat import FlatModel
from unanim.support.clock import Clock
from unanim.support.tables import variable_of

MOST_LISTED = 1024
"""A wider interval gets no holes; rules then catch the value when it becomes a bound."""


class ConflictError(Exception):
    """The current choices lead to no solution."""


class Rule:
    """Removes values that are in no solution of one row; it fails if all are fixed and wrong."""

    def __init__(self, scope: Iterable[int], prune: Callable[["Store"], object]) -> None:
        self.scope = list(dict.fromkeys(scope))
        self.prune = prune
        self.queued = False


class Store:
    def __init__(self, flat: FlatModel, clock: Clock) -> None:
        self.clock = clock
        self.lower = list(flat.lower)
        self.upper = list(flat.upper)
        self.listed: list[tuple[int, ...] | None] = [None] * len(flat.lower)
        for variable, values in flat.values.items():
            self.listed[variable] = tuple(values)
        self.weights = [0] * len(flat.lower)
        """For each variable, its number of rules plus the number of their failures."""
        self.changes = 0
        """How often a domain has been narrowed. Backtracking does not lower it."""
        self._levels: list[dict[int, tuple[int, int, tuple[int, ...] | None]]] = [{}]
        """For each choice, the earlier domains of the variables that have changed since."""
        self._watchers: list[list[Rule]] = [[] for _ in flat.lower]
        self._queue: deque[Rule] = deque()

    def add(self, rule: Rule) -> None:
        for variable in rule.scope:
            self._watchers[variable].append(rule)
            self.weights[variable] += 1
        self.wake([rule])

    def wake(self, rules: list[Rule]) -> None:
        for rule in rules:
            if not rule.queued:
                rule.queued = True
                self._queue.append(rule)

    def propagate(self) -> bool:
        """Run the waiting rules until none has more to remove; False on a conflict."""
        queue, check_time = self._queue, self.clock.check
        while queue:
            check_time()
            rule = queue.popleft()
            rule.queued = False
            try:
                rule.prune(self)
            except ConflictError:
                for variable in rule.scope:
                    self.weights[variable] += 1
                while queue:
                    queue.pop().queued = False
                return False
        return True

    def open_level(self, depth: int) -> None:
        """Undo the choice at this depth, counted from 1, and all deeper ones."""
        while len(self._levels) > depth:
            for variable, earlier in self._levels.pop().items():
                self.lower[variable], self.upper[variable], self.listed[variable] = earlier
        self._levels.append({})

    def is_fixed(self, variable: int) -> bool:
        return self.lower[variable] == self.upper[variable]

    def values(self, variable: int) -> Sequence[int]:
        return self.listed[variable] or range(self.lower[variable], self.upper[variable] + 1)

    def size(self, variable: int) -> int:
        listed = self.listed[variable]
        return len(listed) if listed else self.upper[variable] - self.lower[variable] + 1

    def contains(self, variable: int, value: int) -> bool:
        if not self.lower[variable] <= value <= self.upper[variable]:
            return False
        listed = self.listed[variable]
        return listed is None or listed[bisect_left(listed, value)] == value

    def is_true(self, literal: int) -> bool:
        return self.lower[literal] == 1 if literal >= 0 else self.upper[~literal] == 0

    def make_true(self, literal: int) -> None:
        self.fix(variable_of(literal), int(literal >= 0))

    def fix(self, variable: int, value: int) -> None:
        self.narrow(variable, value, value)

    def at_least(self, variable: int, low: int) -> None:
        self.narrow(variable, low, self.upper[variable])

    def at_most(self, variable: int, high: int) -> None:
        self.narrow(variable, self.lower[variable], high)

    def narrow(self, variable: int, low: int, high: int) -> None:
        old_low, old_high = self.lower[variable], self.upper[variable]
        if low <= old_low and high >= old_high:
            return
        if listed := self.listed[variable]:
            self._list(variable, listed[bisect_left(listed, low) : bisect_right(listed, high)])
        elif low > high or low > old_high or high < old_low:
            raise ConflictError
        else:
            self._change(variable, max(low, old_low), min(high, old_high), None)

    def remove(self, variable: int, value: int) -> None:
        if value == self.lower[variable]:
            self.at_least(variable, value + 1)
        elif value == self.upper[variable]:
            self.at_most(variable, value - 1)
        elif self.contains(variable, value) and self.size(variable) <= MOST_LISTED:
            values = self.values(variable)
            place = bisect_left(values, value)
            self._list(variable, (*values[:place], *values[place + 1 :]))

    def keep(self, variable: int, values: Iterable[int]) -> None:
        kept = sorted(value for value in set(values) if self.contains(variable, value))
        if len(kept) < self.size(variable):
            self._list(variable, tuple(kept))

    def _list(self, variable: int, values: tuple[int, ...]) -> None:
        if not values:
            raise ConflictError
        self._change(variable, values[0], values[-1], values)

    def _change(self, variable: int, low: int, high: int, listed: tuple[int, ...] | None) -> None:
        self.changes += 1
        level = self._levels[-1]
        if variable not in level:
            level[variable] = self.lower[variable], self.upper[variable], self.listed[variable]
        self.lower[variable], self.upper[variable], self.listed[variable] = low, high, listed
        self.wake(self._watchers[variable])

"""The values still open to each variable, narrowed by rules and restored on backtracking.

python-constraint keeps a domain as a list of its values. Here it is two bounds, and a tuple only
once it has holes, so that a sum or product with a huge range costs nothing.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from unanim.flat import FlatModel
from unanim.support.clock import Clock
from unanim.support.tables import variable_of

MOST_LISTED = 1024
"""A wider interval gets no holes; rules then catch the value when it becomes a bound."""
LONGEST_SHORT_ROW = 32

Item = TypeVar("Item")
Level = tuple[dict[int, tuple[int, int, tuple[int, ...] | None]], list[tuple[list[Any], int, Any]]]
"""What a choice has overwritten: domains by variable, and the cells of rules."""


class ConflictError(Exception):
    """The current choices lead to no solution."""


class Rule:
    """Removes values that are in no solution of one row; it fails if all are fixed and wrong.

    Any change in its scope wakes it, unless it names the `bounds` that matter: `v` for a rise of
    that variable's lower bound, and `~v` for a fall of its upper one. A slow rule runs last.
    """

    __slots__ = ("bounds", "changed", "is_slow", "prune", "scope")

    def __init__(
        self,
        scope: Iterable[int],
        prune: Callable[["Store"], object],
        bounds: Iterable[int] | None = None,
        is_slow: bool = False,
    ) -> None:
        self.scope = list(dict.fromkeys(scope))
        self.prune = prune
        self.bounds = bounds
        self.is_slow = is_slow
        self.changed = self.scope[:]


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
        self.failures = 0
        self.changed: list[int] = []
        """The variables that woke the running rule, with repeats; at first, all of its own."""
        self._levels: list[Level] = [({}, [])]
        self._watchers: defaultdict[int, list[Rule]] = defaultdict(list)
        self._bound_watchers: defaultdict[int, list[Rule]] = defaultdict(list)
        self._queues: tuple[deque[Rule], deque[Rule]] = deque(), deque()

    def add(self, rule: Rule) -> None:
        for variable in rule.scope:
            self.weights[variable] += 1
        if rule.bounds is None:
            for variable in rule.scope:
                self._watchers[variable].append(rule)
        else:
            for bound in rule.bounds:
                self._bound_watchers[bound].append(rule)
        self.schedule(rule)

    def schedule(self, rule: Rule) -> None:
        self._queues[rule.is_slow].append(rule)

    def propagate(self) -> bool:
        """Run the waiting rules until none has more to remove; False on a conflict."""
        (quick, slow), check_time = self._queues, self.clock.check
        while queue := quick or slow:
            check_time()
            rule = queue.popleft()
            self.changed, rule.changed = rule.changed, []
            try:
                rule.prune(self)
            except ConflictError:
                self.failures += 1
                for variable in rule.scope:
                    self.weights[variable] += 1
                while queue := quick or slow:
                    queue.pop().changed.clear()
                return False
        return True

    def is_worth_effort(self, size: int) -> bool:
        """A long row does without its costliest reasoning until search has met a conflict."""
        return size <= LONGEST_SHORT_ROW or self.failures > 0 or len(self._levels) == 1

    def open_level(self, depth: int) -> None:
        """Undo the choice at this depth, counted from 1, and all deeper ones."""
        while len(self._levels) > depth:
            domains, notes = self._levels.pop()
            for variable, earlier in domains.items():
                self.lower[variable], self.upper[variable], self.listed[variable] = earlier
            for cells, place, value in reversed(notes):
                cells[place] = value
        self._levels.append(({}, []))

    def note(self, cells: list[Any], place: int, value: object) -> None:
        """Set a cell of a rule's own, until search backtracks."""
        self._levels[-1][1].append((cells, place, cells[place]))
        cells[place] = value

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
        old_low, old_high = self.lower[variable], self.upper[variable]
        domains = self._levels[-1][0]
        if variable not in domains:
            domains[variable] = old_low, old_high, self.listed[variable]
        self.lower[variable], self.upper[variable], self.listed[variable] = low, high, listed
        for rules in (
            self._watchers.get(variable, ()),
            self._bound_watchers.get(variable, ()) if low > old_low else (),
            self._bound_watchers.get(~variable, ()) if high < old_high else (),
        ):
            for rule in rules:
                if not rule.changed:
                    self._queues[rule.is_slow].append(rule)
                rule.changed.append(variable)


def witnesses(candidates: deque[Item], holds: Callable[[Item], object], wanted: int) -> list[Item]:
    """Up to `wanted` candidates that pass the test. They move to the front, to be tried first."""
    found: list[Item] = []
    for _ in range(len(candidates)):
        if not holds(candidates[0]):
            candidates.rotate(-1)
            continue
        found.append(candidates.popleft())
        if len(found) == wanted:
            break
    candidates.extendleft(found)
    return found


def places_of(variables: Iterable[int]) -> defaultdict[int, list[int]]:
    """Where each variable stands in a row."""
    places = defaultdict(list)
    for place, variable in enumerate(variables):
        places[variable].append(place)
    return places

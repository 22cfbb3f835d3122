"""Which variable python-constraint assigns next, and which values it tries."""

import random
from collections.abc import Callable, Sequence
from heapq import nsmallest
from math import isqrt

from unanim.backend import Goal, Request
from unanim.backends.constraint.store import Store
from unanim.flat import FlatModel, SearchAdvice
from unanim.support.tables import objective_of, order_literals

MOST_TRIED = 64
"""A larger domain is split into ranges rather than tried value by value."""
MOST_RANKED = 256
"""Of more free variables, and without advice, the best few serve until search meets trouble."""

Range = tuple[int, int]


class Branching:
    def __init__(self, flat: FlatModel, request: Request, store: Store) -> None:
        self.store = store
        self.hint = request.hint
        self.random = random.Random(request.seed)
        objective = objective_of(flat, request)
        terms = zip(objective.variables, objective.coefficients, strict=True) if objective else ()
        self.better_large = {variable for variable, coefficient in terms if coefficient < 0}
        groups = [order_literals(flat), range(flat.declared), range(len(flat.lower))]
        self.phases = [
            SearchAdvice(list(self.hint), "input_order", "min"),
            *flat.advice,
            *(SearchAdvice(list(group), "dom_w_deg", "objective") for group in groups),
        ]
        if request.goal is not Goal.SOLVE:
            # With these fixed first, one completion of each of their assignments is enough.
            on = set(request.distinct_on)
            self.phases[:0] = [
                SearchAdvice(
                    [v for v in phase.variables if v in on], phase.variable_order, phase.value_order
                )
                for phase in self.phases
            ]
        self._shortlist: list[SearchAdvice] = []
        self.ranks: dict[str, Callable[[int], float]] = {
            "input_order": lambda variable: 0,
            "first_fail": store.size,
            "dom_w_deg": lambda variable: store.size(variable) / (store.weights[variable] or 1e-9),
            "smallest": store.lower.__getitem__,
            "largest": lambda variable: -store.upper[variable],
            "anti_first_fail": lambda variable: -store.size(variable),
        }

    def choose(self, is_smooth: bool) -> tuple[int, list[Range]] | None:
        """A free variable and ranges that cover its domain, best first; None if all are fixed.

        `is_smooth` says that search has neither failed nor backtracked since the last call.
        """
        lower, upper = self.store.lower, self.store.upper
        for phase in [*self._shortlist * is_smooth, *self.phases]:
            free = [variable for variable in phase.variables if lower[variable] < upper[variable]]
            if not free:
                continue
            rank = self.ranks[phase.variable_order]
            if phase not in self._shortlist:
                self._shortlist = []
                if len(free) > MOST_RANKED and phase.value_order == "objective":
                    free = nsmallest(isqrt(len(free)), free, key=rank)
                    self._shortlist = [SearchAdvice(free, phase.variable_order, "objective")]
            variable = min(free, key=rank)
            return variable, self._ranges(variable, phase.value_order)
        return None

    def _ranges(self, variable: int, order: str) -> list[Range]:
        store = self.store
        values, size = store.values(variable), store.size(variable)
        if order == "objective":
            order = "max" if variable in self.better_large else "min"
        if variable in self.hint and store.contains(variable, self.hint[variable]):
            return _around(values, self.hint[variable])
        if order == "median":
            return _around(values, values[(size - 1) // 2])
        if order == "split" or size > MOST_TRIED:
            ranges = [(values[0], values[size // 2 - 1]), (values[size // 2], values[-1])]
        else:
            ranges = [(value, value) for value in values]
        if order == "random":
            self.random.shuffle(ranges)
        return ranges[::-1] if order == "max" else ranges


def _around(values: Sequence[int], first: int) -> list[Range]:
    ranges = [(first, first), (values[0], first - 1), (first + 1, values[-1])]
    return [(low, high) for low, high in ranges if low <= high]

"""Which variable python-constraint assigns next, and which values it tries."""

import random
from collections import Counter
from collections.abc import Callable, Sequence
from heapq import nsmallest
from itertools import chain, pairwise
from math import isqrt

from unanim.backend import Goal, Request
from unanim.backends.constraint.store import Store
from unanim.flat import FlatModel, SearchAdvice
from unanim.support.tables import clause_rows, objective_of, order_literals, variable_of

MOST_TRIED = 64
"""A larger domain is split into ranges rather than tried value by value."""
MOST_RANKED = 256
"""Of more free variables, and without advice, the best few serve until search meets trouble."""

Range = tuple[int, int]
Choice = tuple[int, int, int]
"""A variable, and the bounds to narrow it to."""


def _choices_of_order(flat: FlatModel) -> list[int]:
    """A comparison that is added up, as in a count, or that nothing depends on, is no choice."""
    if not (comparisons := order_literals(flat)):
        return []
    table, in_clauses = flat.linears, set(map(variable_of, flat.clauses.literals))
    counted = {variable for variable in table.variables if variable >= flat.declared}
    # The bounds of a comparison and of its negation add up to -1.
    totals: Counter[int] = Counter()
    for guard, bound in zip(table.guards, table.bounds, strict=True):
        totals[variable_of(guard)] += bound
    return [
        literal
        for literal in comparisons
        if literal not in counted and (literal in in_clauses or totals[literal] != -1)
    ]


def _schedule_phases(flat: FlatModel) -> list[SearchAdvice]:
    """Which tasks there are, then which of two comes first, then where many others go."""
    orders = _choices_of_order(flat)
    present = [literal for row in flat.rows for literal in row.arguments.get("present", ())]
    if ordering := set(orders):
        for literals in clause_rows(flat):
            if not ordering.isdisjoint(map(variable_of, literals)):
                present += literals
    modes = [v for v in dict.fromkeys(map(variable_of, present)) if v not in ordering]
    starts: list[int] = []
    corners: list[int] = []
    for row in flat.rows:
        if row.kind == "no_overlap_2d":
            corners += chain.from_iterable(
                zip(row.arguments["xs"], row.arguments["ys"], strict=True)
            )
        elif row.kind == "no_overlap":
            starts += row.arguments["starts"]
    return [
        SearchAdvice(modes, "dom_w_deg", "objective"),
        SearchAdvice(orders, "dom_w_deg", "objective"),
        SearchAdvice(list(dict.fromkeys(starts)), "smallest", "min"),
        SearchAdvice(corners, "input_order", "min"),
    ]


class Branching:
    def __init__(self, flat: FlatModel, request: Request, store: Store) -> None:
        self.store = store
        self.hint = request.hint
        self.random = random.Random(request.seed)
        objective = objective_of(flat, request)
        terms = zip(objective.variables, objective.coefficients, strict=True) if objective else ()
        self.better_large = {variable for variable, coefficient in terms if coefficient < 0}
        groups = range(flat.declared), range(flat.declared, len(flat.lower))
        self.phases = [
            SearchAdvice(list(self.hint), "input_order", "min"),
            *flat.advice,
            *_schedule_phases(flat),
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
        self.phases = [phase for phase in self.phases if phase.variables]
        self._shortlist: list[int] = []
        self._first_open = 0
        self.ranks: dict[str, Callable[[int], float]] = {
            "input_order": lambda variable: 0,
            "first_fail": store.size,
            "dom_w_deg": lambda variable: store.size(variable) / (store.weights[variable] or 1e-9),
            "smallest": store.lower.__getitem__,
            "largest": lambda variable: -store.upper[variable],
            "anti_first_fail": lambda variable: -store.size(variable),
        }

    def choose(self, is_smooth: bool) -> list[Choice]:
        """Choices that cover a free variable's domain, best first; none if all are fixed.

        `is_smooth` says that search has neither failed nor backtracked since the last call.
        """
        if not is_smooth:
            self._first_open, self._shortlist = 0, []
        while self._first_open < len(self.phases):
            phase = self.phases[self._first_open]
            rank = self.ranks[phase.variable_order]
            free = self._free(self._shortlist)
            if not free:
                free = self._free(phase.variables)
                if len(free) > MOST_RANKED and (
                    phase.value_order == "objective" or phase.variable_order == "input_order"
                ):
                    free = self._shortlist = nsmallest(isqrt(len(free)), free, key=rank)
            if free:
                variable = min(free, key=rank)
                return [(variable, *ends) for ends in self._ranges(variable, phase.value_order)]
            self._first_open += 1
        return []

    def _free(self, variables: list[int]) -> list[int]:
        lower, upper = self.store.lower, self.store.upper
        return [variable for variable in variables if lower[variable] < upper[variable]]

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
            # The best value comes alone, since it often serves.
            cuts = {0, size // 2, size, {"min": 1, "max": size - 1}.get(order, 0)}
            ranges = [(values[first], values[end - 1]) for first, end in pairwise(sorted(cuts))]
        else:
            ranges = [(value, value) for value in values]
        if order == "random":
            self.random.shuffle(ranges)
        return ranges[::-1] if order == "max" else ranges


def _around(values: Sequence[int], first: int) -> list[Range]:
    ranges = [(first, first), (values[0], first - 1), (first + 1, values[-1])]
    return [(low, high) for low, high in ranges if low <= high]

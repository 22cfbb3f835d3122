"""Branchers: they choose the next decision from the current domains."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from unanim.native.kernel.domains import Domains
from unanim.native.kernel.literals import NONE
from unanim.native.support.buffers import Stack
from unanim.native.support.randomness import Random

INPUT_ORDER: Final = 0
FIRST_FAIL: Final = 1
DOM_W_DEG: Final = 2
SMALLEST: Final = 3
LARGEST: Final = 4
VARIABLE_ORDERS: Final = (
    "input_order",
    "first_fail",
    "dom_w_deg",
    "smallest",
    "largest",
    "anti_first_fail",
)

MINIMUM: Final = 0
MAXIMUM: Final = 1
MEDIAN: Final = 2
RANDOM: Final = 3
SPLIT: Final = 4
VALUE_ORDERS: Final = ("min", "max", "median", "random", "split")
CHEAPEST: Final = 5
"""The least value of a signed variable, reached by halving if the domain is wide."""

WIDE: Final = 256
DEFAULT_WINDOW: Final = 1024
EVERY_VARIABLE: Final = 1 << 62


@mypyc_attr(allow_interpreted_subclasses=True)
class Brancher:
    """Proposes `variable = value` (unsigned) or `variable >= value` (signed).

    Both the decision and its opposite must be possible in the current domains.
    """

    def __init__(self, domains: Domains) -> None:
        self.domains = domains
        self.variable: i64 = NONE
        self.value: i64 = 0
        self.is_equality = False

    def choose(self) -> bool:
        """Make a proposal and return True, or return False."""
        raise NotImplementedError

    def propose_at_least(self, variable: i64, value: i64) -> bool:
        self.variable = variable
        self.value = value
        self.is_equality = False
        return True

    def propose_equal(self, variable: i64, value: i64) -> bool:
        domains = self.domains
        if domains.is_tracked(variable):
            self.variable = variable
            self.value = value
            self.is_equality = True
            return True
        # Without holes, the opposite of an equality is no domain, so one bound goes at a time.
        if value < domains.upper(variable):
            return self.propose_at_least(variable ^ 1, -value)
        return self.propose_at_least(variable, value)


@final
class OrderedBrancher(Brancher):
    """The textbook variable and value orders. It compares the first `window` free variables."""

    def __init__(
        self,
        domains: Domains,
        variables: vec[i64],
        variable_order: i64,
        value_order: i64,
        window: i64,
        weights: Stack,
        random: Random,
    ) -> None:
        super().__init__(domains)
        self.variables = variables
        self.variable_order = variable_order
        self.value_order = value_order
        self.window = window
        self.weights = weights
        """For `variable >> 1`, one more than the failures that it took part in."""
        self.random = random
        self.first_free_cell = domains.new_cell(0)

    def choose(self) -> bool:
        domains = self.domains
        variables = self.variables
        known = domains.cells[self.first_free_cell]
        first = known
        while first < len(variables) and domains.is_fixed(variables[first]):
            first += 1
        if first != known:
            domains.work += first - known
            domains.set_cell(self.first_free_cell, first)
        if first == len(variables):
            return False
        if self.variable_order == INPUT_ORDER:
            return self._choose_value(variables[first])
        if self.variable_order == FIRST_FAIL:
            return self._choose_value(self._with_fewest_values(first))
        return self._choose_value(self._with_least_score(first))

    def _with_fewest_values(self, first: i64) -> i64:
        domains = self.domains
        variables = self.variables
        best = variables[first]
        fewest = domains.size(best & -2)
        end = first + min(len(variables) - first, self.window)
        place = first + 1
        while place < end and fewest > 2:
            variable = variables[place]
            place += 1
            size = domains.size(variable & -2)
            if 1 < size < fewest:
                best = variable
                fewest = size
        domains.work += place - first
        return best

    def _with_least_score(self, first: i64) -> i64:
        domains = self.domains
        best = self.variables[first]
        least = self._score(best)
        end = first + min(len(self.variables) - first, self.window)
        domains.work += 2 * (end - first)
        for place in range(first + 1, end):
            variable = self.variables[place]
            if not domains.is_fixed(variable):
                score = self._score(variable)
                if score < least:
                    best = variable
                    least = score
        return best

    def _score(self, variable: i64) -> float:
        if self.variable_order == SMALLEST:
            return float(self.domains.lower(variable))
        if self.variable_order == LARGEST:
            return -float(self.domains.upper(variable))
        size = float(self.domains.size(variable & -2))
        if self.variable_order == DOM_W_DEG:
            return size / float(self.weights.items[variable >> 1])
        return -size

    def _choose_value(self, variable: i64) -> bool:
        domains = self.domains
        order = self.value_order
        lower = domains.lower(variable)
        upper = domains.upper(variable)
        if order == SPLIT or (order == CHEAPEST and upper - lower > WIDE):
            return self.propose_at_least(variable ^ 1, -lower - ((upper - lower) >> 1))
        if order == MINIMUM or order == CHEAPEST:
            return self.propose_equal(variable & -2, -lower if variable & 1 else lower)
        if order == MAXIMUM:
            return self.propose_equal(variable, upper)
        size = domains.size(variable)
        rank = (size - 1) >> 1 if order == MEDIAN else self.random.below(size)
        if not domains.is_tracked(variable):
            return self.propose_equal(variable, lower + rank)
        for _step in range(rank):
            lower = domains.value_from(variable, lower + 1)
        return self.propose_equal(variable, lower)

"""What posting functions and specialists use to put constraints into an engine."""

from typing import Any, Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from unanim.native.errors import LimitError
from unanim.native.kernel.engine import Engine
from unanim.native.kernel.inline.differences import MAX_MAGNITUDE
from unanim.native.kernel.literals import (
    NONE,
    TRUE,
    at_least,
    at_most,
    fits_literal,
    negation,
    unsigned,
)
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.loading.flags import (
    FLAGGED_SPAN,
    NARROW_SPAN,
    ORDERED_SPAN,
    SPAN_PER_VALUE,
    flagged_spans,
)
from unanim.native.problem import UNGUARDED, Problem, times
from unanim.native.propagators.arithmetic.linear import LinearAtMost, LinearNotEqual
from unanim.native.propagators.filters import Filter, FilterScheduler
from unanim.native.propagators.values.distinct_words import DistinctWords, Group
from unanim.native.propagators.values.membership import Membership
from unanim.native.search.branching import Brancher, OrderedBrancher
from unanim.native.settings import Settings
from unanim.native.support.buffers import Stack, integers
from unanim.native.support.randomness import Random

MAX_PAIRS: Final = 1 << 30
"""The most pairs of a variable and a value for which one constraint keeps bits."""
TUPLES_FOR_CLAUSES: Final = 150_000
"""How many assignments of short rows may be spelled out as clauses, in all."""
MOST_TERMS_BY_VALUE: Final = 4
"""Of a disequation; a longer one hardly ever has just one term left to prune."""


def engine_variable(variable: i64) -> i64:
    """The engine's name for a variable of the problem."""
    return 2 * variable + 2


def check_pairs(kind: str, variables: int, values: int) -> None:
    if variables * values > MAX_PAIRS:
        raise LimitError(
            f"{kind} has {variables:,} variables over {values:,} values; "
            f"their product may be at most {MAX_PAIRS:,}"
        )


@final
class Builder:
    """An engine being filled from a problem. Constraints take the engine's variables and literals.

    A constraint that is violated at once clears `feasible`; adding more after that is harmless.
    """

    def __init__(self, problem: Problem, settings: Settings, learning: bool) -> None:
        engine = Engine(learning)
        self.problem = problem
        self.settings = settings
        self.engine = engine
        self.domains = engine.domains
        self.feasible = True
        self.objective: i64 = NONE
        """A signed variable that, times `objective_scale`, is at least the objective."""
        self.objective_scale: i64 = 1
        self.branchers: list[Brancher] = []
        """These choose before the default brancher does, but after the user's advice."""
        self.deferred: set[int] = set()
        """Variables that others all but determine. They are set last, to their lower bounds."""
        self.aliases = vec[i64]()
        """If not empty: for each variable of the problem, the literal that it names, or `NONE`."""
        self.dropped: set[int] = set()
        """Variables of the problem whose value is that of their alias; nothing else sets them."""
        self.spare_tuples: i64 = TUPLES_FOR_CLAUSES
        self.flagged_spans: list[int] = []
        """For each variable of the problem, once a wide one has needed it."""
        self.own_variables: list[int] = []
        """Variables that are not the problem's, but that search must fix."""
        self.suits_depth_first = False
        """Whether this engine has reasoning that a learning one would lack."""
        self.groups: list[Group] = []
        self.distinct_words: DistinctWords | None = None
        self.random = Random(settings.seed)
        self.failure_weights = Stack()
        self.filter_scheduler = FilterScheduler(engine)
        self.shared: dict[object, Any] = {}
        """What posting one row has worked out that posting another can use again."""
        for variable in range(len(problem.lower)):
            engine.domains.new_variable(problem.lower[variable], problem.upper[variable])

    def variable(self, variable: i64) -> i64:
        return engine_variable(variable)

    def variables(self, variables: list[int]) -> vec[i64]:
        converted = vec[i64](capacity=len(variables))
        for variable in variables:
            converted = append(converted, engine_variable(variable))
        return converted

    def literal(self, literal: i64) -> i64:
        """The engine's form of a literal or guard of the problem."""
        if literal == UNGUARDED:
            return TRUE
        if literal < 0:
            return at_most(engine_variable(~literal), 0)
        return at_least(engine_variable(literal), 1)

    def resolved(self, literal: i64) -> i64:
        """Like `literal`, but perhaps a bound or a value of a wider variable."""
        variable = max(literal, ~literal)
        if variable >= len(self.aliases) or self.aliases[variable] == NONE:
            return self.literal(literal)
        return self.aliases[variable] if literal >= 0 else negation(self.aliases[variable])

    def values_of(self, variable: i64) -> list[int]:
        domains = self.domains
        span = range(domains.lower(variable), domains.upper(variable) + 1)
        return [value for value in span if domains.contains(variable, value)]

    def new_variable(self, lower: i64, upper: i64) -> i64:
        variable = self.domains.new_variable(lower, upper)
        self.own_variables.append(variable)
        return variable

    def ordered_brancher(
        self, variables: vec[i64], variable_order: i64, value_order: i64, window: i64
    ) -> Brancher:
        weights = self.failure_weights
        return OrderedBrancher(
            self.domains, variables, variable_order, value_order, window, weights, self.random
        )

    def require(self, holds: bool) -> None:
        if not holds:
            self.feasible = False

    def restrict(self, variable: i64, values: list[int]) -> None:
        """Keep only the sorted `values` of a variable."""
        domains = self.domains
        if not values:
            self.feasible = False
            return
        self.require(domains.set_lower(variable, values[0], NO_REASON))
        self.require(domains.set_upper(variable, values[-1], NO_REASON))
        is_dense = domains.track(variable, SPAN_PER_VALUE * len(values))
        if is_dense or domains.track(variable, self._flagged_span(variable)):
            kept = set(values)
            for value in range(domains.lower(variable), domains.upper(variable) + 1):
                if value not in kept:
                    self.require(domains.remove(variable, value, NO_REASON))
        else:
            Membership(self.engine, variable, values)
            Membership(self.engine, variable ^ 1, [-item for item in reversed(values)])

    def flag_for_tests(self, variable: i64) -> bool:
        """Give an unsigned variable a literal for each value if that pays; say whether it has."""
        return self.domains.flag(variable, self._flagged_span(variable))

    def _flagged_span(self, variable: i64) -> i64:
        if self.domains.is_tracked(variable) or self.domains.size(variable) <= NARROW_SPAN:
            return NARROW_SPAN
        if not self.flagged_spans:
            self.flagged_spans = flagged_spans(self.problem)
        place = (variable >> 1) - 1
        return self.flagged_spans[place] if place < len(self.flagged_spans) else FLAGGED_SPAN

    def add_clause(self, literals: list[int]) -> None:
        self.require(self.engine.clauses.add(literals))

    def add_filter(self, propagator: Filter, is_urgent: bool) -> None:
        """Run a redundant propagator as often as it pays; if it is urgent, first at the root."""
        self.filter_scheduler.add(self.engine, propagator, is_urgent)

    def add_distinct(self, variables: vec[i64], offsets: vec[i64]) -> None:
        """All of `variable + offset` differ, at value strength; the variables are unsigned."""
        self.groups.append(Group(variables, offsets))

    def add_difference(self, guard: i64, source: i64, weight: i64, target: i64) -> None:
        """`guard => source + weight <= target`, for signed variables."""
        if unsigned(source) == unsigned(target):
            self.add_sum_at_most(guard, [source, target], [1, -1], -weight)
        elif self._is_open_difference(source, weight, target) and not self.domains.is_false(guard):
            self.require(self.engine.differences.add(guard, source, weight, target))
        else:
            self.add_at_most(guard, vec[i64]([source, target]), vec[i64]([1, -1]), -weight)

    def _is_open_difference(self, source: i64, weight: i64, target: i64) -> bool:
        """Whether `add_at_most` would find nothing to simplify."""
        domains = self.domains
        if domains.is_fixed(source) or domains.is_fixed(target):
            return False
        if not (self._is_modest(source) and self._is_modest(target)):
            return False
        least = domains.lower(source) - domains.upper(target)
        return least <= -weight < domains.upper(source) - domains.lower(target) - 1

    def add_sum_at_most(
        self, guard: i64, variables: list[int], coefficients: list[int], bound: int
    ) -> None:
        """Like `add_at_most`, but a variable may occur more than once."""
        merged: dict[int, int] = {}
        for term in range(len(variables)):
            variable = variables[term]
            coefficient = -coefficients[term] if variable & 1 else coefficients[term]
            merged[variable & -2] = merged.get(variable & -2, 0) + coefficient
        self.add_at_most(guard, integers(list(merged)), integers(list(merged.values())), bound)

    def add_at_most(
        self, guard: i64, variables: vec[i64], coefficients: vec[i64], bound: int
    ) -> None:
        """`guard => sum(coefficient * variable) <= bound`, with no variable twice in any sign."""
        domains = self.domains
        if domains.is_false(guard):
            return
        signed = vec[i64](capacity=len(variables))
        weights = vec[i64](capacity=len(variables))
        least = 0
        greatest = 0
        divisor: i64 = 0
        for term in range(len(variables)):
            variable = variables[term] if coefficients[term] > 0 else variables[term] ^ 1
            weight = abs(coefficients[term])
            at_lower = times(weight, domains.lower(variable))
            if domains.is_fixed(variable) or weight == 0:
                bound -= at_lower
                continue
            least += at_lower
            greatest += times(weight, domains.upper(variable))
            signed = append(signed, variable)
            weights = append(weights, weight)
            divisor = greatest_common_divisor(weight, divisor)
        if greatest <= bound:
            return
        if least > bound:
            self.add_clause([negation(guard)])
            return
        if divisor > 1:
            for term in range(len(weights)):
                weights[term] //= divisor
            bound //= int(divisor)
            greatest //= int(divisor)
        self._add_normalised(guard, signed, weights, bound, greatest - bound)

    def _add_normalised(
        self, guard: i64, variables: vec[i64], weights: vec[i64], bound: i64, overshoot: i64
    ) -> None:
        domains = self.domains
        if len(variables) == 1 and domains.is_true(guard):
            self.require(domains.set_upper(variables[0], bound, NO_REASON))
        elif self._is_clause(variables, weights, overshoot):
            self.add_clause(
                [negation(guard), *[at_most(item, domains.upper(item) - 1) for item in variables]]
            )
        elif len(variables) == 1 and fits_literal(bound):
            self.add_clause([negation(guard), at_most(variables[0], bound)])
        elif len(variables) == 2 and weights[0] == weights[1] and self._are_modest(variables):
            self.require(self.engine.differences.add(guard, variables[0], -bound, variables[1] ^ 1))
        else:
            LinearAtMost(self.engine, guard, variables, weights, bound)

    def _is_clause(self, variables: vec[i64], weights: vec[i64], overshoot: i64) -> bool:
        """Whether it is enough that any one variable is below its upper bound."""
        for term in range(len(variables)):
            if weights[term] < overshoot or not fits_literal(self.domains.upper(variables[term])):
                return False
        return True

    def _is_modest(self, variable: i64) -> bool:
        return max(-self.domains.lower(variable), self.domains.upper(variable)) < MAX_MAGNITUDE

    def _are_modest(self, pair: vec[i64]) -> bool:
        return self._is_modest(pair[0]) and self._is_modest(pair[1])

    def add_equal(
        self, guard: i64, variables: vec[i64], coefficients: vec[i64], bound: int
    ) -> None:
        """`guard => sum(coefficient * variable) == bound`, with no variable twice in any sign."""
        divisor: i64 = 0
        opposite = vec[i64](capacity=len(variables))
        for coefficient in coefficients:
            divisor = greatest_common_divisor(abs(coefficient), divisor)
            opposite = append(opposite, -coefficient)
        if divisor > 0 and bound % int(divisor) != 0:
            self.add_clause([negation(guard)])
        elif len(variables) == 1 and self._has_value_literals(guard, variables[0]):
            value = bound // int(coefficients[0])
            self.add_clause([negation(guard), self.domains.equals(variables[0], value)])
        else:
            self.add_at_most(guard, variables, coefficients, bound)
            self.add_at_most(guard, variables, opposite, -bound)

    def add_not_equal(
        self, guard: i64, variables: vec[i64], coefficients: vec[i64], bound: i64
    ) -> None:
        """`guard => sum(coefficient * variable) != bound`, for distinct unsigned variables."""
        domains = self.domains
        if len(variables) == 1:
            self._add_unary_not_equal(guard, variables, coefficients, bound)
        elif (
            len(variables) == 2
            and coefficients[0] == -coefficients[1]
            and domains.is_true(guard)
            and self._are_modest(variables)
        ):
            if bound % coefficients[0] == 0:
                self.add_distinct(variables, vec[i64]([0, bound // coefficients[0]]))
        elif domains.is_false(guard):
            return
        elif domains.learning and self._are_ordered(variables):
            # Search need not fix these: a sum that equals the bound makes both false.
            below = at_least(domains.new_variable(0, 1), 1)
            above = at_least(domains.new_variable(0, 1), 1)
            negated = vec[i64]([-coefficient for coefficient in coefficients])
            self.add_at_most(below, variables, coefficients, int(bound) - 1)
            self.add_at_most(above, variables, negated, -int(bound) - 1)
            self.add_clause([negation(guard), below, above])
        else:
            LinearNotEqual(self.engine, guard, variables, coefficients, bound)

    def _are_ordered(self, variables: vec[i64]) -> bool:
        """Whether they are so many or so wide that a sum's side teaches more than their values."""
        if len(variables) > MOST_TERMS_BY_VALUE:
            return True
        for variable in variables:
            if self.domains.size(variable) <= ORDERED_SPAN:
                return False
        return True

    def _add_unary_not_equal(
        self, guard: i64, variables: vec[i64], coefficients: vec[i64], bound: i64
    ) -> None:
        domains = self.domains
        variable = variables[0]
        value = bound // coefficients[0]
        if bound % coefficients[0] != 0 or not domains.contains(variable, value):
            return
        if domains.is_true(guard) and domains.track(variable, FLAGGED_SPAN):
            self.require(domains.remove(variable, value, NO_REASON))
        elif self._has_value_literals(guard, variable):
            self.add_clause([negation(guard), negation(domains.equals(variable, value))])
        elif fits_literal(value):
            below = at_most(variable, value - 1)
            self.add_clause([negation(guard), below, at_least(variable, value + 1)])
        else:
            LinearNotEqual(self.engine, guard, variables, coefficients, bound)

    def _has_value_literals(self, guard: i64, variable: i64) -> bool:
        if self.domains.is_true(guard) or variable != unsigned(variable):
            return False
        return self.flag_for_tests(variable)


def greatest_common_divisor(first: i64, second: i64) -> i64:
    if second == 1:
        return 1
    while second != 0:
        first, second = second, first % second
    return first

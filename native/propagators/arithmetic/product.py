"""The product of two variables."""

from math import isqrt
from typing import final

from mypy_extensions import i64

from unanim.native.kernel.engine import Engine
from unanim.native.kernel.literals import TRUE, at_least, at_most, fits_literal
from unanim.native.kernel.propagator import LINEAR, Propagator
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.loading.builder import Builder
from unanim.native.problem import times


@final
class Product(Propagator):
    """`left * right = result`, on bounds as over the reals, in constant time.

    Signed variables turn each case of known signs into the non-negative one. Products are taken
    in Python integers, which cannot overflow.
    """

    def __init__(self, engine: Engine, left: i64, right: i64, result: i64) -> None:
        super().__init__(engine.domains, LINEAR, 30)
        self.left = left
        self.right = right
        self.result = result
        engine.add(self)
        engine.watch_bounds(left, self)
        engine.watch_bounds(right, self)
        engine.watch_bounds(result, self)

    def propagate(self) -> bool:
        left = self.left
        right = self.right
        result = self.result
        return (
            self._bound_result(left, right, result)
            and self._bound_result(left, right ^ 1, result ^ 1)
            and self._bound_factor(left, right, result)
            and self._bound_factor(right, left, result)
            and (left != right or self._bound_root(left))
        )

    def _bound_result(self, left: i64, right: i64, result: i64) -> bool:
        """Raise `result` to the least product of the bounds."""
        domains = self.domains
        if domains.upper(left) <= 0 and domains.upper(right) <= 0:
            left ^= 1
            right ^= 1
        left_lower = int(domains.lower(left))
        right_lower = int(domains.lower(right))
        least = times(left_lower, right_lower)
        are_positive = left_lower >= 0 and right_lower >= 0
        if not are_positive:
            left_upper = int(domains.upper(left))
            right_upper = int(domains.upper(right))
            least = min(least, times(left_upper, right_upper))
            least = min(least, times(left_lower, right_upper))
            least = min(least, times(left_upper, right_lower))
        if least <= int(domains.lower(result)):
            return True
        domains.begin_reason()
        self._because_bounds(left, not are_positive)
        self._because_bounds(right, not are_positive)
        least = min(least, int(domains.upper(result)) + 1)
        return domains.set_lower(result, least, domains.end_reason())

    def _bound_factor(self, factor: i64, other: i64, result: i64) -> bool:
        domains = self.domains
        if domains.upper(other) <= 0:
            other ^= 1
            result ^= 1
        if domains.lower(other) >= 0:
            return self._raise_factor(factor, other, result) and self._raise_factor(
                factor ^ 1, other, result ^ 1
            )
        if domains.upper(result) < 0:
            result ^= 1
        # A product that is not 0 is at least as large as either factor.
        largest = domains.upper(result)
        if (
            domains.lower(result) <= 0
            or max(domains.upper(factor), -domains.lower(factor)) <= largest
        ):
            return True
        domains.begin_reason()
        domains.because_lower(result, 1)
        domains.because_upper(result, largest)
        reason = domains.end_reason()
        return domains.set_upper(factor, largest, reason) and domains.set_lower(
            factor, -largest, reason
        )

    def _raise_factor(self, factor: i64, other: i64, result: i64) -> bool:
        """With `other` known to be non-negative."""
        domains = self.domains
        least = domains.lower(result)
        divisor = domains.upper(other) if least > 0 else domains.lower(other)
        if divisor == 0:
            return True
        bound = -(-least // divisor)
        if bound <= domains.lower(factor):
            return True
        domains.begin_reason()
        domains.because_lower(result, least)
        domains.because_lower(other, i64(0) if least > 0 else divisor)
        if least > 0:
            domains.because_upper(other, divisor)
        return domains.set_lower(factor, bound, domains.end_reason())

    def _bound_root(self, root: i64) -> bool:
        domains = self.domains
        largest = isqrt(domains.upper(self.result))
        if max(domains.upper(root), -domains.lower(root)) > largest:
            domains.begin_reason()
            domains.because_upper(self.result, domains.upper(self.result))
            reason = domains.end_reason()
            return domains.set_upper(root, largest, reason) and domains.set_upper(
                root ^ 1, largest, reason
            )
        if domains.lower(self.result) == 0:
            return True
        smallest = isqrt(domains.lower(self.result) - 1) + 1
        if domains.upper(root) < smallest:
            root ^= 1
        if not -smallest < domains.lower(root) < smallest:
            return True
        domains.begin_reason()
        domains.because_lower(self.result, domains.lower(self.result))
        domains.because_lower(root, 1 - smallest)
        return domains.set_lower(root, smallest, domains.end_reason())

    def _because_bounds(self, variable: i64, with_upper: bool) -> None:
        self.domains.because_lower(variable, self.domains.lower(variable))
        if with_upper:
            self.domains.because_upper(variable, self.domains.upper(variable))


def post_product(builder: Builder, left: int, right: int, result: int) -> None:
    product = builder.variable(result)
    domains = builder.domains
    first, second = builder.variable(left), builder.variable(right)
    if left == right:
        builder.require(domains.set_lower(product, 0, NO_REASON))
    if domains.upper(first) > domains.upper(second):
        first, second = second, first
    is_switch = domains.lower(first) == 0 and domains.upper(first) == 1
    is_modest = domains.lower(second) >= 0 and fits_literal(domains.upper(second))
    if is_switch and is_modest and fits_literal(domains.upper(product)):
        builder.require(domains.set_lower(product, 0, NO_REASON))
        builder.add_sum_at_most(TRUE, [product, second], [1, -1], 0)
        builder.add_sum_at_most(at_least(first, 1), [second, product], [1, -1], 0)
        builder.add_sum_at_most(at_most(first, 0), [product], [1], 0)
    else:
        Product(builder.engine, first, second, product)

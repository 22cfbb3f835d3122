"""Floor division and remainder by a positive divisor."""

from typing import final

from mypy_extensions import i64

from unanim.native.kernel.engine import Engine
from unanim.native.kernel.literals import TRUE
from unanim.native.kernel.propagator import LINEAR, Propagator
from unanim.native.kernel.reasons import NO_REASON
from unanim.native.loading.builder import Builder


class Division(Propagator):
    """Bounds reasoning on `dividend`, `divisor` and `result`, in constant time."""

    def __init__(self, engine: Engine, dividend: i64, divisor: i64, result: i64) -> None:
        super().__init__(engine.domains, LINEAR, 40)
        self.dividend = dividend
        self.divisor = divisor
        self.result = result
        engine.add(self)
        engine.watch_bounds(dividend, self)
        engine.watch_bounds(divisor, self)
        engine.watch_bounds(result, self)

    def raise_to(self, variable: i64, bound: int, first: i64, second: i64) -> bool:
        """Raise `variable`, because of the lower bounds of two others and the divisor's bounds."""
        domains = self.domains
        if bound <= int(domains.lower(variable)):
            return True
        domains.begin_reason()
        domains.because_lower(first, domains.lower(first))
        domains.because_lower(second, domains.lower(second))
        domains.because_lower(self.divisor, domains.lower(self.divisor))
        domains.because_upper(self.divisor, domains.upper(self.divisor))
        bound = min(bound, int(domains.upper(variable)) + 1)
        return domains.set_lower(variable, bound, domains.end_reason())


@final
class Quotient(Division):
    """`result * divisor <= dividend < (result + 1) * divisor`."""

    def propagate(self) -> bool:
        # Mirrored, `-dividend - 1` and `-result - 1` obey the same rule.
        return self._raise_all(self.dividend, self.result, 0) and self._raise_all(
            self.dividend ^ 1, self.result ^ 1, 1
        )

    def _raise_all(self, dividend: i64, result: i64, shift: int) -> bool:
        domains = self.domains
        small = int(domains.lower(self.divisor))
        large = int(domains.upper(self.divisor))
        least = int(domains.lower(dividend)) - shift
        quotient = min(least // small, least // large)
        if not self.raise_to(result, quotient + shift, dividend, dividend):
            return False
        quotient = int(domains.lower(result)) - shift
        least = min(quotient * small, quotient * large)
        if not self.raise_to(dividend, least + shift, result, result):
            return False
        most = int(domains.upper(dividend)) - shift
        if quotient > 0:
            return self.raise_to(self.divisor ^ 1, -(most // quotient), result, dividend ^ 1)
        return quotient == 0 or self.raise_to(
            self.divisor, -(-most // quotient), result, dividend ^ 1
        )


@final
class Remainder(Division):
    """`result = dividend % divisor`; it acts once the divisor or the quotient is known."""

    def propagate(self) -> bool:
        domains = self.domains
        dividend = self.dividend
        result = self.result
        small = int(domains.lower(self.divisor))
        large = int(domains.upper(self.divisor))
        least = int(domains.lower(dividend))
        most = int(domains.upper(dividend))
        if least >= 0 and most < int(domains.upper(result)):
            return self.raise_to(result ^ 1, -most, dividend, dividend ^ 1)
        quotient = min(least // small, least // large)
        if quotient == max(most // small, most // large):
            lowest = least - max(quotient * small, quotient * large)
            highest = most - min(quotient * small, quotient * large)
            if lowest > int(domains.lower(result)):
                return self.raise_to(result, lowest, dividend, dividend ^ 1)
            if highest < int(domains.upper(result)):
                return self.raise_to(result ^ 1, -highest, dividend, dividend ^ 1)
        return small < large or (
            self._step_to_residue(dividend, result, small)
            and self._step_to_residue(dividend ^ 1, result ^ 1, small)
        )

    def _step_to_residue(self, dividend: i64, result: i64, divisor: int) -> bool:
        """Raise `dividend` to the next value that is congruent to one of `result`."""
        domains = self.domains
        least = int(domains.lower(dividend))
        past_first = (least - int(domains.lower(result))) % divisor
        if past_first <= int(domains.upper(result) - domains.lower(result)):
            return True
        domains.begin_reason()
        domains.because_lower(dividend, least)
        domains.because_lower(result, domains.lower(result))
        domains.because_upper(result, domains.upper(result))
        domains.because_fixed(self.divisor)
        bound = min(least + divisor - past_first, int(domains.upper(dividend)) + 1)
        return domains.set_lower(dividend, bound, domains.end_reason())


def post_quotient(builder: Builder, dividend: int, divisor: int, result: int) -> None:
    variables = builder.variables([dividend, divisor, result])
    Quotient(builder.engine, variables[0], variables[1], variables[2])


def post_remainder(builder: Builder, dividend: int, divisor: int, result: int) -> None:
    variables = builder.variables([dividend, divisor, result])
    builder.require(builder.domains.set_lower(variables[2], 0, NO_REASON))
    builder.add_difference(TRUE, variables[2], 1, variables[1])
    Remainder(builder.engine, variables[0], variables[1], variables[2])

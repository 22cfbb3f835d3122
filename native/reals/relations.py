"""Relations between real variables: each narrows a box, and gives lines that enclose it there.

Narrowing is hull consistency on primitive constraints (Benhamou and Older, 1997).
"""

import math
from typing import Final, TypeAlias, final

from unanim.native.reals import intervals
from unanim.native.reals.intervals import (
    INFINITY,
    ROUNDING,
    Interval,
    add,
    down,
    meet,
    multiply,
    subtract,
    up,
)

Line: TypeAlias = tuple[list[float], float, float]
"""A coefficient for each variable of a relation, and the limits of their sum."""

ALWAYS: Final = 1 << 40
# A variable wakes its relations only if it has lost this much of its width.
_WORTH_WAKING: Final = 0.05
_STEEPEST: Final = 1e9


@final
class Box:
    """The bounds of all variables, which it changes in place."""

    def __init__(self, lower: list[float], upper: list[float], whole: list[bool]) -> None:
        self.lower = lower
        self.upper = upper
        self._whole = whole
        self.changed: list[int] = []

    def span(self, variable: int) -> Interval:
        return self.lower[variable], self.upper[variable]

    def narrow(self, variable: int, span: Interval) -> bool:
        """False if nothing is left."""
        old = self.span(variable)
        low, high = meet(old, span)
        if low <= high and self._whole[variable]:
            low, high = float(math.ceil(low)), float(math.floor(high))
        if low > high:
            return False
        self.lower[variable], self.upper[variable] = low, high
        width = old[1] - old[0]
        if width == INFINITY:
            if _has_moved(old[0], low) or _has_moved(old[1], high):
                self.changed.append(variable)
        elif high - low < width * (1.0 - _WORTH_WAKING):
            self.changed.append(variable)
        return True

    def holds(self, literal: int) -> bool:
        if literal == ALWAYS:
            return True
        return self.lower[literal] > 0.5 if literal >= 0 else self.upper[~literal] < 0.5

    def refute(self, literal: int) -> bool:
        if literal == ALWAYS:
            return False
        return (
            self.narrow(literal, (0.0, 0.0)) if literal >= 0 else self.narrow(~literal, (1.0, 1.0))
        )


def _has_moved(old: float, new: float) -> bool:
    return new != old and abs(new - old) > _WORTH_WAKING * abs(new)


class Relation:
    """It must hold if its guard, a variable over 0..1 or `~variable`, is true."""

    def __init__(self, variables: list[int], guard: int) -> None:
        self.variables = variables
        self.guard = guard

    def revise(self, box: Box) -> bool:
        """Narrow the box; False if it holds no solution."""
        raise NotImplementedError


@final
class Sum(Relation):
    """`lower <= sum(coefficient * variable) <= upper`; each number may itself be rounded."""

    def __init__(
        self, variables: list[int], coefficients: list[float], limits: Interval, guard: int
    ) -> None:
        super().__init__(variables, guard)
        self.coefficients = coefficients
        self.low, self.high = limits

    def revise(self, box: Box) -> bool:
        enforced = box.holds(self.guard)
        if self._at_most(box, 1.0, self.high, enforced) and self._at_most(
            box, -1.0, -self.low, enforced
        ):
            return True
        return box.refute(self.guard)

    def _least(self, box: Box, position: int, sign: float) -> float:
        coefficient, variable = sign * self.coefficients[position], self.variables[position]
        return down(coefficient * (box.lower[variable] if coefficient > 0 else box.upper[variable]))

    def _at_most(self, box: Box, sign: float, limit: float, enforced: bool) -> bool:
        if limit == INFINITY:
            return True
        count = len(self.variables)
        slack, size = limit, abs(limit)
        unbounded = 0
        for position in range(count):
            least = self._least(box, position, sign)
            if least == -INFINITY:
                unbounded += 1
            else:
                slack -= least
                size += abs(least)
        if size == INFINITY:
            return True
        slack += size * (count + 2) * ROUNDING
        if unbounded == 0 and slack < 0.0:
            return False
        if not enforced or unbounded > 1:
            return True
        for position in range(count):
            least = self._least(box, position, sign)
            if unbounded == 0 or least == -INFINITY:
                coefficient = sign * self.coefficients[position]
                end = (slack if unbounded else slack + least) / coefficient
                span = (-INFINITY, up(end)) if coefficient > 0 else (down(end), INFINITY)
                if not box.narrow(self.variables[position], span):
                    return False
        return True


class Curve(Relation):
    """Its first variable is a function of the others."""

    def revise(self, box: Box) -> bool:
        return not box.holds(self.guard) or self.narrow(box)

    def narrow(self, box: Box) -> bool:
        raise NotImplementedError

    def lines(self, box: Box, best: list[float]) -> list[Line]:
        """Linear rows that hold all over the box, whose error is quadratic in its width.

        `best` is a point, or empty. Touching there at once proves the optimum of a convex program.
        """
        raise NotImplementedError

    def residual(self, point: list[float]) -> tuple[float, list[float]]:
        """How far the result lies above the function, and the slope of that in each variable."""
        raise NotImplementedError


@final
class Product(Curve):
    def narrow(self, box: Box) -> bool:
        result, left, right = self.variables
        return (
            box.narrow(result, multiply(box.span(left), box.span(right)))
            and box.narrow(
                left, intervals.factor(box.span(result), box.span(right), box.span(left))
            )
            and box.narrow(
                right, intervals.factor(box.span(result), box.span(left), box.span(right))
            )
        )

    def lines(self, box: Box, best: list[float]) -> list[Line]:
        """McCormick's: `(left - a) * (right - b)` keeps one sign for each corner `(a, b)`."""
        left, right = box.span(self.variables[1]), box.span(self.variables[2])
        lines: list[Line] = []
        for corner in range(4):
            a, b = left[0] if corner < 2 else left[1], right[1] if corner % 2 else right[0]
            if max(abs(a), abs(b)) < _STEEPEST:
                if corner == 0 or corner == 3:
                    lines.append(([1.0, -b, -a], down(-a * b), INFINITY))
                else:
                    lines.append(([1.0, -b, -a], -INFINITY, up(-a * b)))
        return lines

    def residual(self, point: list[float]) -> tuple[float, list[float]]:
        left, right = point[self.variables[1]], point[self.variables[2]]
        return point[self.variables[0]] - left * right, [1.0, -right, -left]


class Unary(Curve):
    def derivative(self, span: Interval, order: int) -> Interval:
        """Of order 0, 1 or 2."""
        raise NotImplementedError

    def inverse(self, values: Interval, within: Interval) -> Interval:
        raise NotImplementedError

    def narrow(self, box: Box) -> bool:
        result, operand = self.variables
        return box.narrow(result, self.derivative(box.span(operand), 0)) and box.narrow(
            operand, self.inverse(box.span(result), box.span(operand))
        )

    def _at(self, point: float, order: int) -> float:
        low, high = self.derivative((point, point), order)
        return low / 2.0 + high / 2.0

    def _intercept(self, point: float, slope: float) -> Interval:
        at = point, point
        return subtract(self.derivative(at, 0), multiply((slope, slope), at))

    def lines(self, box: Box, best: list[float]) -> list[Line]:
        """Tangents by Taylor's theorem, and the secant by the error of interpolation."""
        span = box.span(self.variables[1])
        low, high = span
        bend = self.derivative(span, 2)
        lines: list[Line] = []
        points = [low, low / 2.0 + high / 2.0, high]
        if best and low < best[self.variables[1]] < high:
            points.append(best[self.variables[1]])
        for point in points:
            if abs(point) < _STEEPEST and abs(slope := self._at(point, 1)) < _STEEPEST:
                offsets = subtract(span, (point, point))
                tilt = subtract(self.derivative((point, point), 1), (slope, slope))
                curving = multiply(multiply((0.5, 0.5), bend), intervals.power(offsets, 2.0))
                limits = add(self._intercept(point, slope), add(multiply(tilt, offsets), curving))
                lines.append(([1.0, -slope], limits[0], limits[1]))
        if 0.0 < high - low < _STEEPEST:
            slope = (self._at(high, 0) - self._at(low, 0)) / (high - low)
            if abs(slope) < _STEEPEST:
                ends = intervals.hull(self._intercept(low, slope), self._intercept(high, slope))
                sag = multiply(bend, (0.0, up(up((high - low) * (high - low)) / 8.0)))
                limits = subtract(ends, sag)
                lines.append(([1.0, -slope], limits[0], limits[1]))
        return lines

    def residual(self, point: list[float]) -> tuple[float, list[float]]:
        operand = point[self.variables[1]]
        return point[self.variables[0]] - self._at(operand, 0), [1.0, -self._at(operand, 1)]


@final
class Power(Unary):
    def __init__(self, variables: list[int], guard: int, exponent: float) -> None:
        super().__init__(variables, guard)
        self._exponent = exponent

    def derivative(self, span: Interval, order: int) -> Interval:
        exponent = self._exponent
        powers = intervals.power(span, exponent - order)
        if order == 0 or powers[0] > powers[1]:
            return powers
        factor = exponent if order == 1 else exponent * (exponent - 1.0)
        return multiply((down(factor), up(factor)), powers)

    def inverse(self, values: Interval, within: Interval) -> Interval:
        return intervals.root(values, self._exponent, within)


@final
class Exponential(Unary):
    def derivative(self, span: Interval, order: int) -> Interval:
        return intervals.exp(span)

    def inverse(self, values: Interval, within: Interval) -> Interval:
        return intervals.log(values)


@final
class Sine(Unary):
    """Shifted by one quarter turn, it is the cosine."""

    def __init__(self, variables: list[int], guard: int, quarters: int) -> None:
        super().__init__(variables, guard)
        self._quarters = quarters

    def derivative(self, span: Interval, order: int) -> Interval:
        return intervals.sine(span, self._quarters + order)

    def inverse(self, values: Interval, within: Interval) -> Interval:
        return intervals.angles_of(values, self._quarters, within)

"""Checks and converts the plain numbers that users put into models."""

import datetime
import math
import numbers
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from typing import Any, Final

import numpy as np
from mypy_extensions import i64

from unanim.errors import ModelError, RangeError

LIMIT: Final = 1 << 62
# Compiled code compares with this in one instruction, but not with `LIMIT`.
NEAR_LIMIT: Final = 1 << 61
_ONE_DIGIT: Final = 1 << 30
_EXACT_FLOATS: Final = 1 << 53
_TIMES: Final[Any] = (datetime.date, datetime.time, datetime.timedelta)
_NUMPY_SCALAR: Final[Any] = np.generic


def times(left: int, right: int) -> int:
    """A product for compiled code, where `*` on long integers aborts the process at a Ctrl-C."""
    if -_ONE_DIGIT < left < _ONE_DIGIT and -_ONE_DIGIT < right < _ONE_DIGIT:
        short: i64 = left
        return short * right
    untyped: Any = left
    product: int = untyped * right
    return product


def check_range(lower: int, upper: int) -> None:
    if lower < -LIMIT or upper > LIMIT:
        reach = max(-lower, upper)
        raise RangeError(
            f"a value here can reach about 2**{reach.bit_length()}, beyond the limit of ±2**62: "
            "narrow the variables' bounds or scale the constants down"
        )


def span(values: Iterable[int]) -> tuple[int, int]:
    """The least and the greatest. Without any, as of a function never defined, (0, 0) will do."""
    least = greatest = 0
    is_first = True
    for value in values:
        if is_first or value < least:
            least = value
        if is_first or value > greatest:
            greatest = value
        is_first = False
    return least, greatest


def bounds_reach(lower: list[int], upper: list[int]) -> int:
    """Check pairs of bounds, and give the furthest that any lies from 0."""
    reach = 0
    for cell in range(len(lower)):
        low, high = lower[cell], upper[cell]
        if low > high:
            raise ModelError(f"in cell {cell}, the lower bound {low} is above the upper {high}")
        reach = max(reach, max(-low, high))
    check_range(0, reach)
    return reach


def is_collection(value: object) -> bool:
    """Whether a value is a list, tuple, range or array, as opposed to one item."""
    if isinstance(value, (list, tuple, range)):
        return True
    return bool(getattr(value, "ndim", 0))


def plain(value: Any) -> object:
    """The Python value inside a NumPy scalar; anything else as it is."""
    if isinstance(value, _NUMPY_SCALAR) or (isinstance(value, np.ndarray) and value.ndim == 0):
        return value.item()
    return value


def is_endless(value: object, sign: int = 1) -> bool:
    """Whether a limit is infinite: upwards or, with a `sign` of -1, downwards."""
    given = plain(value)
    return isinstance(given, (float, Decimal)) and given == sign * math.inf


def integer(value: object) -> int:
    """The plain integer that a constant stands for."""
    if type(value) is int:
        return value
    number: Any = plain(value)
    if isinstance(number, (int, numbers.Integral)):
        return int(number)
    if isinstance(number, numbers.Number):
        if isinstance(number, float) and number.is_integer() and abs(number) <= _EXACT_FLOATS:
            return int(number)
        raise ModelError(
            f"{number!r} is not an integer, and only an integer can stand here: "
            "use a smaller unit, or round it yourself"
        )
    raise ModelError(f"expected an integer, not {described(value)}")


def described(value: object) -> str:
    """A value of the wrong type, with the remedy if that type has one."""
    text = f"the {type(value).__name__} {value!r:.80}"
    if hasattr(value, "named"):
        return f"{text}: turn it into a number with `.map`"
    if isinstance(value, _TIMES) or (isinstance(value, str) and value[:1].isdigit()):
        return f"{text}: if it is a time, convert it with `steps` of your schedule or fleet"
    if type(value).__module__.startswith(("ortools.sat.", "cpmpy.")):
        return f"{text}: in a converted model, get its counterpart from `m.translate`"
    return text


def number(value: object) -> Any:
    """A finite constant as an int if it is whole, else as a float or an exact Fraction."""
    if isinstance(value, (np.float32, np.float16)):
        # Its own shortest form: as a double, 0.1 would turn into 0.10000000149.
        value = float(str(value))
    given: Any = value if type(value) is float else plain(value)
    if isinstance(given, float):
        if math.isfinite(given):
            return int(given) if given.is_integer() and abs(given) <= _EXACT_FLOATS else given
    elif isinstance(given, numbers.Integral) or not hasattr(given, "as_integer_ratio"):
        return integer(given)
    elif isinstance(given, numbers.Rational) or math.isfinite(given):
        ratio = exact(given)
        return int(ratio) if ratio.denominator == 1 else ratio
    raise ModelError(f"{given!r} is not a finite number")


def exact(value: Any) -> Fraction:
    """A number as a Fraction. A float stands for its shortest decimal form, so 0.1 is a tenth."""
    return Fraction(*(Decimal(repr(value)) if type(value) is float else value).as_integer_ratio())


def has_fractions(values: Any) -> bool:
    """Whether a NumPy array of constants holds one that is not whole."""
    if values.dtype.kind == "f":
        return bool(((values != np.floor(values)) | (np.abs(values) > _EXACT_FLOATS)).any())
    if values.dtype.kind == "O":
        for value in values.ravel().tolist():
            if type(value) is not int and type(number(value)) is not int:
                return True
    return False


def integer_array(values: Any) -> np.ndarray[Any, np.dtype[np.int64]]:
    """A NumPy array of constants as 64-bit integers within the limit."""
    if values.dtype.kind == "f":
        inexact = (values != np.floor(values)) | ~(np.abs(values) <= _EXACT_FLOATS)
        if inexact.any():
            integer(values[inexact][0])
    elif values.dtype.kind not in "biu":
        exact = [integer(value) for value in values.ravel().tolist()]
        values = np.array(exact, dtype=object).reshape(values.shape)
    if values.size:
        check_range(int(values.min()), int(values.max()))
    converted: np.ndarray[Any, np.dtype[np.int64]] = values.astype(np.int64)
    return converted

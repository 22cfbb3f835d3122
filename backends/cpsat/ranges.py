"""Refuses the numbers with which CP-SAT fails, or gives wrong answers."""

from collections.abc import Iterable, Sequence
from typing import NoReturn

from unanim.errors import BackendError, UnsupportedError
from unanim.flat import FlatModel
from unanim.support.tables import require_range

LARGEST = 2**62 - 1
LARGEST_NARROW = 2**31 - 1
NON_LINEAR = frozenset({"product", "quotient", "remainder"})


def _magnitude(numbers: Iterable[int]) -> int:
    return max(map(abs, numbers), default=0)


def _extreme(flat: FlatModel) -> int:
    return max(-min(flat.lower, default=0), max(flat.upper, default=0))


def require_trusted(flat: FlatModel) -> None:
    """Wide variables overflow in several of its steps, which then cut off solutions."""
    extreme = _extreme(flat)
    if extreme <= LARGEST_NARROW:
        return
    ends: Iterable[Sequence[int]] = ((values[0], values[-1]) for values in flat.values.values())
    if any(row.kind in NON_LINEAR for row in flat.rows):
        trouble = "a product or division of variables"
    elif max(map(_magnitude, ends), default=0) > LARGEST_NARROW:
        trouble = "such a value in a domain with holes"
    elif _magnitude(flat.linears.coefficients) > LARGEST_NARROW:
        trouble = "such a coefficient in a constraint"
    else:
        return
    raise UnsupportedError(
        f"a variable or sub-expression reaches {extreme:,}. Beyond ±{LARGEST_NARROW:,}, CP-SAT "
        f"gives wrong answers if the model also has {trouble}; "
        "tighten the bounds, scale the numbers down or use another back end"
    )


def require_held(flat: FlatModel) -> None:
    require_range(flat.lower + flat.upper, LARGEST, "a variable or sub-expression", "CP-SAT")


def refuse_invalid(flat: FlatModel, reason: str) -> NoReturn:
    """CP-SAT gives no reason if the overflow arises in its own presolve."""
    require_held(flat)
    summary = " ".join(reason.split())[:200] or "overflow in presolve"
    if "overflow" in summary or "int64" in summary:
        raise UnsupportedError(f"the model's numbers are too large for CP-SAT: {summary}")
    raise BackendError(f"CP-SAT refused the model or its options: {summary}")

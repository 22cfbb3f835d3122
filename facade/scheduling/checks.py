"""Checks the names and numbers of a schedule, with errors that say whose they are."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any

from unanim.errors import ModelError
from unanim.expressions.base import Expr
from unanim.expressions.nodes import is_constant
from unanim.expressions.numbers import integer, plain


def label(value: object, what: str) -> Hashable:
    """A name, as the plain Python value that it stands for."""
    name = tuple(label(part, what) for part in value) if isinstance(value, tuple) else plain(value)
    if not isinstance(name, Hashable) or isinstance(name, Expr) or is_missing(name):
        raise ModelError(f"{what} must be text, a number or a tuple of them, not {value!r:.80}")
    return name


def text_of(name: Hashable) -> str:
    return ", ".join(map(text_of, name)) if isinstance(name, tuple) else str(name)


def whole(value: object, what: str) -> int:
    if is_missing(value):
        raise ModelError(f"{what} is missing ({value!r})")
    try:
        return integer(value)
    except ModelError as error:
        raise ModelError(f"{what}: {error}") from None


def natural(value: object, what: str) -> int:
    number = whole(value, what)
    if number < 0:
        raise ModelError(f"{what} cannot be negative, but is {number}")
    return number


def amount(value: object, what: str) -> int | Expr:
    """A constant or an expression that is never negative."""
    if not isinstance(value, Expr):
        return natural(value, what)
    if value.lower < 0:
        raise ModelError(f"{what} cannot be negative, but `{value!r:.80}` can be {value.lower}")
    return value.lower if is_constant(value) else value


def entries(value: Any) -> Iterable[tuple[Any, Any]] | None:
    """The items of a dict or a Series; None for anything else."""
    return value.items() if hasattr(value, "items") else None


def is_missing(value: object) -> bool:
    is_nan = isinstance(value, float) and value != value
    return is_nan or type(value).__name__ in ("NAType", "NaTType")

"""Nondeterministic functions, as in Screamer.

Python cannot resume a function twice, so each attempt calls it afresh and replays the choices
that are to stay.
"""

from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Any, NoReturn, TypeVar

from unanim.errors import ModelError

T = TypeVar("T")
_NO_DEFAULT: Any = object()


class Failure(BaseException):
    """Unwinds an attempt. It is no `Exception`, so that `except Exception` lets it pass."""


class Attempt:
    """The choices of one call: for each, the alternative taken and how many there were."""

    def __init__(self) -> None:
        self.choices: list[list[int]] = []
        self.made = 0


_attempt: ContextVar[Attempt | None] = ContextVar("attempt", default=None)
_UNREPEATABLE = (
    "given the same choices, the function did not reach the same `cp.either` again: it is called "
    "afresh for each attempt, so it must not depend on state that it changes"
)


def _current(name: str) -> Attempt:
    attempt = _attempt.get()
    if attempt is None:
        raise ModelError(f"cp.{name} works only in a function run by cp.one_value or cp.all_values")
    return attempt


def either(*alternatives: T) -> T:
    """The first alternative and, after each backtrack to here, the next."""
    attempt = _current("either")
    if not alternatives:
        raise Failure
    if attempt.made == len(attempt.choices):
        attempt.choices.append([0, len(alternatives)])
    taken, count = attempt.choices[attempt.made]
    if count != len(alternatives):
        raise ModelError(_UNREPEATABLE)
    attempt.made += 1
    return alternatives[taken]


def fail() -> NoReturn:
    """Backtrack to the latest `either` that has an alternative left."""
    _current("fail")
    raise Failure


def all_values(function: Callable[..., T], /, *arguments: Any, **keywords: Any) -> Iterator[T]:
    """Each value of `function(*arguments, **keywords)`, lazily and depth first."""
    if not callable(function):
        raise ModelError(f"expected a function to run, not `{function!r:.80}`: do not call it")
    return _values(lambda: function(*arguments, **keywords))


def _values(call: Callable[[], T]) -> Iterator[T]:
    attempt = Attempt()
    choices = attempt.choices
    while True:
        attempt.made = 0
        token = _attempt.set(attempt)
        try:
            results = [call()]
        except Failure:
            results = []
        finally:
            _attempt.reset(token)
        if attempt.made < len(choices):
            raise ModelError(_UNREPEATABLE)
        yield from results
        while choices and choices[-1][0] + 1 == choices[-1][1]:
            choices.pop()
        if not choices:
            return
        choices[-1][0] += 1


def one_value(
    function: Callable[..., T], /, *arguments: Any, default: T = _NO_DEFAULT, **keywords: Any
) -> T:
    """The first value. With none and no `default`, it fails in turn or, outermost, raises."""
    for value in all_values(function, *arguments, **keywords):
        return value
    if default is not _NO_DEFAULT:
        return default
    if _attempt.get() is not None:
        raise Failure
    raise ModelError("every choice fails, so there is no value; `default=` gives one for that case")

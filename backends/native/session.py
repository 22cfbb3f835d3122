"""The native engine under assumptions."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import inf

from unanim.backend import Session
from unanim.errors import TimeLimitError, UnsupportedError
from unanim.native.errors import LimitError
from unanim.native.loading.load import allows_learning
from unanim.native.problem import Problem
from unanim.native.settings import Settings
from unanim.native.solving.cores.inquiry import Inquiry
from unanim.support.clock import Clock, OutOfTimeError
from unanim.support.ctrl_c import call_compiled


class NativeSession(Session):
    def __init__(self, problem: Problem, settings: Settings, deadline: float | None) -> None:
        if settings.learning is False or not allows_learning(problem):
            raise UnsupportedError("only the learning search takes assumptions")
        self._clock = Clock(deadline)
        settings.checkpoint = self._clock.check
        with _public_errors():
            self._inquiry = call_compiled(Inquiry, problem, settings)

    def solve(self, literals: list[int], deadline: float | None) -> list[int] | None:
        self._clock.deadline = inf if deadline is None else deadline
        with _public_errors():
            return call_compiled(self._inquiry.solve, literals)

    def core(self) -> list[int]:
        return self._inquiry.core


@contextmanager
def _public_errors() -> Iterator[None]:
    try:
        yield
    except LimitError as error:
        raise UnsupportedError(str(error)) from None
    except OutOfTimeError:
        raise TimeLimitError("time ran out") from None

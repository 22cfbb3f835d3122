"""The native engine under assumptions."""

from time import monotonic

from unanim.backend import Session
from unanim.errors import TimeLimitError, UnsupportedError
from unanim.native.errors import LimitError
from unanim.native.loading.load import allows_learning
from unanim.native.problem import Problem
from unanim.native.settings import Settings
from unanim.native.solving.cores.inquiry import Inquiry


class _Alarm:
    def __init__(self, deadline: float | None) -> None:
        self.deadline = deadline

    def __call__(self) -> None:
        if self.deadline is not None and monotonic() >= self.deadline:
            raise TimeLimitError("time ran out")


class NativeSession(Session):
    def __init__(self, problem: Problem, settings: Settings, deadline: float | None) -> None:
        if settings.learning is False or not allows_learning(problem):
            raise UnsupportedError("only the learning search takes assumptions")
        self._alarm = settings.checkpoint = _Alarm(deadline)
        try:
            self._inquiry = Inquiry(problem, settings)
        except LimitError as error:
            raise UnsupportedError(str(error)) from None

    def solve(self, literals: list[int], deadline: float | None) -> list[int] | None:
        self._alarm.deadline = deadline
        try:
            return self._inquiry.solve(literals)
        except LimitError as error:
            raise UnsupportedError(str(error)) from None

    def core(self) -> list[int]:
        return self._inquiry.core

"""The adapter of one native engine, in the calling process."""

from typing import Any

from unanim.backend import Backend, Events, Goal, Request, Session
from unanim.backends.native.runs import enumerate_all, optimise, within_limits
from unanim.backends.native.translation import problem_of, settings_of
from unanim.errors import UnsupportedError
from unanim.flat import FlatModel
from unanim.native.loading.kinds import posting_functions
from unanim.solving.textbook_options import is_textbook


class NativeBackend(Backend):
    """Its option `learning` forces one of the two search loops, and `eager` starts every worker."""

    kinds = frozenset(posting_functions()) - {"routes"}
    offers_cores = True

    def version(self) -> str:
        from importlib import metadata

        return f"unanim {metadata.version('unanim')}"

    def narrow(self, *arguments: Any) -> None:
        from unanim.backends.native.textbook import narrow

        narrow(*arguments)

    def relax(self, *arguments: Any) -> Any:
        from unanim.backends.native.relaxation import relax

        return relax(*arguments)

    def session(self, flat: FlatModel, request: Request) -> Session:
        from unanim.backends.native.session import NativeSession

        if is_textbook(request.options):
            raise UnsupportedError("a textbook search takes no assumptions")
        return NativeSession(problem_of(flat), settings_of(request), request.deadline)

    def for_reals(self) -> Backend:
        from unanim.backends.reals.adapters import NativeReals

        return NativeReals(self)

    def run(self, flat: FlatModel, request: Request) -> Events:
        if is_textbook(request.options):
            from unanim.backends.native.textbook import run

            yield from run(self, flat, request)
            return
        with within_limits():
            if request.goal is Goal.SOLVE:
                yield from optimise(flat, request)
            else:
                yield from enumerate_all(problem_of(flat), settings_of(request), request)

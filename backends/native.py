"""The adapter of the native engine."""

from itertools import pairwise
from typing import Any

from unanim.backend import Backend, Events, Finished, Found, Goal, Progress, Request, Session
from unanim.errors import ModelError, UnsupportedError
from unanim.flat import FlatModel
from unanim.flat import Row as FlatRow
from unanim.native.errors import LimitError
from unanim.native.loading.kinds import posting_functions
from unanim.native.problem import Advice, Problem, Row
from unanim.native.settings import Settings, Statistics
from unanim.native.solving.enumerator import Enumerator
from unanim.native.solving.optimiser import Optimiser
from unanim.support.clock import Clock, OutOfTimeError
from unanim.support.collector import without_collector
from unanim.teaching.options import TEXTBOOK_OPTIONS, is_textbook


class NativeBackend(Backend):
    """Takes the option `learning`: True or False forces one of the two search loops."""

    kinds = frozenset(posting_functions()) - {"custom"}
    offers_cores = True
    takes_executor = True
    invites_cpsat = False

    def version(self) -> str:
        from importlib import metadata

        return f"unanim {metadata.version('unanim')}"

    def accepts(self, row: FlatRow, flat: FlatModel) -> bool:
        return row.kind in self.kinds or row.kind == "custom"

    def narrow(self, *arguments: Any) -> None:
        from unanim.backends import textbook

        textbook.narrow(*arguments)

    def session(self, flat: FlatModel, request: Request) -> Session:
        from unanim.backends.native_session import NativeSession

        if is_textbook(request.options):
            raise UnsupportedError("a textbook search takes no assumptions")
        return NativeSession(problem_of(flat), _settings(request), request.deadline)

    def for_reals(self) -> Backend:
        from unanim.backends.reals.adapters import NativeReals

        return NativeReals(self)

    def run(self, flat: FlatModel, request: Request) -> Events:
        if is_textbook(request.options):
            from unanim.backends import textbook

            yield from textbook.run(self, flat, request)
            return
        settings = _settings(request)
        try:
            if self.invites_cpsat or request.workers > 1 or request.executor is not None:
                from unanim.backends.portfolio.sharing import shared_run

                if (events := shared_run(flat, request, settings, self.invites_cpsat)) is not None:
                    yield from events
                    return
            problem = problem_of(flat)
            if request.goal is Goal.SOLVE:
                yield from _optimise(Optimiser(problem, settings), flat.declared, request.progress)
            else:
                enumerator = Enumerator(problem, settings, list(request.distinct_on))
                yield from _enumerate(enumerator, request.goal is Goal.ENUMERATE)
        except LimitError as error:
            raise UnsupportedError(f"native cannot solve this model: {error}") from None


def _optimise(optimiser: Optimiser, declared: int, progress: Progress) -> Events:
    incumbent = optimiser.incumbent
    progress.bound = lambda: incumbent.bound
    progress.stats = lambda: stats_of(optimiser.statistics)
    try:
        take_step(optimiser)
        while (solution := optimiser.improve()) is not None:
            yield Found([solution[:declared]], incumbent.bound)
    except OutOfTimeError:
        pass
    is_infeasible = incumbent.is_proven() and incumbent.solution is None
    bound = None if is_infeasible else incumbent.bound
    yield Finished(incumbent.is_proven(), bound, stats=stats_of(optimiser.statistics))


def take_step(optimiser: Optimiser) -> None:
    """Only the first can do without the collector: later ones drop engines, which hold cycles."""
    if optimiser.workers:
        optimiser.step()
    else:
        with without_collector():
            optimiser.step()


def _enumerate(enumerator: Enumerator, keep: bool) -> Events:
    try:
        while not enumerator.is_exhausted:
            if solutions := enumerator.advance(keep):
                yield Found(solutions)
    except OutOfTimeError:
        pass
    stats = stats_of(enumerator.statistics)
    yield Finished(enumerator.is_exhausted, count=enumerator.count, stats=stats)


@without_collector()
def problem_of(flat: FlatModel) -> Problem:
    problem = Problem(flat.lower, flat.upper)
    problem.declared = flat.declared
    problem.values = flat.values
    rows = flat.linears
    problem.add_linear_table(
        rows.starts, rows.variables, rows.coefficients, rows.relations, rows.bounds, rows.guards
    )
    literals = flat.clauses.literals
    problem.clauses = [literals[start:end] for start, end in pairwise(flat.clauses.starts)]
    problem.rows = [Row(row.kind, row.arguments) for row in flat.rows]
    if flat.objective is not None:
        terms = zip(flat.objective.variables, flat.objective.coefficients, strict=True)
        problem.objective = dict(terms)
    problem.advice = [
        Advice(advice.variables, advice.variable_order, advice.value_order)
        for advice in flat.advice or flat.suggestions
    ]
    problem.is_advice_binding = bool(flat.advice)
    problem.restarts = flat.restarts or problem.restarts
    return problem


def _settings(request: Request) -> Settings:
    for name in request.options:
        if name != "learning":
            raise ModelError(
                f"native has no option {name!r}; it has learning, {', '.join(TEXTBOOK_OPTIONS)}"
            )
    learning = request.options.get("learning")
    if learning is not None and not isinstance(learning, bool):
        raise ModelError(f"native's option 'learning' is True, False or None, not {learning!r}")
    return Settings(learning, request.seed, dict(request.hint), Clock(request.deadline).check)


def stats_of(statistics: Statistics) -> dict[str, int]:
    return {
        "nodes": statistics.nodes,
        "failures": statistics.failures,
        "backjumps": statistics.backjumps,
        "restarts": statistics.restarts,
        "propagations": statistics.propagations,
    }

"""The native back end's textbook search, and its propagation without search."""

from collections.abc import Callable, Iterator
from typing import Any

from unanim.backend import Backend, Events, Finished, Found, Goal, Request
from unanim.backends.native.translation import problem_of
from unanim.errors import UnsupportedError
from unanim.flat import FlatModel
from unanim.modelling.problem import Problem
from unanim.native.errors import LimitError
from unanim.native.search.base import SOLUTION
from unanim.native.settings import SLICE, Settings, Statistics
from unanim.native.textbook import consistency
from unanim.native.textbook import network as engine
from unanim.native.textbook.branches import Proposal
from unanim.native.textbook.search import TextbookSearch
from unanim.native.textbook.store import Store
from unanim.solving.textbook_options import CHOICES, OBSERVER, chosen
from unanim.support.clock import Clock, OutOfTimeError
from unanim.teaching.branching import UserBrancher
from unanim.teaching.network import ConstraintNetwork, network_of

FIRST_SLICE = 1 << 10


def narrow(
    network: ConstraintNetwork, level: str, checkpoint: Callable[[], None], observer: Any
) -> None:
    try:
        consistency.narrow(_for_engine(network), level, Settings(checkpoint=checkpoint), observer)
    except LimitError as error:
        raise UnsupportedError(f"cannot propagate this model: {error}") from None


def run(backend: Backend, flat: FlatModel, request: Request) -> Events:
    options = chosen(request.options)
    statistics, count, is_exhausted = Statistics(), 0, False
    try:
        search = _search(backend, flat, request, options)
        statistics = search.statistics
        for batch in _solutions(search, request):
            count += len(batch)
            if batch and request.goal is not Goal.COUNT:
                yield Found(batch)
        is_exhausted = search.is_exhausted
    except OutOfTimeError:
        pass
    except LimitError as error:
        raise UnsupportedError(f"native cannot solve this model: {error}") from None
    names = ("nodes", "failures", "backjumps", "restarts", "propagations")
    stats = {name: getattr(statistics, name) for name in names}
    yield Finished(is_exhausted, count=count, stats=stats)


def _for_engine(network: ConstraintNetwork) -> engine.ConstraintNetwork:
    scopes = [part.scope for part in network.parts]
    shapes = list(map(problem_of, network.shapes))
    return engine.ConstraintNetwork(network.domains, scopes, network.shape_of, shapes)


def _search(
    backend: Backend, flat: FlatModel, request: Request, options: dict[str, str]
) -> TextbookSearch:
    problem = request.problem
    if not isinstance(problem, Problem):
        raise UnsupportedError("textbook search needs a model, not only its flat tables")
    checkpoint = Clock(request.deadline).check
    is_global = options["inference"] == "global"
    network = network_of(problem, backend, is_global, request.goal is Goal.SOLVE, checkpoint)
    if request.goal is Goal.COUNT:
        # The caller has fixed the variables that nothing constrains, and counts those itself.
        for id in range(flat.declared):
            if flat.lower[id] == flat.upper[id]:
                network.domains[id] = range(flat.lower[id], flat.lower[id] + 1)
    observer: Any = request.options.get(OBSERVER)
    if observer is not None:
        observer.begin(network)
    # The engine numbers the choices of each option in the same order.
    inference, *others = (CHOICES[name].index(options[name]) for name in CHOICES)
    strategy = engine.Strategy(min(inference, engine.ARC), *others)
    settings = Settings(hint=dict(request.hint), checkpoint=checkpoint)
    store = Store(_for_engine(network), strategy.inference, settings, observer)

    advised = [id for advice in problem.advice for id in advice.variables]
    order = list(dict.fromkeys([*advised, *range(flat.declared)]))
    if (function := request.options.get("brancher")) is not None:
        brancher = UserBrancher(function, problem, store.state.values)

        def propose(unassigned: list[int]) -> Proposal | None:
            decision = brancher.decide(unassigned)
            return None if decision is None else Proposal(*decision)

        return TextbookSearch(store, strategy, order, [], propose)
    distinct = set(order if request.goal is Goal.SOLVE else request.distinct_on)
    leading = [id for id in order if id in distinct]
    return TextbookSearch(
        store, strategy, leading, [id for id in order if id not in distinct], None
    )


def _solutions(search: TextbookSearch, request: Request) -> Iterator[list[list[int]]]:
    """The solutions of each slice of work."""
    is_solving = request.goal is Goal.SOLVE
    # A user's brancher need not take the variables that tell solutions apart first.
    may_repeat = (
        not is_solving
        and search.brancher is not None
        and len(request.distinct_on) < len(search.state.codings)
    )
    seen: set[tuple[int, ...]] = set()
    work = FIRST_SLICE
    while not search.is_exhausted:
        search.store.settings.checkpoint()
        batch: list[list[int]] = []
        end = search.domains.work + work
        work = min(2 * work, SLICE)
        while search.domains.work < end and search.run(end - search.domains.work) == SOLUTION:
            solution = search.solution()
            if may_repeat:
                projection = tuple(solution[id] for id in request.distinct_on)
                if projection in seen:
                    continue
                seen.add(projection)
            batch.append(solution)
            if is_solving:
                break
        yield batch
        if is_solving and batch and search.store.objective is None:
            return

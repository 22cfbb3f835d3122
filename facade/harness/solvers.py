"""The solvers that answer a `Model`: any back end, and brute force."""

import os
import time
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from unanim.backend import Backend
from unanim.catalogue.values.distinct import all_different
from unanim.errors import BackendError, ModelError, TimeLimitError
from unanim.harness.oracle import brute_force
from unanim.harness.results.improvements import Timeline
from unanim.harness.runs import Attempt, RunSettings, Solver
from unanim.harness.text import BACKENDS_VARIABLE, backend_and_options
from unanim.harness.verdict import Answer, RunStatus, Sense, Solution
from unanim.model import Model
from unanim.reals.values import shown
from unanim.registry import available_backends, backend_names, is_registered, load_backend
from unanim.solving.run import Run

MAX_LISTED = 1_000_000
MAX_LISTED_VALUES = 10_000_000
# Where no count promises an end, a short look still compares small solution sets whole.
GLANCE_SOLUTIONS = 10_000
GLANCE_SECONDS = 1.0


@dataclass
class BackendSolver(Solver):
    name: str
    backend: str | Backend
    options: Mapping[str, object] = field(default_factory=dict)

    @classmethod
    def parse(cls, text: str) -> Self:
        """From a name with any options, such as `native+learning=false`."""
        name, options = backend_and_options(text)
        if not is_registered(name):
            raise ModelError(
                f"there is no back end {name!r}: choose from {', '.join(backend_names())}, "
                "or install the package that provides it"
            )
        return cls(text, name, options)

    def load(self) -> str:
        backend = self.backend
        if self.options:
            # A back end refuses an unknown option only when it runs.
            model = Model()
            model.int_var(0, 0)
            model.solve(backend=backend, options=self.options)
        return (backend if isinstance(backend, Backend) else load_backend(backend)).version()

    def warm_up(self, settings: RunSettings) -> None:
        model = Model()
        values = model.int_vars(0, 3, 3)
        model.add(all_different(values), (values[0] < values[1]) | (values.max() == 2))
        model.minimize(values.sum())
        # A user's brancher knows only the user's model.
        options = {name: value for name, value in self.options.items() if name != "brancher"}
        BackendSolver.attempt(replace(self, options=options), model, replace(settings, on=None))

    def attempt(self, case: Any, settings: RunSettings) -> Attempt:
        model: Model = case
        settings = settings.for_model(model)
        # Unlike `Model.count`, a `Run` also tells where the time of a count went.
        run = Run(model._problem, **self._arguments(settings, settings.time_limit))
        timeline = Timeline(lambda solution: shown(run.objective_of(solution)))
        if settings.count:
            try:
                answer = Answer.counted(run.count(_variables(model, settings)))
            except TimeLimitError:
                answer = Answer(RunStatus.UNKNOWN, counting=True)
            result = run.result()
        else:
            result = run.solve(timeline.note)
            answer = Answer(
                RunStatus(result.status),
                Sense.of(model.sense),
                result.objective,
                result.bound,
                solutions=_projected([result.values] if result else [], settings),
                approximate=model._problem.is_approximate(),
            )
        times = result.stats["translate_s"], result.stats["solve_s"]
        return Attempt(answer, None, *times, improvements=timeline.ending_in(answer.objective))

    def substantiate(self, case: Any, settings: RunSettings, answer: Answer) -> Answer:
        model: Model = case
        settings = settings.for_model(model)
        if model._problem.table.reals and settings.on is None:
            return answer
        undecided = answer.status is RunStatus.UNKNOWN
        if answer.sense is not None or not (answer.conclusive or (settings.count and undecided)):
            return answer
        most = min(MAX_LISTED, MAX_LISTED_VALUES // max(len(model.variables), 1))
        seconds = settings.time_limit
        if answer.count is None or answer.count >= most:
            most, seconds = min(most, GLANCE_SOLUTIONS), min(seconds, GLANCE_SECONDS)
        listed = []
        try:
            arguments = self._arguments(settings, seconds)
            for result in model.solutions(_variables(model, settings), most, **arguments):
                listed.append(result.values)
            exhaustive = len(listed) < most
        except TimeLimitError:
            exhaustive = False
        solutions = _projected(listed, settings)
        if len(solutions) < len(listed):
            raise BackendError(f"{self.name} listed a solution twice")
        if not exhaustive:
            return replace(answer, solutions=solutions | answer.solutions)
        if not answer.solutions <= solutions:
            raise BackendError(f"{self.name} lists its solutions without one that it had found")
        return replace(answer, solutions=solutions, exhaustive=True)

    def _arguments(self, settings: RunSettings, seconds: float) -> dict[str, Any]:
        return {
            "backend": self.backend,
            "options": self.options,
            "time_limit": seconds,
            "workers": settings.workers,
            "seed": settings.seed,
        }


class BruteForce(Solver):
    name = "brute-force"

    def load(self) -> str:
        return "unanim's evaluator"

    def warm_up(self, settings: RunSettings) -> None:
        brute_force(Model())

    def attempt(self, case: Any, settings: RunSettings) -> Attempt:
        started = time.monotonic()
        answer = answer_from(brute_force(case), case, settings.for_model(case))
        return Attempt(answer, solve_s=time.monotonic() - started)


def answer_from(solutions: Collection[Solution], model: Model, settings: RunSettings) -> Answer:
    """The right answer, given all the solutions."""
    sense = None if settings.count else Sense.of(model.sense)
    if sense is not None and solutions:
        checker = model.checker()
        cost, best = min((sense.sign * (checker.objective([*one]) or 0), one) for one in solutions)
        optimum = shown(sense.sign * cost)
        return Answer(
            RunStatus.OPTIMAL, sense, optimum, optimum, solutions=_projected([best], settings)
        )
    distinct = _projected(solutions, settings)
    answer = replace(Answer.counted(len(distinct)), solutions=distinct, exhaustive=True)
    return answer if settings.count else replace(answer, sense=sense, count=None, counting=False)


def default_backends() -> list[str]:
    """Those that the environment names, or else all that are installed."""
    return [
        name for name in os.environ.get(BACKENDS_VARIABLE, "").split(",") if name.strip()
    ] or available_backends()


def choose_solvers(backends: Iterable[str | Backend] | str | None) -> list[Solver]:
    """Raises `BackendError` if one is not installed."""
    if isinstance(backends, str):
        backends = backends.split(",")
    solvers: dict[str, Solver] = {}
    for backend in default_backends() if backends is None else backends:
        solver: Solver
        if isinstance(backend, Backend):
            name = type(backend).__name__ + (f":{backend.variant}" if backend.variant else "")
            solver = BackendSolver(
                f"{name} ({len(solvers) + 1})" if name in solvers else name, backend
            )
        elif isinstance(backend, str):
            name = backend.strip()
            solver = BruteForce() if name == BruteForce.name else BackendSolver.parse(name)
        else:
            raise ModelError(f"a back end is a name or a Backend instance, not {backend!r:.80}")
        if solver.name in solvers:
            raise ModelError(f"the back end {solver.name} is named twice")
        solver.load()
        solvers[solver.name] = solver
    if not solvers:
        raise ModelError("name at least one back end")
    return list(solvers.values())


def _variables(model: Model, settings: RunSettings) -> object:
    return None if settings.on is None else list(map(model.variables.__getitem__, settings.on))


def _projected(solutions: Iterable[Solution], settings: RunSettings) -> frozenset[Solution]:
    if settings.on is None:
        return frozenset(solutions)
    return frozenset(tuple(solution[id] for id in settings.on) for solution in solutions)

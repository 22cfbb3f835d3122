"""`unanim solve`."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import unanim as cp
from unanim.cli import options
from unanim.cli.outcome import Exit, installed, say, say_json, warn
from unanim.errors import GuessError
from unanim.harness.text import backend_and_options, key_values, plural
from unanim.harness.verdict import Answer, RunStatus, combine
from unanim.labels.plain import plain_values
from unanim.plotting import check_picture
from unanim.registry import load_backend, resolve_name

if TYPE_CHECKING:
    from unanim.models import Built, Instance

_Reply = tuple[Answer, object, dict[str, object]]
"""An instance's answer, and for JSON its values and costs."""


def solve(
    source: options.Source,
    parameters: options.Parameters = None,
    data: options.Data = None,
    backend: Annotated[
        str | None,
        Option(metavar="B", help="A back end, with any options, as in native+learning=false."),
    ] = None,
    every: Annotated[bool, Option("--all", help="Print every solution.")] = False,
    count: Annotated[bool, Option("--count", help="Only count the solutions.")] = False,
    optimal: Annotated[
        bool, Option("--optimal", help="With --all or --count: only the optimal solutions.")
    ] = False,
    violations: Annotated[
        bool, Option("--violations", help="Also give the soft rules that the solution breaks.")
    ] = False,
    time_limit: Annotated[
        float | None, Option(metavar="S", help="Seconds for the whole job, building included.")
    ] = None,
    workers: Annotated[
        int | None,
        Option(min=1, metavar="N", help="How many to use.  [default: 1; for auto, every core]"),
    ] = None,
    cluster: options.Cluster = None,
    seed: options.Seed = 0,
    plot: Annotated[
        Path | None,
        Option(metavar="FILE", help="Draw the (first) solution: FILE.png, .svg, .pdf or .jpg."),
    ] = None,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> Exit:
    """Solve a model: find a solution or the best one, or list or count them all."""
    from unanim.benchmarks.sources import load_instances

    if every and count:
        raise cp.ModelError("choose either --all or --count")
    if violations and (every or count):
        raise cp.ModelError("--violations is for one solution, not for --all or --count")
    if plot is not None:
        if count:
            raise cp.ModelError("--count gives no solution for --plot to draw")
        check_picture(plot, overwrite=overwrite)
    if time_limit is not None and not time_limit >= 0:
        raise cp.ModelError(f"--time-limit must be a number of seconds, not {time_limit}")
    instances = load_instances(source, key_values(parameters or []), data)
    name, backend_options = backend_and_options(backend) if backend else (None, {})
    with installed():
        loaded = load_backend(name)
    workers = workers or loaded.default_workers()
    settings = {"backend": name, "options": backend_options, "workers": workers, "seed": seed}
    if optimal and (every or count):
        settings["optimal"] = True
    ask = _Session.count if count else _Session.list_all if every else _Session.solve
    has_many = len(instances) > 1
    session = _Session(ask, settings, time_limit, as_json, has_many, plot is not None, violations)
    if has_many and (workers > 1 or cluster is not None) and not (every or plot):
        from unanim.cli.batch import side_by_side

        settings["workers"] = max(workers // len(instances), 1)
        replies = side_by_side(session.answer_apart, instances, time_limit, workers, cluster)
    else:
        settings["executor"] = cluster
        replies = (session.answer(instance) for instance in instances)

    answers = [Answer(RunStatus.UNKNOWN)] * len(instances)
    values: list[Any] = [None] * len(instances)
    costs: list[dict[str, object]] = [{}] * len(instances)
    try:
        with closing(replies):
            for place, reply in enumerate(replies):
                answers[place], values[place], costs[place] = reply
                if session.interrupted or session.remaining() == 0:
                    break
    except KeyboardInterrupt:
        session.interrupted = True

    seconds = time.monotonic() - session.started
    answer = combine(answers)
    if as_json:
        figures = {key: getattr(answer, key) for key in ("status", "objective", "bound", "count")}
        for key in {key: None for given in costs for key in given}:
            each = [given.get(key) for given in costs]
            figures[key] = each if len(instances) > 1 else each[0]
        say_json(figures | {"values": values if len(values) > 1 else values[0], "seconds": seconds})
    else:
        solved = sum(each.has_solution for each in answers)
        summary = _summary(answer) if len(answers) == 1 else f"{solved} of {len(answers)} solved"
        say(f"{summary} ({resolve_name(name)}, {seconds:.3f} s)")
    if plot is not None and session.first is None:
        warn(f"{plot} is not written: there is no solution to draw")
    elif plot is not None and session.first is not None:
        built, result = session.first
        built.plot(result, plot, overwrite=overwrite)
    if session.interrupted:
        return Exit.INTERRUPTED
    unfinished = answer.status is RunStatus.UNKNOWN or ((count or every) and answer.count is None)
    return Exit.NO_ANSWER if unfinished else Exit.ANSWER


@dataclass
class _Session:
    """Asks each model its question under one clock. Each way gives an answer and JSON values."""

    ask: Callable[[_Session, Built], tuple[Answer, object]]
    settings: Mapping[str, Any]
    time_limit: float | None
    as_json: bool
    has_many: bool
    must_plot: bool
    violations: bool
    costs: dict[str, object] = field(default_factory=dict)
    """For the last model solved, its objectives by priority and its violations, where given."""
    started: float = field(default_factory=time.monotonic)
    interrupted: bool = False
    first: tuple[Built, cp.Result] | None = None
    """The first solution presented."""

    def remaining(self) -> float | None:
        if self.time_limit is None:
            return None
        return max(self.started + self.time_limit - time.monotonic(), 0)

    def show(self, text: str) -> None:
        if not self.as_json:
            say(text)

    def answer(self, instance: Instance) -> _Reply:
        if self.has_many:
            self.show(f"{instance.name}:")
        built = instance.build()
        if self.must_plot:
            built.painter()
        answer, values = self.ask(self, built)
        if self.has_many and (self.ask is _Session.count or not answer.has_solution):
            self.show(f"{_summary(answer)}\n")
        return answer, values, self.costs

    def answer_apart(self, instance: Instance, seconds: float) -> _Reply:
        """On a clock of its own, perhaps in another process."""
        apart = replace(self, time_limit=seconds, started=time.monotonic())
        reply = apart.answer(instance)
        if apart.interrupted:
            raise KeyboardInterrupt
        return reply

    def solve(self, built: Built) -> tuple[Answer, object]:
        result = built.model.solve(time_limit=self.remaining(), **self.settings)
        self.interrupted = result.stats["interrupted"]
        if "guess" in result.stats:
            warn(f"nothing is proven, since {result.stats['guess']}")
        answer = Answer(RunStatus(result.status), objective=result.objective, bound=result.bound)
        values = self._present(built, result) if result else None
        self.costs = self._present_costs(result) if result else {}
        return answer, values

    def _present_costs(self, result: cp.Result) -> dict[str, object]:
        costs: dict[str, object] = {}
        if self.violations:
            table = result.violations
            costs["violations"] = table.to_dict("records")
            self.show((table.to_string(index=False) if len(table) else "No violations.") + "\n")
        if len(objectives := result.objectives) > 1:
            costs["objectives"] = objectives
            self.show(f"Objectives by priority: {', '.join(map(str, objectives))}")
        return costs

    def count(self, built: Built) -> tuple[Answer, object]:
        try:
            return Answer.counted(
                built.model.count(time_limit=self.remaining(), **self.settings)
            ), None
        except cp.TimeLimitError as error:
            warn(str(error))
            return Answer(RunStatus.UNKNOWN), None

    def list_all(self, built: Built) -> tuple[Answer, object]:
        listed, values = 0, []
        try:
            solutions = built.model.solutions(time_limit=self.remaining(), **self.settings)
            with closing(solutions):
                for result in solutions:
                    listed += 1
                    if (shown := self._present(built, result)) is not None:
                        values.append(shown)
            return Answer.counted(listed), values
        except (cp.TimeLimitError, GuessError) as error:
            warn(str(error))
        except KeyboardInterrupt:
            self.interrupted = True
        return Answer(RunStatus.FEASIBLE if listed else RunStatus.UNKNOWN), values

    def _present(self, built: Built, result: cp.Result) -> dict[str, object] | None:
        """Print the solution or, for JSON, return its values."""
        self.first = self.first or (built, result)
        if not self.as_json:
            say(built.display(result) + "\n")
            return None
        if built.values is not None:
            return built.values(result)
        return {name: plain_values(result, cells) for name, cells in built.outputs.items()}


def _summary(answer: Answer) -> str:
    if answer.count is not None:
        return plural(answer.count, "solution")
    parts = [answer.status.value]
    if answer.objective is not None:
        parts.append(f"objective {answer.objective}")
    if answer.bound is not None and answer.status is not RunStatus.OPTIMAL:
        parts.append(f"bound {answer.bound}")
    return ", ".join(parts)

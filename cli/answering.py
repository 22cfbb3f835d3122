"""Asks each instance of `unanim solve` its question, under one clock, and presents the solutions.

Worker processes import this, so it stays clear of the command-line parser.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Generator, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import unanim as cp
from unanim.cli.outcome import say, warn
from unanim.errors import GuessError
from unanim.formats.plain import plain_values
from unanim.harness.verdict import Answer, RunStatus
from unanim.solving.stopping import STOP_SETTINGS
from unanim.support.text import plural

if TYPE_CHECKING:
    from unanim.models import Built, Instance
    from unanim.solving.run import Run


class Reply(NamedTuple):
    answer: Answer
    values: object = None
    """For JSON."""
    details: Mapping[str, Any] | None = None
    """Its `violations`, `objectives`, `stopped`, `nearest` and `stats`, where they are given."""


@dataclass(kw_only=True)
class Session:
    ask: Callable[[Session, Built], Reply]
    """`solve`, `count` or `list_all`."""
    backend: str | None
    settings: Any
    optimal: bool
    time_limit: float | None
    started: float
    as_json: bool
    has_many: bool
    must_plot: bool
    with_violations: bool
    with_stats: bool
    say: Callable[[str], object] = say
    warn: Callable[[str], object] = warn
    interrupted: bool = False
    first: tuple[Built, cp.Result] | None = None
    """The first solution presented."""

    def remaining(self) -> float | None:
        if self.time_limit is None:
            return None
        return max(self.started + self.time_limit - time.monotonic(), 0)

    def answer(self, instance: Instance) -> Reply:
        if self.has_many:
            self._show(f"{instance.name}:")
        try:
            built = instance.build()
        except cp.TimeLimitError as error:
            self.warn(str(error))
            return Reply(Answer(RunStatus.UNKNOWN))
        if self.must_plot:
            built.painter()
        reply = self.ask(self, built)
        if self.has_many and (self.ask is Session.count or not reply.answer.has_solution):
            self._show(f"{summary(reply.answer)}\n")
        return reply

    def answer_all(self, instances: Iterable[Instance]) -> Generator[Reply, None, None]:
        """Until time runs out or Ctrl-C comes."""
        for instance in instances:
            yield self.answer(instance)
            if self.interrupted or self.remaining() == 0:
                return

    def answer_apart(
        self, instances: Iterable[Instance], seconds: float
    ) -> tuple[list[Reply], str, str]:
        """On a clock of its own, perhaps in another process; with the output and the warnings."""
        output: list[str] = []
        warnings: list[str] = []
        apart = replace(
            self,
            time_limit=seconds,
            started=time.monotonic(),
            say=output.append,
            warn=warnings.append,
        )
        replies = list(apart.answer_all(instances))
        if apart.interrupted:
            raise KeyboardInterrupt
        return replies, "\n".join(output), "\n".join(warnings)

    def solve(self, built: Built) -> Reply:
        result = built.model.solve(self.backend, time_limit=self.remaining(), **self.settings)
        self.interrupted = result.stats["interrupted"]
        if "guess" in result.stats:
            self.warn(f"nothing is proven, since {result.stats['guess']}")
        answer = _answer(result.status, result.objective, result.bound)
        values = self._present(built, result) if result else None
        details = self._present_costs(result) if result else {}
        if (stopped := result.stats["stopped"]) in STOP_SETTINGS:
            details["stopped"] = stopped
            self._show(f"Stopped by --{stopped.replace('_', '-')}.")
        if (nearest := result.nearest) is not None:
            details["nearest"] = nearest.to_dicts()
            self._show(f"{nearest}\n")
        if self.with_stats:
            details["stats"] = _counters(result)
            details["workers"] = result.stats.get("workers", {})
        return Reply(answer, values, details)

    def count(self, built: Built) -> Reply:
        answer, run = Answer(RunStatus.UNKNOWN), None
        try:
            run = self._listing(built)
            answer = Answer.counted(run.count(None))
        except cp.TimeLimitError as error:
            self.warn(str(error))
        return Reply(answer, None, self._stats_of(run))

    def list_all(self, built: Built) -> Reply:
        listed, values, run = 0, [], None
        try:
            run = self._listing(built)
            with closing(run.solutions(None, None)) as solutions:
                for result in solutions:
                    listed += 1
                    if (shown := self._present(built, result)) is not None:
                        values.append(shown)
            return Reply(Answer.counted(listed), values, self._stats_of(run))
        except (cp.TimeLimitError, GuessError) as error:
            self.warn(str(error))
        except KeyboardInterrupt:
            self.interrupted = True
        answer = Answer(RunStatus.FEASIBLE if listed else RunStatus.UNKNOWN)
        return Reply(answer, values, self._stats_of(run))

    def _listing(self, built: Built) -> Run:
        """Unlike `Model.count` and `Model.solutions`, a run keeps the statistics of its search."""
        settings = self.settings | {"time_limit": self.remaining()}
        return built.model._listing(self.optimal, self.backend, settings)

    def _stats_of(self, run: Run | None) -> dict[str, Any]:
        return {"stats": _counters(run.result())} if self.with_stats and run else {}

    def _show(self, text: str) -> None:
        if not self.as_json:
            self.say(text)

    def _present(self, built: Built, result: cp.Result) -> dict[str, object] | None:
        """Print the solution or, for JSON, return its values."""
        self.first = self.first or (built, result)
        if not self.as_json:
            self.say(built.display(result) + "\n")
            return None
        if built.values is not None:
            return built.values(result)
        return {name: plain_values(result, cells) for name, cells in built.outputs.items()}

    def _present_costs(self, result: cp.Result) -> dict[str, Any]:
        costs: dict[str, Any] = {}
        if self.with_violations:
            table = result.violations
            costs["violations"] = table.to_dict("records")
            self._show((table.to_string(index=False) if len(table) else "No violations.") + "\n")
        if len(objectives := result.objectives) > 1:
            costs["objectives"] = objectives
            self._show(f"Objectives by priority: {', '.join(map(str, objectives))}")
        return costs


@lru_cache(typed=True)
def _answer(status: cp.Status, objective: float | None, bound: float | None) -> Answer:
    """Equal answers are one object, which a worker pickles once for all its replies."""
    return Answer(RunStatus(status), objective=objective, bound=bound)


def _counters(result: cp.Result) -> dict[str, int]:
    """What the search counted; a name that ends in `_us` is a time."""
    stats = result.stats.items()
    return {name: value for name, value in stats if type(value) is int and name[-3:] != "_us"}


def summary(answer: Answer) -> str:
    if answer.count is not None:
        return plural(answer.count, "solution")
    parts = [answer.status.value]
    if answer.objective is not None:
        parts.append(f"objective {answer.objective}")
    if answer.bound is not None and answer.status is not RunStatus.OPTIMAL:
        parts.append(f"bound {answer.bound}")
    return ", ".join(parts)

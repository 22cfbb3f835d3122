"""One run through MiniZinc: the command line for a goal, and its output as events."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from math import ceil, isfinite
from pathlib import Path
from typing import Any

from unanim.backend import Events, Finished, Found, Goal, Request
from unanim.backends.minizinc.process import run_minizinc
from unanim.backends.minizinc.strategy import search_annotation
from unanim.backends.minizinc.writer import Writer
from unanim.backends.support.clock import Clock, OutOfTimeError
from unanim.backends.support.cycles import has_impossible_cycle
from unanim.backends.support.projection import Projection, Region
from unanim.backends.support.tables import objective_of
from unanim.errors import ModelError
from unanim.flat import AT_MOST, UNGUARDED, FlatModel

SEPARATOR = b"----------\n"
SOLUTION = re.compile(rb"^solution = [^[]*(\[[^]]*\])", re.MULTILINE)
EXHAUSTED = re.compile(rb"^(==========|=====UNSATISFIABLE=====)$", re.MULTILINE)
STATISTIC = re.compile(
    rb"^%%%mzn-stat: (nodes|failures|propagations|restarts)=(\d+)$", re.MULTILINE
)
LONGEST_LIMIT_MS = 2**31 - 1


class Run:
    def __init__(
        self,
        executable: Path,
        solver: Any,
        writer_class: type[Writer],
        flat: FlatModel,
        request: Request,
        clock: Clock,
    ) -> None:
        self.executable = executable
        self.solver = solver
        self.writer_class = writer_class
        self.flat = flat
        self.request = request
        self.clock = clock
        self.objective = objective_of(flat, request)
        # Gecode declares the flag, but it would only discard our annotation.
        self.has_free_search = "-f" in solver.stdFlags and not writer_class.hides_unreported
        self.flags = [*self._standard_flags(), *self._option_flags()]

    def events(self) -> Events:
        flat = self.flat
        if has_impossible_cycle(flat, self.clock):
            yield Finished(exhausted=True, count=0 if self.request.goal is Goal.COUNT else None)
        elif self.request.goal is Goal.SOLVE:
            yield from self._solve()
        else:
            projection = Projection(flat, self.request, self.writer_class.hides_unreported)
            yield from projection.enumerate(
                lambda region: self._enumerate(projection, region),
                patience=500 + len(flat.linears.bounds) + len(flat.clauses.sources),
            )

    def _standard_flags(self) -> Iterator[str]:
        request, supported = self.request, self.solver.stdFlags
        if "-a" in supported and (request.goal is not Goal.SOLVE or self.objective is not None):
            yield "-a"
        elif "-i" in supported and self.objective is not None:
            yield "-i"
        # CP-SAT, for one, loses solutions when it enumerates in parallel.
        in_parallel = request.goal is Goal.SOLVE or self.writer_class.hides_unreported
        if "-p" in supported and request.workers > 1 and in_parallel:
            yield from ("-p", str(request.workers))
        if "-r" in supported:
            # Zero makes some solvers seed from the clock.
            yield from ("-r", str(request.seed % (2**31 - 2) + 1))
        if "-s" in supported:
            yield "--solver-statistics"
        if self.has_free_search and not self.flat.advice:
            yield "-f"

    def _option_flags(self) -> Iterator[str]:
        flags = {flag[0].lstrip("-"): flag for flag in self.solver.extraFlags}
        for name, value in self.request.options.items():
            if name not in flags:
                known = ", ".join(flags) or "none"
                raise ModelError(f"{self.solver.name} has no option {name!r}; it has {known}")
            flag, _, kind, *_ = flags[name]
            if kind.startswith("bool:"):
                yield from (flag, kind.split(":")[1 if value else 2])
            elif kind != "bool":
                yield from (flag, str(value))
            elif value:
                yield flag

    def _writer(self, visible: Sequence[int]) -> Writer:
        writer = self.writer_class(self.flat, set(visible), self.solver.name, self.clock)
        writer.add_model()
        return writer

    def _solve(self) -> Events:
        declared, objective = range(self.flat.declared), self.objective
        writer = self._writer(declared)
        search = search_annotation(writer, objective, self.request.hint, None, self.has_free_search)
        cost = writer.total(objective.variables, objective.coefficients) if objective else "0"
        solve = f"solve {search} {f'minimize {cost}' if objective else 'satisfy'};"
        best: int | None = None
        with closing(
            self._execute(writer, [*map(writer.integer, declared), cost], solve)
        ) as events:
            for event in events:
                if isinstance(event, Found):
                    for *solution, value in event.solutions:
                        if best is None or value < best:
                            best = value
                            yield Found([solution])
                elif objective is None:
                    yield replace(event, exhausted=event.exhausted and best is None)
                else:
                    yield replace(event, bound=best if event.exhausted else None)

    def _enumerate(self, projection: Projection, region: Region) -> Events:
        writer = self._writer(projection.on)
        for sign, variable, bound in region.limits:
            writer.linear([variable], [sign], AT_MOST, bound, UNGUARDED)
        for key in self.clock.paced(region.seen):
            writer.forbid(projection.on, key)
        search = search_annotation(
            writer, None, self.request.hint, projection.on, self.has_free_search
        )
        reported = [*map(writer.integer, projection.reported)] or ["0"]
        return self._execute(writer, reported, f"solve {search} satisfy;")

    def _execute(self, writer: Writer, reported: list[str], solve: str) -> Events:
        clock = self.clock
        model = writer.text(reported, solve)
        load_seconds = clock.elapsed() - writer.started
        clock.check()
        unread = b""
        with self.solver.configuration() as configuration:
            # We drop duplicates ourselves, and need to see how many there are.
            command = [str(self.executable), "--solver", configuration, "--non-unique", *self.flags]
            if isfinite(remaining := clock.remaining() * 1000) and remaining < LONGEST_LIMIT_MS:
                # Zero would mean no limit.
                command += ["--time-limit", str(max(ceil(remaining), 1))]
            with closing(run_minizinc(command, model, writer.suffix, clock)) as chunks:
                try:
                    for chunk in chunks:
                        complete, _, unread = (unread + chunk).rpartition(SEPARATOR)
                        if found := SOLUTION.findall(complete):
                            yield Found(json.loads(b"[%b]" % b",".join(found)))
                except OutOfTimeError:
                    pass
        yield Finished(
            exhausted=EXHAUSTED.search(unread) is not None,
            load_seconds=load_seconds,
            stats={name.decode(): int(value) for name, value in STATISTIC.findall(unread)},
        )

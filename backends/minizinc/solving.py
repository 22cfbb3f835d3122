"""One run through MiniZinc: the command line for a goal, and its output as events."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from unanim.backend import Events, Finished, Found, Goal, Request
from unanim.backends.minizinc.gecode import GecodeWriter
from unanim.backends.minizinc.process import Call
from unanim.backends.minizinc.relaxation import add_relaxed_bounds
from unanim.backends.minizinc.strategy import Strategy
from unanim.backends.support.colours import without_renamings
from unanim.backends.support.cycles import has_impossible_cycle
from unanim.backends.support.gaps import with_gap_bounds
from unanim.backends.support.improvement import improving
from unanim.backends.support.projection import Projection, Region
from unanim.errors import ModelError
from unanim.flat import AT_MOST, UNGUARDED, FlatModel
from unanim.minizinc.writing.writer import Writer
from unanim.support.clock import Clock
from unanim.support.tables import objective_of

PLAIN_RESTARTS = {"restart": "geometric"}
RESTARTS = {**PLAIN_RESTARTS, "nogoods": True}
LAST_GASP = 0.1
"""A run that ends so few seconds before the deadline was stopped by it."""
SKETCH = {"fail": 50}


def _outcome(events: Events) -> Generator[Found, None, tuple[int | None, Finished]]:
    """Pass on the solutions of a run; return the cost of the last, and how the run ended."""
    cost, end = None, Finished(exhausted=False)
    with closing(events):
        for event in events:
            if isinstance(event, Found):
                cost = event.solutions[-1][-1]
                yield event
            else:
                end = event
    return cost, end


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
        self.is_gecode = writer_class is GecodeWriter
        # Gecode declares the flag, but has no such search.
        self.has_free_search = "-f" in solver.stdFlags and not self.is_gecode
        self.flags = [*self._standard_flags()]

    def events(self) -> Events:
        flat = self.flat = without_renamings(with_gap_bounds(self.flat), self.request, self.clock)
        if has_impossible_cycle(flat, self.clock):
            yield Finished(exhausted=True, count=0 if self.request.goal is Goal.COUNT else None)
        elif self.request.goal is Goal.SOLVE:
            yield from improving(self._solve(), flat.declared, self.objective and [1])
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
        in_parallel = request.goal is Goal.SOLVE or self.is_gecode
        if "-p" in supported and request.workers > 1 and in_parallel:
            yield from ("-p", str(request.workers))
        if "-r" in supported:
            # Zero makes some solvers seed from the clock.
            yield from ("-r", str(request.seed % (2**31 - 2) + 1))
        if "-s" in supported:
            yield "--solver-statistics"
        if self.has_free_search and not self.flat.advice:
            yield "-f"

    def _option_flags(self, options: Mapping[str, object]) -> Iterator[str]:
        flags = {flag[0].lstrip("-"): flag for flag in self.solver.extraFlags}
        for name, value in options.items():
            if name not in flags:
                known = ", ".join(flags) or "none"
                raise ModelError(f"{self.solver.name} has no option {name!r}; it has {known}")
            flag, _, kind, *_ = flags[name]
            if kind == "bool":
                words = [flag] if value else []
            elif kind.startswith("bool:"):
                words = [flag, kind.split(":")[1 if value else 2]]
            else:
                words = [flag, str(value)]
            for word in words:
                # MiniZinc 2.6 would not pass on the value of every kind of flag by itself.
                yield from ("--fzn-flag", word) if self.solver.executable else (word,)

    def _writer(self, visible: Sequence[int] | None = None) -> Writer:
        writer = self.writer_class(self.flat, visible, self.solver.name, self.clock)
        writer.add_model()
        return writer

    def _solve(self) -> Events:
        flat, objective, writer = self.flat, self.objective, self._writer()
        cost = writer.total(objective.variables, objective.coefficients) if objective else "0"
        reported = [*map(writer.integer, range(flat.declared)), cost]
        goal = f"minimize {cost}" if objective else "satisfy"
        strategy = Strategy(writer, objective, self.request.hint, self.has_free_search)
        is_ours = self.is_gecode and not flat.advice
        if is_ours and objective and strategy.starts and strategy.orders:
            # Ordering tasks needs a fair schedule to beat, or it creeps down from the horizon.
            # A short run that starts each task as early as it can provides one.
            sketch = f"solve {strategy.earliest_first()} {goal};"
            best, _ = yield from _outcome(self._execute(writer, reported, sketch, SKETCH))
            if best is not None:
                writer.post("int_lt", cost, best)
        elif is_ours and objective:
            add_relaxed_bounds(writer, objective, cost)
        options = RESTARTS if is_ours and strategy.suits_restarts() else {}
        solve = f"solve {strategy.thorough()} {goal};"
        best, end = yield from _outcome(self._execute(writer, reported, solve, options))
        is_open = not end.exhausted and (best is None or objective is not None)
        if options and is_open and not self.request.options and self.clock.remaining() > LAST_GASP:
            # Where no-goods refute all that is left at a restart, Gecode 6.2 ends with no verdict.
            if best is not None:
                writer.post("int_lt", cost, best)
            _, end = yield from _outcome(self._execute(writer, reported, solve, PLAIN_RESTARTS))
        yield end

    def _enumerate(self, projection: Projection, region: Region) -> Events:
        writer = self._writer(projection.on)
        for sign, variable, bound in region.limits:
            writer.linear([variable], [sign], AT_MOST, bound, UNGUARDED)
        for key in self.clock.paced(region.seen):
            writer.forbid(projection.on, key)
        strategy = Strategy(writer, None, self.request.hint, self.has_free_search)
        reported = [*map(writer.integer, projection.reported)] or ["0"]
        return self._execute(writer, reported, f"solve {strategy.over(projection.on)} satisfy;", {})

    def _execute(
        self, writer: Writer, reported: list[str], solve: str, options: Mapping[str, object]
    ) -> Events:
        clock = self.clock
        model = writer.text(reported, solve)
        load_seconds = clock.elapsed() - writer.started
        clock.check()
        call = Call(self.executable, self.solver, clock)
        flags = [*self.flags, *self._option_flags({**options, **self.request.options})]
        with closing(call.solutions(model, writer.suffix, flags)) as batches:
            yield from map(Found, batches)
        yield Finished(call.is_exhausted(), load_seconds=load_seconds, stats=call.statistics())

"""The FlatZinc solver that MiniZinc runs, as `python -m unanim.cli.flatzinc`.

MiniZinc fixes its flags and its output, so it stands apart from the `unanim` command.
"""

from __future__ import annotations

import argparse
import os
import signal
import sys
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from time import monotonic
from typing import Any

from unanim.errors import GuessError, TimeLimitError, UnanimError
from unanim.harness.text import backend_and_options
from unanim.minizinc.flatzinc.solutions import SEPARATOR
from unanim.minizinc.model import MiniZincModel, read_flatzinc
from unanim.result import Result, Status

COMPLETE = "=========="
UNSATISFIABLE = "=====UNSATISFIABLE====="
UNKNOWN = "=====UNKNOWN====="
ERROR = "=====ERROR====="
PROOFS = {
    Status.OPTIMAL: COMPLETE,
    Status.INFEASIBLE: UNSATISFIABLE,
    Status.UNBOUNDED: "=====UNBOUNDED=====",
}

STATISTICS = {
    "translate_s": "initTime",
    "solve_s": "solveTime",
    **{name: name for name in ("nodes", "failures", "restarts", "propagations")},
}


def _arguments(words: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m unanim.cli.flatzinc", allow_abbrev=False)
    flag = parser.add_argument
    flag("file", type=Path, help="a FlatZinc file")
    flag("-a", dest="all", action="store_true", help="print every solution, or every better one")
    flag("-i", dest="intermediate", action="store_true", help="print every better solution")
    flag("-n", dest="most", type=int, metavar="N", help="stop after N solutions")
    flag("-f", dest="free", action="store_true", help="take the search annotations as suggestions")
    flag("-p", dest="workers", type=int, default=1, metavar="N", help="use N workers")
    flag("-r", dest="seed", type=int, default=0, metavar="N", help="the random seed")
    flag("-s", dest="statistics", action="store_true", help="print statistics")
    flag("-t", dest="limit", type=int, default=0, metavar="MS", help="stop after MS milliseconds")
    flag("-b", "--backend", default="", metavar="B", help="a back end, as in native+learning=false")
    return parser.parse_args(words)


class _Solver:
    def __init__(self, flags: argparse.Namespace) -> None:
        self._flags = flags
        self._started = monotonic()
        self._found = 0
        self._last: Result | None = None
        self._unprinted = ""

    def run(self) -> None:
        status = ""
        try:
            with suppress(TimeLimitError, KeyboardInterrupt):
                status = self._search()
        finally:
            _print(self._unprinted)
        _print(f"{status}\n" if status else "" if self._found else f"{UNKNOWN}\n")
        if self._flags.statistics:
            lines = [f"%%%mzn-stat: {name}={value}\n" for name, value in self._figures().items()]
            _print("".join(lines) + "%%%mzn-stat-end\n")

    def _remaining(self) -> float | None:
        if self._flags.limit <= 0:
            return None
        return max(self._started + float(self._flags.limit) / 1000 - monotonic(), 0)

    def _pause(self) -> None:
        if self._remaining() == 0:
            raise TimeLimitError

    def _search(self) -> str:
        """Gives the status line, if something was proven."""
        flags = self._flags
        model = read_flatzinc(flags.file, self._pause)
        if flags.free:
            model.free_search()
        backend, options = backend_and_options(flags.backend) if flags.backend else (None, {})
        settings = {
            "backend": backend,
            "options": options,
            "workers": max(flags.workers, 1),
            "seed": flags.seed % 2**64,
            "time_limit": self._remaining(),
        }
        if model.sense is None and (flags.all or flags.most not in (None, 1)):
            if model._problem.distinct_on is not None:
                return self._enumerate(model, settings)
            _warn("the output has a float, whose values cannot be listed; one solution is printed")
        return self._solve(model, settings)

    def _solve(self, model: MiniZincModel, settings: Mapping[str, Any]) -> str:
        flags = self._flags
        at_once = model.sense is None or flags.all or flags.intermediate or flags.most is not None
        with closing(model.improving(**settings)) as results:
            for result in results:
                self._take(model, result, at_once)
                if model.sense and self._found == flags.most:
                    break
        final = self._last = results.result
        if "guess" in final.stats:
            _warn(f"nothing is proven, since {final.stats['guess']}")
        return PROOFS.get(final.status, "")

    def _enumerate(self, model: MiniZincModel, settings: Mapping[str, Any]) -> str:
        most = self._flags.most if (self._flags.most or 0) > 0 else None
        with closing(model.solutions(limit=most, **settings)) as results:
            try:
                for result in results:
                    self._take(model, result, True)
            except GuessError as error:
                _warn(str(error))
                return ""
        return "" if self._found == most else COMPLETE if self._found else UNSATISFIABLE

    def _take(self, model: MiniZincModel, result: Result, at_once: bool) -> None:
        text = f"{model.output(result)}{SEPARATOR}\n"
        self._found, self._last = self._found + 1, result
        if at_once:
            _print(text)
        else:
            self._unprinted = text

    def _figures(self) -> dict[str, object]:
        figures: dict[str, object] = {"solutions": self._found}
        if (last := self._last) is not None:
            figures |= {
                name: last.stats[key] for key, name in STATISTICS.items() if key in last.stats
            }
            figures |= {"objective": last.objective, "objectiveBound": last.bound}
        return {
            name: f"{value:.6f}" if isinstance(value, float) else value
            for name, value in figures.items()
            if value is not None
        }


def _print(text: str) -> None:
    print(text, end="", flush=True)


def _warn(text: str) -> None:
    print(f"Warning: {text}", file=sys.stderr)


def main(words: Sequence[str] | None = None) -> int:
    try:
        _Solver(_arguments(words)).run()
    except UnanimError as error:
        print(f"Error: {error}", file=sys.stderr)
        _print(f"{ERROR}\n")
        return 1
    return 0


if __name__ == "__main__":
    # MiniZinc stops a solver by either signal, and still wants its best solution.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    try:
        sys.exit(main())
    except BrokenPipeError:
        # Python flushes its output again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)

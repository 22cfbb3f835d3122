"""A recorded search, to read in Python or to look at."""

from __future__ import annotations

import html
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from unanim.errors import GuessError, ModelError, TimeLimitError, UnsupportedError
from unanim.expressions.arguments import is_many
from unanim.expressions.base import Expr
from unanim.files import read_bytes, write_whole
from unanim.modelling.problem import Problem
from unanim.result import Result
from unanim.solving.run import Run
from unanim.solving.settings import count_limit
from unanim.solving.textbook_options import DEFAULT_LIMIT, OBSERVER, chosen
from unanim.support.text import escaped
from unanim.teaching.domains import Domains, number_text
from unanim.teaching.network import require_integers
from unanim.teaching.recording import Recorder, Step
from unanim.teaching.removals import RemovalLog
from unanim.teaching.viewer.boards import board_for
from unanim.teaching.viewer.page import page, search_data
from unanim.teaching.viewer.tree import SIGNATURE, tree_svg

MAX_VARIABLES = 2500


@dataclass(frozen=True, repr=False)
class Trace:
    """The steps of one search. In Jupyter, it shows as the viewer."""

    title: str
    options: Mapping[str, str]
    steps: list[Step]
    is_cut_short: bool
    """Whether the search went on after the last recorded step."""
    is_finished: bool
    """Whether the search ended within its time limit."""
    solution_count: int
    result: Result | None
    """The last solution found."""
    stats: Mapping[str, Any]
    """Of the whole search, recorded or not."""
    problem: Problem
    names: list[str]
    board: Mapping[str, Any] | None
    all_solutions: bool
    priorities: Sequence[Expr] = ()
    """The objectives that were weighed into one, if there were several."""

    @property
    def is_infeasible(self) -> bool:
        return self.is_finished and not self.solution_count and self.problem.guess is None

    def domains(self, step: int = -1) -> Domains:
        """What is left after the step of that number."""
        table = self.problem.table
        path = [self.steps[step]]
        while path[-1].parent is not None:
            path.append(self.steps[path[-1].parent])
        log = RemovalLog(table, map(table.domain, range(len(table.lower))))
        for removal in (removal for each in reversed(path) for removal in each.removals):
            codes = removal.codes
            for run in [codes] if isinstance(codes, range) else zip(codes):
                log.remove(removal.id, run[0], run[-1], removal.reason)
        return Domains(table, log.domains.__getitem__)

    def summary(self) -> list[str]:
        """The counts of the search, what it shows, and whatever the steps leave out."""
        counts = {"solution": self.solution_count} | {
            name: self.stats[f"{name}s"] for name in ("node", "failure", "backjump", "propagation")
        }
        tally = ", ".join(f"{n:,} {name}{'s' * (n != 1)}" for name, n in counts.items())
        return [tally, *self._findings(), *self._warnings()]

    def _findings(self) -> list[str]:
        lines = []
        if self.is_infeasible:
            lines.append("There is no solution.")
        elif self.result and self.problem.objective is not None and not self.all_solutions:
            best = "optimum" if self.result.status == "optimal" else "best objective found"
            lines.append(f"The {best} is {number_text(self.result.objective)}.")
            if self.priorities:
                values = ", ".join(number_text(self.result[each]) for each in self.priorities)
                lines.append(f"It weighs into one the objectives by priority, which are {values}.")
        if self.is_finished and not self.stats["nodes"]:
            lines.append("Propagation was enough: no value had to be tried.")
        return lines

    def _warnings(self) -> list[str]:
        lines = []
        if self.is_cut_short:
            lines.append(
                f"Recording stopped after {len(self.steps):,} steps of the tree; the search went "
                "on, and the counts include the rest. A higher limit records more."
            )
        if not self.is_finished:
            lines.append("The search was stopped at its time limit.")
        if self.problem.guess is not None:
            lines.append(f"Its failures prove nothing, since {self.problem.guess.note}.")
        return lines

    def to_html(self) -> str:
        """The viewer, as one page that needs no other file."""
        search = search_data(self.problem, self.names, self.steps, not self.all_solutions)
        search |= {"board": self.board, "ending": self._ending()}
        texts = self.summary()[0], self._findings(), self._warnings()
        return page(self.title, self.options, *texts, self.to_svg(), search)

    def _ending(self) -> str:
        """What to say after the last step."""
        if self.is_cut_short:
            return "The record ends here, but the search went on."
        if not self.is_finished:
            return "The time limit stopped the search here."
        return " ".join(["The search is over.", *self._findings()])

    def to_svg(self) -> str:
        """The search tree alone."""
        return tree_svg(self.steps, self.is_infeasible, self.is_cut_short or not self.is_finished)

    def save(self, path: str | Path, *, overwrite: bool = False) -> None:
        """Write the viewer or, to a `.svg` file, the tree. Only a trace is replaced unasked."""
        text = self.to_svg() if Path(path).suffix.lower() == ".svg" else self.to_html()
        write_trace(path, text, overwrite)

    def _repr_html_(self) -> str:
        return (
            f'<iframe title="Search viewer" sandbox="allow-scripts" style="width: 100%; '
            f'height: 640px; border: 0" srcdoc="{html.escape(self.to_html())}"></iframe>'
        )

    def __str__(self) -> str:
        lines: list[str] = []
        depths: list[int] = []
        for step in self.steps:
            depths.append(0 if step.parent is None else depths[step.parent] + 1)
            ending = ": solution" if step.outcome == "solution" else ""
            if step.objective is not None:
                ending += f" with objective {number_text(step.objective)}"
            if step.conflict is not None:
                ending = f": fails {replace(step.conflict, constraints=())}"
            indent = "  " * depths[-1]
            lines += [f"{indent}{step}{ending}", *(f"{indent}  {note}" for note in step.notes)]
        return "\n".join(map(escaped, [*lines, *self.summary()]))

    def __repr__(self) -> str:
        return f"<Trace of {len(self.steps):,} steps: {self.summary()[0]}>"


def is_trace_file(path: str | Path) -> bool:
    return Path(path).is_file() and SIGNATURE.encode() in read_bytes(path)[:400]


def write_trace(path: str | Path, text: str, overwrite: bool) -> None:
    write_whole(path, text, overwrite=overwrite or is_trace_file(path))


def trace(
    problem: Problem,
    *,
    all_solutions: bool = False,
    limit: float = DEFAULT_LIMIT,
    time_limit: float | None = 10,
    assume: object = None,
    hint: Mapping[Any, Any] | Result | None = None,
    board: str = "auto",
    names: Mapping[Any, Any] | None = None,
    title: str = "Search",
    **options: object,
) -> Trace:
    """Search for one solution, the best or all, with the options of textbook search.

    `limit` is the most steps to record. `board` is `auto`, `queens`, `grid`, `graph` or `none`.
    `names` gives variables, or arrays of them, other names to show.
    """
    choices = chosen(options)
    levels = problem.levels()
    problem = problem.assuming(assume).folded().copy()
    require_integers(problem)
    if len(problem.table.lower) > MAX_VARIABLES:
        raise UnsupportedError(
            f"a trace takes at most {MAX_VARIABLES:,} variables, not {len(problem.table.lower):,}"
        )
    shown = _names(problem, names or {})
    picture = board_for(problem, board)
    optimises = problem.objective is not None and not all_solutions
    recorder = Recorder(problem, shown, count_limit(limit, 1), optimises)
    settings = {**options, **choices, OBSERVER: recorder}
    run = Run(problem, "native", time_limit, hint=hint, options=settings)
    count, last = 0, None
    try:
        for result in run.solutions(None, None) if all_solutions else run.improving():
            count, last = count + 1, result
    except (TimeLimitError, GuessError):
        pass
    outcome = run.result()
    if not recorder.steps:
        raise TimeLimitError("the time limit ran out before the search began")
    if last is not None and not all_solutions:
        last = outcome
    wanted_one = last is not None and not all_solutions and problem.objective is None
    if "brancher" in options:
        choices["brancher"] = getattr(options["brancher"], "__name__", "from a file")
    return Trace(
        title,
        choices,
        recorder.steps,
        recorder.is_cut_short,
        wanted_one or run._exhausted() or outcome.status == "optimal",
        count,
        last,
        dict(outcome.stats),
        problem,
        shown,
        picture,
        all_solutions,
        [level.expression for level in levels] if len(levels) > 1 else (),
    )


def _names(problem: Problem, given: Mapping[Any, Any]) -> list[str]:
    if not isinstance(given, Mapping):
        raise ModelError(f"names takes a dict from variables to names, not {given!r:.80}")
    names = list(map(problem.table.label, range(len(problem.table.lower))))
    for variables, labels in given.items():
        ids = problem.variable_ids(variables, "names")
        texts: Sequence[object] = list(labels) if is_many(labels) else [labels]
        if len(texts) != len(ids):
            raise ModelError(f"names has {len(texts)} names for {len(ids)} variables")
        for id, text in zip(ids, texts, strict=True):
            names[id] = str(text)
    return names

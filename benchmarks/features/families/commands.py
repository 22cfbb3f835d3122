"""Whole processes: importing, and the `unanim` command."""

import subprocess
import sys
from pathlib import Path

from unanim.benchmarks.features.families.files import flatzinc, sudokus
from unanim.benchmarks.features.families.solving import chain, numerals
from unanim.benchmarks.features.feature import (
    BACKENDS,
    CPMPY,
    NO_BACKEND,
    Family,
    Trial,
    WrongResultError,
)
from unanim.harness.results.files import write_rows
from unanim.harness.results.rows import Question, Row
from unanim.harness.verdict import Answer, RunStatus

FEATURES = Family()
OUT_OF_TIME = 3


def _python(t: Trial, *arguments: object) -> Answer:
    command = [sys.executable, *map(str, arguments)]
    with t.timed():
        done = subprocess.run(command, cwd=t.folder, capture_output=True, text=True)
    if done.returncode not in (0, OUT_OF_TIME):
        raise WrongResultError(f"exit code {done.returncode}: {done.stderr[-200:]}")
    return Answer(RunStatus.UNKNOWN if done.returncode else RunStatus.FEASIBLE)


def _unanim(t: Trial, *arguments: object) -> Answer:
    solving = ["--backend", t.solver, "--time-limit", t.time_limit] * (t.solver != NO_BACKEND)
    return _python(t, "-m", "unanim.cli", *arguments, *solving)


def _numerals(t: Trial) -> Path:
    numerals(m := t.unanim(), t.size)
    m.model.save(path := t.folder / "model.json")
    return path


def _chain(t: Trial, least: int = 0) -> Path:
    x = chain(m := t.unanim(), t.size)
    m.model.add(x[:3] >= least)
    m.model.save(path := t.folder / "model.json")
    return path


@FEATURES.add("import", 0, "", NO_BACKEND, CPMPY)
def _import(t: Trial) -> Answer:
    return _python(t, "-c", "import cpmpy" if t.solver == CPMPY else "import unanim")


@FEATURES.add("solve model.json", 100, "variables", *BACKENDS)
def _solve(t: Trial) -> Answer:
    return _unanim(t, "solve", _chain(t), "--json")


@FEATURES.add("solve --all", 2_000, "solutions", "native")
def _solve_all(t: Trial) -> Answer:
    return _unanim(t, "solve", _numerals(t), "--all")


@FEATURES.add("solve sudoku --data", 50, "puzzles", "native")
def _solve_file(t: Trial) -> Answer:
    return _unanim(t, "solve", "sudoku", "--data", t.file("puzzles.txt", sudokus(t)))


@FEATURES.add("solve model.fzn", 2_000, "variables", "native")
def _solve_flatzinc(t: Trial) -> Answer:
    return _unanim(t, "solve", t.file("model.fzn", flatzinc(t.size)))


@FEATURES.add("explain", 25, "variables", "native")
def _explain(t: Trial) -> Answer:
    return _unanim(t, "explain", _chain(t, least=7))


@FEATURES.add("export", 300, "variables")
def _export(t: Trial) -> Answer:
    return _unanim(t, "export", _chain(t))


@FEATURES.add("compare --count", 100, "solutions")
def _compare(t: Trial) -> Answer:
    return _unanim(t, "compare", _numerals(t), "--count", "--backends", "native,constraint")


@FEATURES.add("report", 200, "rows")
def _report(t: Trial) -> Answer:
    rows = [
        Row(
            family="made up",
            model="queens",
            instance=f"n={number // 2}",
            backend=("native", "peer:cpsat")[number % 2],
            status=RunStatus.FEASIBLE,
            total_s=milliseconds / 1000,
            question=Question.SOLVE,
            time_limit=10,
            memory_limit_mb=1000,
            workers=1,
            seed=0,
        )
        for number, milliseconds in enumerate(t.numbers(1, 9_000, t.size))
    ]
    write_rows(t.folder / "results.csv", rows, overwrite=False)
    return _unanim(t, "report", "results.csv")

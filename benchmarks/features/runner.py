"""Chooses features and times them, in this process."""

import gc
import platform
import tempfile
from collections.abc import Iterator, Sequence
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

import unanim as cp
from unanim.benchmarks.answers import judge
from unanim.benchmarks.features.families import (
    building,
    commands,
    constraints,
    files,
    labels,
    solving,
)
from unanim.benchmarks.features.feature import (
    BACKENDS,
    BY_HAND,
    CPMPY,
    GROWTH,
    NO_BACKEND,
    Family,
    Feature,
    Trial,
    WrongResultError,
)
from unanim.benchmarks.plan import Selection, matching
from unanim.harness.results.rows import Question, Row
from unanim.harness.verdict import Answer, RunStatus

FAMILIES = {
    "building": building.FEATURES,
    "labels": labels.FEATURES,
    "globals": constraints.FEATURES,
    "solving": solving.FEATURES,
    "files": files.FEATURES,
    "commands": commands.FEATURES,
}
SOLVERS = (NO_BACKEND, *BACKENDS, CPMPY, BY_HAND)
TIME_LIMIT = 2.0
WARM_UP_SIZE = 10
MOST_REPEATS = 5
ENOUGH_SECONDS = 0.08


def choose(selection: Selection) -> dict[str, Family]:
    if selection.workers or selection.memory_limit_mb or len(selection.seeds) > 1:
        raise cp.ModelError("the features suite takes one seed, and no workers or memory limit")
    families = matching(list(FAMILIES), selection.families, "family")
    names = [feature.name for family in families for feature in FAMILIES[family]]
    wanted = matching(names, selection.instances, "feature")
    chosen = {name: Family(f for f in FAMILIES[name] if f.name in wanted) for name in families}
    return {name: family for name, family in chosen.items() if family}


def solvers(selection: Selection) -> tuple[list[str], list[str]]:
    """The chosen ones that are installed, and the others."""
    installed = {NO_BACKEND, *cp.available_backends()}
    if "cpsat" in installed:
        installed |= {BY_HAND, CPMPY} if find_spec("cpmpy") else {BY_HAND}
    chosen = matching(list(SOLVERS), selection.backends, "back end")
    missing = [name for name in chosen if name not in installed]
    if missing and selection.backends:
        raise cp.BackendError(f"{missing[0]} is not installed")
    return [name for name in chosen if name in installed], missing


def measure(
    family: str, feature: Feature, solvers: Sequence[str], selection: Selection
) -> list[Row]:
    """A row for each solver and size, judged against the others."""
    limit, seed = selection.time_limit or TIME_LIMIT, (selection.seeds or [0])[0]
    rows = [
        Row(
            family=family,
            model=feature.name,
            instance=f"n={size}",
            backend=solver,
            status=answer.status,
            sense=answer.sense,
            objective=answer.objective,
            bound=answer.bound,
            count=answer.count,
            note=answer.note,
            question=Question.COUNT if answer.counting else Question.SOLVE,
            total_s=seconds,
            time_limit=limit,
            memory_limit_mb=0,
            workers=1,
            seed=seed,
            backend_version=metadata.version("cpmpy") if solver == CPMPY else "",
            unanim_version=metadata.version("unanim"),
            python_version=platform.python_version(),
        )
        for solver in feature.solvers
        if solver in solvers
        for size, answer, seconds in _at_each_size(feature, solver, limit, seed)
    ]
    return judge(rows, {})


def _at_each_size(
    feature: Feature, solver: str, limit: float, seed: int
) -> Iterator[tuple[int, Answer, float]]:
    if feature not in commands.FEATURES:
        attempt(feature, min(feature.size, WARM_UP_SIZE), solver, limit, seed)
    # What the imports left behind would otherwise slow down every collection.
    gc.collect()
    gc.freeze()
    try:
        for size in sorted({feature.size, GROWTH * feature.size}):
            answer, seconds = attempt(feature, size, solver, limit, seed)
            times = [seconds]
            while answer.conclusive and len(times) < MOST_REPEATS and sum(times) < ENOUGH_SECONDS:
                times.append(attempt(feature, size, solver, limit, seed)[1])
            yield size, answer, min(times)
            if not answer.conclusive:
                return
    finally:
        gc.unfreeze()


def attempt(
    feature: Feature, size: int, solver: str, limit: float, seed: int
) -> tuple[Answer, float]:
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(size, solver, limit, seed, Path(folder))
        try:
            answer = feature.work(trial) or Answer(RunStatus.FEASIBLE)
        except cp.TimeLimitError:
            answer = Answer(RunStatus.UNKNOWN)
        except cp.UnsupportedError as error:
            answer = Answer(RunStatus.UNSUPPORTED, note=str(error))
        except (cp.UnanimError, WrongResultError) as error:
            answer = Answer(RunStatus.ERROR, note=str(error))
    return answer, trial.seconds

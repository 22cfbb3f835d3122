"""Shrinks a fault, and writes a Python file that shows it."""

import base64
import hashlib
import sys
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cloudpickle

from unanim.backend import Backend
from unanim.errors import ModelError
from unanim.expressions.calls import ConstraintCall, FunctionCall
from unanim.expressions.traversal import bottom_up
from unanim.files import write_whole
from unanim.harness.runs import RunSettings, Solver
from unanim.harness.shrinking.claims import Watched
from unanim.harness.shrinking.shrinker import Shrinker, Specimen
from unanim.harness.shrinking.sketch import Sketch
from unanim.harness.shrinking.trials import Trials
from unanim.harness.solvers import BackendSolver, BruteForce
from unanim.harness.verdict import Fault, Solution
from unanim.model import Model
from unanim.support.text import plural, printable

WIDTH = 92


@dataclass(frozen=True)
class Finding:
    """A fault, and what shrinking made of it."""

    fault: Fault
    model: Model
    """The smallest model found that shows it."""
    reproducer: Path | None = None
    remark: str = ""

    def __str__(self) -> str:
        return "\n  ".join(filter(None, [self.fault.message, self.remark]))

    def as_json(self) -> dict[str, object]:
        return {
            "suspects": self.fault.suspects,
            "dispute": self.fault.dispute,
            "message": self.fault.message,
            "reproducer": self.reproducer and str(self.reproducer),
        }


def investigate(
    fault: Fault,
    model: Model,
    solvers: Sequence[Solver],
    settings: RunSettings,
    folder: str | Path | None,
    solution: Solution | None = None,
) -> Finding:
    """With no folder, nothing is shrunk. Ctrl-C ends the shrinking, and still leaves a file."""
    if folder is None:
        return Finding(fault, model)
    by_name = {solver.name: solver for solver in solvers}
    pair = [by_name[fault.solver]]
    if solution is None and fault.other not in (None, fault.solver):
        pair.append(by_name.get(fault.other or "", BruteForce()))
    if not all(solver.takes_any_model for solver in pair):
        return Finding(fault, model)
    smallest, source = Specimen(model, settings, fault, solution), None
    # Shrinking works on integer domains, so a model with real variables is written whole.
    if not model._problem.table.reals:
        with Trials() as trials:
            shrinker = Shrinker(smallest, pair, trials)
            try:
                shrinker.shrink()
            except KeyboardInterrupt:
                _write(shrinker.smallest, pair, None, Path(folder))
                raise
            smallest = shrinker.smallest
            source = _faithful_source(shrinker)
    try:
        path = _write(smallest, pair, source, Path(folder))
    except ModelError as error:
        return Finding(fault, smallest.model, remark=f"No reproducer: {error}")
    size = plural(len(smallest.model.constraints), "constraint")
    remark = f"At fault: {' or '.join(smallest.fault.suspects)}. {path} shows it in {size}."
    return Finding(fault, smallest.model, path, remark)


def _faithful_source(shrinker: Shrinker) -> str | None:
    """The model as Python statements, if those build a model that shows the fault too."""
    smallest = shrinker.smallest
    definitions = [
        node.application.definition
        for node in bottom_up(Sketch.of(smallest.model, None).roots)
        if isinstance(node, ConstraintCall | FunctionCall)
    ]
    if not all(type(each).__module__.startswith("unanim.") for each in definitions):
        return None
    source = smallest.model.to_python()
    names: dict[str, Any] = {}
    try:
        exec(f"import unanim as cp\n{source}", names)
    except (SyntaxError, NameError, ModelError):
        # It holds something with no written form, such as a Python function.
        return None
    fault = shrinker.fault_in(names["model"], smallest.settings, smallest.solution)
    return source if fault else None


def _write(specimen: Specimen, solvers: Sequence[Solver], source: str | None, folder: Path) -> Path:
    text = _script(specimen, solvers, source)
    # A name made from the content can only ever replace a file by its twin.
    digest = hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:10]
    path = folder / f"unanim_fault_{digest}.py"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ModelError(f"cannot make the folder {folder}: {error.strerror}") from error
    if not path.exists():
        write_whole(path, text, overwrite=False)
    return path


def _script(specimen: Specimen, solvers: Sequence[Solver], source: str | None) -> str:
    fault, settings = specimen.fault, specimen.settings
    pickled: dict[str, object] = {} if source else {"model": specimen.model}
    backends: list[str] = []
    is_watched, kind = isinstance(solvers[0], Watched), type(solvers[0]).__name__
    for solver in solvers if len(solvers) > 1 or is_watched else [*solvers, BruteForce()]:
        if isinstance(solver, BackendSolver) and isinstance(solver.backend, Backend):
            backends.append(f"backend_{len(backends) + 1}")
            pickled[backends[-1]] = solver.backend
        else:
            backends.append(repr(solver.name))
    arguments = [
        f"{name}={getattr(settings, name)}".replace("=inf", "=float('inf')")
        for name in ("count", "time_limit", "memory_limit_mb", "workers", "seed")
        if getattr(settings, name) != getattr(RunSettings, name)
    ]
    if settings.on is not None:
        arguments.append(f"on=[model.variables[id] for id in {list(settings.on)}]")
    if is_watched:
        call = ", ".join(["model", backends[0], "solution", *arguments])
        main = [
            f"solution = {specimen.solution}",
            f"fault = {kind}.replay({call})",
            'print(fault.message if fault else "No fault.")',
            "raise SystemExit(1 if fault else 0)",
        ]
    else:
        call = ", ".join(["model", f"[{', '.join(backends)}]", *arguments, "reproducers=None"])
        main = [
            f"comparison = cp.compare({call})",
            "print(comparison)",
            "raise SystemExit(0 if comparison.agree else 1)",
        ]
    lines = [
        '"""Shows a fault that unanim found, and exits with 1 for as long as it is there."""',
        "",
        *_comment(f"At fault: {' or '.join(fault.suspects)}\n{fault.message}"),
        "",
        *(["import base64", "import pickle", "import sys", ""] if pickled else []),
        "import unanim as cp",
        *([f"from {Watched.__module__} import {kind}"] if is_watched else []),
        "",
        *([source] if source else [*_comment(str(specimen.model)), ""]),
        *(_unpickling(pickled) if pickled else []),
        'if __name__ == "__main__":',
        *(f"    {line}" for line in main),
    ]
    return "\n".join(lines) + "\n"


def _comment(text: str) -> list[str]:
    lines = printable(text).split("\n")
    return [f"# {part}" for line in lines for part in textwrap.wrap(line, WIDTH)]


def _unpickling(objects: dict[str, object]) -> list[str]:
    """Statements that bring back objects with no written form, and find their modules."""
    libraries = (sys.prefix, sys.base_prefix)
    folders = dict.fromkeys(str(Path(entry).resolve()) for entry in sys.path)
    own = [
        folder for folder in folders if Path(folder).is_dir() and not folder.startswith(libraries)
    ]
    lines = [f"sys.path += {own!r}"]
    for name, value in objects.items():
        text = base64.b64encode(cloudpickle.dumps(value)).decode()
        rows = [f'    "{text[start : start + WIDTH]}"' for start in range(0, len(text), WIDTH)]
        lines += [f"{name} = pickle.loads(base64.b64decode(", *rows, "))"]
    return [*lines, ""]

"""Finds what a MODEL argument names: a ready-made problem, a Python or MiniZinc file, or a saved
model of this library or another."""

import inspect
from collections.abc import Mapping
from pathlib import Path

import unanim as cp
from unanim import models
from unanim.benchmarks import plans, programs
from unanim.errors import ModelError
from unanim.models.base.instance import Instance


def model_file(source: str, folder: Path) -> tuple[Path, str]:
    """The path, and the name after it in `FILE.py:NAME`."""
    file, _, name = source.rpartition(":")
    return (folder / file, name) if file.lower().endswith(".py") else (folder / source, "")


def load_instances(
    source: str,
    parameters: Mapping[str, object],
    data: Path | None,
    folder: Path = Path(),
    deadline: float | None = None,
) -> list[Instance]:
    """Parameters may be given as text. A relative path in `source` starts at `folder`."""
    path, name = model_file(source, folder)
    suffix = path.suffix.lower()
    if suffix in (".mzn", ".fzn", ".py", ".json"):
        return [_from_file(path, name, parameters, data, deadline)]
    if suffix or path.parent != folder:
        from unanim.benchmarks.sources.foreign import is_foreign_file
        from unanim.formats.programs import format_of

        if is_foreign_file(path) or format_of(path):
            return [_from_file(path, name, parameters, data, deadline)]
        raise ModelError(
            f"cannot use {source} as a model: give a ready-made problem's name, a .py, .mzn "
            "or .fzn file, a saved .json model, an .mps or .lp file, a CP-SAT .pb or .pb.txt or an "
            "XCSP3 .xml file, and an instance file with --data"
        )
    generated = {plans.PREFIX: plans.find, programs.PREFIX: programs.find}
    find = generated.get("".join(source.lower().partition(":")[:2]), models.find)
    return find(source).instances(parameters, data)


def _from_file(
    path: Path,
    name: str,
    parameters: Mapping[str, object],
    data: Path | None,
    deadline: float | None,
) -> Instance:
    from unanim.benchmarks.prebuilt import Prebuilt
    from unanim.benchmarks.sources.foreign import Foreign, read_foreign_file
    from unanim.benchmarks.sources.minizinc import MiniZincFile
    from unanim.benchmarks.sources.scripts import UserFunction, arguments_for, run_script
    from unanim.formats.programs import format_of

    suffix = path.suffix.lower()
    if suffix in (".mzn", ".fzn"):
        return MiniZincFile(path, data, parameters, deadline=deadline)
    if not path.is_file():
        raise ModelError(f"there is no file {path}")
    if suffix == ".py":
        found = run_script(path, name, as_program=not (name or parameters or data))
    elif format_of(path):
        found = cp.read_program(path)
    else:
        found = cp.load(path) if suffix == ".json" else read_foreign_file(path)
    if inspect.isfunction(found):
        return UserFunction(path, found, arguments_for(path, found, parameters, data))
    if parameters or data:
        raise ModelError(
            f"{path} holds a finished model; only a function that returns a model can take "
            "parameters or a data file"
        )
    return Prebuilt(found) if isinstance(found, cp.Model) else Foreign(found)

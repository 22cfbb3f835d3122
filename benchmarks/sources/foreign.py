"""Models of CP-SAT and CPMpy as instances, and scripts that would solve one themselves."""

import ast
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import unanim as cp
from unanim.benchmarks.prebuilt import presented
from unanim.converting.cpmpy.conversion import is_cpmpy_model
from unanim.errors import ModelError
from unanim.files import read_bytes
from unanim.models.base.instance import Built, Instance

_PROTO_ENDINGS = (".pb", ".bin", ".pbtxt", ".pb.txt", ".txtpb", ".textproto")
_XCSP3_ENDINGS = (".xml", ".xcsp", ".xcsp3", ".xml.lzma", ".xml.xz")
_TEXT_PROTO = re.compile(rb"\bvariables\s*:?\s*\{")


@dataclass(frozen=True)
class Converted(Built):
    original: Any = None


@dataclass(frozen=True)
class Foreign(Instance):
    """Building it is converting it."""

    original: Any

    def build(self) -> Converted:
        convert = cp.from_cpmpy if is_cpmpy_model(self.original) else cp.from_ortools
        model = convert(self.original)
        built = presented(model, *_own_names(model))
        return Converted(model, built.outputs, built.display, original=self.original)

    def __reduce__(self) -> tuple[Any, ...]:
        """OR-Tools' objects do not pickle, but a protobuf message does."""
        if is_cpmpy_model(self.original):
            return Foreign, (self.original,)
        from unanim.converting.cpsat.protos import valid_message

        return Foreign, (valid_message(self.original),)


def _own_names(model: cp.Model) -> list[str]:
    """Without the variables that conversion adds, and CP-SAT's unnamed constants."""
    return [
        key
        for key, variable in model.declared.items()
        if not key.startswith("_successor")
        and not (key.startswith("_v") and variable.lower == variable.upper)
    ]


def is_foreign_model(value: object) -> bool:
    if is_cpmpy_model(value):
        return True
    if not any(name in sys.modules for name in ("ortools.sat.python", "ortools.sat.cp_model_pb2")):
        return False
    from unanim.converting.cpsat.protos import is_cpsat_model

    return is_cpsat_model(value)


def is_foreign_file(path: Path) -> bool:
    """CP-SAT also saves to plain `.txt`, which is more often an instance that wants `--data`."""
    name = path.name.lower()
    if name.endswith(_PROTO_ENDINGS + _XCSP3_ENDINGS):
        return True
    return name.endswith(".txt") and path.is_file() and bool(_TEXT_PROTO.search(read_bytes(path)))


def read_foreign_file(path: Path) -> object:
    if path.name.lower().endswith(_XCSP3_ENDINGS):
        from unanim.converting.cpmpy.xcsp3 import load_xcsp3

        return load_xcsp3(path)
    from unanim.converting.cpsat.protos import read_proto

    return read_proto(path)


class Solving(BaseException):
    """Stops a script as it passes a model to its solver. No `except Exception` catches it."""

    def __init__(self, model: object) -> None:
        self.model = model


def library_of(path: Path) -> str | None:
    """`cpmpy` or `ortools`, if the script imports that and not this library."""
    imported = set()
    try:
        for node in ast.walk(ast.parse(read_bytes(path))):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module or "")
    except (SyntaxError, ValueError, ModelError):
        # Running it will say what is wrong, and where.
        return None
    packages = {name.partition(".")[0] for name in imported}
    if "unanim" in packages:
        return None
    if "cpmpy" in packages:
        return "cpmpy"
    return "ortools" if any(name.startswith("ortools.sat") for name in imported) else None


@contextmanager
def stopping_at_solve(library: str | None) -> Iterator[None]:
    """Meanwhile, the library's solver raises `Solving`."""

    def stop_cpmpy(model: Any, *_: object, assumptions: Any = None, **__: object) -> NoReturn:
        if assumptions is not None:
            model.add(list(assumptions))
        raise Solving(model)

    def cpmpy_solver(name: object = None, model: Any = None, **_: object) -> object:
        """A model takes further constraints and an objective just as a solver does."""
        solver = sys.modules["cpmpy"].Model() if model is None else model.copy()
        solver.solution_hint = lambda *_: None
        return solver

    def stop_cpsat(solver: object, model: object, *_: object, **__: object) -> NoReturn:
        raise Solving(model)

    targets: dict[str, dict[str, Any]] = {
        "cpmpy": {
            "cpmpy.Model.solve": stop_cpmpy,
            "cpmpy.Model.solveAll": stop_cpmpy,
            "cpmpy.SolverLookup.get": cpmpy_solver,
        },
        "ortools": {"ortools.sat.python.cp_model.CpSolver.solve": stop_cpsat},
    }
    with ExitStack() as patches:
        if library is not None:
            from unittest.mock import patch

            for target, stop in targets[library].items():
                patches.enter_context(patch(target, stop))
        yield

"""Has the MiniZinc compiler flatten a model against our library."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from enum import Enum
from pathlib import Path
from subprocess import TimeoutExpired
from typing import Any, NamedTuple

from unanim.errors import BackendError, ModelError
from unanim.expressions.printing import escaped
from unanim.files import read_bytes
from unanim.minizinc.configuration import FILE_NAME, LIBRARY, configuration
from unanim.minizinc.program import Workspace, find_driver

DATA_SUFFIXES = (".dzn", ".json", ".mzn")
_LONGEST_MESSAGE = 2000
_SECONDS_BETWEEN_PAUSES = 0.02
# An output model has one item on each line.
_DECLARATION = re.compile(
    r"^(?!(?:function|predicate|test|annotation|output)\b)[^:\n]*: (\w+|'[^'\n]+')[^=\n]*=? ?(.*);",
    re.MULTILINE,
)
_ESCAPE = re.compile(r"\\u....|\\.|[\ud800-\udfff]")
_READ_ESCAPES = (r"\n", r"\t", r"\"", r"\\")
_WARNING = re.compile(r"^Warning:.*?(?=^\S|\Z)", re.MULTILINE | re.DOTALL)


class Flattened(NamedTuple):
    flatzinc: str
    output_model: str
    """What MiniZinc needs to print a solution as the model asks."""
    shown: dict[str, str]
    """The model's own variables in the output model, each with its definition there, if any."""


def flatten(
    model: Path, data: Sequence[Path], parameters: Mapping[str, object], pause: Callable[[], None]
) -> Flattened:
    for path in data:
        if path.suffix.lower() not in DATA_SUFFIXES:
            raise ModelError(f"cannot use {path} as data: its name must end in .dzn or .json")
    driver = find_driver("reading a MiniZinc model")
    with Workspace() as workspace:
        flat, output = workspace.folder / "model.fzn", workspace.folder / "model.ozn"
        solver = workspace.write(FILE_NAME, configuration(workspace.folder))
        command = [driver.executable, "--solver", solver]
        if driver.parsed_version < (2, 7) and b"enum" in read_bytes(model):
            command.append(LIBRARY / "enum_names.mzn")
        command += [_named(workspace, n, path) for n, path in enumerate([model, *data])]
        if parameters:
            command.append(workspace.write("parameters.json", _as_json(parameters)))
            command.append(workspace.write("parameters.mzn", _mentions(parameters)))
        _run(workspace, [*command, "--compile", "--fzn", flat, "--ozn", output], model, pause)
        output_model = output.read_text("utf-8", "replace")
        shown = dict(_DECLARATION.findall(output_model))
        if any(shown.values()):
            # A variable that the compiler has fixed or encoded looks just like a parameter here.
            with Workspace() as second:
                command.append("--model-interface-only")
                interface = json.loads(_run(second, command, model, pause))
            shown = {name: shown[name] for name in shown if name.strip("'") in interface["output"]}
        return Flattened(flat.read_text("utf-8", "replace"), output_model, shown)


def _named(workspace: Workspace, number: int, path: Path) -> Path:
    """MiniZinc takes a leading dash for a flag, and knows only suffixes in lower case."""
    if path.suffix.islower():
        return path.absolute()
    name = f"{number}-{path.stem}{path.suffix.lower()}"
    if name.endswith(".mzn"):
        # Unlike a copy, this still finds the files that the model includes.
        quoted = json.dumps(str(path.absolute()), ensure_ascii=False)
        return workspace.write(name, f"include {quoted};")
    (workspace.folder / name).write_bytes(read_bytes(path))
    return workspace.folder / name


def _run(workspace: Workspace, command: list[Any], model: Path, pause: Callable[[], None]) -> bytes:
    process = workspace.start(command)
    printed = None
    while printed is None:
        pause()
        with suppress(TimeoutExpired):
            printed, _ = process.communicate(timeout=_SECONDS_BETWEEN_PAUSES)
    if process.returncode < 0:
        raise BackendError(f"MiniZinc was ended by signal {-process.returncode} on {model}")
    if process.returncode:
        cause = _WARNING.sub("", workspace.errors()).replace(f"{workspace.folder}/", "").strip()
        raise ModelError(f"MiniZinc cannot compile {model}:\n{cause[:_LONGEST_MESSAGE]}")
    return printed


def _mentions(parameters: Mapping[str, object]) -> str:
    """MiniZinc ignores an unknown name in JSON, but not in a function, even an unused one."""
    for name in parameters:
        if not isinstance(name, str) or not re.fullmatch(r"_?[A-Za-z]\w*", name, re.ASCII):
            raise ModelError(f"{name!r:.80} cannot be the name of a MiniZinc parameter")
    return f"function string: unanim_given() = {' ++ '.join(f'show({n})' for n in parameters)};"


def _as_json(parameters: Mapping[str, object]) -> str:
    """As JSON, a value cannot be taken for code."""
    try:
        text = json.dumps(dict(parameters), default=_plain, ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise ModelError(f"a parameter has no MiniZinc value: {error}") from None
    for found in _ESCAPE.findall(text):
        if found not in _READ_ESCAPES:
            raise ModelError(
                f"MiniZinc would misread the character {escaped(found)} in a parameter"
            )
    return text


def _plain(value: Any) -> object:
    if isinstance(value, range) and value.step == 1 and value:
        return {"set": [[value[0], value[-1]]]}
    if isinstance(value, set | frozenset | range):
        return {"set": sorted(value)}
    if isinstance(value, Enum):
        return {"e": value.name}
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"the {type(value).__name__} {value!r:.80}")

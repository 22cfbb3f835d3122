"""Has the MiniZinc compiler flatten a model against our library."""

from __future__ import annotations

import json
import os
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import TimeoutExpired
from typing import Any, NamedTuple

from unanim.errors import BackendError, ModelError
from unanim.files import decoded, read_bytes
from unanim.minizinc.configuration import FILE_NAME, LIBRARY, configuration
from unanim.minizinc.data.files import json_object, translate
from unanim.minizinc.data.literals import code_string
from unanim.minizinc.data.types import Type, declared_types
from unanim.minizinc.data.values import Encoder
from unanim.minizinc.program import Workspace, find_driver

DATA_SUFFIXES = (".dzn", ".json", ".mzn")
_LONGEST_MESSAGE = 2000
_SECONDS_BETWEEN_PAUSES = 0.02
# An output model has one item on each line.
_DECLARATION = re.compile(
    r"^(?!(?:function|predicate|test|annotation|output)\b)[^:\n]*: (\w+|'[^'\n]+')[^=\n]*=? ?(.*);",
    re.MULTILINE,
)
_INCLUDE = re.compile(rb'\binclude\s*"([^"\n\0]{1,250})"')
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
    json_files = [path for path in data if path.suffix.lower() == ".json"]
    with Workspace() as workspace:
        compiler = _Compiler(workspace, model, pause)
        compiler.add_sources([model, *(path for path in data if path not in json_files)])
        compiler.add_values(json_files, parameters)
        return compiler.flatten()


class _Compiler:
    """A command line that grows, and the runs of it."""

    def __init__(self, workspace: Workspace, model: Path, pause: Callable[[], None]) -> None:
        self._workspace, self._model, self._pause = workspace, model, pause
        solver = workspace.write(FILE_NAME, configuration(workspace.folder))
        self._driver = find_driver("reading a MiniZinc model")
        self._command = [self._driver.executable, "--solver", solver]

    def add_sources(self, paths: Sequence[Path]) -> None:
        if any(_may_declare_enum(path) for path in paths if path.suffix.lower() == ".mzn"):
            self._command.append(LIBRARY / "enum_names.mzn")
        for number, path in enumerate(paths):
            self._command += self._arguments_for(path.absolute(), number)

    def _arguments_for(self, path: Path, number: int) -> list[str | Path]:
        """MiniZinc knows only suffixes in lower case, and refuses a byte-order mark."""
        content = read_bytes(path)
        if path.suffix.islower() and not content.startswith(BOM_UTF8):
            return [path]
        copy = self._workspace.folder / f"{number}-{path.stem}{path.suffix.lower()}"
        if copy.suffix == ".mzn" and not content.startswith(BOM_UTF8):
            # Unlike a copy, this finds the files that the model includes in the usual order.
            content = f"include {code_string(str(path), 'the name of the model')};".encode()
            copy.write_bytes(content)
            return [copy]
        copy.write_bytes(content.removeprefix(BOM_UTF8))
        return ["-I", path.parent, copy] if _includes_neighbour(path, content) else [copy]

    def add_values(self, files: Sequence[Path], keywords: Mapping[str, object]) -> None:
        encoder = Encoder(self._driver.parsed_version, self._pause)
        data = translate(files, keywords, self._types_given, encoder)
        if data.code:
            self._command.append(self._workspace.write("parameters.mzn", data.code))
        self._command += self._json_files("parameters.json", data.json)
        # A misspelt key would silently leave an optional parameter absent.
        if data.ignored and (unset := self._report("--model-interface-only")["input"]):
            raise ModelError(
                f"{data.ignored[0].place} is not in the model, whose {next(iter(unset))} has no "
                "value; correct the key, or start it with an underscore to have it ignored"
            )

    def _json_files(self, name: str, texts: Mapping[str, str]) -> list[Path]:
        return [self._workspace.write(name, json_object(texts))] if texts else []

    def _types_given(self, enums: Mapping[str, str]) -> dict[str, Type]:
        files = self._json_files("enums.json", enums)
        return declared_types(self._report(*files, "--model-types-only"))

    def flatten(self) -> Flattened:
        flat, output = (self._workspace.folder / f"model.{suffix}" for suffix in ("fzn", "ozn"))
        self._run("--compile", "--fzn", flat, "--ozn", output)
        source = f"what MiniZinc compiled from {self._model} and its data"
        output_model = decoded(output.read_bytes(), source)
        shown = dict(_DECLARATION.findall(output_model))
        if any(shown.values()):
            # A variable that the compiler has fixed or encoded looks just like a parameter here.
            variables = self._report("--model-interface-only")["output"]
            shown = {name: shown[name] for name in shown if name.strip("'") in variables}
        return Flattened(decoded(flat.read_bytes(), source), output_model, shown)

    def _report(self, *arguments: str | Path) -> Any:
        return json.loads(decoded(self._run(*arguments), f"a name in {self._model}"))

    def _run(self, *arguments: str | Path) -> bytes:
        with Workspace() as run:
            process = run.start([*self._command, *arguments])
            printed = None
            while printed is None:
                self._pause()
                with suppress(TimeoutExpired):
                    printed, _ = process.communicate(timeout=_SECONDS_BETWEEN_PAUSES)
            errors = run.errors().replace(f"{self._workspace.folder}/", "")
        if (code := process.returncode) < 0:
            raise BackendError(f"MiniZinc was ended by signal {-code} on {self._model}")
        if code:
            cause = _WARNING.sub("", errors).strip()[:_LONGEST_MESSAGE]
            raise ModelError(f"MiniZinc cannot compile {self._model}:\n{cause}")
        return printed


def _may_declare_enum(path: Path) -> bool:
    content = read_bytes(path)
    return b"enum" in content or _includes_neighbour(path, content)


def _includes_neighbour(path: Path, content: bytes) -> bool:
    return any((path.parent / os.fsdecode(name)).exists() for name in _INCLUDE.findall(content))

"""Has MiniZinc print solutions as the model asks."""

from __future__ import annotations

import os
import re
import subprocess
import threading
import weakref
from collections.abc import Iterable
from typing import Any

from unanim.errors import ModelError
from unanim.files import decoded
from unanim.minizinc.flatzinc.solutions import SEPARATOR
from unanim.minizinc.program import Workspace, find_driver

_CHUNK_BYTES = 1 << 16
_EMPTY_ELEMENT = re.compile(r"^(function string : '\w+@format'\([^:\n]*)\bbot\b", re.MULTILINE)
_ENUM_IN_TYPE = re.compile(
    r"^function string : '?_toString_[^(\n]*\([^:\n]* (?!int:)(\w+|'[^'\n]+'):", re.MULTILINE
)
_OUTPUT_ITEM = re.compile(r"^output\b.*", re.MULTILINE)


class Printer:
    """Starts the program on first use, and keeps it until the printer itself is dropped.

    Starting it takes a thousand times as long as printing a solution.
    """

    def __init__(self, output_model: str) -> None:
        self._output_model = output_model
        self._end = os.urandom(16).hex()
        self._lock = threading.Lock()
        self._running: tuple[Workspace, subprocess.Popen[bytes]] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Printer, (self._output_model,)

    def text(self, solution: str) -> str:
        """The model's output, for a solution in FlatZinc's format."""
        with self._lock:
            workspace, process = self._running = self._running or self._start()
            try:
                return self._exchange(workspace, process, f"{solution}{SEPARATOR}\n".encode())
            except BaseException:
                self._running = None
                workspace.close()
                raise

    def _start(self) -> tuple[Workspace, subprocess.Popen[bytes]]:
        executable = find_driver("printing a MiniZinc model's output").executable
        workspace = Workspace()
        weakref.finalize(self, workspace.close)
        command = [
            executable,
            "--ozn-file",
            workspace.write("model.ozn", mended(self._output_model)),
        ]
        command += ["--non-unique", "--soln-sep", self._end]
        return workspace, workspace.start(command, stdin=subprocess.PIPE)

    def _exchange(self, workspace: Workspace, process: subprocess.Popen[bytes], ask: bytes) -> str:
        assert process.stdin is not None and process.stdout is not None
        end, answer = f"{self._end}\n".encode(), bytearray()
        try:
            while ask:
                ask = ask[process.stdin.write(ask) :]
            while chunk := process.stdout.read(_CHUNK_BYTES):
                answer += chunk
                if answer.endswith(end):
                    return decoded(bytes(answer[: -len(end)]), "the model's output")
        except BrokenPipeError:
            pass
        process.wait()
        raise ModelError(f"MiniZinc cannot print this solution:\n{workspace.errors().strip()}")

    def for_json(self, names: Iterable[str]) -> Printer:
        """A printer of one JSON object, with these variables of the output model."""
        pairs = (f'showJSON("{_escaped(name)}") ++ ":" ++ showJSON({name})' for name in names)
        item = f'output ["{{", join(",", [{", ".join(pairs)}]), "}}"];\n'
        return Printer(item + _OUTPUT_ITEM.sub("", self._output_model))


def mended(output_model: str) -> str:
    """MiniZinc cannot read back all the output models that it writes."""
    # It leaves carriage returns in strings, and names its inner type for an empty literal.
    text = _EMPTY_ELEMENT.sub(r"\1int", output_model).replace("\r", r"\x0d")
    # It nests the quotes of an enum's name in those of its functions' names.
    text = re.sub(r"'(_(?:toString|enum_to_string_\d+)_)'([^'\n]+)''", r"'\1\2'", text)
    # 2.6 calls this to decode an optional variable, but does not define it.
    if "= int_ne(" in text:
        text += "test int_ne(int: a, int: b) = a != b;\n"
    # Later versions leave out an enum that only the types of a function's parameters name.
    for name in dict.fromkeys(_ENUM_IN_TYPE.findall(text)):
        if not re.search(rf"^set of int: {re.escape(name)}[ ;]", text, re.MULTILINE):
            text += f"set of int: {name} = -infinity..infinity;\n"
    return text


def _escaped(name: str) -> str:
    return re.sub(r'["\\]', r"\\\g<0>", name.strip("'"))

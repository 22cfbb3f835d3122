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
from unanim.minizinc.flatzinc.solutions import SEPARATOR
from unanim.minizinc.program import Workspace, decoded, find_driver

_CHUNK_BYTES = 1 << 16
# MiniZinc 2.6 calls this to decode an optional variable, but does not define it.
_INT_NE = "test int_ne(int: a, int: b) = a != b;\n"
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
        text = self._output_model + _INT_NE * ("= int_ne(" in self._output_model)
        command = [executable, "--ozn-file", workspace.write("model.ozn", text)]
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


def _escaped(name: str) -> str:
    return re.sub(r'["\\]', r"\\\g<0>", name.strip("'"))

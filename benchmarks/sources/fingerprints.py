"""Digests of all that a run reads, by which a resumed benchmark knows what has changed."""

import hashlib
import os
import re
import sys
import sysconfig
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from unanim.benchmarks.sources.finding import load_instances, model_file
from unanim.errors import ModelError
from unanim.files import read_bytes
from unanim.harness.runs import RunSettings
from unanim.harness.text import backend_and_options
from unanim.parallel.isolation.process import Lost
from unanim.parallel.isolation.worker import START_SECONDS, Worker
from unanim.support.user_code import defined_in_file, names_a_file

DIGITS = 16
_INCLUDE = re.compile(rb'\binclude\s*"([^"\n]+)"')
_LIBRARY_FOLDERS = {"site-packages", "dist-packages", "__pycache__"}


def instance_fingerprint(
    model: str,
    parameters: Mapping[str, object],
    data: Path | None,
    folder: Path,
    settings: RunSettings,
    free_search: bool,
) -> str:
    """Empty for a generated instance of a ready-made problem, whose name says all about it."""
    path, _ = model_file(model, folder)
    files = {data} if data else set()
    if path.suffix.lower() == ".py":
        load = partial(load_instances, model, parameters, data, folder)
        files |= {path, *_files_read(partial(_load_and_build, load), settings)}
    elif path.suffix:
        files = _with_includes({path, *files}, path.parent)
    return digest(files, sorted(parameters.items()), free_search) if files else ""


def backend_fingerprint(name: str, settings: RunSettings) -> str:
    """Empty unless the back end, or one of its options, is defined in a file."""
    backend, options = backend_and_options(name)
    references = [text for text in (backend, *map(str, options.values())) if names_a_file(text)]
    if not references:
        return ""
    return digest(_files_read(partial(_define, references), settings))


def digest(files: Iterable[Path], *facts: object) -> str:
    """It leaves out the files' folders, so that a suite may be moved."""
    contents = []
    for path in {path.resolve() for path in files if path.is_file()}:
        try:
            with path.open("rb") as stream:
                contents.append((path.name, hashlib.file_digest(stream, "sha256").hexdigest()))
        except OSError as error:
            raise ModelError(f"cannot read {path}: {error.strerror}") from error
    # The letter keeps a spreadsheet from taking it for a number.
    return "h" + hashlib.sha256(ascii((sorted(contents), facts)).encode()).hexdigest()[:DIGITS]


def _with_includes(files: set[Path], model_folder: Path) -> set[Path]:
    found: set[Path] = set()
    waiting = list(files)
    while waiting:
        path = waiting.pop().resolve()
        if path.is_file() and path not in found:
            found.add(path)
            for name in map(os.fsdecode, _INCLUDE.findall(read_bytes(path))):
                waiting += [folder / name for folder in (path.parent, model_folder, Path())]
    return found


def _load_and_build(load: Callable[[], list[Any]]) -> Iterator[None]:
    cases = load()
    yield
    for case in cases:
        case.build()


def _define(references: list[str]) -> Iterator[None]:
    for reference in references:
        defined_in_file(reference, "back end")
        yield


def _files_read(steps: Callable[[], Iterator[None]], settings: RunSettings) -> set[Path]:
    """The files that the user's code opens or imports, as far as it gets within the limits.

    It runs in a fresh process, where nothing is imported or cached yet.
    """
    files: set[Path] = set()
    with Worker[set[Path] | None](settings.memory_limit_mb) as worker, suppress(Lost):
        worker.submit(partial(_watch, steps))
        patience = START_SECONDS
        while (so_far := worker.receive(patience)) is not None:
            files, patience = so_far, settings.patience
    return files


def _watch(steps: Callable[[], Iterator[None]]) -> Iterator[set[Path] | None]:
    """The files read after each step, and then None."""
    opened: set[Path] = set()

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        reads = event == "open" and not arguments[2] & (os.O_WRONLY | os.O_CREAT)
        if (reads or event == "sqlite3.connect") and not isinstance(arguments[0], int):
            opened.add(Path(os.fsdecode(arguments[0])).absolute())

    sys.addaudithook(note)
    # The timed run meets any error again, and reports it.
    with suppress(Exception):
        for _ in steps():
            yield _users_files(opened)
    yield _users_files(opened)
    yield None


def _users_files(opened: set[Path]) -> set[Path]:
    """With the imported modules, but without installed code and the system's own state."""
    files, ours = set(opened), set[Path]()
    for name, module in list(sys.modules.items()):
        if isinstance(file := getattr(module, "__dict__", {}).get("__file__"), str):
            (ours if name.partition(".")[0] == "unanim" else files).add(Path(file).absolute())
    system = (sysconfig.get_path("stdlib"), "/proc", "/sys", "/dev")
    return {
        path
        for path in files - ours
        if path.suffix != ".pyc"
        and _LIBRARY_FOLDERS.isdisjoint(path.parts)
        and not any(map(path.is_relative_to, system))
    }

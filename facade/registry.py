"""Finds back ends by name, through the entry-point group `unanim.backends` or in a file."""

from __future__ import annotations

import os
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from unanim.backend import Backend
from unanim.errors import BackendError, ModelError

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

_AUTO = "auto"
_FIRST = "native"
_AUTO_MODULE = "unanim.backends.portfolio.auto"


@cache
def _entry_points() -> dict[str, EntryPoint]:
    from importlib.metadata import entry_points

    return {point.name: point for point in entry_points(group="unanim.backends")}


@cache
def _backend_class(name: str) -> type[Backend]:
    if name == _AUTO:
        # It is made of other back ends, so it is no entry point, and no comparison's default.
        auto: type[Backend] = import_module(_AUTO_MODULE).AutoBackend
        return auto
    if name not in _entry_points():
        # It may have been installed since the last look.
        _entry_points.cache_clear()
    if name not in _entry_points():
        raise BackendError(
            f"there is no back end {name!r}: choose from {', '.join([_AUTO, *backend_names()])}, "
            "or install the package that provides it"
        )
    try:
        found: type[Backend] = _entry_points()[name].load()
    except ImportError as error:
        raise BackendError(f"the back end {name!r} cannot be loaded: {error}") from error
    return found


def _file_and_class(name: str) -> tuple[Path, str] | None:
    if name.lower().endswith(".py"):
        raise ModelError(f"name the back end's class too, as in FILE.py:NAME, not just {name}")
    file, _, class_name = name.rpartition(":")
    return (Path(file), class_name) if file.lower().endswith(".py") else None


@cache
def _class_in_file(path: Path, name: str, modified: int) -> type[Backend]:
    import runpy

    try:
        names = runpy.run_path(str(path), run_name="__unanim_backend__")
    except Exception as error:
        raise ModelError(f"{path} cannot be run: {type(error).__name__}: {error}") from error
    if name not in names:
        raise ModelError(f"{path} defines no back end {name!r}")
    found = names[name]
    if not (isinstance(found, type) and issubclass(found, Backend)):
        raise ModelError(f"{name} in {path} is no subclass of cp.Backend")
    return found


def backend_names() -> list[str]:
    """The names of the registered back ends, whether or not their solvers are installed."""
    return sorted(_entry_points(), key=lambda name: (name != _FIRST, name))


def is_registered(name: str) -> bool:
    return _file_and_class(name) is not None or name.partition(":")[0] in (_AUTO, *backend_names())


def available_backends() -> list[str]:
    """The names of the back ends whose solvers are installed."""
    return [name for name in backend_names() if _loads(name)]


def _loads(name: str) -> bool:
    try:
        load_backend(name)
    except BackendError:
        return False
    return True


def resolve_name(name: str | None) -> str:
    """The back end that a name, or the default, stands for."""
    if name is None:
        name = os.environ.get("UNANIM_BACKEND") or _AUTO
    if not isinstance(name, str):
        raise ModelError(f"backend must be a name or a Backend instance, not {name!r:.80}")
    return name


def load_backend(name: str | None = None) -> Backend:
    """A new adapter for a name such as `cpsat`, `minizinc:gecode` or `mine.py:MyBackend`."""
    name = resolve_name(name)
    if (place := _file_and_class(name)) is not None:
        path, class_name = place
        if not path.is_file():
            raise ModelError(f"there is no file {path}")
        return _class_in_file(path.resolve(), class_name, path.stat().st_mtime_ns)()
    base, _, variant = name.partition(":")
    return _backend_class(base)(variant)

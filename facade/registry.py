"""Finds back ends by name, through the entry-point group `unanim.backends` or in a file."""

from __future__ import annotations

import os
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from unanim.backend import Backend
from unanim.errors import BackendError, ModelError
from unanim.support.collector import without_collector
from unanim.support.user_code import defined_in_file, names_a_file

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

_AUTO = "auto"
_FIRST = "native"
_AUTO_MODULE = "unanim.backends.portfolio.backends"


@cache
def _entry_points() -> dict[str, EntryPoint]:
    from importlib.metadata import entry_points

    return {point.name: point for point in entry_points(group="unanim.backends")}


@cache
@without_collector(for_imports=True)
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


@cache
def _class_in_file(reference: str, folder: Path, modified: int) -> type[Backend]:
    """The last two arguments only make the cache notice another file, or an edit."""
    found = defined_in_file(reference, "back end")
    if not (isinstance(found, type) and issubclass(found, Backend)):
        raise ModelError(f"{reference} is no subclass of cp.Backend")
    return found


def backend_names() -> list[str]:
    """The names of the registered back ends, whether or not their solvers are installed."""
    return sorted(_entry_points(), key=lambda name: (name != _FIRST, name))


def is_registered(name: str) -> bool:
    return names_a_file(name) or name.partition(":")[0] in (_AUTO, *backend_names())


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
    if names_a_file(name):
        path = Path(name.rpartition(":")[0])
        return _class_in_file(name, Path.cwd(), path.stat().st_mtime_ns if path.is_file() else 0)()
    base, _, variant = name.partition(":")
    return _backend_class(base)(variant)

"""Finds back ends by name, through the entry-point group `unanim.backends`."""

from __future__ import annotations

import os
from functools import cache
from typing import TYPE_CHECKING

from unanim.backend import Backend
from unanim.errors import BackendError, ModelError

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

_AUTO = "auto"
_BEHIND_AUTO = "native"


@cache
def _entry_points() -> dict[str, EntryPoint]:
    from importlib.metadata import entry_points

    return {point.name: point for point in entry_points(group="unanim.backends")}


@cache
def _backend_class(name: str) -> type[Backend]:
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


def backend_names() -> list[str]:
    """The names of the registered back ends, whether or not their solvers are installed."""
    return sorted(_entry_points(), key=lambda name: (name != _BEHIND_AUTO, name))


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
    return _BEHIND_AUTO if name == _AUTO else name


def load_backend(name: str | None = None) -> Backend:
    """A new adapter for a name such as `cpsat` or `minizinc:gecode`."""
    base, _, variant = resolve_name(name).partition(":")
    return _backend_class(base)(variant)

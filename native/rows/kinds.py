"""Makes a row from the name of its kind."""

import importlib
from functools import cache
from typing import Any, Final

from mypy_extensions import mypyc_attr

from unanim.native.rows.base import Row


@mypyc_attr(allow_interpreted_subclasses=True)
class _Undeclared(Row):
    """The base of the classes that are made for kinds that have only a propagator."""

    def __init__(self, **arguments: Any) -> None:
        for name, argument in arguments.items():
            setattr(self, name, argument)


_declared: Final[dict[str, type[Row]]] = {}


def make_row(kind: str, arguments: dict[str, Any]) -> Row:
    declared = _declared.get(kind) or _class_of(kind, tuple(arguments))
    return declared(**arguments)


@cache
def _class_of(kind: str, names: tuple[str, ...]) -> type[Row]:
    """If the kind has no class, each argument takes the role that its name has in other kinds."""
    for module in ("functions", "resources", "values"):
        importlib.import_module(f"unanim.native.rows.{module}")
    known: dict[str, int] = {}
    for declared in _subclasses(Row):
        _declared.setdefault(declared.kind, declared)
        known = declared.roles | known
    if kind in _declared:
        return _declared[kind]
    for name in names:
        if name not in known:
            raise LookupError(
                f"no kind of row has an argument named like {name!r} of {kind}; "
                "give its role in a subclass of unanim.native.rows.base.Row"
            )
    roles = {name: known[name] for name in names}
    return type(kind, (_Undeclared,), {"kind": kind, "roles": roles})


def _subclasses(base: type[Row]) -> list[type[Row]]:
    children = [child for child in base.__subclasses__() if child is not _Undeclared]
    return [each for child in children for each in [child, *_subclasses(child)]]

"""Finds ready-made problems by name, and checks their `key=value` parameters."""

import importlib
import inspect
import pkgutil
import typing
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from types import ModuleType, NoneType
from typing import Annotated, Literal, NamedTuple

from unanim import ModelError
from unanim.models.base.instance import Instance

PACKAGE = "unanim.models"

Source = Callable[..., Instance | list[Instance]]


class Parameter(NamedTuple):
    """One `key=value` setting of a problem."""

    name: str
    default: object
    help: str
    kind: type[int] | type[str]
    choices: tuple[str, ...] = ()

    def parse(self, value: object) -> int | str:
        """The value, which may be given as text, in this parameter's type."""
        if self.kind is int:
            if isinstance(value, str | Integral) and not isinstance(value, bool):
                try:
                    return int(value)
                except ValueError:
                    pass
            raise ModelError(f"{self.name} must be a whole number, not {value!r}")
        if self.choices and value not in self.choices:
            raise ModelError(f"{self.name} must be one of {', '.join(self.choices)}, not {value!r}")
        if not isinstance(value, str):
            raise ModelError(f"{self.name} must be text, not {value!r}")
        return value


@dataclass(frozen=True)
class Problem:
    """A ready-made problem, as the command line and benchmark suites use it."""

    name: str
    summary: str
    make: Source
    read: Source | None
    """None if the problem takes no data file."""

    def parameters(self, *, with_file: bool = False) -> list[Parameter]:
        """The settings that apply without a data file, or with one."""
        return _parameters(self._source(with_file))

    def instances(
        self, settings: Mapping[str, object] | None = None, data: str | Path | None = None
    ) -> list[Instance]:
        """The named instances that these settings and this file give; never an empty list."""
        values = self._parse(settings or {}, with_file=data is not None)
        if data is None:
            found = self.make(**values)
        else:
            found = self._source(with_file=True)(data, **values)
        label = instance_name(values, data)
        cases = found if isinstance(found, list) else [found]
        for place, case in enumerate(cases, 1):
            # They are new, and `replace` would take longer than reading a list of sudokus.
            object.__setattr__(case, "name", f"{label} #{place}" if len(cases) > 1 else label)
        return cases

    def _source(self, with_file: bool) -> Source:
        if not with_file:
            return self.make
        if self.read is None:
            raise ModelError(f"{self.name} takes no data file")
        return self.read

    def _parse(self, settings: Mapping[str, object], with_file: bool) -> dict[str, int | str]:
        known = {parameter.name: parameter for parameter in self.parameters(with_file=with_file)}
        for key in settings:
            if key not in known:
                case = " with a data file" if with_file else ""
                offer = ", ".join(known) or "none"
                raise ModelError(f"{self.name} has no parameter {key!r}{case}; it takes {offer}")
        return {key: known[key].parse(value) for key, value in settings.items()}


def instance_name(parameters: Mapping[str, object], data: str | Path | None) -> str:
    labels = [f"{key}={parameters[key]}" for key in sorted(parameters)]
    return " ".join([Path(data).name, *labels] if data else labels).strip() or "default"


def names() -> list[str]:
    """The names of all ready-made problems. Imports none of them."""
    modules = pkgutil.iter_modules(importlib.import_module(PACKAGE).__path__)
    return sorted(module.name.replace("_", "-") for module in modules if not module.ispkg)


def find(name: str) -> Problem:
    """The ready-made problem of this name."""
    wanted = name.lower().replace("_", "-")
    if wanted not in names():
        raise ModelError(f"no ready-made problem is named {name!r}; there are {', '.join(names())}")
    return problem_of(wanted, importlib.import_module(f"{PACKAGE}.{wanted.replace('-', '_')}"))


def problem_of(name: str, module: ModuleType) -> Problem:
    summary = (module.__doc__ or "").partition("\n")[0]
    return Problem(name, summary, module.make, getattr(module, "read", None))


def _parameters(source: Source) -> list[Parameter]:
    """Reads the arguments written as `name: Annotated[type, "help"] = default`."""
    parameters = []
    for argument in inspect.signature(source).parameters.values():
        if typing.get_origin(argument.annotation) is not Annotated:
            continue
        kind, help_text = typing.get_args(argument.annotation)
        members = typing.get_args(kind)
        if typing.get_origin(kind) is Literal:
            parameters.append(Parameter(argument.name, argument.default, help_text, str, members))
        else:
            (required,) = set(members or [kind]) - {NoneType}
            parameters.append(Parameter(argument.name, argument.default, help_text, required))
    return parameters

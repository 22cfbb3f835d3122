"""Reads a suite: a TOML file of families of instances, back ends, limits and seeds."""

import difflib
import itertools
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from unanim.benchmarks.sources.perturbed import PERTURBATIONS
from unanim.errors import ModelError
from unanim.files import read_text
from unanim.harness.runs import RunSettings

SHIPPED = Path(__file__).with_name("suites")
DEFAULTS: dict[str, Any] = {
    "backends": ["native", "cpsat"],
    "time_limit": 60,
    "memory_limit_mb": RunSettings.memory_limit_mb,
    "workers": 1,
    "seeds": [0],
    "count": False,
    "free_search": False,
    "perturbations": [],
    "overrides": {},
}
"""What a suite may set for all its families, and each family for itself."""
FAMILY_KEYS = ("name", "model", "files", "exclude", "parameters", "answers")
LIMIT_KEYS = ("time_limit", "memory_limit_mb", "workers")
FOLDER_KEYS = ("problems", "part", "sample")
MAX_COMBINATIONS = 100_000
_KIND_NAMES = {str: "text", int: "a whole number", bool: "true or false", dict: "a table"}


@dataclass(frozen=True)
class Folders:
    """Which instances to take from a folder of MiniZinc problems."""

    patterns: list[str]
    part: int
    parts: int
    """The problems are dealt out in turn to so many parts, which count from 1."""
    sample: int | None


@dataclass(frozen=True)
class Family:
    name: str
    model: str
    folders: Folders | None
    """In place of a model and its files."""
    free_search: bool
    perturbations: list[str]
    files: list[str]
    exclude: list[str]
    parameters: list[dict[str, object]]
    """One entry per instance, or per reading of each file."""
    answers: dict[str, int]
    """Known counts or optima, by instance name."""
    backends: list[str]
    settings: list[RunSettings]
    """One per seed."""
    overrides: dict[str, dict[str, Any]]
    """The limits that some back ends have in place of those."""


@dataclass(frozen=True)
class Suite:
    path: Path
    families: list[Family]

    @property
    def shipped(self) -> bool:
        return self.path.parent == SHIPPED


def read_suite(name: str) -> Suite:
    """`name` is that of a shipped suite, or the path of a file."""
    shipped = {path.stem: path for path in sorted(SHIPPED.glob("*.toml"))}
    path = shipped.get(name.lower(), Path(name))
    if not path.exists():
        raise ModelError(f"{name!r} is neither a file nor one of the suites {', '.join(shipped)}")
    text = read_text(path)
    place = str(path)
    try:
        table = _checked(tomllib.loads(text), [*DEFAULTS, "family"])
        entries = _listed(table, "family", dict)
        if not entries:
            raise ModelError("there is no [[family]] table")
        families: dict[str, Family] = {}
        for number, entry in enumerate(entries, 1):
            place = f"{path}, family {number}"
            own = _checked(entry, [*FAMILY_KEYS, *FOLDER_KEYS, *DEFAULTS])
            family = _family(DEFAULTS | table | own)
            listed = {*family.backends, *_listed(DEFAULTS | table, "backends", str)}
            if strangers := sorted(family.overrides.keys() - listed):
                raise ModelError(f"overrides names {strangers[0]!r}, which is not among `backends`")
            if families.setdefault(family.name, family) is not family:
                raise ModelError(f"{family.name!r} is taken; give this family a name of its own")
    except (ModelError, tomllib.TOMLDecodeError) as error:
        raise ModelError(f"{place}: {error}") from error
    return Suite(path, list(families.values()))


def _family(table: Mapping[str, Any]) -> Family:
    folders = _folders(table)
    if folders is None and "model" not in table:
        raise ModelError("it names no model")
    model = _typed("model", table.get("model", "minizinc"), str)
    answers = _typed("answers", table.get("answers", {}), dict)
    backends = list(dict.fromkeys(_listed(table, "backends", str)))
    limits = {key: table[key] for key in LIMIT_KEYS}
    count = _typed("count", table["count"], bool)
    seeds = dict.fromkeys(_listed(table, "seeds", int))
    if not backends or not seeds:
        raise ModelError("it needs at least one back end and one seed")
    grids = _listed(table, "parameters", dict) or [{}]
    return Family(
        name=_typed("name", table.get("name", model), str).strip(),
        model=model,
        folders=folders,
        free_search=_typed("free_search", table["free_search"], bool),
        perturbations=_perturbations(table),
        files=_listed(table, "files", str),
        exclude=_listed(table, "exclude", str),
        parameters=[point for grid in grids for point in _points(grid)],
        answers={name: _typed(f"the answer to {name}", answers[name], int) for name in answers},
        backends=backends,
        settings=[RunSettings(count, seed=seed, **limits) for seed in seeds],
        overrides=_overrides(table),
    )


def _overrides(table: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    overrides = {}
    for backend, limits in _typed("overrides", table["overrides"], dict).items():
        overrides[backend] = _checked(
            _typed(f"the override of {backend}", limits, dict), LIMIT_KEYS
        )
        RunSettings(**overrides[backend])
    return overrides


def _perturbations(table: Mapping[str, Any]) -> list[str]:
    names = list(dict.fromkeys(_listed(table, "perturbations", str)))
    for name in names:
        if name not in PERTURBATIONS:
            raise ModelError(f"{name!r} is no perturbation; there are {', '.join(PERTURBATIONS)}")
    return names


def _folders(table: Mapping[str, Any]) -> Folders | None:
    if not table.keys() & set(FOLDER_KEYS):
        return None
    if "problems" not in table or table.keys() & {"model", "files", "parameters"}:
        raise ModelError("give either `problems`, perhaps with `part` and `sample`, or a model")
    part = _listed(table, "part", int) or [1, 1]
    if len(part) != 2 or not 1 <= part[0] <= part[1]:
        raise ModelError(f"part must be like [1, 2], for the first of two parts, not {part}")
    sample = table.get("sample")
    if sample is not None and _typed("sample", sample, int) < 1:
        raise ModelError(f"sample must be at least 1, not {sample}")
    return Folders(_listed(table, "problems", str), part[0], part[1], sample)


def _points(grid: Mapping[str, Any]) -> list[dict[str, object]]:
    """Every combination of the values that are given as lists."""
    axes = [values if isinstance(values, list) else [values] for values in grid.values()]
    points = list(itertools.islice(itertools.product(*axes), MAX_COMBINATIONS + 1))
    if not 0 < len(points) <= MAX_COMBINATIONS:
        raise ModelError(f"parameters must have from 1 to {MAX_COMBINATIONS:,} combinations")
    return [dict(zip(grid, point, strict=True)) for point in points]


def _checked(table: Mapping[str, Any], known: Collection[str]) -> dict[str, Any]:
    """The table, with keys such as `Time-Limit` in their usual spelling."""
    checked: dict[str, Any] = {}
    for key, value in table.items():
        name = key.lower().replace("-", "_")
        if name not in known:
            offer = difflib.get_close_matches(name, known, n=1) or known
            raise ModelError(f"{key!r} is not a setting; did you mean {' or '.join(offer)}?")
        if name in checked:
            raise ModelError(f"{name} is set twice")
        checked[name] = value
    return checked


def _listed(table: Mapping[str, Any], key: str, kind: type) -> list[Any]:
    """A single value stands for a list of one."""
    values = table.get(key, [])
    return [_typed(key, value, kind) for value in (values if type(values) is list else [values])]


def _typed(name: str, value: Any, kind: type) -> Any:
    if type(value) is not kind:
        raise ModelError(f"{name} must be {_KIND_NAMES[kind]}, not {value!r}")
    return value

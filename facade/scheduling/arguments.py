"""Checks what a task is told about its modes, resources and stock."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, TypeVar

from unanim.errors import ModelError
from unanim.expressions.base import Expr
from unanim.scheduling.checks import amount, entries, label
from unanim.scheduling.resources import Resource
from unanim.scheduling.stock import Stock
from unanim.scheduling.tasks import CheckedMode, Mode
from unanim.support.timeline import Timeline

Named = TypeVar("Named", Resource, Stock)


def checked_modes(
    owner: str,
    duration: object,
    modes: Any,
    on: object,
    resources: Mapping[Hashable, Resource],
    timeline: Timeline,
) -> dict[Hashable, CheckedMode]:
    def length(value: object, what: str) -> int | Expr:
        return amount(timeline.length(value, what), what)

    common = amounts_of(on, owner, resources, "resource")
    if (duration is None) == (modes is None):
        raise ModelError(f"{owner} needs either a duration or `modes`, and not both")
    if modes is None:
        return {None: CheckedMode(length(duration, f"the duration of {owner}"), common)}
    choices = entries(modes)
    if choices is None:
        raise ModelError(
            f"the modes of {owner} must be a dict or a Series, as in `{{saw: 4, laser: 2}}`"
        )
    ways: dict[Hashable, CheckedMode] = {}
    for key, value in choices:
        mode = value if isinstance(value, Mode) else Mode(value, {key: 1})
        name = key.name if isinstance(key, Resource) else label(key, f"a mode of {owner}")
        if name in ways:
            raise ModelError(f"{owner} has the mode {name!r} twice")
        demands = amounts_of(mode.on, owner, resources, "resource", common)
        what = f"the duration of {owner} in mode {name!r}"
        ways[name] = CheckedMode(length(mode.duration, what), demands)
    if not ways:
        raise ModelError(f"{owner} has no modes, so it cannot be done")
    return ways


def amounts_of(
    given: Any,
    owner: str,
    known: Mapping[Hashable, Named],
    noun: str,
    common: dict[Named, int | Expr] | None = None,
) -> dict[Named, int | Expr]:
    """From one resource or stock, a list of them, or a dict of their amounts; zeros are dropped."""
    pairs = entries(given)
    if pairs is None:
        is_one = isinstance(given, str) or not isinstance(given, Iterable)
        is_one = is_one or (isinstance(given, tuple) and given in known)
        pairs = [(each, 1) for each in ([given] if is_one else given)]
    amounts = dict(common or {})
    for key, value in pairs:
        found = find(key, owner, known, noun)
        if found in amounts:
            raise ModelError(f"{owner} takes {noun} {found.name!r} twice")
        demand = amount(value, f"the demand of {owner} for {found.name!r}")
        if not isinstance(demand, int) or demand > 0:
            amounts[found] = demand
    return amounts


def find(key: object, owner: str, known: Mapping[Hashable, Named], noun: str) -> Named:
    if isinstance(key, (Resource, Stock)):
        if known.get(key.name) is not key:
            is_same_sort = type(key).__name__.lower() == noun
            problem = "of another schedule" if is_same_sort else f"as a {noun}"
            raise ModelError(f"{owner} takes {type(key).__name__.lower()} {key.name!r} {problem}")
        return known[key.name]
    name = label(key, f"a {noun} of {owner}")
    if name not in known:
        names = ", ".join(map(repr, list(known)[:20])) or "none yet"
        raise ModelError(f"{owner} takes {name!r}, which is no {noun}; there are {names}")
    return known[name]

"""The annotations of the solve item: search strategies, restarts, warm starts and levels."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from unanim.errors import ModelError
from unanim.minizinc.flatzinc.items import Annotation, Term

# An order that `Model.branch` lacks maps to the nearest one that it has.
_VARIABLE_ORDERS = {
    "first_fail": "first_fail",
    "most_constrained": "first_fail",
    "anti_first_fail": "anti_first_fail",
    "max_regret": "first_fail",
    "smallest": "smallest",
    "largest": "largest",
    "dom_w_deg": "dom_w_deg",
    "occurrence": "dom_w_deg",
    "impact": "dom_w_deg",
}
_VALUE_ORDERS = {
    "indomain_max": "max",
    "indomain_reverse_split": "max",
    "outdomain_min": "max",
    "indomain_median": "median",
    "indomain_middle": "median",
    "indomain_random": "random",
    "indomain_split_random": "random",
    "outdomain_random": "random",
    "indomain_split": "split",
    "indomain_interval": "split",
}


class Phase(NamedTuple):
    terms: list[Term]
    variable_order: str
    value_order: str


def _unpacked(annotations: list[Any]) -> Iterator[Annotation]:
    for annotation in annotations:
        if isinstance(annotation, list):
            yield from _unpacked(annotation)
        elif not isinstance(annotation, Annotation):
            continue
        elif annotation.name in ("seq_search", "warm_start_array"):
            yield from _unpacked(annotation.arguments)
        else:
            yield annotation


def _are_terms(items: list[Any]) -> bool:
    return all(isinstance(item, Term) for item in items)


def phases(annotations: list[Any]) -> Iterator[Phase]:
    for name, arguments in _unpacked(annotations):
        if name not in ("int_search", "bool_search"):
            continue
        match arguments:
            case [list(terms), Annotation(order), Annotation(choice), *_] if _are_terms(terms):
                yield Phase(
                    terms,
                    _VARIABLE_ORDERS.get(order, "input_order"),
                    _VALUE_ORDERS.get(choice, "min"),
                )
            case _:
                raise ModelError(f"{name} takes variables, a variable order and a value order")


def suggested_phases(annotations: list[Any]) -> Iterator[Phase]:
    for name, arguments in _unpacked(annotations):
        if name == "unanim_suggested":
            yield from phases(arguments)


def stated_levels(annotations: list[Any], objective: Term | None) -> list[tuple[Term, int]]:
    """What the objective of an exported model stands for, each with its divisor.

    There are none if the file has since been given another objective.
    """
    for name, arguments in _unpacked(annotations):
        match name, arguments:
            case "unanim_levels", [Term() as weighed, list(terms), list(divisors)] if (
                _are_terms(terms + divisors)
                and len(terms) == len(divisors)
                and all(getattr(each, "number", 0) for each in divisors)
            ):
                if weighed is objective:
                    return list(zip(terms, (each.number for each in divisors), strict=True))
            case "unanim_levels", _:
                raise ModelError("unanim_levels takes the objective, its levels and their divisors")
    return []


def restart_sequence(annotations: list[Any]) -> tuple[str, int, float] | None:
    """Its kind, the failures of the first run, and the growth of a geometric one."""
    for name, arguments in _unpacked(annotations):
        kind = name.removeprefix("restart_")
        match kind, arguments:
            case "none", []:
                return kind, 1, 1.0
            case "constant" | "linear" | "luby", [Term(number=int(scale))] if scale > 0:
                return kind, scale, 1.0
            case "geometric", [float(base), Term(number=int(scale))] if scale > 0 and base >= 1:
                return kind, scale, base
    return None


def warm_starts(annotations: list[Any]) -> Iterator[tuple[Term, int]]:
    for name, arguments in _unpacked(annotations):
        if name != "warm_start":
            continue
        match arguments:
            case [list(terms), list(values)] if _are_terms(terms + values):
                for term, value in zip(terms, values, strict=False):
                    if not value.name:
                        yield term, value.lower
            case _:
                raise ModelError("warm_start takes variables and their values")

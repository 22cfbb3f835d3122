"""The types that a model declares, as `minizinc --model-types-only` reports them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple


class Type(NamedTuple):
    base: str
    """`int`, `float`, `bool`, `string`, `tuple`, `record`, or `member` of an enum."""
    is_optional: bool = False
    is_set: bool = False
    dimensions: tuple[str, ...] = ()
    """For each dimension of an array, `int` or the name of an enum."""
    fields: Mapping[int | str, Type] = {}


def declared_types(report: Mapping[str, Any]) -> dict[str, Type]:
    return {name: _type(each) for name, each in report["var_types"]["vars"].items()}


def _type(description: Mapping[str, Any]) -> Type:
    fields = description.get("field_types", {})
    pairs = fields.items() if isinstance(fields, dict) else enumerate(fields)
    return Type(
        "member" if "enum_type" in description else description["type"],
        description.get("optional", False),
        description.get("set", False),
        tuple(description.get("dims", ())),
        {key: _type(field) for key, field in pairs},
    )

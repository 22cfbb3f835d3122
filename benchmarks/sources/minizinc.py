"""A MiniZinc or FlatZinc file, with its data, as an instance."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from unanim.harness.text import literal
from unanim.models.base.instance import Built, Instance


@dataclass(frozen=True)
class MiniZincFile(Instance):
    path: Path
    data: Path | None
    parameters: Mapping[str, object]
    free_search: bool = False
    deadline: float | None = None

    def build(self) -> Built:
        from unanim.minizinc.model import read_before

        values = {key: _minizinc_value(value) for key, value in self.parameters.items()}
        model = read_before(self.deadline, self.path, [self.data] if self.data else [], values)
        if self.free_search:
            model.free_search()
        return Built(
            model, model.outputs, lambda result: model.output(result).rstrip(), model.output_values
        )


def _minizinc_value(value: object) -> object:
    """Text is read as a range, as JSON or as a Python literal, if it is one of those."""
    if not isinstance(value, str):
        return value
    if ends := re.fullmatch(r"\s*(-?\d{1,30})\s*\.\.\s*(-?\d{1,30})\s*", value):
        return range(int(ends[1]), int(ends[2]) + 1)
    if value.strip() == "{}":
        return set()
    try:
        return json.loads(value)
    except (ValueError, RecursionError):
        return literal(value)

"""One row per run: the schema that comparisons and benchmarks share."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from enum import StrEnum
from types import NoneType
from typing import TYPE_CHECKING, Any, get_args

from unanim.harness.results.improvements import Improvement, Improvements, as_text
from unanim.harness.verdict import Answer, RunStatus, Sense

if TYPE_CHECKING:
    import pandas

FORMAT = 2
NEW_COLUMNS = ("fingerprint", "backend_fingerprint", "improvements")
"""Those that format 1 lacks."""


class Question(StrEnum):
    SOLVE = "solve"
    COUNT = "count"


@dataclass(frozen=True, kw_only=True)
class Row:
    """Its fields are the columns, in order."""

    family: str = ""
    model: str
    instance: str
    backend: str
    status: RunStatus
    objective: int | float | None = None
    bound: int | float | None = None
    count: int | None = None
    build_s: float | None = None
    translate_s: float | None = None
    solve_s: float | None = None
    total_s: float
    peak_mb: float | None = None
    agrees: bool | None = None
    note: str = ""
    question: Question
    sense: Sense | None = None
    time_limit: float
    memory_limit_mb: float
    workers: int
    seed: int
    backend_version: str = ""
    unanim_version: str = ""
    python_version: str = ""
    host: str = ""
    fingerprint: str = ""
    backend_fingerprint: str = ""
    improvements: Improvements = ()
    # Last, so that a row cut short by a crash is known by the lack of it.
    format: int = FORMAT

    @property
    def answer(self) -> Answer:
        counting = self.question is Question.COUNT
        claims = (self.sense, self.objective, self.bound, self.count)
        return Answer(
            self.status,
            *claims,
            counting=counting,
            note=self.note,
            approximate=float in map(type, claims),
        )


COLUMNS: dict[str, Any] = {
    field.name: next(kind for kind in get_args(field.type) or [field.type] if kind is not NoneType)
    for field in fields(Row)
}
"""The type of each column's values."""
OPTIONAL = frozenset(field.name for field in fields(Row) if NoneType in get_args(field.type))


def to_frame(rows: Iterable[Row]) -> "pandas.DataFrame":
    """Integers stay exact beside missing values."""
    import pandas

    rows = list(rows)
    dtypes = {int: "Int64", float: "float64", bool: "boolean"}
    columns = {}
    for name, kind in COLUMNS.items():
        values = [getattr(row, name) for row in rows]
        if kind is Improvement:
            columns[name] = pandas.Series(list(map(as_text, values)), dtype="str")
        elif kind not in dtypes:
            columns[name] = pandas.Series([str(value or "") for value in values], dtype="str")
        else:
            too_wide = kind is int and any(abs(value or 0) >= 2**63 for value in values)
            dtype = "float64" if float in map(type, values) else dtypes[kind]
            columns[name] = pandas.Series(values, dtype="object" if too_wide else dtype)
    return pandas.DataFrame(columns)

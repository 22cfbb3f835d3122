"""Writes rows to CSV files, and reads them back."""

import csv
import io
import math
import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from decimal import Decimal
from enum import StrEnum
from pathlib import Path
from typing import Any

from unanim.errors import ModelError
from unanim.files import write_whole
from unanim.harness.results.improvements import Improvement, as_text, from_text
from unanim.harness.results.rows import COLUMNS, FORMAT, NEW_COLUMNS, OPTIONAL, Row
from unanim.harness.results.sheet import Record, guard, read_sheet, unguard

KEY_COLUMNS = ("backend", "status", "format")
NAMING_COLUMNS = list(COLUMNS).index("backend") + 1
TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
EMPTY = {"", "na", "n/a", "nan", "null", "<na>"}


@dataclass(frozen=True)
class Remark:
    """A row that is no result, as it lacks a status or format: the user's own, or one cut short."""

    place: str
    cells: list[str]
    """In the order of `COLUMNS`, and then of the user's columns."""
    rows_above: int
    may_be_torn: bool


@dataclass(frozen=True)
class Results:
    """The contents of a results file, with all that the user has added to it."""

    rows: list[Row]
    remarks: list[Remark] = field(default_factory=list)
    titles: list[list[str]] = field(default_factory=list)
    added_columns: list[str] = field(default_factory=list)
    added_cells: dict[int, list[str]] = field(default_factory=dict)
    """By the row's position in `rows`."""

    def without_torn_row(self, expected: Iterable[Row]) -> "Results":
        """Less an unfinished last line that begins as one of these rows would."""
        if not (self.remarks and self.remarks[-1].may_be_torn):
            return self
        start = ",".join(self.remarks[-1].cells[:NAMING_COLUMNS]).rstrip(",")
        if start and any(",".join(_cells(row)).startswith(start) for row in expected):
            return replace(self, remarks=self.remarks[:-1])
        return self


def write_rows(path: str | Path, rows: Iterable[Row], *, overwrite: bool) -> None:
    write_results(path, Results(list(rows)), overwrite=overwrite)


def write_results(path: str | Path, results: Results, *, overwrite: bool) -> None:
    blank = [""] * len(results.added_columns)
    body = [
        _cells(row) + results.added_cells.get(position, blank)
        for position, row in enumerate(results.rows)
    ]
    for remark in reversed(results.remarks):
        body.insert(remark.rows_above, remark.cells)
    table = [*results.titles, [*COLUMNS, *results.added_columns], *body]
    write_whole(path, _lines(table), overwrite=overwrite)


def append_row(path: Path, row: Row) -> None:
    """Add to a file made by `write_results`."""
    line = _lines([_cells(row)]).encode("utf-8", "backslashreplace")
    try:
        with path.open("a+b") as stream:
            stream.seek(max(stream.tell() - 1, 0))
            # An editor may have saved the file meanwhile, with no last line end.
            stream.write(line if stream.read() in b"\r\n" else b"\r\n" + line)
            stream.flush()
            os.fsync(stream.fileno())
    except OSError as error:
        raise ModelError(f"cannot write {path}: {error.strerror}") from error


def read_results(path: str | Path) -> Results:
    # A later format may have other columns, so its number is checked before they are.
    sheet = read_sheet(path, KEY_COLUMNS, may_be_cut=True)
    runs = replace(sheet, records=list(filter(_is_result, sheet.records)))
    mark = runs.decimal_mark(name for name, kind in COLUMNS.items() if kind is float)
    is_format_1 = {_format(record, mark) for record in runs.records} <= {1}
    for name in COLUMNS:
        count = sheet.columns.count(name)
        if count > 1 or not (count or (is_format_1 and name in NEW_COLUMNS)):
            raise ModelError(f"{path}: its header must have exactly one column named {name}")

    added = [place for place, name in enumerate(sheet.columns) if name not in COLUMNS]
    results = Results([], [], sheet.titles, [sheet.header[place] for place in added])
    for record in sheet.records:
        own = [record.values[place] if place < len(record.values) else "" for place in added]
        if _is_result(record):
            values = {name: _value(record, name, mark) for name in COLUMNS if name != "format"}
            results.added_cells[len(results.rows)] = own
            results.rows.append(Row(**values))
        else:
            cells = [record.cells.get(name, "") for name in COLUMNS] + own
            remark = Remark(record.place, cells, len(results.rows), record.unterminated)
            results.remarks.append(remark)
    return results


def _is_result(record: Record) -> bool:
    """A row of totals has the sum of the formats, but no status."""
    return all(record.cells.get(name, "").strip() for name in ("status", "format"))


def _format(record: Record, decimal_mark: str | None) -> int:
    version = record.integer("format", decimal_mark)
    if not 1 <= version <= FORMAT:
        raise ModelError(
            f"{record.place}: the results are in format {version}, and this version of "
            f"unanim reads formats up to {FORMAT}"
        )
    if not record.cells.get("backend", "").strip():
        raise record.error("backend", "filled in")
    return version


def _lines(table: Iterable[list[str]]) -> str:
    stream = io.StringIO()
    csv.writer(stream).writerows(table)
    return stream.getvalue()


def _cells(row: Row) -> list[str]:
    return [_cell(getattr(row, name), kind) for name, kind in COLUMNS.items()]


def _cell(value: Any, kind: type) -> str:
    if value is None:
        return ""
    if kind is Improvement:
        return as_text(value)
    if kind is float:
        # Three decimals could be taken for thousands, in a locale with a decimal comma.
        return f"{value:.6f}"
    if isinstance(value, float):
        # An exponent is the mark of a figure that a spreadsheet has rounded.
        return f"{Decimal(str(value)):f}"
    return guard(value.strip()) if kind is str else str(value)


def _value(record: Record, name: str, decimal_mark: str | None) -> Any:
    kind = COLUMNS[name]
    text = record.cells.get(name, "").strip()
    if kind is str:
        return unguard(text)
    if kind is Improvement:
        if (points := from_text("" if text.lower() in EMPTY else text)) is None:
            raise record.error(name, "a list such as 0.25s=17 1.5s=12")
        return points
    if text.lower() in EMPTY:
        if name in OPTIONAL:
            return None
        raise record.error(name, "filled in")
    if name in ("objective", "bound") and (figure := record.number(name, decimal_mark)) != int(
        figure
    ):
        return float(figure)
    if kind is int:
        return record.integer(name, decimal_mark)
    if name in ("time_limit", "memory_limit_mb") and text.lower() == "inf":
        return math.inf
    if kind is float:
        if (number := float(record.number(name, decimal_mark))) < 0:
            raise record.error(name, "at least 0")
        return number
    choices = {choice.value: choice for choice in kind} if issubclass(kind, StrEnum) else TRUTH
    if text.lower() not in choices:
        raise record.error(name, "one of " + ", ".join(choices))
    return choices[text.lower()]

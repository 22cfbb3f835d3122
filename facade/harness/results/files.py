"""Writes rows to CSV files, and reads them back."""

import csv
import io
import os
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from pathlib import Path
from typing import Any

from unanim.errors import ModelError
from unanim.files import write_whole
from unanim.harness.results.rows import COLUMNS, FORMAT, OPTIONAL, Row
from unanim.harness.results.sheet import Record, guard, read_sheet, unguard

KEY_COLUMNS = ("backend", "status", "format")
TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
EMPTY = {"", "na", "n/a", "nan", "null", "<na>"}


@dataclass(frozen=True)
class Results:
    """The contents of a results file."""

    rows: list[Row]
    torn: str | None
    """The place of a last row that was cut short, and is left out."""
    extra_columns: list[str]


def write_rows(path: str | Path, rows: Iterable[Row], *, overwrite: bool) -> None:
    write_whole(path, _lines([list(COLUMNS), *map(_cells, rows)]), overwrite=overwrite)


def append_row(path: Path, row: Row) -> None:
    """Add to a file made by `write_rows`."""
    try:
        with path.open("ab") as stream:
            stream.write(_lines([_cells(row)]).encode("utf-8", "backslashreplace"))
            stream.flush()
            os.fsync(stream.fileno())
    except OSError as error:
        raise ModelError(f"cannot write {path}: {error.strerror}") from error


def read_results(path: str | Path) -> Results:
    # A later format may have other columns, so its number is checked before they are.
    sheet = read_sheet(path, KEY_COLUMNS)
    records, torn = sheet.records, None
    if records and records[-1].unterminated and not records[-1].cells.get("format"):
        records, torn = records[:-1], records[-1].place
    mark = sheet.decimal_mark(name for name, kind in COLUMNS.items() if kind is float)
    for record in records:
        for name in KEY_COLUMNS:
            if not record.cells.get(name, "").strip():
                raise ModelError(f"{record.place}: the row is incomplete; it has no {name}")
        if (version := record.integer("format", mark)) != FORMAT:
            raise ModelError(
                f"{record.place}: the results are in format {version}, and this version of "
                f"unanim reads format {FORMAT}"
            )
    for name in COLUMNS:
        if sheet.columns.count(name) != 1:
            raise ModelError(f"{path}: its header must have exactly one column named {name}")
    rows = [Row(**{name: _value(record, name, mark) for name in COLUMNS}) for record in records]
    extra = {name for record in records for name, cell in record.cells.items() if cell.strip()}
    return Results(rows, torn, sorted(extra.difference(COLUMNS)))


def _lines(table: Iterable[list[str]]) -> str:
    stream = io.StringIO()
    csv.writer(stream).writerows(table)
    return stream.getvalue()


def _cells(row: Row) -> list[str]:
    return [_cell(getattr(row, name), kind) for name, kind in COLUMNS.items()]


def _cell(value: Any, kind: type) -> str:
    if value is None:
        return ""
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
    if kind is float:
        if (number := float(record.number(name, decimal_mark))) < 0:
            raise record.error(name, "at least 0")
        return number
    choices = {choice.value: choice for choice in kind} if issubclass(kind, StrEnum) else TRUTH
    if text.lower() not in choices:
        raise record.error(name, "one of " + ", ".join(choices))
    return choices[text.lower()]

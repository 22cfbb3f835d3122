"""Reads a CSV table as a program wrote it, or as a spreadsheet saved it again."""

import codecs
import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from unanim.errors import ModelError
from unanim.files import read_bytes

SEPARATORS = ",;\t|"
MAX_TITLE_ROWS = 20
MAX_DIGITS = 4000
_GUARDED = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")
_DOUBTFUL = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


def guard(text: str) -> str:
    """The text as a cell that no spreadsheet takes for a formula."""
    return "'" + text if _GUARDED.match(text) else text


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _GUARDED.match(cell) else cell


@dataclass(frozen=True)
class Record:
    """One row's cells by column name. Those missing from a short row are absent."""

    place: str
    cells: dict[str, str]
    values: list[str]
    """The cells in order, also those under a repeated name or none."""
    unterminated: bool
    """Whether the file ends inside this row or straight after it, with no line end."""

    def error(self, column: str, expected: str) -> ModelError:
        found = self.cells.get(column, "")
        return ModelError(f"{self.place}: {column} must be {expected}, not {found[:40]!r}")

    def number(self, column: str, decimal_mark: str | None) -> Decimal:
        """`decimal_mark` is None if the file does not show which it uses."""
        text = self.cells[column].strip().replace("\N{MINUS SIGN}", "-")
        if decimal_mark is None and _DOUBTFUL.fullmatch(text):
            raise self.error(column, "free of thousands separators, and of doubtful decimals")
        mark = decimal_mark or "."
        group = "[,'\u2019\\s]" if mark == "." else "[.'\u2019\\s]"
        whole = rf"\d*|[1-9]\d{{0,2}}(?:{group}\d{{3}})+"
        match = re.fullmatch(rf"([+-]?)({whole})(?:[{mark}](\d*))?([eE][+-]?\d{{1,2}})?", text)
        if not match or not (match[2] or match[3]) or len(text) > MAX_DIGITS:
            raise self.error(column, "a number")
        digits = re.sub(r"\D", "", match[2])
        return Decimal(f"{match[1]}{digits or 0}.{match[3] or ''}{match[4] or ''}")

    def integer(self, column: str, decimal_mark: str | None) -> int:
        number = self.number(column, decimal_mark)
        if number != number.to_integral_value():
            raise self.error(column, "a whole number")
        if int(number.as_tuple().exponent) > 0:
            raise self.error(column, "written out in full, as a spreadsheet may have rounded it")
        return int(number)


@dataclass(frozen=True)
class Sheet:
    columns: list[str]
    """In lower case, with underscores between words."""
    records: list[Record]
    header: list[str]
    """The columns as they are spelled."""
    titles: list[list[str]]
    """The rows above the header."""

    def decimal_mark(self, columns: Iterable[str]) -> str | None:
        """The mark shown by the first number in these columns that can be read only one way."""
        for name in columns:
            for record in self.records:
                text = record.cells.get(name, "").strip()
                match = re.search(r"([.,])\d*(?:[eE][+-]?\d+)?$", text)
                if match and not _DOUBTFUL.fullmatch(text):
                    repeated = text.count(match[1]) > 1
                    return {".": ",", ",": "."}[match[1]] if repeated else match[1]
        return None


def read_sheet(path: str | Path, required: Collection[str], may_be_cut: bool = False) -> Sheet:
    """The table under the first row that names all the required columns.

    A file that `may_be_cut` short by a crash may end in the middle of a character.
    """
    try:
        text = codecs.getincrementaldecoder("utf-8-sig")().decode(read_bytes(path), not may_be_cut)
    except UnicodeDecodeError as error:
        raise ModelError(f"{path} is not UTF-8 text; save it as CSV UTF-8") from error
    missing = set(required)
    for separator in SEPARATORS:
        rows = _rows(path, text, separator)
        titles: list[list[str]] = []
        for _, (line, cells) in zip(range(MAX_TITLE_ROWS), rows, strict=False):
            columns = [re.sub(r"[\s-]+", "_", cell.strip().lower()) for cell in cells]
            missing = min(missing, set(required).difference(columns), key=len)
            if missing:
                # Excel's `sep=;` is no title, and would be false in a copy with commas.
                titles += [] if cells[0].lower() == "sep=" else [cells]
                continue
            if repeated := [name for name in required if columns.count(name) > 1]:
                raise ModelError(f"{path}, line {line}: the column {repeated[0]} appears twice")
            body = [(line, row) for line, row in rows if row != cells]
            ended = text.endswith(("\n", "\r"))
            return Sheet(columns, list(_records(path, columns, body, ended)), cells, titles)
    raise ModelError(f"{path}: its header lacks the columns {', '.join(sorted(missing))}")


def _rows(path: str | Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield reader.line_num, cells
    except csv.Error as error:
        raise ModelError(f"{path}, line {reader.line_num}: {error}") from error


def _records(
    path: str | Path, columns: list[str], body: list[tuple[int, list[str]]], ended: bool
) -> Iterator[Record]:
    for line, cells in body:
        place = f"{path}, line {line}"
        if any(cell.strip() for cell in cells[len(columns) :]):
            raise ModelError(f"{place}: {len(cells)} cells under a header of {len(columns)}")
        named = dict(zip(columns, cells, strict=False))
        yield Record(place, named, cells, unterminated=not ended and line == body[-1][0])

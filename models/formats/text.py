"""The tokeniser of all readers: lines, words and numbers that know their place in the file."""

import re
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from unanim import ModelError
from unanim.models.base.checks import MAX_VALUE, Integers

MAX_FILE_BYTES = 256 * 2**20
LINES_AT_ONCE = 4_096
PLAIN_DIGITS = 18

_NOT_TEXT = "this is not UTF-8 text; unpack it or save it as UTF-8"
_COMMENT = re.compile(r"#.*|^```\w*$", re.MULTILINE)
"""Or the fence around a block that was copied from Markdown."""
_FAILED_CELL = re.compile(r"^[^#\n]*(#(?:N/A|NAME\?|(?:DIV/0|NULL|NUM|REF|VALUE)!))", re.MULTILINE)
"""What a spreadsheet saves for a formula that failed. As a comment, it would hide its line."""
_WORD = re.compile(r'[^\s,;"]')
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}\.000")
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d{1,3})?")


def is_number(word: str) -> bool:
    return word.isdecimal() or _NUMBER.fullmatch(word) is not None


def quoted(text: str) -> str:
    """A piece of the input, short and escaped, for a message."""
    return repr(text if len(text) <= 40 else text[:40] + "...")


def _plain(words: list[str]) -> list[int] | None:
    """Their values, if all are short strings of digits, as nearly all are."""
    is_plain = "".join(words).isdecimal() and max(map(len, words)) <= PLAIN_DIGITS
    return list(map(int, words)) if is_plain else None


@dataclass(slots=True)
class Line:
    """One line, without its `#` comment."""

    source: str
    number: int
    text: str

    @property
    def words(self) -> list[str]:
        """They are not kept, since they would take ten times the memory of the file."""
        return self.text.replace(",", " ").replace(";", " ").replace('"', " ").split()

    @property
    def is_numeric(self) -> bool:
        return all(map(is_number, self.words))

    def error(self, cause: str) -> ModelError:
        return ModelError(f"{self.source}, line {self.number}: {cause}")

    def expect(self, count: int, what: str) -> list[str]:
        """The words, of which there must be `count`."""
        words = self.words
        if len(words) != count:
            raise self.error(f"expected {count:,} values ({what}), found {len(words):,}")
        return words

    def integer(self, word: str, what: str, low: int = 0, high: int = MAX_VALUE) -> int:
        """A whole number in `low..high`, also if written as `7.0` or `1e3`."""
        if word.isdecimal() and len(word) <= PLAIN_DIGITS and low <= (plain := int(word)) <= high:
            return plain
        value = self._decimal(word, what)
        if _THOUSANDS.fullmatch(word):
            raise self.error(f"{quoted(word)} may mean {word[:-4]} or {word[:-4]}000; write which")
        if not low <= value <= high:
            raise self.error(f"{what} must be from {low:,} to {high:,}, not {quoted(word)}")
        if value != int(value):
            raise self.error(f"{what} must be a whole number, not {quoted(word)}")
        return int(value)

    def integers(self, words: list[str], what: str, low: int, high: int) -> list[int]:
        values = _plain(words)
        if values is not None and low <= min(values) and max(values) <= high:
            return values
        return [self.integer(word, what, low, high) for word in words]

    def real(self, word: str, what: str, largest: int) -> float:
        value = self._decimal(word, what)
        if not -largest <= value <= largest:
            raise self.error(f"{what} must be within ±{largest:,}, not {quoted(word)}")
        return float(value)

    def _decimal(self, word: str, what: str) -> Decimal:
        if not is_number(word):
            raise self.error(f"expected {what}, found {quoted(word)}")
        return Decimal(word)


class Text:
    """A file's lines. Words are separated by white space, commas or semicolons."""

    def __init__(self, source: str, content: str) -> None:
        def line_at(place: int) -> Line:
            return Line(source, content.count("\n", 0, place) + 1, "")

        if "\0" in content:
            raise line_at(content.index("\0")).error(_NOT_TEXT)
        if "#" in content and (failed := _FAILED_CELL.search(content)):
            raise line_at(failed.start()).error(
                f"{failed[1]} is a spreadsheet's error, not a value"
            )
        texts = enumerate(_COMMENT.sub("", content).split("\n"), 1)
        self.all_lines = [Line(source, number, text) for number, text in texts if text]
        """Those with nothing but separators too."""
        self.lines = [line for line in self.all_lines if _WORD.search(line.text)]
        if not self.lines:
            raise Line(source, 1, "").error("there is no data")

    @classmethod
    def read(cls, path: str | Path) -> "Text":
        try:
            if Path(path).stat().st_size > MAX_FILE_BYTES:
                raise ModelError(f"{path}: larger than the limit of {MAX_FILE_BYTES >> 20} MB")
            return cls(str(path), Path(path).read_text(encoding="utf-8-sig"))
        except UnicodeDecodeError as error:
            line = Line(str(path), len(error.object[: error.start + 1].splitlines()), "")
            raise line.error(_NOT_TEXT) from error
        except OSError as error:
            raise ModelError(f"cannot read {path}: {error.strerror}") from error

    def ended(self, missing: str) -> ModelError:
        """The error for a file that stops too soon."""
        return self.lines[-1].error(f"the file ends without {missing}")

    def after_title(self) -> list[Line]:
        """The lines from the first that holds only numbers."""
        lines = list(dropwhile(lambda line: not line.is_numeric, self.lines))
        if not lines:
            raise self.ended("any line of numbers")
        return lines


def counted(header: Line, lines: Sequence[Line], count: int, what: str) -> Sequence[Line]:
    """The lines after `header`, of which there must be `count`."""
    if len(lines) != count:
        place = lines[count] if len(lines) > count else [header, *lines][-1]
        raise place.error(f"expected {count:,} {what}, found {len(lines):,}")
    return lines


class Column(NamedTuple):
    what: str
    low: int = 0
    high: int = MAX_VALUE


def table(
    lines: Sequence[Line], layout: str, columns: Sequence[Column], labels: int = 0
) -> Integers:
    """A row for each line, which has so many `labels` and then a number for each column."""
    width = labels + len(columns)
    _, low, high = zip(*columns, strict=True)
    parts = [np.empty((0, len(columns)), np.int64)]
    for first in range(0, len(lines), LINES_AT_ONCE):
        some = lines[first : first + LINES_AT_ONCE]
        plain = _plain([word for line in some for word in line.expect(width, layout)[labels:]])
        part = np.array(plain or [], np.int64).reshape(-1, len(columns))
        if plain is None or (part < low).any() or (part > high).any():
            part = np.array([_row(line, columns) for line in some], np.int64)
        parts.append(part)
    return np.concatenate(parts)


def _row(line: Line, columns: Sequence[Column]) -> list[int]:
    words = line.words[-len(columns) :]
    return [line.integer(word, *column) for word, column in zip(words, columns, strict=True)]


class Numbers:
    """The numbers on some lines, wrapped at any width."""

    def __init__(self, header: Line, lines: Iterable[Line]) -> None:
        self.line = header
        self._lines = iter(lines)
        self._words: list[str] = []
        self._taken = 0

    def take(self, count: int, what: str, low: int = 0, high: int = MAX_VALUE) -> Integers:
        values = array("q")
        while len(values) < count:
            if not (words := self._next(count - len(values))):
                raise self.line.error(
                    f"the data ends too soon: expected {what} {count:,} times, "
                    f"found {len(values):,}"
                )
            values.fromlist(self.line.integers(words, what, low, high))
        return np.asarray(values, np.int64)

    def one(self, what: str, low: int = 0, high: int = MAX_VALUE) -> int:
        if not (words := self._next(1)):
            raise self.line.error(f"the data ends without {what}")
        return self.line.integer(words[0], what, low, high)

    def finish(self) -> None:
        if words := self._next(1):
            raise self.line.error(f"more data than the header promises, from {quoted(words[0])} on")

    def _next(self, most: int) -> list[str]:
        """Up to so many words, all from one line; none at the end."""
        while self._taken >= len(self._words):
            if (line := next(self._lines, None)) is None:
                return []
            self.line, self._words, self._taken = line, line.words, 0
        self._taken += most
        return self._words[self._taken - most : self._taken]

"""The tokeniser of all readers: lines, words and numbers that know their place in the file."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import dropwhile
from pathlib import Path

import numpy as np

from unanim import ModelError
from unanim.models.base.checks import MAX_VALUE, Integers

MAX_FILE_BYTES = 256 * 2**20

_WORD = re.compile(r'[^\s,;"]+')
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d{1,3})?")


def is_number(word: str) -> bool:
    return _NUMBER.fullmatch(word) is not None


def quoted(text: str) -> str:
    """A piece of the input, short and escaped, for a message."""
    return repr(text if len(text) <= 40 else text[:40] + "...")


@dataclass(frozen=True)
class Line:
    """One line, without its `#` comment."""

    source: str
    number: int
    text: str

    @cached_property
    def words(self) -> list[str]:
        return _WORD.findall(self.text)

    @property
    def is_numeric(self) -> bool:
        return all(map(is_number, self.words))

    def error(self, cause: str) -> ModelError:
        return ModelError(f"{self.source}, line {self.number}: {cause}")

    def expect(self, count: int, what: str) -> list[str]:
        """The words, of which there must be `count`."""
        if len(self.words) != count:
            raise self.error(f"expected {count:,} values ({what}), found {len(self.words):,}")
        return self.words

    def integer(self, word: str, what: str, low: int = 0, high: int = MAX_VALUE) -> int:
        """A whole number in `low..high`, also if written as `7.0` or `1e3`."""
        value = int(word) if word.isdecimal() and len(word) < 20 else self._decimal(word, what)
        if not low <= value <= high:
            raise self.error(f"{what} must be from {low:,} to {high:,}, not {quoted(word)}")
        if value != int(value):
            raise self.error(f"{what} must be a whole number, not {quoted(word)}")
        return int(value)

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
        self.all_lines = [
            Line(source, number, text.partition("#")[0])
            for number, text in enumerate(content.split("\n"), 1)
        ]
        if "\0" in content:
            raise self.all_lines[0].error("this is not UTF-8 text; unpack it or save it as UTF-8")
        self.lines = [line for line in self.all_lines if _WORD.search(line.text)]
        if not self.lines:
            raise self.all_lines[0].error("there is no data")

    @classmethod
    def read(cls, path: str | Path) -> "Text":
        try:
            if Path(path).stat().st_size > MAX_FILE_BYTES:
                raise ModelError(f"{path}: larger than the limit of {MAX_FILE_BYTES >> 20} MB")
            # Only comments hold other than ASCII; in data, a replaced byte is refused by line.
            return cls(str(path), Path(path).read_text(encoding="utf-8-sig", errors="replace"))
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


class Numbers:
    """The numbers on some lines, wrapped at any width."""

    def __init__(self, header: Line, lines: Iterable[Line]) -> None:
        self.line = header
        self._words = self._each_word(lines)

    def take(self, count: int, what: str, low: int = 0, high: int = MAX_VALUE) -> Integers:
        values = [
            self.line.integer(word, what, low, high)
            for _, word in zip(range(count), self._words, strict=False)
        ]
        if len(values) < count:
            raise self.line.error(
                f"the data ends too soon: expected {what} {count:,} times, found {len(values):,}"
            )
        return np.array(values, dtype=np.int64)

    def one(self, what: str, low: int = 0, high: int = MAX_VALUE) -> int:
        return self.line.integer(self.word(what), what, low, high)

    def word(self, what: str) -> str:
        for word in self._words:
            return word
        raise self.line.error(f"the data ends without {what}")

    def finish(self) -> None:
        for word in self._words:
            raise self.line.error(f"more data than the header promises, from {quoted(word)} on")

    def _each_word(self, lines: Iterable[Line]) -> Iterator[str]:
        for line in lines:
            self.line = line
            # Not `line.words`, which would keep every word of a large matrix in memory.
            yield from _WORD.findall(line.text)

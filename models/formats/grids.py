"""Sudoku puzzles, one to a line or drawn as grids."""

import re
from copy import copy
from itertools import pairwise, takewhile
from math import isqrt

import numpy as np

from unanim.models.base.checks import Integers
from unanim.models.formats.text import Line, Text, quoted

MAX_BOX = 10

_BLANKS = frozenset(["", ".", "..", "0", "00", "-1", "_", "-", "*", "?", "X", "·"])
_CELL = re.compile(r"-1|\.\.|\d{1,2}|100|\S")
_WORD = re.compile(r"""[^\s,;"'|!/\[\](){}\u2500-\u257f]+""")
_RULE = re.compile(r"(?!.*\w).*([-=*~] ?[-=*~]|[+`\u2500\u2501\u2550])")
_PLAIN_ROW = re.compile(r"[0-9.]{9,}")
_PLAIN_PUZZLE = re.compile(r"[0-9.]{81}")
_LISTED_PUZZLE = re.compile(r"""(?<![^\s,;:"'])[0-9.]{81}(?![^\s,;:"'])""")
_SIZES = re.compile(r"\s*(\d{1,8}|\d{1,3}[ \t]+\d{1,3}) *")
_ASSIGNMENT = re.compile(r"""^\W*\w+["']?\s*[=:]\s*(?=[\[{])""")
_EXPONENT_FORM = re.compile(r"\d(\.\d0*)?E\+0[01]\b")
_OTHER_LAYOUTS = {3: "row, column and value", 9**3: "the candidates of each cell"}
_LETTER_ROW = re.compile(r"[0-9A-PX._*?-]*")
_LETTER_ROW_WIDTHS = (16, 25, 16**2, 25**2)

Row = tuple[Line, list[str]]


def parse(text: Text, box: int | None = None) -> Integers:
    """The puzzles as an array of grids, with 0 for a blank."""
    header, *body = text.lines
    if not (body and _is_header(header, body[0])):
        return _grids(text, box)
    rest = copy(text)
    rest.lines, rest.all_lines = body, text.all_lines[text.all_lines.index(body[0]) :]
    grids = _grids(rest, box)
    count, side, _ = grids.shape
    if not {count, side, isqrt(side)}.issuperset(map(int, header.words)):
        raise header.error(
            f"{quoted(header.text)} is neither the number of puzzles, {count:,}, nor their size"
        )
    return grids


def _is_header(line: Line, following: Line) -> bool:
    """Whether it alone comes before the puzzles, to give their number or size."""
    if not _SIZES.fullmatch(line.text) or _is_small_number(following):
        return False
    return len(_cells(line)) < len(_cells(following))


def _grids(text: Text, box: int | None) -> Integers:
    if box in (None, 3) and (puzzles := _listed(text.lines)):
        # This is how long lists come, and it takes a tenth of the time.
        digits = "".join(puzzles).replace(".", "0").encode()
        return (np.frombuffer(digits, np.uint8) - ord("0")).astype(np.int64).reshape(-1, 9, 9)
    # SadMan's files go on with the state of a game.
    lines = list(takewhile(lambda line: line.text.strip().lower() != "[state]", text.all_lines))
    if len(text.lines) > 2 and all(_is_small_number(line) for line in text.lines[:2]):
        # Lloyd and Amos's files start with the box size and a line of no meaning.
        header = text.lines[0]
        box = box or header.integer(header.words[0], "the box size", 2, MAX_BOX)
        lines = lines[lines.index(text.lines[1]) + 1 :]
    rows = _rows(lines)
    if not rows:
        raise text.ended("a puzzle")
    values = _values(rows)
    side = box * box if box else _side(rows, values)
    width = len(rows[0][1])
    if width not in (side, side * side):
        raise rows[0][0].error(f"expected a row of {side} cells or all {side**2}, found {width}")
    if values.max() > side:
        row, column = np.argwhere(values > side)[0]
        line, cells = rows[row]
        raise line.error(f"{quoted(cells[column])} is no value of a {side} x {side} puzzle")
    if width == side:
        kept = _without_gaps(rows, side)
        rows, values = [rows[place] for place in kept], values[kept]
    if width == side and len(rows) % side:
        raise rows[-1][0].error(f"found {len(rows)} rows, but each puzzle has {side}")
    return values.reshape(-1, side, side)


def _listed(lines: list[Line]) -> list[str]:
    """The puzzles, if each line but a heading holds one."""
    body = lines[1:] if _is_title(lines[0], _cells(lines[0])) else lines
    puzzles = list(takewhile(bool, map(_puzzle_on, body)))
    return puzzles if len(puzzles) == len(body) else []


def _puzzle_on(line: Line) -> str:
    """Its 81 cells in one word, if any. Beside them may stand a name, a rating or the solution."""
    if _PLAIN_PUZZLE.fullmatch(line.text):
        return line.text
    words: list[str] = _LISTED_PUZZLE.findall(line.text)
    unsolved = [word for word in words if "." in word or "0" in word]
    if len(unsolved) > 1:
        raise line.error(f"found {len(unsolved)} puzzles; give each a line of its own")
    if unsolved and any(len(set(word[:9])) < 9 for word in words if word not in unsolved):
        raise line.error("the grid beside the puzzle is no solution; jigsaw regions are not read")
    return "".join(unsolved)


def _without_gaps(rows: list[Row], side: int) -> list[int]:
    """The places of the rows, less the empty ones that a spreadsheet saves around whole grids.

    If any empty row lies within a grid, or a grid's worth come together, all are rows of blanks.
    """
    filled = [place for place, (_, cells) in enumerate(rows) if any(cells)]
    gaps = [after - before - 1 for before, after in pairwise([-1, *filled, len(rows)])]
    are_between = all(gap < side and not (gap and above % side) for above, gap in enumerate(gaps))
    return filled if are_between and not len(filled) % side else list(range(len(rows)))


def _has_stray_text(fields: list[str]) -> bool:
    """Whether these are a row's fields, of which just one is no cell."""
    strays = [field for field in fields if field and not _CELL.fullmatch(field)]
    return _is_square(len(fields)) and len(strays) == 1 and sum(map(str.isdecimal, fields)) > 1


def _is_small_number(line: Line) -> bool:
    return re.fullmatch(r"\s*\d{1,2} *", line.text) is not None


def _is_square(count: int) -> bool:
    return count >= 4 and isqrt(count) ** 2 == count


def _cells(line: Line) -> list[str]:
    if _PLAIN_ROW.fullmatch(line.text):
        return list(line.text)
    if puzzle := _puzzle_on(line):
        return list(puzzle)
    text = _ASSIGNMENT.sub("", line.text.upper())
    text = _EXPONENT_FORM.sub(lambda number: str(round(float(number[0]))), text)
    framed = re.fullmatch(r"\s*\|(.*)\|\s*", text)
    parts = framed[1].split("|") if framed else re.split("[,;\t]", text)
    # A data frame with gaps is saved with its numbers as decimals.
    fields = [part.strip(' "').removesuffix(".0") for part in parts]
    if not fields[-1] and _is_square(len(fields) - 1):
        fields.pop()
    if all(not field or _CELL.fullmatch(field) for field in fields) and (
        _is_square(len(fields)) or ",," in text or ";;" in text
    ):
        return fields
    if _has_stray_text(fields):
        return fields
    words = _WORD.findall(text)
    if len(words) >= 4 and all(map(_CELL.fullmatch, words)):
        return words
    return list("".join(words))


def _is_title(line: Line, cells: list[str]) -> bool:
    """Whether the line is prose. A row with a typing slip is not, so that it gets an error."""
    if _PLAIN_ROW.fullmatch(line.text) or _has_stray_text(cells):
        return False
    joined = "".join(cells)
    if len(cells) in _LETTER_ROW_WIDTHS and _LETTER_ROW.fullmatch(joined):
        return False
    has_word = re.search(r"[^\W\d_Xx]{3}", _ASSIGNMENT.sub("", line.text)) is not None
    return has_word and len(re.findall(r"[\d.]", joined)) < 16


def _rows(lines: list[Line]) -> list[Row]:
    """The lines that hold cells, all of one width; titles and rules are left out."""
    candidates = [
        (line, cells) for line in lines if (cells := _cells(line)) and not _is_title(line, cells)
    ]
    marked = [cells for _, cells in candidates if any(map(str.isalnum, cells))]
    symbols = {".", "_"}.union(*marked)
    width = len(marked[0]) if marked else None

    rows: list[Row] = []
    for line, cells in candidates:
        # Dashes or empty fields make a blank row only where they also mark other blanks.
        could_be_row = len(cells) == width and symbols.issuperset(cells)
        if could_be_row or (any(cells) and not _RULE.match(line.text)):
            rows.append((line, cells))
    rows = _without_labels(rows)
    for line, cells in rows:
        if len(cells) != len(rows[0][1]):
            first, expected = rows[0][0].number, len(rows[0][1])
            raise line.error(f"found {len(cells)} cells, but line {first} has {expected}")
    return rows


def _without_labels(rows: list[Row]) -> list[Row]:
    """A single grid may have its columns numbered or lettered, and then its rows too."""
    if len(rows) < 2 or len(rows[0][1]) != len(rows) - 1 or not _are_labels(rows[0][1]):
        return rows
    if not _are_labels([cells[0] for _, cells in rows[1:]]):
        return rows[1:]
    # A last empty field was taken for a separator at the end of the line.
    return [
        (line, cells[1:] + [""] * (len(cells) < len(rows) and line.text[-1] in ",;\t"))
        for line, cells in rows[1:]
    ]


def _are_labels(cells: list[str]) -> bool:
    places = range(len(cells))
    letters = [chr(ord("A") + place) for place in places]
    numbers = [[str(first + place) for place in places] for first in (0, 1)]
    return _is_square(len(cells)) and cells in (letters, *numbers)


def _values(rows: list[Row]) -> Integers:
    symbols = set[str]().union(*(cells for _, cells in rows))
    blanks = symbols & _BLANKS
    letters = {symbol for symbol in symbols if len(symbol) == 1 and "A" <= symbol <= "P"}
    meaning = {symbol: int(symbol) for symbol in symbols - blanks if symbol.isdecimal()}
    first_letter = 10 if meaning else 1
    meaning |= {letter: ord(letter) - ord("A") + first_letter for letter in letters}
    meaning |= dict.fromkeys(blanks, 0)
    if letters and "0" in blanks and len(blanks) > 1:
        # Beside another mark for blanks, 0 is the first of the hexadecimal digits.
        meaning = {symbol: value and value + 1 for symbol, value in meaning.items()} | {"0": 1}
    if len(blanks) > 1:
        # Else a row that is a cell short, but ends in a separator, would pass as whole.
        meaning.pop("", None)

    if symbols - meaning.keys():
        line, cell = next((line, c) for line, cells in rows for c in cells if c not in meaning)
        raise line.error(f"{quoted(cell)} is no value or blank" if cell else "a cell is missing")
    return np.array([[meaning[cell] for cell in cells] for _, cells in rows], dtype=np.int64)


def _side(rows: list[Row], values: Integers) -> int:
    line, width = rows[0][0], len(rows[0][1])
    root = isqrt(width)
    if width in _OTHER_LAYOUTS:
        raise line.error(f"this seems to list {_OTHER_LAYOUTS[width]}; give the puzzle as a grid")
    if not _is_square(width) or (root if _is_square(root) else width) > MAX_BOX**2:
        raise line.error(
            f"found {width:,} cells, which is neither a row (4, 9, 16, ...) "
            f"nor a whole puzzle (16, 81, 256, ...) with boxes of up to {MAX_BOX}"
        )
    if width != 16:
        return root if _is_square(root) else width
    # Sixteen cells are a whole small puzzle, or one row of a large one.
    if values.max() > root:
        return width
    if len(rows) % width == 0:
        raise line.error("this may be 4 x 4 puzzles or 16 x 16 grids; give box=2 or box=4")
    return root

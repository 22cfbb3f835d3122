import re

import numpy as np
import pandas as pd
import pytest

from unanim import ModelError
from unanim.models import sudoku
from unanim.models.formats import grids
from unanim.models.formats.text import Text

# The fifth row is blank, and so looks like a rule when blanks are dashes.
LINE = "53..7....6..195....98....6.8...6...3.........7...2...6.6....28....419..5....8..79"
ROWS = [LINE[start : start + 9] for start in range(0, 81, 9)]
GRID = [[0 if cell == "." else int(cell) for cell in row] for row in ROWS]


def parse(content, box=None):
    return grids.parse(Text("sample", content), box).tolist()


def typed(blank=".", between="", bar="", rule=None, frame="{}"):
    lines = []
    for place, row in enumerate(ROWS):
        cells = [blank if cell == "." else cell for cell in row]
        if rule and place % 3 == 0:
            lines.append(rule)
        parts = [between.join(cells[start : start + 3]) for start in (0, 3, 6)]
        lines.append(frame.format((bar or between).join(parts)))
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize(
    "content",
    [
        LINE + "\n",
        LINE.replace(".", "0") + " # easy\n",
        f'"{LINE}"\n',
        *(typed(blank) for blank in ".0_-*?xX"),
        *(typed(blank, " ") for blank in (".", "0", "-1", "-", "_")),
        *(typed("", between) for between in ",;\t"),
        typed(bar=" "),
        typed(bar="|", rule="---+---+---"),
        typed("-", bar="|", rule="---+---+---"),
        typed("-", " ", " | ", "- - - + - - - + - - -"),
        typed(".", " ", " | ", "- - - - - - - - - - -"),
        typed(".", " ", " | ", "+-------+-------+-------+", "| {} |"),
        typed(".", " ", " │ ", "├───────┼───────┼───────┤", "│ {} │"),
        typed(".", "", "|", "*-----------*", "|{}|"),
        typed(" ", "|", frame="|{}|", rule="+-+-+-+-+-+-+-+-+-+"),
        typed("0", ", ", frame="[{}],"),
        typed("-1", "\t", frame="{}\t"),
        typed("", ",", frame="{},"),
        re.sub(r"\d", r"\g<0>.0", typed("", ",")),
        f"```\n{typed()}```\n",
        "Grid 01\n" + typed("0"),
        f"{GRID}\n",
        f'{{"board": {GRID}}}\n',
        "board = [" + ",\n".join(map(str, GRID)) + "]\n",
        "".join(" ".join(f"{cell:.18e}" for cell in row) + "\n" for row in GRID),
        typed("0", ",", frame="{{{}}},"),
        "/".join(ROWS) + "\n",
        f"Puzzle 1: {LINE}\n",
        f"0000183b305c {LINE}  ED=11.9/1.2\n",
        f"id,solution,puzzle,clues\n1,{'123456789' * 9},{LINE},27\n",
    ],
)
def test_grids_as_people_type_them(content):
    assert parse(content) == [GRID]
    assert parse(content + "\n" + content) == [GRID, GRID]


@pytest.mark.parametrize(
    "content",
    [
        *(f"{header}\n{typed('0', ' ')}" for header in ("1", "3", "9", "3 3", "9 9")),
        f"1\n{LINE}",
        f"[Puzzle]\n{typed()}[State]\n{typed().replace('.', '4', 1)}",
        pd.DataFrame(GRID).to_csv(),
        pd.DataFrame(GRID).to_csv(index=False),
        pd.DataFrame(GRID).where(np.array(GRID) > 0).to_csv(),
        pd.DataFrame(GRID, [*"ABCDEFGHI"], range(1, 10)).to_string(),
    ],
)
def test_headers_and_labels_are_no_cells(content):
    assert parse(content) == [GRID]


def test_a_header_of_box_size_and_one_more_line():
    assert parse("3\n1\n" + typed("-1", "\t", frame="{}\t")) == [GRID]


def test_sparse_first_rows_are_no_header():
    assert parse("2,,,\n,1,,\n,,,\n,,,") == [[[2, 0, 0, 0], [0, 1, 0, 0], [0] * 4, [0] * 4]]


@pytest.mark.parametrize(
    "symbols",
    [
        ["0", *map(str, range(1, 17))],
        ["..", *(f"{value:02}" for value in range(1, 17))],
        ".123456789ABCDEFG",
        "0123456789abcdefg",
        ".0123456789ABCDEF",
        ".ABCDEFGHIJKLMNOP",
    ],
)
def test_sixteen_by_sixteen(symbols):
    givens = sudoku.make(box=4)[0].givens
    cells = np.array(list(symbols))[givens]
    assert parse("\n".join(map(" ".join, cells))) == [givens.tolist()]
    if isinstance(symbols, str):
        assert parse("\n".join(map("".join, cells))) == [givens.tolist()]
        assert parse("".join(cells.ravel())) == [givens.tolist()]


def test_sixteen_lines_of_small_values_are_ambiguous():
    content = "1..4............\n" * 16
    with pytest.raises(ModelError, match="give box=2 or box=4"):
        parse(content)
    assert np.shape(parse(content, box=2)) == (16, 4, 4)
    assert np.shape(parse(content, box=4)) == (1, 16, 16)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (LINE[:-1], "line 1: found 80 cells, which is neither"),
        (f"{LINE}\n{LINE[1:]}", "line 2: found 80 cells, but line 1 has 81"),
        (f"{LINE}\nooo{LINE[3:]}", "line 2: 'O' is no value"),
        (f"{LINE}\n{LINE[:-1]}%", "line 2: '%' is no value or blank"),
        ("\n".join(ROWS[:8]), "line 8: found 8 rows, but each puzzle has 9"),
        (typed(between=" ").replace("5", "15", 1), "line 1: '15' is no value of a 9 x 9"),
        (typed("0", ",").replace("7,9", "7,"), "line 9: a cell is missing"),
        ("4\n1\n" + typed(), "line 3: expected a row of 16 cells"),
        ("99\n1\n" + typed(), "line 1: the box size must be from 2 to 10"),
        (f"{LINE} 1.5\n{LINE[1:]}", "line 2: found 80 cells, but line 1 has 81"),
        (f"{LINE},{LINE}", "line 1: found 2 puzzles"),
        (f"{LINE[1:]},{'123456789' * 9}", "line 1: found 161 cells"),
        (f"5\n{LINE}\n{LINE}", "line 1: '5' is neither the number of puzzles, 2, nor"),
        ("1 1 5\n1 2 3\n2 1 6", "line 1: this seems to list row, column and value"),
        (f"{LINE} {'111222333' * 9}", "line 1: .* jigsaw regions are not read"),
        ("only words here", "ends without a puzzle"),
    ],
)
def test_refusals(content, message):
    with pytest.raises(ModelError, match=message):
        parse(content)


def test_empty_rows_between_a_spreadsheets_grids_are_no_rows():
    rows = [row.replace(".", "1") if not row.strip(".") else row for row in ROWS]
    grid = "\n".join(",".join(row).replace(".", "") for row in rows)
    expected = [[0 if cell == "." else int(cell) for cell in row] for row in rows]
    assert parse(f"Monday,,,,,,,,\n,,,,,,,,\n{grid}\n,,,,,,,,\n") == [expected]
    # With their nine gaps, these have as many rows as eleven grids.
    assert parse("\n,,,,,,,,\n".join([grid] * 10)) == [expected] * 10


def test_a_stray_word_in_a_row_is_named():
    with pytest.raises(ModelError, match="line 1: 'NAN' is no value"):
        parse(typed("0", ",").replace("5", "NaN", 1))

import csv
import io
import re
from dataclasses import replace

import pytest

from unanim.errors import ModelError
from unanim.harness.results.files import append_row, read_results, write_rows
from unanim.harness.results.improvements import MAX_KEPT, condensed
from unanim.harness.results.rows import Question, Row, to_frame
from unanim.harness.verdict import RunStatus, Sense

ROW = Row(
    family="shop",
    model="jobshop",
    instance="größe=6",
    backend="native",
    status=RunStatus.OPTIMAL,
    objective=-1055,
    bound=-1055,
    build_s=0.00001,
    total_s=1.234,
    peak_mb=1500.5,
    agrees=True,
    question=Question.SOLVE,
    sense=Sense.MINIMIZE,
    time_limit=60,
    memory_limit_mb=4096,
    workers=1,
    seed=0,
    fingerprint="h0123456789abcdef",
    improvements=((0.001, -7), (0.5, -1e-07), (1.25, 2**62 + 1)),
)
ROWS = [ROW, replace(ROW, backend="cpsat", objective=2**62 - 1, agrees=None, note='a, "b"; c')]


@pytest.fixture
def path(tmp_path):
    write_rows(tmp_path / "out.csv", ROWS, overwrite=False)
    return tmp_path / "out.csv"


def resave(path, change=lambda cell: cell, before="", between="", **dialect):
    with path.open(newline="", encoding="utf-8") as stream:
        table = [[change(cell) for cell in row] for row in csv.reader(stream)]
    text = io.StringIO()
    for row in table:
        csv.writer(text, **dialect).writerow(row)
        text.write(between)
    path.write_bytes((before + text.getvalue()).encode())


def german(cell):
    if re.fullmatch(r"-?\d+(\.\d+)?", cell):
        text = f"{float(cell):,}".removesuffix(".0") if "." in cell else f"{int(cell):,}"
        return text.translate(str.maketrans(".,", ",."))
    return cell


@pytest.mark.parametrize(
    "saving",
    [
        {},
        {"before": "\ufeff", "quoting": csv.QUOTE_ALL},
        {"before": "Results, May\n\n", "lineterminator": "\n", "between": ",,,\n"},
        {"delimiter": "\t", "lineterminator": "\r"},
        {"delimiter": ";", "change": german, "before": "sep=;\n"},
        {"change": lambda cell: cell.upper() if cell in ("True", "optimal", "status") else cell},
        {"change": lambda cell: {"0.000010": "1E-05", "-1055": "-1,055.00"}.get(cell, cell)},
    ],
)
def test_a_file_saved_again_by_a_spreadsheet_reads_the_same(path, saving):
    resave(path, **saving)
    assert read_results(path).rows == ROWS


@pytest.mark.parametrize("name", ["=1+1", "+x", "-x", "@x", "'=x", "''-x", "'quoted'", "a\nb"])
def test_text_that_looks_like_a_formula_stays_text(path, name):
    append_row(path, replace(ROW, instance=name))
    with path.open(newline="", encoding="utf-8") as stream:
        assert list(csv.DictReader(stream))[-1]["instance"][0] not in "=+-@"
    assert read_results(path).rows[-1].instance == name


@pytest.mark.parametrize("figure", [1.5e17, -1e-120, 1.234])
def test_a_real_objective_of_any_size_reads_back(path, figure):
    write_rows(path, [replace(ROW, objective=figure)], overwrite=True)
    assert read_results(path).rows[0].objective == figure


def test_a_file_cut_anywhere_in_its_last_row_loses_only_that_row(path):
    whole = path.read_bytes()
    for end in range(whole.rindex(b"\n", 0, -1) + 2, len(whole)):
        path.write_bytes(whole[:end])
        results = read_results(path)
        complete = end >= len(whole) - 2
        assert results.rows == (ROWS if complete else ROWS[:1])
        assert (not results.remarks) == complete


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b",2\r\n", b",3\r\n", "line 2: the results are in format 3"),
        (b"s=-7", b"s", "line 2: improvements must be a list such as"),
        (b",improvements", b",steps", "exactly one column named improvements"),
        (b"4611686018427387903", b"4.61169E+18", "line 3: objective must be written out in full"),
        (b"1.234000", b"soon", "line 2: total_s must be a number, not 'soon'"),
        (b"optimal", b"best", "line 2: status must be one of optimal"),
        (b"backend,", b"solver,", "lacks the columns backend"),
        (b"bound,", b"objective,", "exactly one column named objective"),
        (b"native", b"na,tive", "line 2: 30 cells under a header of 29"),
        ("ö".encode(), b"\xf6", "not UTF-8"),
    ],
)
def test_damage_is_reported_with_its_place(path, old, new, message):
    path.write_bytes(path.read_bytes().replace(old, new))
    with pytest.raises(ModelError, match=message):
        read_results(path)


def test_a_doubtful_decimal_mark_is_not_guessed(path):
    resave(path, lambda cell: "1,234" if cell == "1.234000" else cell.partition(".")[0])
    with pytest.raises(ModelError, match=r"line 2: total_s .* not '1,234'"):
        read_results(path)


def test_a_frame_keeps_large_integers_exact_beside_gaps():
    frame = to_frame([*ROWS, replace(ROW, objective=None, count=10**30)])
    assert frame["objective"][1] == 2**62 - 1
    assert frame["objective"].isna().tolist() == [False, False, True]
    assert frame["count"][2] == 10**30


def test_of_many_improvements_the_first_and_the_last_are_kept():
    kept = condensed([(float(step), 5000 - step // 2) for step in range(5000)])
    assert (len(kept), kept[0], kept[-1]) == (MAX_KEPT, (0, 5000), (4998, 2501))

"""Data as keywords or JSON, against the same data as a `.dzn` file."""

import enum
import json
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import unanim as cp
from tests.facade.minizinc.support import QUEENS, write
from unanim.minizinc.compiler import flatten

BIG = 5_000_000_000
TEXT = 'Zoë 😀 "a" \\(b) \\u0041 / \t\n\x1b; constraint false; %'
DZN_TEXT = r'"Zoë 😀 \"a\" \\(b) \\u0041 / \t\n\x1b; constraint false; %"'
Shade = enum.IntEnum("Shade", {"Red": 7, "Blue": 3})

# A declaration, its value in a .dzn file and in JSON, and other forms of it in Python.
CASES = [
    ("int", f"{BIG}", BIG, np.int64(BIG)),
    ("int", f"{-(2**63) + 1}", -(2**63) + 1),
    ("int", "7", 7, Shade.Red),
    ("bool", "true", True, np.True_),
    ("float", "1e-05", 1e-05, Decimal("0.00001"), Fraction(1, 100_000)),
    ("float", "1.5e+300", 1.5e300),
    ("float", f"{BIG}", BIG),
    ("string", DZN_TEXT, TEXT, np.str_(TEXT)),
    ("opt int", "<>", None, pd.NA, np.nan),
    ("Shade", "Blue", "Blue", {"e": "Blue"}, Shade.Blue),
    ("Town", "'New York'", {"e": "New York"}, "New York"),
    ("set of int", "{}", [], set(), range(3, 1), {"set": []}),
    ("set of int", "{1, 3, 4, 5}", {"set": [1, [3, 5]]}, {5, 4, 3, 1}, np.array([1, 3, 4, 5])),
    ("set of int", f"-1..{BIG}", {"set": [[-1, BIG]]}, range(-1, BIG + 1)),
    ("set of int", f"{{1, {BIG}}}", [1, BIG], frozenset([np.int64(BIG), 1])),
    ("set of int", "{2 * i | i in 0..200}", [*range(0, 401, 2)], range(0, 401, 2)),
    ("set of Shade", "{Red, Blue}", ["Blue", "Red"], set(Shade)),
    ("array[0..1] of int", f"array1d(0..1, [{-BIG}, 2])", [-BIG, 2], pd.Series([-BIG, 2])),
    ("array[int] of int", "[7, 3]", [7, 3], [Shade.Red, Shade.Blue]),
    ("array[int] of int", "[2, 3]", [2, 3], (2, 3), range(2, 4), {"a": 2, "b": 3}.values()),
    ("array[int] of float", f"[1e-20, {BIG}]", [1e-20, BIG], np.array([1e-20, BIG])),
    ("array[int] of float", f"[1, {BIG}]", [1, BIG]),
    ("array[int] of string", f'[{DZN_TEXT}, ""]', [TEXT, ""], pd.Series([TEXT, ""])),
    ("array[int] of Shade", "[Blue, Red]", ["Blue", "Red"], pd.Categorical(["Blue", "Red"])),
    (
        "array[int] of opt int",
        "[1, <>]",
        [1, None],
        pd.Series([1, None]),
        pd.Series([1, None], dtype="Int64"),
        np.ma.array([1, 2], mask=[False, True]),
    ),
    ("array[int] of set of int", f"[{{1, 2}}, {{{BIG}}}, {{}}]", [[1, 2], [BIG], []]),
    ("array[int] of set of int", "[{1, 3}, {2, 4}]", [[1, 3], [2, 4]], [{1, 3}, range(2, 5, 2)]),
    ("array[Town] of int", "[4, 5]", [4, 5], pd.Series({"New York": 4, "Zürich": 5})),
    (
        "array[Shade, 0..2] of int",
        f"array2d(Shade, 0..2, [1, 2, 3, 4, 5, {BIG}])",
        [[1, 2, 3], [4, 5, BIG]],
        np.array([[1, 4], [2, 5], [3, BIG]]).T,
        pd.DataFrame([[1, 2, 3], [4, 5, BIG]], index=["Red", "Blue"], columns=[*"abc"]),
    ),
    ("array[int, int] of bool", "[|true|false|]", [[True], [False]]),
    ("array[1..2, 1..0] of int", "array2d(1..2, 1..0, [])", [[], []], np.zeros((2, 0), int)),
]
DECLARATIONS = "enum Shade; enum Town; var Shade: x; constraint x != Red;" + "".join(
    f"{case[0]}: p{n};" for n, case in enumerate(CASES)
)
ENUMS = {"Shade": ["Red", "Blue"], "Town": [{"e": "New York"}, {"e": "Zürich"}]}


def checking_model():
    """It compiles only if each parameter equals its twin, which is written as in a .dzn file."""
    return DECLARATIONS + "".join(
        f'\n{kind}: q{n} = {dzn}; constraint assert(p{n} = q{n}, "case {n} differs");'
        for n, (kind, dzn, *_) in enumerate(CASES)
    )


def test_a_json_file_means_what_a_dzn_file_would(tmp_path, compiler):
    values = ENUMS | {f"p{n}": case[2] for n, case in enumerate(CASES)}
    data = write(tmp_path, "\ufeff" + json.dumps(values, indent=1).replace("\n", "\r\n"), "d.json")
    assert cp.read_minizinc(write(tmp_path, checking_model()), data).count() == 1


@pytest.mark.parametrize("form", range(4))
def test_keywords_mean_what_a_dzn_file_would(tmp_path, form):
    values = {f"p{n}": forms[form % len(forms)] for n, (_, _, *forms) in enumerate(CASES)}
    enums = {"Shade": Shade, "Town": pd.Index(["New York", "Zürich"])} if form else ENUMS
    assert cp.read_minizinc(write(tmp_path, checking_model()), enums, **values).count() == 1


def test_a_json_file_may_use_minizincs_flat_arrays_and_members_as_integers(tmp_path):
    text = "enum E = {A, B}; array[0..1, 1..2] of int: p; var 1..p[1, 1] + p[0, 2]: x;"
    data = write(tmp_path, '{"p": [1, {"e": "B"}, 30, 400]}', "d.json")
    assert cp.read_minizinc(write(tmp_path, text), data).count() == 32


def test_an_optimum_beyond_32_bits(tmp_path):
    path = write(tmp_path, "int: cap; var 0..cap: x; solve maximize x;")
    files = write(tmp_path, f'{{"cap": {BIG}}}', "d.json"), write(tmp_path, f"cap={BIG};", "d.dzn")
    for data in (*files, {"cap": BIG}):
        assert cp.read_minizinc(path, data).solve().objective == BIG


def test_an_escaped_name_in_json_equals_the_one_in_the_model(tmp_path):
    text = """array[1..2] of string: who; var 1..2: x; solve minimize x; output [who[fix(x)]];
        constraint forall(i in 1..2 where who[i] = "Zoë")(x != i);"""
    data = write(tmp_path, json.dumps({"who": ["Zoë", "Bob"]}), "d.json")
    model = cp.read_minizinc(write(tmp_path, text), data)
    assert model.output(model.solve()) == "Bob\n"


def test_text_is_printed_as_it_was_given(tmp_path):
    path = write(tmp_path, "string: s; var 0..0: x; output [s];")
    model = cp.read_minizinc(path, s=f"{TEXT}\r\n")
    assert model.output(model.solve()) == f"{TEXT}\r\n"


def test_records_and_tuples(tmp_path, current_minizinc):
    text = f"""enum Shade; array[0..1] of record(Shade: shade, float: rate, opt int: due): jobs;
        tuple(int, string, set of int): row; var Shade: x;
        constraint assert(jobs[0].shade = Blue /\\ jobs[0].rate = {BIG} /\\ absent(jobs[0].due)
            /\\ jobs[1].rate = 1e-9 /\\ jobs[1].due = {BIG}
            /\\ row = ({BIG}, "é", 1..2), "differs");"""
    jobs = [{"shade": "Blue", "rate": BIG}, {"shade": Shade.Red, "rate": 1e-9, "due": BIG}]
    model = cp.read_minizinc(write(tmp_path, text), Shade=Shade, jobs=jobs, row=(BIG, "é", {1, 2}))
    assert model.count() == 2


@pytest.mark.parametrize(
    ("kind", "value", "message"),
    [
        ("array[1..2, 1..3] of int", [[1, 2], [3, 4], [5, 6]], r"shape \(3, 2\)|index set"),
        ("array[int, 1..3] of int", [[1, 2], [3, 4], [5, 6]], r"shape \(3, 2\)|index set"),
        ("array[1..2, 1..3] of int", [1, 2, 3, 4, 5, 6], r"p\[0\] must be a list, not 1"),
        ("array[1..3, 1..2] of int", [[1, 2], [3], [4, 5, 6]], r"p\[1\] has length 1"),
        ("array[1..3] of int", [1, 2], "'p'"),
        ("array[1..2] of int", [], "[`']p'"),
        ("array[1..2] of int", {1, 2}, "p must be a list"),
        ("array[int] of int", [1, 2.5], r"p\[1\] must be an integer, not 2.5"),
        ("array[int] of int", np.array([1], "timedelta64[ns]"), "must be an integer"),
        ("array[int] of float", pd.Series([1, None]), r"p\[1\] must be a finite number, not nan"),
        ("array[Shade] of int", pd.Series({"Blue": 1, "Red": 2}), "labels of p"),
        ("1..9", "n", "p must be an integer, not 'n'"),
        ("int", 2**63, "64 bits"),
        ("int", object(), "p must be an integer"),
        ("float", float("inf"), "finite"),
        ("string", "a\0b", "cannot hold"),
        ("string", "\udcff", "cannot hold"),
        ("Shade", "Green", "Green"),
    ],
)
def test_a_value_that_does_not_fit_is_refused(tmp_path, kind, value, message):
    path = write(tmp_path, f"enum Shade = {{Red, Blue}}; int: n = 2; {kind}: p; var bool: x;")
    with pytest.raises(cp.ModelError, match=message):
        cp.read_minizinc(path, p=value)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"n": 1, "n": 2}', "'n' is given twice"),
        (b'{"n": 1,\n]', "d.json as JSON.*line 2"),
        (b"[1]", "one JSON object"),
        (b'{"n": 1,\n"by": "Zo\xeb"}', "d.json is not UTF-8.*line 2"),
        (b'{"n": 1, "limt": 2}', "limt is not in the model, whose limit has no value"),
    ],
)
def test_a_bad_json_file_is_refused(tmp_path, content, message):
    (tmp_path / "d.json").write_bytes(content)
    with pytest.raises(cp.ModelError, match=message):
        cp.read_minizinc(write(tmp_path, "int: n; opt int: limit;"), tmp_path / "d.json")


def test_keys_that_cannot_matter_are_ignored(tmp_path):
    path = write(tmp_path, "int: n; opt int: limit; var 1..n: x;")
    for values in ({"n": 3, "_by": "me"}, {"n": 3, "limit": None, "notes": {"on": [1e-9]}}):
        assert cp.read_minizinc(path, write(tmp_path, json.dumps(values), "d.json")).count() == 3


def test_the_standard_librarys_parameters_can_be_set(tmp_path):
    path = write(tmp_path, "var 1..3: x; constraint symmetry_breaking_constraint(x = 1);")
    values = {"mzn_ignore_symmetry_breaking_constraints": True}
    for data in (values, write(tmp_path, json.dumps(values), "d.json")):
        assert cp.read_minizinc(path, data).count() == 3


def test_a_byte_order_mark_is_skipped_in_a_model_and_its_data(tmp_path):
    write(tmp_path, QUEENS, "part.mzn")
    path = write(tmp_path, '\ufeffinclude "part.mzn";')
    assert cp.read_minizinc(path, write(tmp_path, "\ufeffn = 6;\r\n", "d.dzn")).count() == 4


def test_bytes_that_are_not_utf_8_are_never_replaced(tmp_path):
    path = write(tmp_path, "")
    path.write_bytes(b"var 1..2: x; % Zo\xeb")
    assert "1..2" in flatten(path, [], {}, lambda: None).flatzinc
    path.write_bytes(b'var 1..2: x; output ["Zo\xeb"];')
    (tmp_path / "a.fzn").write_bytes(b"var 1..2: x;\n% Zo\xeb\nsolve satisfy;")
    for each in (path, tmp_path / "a.fzn"):
        with pytest.raises(cp.ModelError, match="is not UTF-8"):
            cp.read_minizinc(each)

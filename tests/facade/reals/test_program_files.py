"""MPS and LP files."""

import gzip
import random

import highspy
import pytest
from typer.testing import CliRunner

import unanim as cp
from unanim.cli.main import application

MPS = """NAME          SHOP
OBJSENSE
    MAX
ROWS
 N  profit
 L  hours
 G  order
 E  mix
COLUMNS
    M1        'MARKER'                 'INTORG'
    chairs    profit    3.5            hours     2
    chairs    order     1
    M2        'MARKER'                 'INTEND'
    paint     profit    1.25           hours     1.5
    paint     mix       1
    thinner   mix       -2
RHS
    RHS       hours     10.5           order     1
    RHS       profit    -4
RANGES
    RNG       order     3
BOUNDS
 UP BND       chairs    9
 UP BND       thinner   0.5
ENDATA
"""
LP = """\\ The same shop
Maximize
 profit: 3.5 chairs + 1.25 paint + 4
Subject To
 hours: 2 chairs + 1.5 paint <= 10.5
 order: chairs <= 4
 mix: paint - 2 thinner = 0
Bounds
 thinner <= 0.5
General
 chairs
End
"""


def read(folder, name, text):
    content = text.encode()
    (folder / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    return cp.read_program(folder / name)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.mps", MPS),
        ("a.lp", LP),
        ("a.mps.gz", MPS),
        ("A.LP", "\ufeff" + LP.replace("\n", "\r\n")),
    ],
)
def test_a_file_is_read_with_its_names(tmp_path, name, text):
    m = read(tmp_path, name, text)
    r = m.solve()
    assert (r.status, r.objective) == ("optimal", 19.25)
    assert r[m.declared] == {"chairs": 4, "paint": 1, "thinner": 0.5}
    assert {each.name for each in m.constraints} == {"hours", "order", "mix"}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.mps", MPS.replace("paint     mix", "paint     max"), "max"),
        ("a.mps", MPS.replace("1.25", "1,25"), '1,25.*"profit".*"paint"'),
        ("a.mps", MPS.replace("10.5", "ten"), 'ten.*"hours"'),
        ("a.mps", MPS[: MPS.index("BOUNDS")], "no valid MPS file.*RANGES"),
        ("a.mps", "", "no valid MPS file"),
        ("a.lp", LP[: LP.index("Bounds")], "expected `end`"),
        ("a.lp", LP.replace("1.25", "1,25"), "file:3:.*1,25"),
        ("a.lp", LP.replace("<= 4", "<="), "no valid LP file"),
        ("a.lp", LP.replace("+ 4", "+ [ paint^2 ] / 2"), "quadratic"),
        ("a.lp", LP.replace(" - 2 ", "\N{MINUS SIGN}"), "thinner' would be read as one name"),
        ("a.txt", LP, r"\.mps or \.lp"),
    ],
)
def test_a_faulty_file_is_refused(tmp_path, name, text, message):
    with pytest.raises(cp.ModelError, match=message):
        read(tmp_path, name, text)


@pytest.mark.parametrize(
    ("text", "status", "objective"),
    [
        ("min\n 2 x + 3 y\nst\n 3 x + 5 y >= 1001\ngeneral\n x y", "optimal", 601),
        ("min\n x\nst\n x - 2 y = 1\n y >= 3\ngeneral\n x y", "feasible", 7),
        ("min\n x\nst\n 0.333333333 x >= 1\ngeneral\n x", "optimal", 3),
        ("min\n x\nst\n x >= 1\nbounds\n 4 <= x <= 6\nsemi\n x", "optimal", 4),
        ("min\n x\nst\n x + y <= -1\ngeneral\n x y", "infeasible", None),
    ],
)
def test_kinds_of_variable(tmp_path, text, status, objective):
    r = read(tmp_path, "a.lp", text + "\nend\n").solve()
    assert (r.status, r.objective) == (status, objective)


@pytest.mark.parametrize("suffix", ["mps", "lp"])
@pytest.mark.parametrize("seed", range(8))
def test_a_written_model_has_the_same_optimum(tmp_path, suffix, seed):
    draw = random.Random(seed)
    m = cp.Model()
    x, b = m.int_vars(-1, 4, 3, name="x"), m.bool_var()
    y = m.real_var(None, 7.25) if seed % 2 else m.int_var(values=[-2, 3, 7])
    m.int_var(2, 5, "unused")
    m.add(cp.all_different(x), y >= x[0] / 2 - 2, cp.implies(b, x.sum() + y <= draw.randint(0, 6)))
    m.add(b | (abs(x[0] - x[1]) == 3), cp.element([3, 1, 4], x[2]) * b <= y + 1)
    objective = x @ [draw.randint(-9, 9) / 4 for _ in range(3)] + y / 3 - b + 2.5
    (m.maximize if seed % 4 < 2 else m.minimize)(objective)
    cp.write_program(m, path := tmp_path / f"a.{suffix}")
    peer = highspy.Highs()
    peer.silent()
    peer.readModel(str(path))
    peer.run()
    best = m.solve("cpsat").objective
    assert peer.getObjectiveValue() == pytest.approx(best, abs=1e-5)
    assert cp.read_program(path).solve().objective == pytest.approx(best, abs=1e-5)


@pytest.mark.parametrize("suffix", ["mps", "lp"])
def test_names_stay_names(tmp_path, suffix):
    names = [
        "End",
        "a b",
        "a_b",
        "x\nENDATA",
        "2e3",
        "inflow",
        "Zürich",
        "東京",
        "a + b <= 0",
        "RHS",
    ]
    m = cp.Model()
    x = [m.real_var(0, place + 1, name) for place, name in enumerate(names)]
    for name, left, right in zip(names, x, x[1:], strict=False):
        m.add(left + right <= 12, name=name)
    m.maximize(cp.sum(x))
    cp.write_program(m, path := tmp_path / f"a.{suffix}")
    again = cp.read_program(path)
    assert again.solve().objective == m.solve().objective
    assert {"_End", "a_b", "a_b_2", "_inflow", "Zurich"} < set(again.declared)
    assert len(again.declared) == len(names)
    with pytest.raises(cp.ModelError, match="already exists"):
        cp.write_program(m, path)


def test_a_switch_is_written_with_the_big_m_that_a_person_would_choose(tmp_path):
    m = cp.Model()
    flow, is_open = m.real_vars(0, None, 3, name="flow"), m.bool_var("open")
    m.add(flow.sum() <= 40)
    m.add(cp.implies(~is_open, flow.sum() == 0), name="switch")
    cp.write_program(m, tmp_path / "a.lp")
    (row,) = (line for line in (tmp_path / "a.lp").read_text().splitlines() if "switch" in line)
    assert row.split() == [
        "switch:",
        "+1",
        "flow_0",
        "+1",
        "flow_1",
        "+1",
        "flow_2",
        "-40",
        "open",
        "<=",
        "+0",
    ]
    m.add(cp.implies(is_open, m.real_var() <= 0))
    with pytest.raises(cp.UnsupportedError, match="big M"):
        cp.write_program(m, tmp_path / "b.lp")


def test_the_commands_write_and_solve_them(tmp_path):
    def run(*words):
        return CliRunner().invoke(application(), list(map(str, words)))

    assert run("export", "golomb", "marks=4", "-o", tmp_path / "a.lp.gz").exit_code == 0
    solved = run("solve", tmp_path / "a.lp.gz", "--json")
    assert solved.exit_code == 0 and '"objective": 6' in solved.output

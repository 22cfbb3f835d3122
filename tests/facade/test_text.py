"""Whatever a name holds, it stays text."""

import subprocess
import sys

import pytest

import unanim as cp
from tests.support import require_backend

NAME = "=1+1 \"q'\\ */ <b>&x</b> [red]$\\frac$ 名前\nconstraint false;\x1b[31m{0}%s"


def named_model():
    m = cp.Model()
    x, share = m.int_var(0, 3, NAME), m.real_var(0, 1, f"{NAME}!")
    cells = m.bool_vars({NAME: [NAME, "other"]}, name=f"{NAME}?")
    m.add(x >= 1, m.choice_var([NAME, "other"]) == NAME, cells.sum() == 1, share <= 0.5, name=NAME)
    m.maximize(x + share)
    return m


def is_plain(text):
    return "名前" in text and "\x1b" not in text and "\nconstraint false" not in text


def test_printing_escapes_it():
    m = named_model()
    assert is_plain(str(m))
    assert all(is_plain(str(each)) for each in m.constraints)
    m.add(m.declared[NAME] == 0, name=NAME)
    explanation = m.explain()
    assert is_plain(str(explanation))
    assert "<b>" not in explanation._repr_html_()


def test_the_command_escapes_it(tmp_path):
    named_model().save(tmp_path / "model.json")
    command = [sys.executable, "-X", "utf8", "-m", "unanim.cli", "solve", tmp_path / "model.json"]
    assert is_plain(subprocess.run(command, capture_output=True, encoding="utf-8").stdout)


def test_written_code_has_the_same_optimum(tmp_path):
    names = {"cp": cp}
    exec(named_model().to_python(), names)
    assert names["model"].solve().objective == pytest.approx(3.5)
    assert NAME in names["model"].declared
    require_backend("minizinc")
    (tmp_path / "model.mzn").write_text(named_model().to_minizinc(), encoding="utf-8")
    assert cp.read_minizinc(tmp_path / "model.mzn").solve().objective == pytest.approx(3.5)

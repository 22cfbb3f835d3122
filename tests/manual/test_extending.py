"""The manual's examples of extension, each saved as the one file that it is said to be."""

import json
import os
import subprocess
import sys
from itertools import product

import pytest

import unanim as cp
from tests.test_docs import ROOT, blocks


def example(page, number=0):
    return blocks(ROOT / "docs" / page)[number].lstrip()


def python(folder, *arguments):
    done = subprocess.run(
        [sys.executable, *arguments],
        cwd=folder,
        env={**os.environ, "PYTHONPATH": str(folder)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("use", ["posted", "negated", "reified"])
def test_the_global_works_on_every_back_end(each_backend, use):
    names = {"__name__": "single_peak"}
    exec(example("extending.md"), names)
    m = cp.Model()
    x, flag = m.int_vars(-1, 1, 3), m.bool_var()
    call = names["single_peak"](x)
    m.add({"posted": call, "negated": ~call, "reified": call == flag}[use])
    expected = {
        (*values, bit)
        for *values, bit in product([-1, 0, 1], [-1, 0, 1], [-1, 0, 1], [0, 1])
        if (sorted(values)[-1] > sorted(values)[-2]) == {"posted": 1, "negated": 0}.get(use, bit)
    }
    assert {solution.values for solution in m.solutions(backend=each_backend)} == expected


@pytest.fixture
def backend_folder(tmp_path):
    (tmp_path / "backtracking.py").write_text(example("contributing/adding-a-backend.md"))
    return tmp_path


def test_the_back_end_passes_the_fuzzer(backend_folder):
    command = "-m unanim.cli fuzz --backends backtracking.py:Backtracking --cases 25"
    python(backend_folder, *command.split(), "--time-limit", "0.3")
    command = "-m unanim.cli solve queens n=6 --count --json --backend backtracking.py:Backtracking"
    assert json.loads(python(backend_folder, *command.split()))["count"] == 4


def test_a_package_gives_the_back_end_a_name(backend_folder):
    (installed := backend_folder / "backtracking-1.0.dist-info").mkdir()
    (installed / "METADATA").write_text("Name: backtracking\nVersion: 1.0\n")
    (installed / "entry_points.txt").write_text(
        "[unanim.backends]\nbacktracking = backtracking:Backtracking\n"
    )
    command = "-m unanim.cli compare golomb marks=4 --json --backends native,backtracking"
    report = json.loads(python(backend_folder, *command.split()))
    assert (report["agree"], report["objective"]) == (True, 6)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("absent.py:Backtracking", "there is no file"),
        ("backtracking.py:Absent", "defines no back end 'Absent'"),
        ("backtracking.py:total", "is no subclass of cp.Backend"),
        ("backtracking.py", "FILE.py:NAME"),
    ],
)
def test_a_wrong_name_in_a_file_is_explained(backend_folder, name, message):
    with pytest.raises(cp.ModelError, match=message):
        cp.Model().solve(backend=str(backend_folder / name))


FIND_THE_MODULE = """
from unanim.native import propagators
propagators.__path__.append("new")
"""
# No three evenly spaced places have one colour: six ways for eight places, and none for nine.
COLOUR_PROGRESSIONS = """
from unanim.backends.native import NativeBackend
assert "not_all_equal" in NativeBackend.kinds
Varied.decompose = None
for colours in ([0, 1], [-5, 0], [3, 10**6]):
    for learning in (False, True):
        for places, count in ((8, 6), (9, 0)):
            m = cp.Model()
            x = m.int_vars(shape=places, values=colours)
            for step in range(1, places):
                m.add(Varied()(x[k : k + 2 * step + 1 : step]) for k in range(places - 2 * step))
            assert m.count(backend="native", options={"learning": learning}) == count
"""


def test_the_propagator_is_found_and_loses_no_solution(tmp_path):
    (tmp_path / "new").mkdir()
    (tmp_path / "new" / "not_all_equal.py").write_text(
        example("contributing/adding-a-propagator.md")
    )
    python(
        tmp_path,
        "-c",
        FIND_THE_MODULE + example("contributing/adding-a-propagator.md", 1) + COLOUR_PROGRESSIONS,
    )


def test_the_class_of_a_new_kind_is_found(tmp_path):
    python(tmp_path, "-c", example("contributing/adding-a-propagator.md", 2))

"""Code whose error paths have been joined must raise, catch and release as Python does."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

SAMPLE = """
from typing import final

from librt.vecs import vec
from mypy_extensions import i64


@final
class Box:
    def __init__(self) -> None:
        self.words = vec[i64]([7, -113])

    def word(self, place: i64) -> i64:
        return self.words[place]


def same(value: i64) -> i64:
    return value


def twice(value: i64) -> i64:
    return same(value) + same(value)


def total(items: list[Box], first: i64, second: i64) -> i64:
    older = items[0]
    result = older.word(first)
    newer = items[1]
    result += newer.word(second)
    assert result != 14, "two sevens"
    return result + twice(older.word(0)) + same(-113) + newer.word(0)


def caught(items: list[Box], first: i64, second: i64) -> i64:
    box = items[0]
    try:
        return total(items, first, second)
    except IndexError:
        return box.word(second)
    finally:
        items.append(box)
"""

BUILD = """
import sys
from pathlib import Path

from mypyc.ir.ops import Branch
from setuptools import setup

sys.path.append(sys.argv.pop())
from building.extensions import extensions, translate

groups = [(["sample.py"], "group")]
setup(ext_modules=extensions(groups, Path("build")), py_modules=[])
for function in translate(groups, Path("build")).modules["sample"].functions:
    lasts = [block.ops[-1] for block in function.blocks]
    branches = [last for last in lasts if isinstance(last, Branch)]
    entries = [branch for branch in branches if branch.traceback_entry]
    print("function", function.name, len(branches), len(entries))
"""

# For each call: its result or error, the functions in the traceback, and the references left.
TRIAL = """
import sys
import traceback

import sample

lines = []
for function in (sample.total, sample.caught):
    for size in range(3):
        for first in (0, 1, -1, 2):
            for second in (0, 1, -3):
                boxes = [sample.Box(), sample.Box()]
                items = boxes[:size]
                try:
                    outcome = function(items, first, second)
                except (IndexError, AssertionError) as error:
                    frames = [frame.name for frame in traceback.extract_tb(error.__traceback__)]
                    outcome = type(error).__name__, list(dict.fromkeys(frames))
                lines.append(repr((outcome, len(items), list(map(sys.getrefcount, boxes)))))
print(*lines, sep="\\n")
"""


def output(folder, *arguments):
    run = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return run.stdout.splitlines()


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The trial's lines before and after compiling, and each function's tests and entries."""
    folder = tmp_path_factory.mktemp("failures")
    (folder / "sample.py").write_text(SAMPLE, encoding="utf-8")
    (folder / "make.py").write_text(BUILD, encoding="utf-8")
    interpreted = output(folder, "-B", "-c", TRIAL)
    listing = map(str.split, output(folder, "make.py", "build_ext", "--inplace", ROOT))
    counts = {line[1]: tuple(map(int, line[2:])) for line in listing if line[:1] == ["function"]}
    (folder / "sample.py").unlink()
    return interpreted, output(folder, "-c", TRIAL), counts


def test_results_errors_tracebacks_and_references_are_those_of_the_interpreter(built):
    interpreted, compiled, _ = built
    assert {"IndexError", "AssertionError"} <= set("'".join(interpreted).split("'"))
    assert compiled == interpreted


def test_a_function_notes_its_traceback_in_one_place(built):
    assert built[2]["total"][1] == built[2]["word"][1] == 1


def test_a_call_that_cannot_fail_is_not_checked(built):
    assert built[2]["twice"] == (0, 0)

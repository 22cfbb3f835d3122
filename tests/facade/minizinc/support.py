"""Runs MiniZinc with Gecode and the standard decompositions, as an independent oracle."""

import json
import subprocess

import unanim as cp
from tests.support import require_backend

QUEENS = """\
include "alldifferent.mzn";
int: n;
array [1..n] of var 1..n: q;
constraint alldifferent(q);
constraint alldifferent([q[i] + i | i in 1..n]);
constraint alldifferent([q[i] - i | i in 1..n]);
solve :: int_search(q, first_fail, indomain_min, complete) satisfy;
"""


def write(folder, text, name="model.mzn"):
    if name.endswith(".mzn"):
        require_backend("minizinc")
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def from_flatzinc(text):
    return cp.MiniZincModel(text, "test.fzn")


def gecode_solutions(path, *flags):
    command = ["minizinc", "--solver", "gecode", "-G", "std", "--output-mode", "json", *flags, path]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return [json.loads(text) for text in done.stdout.split("----------")[:-1]]

"""What differs between MiniZinc's versions, on the installed one and the current one."""

import subprocess

import unanim as cp
from tests.facade.minizinc.support import QUEENS, write
from unanim.minizinc.compiler import flatten
from unanim.minizinc.printer import mended

SHADES = r"""
    var Shade: c; Shade: p = Blue; set of Shade: some = {Red, Green}; opt Shade: maybe = Red;
    array[Shade] of var Shade: next; var bool: b;
    constraint c > p /\ b /\ forall(s in Shade)(next[s] = c);
    output ["\(c) \(p) \(some) \(maybe) \(next) \([p]) \(b) \(1.5) \(2)"] ++ [" \(s)" | s in Shade];
"""


def printed(compiler, path):
    """The model's first solution, as this compiler prints it from the saved output model."""
    flattened = flatten(path, [], {}, lambda: None)
    model = cp.MiniZincModel(flattened.flatzinc, "test.fzn")
    command = [compiler, "--ozn-file", write(path.parent, mended(flattened.output_model), "a.ozn")]
    solution = f"{model.output(model.solve())}----------\n"
    done = subprocess.run(command, input=solution, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout.removesuffix("\n----------\n")


def test_a_model_may_include_all_globals(tmp_path, compiler):
    path = write(tmp_path, QUEENS.replace("alldifferent.mzn", "globals.mzn"))
    assert cp.read_minizinc(path, n=6).count() == 4


def test_enums_print_by_name(tmp_path, compiler):
    path = write(tmp_path, "enum Shade = {Red, Blue, Green};" + SHADES)
    expected = "Green Blue {Red, Green} Red [Green, Green, Green] [Blue] true 1.5 2 Red Blue Green"
    assert printed(compiler, path) == expected


def test_enums_of_an_included_file_print_by_name(tmp_path):
    write(tmp_path, "enum Shade = {Red, Blue, Green};" + SHADES, "shades.mzn")
    model = cp.read_minizinc(write(tmp_path, 'include "shades.mzn";'))
    assert model.output(model.solve()).startswith("Green Blue {Red, Green} Red")


def test_an_enum_may_have_a_quoted_name(tmp_path, compiler):
    text = r"""enum 'a b' = {A, 'B c'}; var 'a b': x; constraint x > A; output ["\(x)"];"""
    assert printed(compiler, write(tmp_path, text)) == "B c"


def test_enums_in_records_and_tuples_print_by_name(tmp_path, current_minizinc):
    text = r"""enum Shade = {Red, Blue}; record(Shade: a): r = (a: Red); var Shade: c;
        enum Town = {Ely}; array[Ely..Ely] of int: w = [1];
        constraint c > r.a; output ["\(r) \([(c, 1)]) \([]) \({}) \(index_set(w))"];"""
    assert printed(current_minizinc, write(tmp_path, text)) == "(a: Red) [(Blue, 1)] [] {} {Ely}"

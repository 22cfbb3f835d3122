"""Whole solution sets of the library's globals, against Gecode on the standard decompositions.

All cases go into one MiniZinc model, each with variables of its own. Our FlatZinc is split up
again; for Gecode, every case but a chosen one is held at one of its solutions.
"""

import re
from collections import defaultdict
from pathlib import Path

from tests.facade.minizinc.support import from_flatzinc, gecode_solutions, write
from unanim.minizinc import library
from unanim.minizinc.compiler import flatten

AUTOMATON = "3, 2, [|2, 1|3, 0|3, 3|], 1, {1, 3}"
SET_AUTOMATON = "2, 0..1, array2d(1..2, 0..1, [2, 1, 0, 1]), 1, {2}"
MAYBE = "if x[%d] > 0 then x[%d] else <> endif"
OPTIONAL = "[if x[4] > 0 then x[1] else <> endif, x[2], <>]"

# The number of variables, their domain, the constraint, and one for Gecode if it cannot take that.
CASES = [
    (3, "0..2", "all_different([x[1], x[2] + 1, 2 - x[3]])"),
    (3, "0..2", "not all_different(x)"),
    (3, "0..2", "alldifferent_except_0(x)"),
    (3, "0..3", "alldifferent_except(x, {1, 3})"),
    (4, "0..5", "circuit(x)"),
    (3, "-2..2", "circuit(array1d(-1..1, x))"),
    (3, "1..3", "not circuit(x)", r"x != [2, 3, 1] /\ x != [3, 1, 2]"),
    (2, "0..1", r"circuit([x[1]]) \/ x[2] = 0", "x[2] = 0"),
    (4, "0..4", "subcircuit(x)"),
    (3, "2..5", "subcircuit(array1d(3..5, x))"),
    (2, "1..3", "not subcircuit(x)", r"x != [1, 2] /\ x != [2, 1]"),
    (4, "0..4", "inverse(array1d(0..1, x[1..2]), array1d(3..4, x[3..4]))"),
    (4, "0..3", "inverse([x[1], x[2]], [x[3], x[4]])"),
    (3, "0..3", "table(x, [|1, 2, 3|0, 0, 0|1, 2, 3|4, 1, 1|3, 3, 0|])"),
    (3, "0..1", "x[3] = 1 <-> table(x[1..2], [|1, 0|0, 0|])"),
    (2, "0..2", "table([x[1] > 0, x[2] > 1], [|true, false|false, true|])"),
    (2, "0..1", "not table([x[1] > 0, x[2] > 0], [|true, false|])", "x != [1, 0]"),
    (3, "0..3", f"regular(x, {AUTOMATON})"),
    (3, "-1..2", f"regular(x, {SET_AUTOMATON})"),
    (2, "1..3", f"not regular(x, {AUTOMATON})", r"x != [1, 1] /\ x != [2, 2]"),
    (2, "0..1", f"not regular(x, {SET_AUTOMATON})", "x != [1, 0]"),
    (3, "1..2", 'regular(x, "1* 2 .")'),
    (4, "0..2", "global_cardinality(x[1..2], [2, 0], [x[3], x[4]])"),
    (4, "0..2", "global_cardinality(x[1..2], [1, 1], [x[3], x[4]])"),
    (3, "0..2", "global_cardinality(x, [0, 2], [1, -1], [2, 1])"),
    (3, "0..2", "global_cardinality(x, [0, 0], [1, 0], [3, 2])"),
    (4, "0..2", "global_cardinality_closed(x[1..2], [2, 0], [x[3], x[4]])"),
    (4, "-1..1", "sliding_sum(0, 1, 2, array1d(3..6, x))"),
    (2, "0..1", "sliding_sum(1, 1, 3, x)"),
    (4, "-1..1", "sliding_sum(9, 10, 11, x[1..2] ++ [1 | i in 1..9] ++ x[3..4])"),
    (3, "0..3", "bin_packing(4, x, [2, 3, 2])"),
    (3, "0..3", "bin_packing_capa(array1d(2..3, [3, 5]), x, [2, 3, 0])"),
    (4, "0..3", "bin_packing_load(array1d(0..1, x[1..2]), [x[3], x[4]], [1, 2])"),
    (4, "0..3", "bin_packing_load(x[1..2], [x[3], x[4]], [0, 2])"),
    (2, "0..6", "x[2] = bool2int(x[1] in {1, 2, 5})"),
    (4, "0..2", "lex_less(x[1..2], x[3..4])"),
    (4, "0..1", "lex_lesseq(x[1..2], x[3..4] ++ [0])"),
    (4, "0..1", "lex_less([v = 1 | v in x[1..2]], [v = 1 | v in x[3..4]])"),
    (4, "0..1", "lex_lesseq([v = 1 | v in x[1..2]], [v = 1 | v in x[3..4]])"),
    (4, "0..2", "cumulative([x[1], x[2], 1], [2, x[3], 1], [1, 2, x[4]], 2)"),
    (3, "-1..2", "cumulative([x[1], x[2]], [2, 0], [1, 1], x[3])"),
    (4, "0..2", f"cumulative({OPTIONAL}, [2, 2, 1], [1, 2, 1], x[3])"),
    (3, "-1..2", "disjunctive([x[1], x[2], 1], [2, x[3], 0])"),
    (3, "-1..2", "disjunctive_strict([x[1], x[2], 1], [2, x[3], 0])"),
    (4, "0..2", f"disjunctive({OPTIONAL}, [2, x[3], 1])"),
    (4, "0..2", f"disjunctive_strict({OPTIONAL}, [2, x[3], 1])"),
    (
        4,
        "0..2",
        f"alternative({MAYBE % (1, 1)}, x[2], [{MAYBE % (3, 3)}, {MAYBE % (4, 4)}], [1, 2])",
    ),
    (3, "-1..2", "diffn([x[1], 0, 2], [x[2], 0, 0], [x[3], 2, 1], [1, 2, 1])"),
    (3, "-1..2", "diffn_nonstrict([x[1], 0, 2], [x[2], 0, 0], [x[3], 2, 1], [1, 2, 1])"),
    (3, "-3..3", r"x[1] div x[2] = x[3] /\ x[1] mod x[2] != 0"),
    (3, "-2..2", r"x[1] mod x[2] = -1 \/ x[3] = 2 /\ x[1] > 1"),
    (3, "-1..2", "array1d(-1..1, [x[2], 0, 2])[x[1]] != x[3]"),
    (3, "0..2", "array2d(0..1, 1..2, [1, 2, 0, x[3]])[x[1], x[2]] = x[3]"),
    (3, "0..2", r"(x[1] < x[2] /\ x[2] != x[3]) \/ x[1] + x[3] = 3 \/ max(x) = min(x)"),
    (3, "0..2", "(x[1] = 0) xor (x[2] > x[3]) xor (count(x, 1) = 2)"),
    (3, "1..3", r"let { var set of 1..3: s } in card(s) = x[1] /\ x[2] in s /\ not (x[3] in s)"),
]


def model_text(choice):
    lines = ['include "globals.mzn";']
    for number, (size, domain, *texts) in enumerate(CASES):
        lines.append(f"array[1..{size}] of var {domain}: x{number};")
        lines.append("constraint " + re.sub(r"\bx\b", f"x{number}", texts[choice]) + ";")
    return "\n".join(lines)


def split(flatzinc):
    """For each case, the FlatZinc of the items that are linked to its variables."""
    *items, solve = re.findall(r"^(?!predicate|%).+", flatzinc, re.MULTILINE)
    constants = [item for item in items if not re.search(r"^constraint|\bvar ", item)]
    shared = {re.search(r": (\w+)", item)[1] for item in constants}
    names = {item: set(re.findall(r"X_INTRODUCED_\d+_|\bx\d+", item)) - shared for item in items}
    users = defaultdict(set)
    for item, mentioned in names.items():
        for name in mentioned:
            users[name].add(item)
    for number in range(len(CASES)):
        linked, new = set(), users[f"x{number}"]
        while new:
            linked |= new
            new = {other for item in new for name in names[item] for other in users[name]} - linked
        yield "\n".join([*constants, *(item for item in items if item in linked), solve])


def test_globals_reach_us_whole_with_the_solutions_of_the_standard_library(compiler, tmp_path):
    flatzinc = flatten(write(tmp_path, model_text(0)), [], {}, lambda: None).flatzinc
    source = Path(library.__file__).with_name("redefinitions.mzn").read_text()
    declared = set(re.findall(r"predicate (unanim_\w+)\([^)]*\);", source))
    assert declared == set(re.findall(r"constraint (unanim_\w+)", flatzinc))
    ours = []
    for number, text in enumerate(split(flatzinc)):
        model = from_flatzinc(text)
        results = model.solutions(backend="native")
        ours.append(sorted(result[model.outputs[f"x{number}"]].tolist() for result in results))
    lines = [model_text(-1), f"var 0..{len(CASES) - 1}: chosen :: add_to_output;"]
    lines += [f"constraint chosen = {n} \\/ x{n} = {found[0]};" for n, found in enumerate(ours)]
    padded = ", ".join(f"(x{n} ++ [0, 0])[i]" for n in range(len(CASES)))
    lines.append(
        f"array[int] of var int: x :: add_to_output = [[{padded}][chosen + 1] | i in 1..4];"
    )
    everything = " ++ ".join(f"x{number}" for number in range(len(CASES)))
    lines.append(
        f"solve :: int_search([chosen] ++ {everything}, input_order, indomain_min) satisfy;"
    )
    theirs = defaultdict(list)
    for solution in gecode_solutions(write(tmp_path, "\n".join(lines)), "-a"):
        theirs[solution["chosen"]].append(solution["x"][: CASES[solution["chosen"]][0]])
    assert [case for n, case in enumerate(CASES) if ours[n] != sorted(theirs[n])] == []

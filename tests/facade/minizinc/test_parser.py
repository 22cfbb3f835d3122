import random
import re

import pytest

import unanim as cp
from tests.facade.minizinc.support import from_flatzinc

SAMPLE = """\
% A comment; with a semicolon and a "quote.
predicate unanim_table(array [int] of var int: x,array [int] of int: cells);
int: three = 0x3;
bool: yes = true;
set of int: odd = {1, 3, 5};
array [1..2] of int: weights = [1, -0o1];
array [1..2] of set of int: unused = [1..2, {1, 3}];
var 1..5: x :: output_var :: mzn_path("a;b % \\" (");
var {2, 4, 9}: y ::var_is_introduced;
var int: z :: is_defined_var;
var bool: b :: output_var = yes;
var bool: c;
array [1..4] of var 0..4: grid :: output_array([0..1, 3..4]) = [x, y, 0, three];
array [1..0] of var int: none :: output_array([1..0]) = [];
constraint set_in(x, odd);
constraint int_lin_le(weights,
                      [grid[1], y], -1) :: domain;
constraint int_times(x, y, z) :: defines_var(z);
constraint int_le_reif(z, 3, c);
constraint array_var_int_element(x, grid, z1_);
constraint unanim_table([x, y], [1, 2, 3, 4, 1, 4]);
constraint unanim_regular([x], 1..3, [1, 0, 2, 0, 0, 0], 1, 1..2);
constraint unanim_cumulative([x, y], [1, 2], [1, 1], 2, []);
constraint unanim_all_different_except([x, y, z], 2..4);
solve :: seq_search([int_search([y, x], input_order, indomain_max, complete),
                     bool_search([c], first_fail, indomain_min, complete)])
      :: restart_geometric(1.5, 100) :: warm_start_array([warm_start([x], [3])])
      maximize z;
""".replace("var bool: c;", "var bool: c; var int: z1_;")
BEST = "x = 3;\nb = true;\ngrid = array2d(0..1, 3..4, [3, 4, 0, 3]);\nnone = array1d(1..0, []);\n"


@pytest.mark.parametrize(
    "saved",
    [
        SAMPLE.encode(),
        b"\xef\xbb\xbf" + SAMPLE.replace("\n", "\r\n").encode(),
        b"% caf\xc3\xa9\n"
        + SAMPLE.replace(", ", " ,\t").replace(";\n", " ;\n\n").encode().rstrip(),
    ],
    ids=["plain", "windows", "spaced"],
)
def test_every_kind_of_item_is_read(saved, tmp_path):
    (tmp_path / "sample.FZN").write_bytes(saved)
    model = cp.read_minizinc(tmp_path / "sample.FZN")
    result = model.solve()
    assert (result.status, result.objective, model.output(result)) == ("optimal", 12, BEST)
    assert model.index_sets["grid"] == [range(2), range(3, 5)]
    assert result[model.outputs["grid"]].tolist() == [[3, 4], [0, 3]]
    assert [(each.variables, each.variable_order, each.value_order) for each in model.advice] == [
        ([1, 0], "input_order", "max"),
        ([4], "first_fail", "min"),
    ]
    assert model.count() == 3


@pytest.mark.parametrize(
    ("second_line", "kind", "message"),
    [
        ("var 1..3: x;", cp.ModelError, "`x` is declared twice"),
        ("constraint int_le(x, y);", cp.ModelError, "`y` is not declared"),
        ("constraint int_le(x, 2) :: domain constraint int_le(x, 1);", cp.ModelError, "semicolon"),
        ("constraint int_le(x);", cp.ModelError, "int_le: expected 2 arguments, not 1"),
        ("constraint int_le(x, true);", cp.ModelError, "argument 2 must be of type var int"),
        ("constraint int_lin_le([1], [x, x], 0);", cp.ModelError, "1 coefficients for 2"),
        ("constraint int_lin_le([1 1], [x], 0);", cp.ModelError, "expected an integer"),
        ("array [1..3] of int: a = [1];", cp.ModelError, "index set must be 1..1"),
        ("solve satisfy;", cp.ModelError, None),
        ("solve :: int_search(x) satisfy; %", cp.ModelError, None),
        ("constraint gecode_circuit([x]);", cp.UnsupportedError, "gecode_circuit: .*not supported"),
        ("var set of 1..3: s;", cp.UnsupportedError, "`s` is a set variable"),
    ],
)
def test_an_error_names_its_file_line_and_cause(second_line, kind, message):
    expected = f"line 2: .*{message}" if message else "line 2: int_search|line 3: nothing may"
    with pytest.raises(kind, match=f"test.fzn, ({expected})"):
        from_flatzinc(
            f"var 1..3: x;\n{second_line}\n{'' if '%' in second_line else 'solve satisfy;'}"
        )


@pytest.mark.parametrize("text", ["", "var 1..3: x;\n", "var 1..3: x;\nsolve satisfy"])
def test_a_file_that_was_cut_short_is_refused(text):
    with pytest.raises(cp.ModelError, match=r"line \d: .*(without a solve item|semicolon)"):
        from_flatzinc(text)


def mutated(generator):
    tokens = re.findall(r"\w+|\s+|\.\.|::|.", SAMPLE)
    strangers = ["9" * 18, "9" * 25, "-", "1.5", "\0", "é", "/*", "[]", "{}", "1..0", "[" * 3000]
    for _ in range(generator.choice([1, 1, 1, 2, 4])):
        place = generator.randrange(len(tokens))
        alike = [token for token in tokens if token[0].isalnum() == tokens[place][0].isalnum()]
        new = generator.choice([alike, alike, alike, strangers])
        tokens[place : place + generator.randrange(3)] = generator.sample(
            new, generator.randrange(2)
        )
    return "".join(tokens)


def test_a_mutated_file_is_read_or_gets_a_located_error():
    generator, read = random.Random(1), 0
    for _ in range(1500):
        text = mutated(generator)
        try:
            from_flatzinc(text)
            read += 1
        except (cp.ModelError, cp.UnsupportedError) as error:
            found = re.match(r"test\.fzn, line (\d+): ", str(error))
            assert found and 1 <= int(found[1]) <= text.count("\n") + 1, text
    assert 100 < read < 1400

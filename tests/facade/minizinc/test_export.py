import itertools
from random import Random

import pytest

import unanim as cp
from tests.facade.minizinc.support import gecode_solutions, write
from tests.models.rostering.cases import SAMPLE
from unanim import models
from unanim.harness.fuzzing.draw import CONSTRAINTS, Draw
from unanim.harness.oracle import brute_force

SMALL = {
    "colouring": {},
    "cryptarithm": {},
    "cvrp": {"customers": 4},
    "fjsp": {},
    "flowshop": {},
    "golomb": {"marks": 5},
    "jobshop": {"jobs": 3, "machines": 3},
    "knapsack": {"items": 8},
    "magic-square": {"n": 3},
    "openshop": {},
    "queens": {"n": 6},
    "rcpsp": {"tasks": 5},
    "rostering": {},
    "sudoku": {"box": 2, "blanks": 12},
    "tsp": {"cities": 6},
}


def read_back(model, folder):
    return cp.read_minizinc(write(folder, model.to_minizinc()))


def solutions_read_back(model, folder):
    other = read_back(model, folder)
    variables = [other.outputs[name] for name in model.declared]
    return sorted(
        tuple(map(int, result[variables])) for result in other.solutions(backend="native")
    )


def test_the_text_is_readable():
    m = cp.Model()
    q = m.int_vars(0, 3, 4, name="q")
    spare = m.bool_var("spare room")
    m.add(cp.all_different(q), q[0] + 2 * q[1] <= q.max() - 1, name="rules")
    m.add((q[q[2]] == 1) | ~spare)
    m.branch(q, "first_fail")
    m.maximize(q[3] + spare)
    assert m.to_minizinc().splitlines() == [
        'include "all_different.mzn";',
        "",
        "array[0..3] of var 0..3: q :: add_to_output;",
        "var bool: spare_room :: add_to_output;  % spare room",
        "",
        "% rules",
        "constraint all_different(q);",
        "constraint q[0] + 2 * q[1] <= max(q) - 1;",
        "",
        "constraint q[q[2]] = 1 \\/ not spare_room;",
        "",
        "solve :: int_search(q, first_fail, indomain_min) maximize q[3] + bool2int(spare_room);",
    ]


@pytest.mark.parametrize("name", models.names())
def test_a_ready_made_model_keeps_its_count_or_optimum(name, tmp_path):
    data = write(tmp_path, SAMPLE, "ward.txt") if name == "rostering" else None
    model = models.find(name).instances(SMALL[name], data)[0].build().model
    other = read_back(model, tmp_path)
    if model.sense is None:
        assert other.count() == model.count() > 0
    else:
        result = other.solve()
        assert (result.status, result.objective) == ("optimal", model.solve().objective)


def test_every_notation_keeps_its_meaning_on_gecode(tmp_path):
    m = cp.Model()
    x, y, z = variables = m.int_vars([-3, -2, 0], [2, 2, 1], name="x")
    deep = x
    for _ in range(20):
        deep = abs(deep - 1) - 1
    doubled = y
    for _ in range(20):
        doubled = doubled + doubled
    claims = [
        *(x // divisor == y for divisor in (2, -2, y, z, z + 1, z - 3)),
        *(x % divisor != z for divisor in (3, -2, y, z + 2, z - 3)),
        (x + 3) // (z + 1) > (y + 2) % 2,
        x * (y - 1) - 2 * (z - x * y) >= -(x * x),
        y**x == 1,
        variables[y] != z,
        cp.element([2, -1, 0], x) <= y,
        cp.element([x > 0, y > 0], z),
        cp.if_then_else(z == 1, variables[x], -y) < 1,
        cp.if_then_else(x > 0, y > 0, z > 0),
        cp.min(x, y) + cp.max(variables) == cp.count(variables, y),
        cp.all_different([x, y + 1, variables[x]]),
        cp.lex_less([x, y], [y, z], strict=False) ^ cp.lex_less([z], [x, y]),
        ~((x > 0) & ~(y > 0)) == ((z > 0) | (x == y)),
        (x > 0) + (y > 0) < (z > 0),
        cp.all(variables[:2] + 1 <= variables[1:]) | cp.any([]),
        cp.any([x + y == total for total in range(-62, 0, 2)]),
        cp.sum([x, y, z] * 11) > 5,
        cp.circuit([z, y]),
        deep == z,
        doubled > x,
    ]
    truths = m.bool_vars(len(claims), name="truths")
    m.add(truth == claim for truth, claim in zip(truths, claims, strict=True))
    table = m.subset([])
    expected = []
    for values in itertools.product(*(variable.domain for variable in variables)):
        result = cp.Result(cp.Status.FEASIBLE, table._problem.table, list(values), {})
        expected.append((*values, *(int(result[claim]) for claim in claims)))
    found = gecode_solutions(write(tmp_path, m.to_minizinc()), "-a")
    assert sorted((*each["x"], *each["truths"]) for each in found) == expected


@pytest.mark.parametrize("name", ["circuit", "cumulative", "no_overlap", "regular", "cardinality"])
def test_a_global_without_notation_is_written_from_its_row(name, tmp_path):
    for seed in itertools.count():
        draw = Draw(Random(seed), room=100)
        draw.model.add(CONSTRAINTS[name](draw))
        expected = sorted(brute_force(draw.model))
        if len(expected) > 1 and "include" in draw.model.to_minizinc():
            break
    assert solutions_read_back(draw.model, tmp_path) == expected


def test_names_stay_text_and_distinct(tmp_path):
    m = cp.Model()
    names = [
        "x",
        "x",
        "x_1",
        "var",
        "domain",
        "a b",
        "a_b",
        "größe",
        "",
        None,
        "aux_0",
        "日本",
        "_",
    ]
    names.append("n;\nconstraint false; %\r\x85")
    variables = [
        m.int_var(number, number + (number < 2), name) for number, name in enumerate(names)
    ]
    m.add(variables[0] ** variables[1] >= 0, variables[0] <= 1, name="\nconstraint false;")
    m.choice_var(["\nconstraint false;"], name="choice")
    other = read_back(m, tmp_path)
    assert other.count() == 4
    assert "var 6..6: a_b :: add_to_output;\n" in m.to_minizinc()


def test_a_projection_and_a_lowered_objective_are_kept(tmp_path):
    m = cp.Model()
    x = m.int_vars(0, 2, (2, 2), name="x")
    m.project(x[0])
    assert read_back(m, tmp_path).count() == 9
    m.maximize(2 ** x[0, 0] - x[1, 1] + 5)
    assert read_back(m, tmp_path).solve().objective == 9


def test_an_index_out_of_range_stays_undefined_under_a_disjunction(tmp_path):
    m = cp.Model()
    x, index = m.int_var(0, 4, name="x"), m.int_var(-2, 3, name="index")
    m.add((x == 0) | (3 * cp.element([1, x - 2 * index], index) < 12 - x))
    assert solutions_read_back(m, tmp_path) == sorted(brute_force(m))


def test_a_boolean_that_is_also_counted_stays_declared(tmp_path):
    m = cp.Model()
    x, y, flag = m.int_var(-1, 3, name="x"), m.int_var(-1, 2, name="y"), m.bool_var("flag")
    m.add(((y == 2) & (y == y + 1)) | ((y == 0) & (x == 1)), cp.exactly([x != y, flag], 1))
    m.minimize(flag - x)
    assert read_back(m, tmp_path).solve().objective == -1

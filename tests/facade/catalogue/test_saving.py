"""Saved models."""

import json
import subprocess
import sys
from enum import Enum
from pathlib import Path
from random import Random

import numpy as np
import pytest

import unanim as cp
from tests.facade.test_model import Peak

VERSION_1 = Path(__file__).with_name("version-1.json")


def sample():
    """Holds every sort of declaration and expression."""
    m = cp.Model()
    q, x = m.int_vars(0, [2, 3, 3], name="q"), m.int_var(values=[1, 2, 5], name='größe "x"\n')
    p, shift = m.bool_var(), m.choice_var(["day", ("night", 2)], "shift")
    m.add(cp.all_different(q + np.array([0, 1, 0]), ignoring=0), q[:-1] <= q[1:] + 1, name="order")
    m.add(~p | (x - 2 * q[0] > 0), (shift == "day") & True)
    m.add(cp.table([q[0], x], [[None, 5], [1, 2]]), cp.no_overlap(q[:2], 1, present=[p, True]))
    m.maximize(cp.sum([q[2] * x, cp.if_then_else(p, 3, q[0]), -q[1] // 2]))
    m.branch(q, "first_fail", "max")
    return m


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.json"


def test_a_model_comes_back_whole(path):
    m = sample()
    m.save(path)
    other = cp.load(str(path))
    assert other.to_python() == m.to_python()
    assert str(other) == str(m)
    assert [c[1:4] for c in other.constraints] == [
        (c.name, "test_saving.py", c.line) for c in m.constraints
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_first_version_still_opens_also_after_an_editor_saved_it(path, encoding):
    text = json.dumps(
        json.loads(VERSION_1.read_bytes()), indent="\t", sort_keys=True, ensure_ascii=False
    )
    path.write_text(text, encoding=encoding, newline="\r\n")
    for model in (cp.load(VERSION_1), cp.load(path)):
        result = model.solve()
        assert (model.count(), result.objective) == (sample().count(), 17)
        assert result[model.declared["shift"]] == "day"


def test_a_fresh_process_knows_every_name():
    script = "import sys, unanim; print(unanim.load(sys.argv[1]).solve().objective)"
    run = subprocess.run([sys.executable, "-c", script, VERSION_1], capture_output=True, text=True)
    assert run.stdout == "17\n", run.stderr


def test_deep_and_shared_expressions_stay_small(path):
    m = cp.Model()
    x = value = m.int_var(0, 3)
    for _ in range(3000):
        value = cp.max([value, value]) % 5
    m.add(value == 2, x > 0)
    m.save(path)
    assert [cp.load(path).check([v]) for v in (1, 2)] == [False, True]
    assert path.stat().st_size < 500_000


def test_only_a_saved_model_is_replaced_unasked(path):
    path.write_text("notes")
    with pytest.raises(cp.ModelError, match="already exists"):
        sample().save(path)
    assert path.read_text() == "notes"
    sample().save(path, overwrite=True)
    cp.Model().save(path)
    assert cp.load(path).variables == []


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda m: m.add(Peak()(m.variables)), "`peak`"),
        (lambda m: m.choice_var(Enum("Colour", "RED")), "Colour.RED"),
    ],
)
def test_code_is_not_saved_and_the_old_file_stays(path, spoil, cause):
    m = sample()
    m.save(path)
    before = path.read_bytes()
    spoil(m)
    with pytest.raises(cp.ModelError, match=cause):
        m.save(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 3', "upgrade unanim"),
        ('"version": 1', '"version": "1"', "its version"),
        ("unanim-model", "other", "no saved model"),
        ('"advice"', '"advise"', "must hold just"),
        ('"advice"', '"constraints": [], "advice"', "twice"),
        ('"shape": [3]', '"shape": [3000000000]', r"variables\[0\]"),
        ('"lower": 0', '"lower": 0.5', r"variables\[0\].*0\.5"),
        ('"all_different"', '"load"', "no constraint or function 'load'"),
        ('"all_different"', '"predicate"', "no constraint or function"),
        ('["not", 4]', '["not", -1]', "neither a variable"),
        ('["not", 4]', '["not", 99]', "neither a variable"),
        ('["not", 4]', '["not", 0]', "Boolean"),
        ('"maximize"', '"save"', r"objective\[0\]"),
        ('"max"]]}', '"max"]', "line"),
        ('["not", 4]', "[" * 100_000, "damaged"),
    ],
    ids=lambda text: text[:30],
)
def test_damage_is_named(path, old, new, cause):
    text = VERSION_1.read_text()
    assert old in text
    path.write_text(text.replace(old, new))
    with pytest.raises(cp.ModelError, match=f"(?s)model.json.*{cause}"):
        cp.load(path)


def test_a_missing_file_is_named(path):
    with pytest.raises(cp.ModelError, match="cannot read"):
        cp.load(path)


def places(item):
    for key in (
        range(len(item)) if isinstance(item, list) else item if isinstance(item, dict) else []
    ):
        yield item, key
        yield from places(item[key])


def test_any_changed_entry_gives_a_sound_model_or_a_clear_error(path):
    random, refused = Random(0), 0
    junk = [
        None,
        True,
        -1,
        0,
        2,
        7,
        10**30,
        1.5,
        "x",
        "==",
        [],
        [0],
        [[1]],
        {},
        {"of": 0},
        {"of": []},
    ]
    for _ in range(400):
        document = json.loads(VERSION_1.read_bytes())
        holder, key = random.choice(list(places(document)))
        holder[key] = random.choice(junk)
        path.write_text(json.dumps(document))
        try:
            model = cp.load(path)
        except cp.ModelError:
            refused += 1
        else:
            result = model.solve()
            assert result.status == "infeasible" or model.check(result.values)
    assert 200 < refused < 400

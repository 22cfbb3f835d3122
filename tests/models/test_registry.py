import pickle

import pytest

from unanim import ModelError, models


def test_names_and_summaries():
    assert {"queens", "magic-square", "rcpsp"} <= set(models.names())
    assert models.find("Magic_Square").name == "magic-square"
    for name in models.names():
        problem = models.find(name)
        assert problem.summary.endswith(".")
        assert all(parameter.help for parameter in problem.parameters())


def test_parameters_come_as_text_or_typed():
    problem = models.find("queens")
    assert problem.instances({"n": "5", "form": "board"}) == problem.instances(
        {"form": "board", "n": 5}
    )
    (instance,) = problem.instances({"n": "5", "form": "board"})
    assert (instance.name, instance.n, instance.form) == ("form=board n=5", 5, "board")


def test_instances_of_a_file_are_numbered(tmp_path):
    path = tmp_path / "two.txt"
    path.write_text("1...............\n.2..............\n")
    names = [instance.name for instance in models.find("sudoku").instances(data=path)]
    assert names == ["two.txt #1", "two.txt #2"]


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("colouring", {"vertices": 9}),
        *((name, {}) for name in ("jobshop", "knapsack", "rcpsp", "sudoku", "tsp")),
    ],
)
def test_the_seed_decides_a_generated_instance(name, settings):
    def generated(seed):
        (instance,) = models.find(name).instances(settings | {"seed": seed})
        return pickle.dumps({**vars(instance), "name": ""})

    assert generated(1) == generated(1) != generated(2)


@pytest.mark.parametrize(
    ("name", "settings", "data", "message"),
    [
        ("base", {}, None, "no ready-made problem is named 'base'; there are colouring"),
        ("queens", {"size": "8"}, None, "no parameter 'size'; it takes n, form"),
        ("queens", {"n": "eight"}, None, "n must be a whole number, not 'eight'"),
        ("queens", {"n": 2.5}, None, "n must be a whole number"),
        ("queens", {"n": True}, None, "n must be a whole number"),
        ("queens", {"n": "0"}, None, "n must be from 1 to"),
        ("queens", {"n": 10**5, "form": "board"}, None, "n must be from 1 to 2,000"),
        ("queens", {"form": "round"}, None, "one of all-different, pairwise, board"),
        ("queens", {}, "file", "takes no data file"),
        ("jobshop", {"jobs": 3}, "file", "no parameter 'jobs' with a data file; it takes none"),
        ("jobshop", {}, "no/such/file", "cannot read no/such/file"),
        ("jobshop", {"jobs": 10**5, "machines": 10**5}, None, "machines must be from 1 to 10,"),
        ("tsp", {"cities": 10**9}, None, "cities must be from 1 to 5,000"),
        ("tsp", {"seed": -1}, None, "seed must be from 0"),
        ("colouring", {"colours": 0}, None, "colours must be from 1"),
        ("colouring", {"density": 50}, None, "give vertices too"),
        ("sudoku", {"puzzle": "." * 81, "seed": 1}, None, "leave out puzzle"),
        ("sudoku", {"box": 1}, None, "box must be from 2 to 10"),
        ("cryptarithm", {"text": 12}, None, "text must be text"),
        ("cryptarithm", {"text": "ABCDEF+GHIJK=A"}, None, "1 to 10 different letters, not 11"),
    ],
)
def test_refusals(name, settings, data, message):
    with pytest.raises(ModelError, match=message):
        models.find(name).instances(settings, data)

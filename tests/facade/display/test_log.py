import logging
import re

import pytest

import unanim as cp


def knapsack():
    """The optimum is 13, by the second and third items."""
    model = cp.Model()
    taken = model.bool_vars(5)
    model.add(taken @ [5, 4, 3, 6, 7] <= 7)
    model.maximize(taken @ [9, 7, 6, 10, 12])
    return model


def test_every_back_end_logs_its_improvements(each_backend, capsys):
    knapsack().solve(each_backend, log=True)
    objectives = re.findall(r" s  objective (\d+)", capsys.readouterr().err)
    assert objectives[-1] == "13"


def test_the_programs_own_handlers_take_the_lines(caplog, capsys):
    with caplog.at_level(logging.INFO, "unanim"):
        knapsack().solve()
        assert caplog.messages == []
        knapsack().solve(log=True)
    assert re.search(r"objective 13.*\(native, knapsack\)", caplog.text)
    assert capsys.readouterr().err == ""
    assert logging.getLogger("unanim").handlers == []


def test_a_method_that_is_dropped_for_size_says_so(capsys):
    model = cp.Model()
    x = model.int_vars(0, 2**40, 2)
    model.add(x.sum() >= 5)
    model.solve(log=True)
    assert "learning does not run" in capsys.readouterr().err


@pytest.mark.parametrize("backend", ["native", "auto"])
def test_the_workers_figures_add_up(backend):
    model = cp.Model()
    x = model.int_vars(0, 9, 6)
    model.add(cp.all_different(x), x[0] * x[1] >= 20)
    model.minimize(x @ [3, 1, 4, 1, 5, 9])
    found = model.improving("native")
    count = len(list(found))
    workers = (found.result if backend == "native" else model.solve(backend)).stats["workers"]
    assert sum(each["share"] for each in workers.values()) == pytest.approx(1)
    assert sum(each["solutions"] for each in workers.values()) >= count >= 1
    assert sum(each["bounds"] for each in workers.values()) >= 1


def test_log_is_a_flag():
    with pytest.raises(cp.ModelError, match="log is True or False"):
        knapsack().solve(log="yes")

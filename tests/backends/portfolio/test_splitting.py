import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import unanim as cp
from tests.backends.portfolio.cases import (
    QUEENS,
    ready_made,
    skip_openings,
    slow_the_callers_count,
)
from tests.processes import descendants, wait_until, workers
from unanim.backends.portfolio import splitting
from unanim.parallel import local
from unanim.solving.run import Run


@pytest.fixture(autouse=True)
def _nothing_is_left(monkeypatch):
    slow_the_callers_count(monkeypatch)
    yield
    assert descendants() == []


def counted(model, **settings):
    run = Run(model._problem, **settings)
    return run.count(None), run.result().stats


@pytest.mark.parametrize("backend", ["native", "auto"])
def test_a_shared_count_is_exact(backend):
    count, stats = counted(ready_made("queens", n=9), backend=backend, workers=3)
    assert count == QUEENS[9]
    assert stats["tasks"] > 0
    assert stats["subproblems"] > 2


def test_a_shared_listing_gives_each_projection_once():
    model = ready_made("queens", n=9)
    on = model.variables[2:5]
    expected = {tuple(s[on]) for s in model.solutions(backend="constraint")}
    listed = [tuple(s[on]) for s in model.solutions(on, workers=2)]
    assert sorted(listed) == sorted(expected)


def test_any_executor_will_do(monkeypatch):
    monkeypatch.setattr(splitting, "task_seconds", lambda *_: 0.0)
    with ThreadPoolExecutor(2) as executor:
        count, stats = counted(ready_made("queens", n=9), executor=executor)
    assert count == QUEENS[9]
    assert stats["tasks"] >= 2


def test_a_killed_workers_tasks_count_once(monkeypatch):
    submit, killed = local.LocalPool.submit, []

    def submit_and_kill(pool, task):
        submit(pool, task)
        if not killed:
            killed.extend(workers())
            killed[0].kill()

    monkeypatch.setattr(local.LocalPool, "submit", submit_and_kill)
    count, stats = counted(ready_made("queens", n=9), workers=2)
    assert killed
    assert count == QUEENS[9]
    assert "lost" not in stats


def test_the_caller_finishes_alone_if_no_process_can_start(monkeypatch):
    monkeypatch.setattr("sys.executable", "/no/such/python")
    count, stats = counted(ready_made("queens", n=6), workers=2)
    assert count == 4
    assert "could not start" in stats["lost"]


def test_a_time_limit_ends_every_worker():
    with pytest.raises(cp.TimeLimitError):
        ready_made("queens", n=30).count(workers=2, time_limit=1)


@pytest.mark.parametrize("ending", ["closed", "dropped", "error"])
def test_an_unfinished_listing_leaves_nothing(ending):
    def list_some():
        solutions = ready_made("queens", n=16).solutions(workers=2, options={"learning": False})
        while not workers():
            next(solutions)
        if ending == "closed":
            solutions.close()
        elif ending == "error":
            with pytest.raises(ZeroDivisionError):
                solutions.throw(ZeroDivisionError)

    thread = threading.Thread(target=list_some)
    thread.start()
    wait_until(lambda: not thread.is_alive())


def test_advice_keeps_the_order_of_a_listing(monkeypatch):
    monkeypatch.undo()
    skip_openings(monkeypatch)
    model = ready_made("queens", n=8)
    model.branch(model.variables)
    listed = [solution.values for solution in model.solutions(workers=2)]
    assert listed == sorted(listed)
    assert len(listed) == QUEENS[8]

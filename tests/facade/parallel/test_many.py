import threading
from concurrent.futures import ThreadPoolExecutor
from enum import Enum
from functools import partial
from itertools import count, islice

import pytest

import unanim as cp
from tests.processes import descendants, workers
from unanim.parallel import batches


@pytest.fixture(autouse=True)
def _others_do_the_work(monkeypatch):
    monkeypatch.setattr(batches, "PATIENCE_SECONDS", 0.0)
    yield
    assert descendants() == []


def root_of(square):
    model = cp.Model()
    root = model.int_var(0, 1000, name="root")
    model.add(root * root <= square)
    model.maximize(root)
    return model


@pytest.mark.parametrize("workers", [1, 2])
def test_results_come_in_order_and_are_read_with_the_callers_variables(workers):
    models = [root_of(square) for square in range(-1, 60)]
    refuted, *results = cp.solve_many(models, workers=workers)
    assert refuted.status == "infeasible"
    for square, (model, result) in enumerate(zip(models[1:], results, strict=True)):
        assert result[model.declared["root"]] == result.objective == int(square**0.5)


def test_every_back_end_serves(each_backend):
    results = cp.solve_many([root_of(10), root_of(99)], each_backend, workers=2)
    assert [(r.objective, r.stats["backend"]) for r in results] == [
        (3, each_backend),
        (9, each_backend),
    ]


def test_workers_can_build_the_models_too():
    class Colour(Enum):
        RED, BLUE = range(2)

    def other_than(colour):
        model = cp.Model()
        model.add(model.choice_var(Colour) != colour)
        return model

    with ThreadPoolExecutor(2) as executor:
        results = cp.solve_many([partial(other_than, c) for c in Colour], executor=executor)
        assert [result.values for result in results] == [(1,), (0,)]


def test_an_endless_stream_is_read_only_a_little_ahead():
    read = count()
    results = cp.solve_many((root_of(square) for square in read), workers=2)
    assert [result.objective for result in islice(results, 200)] == [
        int(square**0.5) for square in range(200)
    ]
    assert workers()
    assert next(read) <= 200 + 2 * batches.CHUNKS_AHEAD * batches.LARGEST_CHUNK
    results.close()


def test_a_model_is_solved_as_it_was_when_it_was_given():
    def ever_tighter():
        model = root_of(400)
        for most in range(20, 10, -1):
            model.add(model.declared["root"] <= most)
            yield model

    objectives = [result.objective for result in cp.solve_many(ever_tighter(), workers=2)]
    assert objectives == list(range(20, 10, -1))


@pytest.mark.parametrize("fault", [lambda: 1 / 0, "no model"])
def test_an_error_comes_in_its_turn(fault):
    results = cp.solve_many([root_of(1), root_of(4), fault, root_of(9)], workers=2)
    assert [result.objective for result in islice(results, 2)] == [1, 2]
    with pytest.raises(ZeroDivisionError if callable(fault) else cp.ModelError):
        next(results)


def test_what_cannot_be_sent_is_solved_by_the_caller():
    lock = threading.Lock()
    makers = [lambda square=square: lock and root_of(square) for square in (1, 4, 9)]
    assert [result.objective for result in cp.solve_many(makers, workers=2)] == [1, 2, 3]


def test_a_model_that_kills_every_worker_is_reported():
    def deadly():
        import os

        os._exit(9)

    with ThreadPoolExecutor(1) as executor, pytest.raises(cp.BackendError, match="exit code 9"):
        list(cp.solve_many([deadly], executor=executor))


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"workers": 0}, "at least 1"), ({"time_limit": -1}, "seconds"), ({"executor": 1}, "Dask")],
)
def test_bad_settings_are_refused_at_once(settings, message):
    with pytest.raises(cp.ModelError, match=message):
        cp.solve_many([], **settings)
    with pytest.raises(cp.ModelError, match="a list"):
        cp.solve_many(root_of(1))

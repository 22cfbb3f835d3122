"""Deadlines, interruption, threads and event loops, on each outside adapter."""

import asyncio
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

from tests.backends import flat_problems
from tests.backends.flat_cases import run
from unanim.backend import Found, Goal, Request
from unanim.backends.constraint import ConstraintBackend
from unanim.backends.highs import HighsBackend
from unanim.errors import BackendError


@pytest.fixture(autouse=True)
def leaves_nothing_running():
    children, threads = set(psutil.Process().children(recursive=True)), set(threading.enumerate())
    handler = signal.getsignal(signal.SIGINT)
    yield
    for thread in set(threading.enumerate()) - threads:
        thread.join(30)
        assert not thread.is_alive()
    assert set(psutil.Process().children(recursive=True)) <= children
    assert signal.getsignal(signal.SIGINT) is handler


def python(outside, code):
    backend = type(outside)
    prelude = (
        f"from {backend.__module__} import {backend.__name__} as Backend\n"
        "from tests.backends import flat_problems\n"
        "from unanim.backend import Goal, Request\n"
    )
    return subprocess.run(
        [sys.executable, "-c", prelude + code], capture_output=True, text=True, timeout=120
    )


def test_deadline_ends_an_endless_search(outside):
    _, finished = run(outside, flat_problems.endless(), deadline=time.monotonic() + 0.3)
    assert not finished.exhausted
    assert finished.bound is None or finished.bound <= 177


@pytest.mark.parametrize("goal", [Goal.ENUMERATE, Goal.COUNT])
def test_deadline_ends_an_endless_enumeration(outside, goal):
    settings = {"goal": goal, "distinct_on": range(20), "deadline": time.monotonic() + 0.2}
    _, finished = run(outside, flat_problems.free_digits(20), **settings)
    assert not finished.exhausted
    assert (finished.count is not None) == (goal is Goal.COUNT)


def test_deadline_is_heeded_while_translating(outside, monkeypatch):
    flat = flat_problems.chain(5000)
    ticks = iter(range(10**9))
    monkeypatch.setattr("unanim.support.clock.monotonic", lambda: next(ticks))
    found, finished = run(outside, flat, deadline=20)
    assert (found, finished.exhausted, finished.stats) == ([], False, {})


def test_enumeration_is_lazy_and_stops_when_closed(outside):
    request = Request(Goal.ENUMERATE, range(20))
    with closing(outside.run(flat_problems.free_digits(20), request)) as events:
        next(events)
        time.sleep(0.2)
        assert 0 < len(next(events).solutions) < 5000


def test_interrupt_stops_the_search_after_its_solutions_were_delivered(outside):
    flat = {
        ConstraintBackend: flat_problems.endless_without_propagation,
        HighsBackend: flat_problems.endless_sums,
    }.get(type(outside), flat_problems.endless)()
    events = outside.run(flat, Request())
    assert isinstance(next(events), Found)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.4, os.kill, (os.getpid(), signal.SIGINT)).start()
        list(events)


def test_runs_in_parallel_threads(outside):
    def count(n):
        return run(outside, flat_problems.queens(n), goal=Goal.COUNT, distinct_on=range(n))[1].count

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(count, [4, 5, 6])) == [2, 10, 4]


def test_runs_inside_an_event_loop(outside):
    async def solve():
        return run(outside, flat_problems.golomb(4))[1].bound

    assert asyncio.run(solve()) == 6


def test_python_exits_cleanly_with_a_run_still_open(outside):
    code = (
        "request = Request(Goal.ENUMERATE, range(20))\n"
        "next(events := Backend().run(flat_problems.free_digits(20), request))"
    )
    ended = python(outside, code)
    assert (ended.returncode, ended.stderr) == (0, "")


def test_solver_is_imported_only_when_needed_and_named_when_missing(outside):
    code = (
        "import sys\n"
        "solvers = {'ortools', 'highspy', 'constraint', 'minizinc'}\n"
        "assert not solvers & sys.modules.keys()\n"
        "sys.modules.update(dict.fromkeys(solvers))\n"
        "Backend()"
    )
    last_line = python(outside, code).stderr.splitlines()[-1]
    assert "BackendError" in last_line and "pip install" in last_line


def test_unknown_variant_is_named(outside):
    with pytest.raises(BackendError, match="'nonesuch'"):
        type(outside)("nonesuch")

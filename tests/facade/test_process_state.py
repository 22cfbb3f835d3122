"""Solving and drawing leave the settings of the user's program as they were, also from threads."""

import gc
import logging
import os
import random
import signal
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import matplotlib
import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import unanim as cp
from unanim.harness.text import literal
from unanim.plotting import picture
from unanim.support.collector import without_collector


def settings():
    return {
        "warnings": list(warnings.filters),
        "collector": (gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()),
        "signals": [signal.getsignal(number) for number in signal.valid_signals()],
        "interpreter": (sys.getrecursionlimit(), sys.getswitchinterval(), list(sys.path)),
        "output": (sys.stdout, sys.stderr, os.fstat(1).st_ino),
        "numpy": np.geterr(),
        "blas": {pool["filepath"]: pool["num_threads"] for pool in threadpool_info()},
        "environment": dict(os.environ),
        "logging": (logging.root.level, list(logging.root.handlers)),
        "random": (random.getstate(), np.random.get_state()[1].tolist()),
        "matplotlib": dict(dict.items(matplotlib.rcParams)),
    }


def mixed_program():
    m = cp.Model()
    x, b = m.real_var(0, 3), m.int_vars(0, 5, 6)
    m.add(b @ [3, 4, 5, 6, 7, 8] + x <= 30.5)
    m.maximize(b @ [4, 5, 7, 8, 9, 11] + x)
    assert m.solve().objective == pytest.approx(41.5)


def curve():
    m = cp.Model()
    x, y = m.real_vars(0, 2, 2)
    m.add(x * x + y * y <= 2, x - y <= 0.5)
    m.maximize(x + y)
    assert m.solve().objective == pytest.approx(2, rel=1e-5)


def integers():
    m = cp.Model()
    m.add(cp.all_different(m.int_vars(0, 2, 3)))
    assert {m.count(backend=name) for name in ("auto", "cpsat", "constraint")} == {6}


def drawing():
    picture(lambda axes: axes.set_title("$ and $"))


def option_text():
    assert literal(r"'\d'") == r"\d"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("job", [mixed_program, curve, integers, drawing, option_text])
def test_threads_change_no_setting_and_raise_no_warning(job):
    job()
    with threadpool_limits(2):
        before = settings()
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda _: job(), range(12)))
        assert settings() == before


def test_a_pause_of_the_collector_may_end_while_another_begins(monkeypatch):
    first = without_collector()
    first.__enter__()

    def is_enabled(original=gc.isenabled):
        answer = original()
        first.__exit__()
        return answer

    with monkeypatch.context() as patch:
        patch.setattr(gc, "isenabled", is_enabled)
        with without_collector():
            pass
    assert gc.isenabled()

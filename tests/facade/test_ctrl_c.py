"""Ctrl-C waits while compiled code runs. Functions written in C stand in for that code."""

import _thread
import operator
import signal
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

import unanim as cp
from unanim.support.clock import Clock
from unanim.support.ctrl_c import call_compiled

press = partial(signal.raise_signal, signal.SIGINT)


@pytest.fixture(autouse=True)
def default_handler():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler


@pytest.mark.parametrize(
    ("first", "expected"),
    [
        pytest.param([press], ["after"], id="until the end"),
        pytest.param([press, Clock(None).check], [], id="until a checkpoint"),
        pytest.param([lambda: press()], [], id="not in interpreted code"),
    ],
)
def test_ctrl_c_waits(first, expected):
    done = []
    with pytest.raises(KeyboardInterrupt):
        call_compiled(list, map(operator.call, [*first, partial(done.append, "after")]))
    assert done == expected
    Clock(None).check()


def test_the_programs_own_handler_is_called_once():
    calls = []
    before = signal.signal(signal.SIGINT, lambda number, frame: calls.append(number))
    try:
        call_compiled(press)
        Clock(None).check()
    finally:
        signal.signal(signal.SIGINT, before)
    assert calls == [signal.SIGINT]


def test_other_threads_just_call():
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(call_compiled, pow, 2, 5).result() == 32


@pytest.mark.parametrize("operation", [operator.mul, operator.sub])
def test_ctrl_c_while_building_with_long_integers_is_raised(operation):
    wide = cp.Model().int_var(0, 10**12)
    # No interpreted code runs between the two calls, so the signal waits for the second.
    calls = [_thread.interrupt_main, partial(operation, 3, wide)]
    with pytest.raises(KeyboardInterrupt):
        list(map(operator.call, calls))

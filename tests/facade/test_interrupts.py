"""What a run reports after Ctrl-C."""

import signal

import pytest

import unanim as cp
from unanim.backend import Found


@pytest.fixture
def _ctrl_c_soon():
    """After a second of the process's own work, however busy the machine is."""
    earlier = signal.signal(signal.SIGPROF, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_PROF, 1.0)
    yield
    signal.setitimer(signal.ITIMER_PROF, 0)
    signal.signal(signal.SIGPROF, earlier)


def long_ruler():
    """Its optimum, 151, takes hours to prove."""
    model = cp.Model()
    marks = model.int_vars(0, 400, 15)
    gaps = [marks[b] - marks[a] for b in range(15) for a in range(b)]
    model.add(marks[0] == 0, marks[:-1] < marks[1:], cp.all_different(gaps))
    model.minimize(marks[-1])
    return model


@pytest.mark.skipif(not hasattr(signal, "SIGPROF"), reason="needs interval timers")
@pytest.mark.parametrize(
    ("backend", "counter"), [("native", "nodes"), ("auto", "nodes"), ("cpsat", "branches")]
)
def test_a_solver_reports_its_bound_and_work(backend, counter, request):
    model = long_ruler()
    model.solve(backend, time_limit=0)
    request.getfixturevalue("_ctrl_c_soon")
    result = model.solve(backend, workers=1)
    assert result.stats["interrupted"]
    assert result.stats[counter] > 0
    assert not result or 14 <= result.bound <= 151


class Interrupted(cp.Backend):
    """Finds x = 6 under a bound of 1, and has raised the bound to 4 when Ctrl-C comes."""

    def version(self):
        return "1"

    def run(self, flat, request):
        yield Found([[6]], bound=1)
        request.progress.bound = lambda: 4
        request.progress.stats = lambda: {"nodes": 77}
        raise KeyboardInterrupt


@pytest.mark.parametrize("priorities", [1, 2])
@pytest.mark.parametrize("streams", [False, True])
def test_the_result_has_the_latest_bound_and_stats(priorities, streams):
    model = cp.Model()
    x = model.int_var(0, 9)
    for priority in range(priorities):
        model.minimize(x + 10, priority=priority)
    if streams:
        stream = model.improving(Interrupted())
        with pytest.raises(KeyboardInterrupt):
            list(stream)
    result = stream.result if streams else model.solve(Interrupted())
    assert (result.status, result.objective, result.bound) == ("feasible", 16, 14)
    assert (result.stats["nodes"], result.stats["interrupted"]) == (77, True)

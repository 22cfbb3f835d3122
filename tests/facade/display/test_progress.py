import io
import os
import re
import subprocess
import sys
import time

import pytest

import unanim as cp
from unanim.backend import Finished, Found
from unanim.display import progress
from unanim.models import golomb


class Terminal(io.StringIO):
    def isatty(self):
        return True


class Scripted(cp.Backend):
    """Finds x = 6, and then proves that x <= 8. It waits to see each stage on the screen."""

    def version(self):
        return "1"

    def run(self, flat, request):
        self.wait_for("no solution yet")
        yield Found([[6]], bound=-9)
        self.wait_for("bound 19")
        request.progress.bound = lambda: -8
        self.wait_for("bound 18")
        yield Finished(exhausted=False, bound=-8)

    def wait_for(self, text):
        patience = time.monotonic() + (float(self.variant) if self.variant else 20)
        while text not in sys.stderr.getvalue() and time.monotonic() < patience:
            time.sleep(0.002)


@pytest.fixture(autouse=True)
def _at_once(monkeypatch):
    monkeypatch.setattr(progress, "DELAY_SECONDS", 0.0)
    monkeypatch.setattr(progress, "PERIOD_SECONDS", 0.005)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv(progress.VARIABLE, raising=False)


def shown(monkeypatch, stream, backend, **settings):
    monkeypatch.setattr(sys, "stderr", stream)
    model = cp.Model()
    model.maximize(model.int_var(0, 9) + 10)
    assert model.solve(backend, **settings).objective == 16
    return stream.getvalue()


@pytest.mark.parametrize(("stream", "setting"), [(Terminal, None), (io.StringIO, True)])
def test_follows_objective_bound_and_gap_and_then_clears(monkeypatch, stream, setting):
    frames = shown(monkeypatch, stream(), Scripted(), progress=setting).split("\r")
    stages = dict.fromkeys(frame.partition(" s   ")[2].strip() for frame in frames if frame.strip())
    assert list(stages) == [
        "no solution yet",
        "objective 16   bound 19   gap 18.75%",
        "objective 16   bound 18   gap 12.50%",
    ]
    assert frames[-2:] == [" " * len(frames[-3]), ""]


@pytest.mark.parametrize(
    ("stream", "setting", "variable"),
    [(io.StringIO, None, "1"), (Terminal, False, "1"), (Terminal, None, "0")],
)
def test_is_silent_when_piped_or_turned_off(monkeypatch, stream, setting, variable):
    monkeypatch.setenv(progress.VARIABLE, variable)
    assert shown(monkeypatch, stream(), Scripted("0.02"), progress=setting) == ""


def test_a_short_solve_shows_nothing(monkeypatch):
    monkeypatch.setattr(progress, "DELAY_SECONDS", 60.0)
    assert shown(monkeypatch, Terminal(), Scripted("0")) == ""


@pytest.mark.parametrize("backend", ["native", "cpsat"])
def test_real_solvers_show_a_true_bound(monkeypatch, backend):
    monkeypatch.setattr(sys, "stderr", Terminal())
    golomb.make(14).build().model.solve(backend, time_limit=1.5)
    bounds = re.findall(r"bound (\d+)", sys.stderr.getvalue())
    assert bounds and max(map(int, bounds)) <= 127


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
def test_the_command_shows_it_on_a_terminal_and_keeps_its_output_clean():
    screen, terminal = os.openpty()
    arguments = "solve golomb marks=14 --backend native --time-limit 2.5"
    line = [sys.executable, "-m", "unanim.cli", *arguments.split()]
    output = subprocess.run(line, stdout=subprocess.PIPE, stderr=terminal, check=False).stdout
    os.write(terminal, b"end")
    assert re.search(rb"\rnative \d+ s .* bound \d+", os.read(screen, 65536))
    assert b"\r" not in output
    os.close(screen)
    os.close(terminal)


@pytest.mark.parametrize(
    ("objective", "bound", "text"),
    [(0, 0, "0%"), (0, -4, "infinite"), (-100, -101, "1.00%"), (10**9 + 1, 10**9, "<0.01%")],
)
def test_gap(objective, bound, text):
    assert progress.gap(objective, bound) == text

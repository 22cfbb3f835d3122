import json
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from tests.backends import flat_problems
from tests.backends.flat_cases import (
    VALUE_ORDERS,
    Builder,
    accepted_cases,
    check_against_brute_force,
    installed,
    run,
)
from unanim.backend import Goal
from unanim.backends.minizinc import MiniZincBackend
from unanim.errors import BackendError, UnsupportedError
from unanim.flat import AT_MOST, SearchAdvice
from unanim.minizinc.writing.portable import PortableWriter


@pytest.fixture
def gecode():
    return installed(MiniZincBackend)


@pytest.fixture
def register(gecode, tmp_path, monkeypatch):
    """Registers a solver that MiniZinc serves from its standard library alone."""

    def backend(executable=gecode.solver.executable, flags=("-a", "-r", "-t")):
        name = "test.unanim.solver"
        settings = {"executable": executable, "stdFlags": flags}
        configuration = {"id": name, "name": "Plain", "version": "1", **settings}
        (tmp_path / "plain.msc").write_text(json.dumps(configuration))
        monkeypatch.setenv("MZN_SOLVER_PATH", str(tmp_path))
        gecode.driver.available_solvers(refresh=True)
        return MiniZincBackend(name)

    return backend


@pytest.mark.parametrize("kind", ["linear", "clause", *sorted(PortableWriter.kinds)])
def test_other_solvers_get_the_standard_library(register, kind):
    backend = register()
    [(seed, flat)] = accepted_cases(backend, kind, 1, first_seed=1)
    check_against_brute_force(backend, flat, seed)


def test_solver_that_cannot_enumerate_is_asked_again(register):
    flat = flat_problems.queens(6)
    _, finished = run(register(flags=[]), flat, goal=Goal.COUNT, distinct_on=range(6))
    assert (finished.count, finished.exhausted) == (4, True)


def test_sum_beyond_32_bits_is_kept_from_other_solvers(register):
    builder = Builder()
    builder.linear({builder.variable(1, 10): 214748365, builder.variable(1, 10): -1}, AT_MOST, 5)
    with pytest.raises(UnsupportedError, match="a sum reaches"):
        run(register(), builder.flat)


def test_failing_solver_is_reported(register, tmp_path):
    script = tmp_path / "failing"
    script.write_text("#!/bin/sh\necho 'no licence' >&2\nexit 3\n")
    script.chmod(0o755)
    with pytest.raises(BackendError, match="no licence"):
        run(register(str(script)), flat_problems.queens(4))


def test_table_with_a_repeated_variable_is_kept_from_gecode(gecode):
    builder = Builder()
    x, y = builder.variables(-1, 2, 2)
    builder.row("table", variables=[x, y, x], rows=[[1, 2, 1], [0, -1, 2], [0, 1, 1], [-1, 1, 0]])
    assert not gecode.accepts(builder.flat.rows[0], builder.flat)


def test_options_become_the_solvers_own_flags(gecode):
    _, finished = run(gecode, flat_problems.golomb(8), options={"node": 30, "restart": "none"})
    assert not finished.exhausted
    assert finished.stats["nodes"] < 40


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    "work",
    [
        "flat_problems.endless(), Request()",
        "flat_problems.free_digits(20), Request(Goal.ENUMERATE, range(20))",
    ],
)
@pytest.mark.parametrize("killed", [True, False])
def test_python_ending_mid_run_leaves_no_process_or_file(gecode, work, killed):
    code = (
        "from tests.backends import flat_problems\n"
        "from unanim.backend import Goal, Request\n"
        "from unanim.backends.minizinc import MiniZincBackend\n"
        f"events = MiniZincBackend().run({work})\n"
        "next(events); print(flush=True); open(0).read()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as python:
        python.stdout.readline()
        descendants = psutil.Process(python.pid).children(recursive=True)
        files = [Path(a) for p in descendants for a in p.cmdline() if a.endswith(".fzn")]
        if killed:
            python.kill()
    assert len(descendants) == 3 and files
    for _ in range(600):
        if all(map(is_gone, descendants)) and not any(map(Path.exists, files)):
            return
        time.sleep(0.05)
    pytest.fail(f"left behind: {descendants}, {files}")


@pytest.mark.parametrize("order", VALUE_ORDERS)
def test_chuffed_takes_every_value_order(gecode, order):
    if "chuffed" not in gecode.driver.available_solvers():
        pytest.skip("Chuffed is optional")
    flat = flat_problems.queens(5)
    flat.advice.append(SearchAdvice(list(range(5)), "dom_w_deg", order))
    _, finished = run(MiniZincBackend("chuffed"), flat, goal=Goal.COUNT, distinct_on=range(5))
    assert finished.count == 10

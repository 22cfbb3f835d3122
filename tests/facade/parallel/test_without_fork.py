"""Workers on a system with no `fork`, and in programs that start their own processes afresh."""

import multiprocessing
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import tests

# The libraries are loaded first, as they must not be deceived about the system.
AS_ON_MACOS = """
import os, sys, sysconfig
import numpy, psutil
sysconfig.get_config_vars()
sys.platform = "darwin"
for name in ("fork", "register_at_fork", "sched_getaffinity", "sched_setaffinity"):
    vars(os).pop(name, None)
"""
SHARED_COUNT = """
import pytest
import unanim as cp
from tests.backends.portfolio import cases
from unanim.parallel.isolation import fork
from unanim.solving.run import Run

IS_SAFE = fork.is_safe

def shared_count(model):
    with pytest.MonkeyPatch.context() as patch:
        cases.slow_the_callers_count(patch)
        patch.setattr(fork, "is_safe", IS_SAFE)
        run = Run(model._problem, workers=2)
        return run.count(None), run.result().stats["tasks"] > 0
"""


def printed(folder, *parts):
    script = "import sys\nsys.path.append(sys.argv[1])\n" + "".join(map(textwrap.dedent, parts))
    (folder / "script.py").write_text(script)
    command = [sys.executable, "script.py", str(Path(tests.__file__).parents[1])]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()


def test_a_script_with_no_guard_runs_once_and_shares_its_work(tmp_path):
    script = """
        print("started")
        print(*shared_count(cases.ready_made("queens", n=9)))
        rulers = [cases.ready_made("golomb", marks=marks) for marks in (4, 5)]
        print([result.objective for result in cp.solve_many(rulers, workers=2)])
        with pytest.MonkeyPatch.context() as patch:
            cases.idle_the_callers_search(patch)
            print(cases.packing().solve(workers=2).objective)
    """
    lines = printed(tmp_path, AS_ON_MACOS, SHARED_COUNT, script)
    assert lines == ["started", "352 True", "[6, 11]", "111"]


@pytest.mark.parametrize(
    "method", sorted({"spawn", "forkserver"} & {*multiprocessing.get_all_start_methods()})
)
def test_a_pool_of_the_users_own_may_start_workers(tmp_path, method):
    """Its processes are daemons, which `multiprocessing` itself allows no children."""
    script = f"""
        if __name__ == "__main__":
            import multiprocessing
            with multiprocessing.get_context({method!r}).Pool(1) as pool:
                print(*pool.apply(shared_count, [cases.ready_made("queens", n=9)]))
    """
    assert printed(tmp_path, SHARED_COUNT, script) == ["352 True"]

"""Forks are tested in scripts, since the test runner has threads of its own."""

import signal
import subprocess
import sys
import textwrap
import threading

import pytest

from tests.processes import descendants, is_alive, wait_until, workers
from unanim.parallel.isolation import fork

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")

PRELUDE = """
import atexit, os, sys
from unanim import models
from unanim.backends.portfolio import splitting
from unanim.backends.portfolio.explorer import Explorer
from unanim.solving.run import Run

forks = []
os.register_at_fork(after_in_parent=lambda: forks.append(1))
splitting.OPENING_SECONDS = splitting.SHORTEST_OPENING_SECONDS = 0.0
caller, advance = os.getpid(), Explorer.advance

def slowly(explorer):
    if os.getpid() == caller:
        __import__("time").sleep(0.02)
        explorer.enumerator.slice = 500
    return advance(explorer)

Explorer.advance = slowly

def queens(n):
    (instance,) = models.find("queens").instances({"n": n})
    return Run(instance.build().model._problem, workers=3)
"""


def command_of(script):
    return [sys.executable, "-c", PRELUDE + textwrap.dedent(script)]


def test_forks_count_exactly_and_repeat_nothing_of_the_caller(tmp_path):
    script = """
        atexit.register(print, "ended")
        print("buffered")
        with open("notes", "w") as notes:
            notes.write("once")
            run = queens(9)
            print(run.count(None), run.result().stats["tasks"] > 0, len(forks))
    """
    done = subprocess.run(command_of(script), cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("buffered\n352 True 2\nended\n", "")
    assert (tmp_path / "notes").read_text() == "once"


def test_a_killed_forks_tasks_count_once():
    script = """
        import psutil
        from unanim.parallel.local import LocalPool

        submit, killed = LocalPool.submit, []

        def submit_and_kill(pool, task):
            submit(pool, task)
            if not killed:
                me = psutil.Process()
                killed.extend(p for p in me.children() if p.cmdline() == me.cmdline())
                for process in killed:
                    process.kill()

        LocalPool.submit = submit_and_kill
        print(queens(9).count(None), len(killed), len(forks))
    """
    done = subprocess.run(command_of(script), capture_output=True, text=True, check=True)
    assert done.stdout == "352 2 4\n"


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_fork_outlives_its_parent(ending):
    with subprocess.Popen(command_of("queens(30).count(None)"), stderr=subprocess.PIPE) as parent:
        try:
            wait_until(lambda: len(workers(parent.pid)) == 2)
            started = descendants(parent.pid)
        finally:
            parent.send_signal(ending)
        assert parent.stderr.read().count(b"Traceback") == (ending == signal.SIGINT)
    wait_until(lambda: not any(map(is_alive, started)))


def test_another_thread_rules_a_fork_out():
    release = threading.Event()
    thread = threading.Thread(target=release.wait)
    thread.start()
    try:
        assert not fork.is_safe()
    finally:
        release.set()
        thread.join()

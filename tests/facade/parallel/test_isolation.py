import os
import signal
import subprocess
import sys
import textwrap
import threading
import time
from pathlib import Path

import psutil
import pytest

from unanim.errors import ModelError
from unanim.parallel.isolation.process import Crashed
from unanim.parallel.isolation.worker import Hung, OutOfMemory, Worker

PATIENCE = 60
SLEEPER = [sys.executable, "-c", "import time; time.sleep(120)"]


def assert_ended(process_ids):
    def running():
        for process_id in process_ids:
            try:
                if psutil.Process(process_id).status() != psutil.STATUS_ZOMBIE:
                    return True
            except psutil.NoSuchProcess:
                pass
        return False

    deadline = time.monotonic() + PATIENCE
    while running() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not running()


def start_script(folder, text):
    (folder / "script.py").write_text(textwrap.dedent(text))
    command = [sys.executable, "script.py"]
    return subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True)


def test_a_worker_runs_closures_one_after_another_whatever_they_print():
    with Worker(1000) as worker:
        for factor in (2, 3):

            def job(factor=factor):
                os.write(1, b"noise from a solver\n")
                yield sys.stdin.read()
                yield 7 * factor

            worker.submit(job)
            assert [worker.receive(PATIENCE), worker.receive(PATIENCE)] == ["", 7 * factor]


def test_a_crash_is_described_and_leaves_no_orphan():
    def job():
        yield subprocess.Popen(SLEEPER, process_group=0).pid
        os.write(2, b"last words\n")
        os.kill(os.getpid(), signal.SIGKILL)

    with Worker(1000) as worker:
        worker.submit(job)
        orphan = worker.receive(PATIENCE)
        with pytest.raises(Crashed, match=r"Killed.*last words"):
            worker.receive(PATIENCE)
    assert_ended([orphan])


def test_a_hang_is_killed_with_its_processes_and_temporary_files():
    def job():
        import tempfile

        helper = subprocess.Popen(SLEEPER, start_new_session=True)
        yield [os.getpid(), helper.pid], tempfile.mkdtemp()
        time.sleep(120)

    with Worker(1000) as worker:
        worker.submit(job)
        processes, folder = worker.receive(PATIENCE)
        with pytest.raises(Hung):
            worker.receive(0.1)
    assert_ended(processes)
    assert not Path(folder).exists()


def test_the_memory_of_a_solvers_own_processes_counts():
    def job():
        glutton = "import time; held = b'x' * 300_000_000; time.sleep(120)"
        yield subprocess.run([sys.executable, "-c", glutton]).returncode

    with Worker(250) as worker:
        worker.submit(job)
        with pytest.raises(OutOfMemory, match="250 MB"):
            worker.receive(PATIENCE)
        assert worker.peak_mb > 250


def test_what_cannot_be_sent_is_the_users_error():
    lock = threading.Lock()
    with Worker(1000) as worker, pytest.raises(ModelError, match=r"cannot be sent.*lock"):
        worker.submit(lambda: iter([lock]))


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_the_parent(tmp_path, ending):
    script = f"""
        import os, subprocess, tempfile
        import psutil
        from unanim.parallel.isolation.worker import Worker

        def job():
            subprocess.Popen({SLEEPER}, start_new_session=True)
            yield tempfile.gettempdir()
            sum(range(10**11))  # Holds the interpreter's lock, as a compiled solver may.

        try:
            with Worker(1000) as worker:
                worker.submit(job)
                print(worker.receive(60), flush=True)
                worker.receive(60)
        except KeyboardInterrupt:
            pass
    """
    with start_script(tmp_path, script) as parent:
        folder = Path(parent.stdout.readline().strip())
        descendants = [child.pid for child in psutil.Process(parent.pid).children(recursive=True)]
        parent.send_signal(ending)
    assert len(descendants) == 3
    assert_ended(descendants)
    assert not folder.exists()


def test_the_users_modules_are_found_but_hide_no_library(tmp_path):
    (tmp_path / "models.py").write_text("def job():\n    import rich\n    yield rich.__file__")
    (tmp_path / "rich.py").write_text("raise SystemExit('the wrong module')")
    script = """
        import models
        from unanim.parallel.isolation.worker import Worker

        with Worker(1000) as worker:
            worker.submit(models.job)
            print(worker.receive(60))
    """
    (output, _) = start_script(tmp_path, script).communicate(timeout=PATIENCE)
    assert output.strip() == pytest.importorskip("rich").__file__

"""Where timed runs take place. Those that go on at once have cores to themselves."""

import getpass
import tempfile
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from unanim.harness.runs import Job, Measurement, run_job, run_jobs
from unanim.parallel.cluster import Cluster, is_cancelled
from unanim.parallel.executors import checked_executor
from unanim.parallel.isolation.process import Lost, as_backend_error
from unanim.parallel.isolation.worker import Cancelled
from unanim.parallel.resources import allowed_cores, usable_cores

POLL_SECONDS = 0.05


def measurements(
    jobs: Sequence[Job], at_once: int, executor: object
) -> Generator[tuple[Job, Measurement], None, None]:
    """Yield each run as it ends. Closing the iterator kills those under way."""
    if checked_executor(executor) is None:
        yield from run_jobs(jobs, at_once, run_apart if at_once > 1 else None)
        return
    waiting = list(reversed(jobs))
    with Cluster[Job](executor) as cluster:
        while waiting or cluster.pending:
            while waiting and len(cluster.pending) < cluster.size:
                job = waiting.pop()
                cluster.submit(job, run_apart, job, is_cancelled)
            try:
                ended = cluster.collect(POLL_SECONDS)
            except Lost as loss:
                raise as_backend_error(loss) from loss
            if ended is not None:
                yield ended


def run_apart(job: Job, is_cancelled: Callable[[], bool]) -> Measurement:
    with claimed_cores(job.settings.workers, is_cancelled) as cores:
        return run_job(job, is_cancelled, cores)


@contextmanager
def claimed_cores(count: int, is_cancelled: Callable[[], bool]) -> Iterator[list[int]]:
    """Wait for so many cores, or for all. The locks hold across this user's processes."""
    folder = Path(tempfile.gettempdir(), f"unanim-cores-{_user()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    # Of two threads on one physical core, each would slow the other.
    cores = list({_first_sibling(core): core for core in reversed(allowed_cores())}.items())
    cores = sorted(cores)[: usable_cores()]
    while not is_cancelled():
        with ExitStack() as locks:
            claimed = []
            for name, core in cores:
                with suppress(Timeout):
                    locks.enter_context(FileLock(folder / str(name), timeout=0))
                    claimed.append(core)
                if len(claimed) == min(count, len(cores)):
                    yield claimed
                    return
        time.sleep(POLL_SECONDS)
    raise Cancelled


def _user() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        # A container's user may have no name.
        return "unnamed"


def _first_sibling(core: int) -> int:
    try:
        listed = Path(
            f"/sys/devices/system/cpu/cpu{core}/topology/thread_siblings_list"
        ).read_text()
    except OSError:
        return core
    return int(listed.replace("-", ",").split(",")[0])

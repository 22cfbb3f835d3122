"""A real Dask cluster of two worker processes, on the loopback interface."""

import platform
import socket
import threading

import psutil
import pytest
from distributed import Client, LocalCluster

import unanim as cp
from tests.backends.portfolio.cases import QUEENS, ready_made, skip_openings
from tests.processes import descendants, wait_until, workers
from unanim.backends.portfolio import splitting
from unanim.benchmarks.placement import claimed_cores
from unanim.benchmarks.plan import Selection, make_plan
from unanim.benchmarks.runner import Benchmark
from unanim.benchmarks.suite import read_suite
from unanim.parallel import cluster, remote
from unanim.parallel.isolation.worker import Cancelled

SUITE = """
backends = ["native"]
time_limit = 60

[[family]]
model = "queens"
count = true
parameters = { n = [5, 6, 7, 8] }
"""


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(
            host="127.0.0.1",
            scheduler_port=0,
            n_workers=2,
            threads_per_worker=1,
            dashboard_address=None,
            worker_dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            silence_logs=50,
        ) as running,
        Client(running, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(autouse=True)
def _nothing_is_left(monkeypatch):
    skip_openings(monkeypatch)
    yield
    wait_until(lambda: not descendants())


def kill_a_busy_worker(killed):
    """Its process of ours has just started, so it is in the middle of a task."""
    victim = wait_until(workers)[0].parent()
    assert victim != psutil.Process()
    victim.kill()
    killed.append(victim)


def test_a_count_survives_a_killed_worker(client, monkeypatch):
    monkeypatch.setattr(splitting, "task_seconds", lambda *_: 0.0)
    killed = []
    killer = threading.Thread(target=kill_a_busy_worker, args=[killed])
    killer.start()
    assert ready_made("queens", n=9).count(executor=client) == QUEENS[9]
    assert killed
    killer.join()


def test_a_benchmark_survives_a_killed_worker(client, tmp_path):
    (tmp_path / "suite.toml").write_text(SUITE)
    plan = make_plan(read_suite(str(tmp_path / "suite.toml")), None, Selection())
    benchmark, killed = Benchmark(plan, tmp_path / "rows.csv"), []
    killer = threading.Thread(target=kill_a_busy_worker, args=[killed])
    killer.start()
    assert len(list(benchmark.run(executor=client.scheduler.address))) == 4
    assert killed
    killer.join()
    assert sorted((row.instance, row.count, row.host) for row in benchmark.rows) == [
        (f"n={n}", count, platform.node()) for n, count in {5: 10, 6: 4, 7: 40, 8: 92}.items()
    ]


def test_remote_members_optimise_a_model_that_travels_on_demand(client, monkeypatch):
    monkeypatch.setattr(remote, "SMALL_BYTES", 0)
    result = ready_made("golomb", marks=7).solve("native", executor=client)
    assert (result.status, result.objective) == ("optimal", 25)
    assert result.stats["backend"] == "native"


def test_batches_run_there_too(client):
    models = [ready_made("queens", n=n) for n in range(1, 7)]
    solved = [bool(result) for result in cp.solve_many(models, executor=client)]
    assert solved == [True, False, False, True, True, True]


def test_closing_an_iterator_stops_a_long_task(client):
    results = cp.solve_many(
        [ready_made("queens", n=4), ready_made("golomb", marks=16)], "native", executor=client
    )
    assert next(results)
    results.close()
    wait_until(lambda: not any(client.processing().values()))


def test_the_command_line_takes_an_address(client, capsys):
    from unanim.cli.main import application

    arguments = ["solve", "queens", "n=8", "--count", "--cluster", client.scheduler.address]
    with pytest.raises(SystemExit, match="0"):
        application()(arguments)
    assert capsys.readouterr().out.startswith("92 solutions")


def test_an_address_without_a_scheduler_is_bad_input(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(cp.ModelError, match="cannot reach a Dask scheduler"):
            cluster.connect(f"tcp://127.0.0.1:{deaf.getsockname()[1]}")


def test_timed_runs_never_hold_the_same_core(monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr("unanim.benchmarks.placement.allowed_cores", lambda: [0, 1, 2, 3])
    monkeypatch.setattr("unanim.benchmarks.placement.usable_cores", lambda: 4)
    monkeypatch.setattr("unanim.benchmarks.placement._first_sibling", lambda core: core % 2)
    looks = iter([False, False, True])
    with claimed_cores(1, bool) as first, claimed_cores(1, bool) as second:
        assert (first, second) == ([0], [1])
        with pytest.raises(Cancelled), claimed_cores(1, lambda: next(looks)):
            pass
    with claimed_cores(8, bool) as every:
        assert every == [0, 1]

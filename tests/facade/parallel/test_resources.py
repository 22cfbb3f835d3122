import pytest

import unanim as cp
from unanim.parallel import resources


@pytest.fixture
def container(tmp_path, monkeypatch):
    """A machine of 64 cores, and a way to write the files of its control groups."""
    monkeypatch.delenv(resources.WORKERS_VARIABLE)
    monkeypatch.setattr(resources, "CONTROL_GROUPS", tmp_path)
    monkeypatch.setattr(resources, "MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(resources, "allowed_cores", lambda: list(range(64)))

    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text + "\n")

    resources._quota.cache_clear()
    yield write
    resources._quota.cache_clear()


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 64),
        ({"cpu.max": "max 100000"}, 64),
        ({"cpu.max": "50000 100000"}, 1),
        ({"membership": "0::/a/b", "a/cpu.max": "350000 100000", "a/b/cpu.max": "max 100000"}, 3),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 64),
        (
            {
                "membership": "4:cpu,cpuacct:/docker/1",
                "cpu/cpu.cfs_quota_us": "400000",
                "cpu/cpu.cfs_period_us": "100000",
            },
            4,
        ),
    ],
)
def test_a_containers_quota_limits_the_workers(container, files, cores):
    container(files)
    assert resources.default_workers() == cores


def test_a_containers_memory_limits_the_processes(container):
    assert resources.affordable(5, 1) == 5
    container({"memory.max": "1000"})
    assert resources.affordable(5, 1) == 0


def test_the_environment_sets_the_default(monkeypatch):
    monkeypatch.setenv(resources.WORKERS_VARIABLE, " 7 ")
    assert resources.default_workers() == 7
    monkeypatch.setenv(resources.WORKERS_VARIABLE, "all")
    with pytest.raises(cp.ModelError, match=resources.WORKERS_VARIABLE):
        cp.Model().solve()

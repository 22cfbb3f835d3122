"""The cores and the memory that this process may use, in a container too."""

import math
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from unanim.errors import ModelError

WORKERS_VARIABLE = "UNANIM_WORKERS"
CONTROL_GROUPS = Path("/sys/fs/cgroup")
MEMBERSHIP = Path("/proc/self/cgroup")


def default_workers() -> int:
    """What the environment asks for, or else one for each core."""
    asked = os.environ.get(WORKERS_VARIABLE, "").strip()
    if asked and not (asked.isdecimal() and int(asked) > 0):
        raise ModelError(f"{WORKERS_VARIABLE} must be a whole number from 1 up, not {asked!r}")
    return int(asked) if asked else usable_cores()


def allowed_cores() -> list[int]:
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


def usable_cores() -> int:
    return max(1, int(min(len(allowed_cores()), _quota())))


def affordable(processes: int, bytes_each: int) -> int:
    """How many of so many processes fit into half of the memory that is free."""
    import psutil

    limits = [*_limits("memory.max", "", 1), *_limits("memory.limit_in_bytes", "memory", 1)]
    held = psutil.Process().memory_info().rss
    free = min([psutil.virtual_memory().available, *(limit - held for (limit,) in limits)])
    return max(0, min(processes, free // 2 // bytes_each))


@cache
def _quota() -> float:
    """The cores' worth of time that control groups of either version grant."""
    quotas, periods = (_limits(f"cpu.cfs_{name}_us", "cpu", 1) for name in ("quota", "period"))
    pairs = _limits("cpu.max", "", 2) + [
        quota + period for quota, period in zip(quotas, periods, strict=False)
    ]
    return min((quota / period for quota, period in pairs if quota > 0), default=math.inf)


def _limits(file: str, controller: str, count: int) -> list[list[int]]:
    """The numbers in one file of our control group and of those above it."""
    group = Path()
    with suppress(OSError):
        for line in MEMBERSHIP.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if controller in controllers.split(","):
                group = Path(path.lstrip("/"))
    found = []
    for folder in (group, *group.parents):
        # "max" stands for no limit.
        with suppress(OSError, ValueError):
            words = (CONTROL_GROUPS / controller / folder / file).read_text().split()
            found.append([int(word) for word in words[:count]])
    return found

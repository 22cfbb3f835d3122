"""Measures and ends a process together with everything that it started."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

MEGABYTE = 2**20


class ProcessTree:
    """A process group's leader and its descendants, remembered even after their parents die."""

    def __init__(self, leader: int) -> None:
        self._leader = leader
        self._members: set[psutil.Process] = set()
        with suppress(psutil.Error):
            self._members.add(psutil.Process(leader))
        self._roots = list(self._members)

    def memory_mb(self) -> float:
        """The resident memory of all members together."""
        self._refresh()
        total = 0
        for member in self._members:
            with suppress(psutil.Error):
                total += member.memory_info().rss
        return total / MEGABYTE

    def confine(self, cores: Sequence[int]) -> None:
        """Keep the leader, and what it goes on to start, on these cores, if the system can."""
        for root in self._roots:
            if cores and hasattr(root, "cpu_affinity"):
                with suppress(psutil.Error):
                    root.cpu_affinity(list(cores))

    def set_running(self, is_running: bool) -> None:
        """Suspend or resume the leader."""
        for root in self._roots:
            with suppress(psutil.Error):
                (root.resume if is_running else root.suspend)()

    def kill(self) -> None:
        """Freeze every member first, so that none can start another unseen."""
        frozen: set[psutil.Process] = set()
        try:
            while True:
                self._refresh()
                self._members.update(self._session())
                if self._members <= frozen:
                    break
                for member in self._members - frozen:
                    frozen.add(member)
                    with suppress(psutil.Error):
                        member.suspend()
        finally:
            for member in self._members | frozen:
                with suppress(psutil.Error):
                    member.kill()

    def _refresh(self) -> None:
        self._members = {member for member in self._members if member.is_running()}
        for root in self._roots:
            with suppress(psutil.Error):
                self._members.update(root.children(recursive=True))

    def _session(self) -> list[psutil.Process]:
        """Finds the orphans of a leader that crashed before they were seen."""
        found = []
        if sys.platform != "win32":
            for process in psutil.pids():
                with suppress(OSError, psutil.Error):
                    if self._leader in (os.getsid(process), os.getpgid(process)):
                        found.append(psutil.Process(process))
        return found


def own_peak_mb() -> float:
    """The most memory that this process has held, which sampling from outside can miss."""
    if sys.platform == "linux":
        # `getrusage` would include what the parent held when it started this process.
        for line in Path("/proc/self/status").read_bytes().splitlines():
            if line.startswith(b"VmHWM:"):
                return int(line.split()[1]) / 1024
    return psutil.Process().memory_info().rss / MEGABYTE

"""Watches the processes that a test's solves start."""

import os
import time

import psutil

PATIENCE = 60
OURS = "unanim.parallel.isolation"
SERVING = "child.serve()"


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return outcome


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _command(process):
    """A fork has its parent's command, and so is given that of a worker."""
    try:
        command = process.cmdline()
        is_fork = command == process.parent().cmdline() and os.getpgid(process.pid) == process.pid
    except (psutil.Error, ProcessLookupError, AttributeError):
        return ""
    return f"{OURS} {SERVING}" if is_fork else " ".join(command)


def descendants(process_id=None, running=""):
    """The live ones of ours; with `running`, only those whose command holds that text."""
    return [
        process
        for process in psutil.Process(process_id).children(recursive=True)
        if OURS in (command := _command(process)) and running in command and is_alive(process)
    ]


def workers(process_id=None):
    return descendants(process_id, SERVING)

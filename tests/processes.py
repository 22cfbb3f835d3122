"""Watches the processes that a test's solves start."""

import time

import psutil

PATIENCE = 60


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


def descendants(process_id=None, running=""):
    """The live ones of ours; with `running`, only those whose command holds that text."""
    found = []
    for process in psutil.Process(process_id).children(recursive=True):
        try:
            command = " ".join(process.cmdline())
        except psutil.Error:
            continue
        if "unanim.harness.isolation" in command and running in command and is_alive(process):
            found.append(process)
    return found


def workers(process_id=None):
    return descendants(process_id, "child.serve()")

"""Answers the many instances of one file side by side, and prints them in order."""

import sys
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, redirect_stderr, redirect_stdout
from functools import partial
from io import StringIO
from math import inf
from typing import TypeVar

from unanim.models import Instance
from unanim.parallel.batches import in_order

Reply = TypeVar("Reply")


def side_by_side(
    answer: Callable[[Instance, float], Reply],
    instances: Sequence[Instance],
    seconds: float | None,
    workers: int,
    cluster: str | None,
) -> Generator[Reply, None, None]:
    """`answer` is given an instance and its time limit; `seconds` is the limit for all."""
    # Only the wall clock means the same on another machine.
    job = partial(_captured, answer, time.time() + (inf if seconds is None else seconds))
    with closing(in_order(job, instances, workers, cluster)) as outcomes:
        for reply, output, warnings in outcomes:
            sys.stderr.write(warnings)
            print(output, end="", flush=True)
            yield reply


def _captured(
    answer: Callable[[Instance, float], Reply], end: float, instance: Instance, patience: float
) -> tuple[Reply, str, str]:
    with redirect_stdout(StringIO()) as output, redirect_stderr(StringIO()) as warnings:
        reply = answer(instance, max(min(end - time.time(), patience), 0))
    return reply, output.getvalue(), warnings.getvalue()

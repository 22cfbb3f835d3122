"""Answers the many instances of one file side by side, and prints them in order."""

import time
from collections.abc import Generator, Sequence
from contextlib import closing
from functools import partial
from math import inf

from unanim.cli.answering import Reply, Session
from unanim.cli.outcome import say, warn
from unanim.models import Instance
from unanim.parallel.batches import in_order
from unanim.registry import resolve_name


def side_by_side(
    session: Session, instances: Sequence[Instance], workers: int, cluster: str | None
) -> Generator[Reply, None, None]:
    seconds = session.remaining()
    # Only the wall clock means the same on another machine.
    job = partial(_answer, session, time.time() + (inf if seconds is None else seconds))
    # Only ready-made problems come in lists, but a back end or an option may name a user's file.
    may_fork = (
        resolve_name(session.backend) in ("auto", "native") and not session.settings["options"]
    )
    with closing(in_order(job, instances, workers, cluster, may_fork)) as outcomes:
        for reply, output, warnings in outcomes:
            if warnings:
                warn(warnings)
            if output:
                say(output)
            yield reply


def _answer(
    session: Session, end: float, instance: Instance, patience: float
) -> tuple[Reply, str, str]:
    return session.answer_apart(instance, max(min(end - time.time(), patience), 0))

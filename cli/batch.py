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

LEAST_GROUPS = 128
"""For each worker. Only longer lists go in groups, so that a slow group holds up little."""
LARGEST_GROUP = 16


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
    size = min(max(len(instances) // (LEAST_GROUPS * workers), 1), LARGEST_GROUP)
    groups = [instances[first : first + size] for first in range(0, len(instances), size)]
    with closing(in_order(job, groups, workers, cluster, may_fork)) as outcomes:
        for group, (replies, output, warnings) in zip(groups, outcomes, strict=True):
            if warnings:
                warn(warnings)
            if output:
                say(output)
            yield from replies
            if len(replies) < len(group) or session.remaining() == 0:
                return


def _answer(
    session: Session, end: float, group: Sequence[Instance], patience: float
) -> tuple[list[Reply], str, str]:
    return session.answer_apart(group, max(min(end - time.time(), patience), 0))

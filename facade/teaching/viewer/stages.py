"""Divides the propagation at a node into stages that a person can follow."""

from collections import Counter
from collections.abc import Callable, Hashable
from itertools import takewhile
from typing import NamedTuple

from unanim.teaching.recording import DECIDED, Step
from unanim.teaching.removals import LEARNED, Reason, Removal


class Stage(NamedTuple):
    source: int | None
    """The variable whose domain explains the removals, unless one wider constraint does."""
    removals: list[Removal]


def stages(step: Step, scope_of: Callable[[Reason], list[int]]) -> list[Stage]:
    """The first stage is the step's own change, with what binary constraints make of it.

    Each later one has what one state of one variable removes from its neighbours, as in AC-3, or
    one revision of a wider constraint. No removal comes before those that it rests on.
    """
    cause = step.id, LEARNED if step.kind == "clause" else DECIDED
    own = list(takewhile(lambda each: (each.id, each.reason) == cause, step.removals))
    found: dict[Hashable, Stage] = {(step.id, 0): Stage(step.id, own)}
    losses: Counter[int] = Counter()
    key: Hashable = None
    previous = None
    for removal in step.removals[len(own) :]:
        scope = scope_of(removal.reason)
        source = None
        if len(scope) == 2 and removal.id in scope and removal.reason.constraints:
            source = scope[scope[0] == removal.id]
            key = source, losses[source]
        elif removal.reason is not previous:
            key = removal
        is_fatal = step.outcome == "failure" and removal is step.removals[-1]
        if is_fatal and key != next(reversed(found)):
            # Nothing is propagated once a domain is empty.
            key = removal
        found.setdefault(key, Stage(source, [])).removals.append(removal)
        losses[removal.id] += 1
        previous = removal.reason
    return list(found.values())

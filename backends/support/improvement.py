"""Turns a solver's raw stream into the events of `Goal.SOLVE`."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from operator import mul

from unanim.backend import Events, Found


def improving(events: Events, declared: int, coefficients: Sequence[int] | None) -> Events:
    """Pass on ever better solutions or, without an objective, the first.

    In `events`, the values of the objective's terms follow those of the declared variables. The
    cost is summed here, exactly; solvers round it, and may send solutions out of order.
    """
    best: int | None = None
    with closing(events):
        for event in events:
            if isinstance(event, Found):
                if not event.solutions:
                    yield event
                for solution in event.solutions:
                    cost = sum(map(mul, coefficients or (), solution[declared:]))
                    if best is None or cost < best:
                        best = cost
                        yield Found([solution[:declared]], event.bound)
            elif coefficients is None:
                yield replace(event, exhausted=event.exhausted and best is None)
            else:
                yield replace(event, bound=best) if event.exhausted else event

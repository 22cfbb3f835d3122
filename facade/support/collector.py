"""Keeps the garbage collector out of work that makes millions of objects and no garbage."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_MANY = 100_000


@contextmanager
def without_collector() -> Iterator[None]:
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            if gc.get_count()[0] > _MANY and not gc.get_freeze_count():
                # This puts them in the oldest generation, unexamined.
                gc.freeze()
                gc.unfreeze()
            gc.enable()

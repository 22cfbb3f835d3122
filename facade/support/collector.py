"""Keeps the garbage collector out of work that makes millions of objects and no garbage."""

import gc
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")

_MANY = 100_000


class without_collector:
    """A context or a decorator. As a generator it would cost small models several percent."""

    def __init__(self, for_imports: bool = False) -> None:
        """What imports make lives to the end, so the collector need not see it even once."""
        self._for_imports = for_imports

    def __enter__(self) -> None:
        self._was_enabled = gc.isenabled()
        # Another thread may be about to enable it, and must have the last word.
        if self._was_enabled:
            gc.disable()

    def __exit__(self, *_: object) -> None:
        if self._was_enabled:
            if (self._for_imports or gc.get_count()[0] > _MANY) and not gc.get_freeze_count():
                # This puts them in the oldest generation, unexamined.
                gc.freeze()
                gc.unfreeze()
            gc.enable()

    def __call__(self, function: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
        @wraps(function)
        def paused(*arguments: Arguments.args, **options: Arguments.kwargs) -> Value:
            with without_collector(self._for_imports):
                return function(*arguments, **options)

        return paused

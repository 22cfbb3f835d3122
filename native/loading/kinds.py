"""Finds the function that posts each kind of row.

A module under `propagators` offers a kind by defining `post_<kind>(builder, <its arguments>)`.
"""

import importlib
import pkgutil
from collections.abc import Callable
from functools import cache

from unanim.native import propagators


@cache
def posting_functions() -> dict[str, Callable[..., None]]:
    functions: dict[str, Callable[..., None]] = {}
    for module in pkgutil.walk_packages(propagators.__path__, f"{propagators.__name__}."):
        for name, function in vars(importlib.import_module(module.name)).items():
            if name.startswith("post_"):
                functions[name.removeprefix("post_")] = function
    return functions

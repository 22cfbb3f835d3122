"""Generated planning models of real size, each written as a user plainly would.

A module here with a function `make`, as a ready-made problem has, is the model `plan:NAME`. The
module of the same name in `peers/cpsat/plans/` is its peer.
"""

import importlib
import pkgutil

from unanim.errors import ModelError
from unanim.models.base.registry import Problem, problem_of

PREFIX = "plan:"


def names() -> list[str]:
    return sorted(module.name.replace("_", "-") for module in pkgutil.iter_modules(__path__))


def find(model: str) -> Problem:
    """From a name such as `plan:call-centre`."""
    name = model.lower().removeprefix(PREFIX).replace("_", "-")
    if name not in names():
        raise ModelError(f"no plan is named {name!r}; there are {', '.join(names())}")
    return problem_of(model, importlib.import_module(f"{__name__}.{name.replace('-', '_')}"))

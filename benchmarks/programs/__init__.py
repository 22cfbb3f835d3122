"""Generated integer programs, each with the rows that a planner would plainly write.

A family is the model `program:NAME`. The peers get the very same rows.
"""

import importlib

from unanim.errors import ModelError
from unanim.models.base.registry import Problem

PREFIX = "program:"
FAMILIES = {
    **dict.fromkeys(("facilities", "medians", "lots", "network"), "tuned"),
    **dict.fromkeys(("cover", "assignment", "commitment", "conflicts"), "held_out"),
}
"""The module in which each is a function."""


def find(model: str) -> Problem:
    name = model.lower().removeprefix(PREFIX)
    if name not in FAMILIES:
        raise ModelError(f"no program is named {name!r}; there are {', '.join(FAMILIES)}")
    make = getattr(importlib.import_module(f"{__name__}.{FAMILIES[name]}"), name)
    return Problem(model, (make.__doc__ or "").partition("\n")[0], make, None)

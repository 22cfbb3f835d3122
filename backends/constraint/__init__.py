"""The adapter for python-constraint."""

from importlib import metadata

from unanim.backend import Backend, Events, Request
from unanim.backends.support.installation import require_solver
from unanim.errors import ModelError
from unanim.flat import FlatModel
from unanim.support.clock import Clock, until_deadline

DISTRIBUTION = "python-constraint2"


class ConstraintBackend(Backend):
    kinds = frozenset(
        {
            "absolute",
            "all_different",
            "circuit",
            "cumulative",
            "element",
            "forbidden_table",
            "lookup",
            "maximum",
            "minimum",
            "product",
            "quotient",
            "regular",
            "remainder",
            "subcircuit",
            "table",
        }
    )

    def __init__(self, variant: str = "") -> None:
        super().__init__(variant)
        command = f"`pip install {DISTRIBUTION}`, after removing any older `python-constraint`"
        require_solver("constraint", variant, "constraint.search", DISTRIBUTION, command)

    def version(self) -> str:
        return f"{DISTRIBUTION} {metadata.version(DISTRIBUTION)}"

    def run(self, flat: FlatModel, request: Request) -> Events:
        from unanim.backends.constraint.search import solve

        for name in request.options:
            raise ModelError(f"the constraint back end has no option {name!r}; it takes none")
        clock = Clock(request.deadline)
        return until_deadline(solve(flat, request, clock), request, clock)

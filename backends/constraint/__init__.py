"""The adapter for python-constraint."""

from importlib import import_module, metadata

from unanim.backend import Backend, Events, Request
from unanim.errors import BackendError, ModelError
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
        if variant:
            raise BackendError(f"the constraint back end has no variant {variant!r}")
        try:
            import_module("unanim.backends.constraint.search")
        except ImportError as error:
            raise BackendError(
                f"the constraint back end cannot load {DISTRIBUTION} ({error}); install it with "
                f"`pip install {DISTRIBUTION}`, after removing any older `python-constraint`"
            ) from error

    def version(self) -> str:
        return f"{DISTRIBUTION} {metadata.version(DISTRIBUTION)}"

    def run(self, flat: FlatModel, request: Request) -> Events:
        from unanim.backends.constraint.search import solve

        for name in request.options:
            raise ModelError(f"the constraint back end has no option {name!r}; it takes none")
        clock = Clock(request.deadline)
        return until_deadline(solve(flat, request, clock), request, clock)

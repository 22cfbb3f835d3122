"""The default back end."""

from unanim.backends.native import NativeBackend
from unanim.errors import BackendError
from unanim.parallel.resources import default_workers


class AutoBackend(NativeBackend):
    """Native search first; for a model that takes longer, every core, and CP-SAT as well."""

    invites_cpsat = True

    def __init__(self, variant: str = "") -> None:
        super().__init__(variant)
        if variant:
            raise BackendError(f"the auto back end has no variant {variant!r}")

    def default_workers(self) -> int:
        return default_workers()
